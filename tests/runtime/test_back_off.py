"""A worker leaves alone a job that keeps failing."""

import pytest

from cunning import RUNNING, Brain, Director, Recorder, action
from cunning.recording import why, why_not
from fixtures.cast import Npc, asset, hooks, through_json

DT = 0.125


@action
def attempt(ctx):
    job = ctx.target
    if ctx.elapsed == 0 or ctx.now == DT:
        job.tried.append(ctx.now)
    return RUNNING if ctx.elapsed < job.takes else job.works


def job(name, worth, *, takes=0, works=False):
    return Npc(name, worth=worth, takes=takes, works=works, tried=[])


def archetype(keys="", do="attempt"):
    work = f"{{for_each: jobs, considerations: [{{value: target.worth}}], do: {do}, {keys}}}"
    return asset(f"{{inputs: {{jobs: list}}, root: {{utility: {{behaviors: {{Work: {work}}}}}}}}}", attempt)


def worker(*jobs, keys=""):
    return Brain(archetype(keys), Npc(jobs=list(jobs)), name="Ann")


def play(host, seconds):
    for _ in range(round(seconds / DT)):
        host.tick(DT)


def gaps(job):
    return [later - earlier for earlier, later in zip(job.tried, job.tried[1:], strict=False)]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", [DT, DT, 1, 2, 4, 8, 8]),
        ("cooldown: 3", [3, 3, 3, 3, 4, 8]),
        ("back_off: false", [DT] * 191),
    ],
)
def test_after_three_failures_the_rest_doubles_up_to_eight_seconds(keys, expected):
    play(worker(walled_in := job("a", 1), keys=keys), 24.25 if keys == "cooldown: 3" else 24)
    assert gaps(walled_in) == expected


def test_slow_failures_never_begin_a_rest():
    play(worker(hard := job("a", 1, takes=2.5)), 20)
    assert max(gaps(hard)) == 2.5 + DT


def test_a_rested_target_waits_until_the_work_on_another_is_over():
    walled_in, far = job("a", 1), job("b", 0.5, takes=5, works=True)
    play(worker(walled_in, far), 6)
    assert (walled_in.tried, far.tried) == ([DT, 2 * DT, 3 * DT, 5 + 5 * DT], [4 * DT, 5 + 6 * DT])


def test_success_clears_it():
    brain = worker(door := job("a", 1))
    play(brain, 1)
    door.works = True
    play(brain, 0.375)
    door.works = False
    play(brain, 1.5)
    assert gaps(door) == [DT, DT, 1, DT, DT, DT, 1]


def test_thirty_seconds_without_a_failure_clear_it():
    brain = worker(door := job("a", 1), job("b", 0.5, takes=99))
    play(brain, 31)
    assert gaps(door) == [DT, DT, 30, DT, DT]


@pytest.mark.parametrize(
    "do",
    [
        "{claim: {token: attack, do: attempt}}",
        "[{wait: 0.25}, {claim: {token: attack, do: attempt}}]",
        "{timeout: {seconds: 0.25, do: {claim: {token: attack, wait: true, do: attempt}}}}",
    ],
)
def test_an_attacker_that_is_refused_a_token_keeps_asking(do):
    director, foe = Director(), job("foe", 1, takes=99)
    holder = director.spawn(asset("root: {claim: {token: attack, do: work}}"), Npc())
    attacker = director.spawn(archetype(do=do), Npc(jobs=[foe]))
    play(director, 10)
    director.remove(holder)
    play(director, 0.5)
    assert director.holders("attack") == (attacker,)


def test_a_failure_after_a_refusal_that_was_made_up_for_counts():
    director, walled_in = Director(tokens={"cart": 0}), job("a", 1)
    do = "[{selector: [{claim: {token: cart, do: work}}, {wait: 0}]}, attempt]"
    director.spawn(archetype(do=do), Npc(jobs=[walled_in]))
    play(director, 2)
    assert gaps(walled_in) == [DT, DT, 1]


def test_in_a_turn_the_next_best_target_acts():
    brain = Brain(archetype(do="[attempt, {order: {what: =target.name}}]"), Npc())
    brain.agent.jobs = [job("a", 1), job("b", 0.5, works=True)]
    assert [brain.turn() for _ in range(4)] == ["b"] * 4


def test_a_save_keeps_it_and_forgets_a_target_that_has_left_the_game():
    walled_in, eaten = job("a", 1), job("b", 0.5)
    brain = worker(walled_in, eaten)
    play(brain, 1)
    brain.agent.jobs.remove(eaten)
    encode, decode = hooks(walled_in)
    for saved in (brain.save(encode=encode), brain.save(encode={walled_in: "a"}.__getitem__)):
        walled_in.tried.clear()
        play(Brain.restore(brain.archetype, brain.agent, through_json(saved), decode=decode), 3)
        assert walled_in.tried == [1.375, 3.375]


def test_why_and_why_not_tell_of_it(tmp_path):
    brain = worker(job("vein", 1), job("log", 0.5, takes=99))
    with Recorder(tmp_path / "run.db").attach(brain):
        play(brain, 0.5)
        log = brain.agent.jobs.pop()
        play(brain, DT)
        brain.agent.jobs.append(log)
        play(brain, 2)
    resting = "vein> had failed 3 times in a row, so it rests for another 0.75 s (`back_off`)"
    assert resting in str(why_not(tmp_path / "run.db", "Ann", 5, "Work"))
    assert "does not interrupt the work on another target" in str(why(tmp_path / "run.db", "Ann", 20))
