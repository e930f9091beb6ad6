"""One rule says when two things are the same, for targets, cooldowns, tokens and agents alike."""

import random
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from cunning import RUNNING, Brain, Director, action, loads
from fixtures.cast import Npc, asset, run


@dataclass
class Orc:
    foe: object = None


@dataclass
class Job:
    id: object
    left: int = 0


@dataclass
class Chest:
    id: object


def feuding():
    first = Orc()
    first.foe = Orc(first)
    return first, first.foe


def holding_itself():
    bag = []
    bag += [bag, bag]
    return bag


SAME = [
    (1000, np.int64(1000)),
    ("log", "LOG".lower()),
    ([1, 2], (1, 2)),
    (np.array([1, 2]), np.array([1.0, 2.0])),
    (pygame.Vector2(1, 2), [1, 2]),
    (["door", [1, 2]], ["door", (1, 2)]),
    (Job(1, left=3), Job(1, left=2)),
    ({"id": 1, "hp": 3}, {"id": 1, "hp": 2}),
]
DIFFERENT = [
    (Orc(), Orc()),
    ({"hp": 3}, {"hp": 3}),
    ([Orc()], [Orc()]),
    feuding(),
    (holding_itself(), holding_itself()),
    (Job(1), Job(2)),
    (Job(1), Chest(1)),
    (Job(None), Job(None)),
    (np.array([1, 2]), np.array([1, 2, 3])),
    (np.int64(1), (1, 1)),
    (np.zeros(1000), np.zeros(1000)),
]
every_pair = pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [*((*pair, True) for pair in SAME), *((*pair, False) for pair in DIFFERENT)],
)


def chooser(keys, first, *actions):
    text = f"{{inputs: {{foes: list}}, root: {{utility: {{behaviors: {{Go: {{for_each: foes, {keys}}}}}}}}}}}"
    return Brain(asset(text, *actions), Npc(foes=[first]))


@every_pair
@pytest.mark.parametrize(
    "keys", ["do: work", "cooldown: 9, do: {work: {ticks: 1}}", "no_repeat: 1, do: {work: {ticks: 1}}"]
)
def test_as_targets(first, second, is_same, keys):
    brain = chooser(keys, first)
    run(brain)
    brain.agent.foes = [second]
    run(brain)
    assert brain.agent.diary.count("start work") == (1 if is_same else 2)


@every_pair
def test_as_tokens(first, second, is_same):
    director, keeper = (
        Director(),
        loads("{inputs: {job: object}, root: {claim: {token: =job, do: {wait: 9}}}}"),
    )
    brains = [director.spawn(keeper, {"job": job}) for job in (first, second)]
    run(director)
    assert director.holders(second) == (brains[0 if is_same else 1],)


@every_pair
def test_as_agents(first, second, is_same):
    director = Director()
    brain = director.spawn(loads("root: {wait: 1}"), first)
    assert (director.brain_of(first), director.brain_of(second)) == (brain, brain if is_same else None)
    director.remove(brain)
    assert director.brain_of(first) is None


def test_agents_that_are_equal_or_have_changed_each_keep_their_own_brain():
    director, rows = Director(), [[0, 0], [0, 0]]
    brains = [director.spawn(loads("root: {wait: 1}"), row) for row in rows]
    rows[0][0] = 5
    assert [director.brain_of(row) for row in rows] == brains


def test_a_token_that_changes_while_it_is_held_still_comes_back():
    director, cell = Director(), [1, 2]
    brain = director.spawn(
        loads("{inputs: {at: object}, root: {claim: {token: =at, do: {wait: 9}}}}"), {"at": cell}
    )
    run(director)
    cell[0] = 7
    assert director.holders((1, 2)) == (brain,)
    brain.stop()
    assert director.holders((1, 2)) == director.holders(cell) == ()


def test_a_target_that_is_built_anew_each_tick_is_seen_as_it_is_now():
    @action
    def watch(ctx):
        ctx.agent.write(ctx.target.left)
        return RUNNING

    brain = chooser("do: watch", None, watch)
    for left in (3, 2, 1):
        brain.agent.foes = [Job(1, left)]
        run(brain)
    assert brain.agent.diary == [3, 2, 1]


@dataclass
class Counted:
    """Counts how often the library looks at it."""

    looks: list
    at: tuple

    @property
    def position(self):
        self.looks.append(self)
        return self.at


CALLER = """
inputs: {reach: float}
blackboard: {side: null}
root: [step, {broadcast: {name: Hey, radius: =reach, group: =side}}, {wait: 9}]
"""


def crowd(count, seed, *, stride=0):
    @action
    def step(ctx):
        ctx.agent.at = (ctx.agent.at[0] + stride, ctx.agent.at[1])

    director, chance, looks = Director(), random.Random(seed), []
    caller = loads(CALLER, actions=[step])
    for _ in range(count):
        agent = Counted(looks, (chance.uniform(0, count**0.5), chance.uniform(-(count**0.5), 0)))
        agent.reach, agent.side = chance.choice((0, 1, 1.5, 2)), chance.choice((None, "red", "blue"))
        director.spawn(caller, agent, group=agent.side, blackboard={"side": agent.side})
    return director, looks


def test_many_broadcasts_in_a_frame_reach_those_in_range_at_that_moment():
    director, _ = crowd(150, 1, stride=3)
    agents = [brain.agent for brain in director.brains]
    places = [SimpleNamespace(at=agent.at, side=agent.side, heard=0) for agent in agents]
    for agent, place in zip(agents, places, strict=True):
        place.at = (place.at[0] + 3, place.at[1])
        for other in places:
            is_near = np.hypot(*np.subtract(other.at, place.at)) <= agent.reach
            other.heard += bool(other is not place and is_near and agent.side in (None, other.side))
    run(director)
    assert [brain.cancel("Hey") for brain in director.brains] == [place.heard for place in places]


def test_ten_times_as_many_broadcasts_read_about_ten_times_as_many_positions():
    counts = []
    for size in (100, 1000):
        director, looks = crowd(size, 2)
        run(director)
        counts.append(len(looks))
    assert counts[1] < 15 * counts[0]
