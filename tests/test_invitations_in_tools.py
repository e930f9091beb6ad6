"""`invite`, `accept` and `invitations` in the schema, the checker, scenarios, crowds and compiled code."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from cunning import DefinitionError, loads
from cunning.analysis import check, run_scenarios
from cunning.cli import main
from cunning.formats.schema import asset_schema
from support.chatters import CHATTER, record_chat

HEAD = "cunning: 1\nname: Npc\ninputs: {friend: object}\n"
VILLAGER = f"""{HEAD}blackboard: {{chats: 0}}
root:
  utility:
    every: never
    behaviors:
      Answer:
        for_each: invitations("Chat")
        do: [{{accept: {{name: Chat, sender: =target, do: {{wait: 1}}}}}}, {{set: {{chats: =chats + 1}}}}]
      Ask:
        when: friend != null and chats == 0
        weight: 0.5
        do: [{{invite: {{name: Chat, to: =friend, do: {{wait: 1}}}}}}, {{set: {{chats: =chats + 1}}}}]
      Idle: {{weight: 0.1, do: {{wait: 99}}}}
"""
BUYER = f"""{HEAD}root:
  machine:
    states:
      Idle: {{transitions: [{{to: Answer, when: 'len(invitations("Trade")) > 0'}}, {{to: Ask, after: 5}}]}}
      Answer: {{do: {{accept: {{name: Trade, do: {{wait: 1}}}}}}, transitions: [{{done: true, to: Idle}}]}}
      Ask:
        do: {{invite: {{name: Trade, to: =friend, do: {{wait: 1}}}}}}
        transitions: [{{done: succeeded, to: Glad}}, {{done: failed, to: Idle}}]
      Glad: {{final: true}}
"""
WORDS = [
    ("{invite: {name: Chat, to: 1, do: {wait: 1}}}", '"invite"'),
    ("{accept: {name: Chat, do: {wait: 1}}}", '"accept"'),
    ("{condition: 'invitations(\"Chat\")'}", "invitations()"),
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_the_schema_knows_their_fields():
    validator = Draft7Validator(asset_schema({}, {}))
    assert validator.is_valid(YAML().load(VILLAGER))
    assert not validator.is_valid(YAML().load(VILLAGER.replace("sender:", "to:")))
    assert not validator.is_valid(YAML().load(VILLAGER.replace("to: =friend, ", "")))


@pytest.mark.parametrize("text", [VILLAGER, BUYER], ids=["utility", "machine"])
def test_the_checker_finds_a_way_to_everything_and_no_fault(text):
    report = check(loads(text))
    assert (report.findings, report.unchecked) == ((), ())


@pytest.mark.parametrize("right", ["accept: {name: Trade", 'invitations("Trade'])
def test_the_checker_finds_a_misspelled_invitation(right):
    (finding,) = check(loads(BUYER.replace(right, right.replace("Trade", "Trde")))).findings
    assert finding.code == "misspelled-message"
    assert 'did you mean "Trade"' in str(finding)


def test_the_checker_finds_a_guard_that_no_invitations_can_make_true():
    report = check(loads(BUYER.replace("> 0", "< 0")))
    assert "impossible-guard" in [finding.code for finding in report.findings]


@pytest.mark.parametrize(
    "story",
    [
        "[{ticks: 2}, {send: {name: Chat, sender: {name: bob}}},"
        " {expect: {in: Answer, target: bob, for: 0.9}},"
        " {expect: {in: Idle, blackboard: {chats: 1}, within: 0.3}}]",
        "{given: {friend: {name: bob}}, steps: [{expect: {sent: {name: Chat, to: bob}, within: 0.1}},"
        " {send: Chat}, {expect: {blackboard: {chats: 1}, within: 1.2}}]}",
        "{given: {friend: {name: bob}}, steps: [{wait: 3},"
        " {expect: {events: [invite Chat, invite Chat], blackboard: {chats: 0}}}]}",
    ],
    ids=["it is invited", "it is accepted", "it is ignored"],
)
def test_a_story_about_one_npc_has_stand_ins(story):
    text = f"cunning_scenario: 1\nasset: {write('npc.yaml', VILLAGER)}\nstories:\n  story: {story}\n"
    report = run_scenarios(write("npc.scenario.yaml", text))
    assert report.passed, str(report)


def test_a_stand_ins_invitation_runs_out():
    write("npc.yaml", HEAD + "root: [{wait: 2}, {accept: {name: Chat, do: talk}}]")
    for seconds, is_in_time in ((1.5, True), (0.5, False)):
        steps = f"[{{wait: {seconds}}}, {{send: Chat}}, {{expect: {{running: talk, within: 2}}}}]"
        text = f"cunning_scenario: 1\nasset: npc.yaml\nstories: {{story: {steps}}}"
        report = run_scenarios(write("npc.scenario.yaml", text))
        assert (report.faults, report.passed) == ([], is_in_time)


def test_the_members_of_a_cast_invite_each_other():
    write("npc.yaml", VILLAGER)
    text = """
cunning_scenario: 1
cast: {ann: npc.yaml, bob: npc.yaml}
given: {ann: {friend: {name: bob}}}
stories:
  they chat:
    - expect: {ann: Ask, bob: Answer, within: 0.1}
    - expect: {all: {in: Idle, blackboard: {chats: 1}}, within: 1.2}
  one is removed:
    - wait: 0.5
    - remove: ann
    - expect: {bob: {in: Idle, blackboard: {chats: 0}}, within: 0.1}
"""
    report = run_scenarios(write("two.scenario.yaml", text))
    assert report.passed, str(report)


@pytest.mark.parametrize("agent", ["Ann", "Bob"])
def test_a_recorded_chat_is_exported_as_a_story(agent):
    record_chat("chat.db", leaves_in=None)
    arguments = ["chat.db", "chat.scenario.yaml", "--agent", agent, "--asset", write("npc.yaml", CHATTER)]
    result = CliRunner().invoke(main, ["export", *arguments])
    assert "its story passes" in result.output


@pytest.mark.parametrize(("node", "word"), WORDS)
def test_a_crowd_refuses_them_by_name(node, word):
    crowd = pytest.importorskip("cunning.crowd")
    with pytest.raises(DefinitionError) as caught:
        crowd.Crowd(loads(f"root: {node}"), 1)
    assert word in str(caught.value)


@pytest.mark.parametrize(("node", "word"), WORDS)
def test_compiled_code_refuses_them_by_name(node, word):
    asset = write("npc.yaml", f"root: {node}")
    result = CliRunner().invoke(main, ["compile", asset, "--to", "c", "--out", "out"])
    assert result.exit_code != 0
    assert word in result.output
