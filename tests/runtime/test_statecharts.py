"""Parallel states, history, `$previous`, internal transitions and raised events."""

import pytest

from cunning import RUNNING, SUCCEEDED, DefinitionError, History, Machine, State, Transition
from support.diary import Act, machine, npc, say, tick, where

BODY = """
states:
  Alive:
    parallel: true
    exit: [{say: exit Alive}]
    states:
      Legs:
        exit: [{say: exit Legs}]
        states:
          Stand: {exit: [{say: exit Stand}], transitions: [{to: Run, on: Alarm, do: [{say: legs}]}]}
          Run: {enter: [{say: enter Run}], do: {act: run}, transitions: [{to: Dead, on: Cliff}]}
      Arms:
        exit: [{say: exit Arms}]
        states:
          Hang: {exit: [{say: exit Hang}], transitions: [{to: Aim, on: Alarm, do: [{say: arms}]}]}
          Aim: {enter: [{say: enter Aim}], do: {act: aim}, transitions: [{to: Hang, on: Cliff}]}
    transitions: [{to: Dead, on: Kill}]
  Dead:
    transitions:
      - {to: [Alive/Legs/Run, Alive/Arms/Aim], on: Rage}
      - {to: Alive/Arms/Aim, on: Rise}
"""


def test_every_region_of_a_parallel_state_is_active():
    assert where(machine(BODY)) == "Alive/Legs/Stand Alive/Arms/Hang"


def test_one_message_moves_both_regions_in_one_step():
    brain = machine(BODY)
    exits, entries = ["exit Hang", "exit Stand"], ["enter Run", "enter Aim"]
    assert tick(brain, "Alarm") == [*exits, "legs", "arms", *entries, "start run", "start aim"]
    assert brain.agent.updates == ["run", "aim"]


def test_leaving_a_parallel_state_exits_its_regions_last_first_and_once():
    assert tick(machine(BODY), "Kill") == ["exit Hang", "exit Arms", "exit Stand", "exit Legs", "exit Alive"]


def test_of_two_conflicting_transitions_the_earlier_regions_wins():
    brain = machine(BODY)
    tick(brain, "Alarm")
    assert "exit Hang" not in tick(brain, "Cliff")
    assert brain.active == ("Dead",)


def test_a_transition_names_states_in_some_regions_and_the_others_begin_afresh():
    brain = machine(BODY)
    assert where(brain, "Kill", "Rage") == "Alive/Legs/Run Alive/Arms/Aim"
    assert where(brain, "Kill", "Rise") == "Alive/Legs/Stand Alive/Arms/Aim"


def test_two_targets_that_cannot_be_active_together_are_a_load_error():
    with pytest.raises(DefinitionError, match="different regions"):
        machine("states: {A: {transitions: [{to: [A, B], on: Go}]}, B: {}}")


def test_one_region_follows_another_with_is_in_within_the_tick():
    brain = machine(
        """
        parallel: true
        states:
          Voice: {states: {Quiet: {transitions: [{to: Pant, when: is_in("Run")}]}, Pant: {}}}
          Legs: {states: {Stand: {transitions: [{to: Run, on: Go}]}, Run: {}}}
        """
    )
    assert where(brain, "Go") == "Voice/Pant Legs/Run"


def test_a_lock_in_one_region_holds_what_would_exit_it_and_nothing_else():
    brain = machine(
        """
        states:
          Alive:
            parallel: true
            states:
              Legs:
                states:
                  Stand: {transitions: [{to: Run, on: Go}]}
                  Run: {transitions: [{to: Gone, after: 0.1}]}
              Arms: {uninterruptible: throwing}
          Gone: {}
        """,
        {"throwing": True},
    )
    assert where(brain, "Go", times=4) == "Alive/Legs/Run Alive/Arms"
    assert where(brain, throwing=False) == "Gone"


@pytest.mark.parametrize("trigger", ["done: true", "on: done.state.Prepare"])
def test_a_parallel_state_is_done_when_all_its_regions_are(trigger):
    brain = machine(
        f"""
        states:
          Prepare:
            parallel: true
            states:
              Gun: {{states: {{Empty: {{transitions: [{{to: Ok, on: Load}}]}}, Ok: {{final: true}}}}}}
              Eye: {{states: {{Away: {{transitions: [{{to: Ok, on: Aim}}]}}, Ok: {{final: true}}}}}}
            transitions: [{{to: Fire, {trigger}}}]
          Fire: {{}}
        """
    )
    assert where(brain, "Load", times=3) == "Prepare/Gun/Ok Prepare/Eye/Away"
    assert where(brain, "Aim") == "Fire"


def test_a_parallel_machine_ends_when_all_its_regions_have():
    brain = npc(Machine([State("Legs", do=Act("walk", 1)), State("Arms", do=Act("wave", 2))], parallel=True))
    assert [brain.tick(0.1), brain.tick(0.1)] == [RUNNING, SUCCEEDED]


def worker(history):
    """Work has Dig, then Haul with Lift and Carry. A stun returns to whatever came before it."""
    haul = State(
        "Haul", [State("Lift", transitions=[Transition("Carry", on="Next")]), State("Carry", do=Act("carry"))]
    )
    work = State("Work", [State("Dig", transitions=[Transition("Haul", on="Next")]), haul], history=history)
    ways_back = [Transition("$previous", on="Recover"), Transition("Work/Dig", on="Forget")]
    given = [Transition("Stunned", on="Stun", reenter=True), Transition("Work", on="Work")]
    return npc(Machine([State("Idle"), work, State("Stunned", transitions=ways_back)], any=given))


@pytest.mark.parametrize(
    ("history", "resumed"), [(None, "Work/Dig"), ("shallow", "Work/Haul/Lift"), ("deep", "Work/Haul/Carry")]
)
def test_after_a_stun_previous_resumes_as_much_as_history_keeps(history, resumed):
    brain = worker(history)
    assert where(brain, "Work", "Next", "Next", "Stun") == "Stunned"
    assert where(brain, "Recover") == resumed


def test_a_resumed_state_starts_its_activity_anew():
    brain = worker("deep")
    assert tick(brain, "Work", "Next", "Next", "Stun") == ["start carry", "stop carry: TRANSITION"]
    assert tick(brain, "Recover") == ["start carry"]


def test_naming_a_child_overrides_history():
    assert where(worker("deep"), "Work", "Next", "Stun", "Forget") == "Work/Dig"


def test_a_second_stun_does_not_become_the_previous_state():
    assert where(worker(None), "Work", "Stun", "Stun", "Recover") == "Work/Dig"


def test_previous_with_nothing_before_it_is_the_initial_state():
    brain = machine(
        """
        initial: Camp/Stunned
        states:
          Camp:
            initial: Cook
            states: {Sleep: {}, Cook: {}, Stunned: {transitions: [{to: $previous, on: Recover}]}}
        """
    )
    assert where(brain, "Recover") == "Camp/Cook"


def test_deep_history_resumes_every_region():
    brain = machine(
        BODY.replace("parallel: true", "parallel: true\n    history: deep") + "      - {to: Alive, on: Back}"
    )
    assert where(brain, "Alarm", "Kill", "Back") == "Alive/Legs/Run Alive/Arms/Aim"


def test_a_machine_with_history_resumes_when_it_is_run_again():
    chores = Machine(
        [State("Sweep", transitions=[Transition("Mop", on="Next")]), State("Mop")], history="shallow"
    )
    brain = npc(Machine([State("Work", do=chores, transitions=[Transition("Work", on="Break")])]))
    assert where(brain, "Next", "Break") == "Work/Mop"


@pytest.mark.parametrize("as_machine", [True, False])
def test_finished_chores_begin_again_despite_history(as_machine):
    chores = [State("Sweep", transitions=[Transition("Over", on="Next")]), State("Over", final=True)]
    keys = {"do": Machine(chores, history="deep")} if as_machine else {"states": chores, "history": "deep"}
    work = State("Work", **keys, transitions=[Transition("Rest", done=True)])
    brain = npc(Machine([work, State("Rest", transitions=[Transition("Work", on="Morning")])]))
    assert where(brain, "Next", times=2) == "Rest"
    assert where(brain, "Morning", times=2) == "Work/Sweep"


NAMED_HISTORY = {
    "yaml": """
        machine:
          states:
            Idle: {transitions: [{to: Work/Resume, on: Resume}, {to: Work, on: Begin}]}
            Work:
              histories: {Resume: {to: Haul, do: [{say: first day}]}}
              states: {Dig: {}, Haul: {}}
              transitions: [{to: Idle, on: Break}]
        """,
    "python": Machine(
        [
            State(
                "Idle", transitions=[Transition("Work/Resume", on="Resume"), Transition("Work", on="Begin")]
            ),
            State(
                "Work",
                [State("Dig"), State("Haul")],
                histories=[History("Resume", to="Haul", do=say("first day"))],
                transitions=[Transition("Idle", on="Break")],
            ),
        ]
    ),
}


@pytest.mark.parametrize("written_as", NAMED_HISTORY)
def test_a_named_history_takes_its_default_once_and_resumes_only_when_it_is_the_target(written_as):
    brain = npc(NAMED_HISTORY[written_as])
    assert (tick(brain, "Resume"), brain.active) == (["first day"], ("Work/Haul",))
    assert where(brain, "Break", "Begin") == "Work/Dig"
    assert (tick(brain, "Break", "Resume"), brain.active) == ([], ("Work/Dig",))


@pytest.mark.parametrize(
    ("keys", "story"),
    [
        ("to: Fight/Bite", ["exit Growl", "exit Fight", "snarl", "enter Fight", "enter Bite"]),
        ("to: Fight/Bite, internal: true", ["exit Growl", "snarl", "enter Bite"]),
        ("to: Fight, internal: true", ["exit Growl", "exit Fight", "snarl", "enter Fight"]),
        ("name: stay", ["snarl"]),
    ],
)
def test_what_exits_depends_on_the_target_and_on_internal(keys, story):
    brain = machine(
        f"""
        states:
          Fight:
            enter: [{{say: enter Fight}}]
            exit: [{{say: exit Fight}}]
            states: {{Growl: {{exit: [{{say: exit Growl}}]}}, Bite: {{enter: [{{say: enter Bite}}]}}}}
            transitions: [{{on: Hit, do: [{{say: snarl}}], {keys}}}]
        """
    )
    tick(brain)
    assert tick(brain, "Hit") == story


def test_a_transition_with_no_target_keeps_the_activity_and_the_timer():
    brain = machine(
        """
        states:
          Dig: {do: {act: dig}, transitions: [{on: Hit, do: [{say: ouch}]}, {to: Rest, after: 0.3}]}
          Rest: {}
        """
    )
    assert tick(brain) + tick(brain, "Hit") + tick(brain) == ["start dig", "ouch", "stop dig: TRANSITION"]


def test_raised_events_are_handled_in_order_before_the_next_message_and_any_activity():
    brain = machine(
        """
        states:
          A: {transitions: [{to: B, on: Go, do: [{raise: One}, {raise: {name: Two, data: 2}}]}]}
          B: {do: {act: b}, transitions: [{to: C, on: One}]}
          C: {transitions: [{to: D, on: Two, do: [{say: =message.data}]}]}
          D: {transitions: [{on: Next, do: [{say: next}]}]}
        """
    )
    assert tick(brain, "Go", "Next") == [2, "next"]


def test_a_raised_event_is_for_its_own_machine_alone():
    brain = machine(
        """
        states:
          Outer:
            transitions: [{to: Lost, on: Hit}]
            do:
              parallel:
                - listen: ear
                - machine: {states: {A: {enter: [{raise: Hit}], transitions: [{to: B, on: Hit}]}, B: {}}}
          Lost: {}
        """
    )
    assert tick(brain, times=3) == []
    assert brain.active == ("Outer/B",)


def test_an_activity_can_raise_an_event():
    brain = machine(
        "states: {A: {do: [{wait: 0.1}, {raise: Bored}, {act: a}], transitions: [{to: B, on: Bored}]}, B: {}}"
    )
    assert where(brain, times=2) == "B"


@pytest.mark.parametrize(
    ("on", "message", "fires"),
    [
        ("door.*", "door.open", True),
        ("door.*", "doorbell", False),
        ("door", "door.open", False),
        ("*", "Hit", True),
    ],
)
def test_a_transition_may_name_a_family_of_messages(on, message, fires):
    brain = npc(Machine([State("Idle", transitions=[Transition("Look", on=on)]), State("Look")]))
    assert (where(brain, message) == "Look") is fires


def test_an_outer_parallel_is_done_when_a_nested_one_finishes_last():
    brain = machine(
        """
        states:
          Prepare:
            parallel: true
            transitions: [{to: March, on: done.state.Prepare}]
            states:
              Torch: {states: {Lit: {final: true}}}
              Kit:
                parallel: true
                states:
                  Boots: {states: {Off: {transitions: [{to: Laced, on: Lace}]}, Laced: {final: true}}}
          March: {}
        """
    )
    assert where(brain) == "Prepare/Torch/Lit Prepare/Kit/Boots/Off"
    assert where(brain, "Lace") == "March"
