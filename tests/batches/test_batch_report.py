"""The report's figures, and its page."""

import random
import re
from html.parser import HTMLParser

import pytest

from cunning.batches import intervals
from cunning.batches.measures import Measure, described
from cunning.batches.report.plots import Axis

pytestmark = pytest.mark.usefixtures("without_processes")


class Page(HTMLParser):
    def __init__(self, game, out="batch"):
        super().__init__()
        self.tags, self.attributes, self._texts, self._section = set(), [], {}, "top"
        self.feed(game.read(f"{out}/report.html"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs
        self._section = dict(attrs).get("id", self._section)

    def handle_data(self, data):
        self._texts.setdefault(self._section, []).extend(data.split())

    def __getitem__(self, section):
        return " ".join(self._texts.get(section, ()))


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (1000, 1.962)])
def test_students_t_is_that_of_the_tables(freedom, t):
    assert intervals.critical_t(freedom) == pytest.approx(t, abs=5e-4)


def test_a_share_has_wilsons_interval():
    assert intervals.share([1] * 5 + [0] * 5)[:3] == pytest.approx((0.5, 0.2366, 0.7634), abs=1e-4)
    assert intervals.share([0] * 10)[:3] == pytest.approx((0, 0, 0.2775), abs=1e-4)


@pytest.mark.parametrize(
    ("interval", "draw", "truth"),
    [
        (intervals.mean, lambda rng: rng.gauss(3, 2), 3),
        (intervals.share, lambda rng: rng.random() < 0.3, 0.3),
        (intervals.mean_difference, lambda rng: (a := rng.gauss(0, 9), a + rng.gauss(1, 1)), 1),
        (intervals.share_difference, lambda rng: (rng.random() < 0.4, rng.random() < 0.6), 0.2),
    ],
)
def test_an_interval_holds_the_truth_about_95_times_in_100(interval, draw, truth):
    rng = random.Random(1)
    estimates = [interval([draw(rng) for _ in range(20)]) for _ in range(1000)]
    assert 930 <= sum(each.low <= truth <= each.high for each in estimates) <= 985


def test_an_axis_takes_in_zero_and_every_value():
    rng = random.Random(1)
    for _ in range(300):
        values = [rng.uniform(-1, 3) * 10.0 ** rng.randint(-30, 30) for _ in range(2)]
        ticks = Axis.over(values).ticks
        assert ticks[0] <= min(0, *values) <= max(0, *values) <= ticks[-1]
        assert 2 <= len(ticks) <= 6


def test_it_gives_outcomes_time_switches_and_what_never_ran(game):
    game.run("--seeds=4", "--set=start=10,30")
    page = Page(game)
    assert "fought start = 10 100% 51% to 100% start = 30 0% 0% to 49%" in page["outcomes"]
    assert "start = 10 State or behavior" in page["time"]
    assert "Idle 70% 6 7 Fight 30% 6 3 Draw 10% 6 1 Swing 20% 6 2 Flee never" in page["time"]
    assert "Against start = 10 Idle 100% 6 10 +30% every seed alike Fight never 0 -30%" in page["time"]
    assert "start = 10 12 every seed alike" in page["switches"]
    assert "Idle Fight/Draw 3" in page["switches"]
    assert page["never"].endswith("Guard Fight never ran with start = 30 Flee never ran")
    assert not page["editions"]


def test_settings_whose_intervals_overlap_differ_clearly_when_paired(game):
    game.play("return {'won': match.seed % 100 < start}")
    output = game.run("--seeds=100", "--set=start=40,55")
    assert "40% (30.9% to 49.8%)" in output
    assert "55% (45.2% to 64.4%)" in output
    assert "start from 40 to 55\n  won   +15% (+7.3% to +22.1%)" in output
    assert "won start from 40 to 55 +15% +7.3% to +22.1%" in Page(game)["settings"]


def test_each_setting_is_compared_with_the_others_held_equal(game):
    game.play("return start * hangs_on + match.seed")
    game.run("--seeds=3", "--set=start=1,2,4", "--set=hangs_on=10,100")
    found = re.findall(r"(\w+) from \d+ to (\d+), with \w+ = (\d+) \+(\d+)", Page(game)["settings"])
    assert [" ".join(each) for each in found] == [
        *("start 2 10 10", "start 2 100 100", "start 4 10 30", "start 4 100 300"),
        *("hangs_on 100 1 90", "hangs_on 100 2 180", "hangs_on 100 4 360"),
    ]


@pytest.mark.parametrize("is_fraction", [False, True])
def test_an_interval_has_the_digits_to_tell_its_ends_and_its_value_apart(is_fraction):
    rng, measure = random.Random(1), Measure("", float, is_fraction=is_fraction)
    for _ in range(2000):
        value = rng.choice([1, 100, -1000, rng.random()]) * 10.0 ** rng.randint(-6, 14)
        reach = abs(value) * 10 ** rng.uniform(-10, 1)
        text = described(measure, intervals.Estimate(value, value - reach, value + reach, 9))
        middle, low, high = map(float, re.sub(r"[,%()]|to", "", text).split())
        assert low < middle < high, text
    assert described(Measure("", float), intervals.mean([100.1, 100.2, 100.3])) == "100.2 (100 to 100.4)"


def test_it_compares_two_editions_also_in_a_state_that_only_one_has(game):
    game.write("b.yaml", "extends: guard.yaml\nroot: {machine: {initial: Nap, states: {Nap: {}}}}")
    game.run("--seeds=5", "--against=b.yaml")
    page = Page(game)
    assert "Guard A guard.yaml B b.yaml" in page["top"]
    assert "fought -100% -100% to -19.6%" in page["editions"]
    assert "luck 0 every seed alike" in page["editions"]
    assert [value for _, value in page.attributes].count("row clear") == 2  # fought, and the switch rate
    assert "Nap B 100% 6 10 +100%" in page["time"]
    assert "Idle never ran in B" in page["never"]
    assert "Nap" not in page["never"]


def test_crashes_are_listed_and_left_out_of_the_figures(game):
    game.run("--seeds=2", "--set=raises_on=2", code=1)
    page = Page(game)
    assert "ValueError: the sword is <missing> 1 match, with seed 2." in page["crashes"]
    assert "cunning simulate game.py --repeat 2 --set raises_on=2" in page["crashes"]
    assert "sight 4 one seed only" in page["outcomes"]


def test_a_match_that_returns_and_watches_nothing_is_told_how_to(game):
    game.play("pass")
    game.run("--seeds=1")
    assert "Return a dict" in Page(game)["outcomes"]
    assert "match.attach" in Page(game)["never"]


def test_the_page_fetches_nothing_and_a_game_s_words_stay_text(game):
    words = '"><img src=x onerror=f()>{{ 1 }}'
    game.write("guard.yaml", game.read("guard.yaml").replace("Swing", f"'{words}'"))
    game.write("game.py", game.read("game.py").replace('"luck": random.random()', f"'{words}': '{words}'"))
    game.run("--seeds=2", f"--set=Guard.Idle.transitions.0.name='{words}'")
    page = Page(game)
    assert all(words in page[section] for section in ("top", "outcomes", "time", "switches"))
    assert not page.tags & {"img", "script", "link"}
    assert not {name for name, _ in page.attributes} & {"src", "onerror"}
    assert all(value.startswith("#") for name, value in page.attributes if name == "href")
    assert not re.search(r"url\(|@import", game.read("batch/report.html"))
