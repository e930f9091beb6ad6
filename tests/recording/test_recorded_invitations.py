"""What "why", "why not" and the findings say of NPCs that act together."""

import pytest

from cunning.recording import findings, why, why_not
from support.chatters import CHATTER, chatter, record_chat


def machine(name, states):
    head = CHATTER.partition("root:")[0].replace("Chatter", name)
    return chatter(f"{head}root: {{machine: {{states: {states}}}}}")


DEAF = machine("Deaf", "{Idle: {do: stand, transitions: [{on: Chant, to: Idle}]}}")
PEST = machine(
    "Pest",
    "{Ask: {do: {invite: {name: Chat, to: =friend, timeout: 4, do: talk}},"
    " transitions: [{done: true, to: Ask}]}}",
)


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    return record_chat(tmp_path_factory.mktemp("chat") / "chat.db")


@pytest.mark.parametrize(
    ("agent", "tick", "line"),
    [
        ("Ann", 1, "Waiting for Bob to accept Chat"),
        ("Bob", 2, "An invitation to Chat arrived from <SimpleNamespace Ann>"),
        ("Ann", 10, "Together with Bob for Chat"),
        ("Bob", 10, "Together with Ann for Chat"),
        ("Bob", 20, "Ann left Chat"),
        ("Bob", 21, "Ann left Chat"),
    ],
)
def test_why_names_the_partner(chat, agent, tick, line):
    assert line in why(chat, agent, tick).lines


@pytest.mark.parametrize(
    ("agent", "tick", "name", "line"),
    [
        ("Ann", 1, "talk", "talk: it is waiting for Bob to accept Chat"),
        ("Bob", 1, "listen", "listen: there was no invitation to Chat"),
        ("Bob", 1, "accept", "accept Chat: there was no invitation to Chat"),
        ("Bob", 2, "listen", "listen: it is waiting for Ann to begin Chat, which it has accepted"),
        ("Bob", 20, "listen", "listen: it was cut off: Ann left Chat"),
        ("Bob", 1, "invite Chat", "invite Chat: `bored` was false; it holds with bored = true"),
    ],
)
def test_why_not_says_what_the_partner_did(chat, agent, tick, name, line):
    assert why_not(chat, agent, tick, name).lines[0] == line


def test_why_not_tells_of_a_timeout(tmp_path):
    path = record_chat(tmp_path / "deaf.db", listener=DEAF)
    assert why_not(path, "Ann", 12, "talk").lines[0] == "talk: Bob did not accept Chat in time"


def test_a_chat_is_no_finding(chat):
    assert findings(chat) == []


def test_an_ignored_invitation_is_no_unheard_message_and_no_endless_wait(tmp_path):
    (finding,) = findings(record_chat(tmp_path / "pest.db", PEST, DEAF, ticks=200, leaves_in=None))
    assert finding.code == "always-fails"
    assert "Bob did not accept Chat in time" in finding.message
    assert "no recorded asset accepts Chat" in finding.message


def test_waiting_to_be_invited_is_no_endless_wait(tmp_path):
    shy = machine("Shy", "{Idle: {do: {wait: 99}}, Ask: {do: {invite: {name: Chat, to: =friend, do: talk}}}}")
    host = machine("Host", "{Idle: {do: [{wait_for: Chat}, {accept: {name: Chat, do: listen}}]}}")
    found = findings(record_chat(tmp_path / "shy.db", shy, host, ticks=100, leaves_in=None))
    assert "endless-wait" not in [finding.code for finding in found]


@pytest.mark.parametrize(("read", "accepted"), [("Caht", "Chat"), ("Chat", "Caht")])
def test_a_misspelled_invitation_is_one_finding(tmp_path, read, accepted):
    head = CHATTER.partition("root:")[0].replace("Chatter", "Host")
    answer = f"{{for_each: invitations('{read}'), do: {{accept: {{name: {accepted}, do: listen}}}}}}"
    host = chatter(f"{head}root: {{utility: {{behaviors: {{Answer: {answer}}}}}}}")
    (finding,) = findings(record_chat(tmp_path / "typo.db", PEST, host, ticks=200, leaves_in=None))
    assert (finding.code, finding.node.partition("#")[0]) == ("unheard", "Answer")
    assert finding.message.startswith("the invitation to Chat failed")
    assert "Host looks for one to Caht" in finding.message
