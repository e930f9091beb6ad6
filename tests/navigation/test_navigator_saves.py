"""A game with walkers continues from a save exactly as it would have."""

import json
import random

import pytest

from cunning import RUNNING, SUCCEEDED, Brain, SaveError, loads
from cunning.navigation import Grid, GridNavigator
from navigation.towns import Town


@pytest.mark.parametrize("seed", range(9))
def test_a_save_at_a_random_moment_continues_exactly(seed):
    town, rng = Town(seed), random.Random(seed)
    for wait in (rng.randint(1, 4), rng.randint(1, 40)):
        town.play(wait)
        twin = town.twin()
        twin.load(town.save())
        assert twin.play(40) == town.play(40)
        assert json.loads(twin.save())[1] == json.loads(town.save())[1]


def test_saving_changes_nothing():
    saved, plain = Town(1), Town(1)
    for _ in range(30):
        saved.save()
        assert saved.play(1) == plain.play(1)


def test_a_game_goes_back_to_a_save_with_the_same_navigator():
    town = Town(2)
    town.disturb = lambda: None
    town.play(10)
    text, positions = town.save(), [person.position for person in town.people]
    story = town.play(40)
    for person, position in zip(town.people, positions, strict=True):
        person.position = position
    town.load(text)
    assert town.play(40) == story


def lone_walker(grid):
    archetype, agent = loads("root: {move_to: {target: [8.5, 0.5]}}"), {"position": (0.5, 0.5)}
    brain = Brain(archetype, agent, navigator=GridNavigator(grid, speed=3, radius=0.3))
    brain.tick(0)
    brain.navigator.update(0.2)
    return brain


def test_a_save_from_before_a_patch_of_the_map_finds_its_way_anew():
    old = lone_walker(Grid([[True] * 9] * 2))
    navigator = GridNavigator(Grid([[x != 4 for x in range(9)], [True] * 9]), speed=3, radius=0.3)
    brain = Brain.restore(old.archetype, old.agent, old.save(), navigator=navigator)
    navigator.restore(old.navigator.save(encode=lambda _: "npc"), [brain], decode=lambda _: old.agent)
    while (status := brain.tick(0.05)) is RUNNING:
        navigator.update(0.05)
        assert navigator.grid.cell_at(brain.agent["position"]) != (4, 0)
    assert status is SUCCEEDED


def test_a_thing_that_has_left_the_game_is_left_out():
    town = Town(1)
    town.play(20)
    twin, (director, navigator) = town.twin(), json.loads(town.save())
    twin.load(json.dumps([director, navigator]))
    brains = twin.director.brains[1:]
    twin.director.remove(twin.director.brains[0])
    twin.navigator.restore(
        navigator, brains, decode=lambda number: twin.people[number] if number > 1 else None
    )
    assert len(twin.navigator.save(encode=lambda person: person.number)["bodies"]) == len(brains)
    twin.play(20)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (json.dumps, "not what GridNavigator.save gives"),
        (lambda saved: saved | {"cunning_navigator": 2}, "format 2, by a newer release"),
        (lambda saved: saved | {"size": [3, 4]}, "of a 3 by 4 grid, not 9 by 1"),
        (lambda saved: saved | {"moves": [{}]}, "damaged"),
    ],
)
def test_a_save_that_does_not_fit_is_named(change, cause):
    brain = lone_walker(Grid([[True] * 9]))
    with pytest.raises(SaveError, match="pass encode="):
        brain.navigator.save()
    with pytest.raises(SaveError, match=cause):
        brain.navigator.restore(
            change(brain.navigator.save(encode=id)), [brain], decode=lambda _: brain.agent
        )


def test_damage_is_refused_and_changes_nothing_or_else_is_harmless():
    town, rng = Town(4, people=6), random.Random(0)
    town.play(3)
    text, refused = town.save(), 0
    for _ in range(60):
        town.load(text)
        before, saved = town.save(), json.loads(text)[1]
        holder, key = saved, rng.choice(list(saved))
        while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9:
            holder = holder[key]
            key = rng.choice(list(holder)) if isinstance(holder, dict) else rng.randrange(len(holder))
        holder[key] = rng.choice([None, "x", -1, 0, 3, 10**9, 0.5, [], {}, True])
        try:
            town.navigator.restore(saved, town.director.brains, decode=town.people.__getitem__)
        except SaveError:
            refused += 1
            assert town.save() == before
        else:
            town.navigator.update(0.2)
    assert refused > 20
