"""Whatever the page sends or sets, the game goes on, and a likely mistake is questioned first."""

from types import SimpleNamespace
from urllib.error import HTTPError

import pytest

from cunning import Brain, Director, loads

KNIGHT = """
cunning: 1
name: Knight
blackboard: {foe: null, pause: null, note: null, wounds: 0}
root:
  machine:
    states:
      Stand:
        exit: [{log: left}]
        transitions:
          - {to: Reel, on: Hit, when: message.data.damage > 20}
          - {to: Burn, on: Fire}
          - {to: Read, on: Letter}
          - {on: Taunt, do: [{set: {foe: =message.sender.title}}]}
          - {on: Order, do: [{set: {pause: =message.data}}, {send: {name: Rest, delay: 0.5}}]}
          - {to: Rest, on: Rest}
          - {on: Rumor, do: [{broadcast: {name: Hit}}]}
          - {to: Reel, on: door.*}
      Reel: {}
      Burn:
        states:
          Singed:
            enter: [{set: {wounds: "=message.data['heat'].degrees"}}]
            transitions: [{to: Charred, on: Oil}]
          Charred: {enter: [{set: {wounds: =message.data.liters}}]}
      Read: {do: {wait_for: {name: Seal, into: note}}}
      Rest: {do: {wait: =pause * 2}}
"""


@pytest.fixture
def court(step_game):
    def start(**options):
        director, knight = Director(seed=0, **options), loads(KNIGHT)
        brains = [director.spawn(knight, SimpleNamespace(title=f"Sir {n}"), n) for n in ("Kay", "Bors")]
        game = step_game(director, lambda: director.tick(0.1))
        game.director, (game.kay, game.bors) = director, brains
        game.watch(1)
        game.frames(2)
        return game

    return start


def refusal_of(game, do, **arguments):
    with pytest.raises(HTTPError) as refusal:
        game.command(do, **arguments)
    return refusal.value.code, refusal.value.text


def test_the_page_is_told_what_each_messages_listeners_read(court):
    game = court()
    expected = {
        "Hit": ["message.data.damage"],
        "Fire": ["message.data.heat.degrees"],
        "Oil": ["message.data.liters"],
        "Seal": ["message.data"],
        "Taunt": ["message.sender.title"],
        "Letter": [],
        "door.open": [],
    }
    answers = {name: game.get("listeners", agent=1, name=name) for name in expected}
    assert {name: answer["reads"] for name, answer in answers.items()} == expected
    assert all(answer["is_heard"] for answer in answers.values())
    assert not game.get("listeners", agent=1, name="Banquet")["is_heard"]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"name": "Hit"}, "message.data.damage"),
        ({"name": "Hit", "data": "25"}, "message.data.damage"),
        ({"name": "Hit", "data": "{damge: 25}"}, "message.data.damage"),
        ({"name": "Fire", "data": "{heat: 3}"}, "message.data.heat.degrees"),
        ({"name": "Taunt"}, "message.sender.title"),
        ({"name": "Leter"}, 'did you mean "Letter"'),
        ({"name": "seal"}, 'did you mean "Seal"'),
    ],
)
def test_a_message_that_looks_mistaken_is_questioned_and_not_sent(court, message, cause):
    game = court()
    code, text = refusal_of(game, "send", agent=1, **message)
    assert (code, cause in text) == (409, True)
    game.frames(1)
    assert [event for event in game.frame(1)["events"] if event["kind"] == "message"] == []


def test_a_message_may_come_from_another_agent_or_be_one_that_only_actions_know(court):
    game = court()
    game.command("send", agent=1, name="Taunt", sender="Bors")
    game.command("send", agent=1, name="Banquet")
    game.frames(1)
    assert game.kay.blackboard["foe"] == "Sir Bors"
    assert [e["name"] for e in game.frame(1)["events"] if e["kind"] == "message"] == ["Taunt", "Banquet"]
    assert 'did you mean "Bors"' in refusal_of(game, "send", agent=1, name="Taunt", sender="Bor")[1]


def test_a_breakpoint_on_a_misspelled_message_is_questioned(court):
    game = court()
    game.kay.send("Trumpet")
    game.frames(1)
    for wrong, right in (("Leter", "Letter"), ("Trumpt", "Trumpet")):
        assert f'did you mean "{right}"' in refusal_of(game, "add_breakpoint", kind="message", text=wrong)[1]
    game.command("add_breakpoint", kind="message", text="door.open")
    added = game.command("add_breakpoint", kind="message", text="Leter", anyway=True)["live"]["breakpoints"]
    assert [each["text"] for each in added] == ["door.open", "Leter"]


def raise_again(brain, error):
    raise error


@pytest.mark.parametrize("on_error", [None, raise_again])
@pytest.mark.parametrize(
    ("message", "agent"),
    [
        ({"name": "Hit", "anyway": True}, 1),
        ({"name": "Hit", "data": "{damage: lots}"}, 1),
        ({"name": "Order", "data": "{long: true}"}, 1),
        ({"name": "Rumor"}, 2),
    ],
    ids=["no data", "wrong type", "some ticks later", "in another brain"],
)
def test_an_error_that_a_message_causes_is_shown_and_logged_and_the_game_goes_on(
    court, caplog, message, agent, on_error
):
    game = court(on_error=on_error)
    game.command("send", agent=1, **message)
    session = game.frames(10)
    (error,) = session["live"]["errors"]
    assert (session["last_tick"], error["agent"], "Error at " in error["text"]) == (12, agent, True)
    assert len([record for record in caplog.records if record.exc_info]) == 1
    assert game.command("clear_errors")["live"]["errors"] == []


def test_the_games_own_handler_still_gets_every_error(court):
    handled = []
    game = court(on_error=lambda brain, error: handled.append(brain.name))
    for _ in range(2):
        game.command("send", agent=1, name="Hit", anyway=True)
        session = game.frames(1)
    assert (handled, session["live"]["errors"][0]["count"]) == (["Kay", "Kay"], 2)


def test_errors_are_raised_as_ever_before_the_page_steers_and_after_the_debugger_closes(court):
    game = court()

    def fails():
        game.kay.send("Hit")
        with pytest.raises(AttributeError):
            game.step()

    fails()
    game.command("send", agent=1, name="Banquet")
    game.debugger.close()
    fails()


def test_a_value_that_breaks_a_later_tick_does_not_end_the_game(court):
    game = court()
    game.command("set", agent=1, key="pause", value="{long: true}")
    game.kay.send("Rest")
    assert len(game.frames(3)["live"]["errors"]) == 1


@pytest.mark.parametrize("typed", ['"<Foe 1>"', "<Foe 1>", '["<Foe 1>", 3]', '{near: "<Foe 1>"}'])
def test_the_label_of_an_object_never_takes_its_place(court, typed):
    game = court()
    foe = game.kay.blackboard["foe"] = object()
    assert "stands for an object" in refusal_of(game, "set", agent=1, key="foe", value=typed)[1]
    assert game.kay.blackboard["foe"] is foe


def test_an_edit_keeps_a_tuple_and_asks_before_it_loses_what_the_page_cannot_show(court):
    game = court()
    board = game.kay.blackboard
    board["note"] = (1.0, 2.0)
    game.command("set", agent=1, key="note", value="[1, 3]")
    assert board["note"] == (1, 3)
    for old, cause in ((list(range(99)), "99 items"), (range(2), "type range")):
        board["note"] = old
        assert cause in refusal_of(game, "set", agent=1, key="note", value="[0, 5]")[1]
        assert board["note"] is old
        game.command("set", agent=1, key="note", value="[0, 5]", anyway=True)
        assert board["note"] == [0, 5]


@pytest.mark.parametrize("agent", [None, 1])
@pytest.mark.parametrize("root", ["{wait: 99}", "{condition: wounds >= 0}"], ids=["running", "finishing"])
def test_an_expression_that_is_true_already_pauses_only_when_it_becomes_true_again(step_game, root, agent):
    brain = Brain(loads(f"{{blackboard: {{wounds: 5}}, root: {root}}}"), {})
    game = step_game(brain, lambda: brain.tick(0.1))
    game.frames(2)
    game.command("add_breakpoint", kind="expression", text="wounds > 3", agent=agent)
    for wounds in (5, 0):
        brain.blackboard["wounds"] = wounds
        assert game.frames(3)["live"]["hit"] is None
    brain.blackboard["wounds"] = 4
    assert game.frames(3)["live"]["hit"]["tick"] == 9
