"""Why a branch of a tree ran, and why it did not, through any nesting."""

import pytest

GUARD = """
inputs: {health: float, sees: bool, distance: float}
root:
  KIND:
    - reactive_sequence: {name: Escape, do: [{condition: health < 30}, flee]}
    - [{condition: sees}, {condition: distance < 5}, {wait: 0.2}, attack]
    - patrol
"""
REACTIVE, PLAIN = (GUARD.replace("KIND", kind) for kind in ("reactive_selector", "selector"))
CALM = {"health": 100.0, "sees": True, "distance": 9.0}


def test_a_branch_is_explained_by_the_failures_above_it(story):
    assert story(REACTIVE, CALM, {}).why().lines == [
        "The tree: took patrol at tick 1",
        "  Escape: `health < 30` was false (health = 100); it holds at health < 30",
        "  the sequence with attack: `sees and distance < 5` was false (sees = true, distance = 9);"
        " it holds at distance < 5",
        "Running: patrol",
    ]


@pytest.mark.parametrize("name", ["flee", "Escape"])
def test_a_branch_is_asked_for_by_its_name_or_its_action(story, name):
    assert story(REACTIVE, CALM, {}).why_not(name).lines == [
        f"{name}: `health < 30` was false (health = 100); it holds at health < 30"
    ]


def test_a_lower_branch_is_told_when_the_higher_one_gives_way(story):
    assert story(REACTIVE, {**CALM, "health": 10.0}, {}).why_not("patrol").lines == [
        "patrol: Escape comes first, and is running: `health < 30` was true (health = 10);"
        " it fails at health >= 30"
    ]


def test_a_plain_selector_is_explained_at_the_tick_when_it_last_looked(story):
    answer = story(PLAIN, CALM, {"health": 10.0}, {}).why_not("flee")
    assert str(answer).startswith("flee: when last tried, at tick 1, `health < 30` was false (health = 100)")
    assert answer.changes[0].tick == 1


def test_a_step_of_a_sequence_waits_its_turn(story):
    assert story(PLAIN, {**CALM, "distance": 1.0}).why_not("attack").lines == [
        "attack: it comes after the wait, which is still running"
    ]


@pytest.mark.parametrize(
    ("branch", "reason"),
    [
        ("[trip, attack]", "trip failed"),
        ("[{invert: hop}, attack]", "hop succeeded, and is inverted"),
        ("[{cooldown: {seconds: 5, do: trip}}, attack]", "its cooldown of 5 s had not run out"),
        ("[{timeout: {seconds: 0, do: swing}}, attack]", "it ran out of time, after 0 s"),
        ("{claim: {token: sword, do: attack}}", "the token `sword` was held by npc"),
    ],
)
def test_the_node_that_failed_is_named(story, branch, reason):
    holder = "{claim: {token: sword, do: rest}}"
    asset = f"root: {{parallel: [{holder}, {{reactive_selector: [{branch}, patrol]}}]}}"
    assert story(asset, {}, {}).why_not("attack").lines == [f"attack: {reason}"]


def test_a_lock_keeps_a_higher_branch_from_taking_over(story):
    asset = """
    inputs: {hurt: bool}
    root:
      reactive_selector:
        - [{condition: hurt}, flee]
        - machine: {states: {Swipe: {do: swing, uninterruptible: true}}}
    """
    assert story(asset, {"hurt": False}, {"hurt": True}).why_not("flee").lines == [
        "flee: Swipe was uninterruptible"
    ]


BOSS = """
inputs: {angry: bool, distance: float}
root:
  machine:
    states:
      Calm: {transitions: [{to: Furious, when: angry}]}
      Furious:
        do:
          utility:
            behaviors:
              Wait: {weight: 0.1, do: rest}
              Maul:
                when: distance < 8
                do: {reactive_selector: [[{condition: distance < 2}, swing], attack]}
"""


@pytest.mark.parametrize(
    ("inputs", "ending"),
    [
        ({"angry": False, "distance": 1.0}, "it holds with angry = true"),
        ({"angry": True, "distance": 9.0}, "it wins at distance < 8"),
        ({"angry": True, "distance": 5.0}, "it holds at distance < 2"),
    ],
)
def test_the_outermost_obstacle_is_named_in_a_tree_in_a_selector_in_a_machine(story, inputs, ending):
    assert str(story(BOSS, inputs, {}).why_not("swing")).endswith(ending)


@pytest.mark.parametrize(
    ("id", "line"),
    [
        ("#Escape.0", "the condition `hurt`: it was tested, and held"),
        (
            "#root.1",
            "the race with patrol: Escape comes first, and is running: `hurt` was true;"
            " it fails with hurt = false",
        ),
        (
            "#root.1.1",
            "the wait: Escape comes first, and is running: `hurt` was true; it fails with hurt = false",
        ),
        ("#Escape.2", "the wait for Safe: it comes after flee, which is still running"),
    ],
)
def test_any_node_is_asked_for_by_its_id(story, id, line):
    asset = """
    inputs: {hurt: bool}
    root:
      reactive_selector:
        - reactive_sequence: {name: Escape, do: [{condition: hurt}, flee, {wait_for: Safe}]}
        - race: [patrol, {wait: 5}]
    """
    assert story(asset, {"hurt": False}, {"hurt": True}).why_not(id).lines == [line]


def test_a_branch_that_a_reactive_selector_updates_directly_is_recorded_to_end(story):
    npc = story(
        "root: {reactive_selector: [{reactive_sequence: [{condition: 'true'}, {wait: 0.15}]}, rest]}",
        {},
        {},
        {},
    )
    assert [event["node"] for event in npc.events("end")][:3] == ["#root.0.1", "#root.0", "#root"]
