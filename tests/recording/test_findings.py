"""Flip-flopping, starvation and unheard messages are found, and ordinary play is left alone."""

import pytest

DITHERERS = {
    "machine": """{states: {Chase: {transitions: [{to: Flee, when: x < 0.5}]},
                             Flee: {transitions: [{to: Chase, when: x > 0.5}]}}}""",
    "utility": """{behaviors: {Chase: {considerations: [{value: x}], do: attack},
                              Flee: {weight: 0.5, do: flee}}}""",
    "reactive_selector": """[{reactive_sequence: {name: Chase, do: [{condition: x > 0.5}, attack]}},
                             {sequence: {name: Flee, do: [flee]}}]""",
}


def ditherer(kind):
    return f"inputs: {{x: float}}\nroot: {{{kind}: {DITHERERS[kind]}}}"


@pytest.mark.parametrize("dt", [1 / 60, 1.0])
@pytest.mark.parametrize("kind", DITHERERS)
def test_an_npc_on_a_threshold_flip_flops(story, kind, dt):
    (found,) = story(ditherer(kind), *[{"x": 0.6}] * 4, *[{"x": 0.4}, {"x": 0.6}] * 5, dt=dt).findings()
    assert (found.code, found.first_tick, found.last_tick) == ("flip-flop", 5, 14)
    assert "between Chase and Flee 10 times" in found.message


@pytest.mark.parametrize("kind", DITHERERS)
def test_changing_its_mind_every_two_seconds_is_no_flip_flop(story, kind):
    assert story(ditherer(kind), *([{"x": 0.4}] * 20 + [{"x": 0.6}] * 20) * 5).findings() == []


def test_taking_turns_by_design_is_no_flip_flop(story):
    asset = """
    root:
      machine:
        states:
          Aim: {transitions: [{to: Fire, after: 0.1}]}
          Fire: {do: {wait: 0.1}, transitions: [{to: Aim, done: true}]}
    """
    assert story(asset, *[{}] * 40).findings() == []


def test_a_behavior_that_is_always_eligible_and_never_chosen_starves(story):
    (found,) = story(ditherer("utility"), *[{"x": 0.3}] * 150).findings()
    assert (found.code, found.node) == ("starvation", "Chase")
    assert found.message == "Chase was eligible for 15 s, and was never chosen; its best score was 0.3"


def test_a_behavior_that_gets_its_turn_or_is_not_eligible_does_not_starve(story):
    assert story(ditherer("utility"), *[{"x": 0.3}] * 150, {"x": 0.9}).findings() == []
    assert story(ditherer("utility"), *[{"x": 0.0}] * 150).findings() == []


LOCKED = """
inputs: {hurt: bool}
root:
  machine:
    states:
      Swipe: {do: swing, uninterruptible: true, transitions: [{to: Flee, when: hurt}, {to: Flee, on: Hit}]}
      Flee: {do: {wait_for: Calm}}
"""


def test_a_lock_that_never_ends_starves_a_transition(story):
    (found,) = story(LOCKED, *[{"hurt": True}] * 150).findings()
    assert (found.code, found.message) == (
        "starvation",
        "Swipe -> Flee was held by the lock of Swipe for 15 s",
    )


@pytest.mark.parametrize(
    "wanting",
    [
        "{claim: {token: sword, wait: true, do: attack}}",
        "{reactive_selector: [{claim: {token: sword, do: attack}}, patrol]}",
    ],
)
def test_a_token_that_is_never_given_back_starves_a_claim(story, wanting):
    (found,) = story(
        f"root: {{parallel: [{{claim: {{token: sword, do: rest}}}}, {wanting}]}}", *[{}] * 150
    ).findings()
    assert found.code == "starvation"
    assert found.message == "the tree could not get the token `sword` for 15 s; it was last held by npc"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Hit", "Swipe was uninterruptible"),
        ("Calm", "it is heard only in Flee"),
        ("Clam", 'nothing listened for it; did you mean "Calm"?'),
    ],
)
def test_an_unheard_message_is_listed_once_with_its_cause(story, name, reason):
    (found,) = story(LOCKED, {"hurt": False}, {"send": name}, {}, {"send": name}).findings()
    assert (found.code, found.first_tick, found.last_tick) == ("unheard", 2, 4)
    assert found.message.startswith(f"{name} went unheard 2 times: {reason}")
