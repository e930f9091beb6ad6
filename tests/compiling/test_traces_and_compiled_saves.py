"""Traces open in every tool, and a trace or a save that is not sound is refused in plain words."""

import json
import random
from pathlib import Path

import pytest

from cunning.cli.shared.recordings import open_recording
from cunning.debugger.trace_source import source_of
from support.plain_game import CONTINUED, REFUSED, RESTARTED, Thing, cunning, playing

FIXTURES = Path(__file__).parents[1] / "fixtures"
ASSET = FIXTURES / "compiled_1_asset.yaml"
TRACE, SAVE = ((FIXTURES / f"compiled_1.{suffix}").read_text("utf-8") for suffix in ("trace", "save"))
REASON = "because `noise > limit` was true (noise = 0.75, limit = 0.5)"


def edited(folder, old, new):
    text = ASSET.read_text("utf-8")
    assert old in text
    (folder / ASSET.name).write_text(text.replace(old, new), "utf-8")
    return folder / ASSET.name


def stored(folder, text, **how):
    (folder / "run.trace").write_text(text, **{"encoding": "utf-8", "newline": ""} | how)
    return folder / "run.trace"


def test_a_trace_outlives_an_edit_of_its_asset_and_opens_in_every_tool(target, tmp_path):
    with playing([edited(tmp_path, "far: 3", "far: 4")], target, tmp_path, traces=True) as (game, remote):
        for noise in (0.25, 0.25, 0.75, 0.25):
            remote.command(0, "set", "noise", noise)
            remote.command(0, "frame", 0.25)
    trace = stored(tmp_path, "".join(game.take("write_trace")))
    deaf = edited(tmp_path, "noise > limit", "noise > limit * 2")
    why = cunning("why", trace, "--tick", 3)
    assert (REASON in why.stdout, why.stderr) == (True, "")
    assert "tick 3" in cunning("whatif", trace, deaf).stdout
    with open_recording(trace) as recording:
        source = source_of(recording, trace.name)
        assert REASON in str(source.why(recording.agents()[0].id, 3))


@pytest.mark.parametrize(
    ("old", "new", "tick", "sentence"),
    [
        ("s 0 0 3p-2", "s 0 0 1p-3", 3, "it did not call update of Watch#do, and a brain did"),
        ("h 0 2 2", "h 0 2 5", 8, "it set alarms to 5, and a brain to 2"),
        ("2135587862", "7", 7, "it drew other random numbers"),
        ('v 0 1 "Watch"', 'v 0 1 "Alarm"', 1, "it is in Alarm, and a brain in Watch"),
        ("h 0 2 2\n", "c 0 2 1 1\ne 0\nh 0 2 2\n", 8, "it called update of Watch#do, and a brain did not"),
    ],
)
def test_a_disagreement_is_marked_at_its_tick(old, new, tick, sentence, tmp_path):
    trace = stored(tmp_path, TRACE.replace(old, new, 1))
    sentence = f"the compiled code disagrees: {sentence}"
    result = cunning("why", trace)
    assert result.stdout.startswith(f"disagreement: npc0, tick {tick}: {sentence}")
    assert "No findings" not in result.output
    log = cunning("log", trace)
    assert f"On tick {tick}, for npc0, {sentence}" in log.stderr
    marks = [line for line in log.stdout.splitlines() if "disagrees" in line]
    assert marks[0].split()[:3] == [str(tick), "npc0", "error"]


def test_every_answer_begins_with_a_disagreement(tmp_path):
    trace = stored(tmp_path, TRACE.replace("h 0 2 2", "h 0 2 5", 1))
    doubt = (
        "On tick 8, for npc0, the compiled code disagrees: it set alarms to 5, and a brain to 2, "
        "so what is said of this tick and later ones is not to be trusted."
    )
    for command, *rest in (("why", "--tick", 8), ("why", "--not", "Alarm"), ("whatif", ASSET)):
        assert cunning(command, trace, *rest).stdout.splitlines()[0] == doubt
    assert json.loads(cunning("whatif", trace, ASSET, "--json").stdout)["disagreement"] == doubt
    with open_recording(trace) as recording:
        source, id = source_of(recording, trace.name), recording.agent("npc0").id
        first = source.findings(id)[0]
        assert (first["code"], first["agent"], first["first_tick"]) == ("disagreement", id, 8)
        for answer in (source.why(id, 8), source.why_not(id, 8, "Watch"), source.why_not_in_run("Watch", id)):
            assert answer["lines"][0] == doubt


@pytest.mark.parametrize("how", [{"encoding": "utf-8-sig"}, {"encoding": "utf-16"}, {"newline": "\r\n"}])
def test_a_trace_opens_however_it_was_saved(how, tmp_path):
    saved = cunning("log", stored(tmp_path, TRACE, **how)).output
    assert saved == cunning("log", stored(tmp_path, TRACE)).output
    assert "très" in saved


def test_a_trace_whose_things_have_no_names_says_so(tmp_path):
    result = cunning("why", stored(tmp_path, TRACE.replace('@"npc0"', '@""')), "--tick", 3)
    assert "name_of gave empty text, so things cannot be told apart" in result.stderr
    assert REASON in result.stdout


def test_a_trace_that_ends_early_opens_up_to_its_last_whole_tick(tmp_path):
    result = cunning("why", stored(tmp_path, TRACE[: TRACE.index("2135587862")]), "--tick", 3)
    assert "the trace is cut off, and ends with its last whole tick, 6" in result.stderr
    assert REASON in result.stdout


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (TRACE[:14], "is cut off before its first tick"),
        (TRACE[:100], "is cut off before its first tick"),
        (TRACE[: TRACE.index("\nv ")], "ends before its first whole tick"),
        (TRACE.replace("trace 1", "trace 2"), "is a trace of format 2; update cunning"),
        (TRACE.replace("eJx", "AAA"), "is damaged near line"),
        (TRACE.replace("h 0 2 1\n", "hello\n"), "is damaged near line 37"),
        (TRACE.replace("compiled_1_asset", "../asset"), "lies outside the assets' folder"),
        (TRACE * 2, "holds a second trace from line 70"),
        ("cunning_tracer bullet\n", "is no trace of compiled code"),
        (SAVE, "is not a cunning recording"),
    ],
    ids=range(10),
)
def test_what_is_no_whole_trace_is_refused(text, sentence, tmp_path):
    result = cunning("why", stored(tmp_path, text))
    assert result.exit_code
    assert sentence in result.stderr


def test_no_damage_to_a_trace_ends_in_a_traceback(tmp_path):
    chance = random.Random(1)
    for _ in range(25):
        lines = [line.split(" ") for line in TRACE.split("\n")]
        line = chance.choice(lines[2:])
        line[chance.randrange(len(line))] = chance.choice(
            ("", "~", "-1", "99", '"x"', "nan", "[ ]", "e", "f")
        )
        result = cunning("why", stored(tmp_path, "\n".join(map(" ".join, lines))))
        assert result.exit_code == 0 or "run.trace" in result.stderr


def test_a_save_that_is_not_sound_is_refused_and_changes_nothing(target, tmp_path):
    damaged = [SAVE[:at] for at in range(21, len(SAVE) - 1, 9)]
    damaged += [
        SAVE.replace(*pair) for pair in (('"alarms" 2', '"alarms" 3'), (" 9 0 1", " 90 1"), ("\n#", "\n"))
    ]
    refusals = dict.fromkeys(damaged, "this save is cut off or damaged")
    refusals |= dict.fromkeys(("", "{}", "cunning_trace 1\n"), "this is no save of a compiled brain")
    refusals[SAVE.replace("save 1", "save 2")] = "this save is of a later version; update cunning"
    (other := tmp_path / "other.yaml").write_text("root: {wait: 1}")
    with playing([ASSET, other], target, tmp_path, is_sanitized=True) as (game, remote):
        refusals[remote.command(1, "save")] = "this save is of another archetype"
        remote.command(0, "tick", 0.25)
        before = remote.command(0, "save")
        for text, sentence in refusals.items():
            assert (remote.command(0, "restore", text), game.take("report_error")) == (REFUSED, [sentence])
        assert (remote.command(0, "save"), game.take("look stop")) == (before, [])
        assert remote.command(0, "restore", "\ufeff" + SAVE.replace("\n", "\r\n")) == CONTINUED


@pytest.mark.parametrize(
    ("old", "new", "result", "active", "changed"),
    [
        ("limit: 0.5", "limit: 0.7, new: 4", CONTINUED, "Alarm", {"new": 4}),
        ("{wait: 1}", "{wait: 1}, {wait: 2}", RESTARTED, "Watch", {}),
        ("mood", "temper", CONTINUED, "Alarm", {"temper": "calm"}),
    ],
)
def test_a_save_of_an_edited_asset_keeps_what_it_can(old, new, result, active, changed, needs, tmp_path):
    needs("js")
    with playing([edited(tmp_path, old, new)], "js", tmp_path) as (game, remote):
        assert remote.command(0, "restore", SAVE) == result
        remote.command(0, "tick", 0.25)
        blackboard, paths = remote.show(0)
    assert blackboard.items() >= ({"limit": 0.5, "alarms": 2, "foe": Thing("thief")} | changed).items()
    assert (paths, game.take("report_error")) == ([active], [])
