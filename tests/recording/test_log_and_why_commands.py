"""`cunning log` and `cunning why`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import cunning
from cunning import Director, Recorder
from cunning.cli import main

GUARD = """
name: Guard
inputs: {distance: float}
blackboard: {scares: 0}
root:
  machine:
    states:
      Idle:
        transitions: [{to: Chase, when: distance < 5, do: [{set: {scares: 1}}, {log: "halt\\e[2J\\nnow"}]}]
      Chase: {}
"""


def record(path, names, frames):
    director, archetype = Director(), cunning.loads(GUARD)
    brains = [director.spawn(archetype, {"distance": float("inf")}, name=name) for name in names]
    with Recorder(path) as recorder:
        recorder.attach(director)
        for frame in range(1, frames + 1):
            if frame == 3:
                brains[0].agent["distance"] = 2.0
                brains[-1].send("Whistle")
            director.tick(0.1)
    return path


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recording") / "run.db", ["ann", "bób"], 5)


def ask(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def entries(*arguments):
    return [
        json.loads(line, parse_constant=pytest.fail)
        for line in ask("log", "--json", *arguments).output.splitlines()
    ]


def test_the_json_log_is_strict_and_in_the_order_of_ticks(run):
    lines = entries(run)
    assert [line["tick"] for line in lines] == sorted(line["tick"] for line in lines)
    assert {line["agent"] for line in lines} == {"ann", "bób"}
    assert {line["kind"] for line in lines} >= {
        "input",
        "blackboard",
        "active",
        "guard",
        "transition",
        "message",
    }


def test_the_log_of_one_agent_has_its_changes_only_when_they_happen(run):
    lines = entries(run, "--agent", "ann")
    assert {line["agent"] for line in lines} == {"ann"}
    assert [line["value"] for line in lines if line["kind"] == "input"] == ["Infinity", 2.0]
    assert [line["value"] for line in lines if line["kind"] == "blackboard"] == [0, 1]
    assert [(line["tick"], line["active"]) for line in lines if line["kind"] == "active"][-1] == (
        3,
        ["Chase"],
    )


def test_the_text_log_has_a_line_for_each_entry_and_no_control_characters(run):
    text = ask("log", run).output
    assert len(text.splitlines()) == len(entries(run))
    assert "text=halt\\x1b[2J\\nnow" in text


def test_the_log_ends_quietly_when_its_reader_has_seen_enough(tmp_path):
    command = [sys.executable, "-m", "cunning", "log", record(tmp_path / "run.db", ["ann", "bob"], 3000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as log:
        assert log.stdout.readline()
        log.stdout.close()
        assert log.stderr.read() == b""


def test_why_and_why_not_are_asked_by_name(run):
    assert ask("why", run, "--agent", "ann", "--tick", 4).output.startswith(
        "Chase: entered at tick 3 from Idle"
    )
    assert ask("why", run, "--agent", "bób", "--tick", 4, "--not", "Chase").output.endswith(
        "at distance < 5\n"
    )


def test_without_a_tick_the_findings_are_listed(run):
    assert ask("why", run).output == "unheard: bób, tick 3: Whistle went unheard: nothing listened for it\n"
    assert ask("why", run, "--agent", "ann").output.startswith("No findings")


def test_namesakes_are_told_apart_by_id_and_a_lone_agent_needs_no_name(tmp_path):
    twins = record(tmp_path / "twins.db", ["imp", "imp"], 5)
    assert "#1, #2" in ask("why", twins, "--agent", "imp", "--tick", 4).output
    assert ask("why", twins, "--agent", "#2", "--tick", 4).output.startswith("Idle")
    assert ask("why", record(tmp_path / "one.db", ["imp"], 5), "--tick", 4).output.startswith("Chase")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("log RUN --agent anne", 'did you mean "ann"?'),
        ("why RUN --tick 2", "say which agent with --agent; there are: ann, bób"),
        ("why RUN --agent ann --tick 99", "leaves out tick 99"),
        ("why RUN --agent ann --tick -1", "leaves out tick -1"),
        (f"why RUN --agent ann --tick {10**30}", "leaves out tick"),
        ("why RUN --agent ann --tick 2 --not Chace", 'did you mean "Chase"?'),
        ("why RUN --not Chace", 'did you mean "Chase"?'),
        ("log THIS", "is not a cunning recording"),
        ("why THIS", "is not a cunning recording"),
        ("log nowhere.db", "does not exist"),
    ],
)
def test_a_mistake_gets_a_message(run, arguments, message):
    result = ask(*({"RUN": run, "THIS": __file__}.get(word, word) for word in arguments.split()))
    assert result.exit_code == 2
    assert message in result.output
