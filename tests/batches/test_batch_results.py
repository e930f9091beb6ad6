"""What a batch plays, and what it measures."""

import json
import random
import shlex

import pytest

from cunning.recording.recording import Recording

pytestmark = pytest.mark.usefixtures("without_processes")


def column(game, name):
    return [row[name] for row in game.rows()]


def usage(game):
    return json.loads(game.stored()[0])["usage"]["Guard"]


def test_every_seed_meets_every_combination(game):
    game.run("--seeds=2", "--first-seed=7", "--set=start=10,30", "--set=Guard.sight=2,5")
    played = [(row["seed"], row["start"], row["Guard.sight"]) for row in game.rows()]
    assert played == [(seed, start, sight) for seed in "78" for start in ("10", "30") for sight in "25"]
    assert column(game, "fought") == ["1", "1", "0", "0"] * 2


def test_the_random_module_is_seeded_with_the_match(game):
    game.run("--seeds=3")
    assert list(map(float, column(game, "luck"))) == [random.Random(seed).random() for seed in (1, 2, 3)]


def test_time_visits_and_switches_are_those_of_the_story(game):
    game.run("--seeds=1")
    measured = usage(game)
    # It sees the player on the seventh of ten ticks, and takes one more to draw.
    assert {path: spent for path, spent in measured["seconds"].items() if spent} == {
        "Idle": 7,
        "Fight": 3,
        "Fight/Draw": 1,
        "Fight/Swing": 2,
    }
    assert list(measured["visits"].values()) == [1, 1, 1, 1, 0, 0, 0]
    assert measured["switches"] == [["Idle", "Fight/Draw", 1], ["Fight/Draw", "Fight/Swing", 1]]
    assert column(game, "Guard switches per minute") == ["12.0"]


def test_a_director_s_brains_are_measured_while_they_live_and_its_own_on_change_still_hears(game):
    game.play("""heard = []
    director = Director(seed=1, on_change=lambda brain, old, new: heard.append(new))
    first = director.spawn(match.archetypes["Guard"], {"distance": 50.0})
    match.attach(director)
    director.tick(1.0)
    director.spawn(match.archetypes["Guard"], {"distance": 50.0})
    director.tick(1.0)
    director.remove(first)
    director.tick(1.0)
    return heard.count(("Idle",))""")
    game.run("--seeds=1")
    assert (usage(game)["brains"], usage(game)["seconds"]["Idle"]) == (2, 4)
    assert column(game, "outcome") == ["2"]


def test_an_override_of_the_blackboard_beats_the_level_s_own_setting(game):
    game.run("--seeds=1", "--set=Guard.sight=9")
    assert column(game, "sight") == ["9"]


@pytest.mark.parametrize(
    ("option", "path", "seconds"),
    [
        ("Guard.Draw.transitions.0.after=2", "Fight/Draw", 2),
        ("Guard.Fight/Draw.transitions.0.after=2", "Fight/Draw", 2),
        ("Guard.Idle.transitions.spot.when=distance < 8", "Idle", 3),
        ("Guard.Idle.transitions.spot.after=9", "Idle", 9),
        ("Guard.root.machine.initial=Flee", "Flee/Run", 10),
    ],
)
def test_an_override_reaches_any_value_of_an_asset(game, option, path, seconds):
    game.run("--seeds=1", "--set", option)
    assert usage(game)["seconds"][path] == seconds


def test_an_edition_saved_on_windows_is_played_on_the_same_seeds(game):
    edition = "\ufeffextends: guard.yaml\r\nroot: {machine: {initial: Flee}}\r\n"
    (game.folder / "трус.yaml").write_bytes(edition.encode())
    output = game.run("--seeds=5", "--against=трус.yaml")
    assert [(row["edition"], row["fought"]) for row in game.rows()] == [("A", "1"), ("B", "0")] * 5
    assert "-100% (-100% to -19.6%)" in output


@pytest.mark.parametrize(
    ("returned", "cells"),
    [
        ("'red'", {"outcome": "red"}),
        ("__import__('enum').Enum('Side', 'RED BLUE').BLUE", {"outcome": "BLUE"}),
        ("__import__('collections').namedtuple('Score', 'kills')(3)", {"kills": "3"}),
        ("__import__('dataclasses').make_dataclass('Score', ['kills'])(3)", {"kills": "3"}),
        ("{'a': float('nan'), 'b': -float('inf'), 'c': 10**400, 'd': None}", dict.fromkeys("abcd", "")),
        ("{'seed': 5}", {"seed": "1", "seed_": "5"}),
    ],
)
def test_what_a_match_may_return(game, returned, cells):
    game.play(f"return {returned}")
    game.run("--seeds=1")
    assert cells.items() <= game.rows()[0].items()


def test_text_is_never_a_formula_in_the_spreadsheet_and_a_negative_number_stays_a_number(game):
    game.play(r"return {'=title': '=1+1', 'b': ' @x', 'c': '-2+3', 'd': '\tx', 'e': -2, 'f': 'a;\"b\"\n敵'}")
    game.run("--seeds=1")
    cells = {"'=title": "'=1+1", "b": "' @x", "c": "'-2+3", "d": "'\tx", "e": "-2", "f": 'a;"b"\n敵'}
    assert cells.items() <= game.rows()[0].items()


def test_an_outcome_cannot_steer_the_terminal(game):
    game.play(r"return '\x1b[2J[bold]'")
    assert r"outcome: \x1b[2J[bold]" in game.run("--seeds=1")


def test_a_crash_spares_the_other_matches_and_comes_with_the_command_that_repeats_it(game):
    game.write("b.yaml", "extends: guard.yaml")
    output = game.run("--seeds=3", "--set=raises_on=2", "--set=start=5,6", "--asset=b.yaml", code=1)
    assert "2 matches crashed, with seed 2: ValueError: the sword is <missing>" in output
    assert [bool(crash) for crash in column(game, "crash")] == [False, False, True, True, False, False]
    command = shlex.split(output.partition("To repeat it: ")[2].splitlines()[0])
    assert command[:5] == ["cunning", "simulate", "game.py", "--repeat", "2"]
    with pytest.raises(ValueError, match="the sword"):
        game.run(*command[3:])


@pytest.mark.parametrize(
    ("body", "crash"),
    [
        ("raise SystemExit(4)", "SystemExit: 4"),
        ("return [1]", 'the outcome "outcome" must be a number, a bool, text or None, not list'),
        ("match.archetypes['Gaurd']", 'did you mean "Guard"'),
        ("match.attach([])", "attach takes a Brain or a Director"),
    ],
)
def test_a_mistake_in_the_match_is_its_crash(game, body, crash):
    game.play(body)
    assert crash in game.run("--seeds=1", code=1)


def test_a_match_that_never_ends_is_cut_off_with_the_place_where_it_was(game):
    output = game.run("--seeds=1", "--set=hangs_on=1", "--timeout=0.5", code=1)
    assert "with seed 1: OutOfTime" in output
    assert ", in duel" in json.loads(game.stored()[0])["traceback"]


def test_a_repeated_match_is_the_batch_s_and_can_be_recorded(game):
    game.run("--seeds=2")
    assert f"luck: {column(game, 'luck')[1]}" in game.run("--repeat=2", "--record=two.db")
    with Recording.open(game.folder / "two.db") as recording:
        assert [agent.name for agent in recording.agents()] == ["Guard"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--set=strat=1"], 'did you mean "start"'),
        (["--set=sight=1"], 'did you mean "Guard.sight"'),
        (["--set=Guard.sihgt=1"], 'did you mean "sight"'),
        (["--set=Guard.sight=1,99"], "--set Guard.sight=99: in guard.yaml"),
        (["--set=Guard.Idle.transitions.0.afer=1"], "after"),
        (["--set=Guard.Idle.transitions.7.after=1"], 'has no "7"'),
        (["--set=Guard=1"], "say what to change"),
        (["--set=start=far"], "it must be a number"),
        (["--set=start"], "write NAME=VALUE"),
        (["--set=start=[1"], "--set start=[1"),
        (["--set=start=.nan"], "finite"),
        (["--set=start=1", "--set=start=2"], "given twice"),
        (
            [f"--set={name}={','.join(map(str, range(40)))}" for name in ("start", "dies_on")],
            "limit of 1,000",
        ),
        (["--seeds=2000000"], "limit of 1,000,000"),
        (["--against=gone.yaml"], "gone.yaml"),
        (["--against=Gaurd=guard.yaml"], 'did you mean "Guard"'),
        (["--repeat=1", "--set=start=1,2"], "give --set start one value"),
        (["--record=x.db"], "--repeat"),
        (["--timeout=nan"], "above 0"),
        (["--scheduler= "], "needs an address"),
        (["--out=guard.yaml/inside"], "guard.yaml"),
    ],
)
def test_a_mistake_in_the_options_is_refused_before_anything_is_written(game, options, words):
    assert words in game.run(*options, code=2)
    assert not (game.folder / "batch").exists()


@pytest.mark.parametrize(
    ("source", "match", "words"),
    [
        ("", "gone.py", "no such file"),
        ("", "other.py", "has no match function"),
        ("", "guard.yaml", "--asset"),
        ("", "game.py:dual", 'did you mean "duel"'),
        ("def a(match): ...\ndef b(match): ...", "other.py", "as in other.py:a"),
        ("def a(): ...", "other.py", "must take the match first"),
        ("def a(match, size): ...", "other.py", "add --set size=VALUE"),
        ("1 / 0", "other.py", "ZeroDivisionError"),
    ],
)
def test_a_match_that_cannot_be_played_says_why(game, source, match, words):
    game.write("other.py", source)
    assert words in game.run(match=match, code=2)


def test_a_fault_in_an_edition_is_reported_at_its_line(game):
    game.write("b.yaml", "extends: guard.yaml\nroot: {machine: {initial: Flea}}\n")
    assert game.run("--against=b.yaml", code=2).startswith("b.yaml:2:")
