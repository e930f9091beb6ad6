"""The recipes that walk, on a real map. Their stories, which `test_docs.py` plays, stub `move_to`."""

import math
from types import SimpleNamespace

import pytest

from cunning import Director, Wait, action, load
from cunning.navigation import Grid, GridNavigator
from test_docs import ROOT, run

DT = 0.1


@action
def look_around(ctx):
    ctx.agent.looked_at.append(ctx.agent.position)


@action
def use_object(ctx, thing: object, seat: int):
    ctx.agent.used.append((thing.id, seat))
    yield Wait(2)
    ctx.agent.hunger *= 1 - thing.food
    ctx.agent.fatigue *= 1 - thing.rest


@action
def flee(ctx):
    yield Wait(1)


@action
def pick_up(ctx, item: object):
    ctx.agent.loose.remove(item)
    ctx.agent.carried = item


@action
def put_down(ctx):
    ctx.agent.carried.position, ctx.agent.carried = ctx.agent.position, None


@action
def strike(ctx, foe: object):
    yield Wait(1)


def thing(name, x, y, **attributes):
    return SimpleNamespace(id=name, position=(x, y), **attributes)


def is_at(point, place, radius=0.01):
    return math.dist(point, place) <= radius


def play(director, seconds):
    for _ in range(round(seconds / DT)):
        director.tick(DT)
        director.navigator.update(DT)


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    result = run(ROOT / "docs/recipes.md", folder)
    assert result.returncode == 0, result.stderr
    actions = [look_around, use_object, flee, pick_up, put_down, strike]
    return lambda name: load(folder / f"{name}.yaml", actions=actions)


@pytest.fixture
def director():
    return Director(seed=0, navigator=GridNavigator(Grid([[True] * 20] * 20), speed=5.0))


def test_the_guard_looks_at_the_latest_noise_and_goes_on_to_its_next_post(recipe, director):
    guard = thing("guard", 1, 1, posts=[(1, 1), (11, 1)], looked_at=[])
    brain = director.spawn(recipe("guard"), guard)
    play(director, 2.5)
    brain.send("Noise", (18, 18))
    play(director, 0.5)
    brain.send("Noise", (2, 9))
    play(director, 5)
    (spot,) = guard.looked_at
    assert is_at(spot, (2, 9), radius=1.01)
    assert is_at(guard.position, (11, 1))


def test_three_lodgers_share_a_table_for_two_and_a_bed(recipe, director):
    objects = [thing("table", 5, 1, food=1, rest=0, seats=2), thing("bed", 9, 1, food=0, rest=1, seats=1)]
    lodgers = [thing(name, 1, 1, objects=objects, hunger=0.9, fatigue=0.4, used=[]) for name in "abc"]
    for lodger in lodgers:
        director.spawn(recipe("lodger"), lodger)
    play(director, 20)
    assert [lodger.used[0] for lodger in lodgers] == [("table", 0), ("table", 1), ("bed", 0)]
    assert {(lodger.hunger, lodger.fatigue, len(lodger.used)) for lodger in lodgers} == {(0, 0, 2)}


@pytest.mark.parametrize("scared_at", [0.5, 2.5])
def test_two_haulers_store_everything_though_one_is_scared(recipe, director, scared_at):
    items, barn = [thing(number, 9, 1 + number) for number in range(3)], thing("barn", 1, 15)
    loose = list(items)
    ann, bob = (thing(name, 1, 1, loose=loose, carried=None, store=barn, sees_foe=False) for name in "ab")
    for hauler in (ann, bob):
        director.spawn(recipe("hauler"), hauler)
    play(director, scared_at)
    assert (ann.carried is None) == (scared_at < 1)
    ann.sees_foe = True
    play(director, 2)
    ann.sees_foe = False
    play(director, 20)
    assert all(is_at(item.position, barn.position) for item in items)


def test_soldiers_keep_their_sides_of_a_foe_that_moves(recipe, director):
    ogre = thing("ogre", 10, 10)
    soldiers = [thing(name, 1, 1, foes=[ogre]) for name in "abcd"]
    for soldier in soldiers:
        director.spawn(recipe("soldier"), soldier)
    play(director, 5)
    ogre.position = (14, 5)
    play(director, 5)
    places = [(12, 5), (16, 5), (14, 7), (1, 1)]
    assert all(is_at(soldier.position, place) for soldier, place in zip(soldiers, places, strict=True))
