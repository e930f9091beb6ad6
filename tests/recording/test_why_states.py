"""Why a state was entered, and why it was not."""

import pytest

from cunning import Archetype, Brain, Machine, Recorder, State, Transition
from cunning.recording import why_not

IMP = """
name: Imp
inputs:
  distance: {type: float, min: 0, max: 60}
  health: float
  alert: bool
root:
  machine:
    any:
      - {to: Death, when: health <= 0, priority: 9, force: true}
      - {to: HitReaction, on: CriticalHit}
      - {to: Dance, on: Music, latch: true, when: health > 50}
    states:
      Idle:
        do: rest
        transitions:
          - {to: Combat, when: alert and distance < 10}
          - {to: Search, when: distance < 20}
          - {to: Nap, after: 2}
      Combat:
        initial: [{to: Swipe, when: distance < 3}, Throw]
        states:
          Swipe: {do: swing, uninterruptible: true}
          Throw: {do: attack, transitions: [{to: Gloat, done: true}]}
          Gloat: {}
        transitions: [{to: Idle, when: distance > 30}]
      Search: {}
      Nap: {}
      Dance: {}
      HitReaction: {}
      Death: {}
"""
CALM = {"distance": 25.0, "health": 100.0, "alert": False}
SWIPING = {**CALM, "alert": True, "distance": 2.0}
SLOW = """
inputs: {alert: bool}
root:
  machine:
    every: RATE
    states: {Idle: {transitions: [{to: Combat, when: alert}]}, Combat: {}}
"""


def test_an_active_state_is_traced_to_its_transition_and_its_initial_choice(story):
    assert story(IMP, CALM, SWIPING, {}, {}).why().lines == [
        "Combat: entered at tick 2 from Idle, because `alert and distance < 10` was true"
        " (alert = true, distance = 2)",
        "Combat/Swipe: entered at tick 2, as the initial state, because `distance < 3` was true"
        " (distance = 2)",
        "Running: swing",
    ]


def test_a_false_guard_names_the_value_that_would_make_it_true(story):
    imp = story(IMP, CALM, {})
    assert imp.why_not("Search").lines == [
        "Search: from Idle, `distance < 20` was false (distance = 25); it holds at distance < 20"
    ]
    assert imp.replayed(2, distance=19.99).active == ("Search",)


def test_values_at_which_an_earlier_transition_would_fire_are_left_out(story):
    imp = story(IMP, {**CALM, "alert": True}, {})
    assert str(imp.why_not("Search")).endswith("it holds at 10 <= distance < 20")
    assert imp.replayed(2, distance=10.0).active == ("Search",)


def test_a_guard_that_needs_two_changes_gets_no_advice(story):
    answer = story(IMP, CALM, {}).why_not("Combat")
    assert "no change of one" in str(answer)
    assert answer.changes == []


def test_a_critical_hit_is_lost_on_an_uninterruptible_swipe(story):
    imp = story(IMP, SWIPING, {}, {"send": "CriticalHit"})
    assert imp.why_not("HitReaction").lines == [
        "HitReaction: CriticalHit arrived, but Swipe was uninterruptible"
    ]


def test_a_polled_transition_is_held_by_a_lock(story):
    imp = story(IMP, SWIPING, {"distance": 40.0})
    assert imp.why_not("Idle").lines == [
        "Idle: its transition from Combat held, but Swipe was uninterruptible"
    ]


def test_a_latched_message_waits_for_its_guard(story):
    imp = story(IMP, {**CALM, "health": 20.0}, {"send": "Music"}, {})
    assert str(imp.why_not("Dance", 2)).startswith("Dance: Music arrived, but `health > 50` was false")
    assert "it is latched" in str(imp.why_not("Dance", 2))
    assert str(imp.why_not("Dance", 3)).startswith("Dance: its message is latched, but `health > 50`")
    assert imp.replayed(3, health=imp.why_not("Dance").changes[0].value).active == ("Dance",)


def test_a_message_that_never_came_or_came_earlier_is_named(story):
    imp = story(IMP, SWIPING, {}, {"send": "CriticalHit"}, {})
    assert str(imp.why_not("HitReaction", 2)).endswith("waits for CriticalHit, which has not arrived")
    assert str(imp.why_not("HitReaction", 4)).endswith("it last came at tick 3 and went unheard")


def test_death_outranks_a_search(story):
    imp = story(IMP, CALM, {"health": 0.0, "distance": 15.0})
    assert "outranked by Idle -> Death, which fired because `health <= 0`" in str(imp.why_not("Search"))


def test_a_timer_says_how_long_is_left(story):
    assert story(IMP, CALM, {}, {}).why_not("Nap").lines == [
        "Nap: Idle had been active for only 0.3 s; its timer holds at elapsed >= 2"
    ]


def test_an_unfinished_activity_keeps_a_done_transition_waiting(story):
    assert story(IMP, {**SWIPING, "distance": 8.0}, {}).why_not("Gloat").lines == [
        "Gloat: Throw had not finished"
    ]


def test_a_state_with_no_transition_from_here_says_where_there_is_one(story):
    assert story(IMP, SWIPING, {}).why_not("Nap").lines == [
        "Nap: no transition leads to it from Combat/Swipe; it is reached from Idle"
    ]


def test_a_nested_state_is_explained_by_the_layer_around_it(story):
    lines = story(IMP, {**CALM, "alert": True}, {}).why_not("Swipe").lines
    assert lines[0] == "Swipe is inside Combat, which is not active"
    assert lines[1].endswith("it holds at distance < 10")


def test_an_initial_choice_is_explained_at_the_tick_when_it_was_made(story):
    imp = story(IMP, CALM, {**SWIPING, "distance": 8.0}, {}, {})
    answer = imp.why_not("Combat/Swipe")
    assert str(answer).endswith(
        "at tick 2, `distance < 3` was false (distance = 8); it holds at distance < 3"
    )
    (change,) = answer.changes
    assert imp.replayed(change.tick, distance=change.value).active == ("Combat/Swipe",)


def test_a_state_that_has_just_been_left_says_so(story):
    assert str(story(IMP, CALM, SWIPING).why_not("Idle")).startswith("Idle: left on this tick for Combat")


@pytest.mark.parametrize("rate", ["{ticks: 10}", "{seconds: 0.7}"])
@pytest.mark.parametrize("ticks_after", [0, 20])
def test_a_transition_that_was_not_polled_names_the_next_tick_on_which_it_is(story, rate, ticks_after):
    imp = story(SLOW.replace("RATE", rate), *[{"alert": False}] * 11, {"alert": True}, *[{}] * ticks_after)
    line = imp.why_not("Combat", 12).lines[0]
    assert line.startswith("Combat: not polled on this tick; next at ")
    due = int(line.rpartition(" ")[2])
    script = imp.script + [{}] * 20
    assert [imp.play(script[:tick]).active for tick in (due - 1, due)] == [("Idle",), ("Combat",)]


def test_the_inside_of_a_python_guard_is_unknown(story):
    def smells_blood(ctx):
        return ctx.agent["blood"] > 3

    states = [State("Idle", transitions=[Transition("Hunt", when=smells_blood)]), State("Hunt")]
    answer = story(Archetype("Wolf", Machine(states)), {"blood": 1}).why_not("Hunt")
    assert "`smells_blood()` was false; what would change that is unknown" in str(answer)
    assert answer.changes == []


def wolf(story, guard, inputs, **functions):
    asset = f"""
    inputs: {{foe: object, range: float, mood: str, lives: int}}
    root: {{machine: {{states: {{Idle: {{transitions: [{{to: Hunt, when: '{guard}'}}]}}, Hunt: {{}}}}}}}}
    """
    return story(asset, inputs, functions=functions).why_not("Hunt")


@pytest.mark.parametrize(
    ("guard", "inputs", "changes"),
    [
        ("foe.health < 5", {"foe": {"health": 9}}, ["foe.health < 5"]),
        ("foe is not none and foe.health < 5", {"foe": None}, []),
        ('mood == "angry"', {"mood": "calm"}, ['mood = "angry"']),
        ("lives > 2", {"lives": 1}, ["lives >= 3"]),
        ("lives % 4 == 0", {"lives": 5}, ["lives = 4"]),
        ("range == 2.5", {"range": 1.0}, ["range = 2.5"]),
        ("range * 3 < 1", {"range": 1.0}, ["range < 0.333"]),
        ("range < 1000000", {"range": float("inf")}, ["range < 1000000"]),
        ("range < 0.00002", {"range": 1.0}, ["range < 2e-05"]),
        ("scent(range) > 3", {"range": 1.0}, ["scent(range) > 3"]),
    ],
)
def test_any_kind_of_read_can_be_the_one_to_change(story, guard, inputs, changes):
    answer = wolf(story, guard, inputs, scent=lambda ctx, far: far * 2)
    assert [change.text for change in answer.changes] == changes


def test_a_function_that_was_never_called_is_unknown(story):
    answer = wolf(story, "range < 3 and scent() > 1", {"range": 5.0}, scent=lambda ctx: 2)
    assert "unknown, since it depends on a value of scent() that was not recorded" in str(answer)


@pytest.mark.parametrize(("flag", "value"), [("sees", "true"), ("not sees", "false")])
def test_a_flag_that_was_never_read_is_tried_both_ways(story, flag, value):
    asset = f"""
    inputs: {{range: float, sees: bool}}
    root:
      machine:
        states: {{Idle: {{transitions: [{{to: Hunt, when: range < 3 and {flag}}}]}}, Hunt: {{}}}}
    """
    answer = story(asset, {"range": 5.0}, functions={"sees": lambda ctx: True}).why_not("Hunt")
    assert f"it holds at range < 3, if sees, which was not read, was {value}" in str(answer)


def test_advice_says_that_a_function_may_depend_on_the_changed_input(story):
    answer = wolf(story, "scent() > 1 and range < 3", {"range": 5.0}, scent=lambda ctx: 2)
    assert "at range < 3 (if scent() gave the same" in str(answer)


def test_a_guard_that_raised_says_so(story):
    assert "a guard raised ZeroDivisionError" in str(wolf(story, "scent()", {}, scent=lambda ctx: 1 // 0))


def test_a_region_of_a_parallel_state_is_explained_by_itself(story):
    asset = """
    inputs: {noise: float}
    root:
      machine:
        parallel: true
        states:
          Legs: {states: {Stand: {transitions: [{to: Run, when: noise > 1}]}, Run: {}}}
          Voice: {states: {Quiet: {transitions: [{to: Shout, when: noise > 5}]}, Shout: {}}}
    """
    npc = story(asset, {"noise": 0.0}, {})
    assert str(npc.why_not("Shout")).endswith("it holds at noise > 5")
    assert npc.replayed(2, noise=5.1).active == ("Legs/Run", "Voice/Shout")
    assert npc.why().lines[0] == "Legs: entered at tick 1, as a region of the machine"


def test_each_tick_is_explained_by_the_edition_that_ran_it(tmp_path):
    def edition(reach):
        states = [State("Idle", transitions=[Transition("Hunt", when=f"far < {reach}")]), State("Hunt")]
        return Archetype("Wolf", Machine(states), inputs={"far": float})

    wolf = Brain(edition(3), {"far": 9.0}, name="wolf")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(wolf)
        for tick in range(1, 5):
            if tick == 3:
                wolf.reload(edition(5))
            wolf.tick(0.1)
    advice = [why_not(tmp_path / "run.db", "wolf", tick, "Hunt").changes[0].text for tick in range(1, 5)]
    assert advice == ["far < 3", "far < 3", "far < 5", "far < 5"]


def test_a_transition_to_previous_is_no_way_to_any_other_sibling(story):
    asset = """
    root:
      machine:
        any: [{to: Strike, on: Foe}]
        states:
          Steal: {transitions: [{to: Escape, after: 9}]}
          Escape: {}
          Strike: {do: swing, transitions: [{to: $previous, done: true}]}
    """
    npc = story(asset, {}, {"send": "Foe"}, {})
    assert npc.why_not("Steal").lines == ["Steal: Strike had not finished"]
    assert npc.why_not("Escape").lines == ["Escape: from Strike, `$previous` leads back to Steal"]
