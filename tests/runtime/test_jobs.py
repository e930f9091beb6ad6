"""Sequences that resume, and targets that are kept."""

import random

import pytest

from cunning import Brain, DefinitionError, action
from cunning.runtime.core.jobs import MOST_JOBS
from fixtures.cast import Npc, asset, hooks, run, through_json

STEPS = {name: f"{{work: {{job: {name}, ticks: 2}}}}" for name in ("dig", "walk", "smelt", "wash")}
MINER = """
inputs: {alarm: bool}
root:
  machine:
    states:
      Work:
        do: {sequence: {resume: true, do: [STEPS]}}
        transitions: [{to: Hide, when: alarm}, {to: Work, done: true}]
      Hide: {transitions: [{to: Work, when: not alarm}]}
"""
HAULER = """
inputs: {loose: list, alarm: bool}
root:
  utility:
    behaviors:
      Hide: {when: alarm, weight: 2, do: {wait: 100}}
      Haul:
        for_each: loose
        keep_target: KEEP
        when: not target.is_lost
        do:
          sequence:
            resume: true
            do:
              - [{work: {job: "=text('fetch ', target.name)", ticks: 2}}, pick_up]
              - {work: {job: "=text('carry ', target.name)", ticks: 3}}
              - store
"""


@action
def pick_up(ctx):
    ctx.agent.loose.remove(ctx.target)


@action
def store(ctx):
    ctx.agent.stored.append(ctx.target.name)


def miner(*steps):
    return asset(MINER.replace("STEPS", ", ".join(STEPS.get(step, step) for step in steps)))


def hauler(*, keeps=True):
    return asset(HAULER.replace("KEEP", str(keeps).lower()), pick_up, store)


def worker(archetype, *names):
    return Brain(archetype, Npc(alarm=False, loose=[Npc(name, is_lost=False) for name in names], stored=[]))


def starts(brain, ticks=1, **inputs):
    brain.agent.news()
    vars(brain.agent).update(inputs)
    run(brain, ticks)
    return [line.removeprefix("start ") for line in brain.agent.news() if line.startswith("start")]


def interrupted_at(step, brain):
    while step not in starts(brain):
        assert brain.now < 50
    starts(brain, alarm=True)
    return brain


def test_a_job_begins_again_at_the_start_of_the_child_that_was_cut_off():
    brain = interrupted_at("smelt", worker(miner("dig", f"[{STEPS['walk']}, {STEPS['smelt']}]")))
    assert starts(brain, 4, alarm=False) == ["walk", "smelt", "dig"]


def test_a_failure_clears_the_progress():
    brain = interrupted_at("botch", worker(miner("dig", "{work: {job: botch, ticks: 2, fails: true}}")))
    assert starts(brain, 3, alarm=False) == ["botch", "dig"]


def test_a_restart_clears_the_progress():
    brain = interrupted_at("walk", worker(miner("dig", "walk")))
    brain.restart()
    assert starts(brain, alarm=False) == ["dig"]


def test_a_reactive_selector_does_not_test_a_condition_that_the_job_has_passed():
    job = f"{{sequence: {{resume: true, do: [{{condition: ready}}, {STEPS['dig']}]}}}}"
    hide = "{reactive_sequence: [{condition: alarm}, {wait: 9}]}"
    tree = asset(
        f"{{inputs: {{alarm: bool, ready: bool}}, root: {{reactive_selector: [{hide}, {job}, work]}}}}"
    )
    brain = interrupted_at("dig", Brain(tree, Npc(alarm=False, ready=True)))
    assert starts(brain, alarm=False, ready=False) == ["dig"]


@pytest.mark.parametrize("by", ["reload", "save"])
@pytest.mark.parametrize(
    ("edited", "first"),
    [
        (("dig", "walk", "smelt"), "walk"),
        (("wash", "dig", "walk", "smelt"), "walk"),
        (("walk",), "walk"),
        (("dig", "wash", "smelt"), "wash"),
        (("dig", "smelt"), "dig"),
    ],
)
def test_progress_follows_an_edit(edited, first, by):
    brain = interrupted_at("walk", worker(miner("dig", "walk", "smelt")))
    if by == "reload":
        brain.reload(miner(*edited))
    else:
        brain = Brain.restore(miner(*edited), brain.agent, through_json(brain.save()))
    assert starts(brain, alarm=False) == [first]


def test_a_running_sequence_can_be_made_resumable():
    steps = f"{STEPS['dig']}, {{work: {{job: walk}}}}"
    brain = worker(asset(MINER.replace("true, do: [STEPS]", f"false, do: [{steps}]")))
    assert starts(brain, 3) == ["dig", "walk"]
    brain.reload(miner(steps))
    starts(brain, alarm=True)
    assert starts(brain, alarm=False) == ["walk"]


def test_progress_is_kept_for_each_target():
    job = "{sequence: {resume: true, do: [{note: =target}, {work: {job: =target}}]}}"
    root = f"{{utility: {{behaviors: {{Do: {{for_each: jobs, do: {job}}}}}}}}}"
    brain = Brain(asset(f"{{inputs: {{jobs: list}}, root: {root}}}"), Npc())
    for brain.agent.jobs in (["a"], ["b"], ["a"], ["b"]):
        run(brain)
    assert [line for line in brain.agent.news() if len(line) == 1] == ["a", "b"]

    for number in range(MOST_JOBS * 2):
        brain.agent.jobs = [str(number)]
        run(brain)
    assert len(brain.save()["jobs"]) == MOST_JOBS


@pytest.mark.parametrize(("keeps", "stored"), [(True, ["log", "rock"]), (False, [])])
def test_an_item_that_was_picked_up_is_delivered_only_if_the_target_is_kept(keeps, stored):
    brain = worker(hauler(keeps=keeps), "log", "rock")
    run(brain, 20)
    assert brain.agent.stored == stored


def test_a_kept_target_is_taken_up_again_before_an_equal_one_and_only_once():
    brain = interrupted_at("carry log", worker(hauler(), "log", "rock"))
    assert [score.target.name for score in brain.scores if score.path == "Haul"] == ["log", "rock"]
    assert starts(brain, 20, alarm=False) == ["carry log", "fetch rock", "carry rock"]
    assert brain.scores == ()


def test_a_kept_target_that_is_still_listed_is_one_candidate():
    brain = interrupted_at("fetch log", worker(hauler(), "log"))
    assert [score.path for score in brain.scores] == ["Hide", "Haul"]


def test_when_vetoes_a_kept_target_for_as_long_as_it_is_false():
    brain = worker(hauler(), "log")
    (log,) = brain.agent.loose
    interrupted_at("carry log", brain)
    log.is_lost = True
    assert starts(brain, 3, alarm=False) == []
    log.is_lost = False
    assert starts(brain) == ["carry log"]


def test_without_a_resumable_job_a_target_is_kept_only_while_it_runs():
    brain = worker(
        asset(HAULER.replace("KEEP", "true").replace("resume: true", "resume: false"), pick_up, store), "log"
    )
    assert starts(brain, 3) == ["fetch log", "carry log"]
    starts(brain, alarm=True)
    assert starts(brain, 5, alarm=False) == []


def test_a_save_leaves_out_a_job_whose_target_the_game_has_lost():
    brain = interrupted_at("carry log", worker(hauler(), "log"))
    saved = brain.save(encode=lambda thing: thing.name)
    assert starts(Brain.restore(hauler(), brain.agent, saved, decode={}.__getitem__), 3, alarm=False) == []
    assert "jobs" not in brain.save(encode={}.__getitem__)


def test_keep_target_needs_for_each():
    with pytest.raises(DefinitionError, match='has no target to keep; give it "for_each"'):
        asset("root: {utility: {behaviors: {Haul: {keep_target: true, do: work}}}}")


@pytest.mark.parametrize("seed", range(20))
def test_each_item_is_delivered_once_whatever_interrupts_saves_or_reloads(seed):
    chance, names = random.Random(seed), [f"item {number}" for number in range(5)]
    brain = worker(archetype := hauler(), *names)
    encode, decode = hooks(*brain.agent.loose)
    for _ in range(40):
        event = chance.choice(("alarm", "alarm", "save", "reload", "replan", "shuffle", None))
        if event == "alarm":
            brain.agent.alarm = chance.random() < 0.4
        elif event == "save":
            brain = Brain.restore(
                archetype, brain.agent, through_json(brain.save(encode=encode)), decode=decode
            )
        elif event == "reload":
            text = HAULER.replace("KEEP", "true").replace("ticks: 3", f"ticks: {chance.randint(2, 4)}")
            brain.reload(archetype := asset(text, pick_up, store))
        elif event == "replan":
            brain.replan()
        elif event == "shuffle":
            chance.shuffle(brain.agent.loose)
        run(brain)
    starts(brain, 50, alarm=False)
    assert sorted(brain.agent.stored) == names
