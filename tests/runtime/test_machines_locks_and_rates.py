"""What delays a transition: a lock, a latch, or the rate of its layer."""

import pytest

from support.diary import machine, npc, tick, ticks_until, where

DODGE = """
states:
  Fight:
    states:
      Dodge: {do: {act: {what: roll, ticks: 3}}, uninterruptible: true}
    transitions:
      - {to: Flee, when: scared}
      - {to: Flee, on: Shout}
      - {to: Flee, on: Order, latch: true}
      - {to: Dead, on: Kill, force: true}
  Flee: {enter: [{say: =message and message.data}]}
  Dead: {}
"""


@pytest.fixture
def dodger():
    brain = machine(DODGE, {"scared": False})
    tick(brain)
    return brain


def test_an_outer_transition_waits_for_an_uninterruptible_dodge(dodger):
    assert where(dodger, scared=True, times=2) == "Fight/Dodge"
    assert where(dodger) == "Flee"


def test_a_forced_transition_does_not_wait(dodger):
    assert tick(dodger, "Kill") == ["stop roll: TRANSITION"]
    assert dodger.active == ("Dead",)


def test_a_guard_that_held_only_during_the_lock_fires_nothing(dodger):
    tick(dodger, scared=True, times=2)
    assert where(dodger, scared=False, times=3) == "Fight/Dodge"


def test_a_held_message_is_dropped(dodger):
    assert where(dodger, "Shout", times=5) == "Fight/Dodge"


def test_a_latched_message_fires_with_its_data_when_the_lock_lifts(dodger):
    dodger.send("Order", data="retreat")
    assert tick(dodger, times=2) == ["stop roll: FINISHED"]
    assert tick(dodger) == ["retreat"]


GATE = """
states:
  Shut: {transitions: [{to: Open, on: Knock, latch: true, when: awake}, {to: Shut, on: Reset}]}
  Open: {transitions: [{to: Shut, on: Reset}]}
"""


def test_a_latch_waits_for_its_guard_and_is_used_once():
    brain = machine(GATE, {"awake": False})
    assert where(brain, "Knock", "Knock", times=3) == "Shut"
    assert where(brain, awake=True) == "Open"
    assert where(brain, "Reset", times=3) == "Shut"


def test_a_latch_is_forgotten_when_its_source_is_left():
    brain = machine(GATE, {"awake": False})
    tick(brain, "Knock", "Reset")
    assert where(brain, awake=True, times=3) == "Shut"


def test_a_lock_by_expression_holds_the_states_own_transitions_but_not_those_inside_it():
    brain = machine(
        """
        states:
          Jump:
            uninterruptible: airborne
            states: {Rise: {transitions: [{to: Fall, after: 0.2}]}, Fall: {}}
            transitions: [{to: Stand, after: 0.1}]
          Stand: {}
        """,
        {"airborne": True},
    )
    assert where(brain, times=5) == "Jump/Fall"
    assert where(brain, airborne=False) == "Stand"


@pytest.mark.parametrize("trigger", ["on: Hit", "when: elapsed > 0"])
def test_a_held_transition_is_skipped_and_a_lower_one_is_tried(trigger):
    brain = machine(
        f"""
        states:
          Dodge:
            do: {{act: roll}}
            uninterruptible: true
            transitions: [{{to: Hurt, {trigger}, priority: 1}}, {{{trigger}, do: [{{say: missed}}]}}]
          Hurt: {{}}
        """
    )
    assert tick(brain, "Hit") == ["start roll", "missed"]


def test_a_lock_reaches_out_through_trees_and_nested_machines():
    brain = machine(
        """
        states:
          Fight:
            do: {repeat: {do: [{machine: {states: {Dodge: {uninterruptible: rolling}}}}]}}
            transitions: [{to: Flee, after: 0.1}]
          Flee: {}
        """,
        {"rolling": True},
    )
    assert where(brain, times=3) == "Fight/Dodge"
    assert where(brain, rolling=False) == "Flee"


LOCKED = "{machine: {states: {Dodge: {do: {act: roll}, uninterruptible: true}}}}"


@pytest.mark.parametrize(
    "root",
    [
        f"timeout: {{seconds: 0.2, do: {LOCKED}}}",
        f"race: [{LOCKED}, {{wait: 0.2}}]",
        f"parallel: {{count: 1, do: [{LOCKED}, {{wait: 0.2}}]}}",
    ],
    ids=["timeout", "race", "parallel"],
)
def test_a_lock_does_not_hold_back_a(root):
    assert tick(npc(root), times=2) == ["start roll", "stop roll: PREEMPTED"]


@pytest.mark.parametrize(
    "root",
    [
        f"reactive_selector: [[{{condition: scared}}, {{act: run}}], {LOCKED}]",
        f"utility: {{behaviors: {{Flee: {{when: scared, do: trip}}, Fight: {{weight: 0.5, do: {LOCKED}}}}}}}",
    ],
    ids=["reactive selector", "utility selector"],
)
def test_a_lock_holds_back_a(root):
    brain = npc(root, {"scared": False})
    assert tick(brain) + tick(brain, scared=True, times=3) == ["start roll"]


def slow(rate, trigger="when: ready", **options):
    """A layer with that rate, whose guard becomes true just after the start."""
    brain = machine(
        f"every: {rate}\nstates: {{A: {{do: {{wait: 0.1}}, transitions: [{{to: B, {trigger}}}]}}, B: {{}}}}",
        {"ready": False},
        **options,
    )
    brain.start()
    brain.agent.ready = True
    return brain


@pytest.mark.parametrize(("offset", "due"), [(0, 10), (3, 7), (9, 1), (13, 7)])
def test_a_rate_in_ticks_is_due_when_the_tick_number_plus_the_offset_is_a_multiple(offset, due):
    assert ticks_until(slow("{ticks: 10}", offset=offset), "B") == due


def test_a_rate_in_seconds_is_due_when_the_clock_passes_a_multiple():
    assert ticks_until(slow("{seconds: 0.2}"), "B", dt=1 / 60) == 12
    assert ticks_until(slow("{seconds: 0.2}"), "B", dt=0.15) == 2


def test_offsets_spread_a_rate_in_seconds_over_its_period():
    due = {ticks_until(slow("{seconds: 1}", offset=offset), "B") for offset in range(30)}
    assert due == set(range(1, 11))


@pytest.mark.parametrize(
    ("trigger", "due"), [("on: Go", 1), ("after: 0.3", 3), ("done: true", 2), ("force: true", 1)]
)
def test_a_rate_never_delays_a_transition_with(trigger, due):
    brain = slow("{ticks: 10}", f"when: ready, {trigger}")
    brain.send("Go")
    assert ticks_until(brain, "B") == due


def test_a_rate_is_not_inherited_and_any_transition_polls_the_whole_machine():
    brain = machine(
        """
        every: {ticks: 100}
        states:
          Camp:
            states: {Cook: {transitions: [{to: Eat, when: cooked}]}, Eat: {do: {act: eat}}}
            transitions: [{to: March, when: dawn}]
          March: {}
        """,
        {"cooked": False, "dawn": False},
    )
    tick(brain)
    assert where(brain, dawn=True, times=5) == "Camp/Cook"
    assert tick(brain, cooked=True) == []
    assert brain.active == ("March",)


def test_a_slow_layers_transition_fires_between_two_runs_of_a_locked_behavior():
    brain = machine(
        """
        every: {ticks: 10}
        states:
          Fight:
            do: {utility: {behaviors: {Jab: {uninterruptible: true, do: {act: {what: jab, ticks: 2}}}}}}
            transitions: [{to: Flee, when: scared}]
          Flee: {}
        """,
        {"scared": False},
    )
    tick(brain)
    brain.agent.scared = True
    assert 1 + ticks_until(brain, "Flee") == 11
    assert set(brain.agent.diary) == {"start jab", "stop jab: FINISHED"}


def test_a_held_transition_goes_back_to_its_rate_once_its_guard_is_false():
    brain = machine(
        """
        every: {ticks: 10}
        states:
          Jump: {uninterruptible: airborne, transitions: [{to: Flee, when: scared}]}
          Flee: {}
        """,
        {"scared": False, "airborne": True},
    )
    tick(brain)
    tick(brain, scared=True, times=10)
    tick(brain, scared=False)
    assert where(brain, scared=True, airborne=False, times=7) == "Jump"
    assert where(brain) == "Flee"
