"""Recording changes no decision and draws no random number."""

import random

import pytest

from cunning import Archetype, Brain, Machine, Recorder, State, Transition
from cunning.arena.session import Session
from support.random_brains import Npc, random_archetype, random_frames

SEEDS = range(12)
WILD = {"faults": 0.05, "controls": 0.03}


def life(archetype, seed, meddle):
    """Everything that can be seen of a run. `meddle` is called before each frame."""
    errors, changes, trail = [], [], []
    brain = Brain(
        archetype,
        Npc(),
        seed=seed,
        on_error=lambda brain, error: errors.append(repr(error)),
        on_change=lambda brain, old, new: changes.append((old, new)),
    )
    for index, frame in enumerate(random_frames(seed, 30, controls=True, jinxes=True)):
        meddle(brain, index)
        trail.append((frame.play(brain), brain.active, dict(brain.blackboard)))
    brain.stop()
    return brain.agent.journal, trail, errors, changes, brain._state.random().random()


def from_the_start(recorder, brain, index, seed):
    if index == 0:
        recorder.attach(brain)


def on_and_off(recorder, brain, index, seed):
    (recorder.attach if random.Random(f"{seed}/{index}").random() < 0.5 else recorder.detach)(brain)


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.parametrize("schedule", [from_the_start, on_and_off])
def test_a_random_brain_lives_the_same_life_when_recorded(schedule, reloads):
    for seed in SEEDS:
        archetype = random_archetype(seed, depth=2 + seed % 2, **WILD)
        edition = random_archetype(seed + seed % 3, depth=2 + seed % 2, **WILD) if reloads else None

        def reload(brain, index, edition=edition):
            if reloads and index == 15:
                brain.reload(edition)

        with Recorder(keep=60) as recorder:

            def record(brain, index, seed=seed):
                schedule(recorder, brain, index, seed)
                reload(brain, index)

            assert life(archetype, seed, record) == life(archetype, seed, reload), f"seed {seed}"


def test_the_arena_plays_the_same_fight_and_leaves_the_global_generator_alone(tmp_path):
    plain, recorded = Session(seed=2), Session(seed=2)
    state = random.getstate()
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(recorded.game.director)
        while not plain.is_over(8):
            plain.step()
            recorded.step()
    assert recorded.report() == plain.report()
    assert [npc.position for npc in recorded.game.brains] == [npc.position for npc in plain.game.brains]
    assert random.getstate() == state


class Gambler:
    """An input that is a property may be costly, or even draw a number."""

    def __init__(self):
        self.dice = random.Random(0)

    @property
    def roll(self):
        return self.dice.random()

    @property
    def position(self):
        return (0.0, 0.0)


def test_an_input_that_is_a_property_is_read_no_more_often():
    states = [
        State("Wait", transitions=[Transition("Bet", when="roll < 0.2")]),
        State("Bet", transitions=[Transition("Wait", after=0.3)]),
    ]
    archetype = Archetype("Gambler", Machine(states), inputs={"roll": float})
    plain, recorded = Brain(archetype, Gambler()), Brain(archetype, Gambler())
    with Recorder(keep=5) as recorder:
        recorder.attach(recorded)
        for _ in range(30):
            plain.tick(0.1)
            recorded.tick(0.1)
    assert recorded.agent.dice.getstate() == plain.agent.dice.getstate()


def test_an_input_that_is_a_function_is_called_no_more_often():
    def calls(*, is_recorded):
        made = []
        states = [State("Wait", transitions=[Transition("Bet", when="costly > 1")]), State("Bet")]
        functions = {"costly": lambda ctx: made.append(ctx.now) or 0}
        brain = Brain(Archetype("Miser", Machine(states), inputs={"costly": float}, functions=functions), {})
        with Recorder(keep=5) as recorder:
            if is_recorded:
                recorder.attach(brain)
            for _ in range(5):
                brain.tick(0.1)
        return made

    assert calls(is_recorded=True) == calls(is_recorded=False)
