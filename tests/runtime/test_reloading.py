"""A reload keeps what still exists by path, and stops the rest cleanly."""

import gc
import weakref

import pytest

from cunning import (
    RUNNING,
    Action,
    Archetype,
    Brain,
    Director,
    Machine,
    Node,
    State,
    Transition,
    action,
    loads,
)
from fixtures.cast import Npc, asset, run

GUARD = """
name: Guard
blackboard: {range: 3, mood: calm}
root:
  machine:
    parallel: true
    states:
      Legs:
        states:
          Stand:
            enter: [{note: {text: enter Stand}}]
            transitions: [{to: Walk, on: Go}]
          Walk:
            exit: [{note: {text: exit Walk}}]
            do: {work: {job: walk}}
            transitions: [{to: Stand, after: 50}]
      Head:
        states:
          Ahead: {transitions: [{to: Around, on: Go}]}
          Around: {do: {work: {job: look}}}
"""
WALKING = ("Legs/Walk", "Head/Around")


def running(text, *actions, ticks=2, **inputs):
    brain = Brain(asset(text, *actions), Npc(**inputs), seed=0)
    brain.send("Go")
    run(brain, ticks)
    brain.agent.diary.clear()
    return brain


def edited(text, old, new, *actions):
    assert old in text
    return asset(text.replace(old, new), *actions)


@pytest.fixture
def guard():
    return running(GUARD)


def test_an_unchanged_asset_disturbs_nothing(guard):
    edition = asset(GUARD)
    guard.reload(edition)
    run(guard)
    assert (guard.archetype, guard.active, guard.now, guard.agent.diary) == (edition, WALKING, 3, [])


def test_an_unchanged_root_that_ended_as_it_started_is_not_run_again():
    text = "{blackboard: {runs: 0}, root: {set: {runs: =runs + 1}}}"
    brain = Brain(asset(text))
    brain.start()
    brain.reload(asset(text))
    assert brain.blackboard["runs"] == 1


def test_the_active_state_is_gone_so_it_exits_cleanly_and_its_sibling_is_kept(guard):
    guard.reload(edited(GUARD, "Walk", "Run"))
    assert guard.active == ("Legs/Stand", "Head/Around")
    assert guard.agent.diary == ["stop walk REPLANNING", "exit Walk", "enter Stand"]


def test_an_edited_action_starts_anew_in_a_state_that_is_not_left(guard):
    guard.reload(edited(GUARD, "job: walk", "job: stroll"))
    run(guard)
    assert guard.agent.diary == ["stop walk REPLANNING", "start stroll"]


def test_an_edited_timer_counts_from_when_the_state_began(guard):
    guard.reload(edited(GUARD, "after: 50", "after: 3"))
    run(guard)
    assert guard.is_in("Walk")
    run(guard)
    assert guard.is_in("Stand")


def test_an_edited_exit_is_the_one_that_runs(guard):
    guard.reload(edited(GUARD, "exit Walk", "sigh"))
    guard.stop()
    assert "sigh" in guard.agent.diary
    assert "exit Walk" not in guard.agent.diary


def test_a_new_transition_and_a_new_state_work_at_once(guard):
    fleeing = "transitions: [{to: Flee, on: Boo}]\n          Flee: {}"
    guard.send("Boo")
    guard.reload(edited(GUARD, "transitions: [{to: Stand, after: 50}]", fleeing))
    run(guard)
    assert guard.is_in("Flee")


def test_a_new_region_is_entered_beside_the_old(guard):
    guard.reload(asset(GUARD + "      Mouth: {do: {work: {job: hum}}}"))
    run(guard)
    assert (guard.active, guard.agent.diary) == ((*WALKING, "Mouth"), ["start hum"])


def test_a_leaf_that_became_a_layer_enters_its_initial_state(guard):
    guard.reload(edited(GUARD, "{do: {work: {job: look}}}", "{states: {Left: {}, Right: {}}}"))
    assert (guard.active, guard.agent.diary) == (("Legs/Walk", "Head/Around/Left"), ["stop look REPLANNING"])


def test_a_wholly_different_brain_starts_after_the_old_has_stopped(guard):
    guard.reload(asset("root: {work: {job: dance}}"))
    run(guard)
    assert guard.agent.diary == ["stop look REPLANNING", "stop walk REPLANNING", "exit Walk", "start dance"]


def test_a_setting_takes_its_new_default_unless_the_npc_has_its_own(guard):
    guard.blackboard["mood"] = "angry"
    guard.reload(edited(GUARD, "{range: 3, mood: calm}", "{range: 5, mood: bored, bag: []}"))
    assert dict(guard.blackboard) == {"range": 5, "mood": "angry", "bag": []}


def test_a_setting_whose_type_changed_does_not_break_the_new_guards():
    text = "{blackboard: {mood: calm}, root: {reactive_sequence: [{condition: mood != 'sad'}, work]}}"
    brain = running(text)
    brain.blackboard["mood"] = "angry"
    brain.reload(asset(text.replace("calm", "1").replace("!= 'sad'", "> 0")))
    assert brain.tick(1) is RUNNING


def test_a_lock_does_not_hold_back_a_reload():
    brain = running("root: {machine: {states: {Swipe: {uninterruptible: true, do: work}}}}")
    brain.reload(asset("root: {machine: {states: {Idle: {}}}}"))
    assert (brain.active, brain.agent.diary) == (("Idle",), ["stop work REPLANNING"])


STUNNABLE = """
root:
  machine:
    states:
      Duty:
        history: deep
        states: {Stand: {transitions: [{to: Patrol, on: Go}]}, Patrol: {}}
        transitions: [{to: Stunned, on: Hit}]
      Stunned: {transitions: [{to: $previous, after: 1}]}
"""


@pytest.mark.parametrize(
    ("old", "new", "resumed"),
    [("Stand", "Idle", "Duty/Patrol"), ("Patrol", "March", "Duty/Stand"), ("Duty", "Job", "Job/Stand")],
)
def test_history_is_kept_as_far_as_its_states_still_exist(old, new, resumed):
    brain = running(STUNNABLE)
    brain.send("Hit")
    run(brain)
    brain.reload(edited(STUNNABLE, old, new))
    run(brain)
    assert brain.active == (resumed,)


def test_a_latched_message_is_kept_when_a_transition_is_added_before_it():
    latch = "{to: B, on: Go, latch: true, after: 4}"
    text = f"root: {{machine: {{states: {{A: {{transitions: [{latch}]}}, B: {{}}, C: {{}}}}}}}}"
    brain = running(text)
    brain.reload(edited(text, "transitions: [", "transitions: [{to: C, on: Boo, latch: true}, "))
    run(brain, 2)
    assert brain.active == ("B",)


PLAN = "root: [{note: {text: first}}, {work: {job: dig, ticks: 4}}, {note: {text: last}}]"


@pytest.mark.parametrize(
    ("old", "new", "last"),
    [("last", "later", "later"), ("[", "[{log: new}, ", "last"), ("{note: {text: first}}, ", "", "last")],
    ids=["edited", "added", "removed"],
)
def test_a_running_step_goes_on_when_the_steps_around_it_change(old, new, last):
    brain = running(PLAN)
    brain.reload(edited(PLAN, old, new))
    run(brain, 2)
    assert brain.agent.diary == ["stop dig FINISHED", last]


def test_an_edited_step_begins_again_but_not_those_before_it():
    brain = running(PLAN)
    brain.reload(edited(PLAN, "dig", "mine"))
    run(brain)
    assert brain.agent.diary == ["stop dig REPLANNING", "start mine"]


def test_a_running_generator_goes_on_where_it_was():
    @action
    def ritual(ctx):
        for verse in "abcd":
            ctx.agent.write(verse)
            yield

    brain = running("root: [ritual, work]", ritual)
    brain.reload(asset("root: [ritual, {wait: 1}]", ritual))
    run(brain)
    assert brain.agent.diary == ["c"]


def test_a_kept_action_still_listens():
    brain = running("root: [{wait_for: Knock}, work]")
    brain.reload(asset("root: [{wait_for: Knock}, {work: {job: open}}]"))
    brain.send("Knock")
    run(brain)
    assert brain.agent.diary == ["start open"]


SOLDIER = """
root:
  utility:
    behaviors:
      Roar: {weight: 2, cooldown: 10, do: {note: {text: roar}}}
      Shoot: {weight: 0.9, do: {work: {job: shoot}}}
      Hide: {weight: 0.5, do: {work: {job: hide}}}
"""


@pytest.mark.parametrize(
    ("old", "new", "diary"),
    [
        ("0.9", "0.8", []),
        ("      Roar", "      Nap: {weight: 0.1, do: work}\n      Roar", []),
        ("0.9", "0.1", ["stop shoot REPLANNING", "start hide"]),
        ("Shoot: {weight: 0.9", "Snipe: {weight: 0.2", ["stop shoot REPLANNING", "start hide"]),
    ],
)
def test_a_behavior_and_a_cooldown_are_kept_while_the_weights_are_tuned(old, new, diary):
    brain = running(SOLDIER)
    brain.reload(edited(SOLDIER, old, new))
    run(brain, 2)
    assert brain.agent.diary == diary


@pytest.mark.parametrize(
    "chore",
    [
        "{do: {timeout: {seconds: 50, do: work}}, transitions: [{to: Rest, done: true}]}",
        "{do: {repeat: {times: 50, do: {work: {ticks: 1}}}}, transitions: [{to: Rest, done: true}]}",
        "{do: {wait: 50}, transitions: [{to: Rest, done: true}]}",
        "{transitions: [{to: Rest, after: '=random(50, 50)'}]}",
    ],
)
def test_a_number_tuned_while_its_node_runs_takes_effect(chore):
    text = f"root: {{machine: {{states: {{Chore: {chore}, Rest: {{}}}}}}}}"
    brain = running(text)
    brain.reload(edited(text, "50", "3"))
    run(brain, 6)
    assert brain.active == ("Rest",)


def test_a_cooldown_follows_its_node_when_a_branch_is_added_before_it():
    text = "root: {selector: [{cooldown: {seconds: 50, do: {note: {text: roar}}}}, {wait: 0}]}"
    brain = running(text)
    brain.reload(edited(text, "[", "[{cooldown: {seconds: 9, do: {note: {text: spit}}}}, "))
    run(brain, 3)
    assert brain.agent.diary == ["spit"]


def test_an_action_whose_definition_was_given_another_argument_starts_anew():
    text = "{define: {Job: {work: {job: =what}}}, root: {use: {Job: {what: dig}}}}"
    brain = running(text)
    brain.reload(edited(text, "dig", "mine"))
    run(brain)
    assert brain.agent.diary == ["stop dig REPLANNING", "start mine"]


def test_an_action_that_reloads_its_own_brain_finishes_its_step_first():
    @action
    def transform(ctx):
        ctx.brain.reload(asset("root: {work: {job: howl}}"))
        ctx.agent.write("still a man")
        return RUNNING

    brain = Brain(asset("root: transform", transform), Npc())
    run(brain, 2)
    assert brain.agent.diary == ["still a man", "start howl"]


@pytest.mark.parametrize("control", [Brain.stop, Brain.pause])
def test_a_reload_does_not_wake_a_stopped_or_paused_brain(guard, control):
    control(guard)
    guard.reload(edited(GUARD, "job: walk", "job: stroll"))
    run(guard)
    assert guard.now == 2


def test_a_brain_that_has_not_started_starts_in_the_new_edition():
    brain = Brain(asset("root: work"), Npc())
    brain.reload(asset("root: {work: {job: dance}}"))
    assert brain.agent.diary == []
    run(brain)
    assert brain.agent.diary == ["start dance"]


def test_a_python_definition_built_again_keeps_its_running_action_and_uses_the_new_function():
    @action
    def hum(ctx):
        ctx.agent.write("start")
        while True:
            yield

    def build(bedtime):
        awake = State(
            "Awake", do=hum(), transitions=[Transition("Asleep", when=lambda ctx: ctx.now >= bedtime)]
        )
        return Archetype("Bard", root=Machine([awake, State("Asleep")]))

    brain = Brain(build(99), Npc())
    run(brain)
    brain.reload(build(3))
    run(brain, 2)
    assert (brain.active, brain.agent.diary) == (("Asleep",), ["start"])


def test_the_old_edition_becomes_garbage(guard):
    old = weakref.ref(guard.archetype)
    guard.reload(edited(GUARD, "after: 50", "after: 60"))
    gc.collect()
    assert old() is None


def test_what_is_no_archetype_is_refused_and_the_brain_runs_on(guard):
    with pytest.raises(TypeError, match="Archetype"):
        guard.reload("guard.yaml")
    run(guard)
    assert guard.active == WALKING


IMP = "{name: Imp, root: {claim: {token: attack, wait: true, do: {work: {job: swipe}}}}}"


def test_a_director_reloads_the_brains_of_that_name_and_spawns_the_new_edition():
    director, old, other = Director(), asset(IMP), asset("{name: Rat, root: work}")
    for archetype in (old, other, old):
        director.spawn(archetype, Npc())
    new = edited(IMP, "swipe", "bite")
    director.reload(new)
    director.spawn(old, Npc())
    assert [brain.archetype for brain in director.brains] == [new, other, new, new]


@pytest.mark.parametrize(
    ("old", "new", "token", "diary"),
    [
        ("swipe", "swipe", "attack", []),
        ("swipe", "bite", "attack", ["stop swipe REPLANNING", "start bite"]),
        ("attack", "melee", "melee", ["stop swipe REPLANNING", "start swipe"]),
    ],
)
def test_a_token_follows_its_claim_through_a_reload(old, new, token, diary):
    director, imp = Director(), asset(IMP)
    holder, waiter = director.spawn(imp, Npc()), director.spawn(imp, Npc())
    run(director)
    holder.agent.diary.clear()
    director.reload(edited(IMP, old, new))
    run(director)
    assert director.holders("attack") + director.holders("melee") == director.holders(token) == (holder,)
    assert (holder.agent.diary, waiter.agent.diary) == (diary, [])


def test_a_composite_of_the_games_can_be_saved_after_a_reload():
    class First(Action):
        do: list[Node]

        def update(self, ctx):
            return ctx.run(self.do[0])

    old, new = (loads("root: {first: {do: [{wait: 2}, {wait: 9}]}}", actions=[First]) for _ in range(2))
    brain = Brain(old)
    brain.tick(1.0)
    brain.reload(new)
    assert Brain.restore(new, None, brain.save()).tick(2.0)
