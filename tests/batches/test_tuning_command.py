"""`cunning tune` and `tune()`: what they ask, write, keep and refuse."""

import json
import shlex

import pytest

from batches.test_batch_report import Page
from cunning import load
from cunning.batches import running
from cunning.batches.plan import Request
from cunning.batches.planning import job_with
from cunning.batches.playing import prepare
from cunning.cli.shared.batches import code_of
from cunning.model.outline import descendants
from cunning.tuning.planning import plan_tuning
from cunning.tuning.ranges import parse_bounds
from cunning.tuning.variants import Folder, files_for

quick = pytest.mark.usefixtures("without_processes")

ARCHER = """\
name: Archer
include: [parts/moves.yaml]
blackboard:
  arrows: 3
  aim: {type: float, default: 1}
root:
  utility:
    every: {ticks: 2}
    behaviors:
      Shoot: {do: [{use: Pause}, shoot]}
      Hide: {do: shoot, weight: 2, considerations: [{name: fear, value: aim, max: 9}, {value: aim, max: 8}]}
"""
BOWS = """\
from cunning.analysis import with_assets

def shoot(ctx, power: float = 0.5, volleys=2): ...

@with_assets("archer.yaml", actions=[shoot])
def hunt(match, wolves=2, wind: float = 1, weather=None):
    return {"score": 1}
"""
SPOTS_SOONER = ("--vary=Guard.sight=0.0..10", "--target=Guard.Fight=60%")


def tune(game, *options, matches=100, **how):
    return game.run(f"--matches={matches}", *options, command="tune", **how)


def result(game, out="tuned"):
    return json.loads(game.read(f"{out}/tuning.json"))


@quick
def test_it_writes_a_short_variant_that_plays_as_confirmed_and_leaves_the_original(game):
    game.write("game.py", game.read("game.py").replace(', blackboard={"sight": 4}', ""))
    before = game.read("guard.yaml")
    output = tune(game, *SPOTS_SOONER, "--vary=Guard.Draw.transitions.0.after=0.5..3", matches=200)
    sight = load("tuned/guard.tuned.yaml").blackboard["sight"].default
    assert 6 < sight <= 7
    assert game.read("tuned/guard.tuned.yaml") == (
        f"cunning: 1\nname: Guard\nextends: guard.yaml\nblackboard:\n  sight: {{default: {sight}}}\n"
    )
    assert game.read("guard.yaml") == before
    assert "Guard.Fight 60% 30% (every seed alike) 60% (every seed alike) reached" in " ".join(output.split())
    assert "stays 1 no measurable effect" in " ".join(output.split())
    assert "their own" not in output
    game.run("--seeds=1", "--asset=tuned/guard.tuned.yaml")
    assert game.rows()[0]["Guard seconds in Fight"] == "6.0"
    page = Page(game, "tuned")
    assert "Guard.Fight , target 60%: reached today 30% every seed alike tuned 60%" in page["result"]
    assert f"Guard.sight 4 {sight}" in page["values"]
    assert "1. explore" in page["progress"]
    assert "luck today" in page["rest"]


@quick
def test_it_says_when_the_game_would_hide_the_variant(game):
    assert "gives some NPCs their own Guard.sight" in tune(game, *SPOTS_SOONER, matches=200)


@quick
def test_the_answer_is_confirmed_on_seeds_of_its_own_and_the_budget_is_kept(game):
    game.play("return {'score': start + random.gauss(0, 1)}")
    assert "set this in your game: start = 14." in tune(
        game, "--vary=start=0..20", "--target=score=13.5..14.5", matches=117
    )
    rows = game.rows("tuned")
    assert len({row["seed"] for row in rows}) == len(rows) == 117
    last = [row for row in rows if row["stage"] == "confirm"]
    assert {row["start"] for row in last} == {"14"}
    after = result(game)["targets"][0]["after"]
    assert after["value"] == pytest.approx(sum(float(row["score"]) for row in last) / after["size"])


@quick
def test_a_target_out_of_reach_is_said_to_be(game):
    game.play("return {'score': start, 'side': 'red'}")
    output = tune(game, "--vary=start=0..20", "--target=score=30", "--target=side.blue=0.5", code=1)
    assert (
        "score cannot reach 30 within these ranges together with the other targets. The nearest found is 20"
        in output
    )
    assert "side.blue cannot reach 50%: no value has a measurable effect on it" in output


@quick
def test_it_resumes_after_ctrl_c_to_the_same_result(game, monkeypatch):
    tune(game, *SPOTS_SOONER, "--out=whole", matches=200)
    ask, asked = running.ask, []

    def interrupted(*arguments):
        asked.append(arguments)
        if len(asked) == 90:
            raise KeyboardInterrupt
        return ask(*arguments)

    monkeypatch.setattr(running, "ask", interrupted)
    assert "the same command resumes it" in tune(game, *SPOTS_SOONER, matches=200, code=130)
    assert "Resuming: 89 matches" in tune(game, *SPOTS_SOONER, matches=200)
    assert len(asked) == 201
    assert (result(game), game.rows("tuned")) == (result(game, "whole"), game.rows("whole"))
    game.write("guard.yaml", game.read("guard.yaml").replace("after: 1", "after: 2"))
    assert "the asset Guard is different" in tune(game, *SPOTS_SOONER, code=2)
    assert "played by cunning tune" in game.run("--out=whole", code=2)


@quick
def test_a_crash_is_reported_and_is_no_loss(game):
    game.play("return {'won': 1 / (match.seed % 3) > 0}")
    output = tune(game, "--vary=start=0..20", "--target=won=0.99..", code=1)
    (target,) = result(game)["targets"]
    assert (target["after"]["value"], target["verdict"]) == (1, "reached")
    assert "33 matches crashed" in output
    command = shlex.split(output.partition("To repeat it: ")[2].splitlines()[0])
    with pytest.raises(ZeroDivisionError):
        game.run(*command[3:])


@quick
def test_it_replaces_only_its_own_files(game):
    tune(game, *SPOTS_SOONER, "--out=.", matches=200)
    tune(game, "--vary=Guard.sight=0..10", "--target=Guard.Fight=30%", "--out=.")
    assert not (game.folder / "guard.tuned.yaml").exists()
    assert (game.folder / "guard.yaml").exists()
    tune(game, *SPOTS_SOONER, "--out=.", matches=200)
    game.write("guard.tuned.yaml", edited := game.read("guard.tuned.yaml") + "# mine\n")
    assert "guard.tuned.yaml would be replaced" in tune(game, *SPOTS_SOONER, "--out=.", "--fresh", code=2)
    assert game.read("guard.tuned.yaml") == edited


@quick
@pytest.mark.parametrize(
    ("vary", "today", "is_whole"),
    [
        ("wolves=1..5", 2, True),
        ("wolves=1.0..5", 2, False),
        ("wind=0..5", 1, False),
        ("Archer.arrows=1..9", 3, True),
        ("Archer.aim=0..3", 1, False),
        ("Archer.Hide.weight=0..3", 2, False),
        ("Archer.Shoot.weight=0..3", 1, False),
        ("Archer.root.utility.every.ticks=1.0..4.0", 2, True),
        ("Archer.Shoot.do.1.shoot.power=0..1", 0.5, False),
        ("Archer.Shoot.do.1.shoot.volleys=1..4", 2, True),
        ("Archer.Pause.wait=0..4", 1.5, False),
        ("Archer.Hide.considerations.fear.max=5..20", 9, False),
        ("Archer.Hide.considerations.1.max=5..20", 8, False),
    ],
)
def test_todays_value_is_found_and_a_variant_can_change_it(game, vary, today, is_whole):

    (game.folder / "parts").mkdir()
    game.write("parts/moves.yaml", "define: {Pause: {wait: 1.5}}")
    game.write("archer.yaml", "\ufeff" + ARCHER)
    game.write("game.py", BOWS)
    code = code_of("game.py")
    plan = plan_tuning(code, Request(None, {}), parse_bounds("--vary", [vary]), {"score": (1, 1)}, 100, 1)
    (found,) = plan.ranges
    assert (found.today, found.is_whole) == (today, is_whole)
    job = job_with(plan.today, {found.name: found.high})
    Folder(game.folder / "out", {}, job).write(files_for(job))
    if job.overrides:
        written = load("out/archer.tuned.yaml", actions=[code.function().__globals__["shoot"]])
        played = prepare(job, 1).archetypes["Archer"]
        assert (written.name, written.blackboard) == ("Archer", played.blackboard)
        assert repr(list(descendants(written.root))) == repr(list(descendants(played.root)))
        assert ("extends" in game.read("out/archer.tuned.yaml")) == ("considerations.1" not in vary)


@quick
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--vary=start=1,2", "write NAME=LOW..HIGH"),
        ("--vary=start=5", "two different ends"),
        ("--vary=start=5..", "two different ends"),
        ("--vary=start=5..1", "lower end first"),
        ("--vary=start=nan..1", "give it a number"),
        ("--vary=strat=1..5", '--vary strat: duel has no parameter or asset "strat"; did you mean "start"'),
        ("--vary=Guard.sight=0..30", "--vary Guard.sight=30: in guard.yaml, the default must be at most 20"),
        ("--vary=Guard.spot=0..1", "there is no blackboard entry"),
        ("--vary=Guard.Idle.transitions.0.after=1..2", "not a number today"),
        ("--vary=Guard.sight=0..9 --vary=Guard.blackboard.sight=0..9", "the same value"),
        ("--vary=start=1..5 --set=dies_on=0,1", "takes one value"),
        ("--vary=start=1..5 --matches=20", "from 100 to"),
        ("--vary=start=1..5 --target=fought>=0.5", "NAME=2.."),
        ("--vary=start=1..5 --target=fought=60", "write 0.6 or 60%"),
        ("--vary=start=1..5 --target=fougth=0.6", 'did you mean "fought"'),
        ("--vary=start=1..5 --target=Guard.Swign=0.6", 'did you mean "Swing"'),
    ],
)
def test_a_mistake_is_refused_within_ten_matches(game, options, words):
    assert words in tune(game, "--target=luck=0.5", *options.split(), code=2)
    assert not (game.folder / "tuned").exists() or len(game.stored("tuned")) == 10


@quick
def test_a_game_that_always_crashes_is_refused(game):
    game.play("raise ValueError('no level')")
    assert "ValueError: no level" in tune(game, *SPOTS_SOONER, code=2)


def test_values_that_do_not_load_together_are_a_crash_and_the_run_goes_on(game):
    options = "--vary=Guard.sight=0..20", "--vary=Guard.blackboard.sight.max=4..20", "--target=luck=0.."
    assert "these values do not load: the default must be at most" in tune(game, *options, code=1)
    assert result(game)["targets"][0]["verdict"] == "reached"


def test_a_script_tunes_its_own_match_with_two_workers_as_the_command_does_with_one(game):
    game.play("return {'score': start + random.gauss(0, 1)}")
    call = "tune(duel, {'start': (0, 20)}, {'score': (13.5, 14.5)}, matches=100, workers=2, out='script')"
    main = f"from cunning.analysis import tune\nif __name__ == '__main__':\n    r = {call}\n"
    game.write("game.py", f"{game.read('game.py')}{main}    print(r.changes, r.reached, r.crashed)\n")
    assert game.finish(game.start("game.py")) == "{'start': 14} True 0\n"
    tune(game, "--vary=start=0..20", "--target=score=13.5..14.5")
    assert result(game, "script") == result(game)


@quick
@pytest.mark.parametrize(
    ("text", "words"), [("[1]", "does not hold"), ('{"cunning_tuning": 2}', "newer than this")]
)
def test_a_result_that_is_not_understood_is_left_alone(game, text, words):
    game.write("tuning.json", text)
    assert words in tune(game, *SPOTS_SOONER, "--out=.", "--fresh", code=2)
    assert game.read("tuning.json") == text


@quick
def test_assets_whose_files_have_one_name_get_a_folder_each(game):
    (game.folder / "elite").mkdir()
    game.write("elite/guard.yaml", game.read("guard.yaml").replace("name: Guard", "name: Elite"))
    game.write("game.py", game.read("game.py").replace('"guard.yaml"', '"guard.yaml", "elite/guard.yaml"'))
    tune(game, "--set=Elite.sight=9", "--set=Guard.sight=2", "--vary=start=9..11", "--target=luck=0..")
    found = {name: load(f"tuned/{file}") for name, file in result(game)["variants"].items()}
    assert {name: each.blackboard["sight"].default for name, each in found.items()} == {
        "Elite": 9,
        "Guard": 2,
    }
