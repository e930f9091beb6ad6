"""Agents with a radius keep out of walls and out of each other."""

import gc
import math
import random
import weakref
from itertools import combinations, product

import pytest

from cunning import FAILED, RUNNING, SUCCEEDED, Director, FindPosition, MoveTo
from cunning.navigation import Grid, GridNavigator
from cunning.navigation.geometry import nearest_on
from navigation.navigation_scenes import DT, Npc, brain_doing, navigator_over, play
from navigation.tiled_maps import grid_with, line, scribbled
from navigation.towns import Person, Town, random_grid, wall_gap

FIELD = ["." * 21] * 15


def walker(navigator, start, target, radius=0.0):
    agent = start if isinstance(start, Person | Npc) else Npc(start)
    return brain_doing(MoveTo(target=lambda ctx: target, radius=radius), agent, navigator)


def play_all(brains, seconds=60.0, dt=DT):
    """Each brain's last status, and everyone's position on each frame."""
    statuses, trails = dict.fromkeys(brains, RUNNING), []
    while RUNNING in statuses.values() and len(trails) * dt < seconds:
        statuses |= {brain: brain.tick(dt) for brain in brains if statuses[brain] is RUNNING}
        brains[0].navigator.update(dt)
        trails.append([brain.agent.position for brain in brains])
    return list(statuses.values()), trails


def gaps(points):
    return [math.dist(a, b) for a, b in combinations(points, 2)]


def two_streams(width, count, seed):
    rows = ["." * 10 + ("." if 0 <= y - 4 < width else "#") + "." * 10 for y in range(11)]
    navigator, rng = navigator_over(*rows, radius=0.4), random.Random(seed)
    left = [(x + 0.5, y + 0.5) for x in range(6) for y in range(11)]
    left, right = rng.sample(left, count), [(21 - x, y) for x, y in rng.sample(left, count)]
    half = count // 2
    return [
        walker(navigator, *trip)
        for trip in zip(left[:half] + right[:half], right[half:] + left[half:], strict=True)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_two_streams_pass_in_a_gate(seed):
    statuses, trails = play_all(two_streams(3, 30, seed), 30)
    assert set(statuses) == {SUCCEEDED}
    assert sum(gap < 0.8 * 0.8 for points in trails for gap in gaps(points)) / len(trails) < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_nobody_jams_for_good_in_a_door(seed):
    assert set(play_all(two_streams(1, 14, seed))[0]) == {SUCCEEDED}


def test_two_who_meet_in_a_dead_end_too_narrow_for_both_still_get_past():
    navigator = navigator_over("." * 9, radius=0.4)
    ends = (0.5, 0.5), (8.5, 0.5)
    assert play_all([walker(navigator, *ends), walker(navigator, *ends[::-1])])[0] == [SUCCEEDED] * 2


@pytest.mark.parametrize("dt", [1 / 144, 1 / 60, 1 / 15])
@pytest.mark.parametrize(("radius", "speed"), [(0.15, 3), (0.4, 0.8), (0.4, 3), (0.4, 9), (1.3, 3)])
def test_two_who_meet_head_on_pass_without_delay(dt, radius, speed):
    navigator, ends = navigator_over(*FIELD, radius=radius), ((5.5, 7.5), (15.5, 7.5))
    statuses, trails = play_all([walker(navigator, Npc(ends[n], speed), ends[1 - n]) for n in (0, 1)], dt=dt)
    assert statuses == [SUCCEEDED] * 2
    assert len(trails) * dt < 1.25 * 10 / speed + 2 * dt
    assert min(gaps(points)[0] for points in trails) > 1.9 * radius


def test_without_a_radius_agents_walk_through_each_other():
    navigator, ends = navigator_over(*FIELD), ((2.5, 7.5), (12.5, 7.5))
    _, trails = play_all([walker(navigator, *ends), walker(navigator, *ends[::-1])])
    assert min(gaps(points)[0] for points in trails) < 0.2


@pytest.mark.parametrize("first", [0, 1])
def test_the_lower_priority_gives_way(first):
    navigator = navigator_over(*FIELD, radius=0.4, priority=lambda person: person.priority)
    ends = (2.5, 7.5), (18.5, 7.5)
    brains = [walker(navigator, Person(n, ends[n], priority=n == first), ends[1 - n]) for n in (0, 1)]
    statuses, trails = play_all(brains)
    swerves = [max(abs(points[n][1] - 7.5) for points in trails) for n in (first, 1 - first)]
    assert statuses == [SUCCEEDED] * 2
    assert swerves[0] < 0.1 < 0.7 < swerves[1]
    assert min(gaps(points)[0] for points in trails) > 0.75


@pytest.mark.parametrize(("radius", "door"), [(0.5, 1), (0.55, 4), (1.0, 4), (1.2, 9), (1.6, None)])
def test_a_body_takes_the_nearest_gap_that_it_fits(radius, door):
    rows = ["....." + ("." if y in (1, 4, 5, 8, 9, 10) else "#") + "....." for y in range(12)]
    navigator = navigator_over(*rows, radius=radius)
    brain = walker(navigator, (2.0, 2.0), (9.0, 2.0))
    assert (navigator.path_length(brain.agent, (9.0, 2.0)) is None) == (door is None)
    status, trail = play(brain)
    assert status is (FAILED if door is None else SUCCEEDED)
    assert all(door <= y <= door + 2 for x, y in trail if 5 < x < 6)
    assert min(wall_gap(navigator.grid, point) for point in trail) > radius - 0.001


def test_find_position_offers_only_what_the_body_can_reach():
    navigator = navigator_over("..#..", ".....", "..#..", radius=0.7)
    agent = Npc((1.0, 1.0), spots=[(4.0, 1.0), (1.0, 2.0)])
    brain = brain_doing(FindPosition(into="spot", points=lambda ctx: agent.spots), agent, navigator)
    play(brain)
    assert brain.blackboard["spot"] == (1.0, 2.0)


def test_a_goal_in_a_corner_is_reached_from_as_near_as_the_body_gets():
    status, trail = play(walker(navigator_over(*FIELD, radius=0.9), (5.0, 5.0), (0.2, 0.3)))
    assert (status, trail[-1]) == (SUCCEEDED, pytest.approx((0.9, 0.9)))


@pytest.mark.parametrize(("radius", "status"), [(4.5, SUCCEEDED), (5, SUCCEEDED), (5.5, FAILED)])
def test_a_door_in_a_thin_wall_lets_through_what_fits(tmp_path, radius, status):
    grid = grid_with(tmp_path, line((30, 0), (30, 20)), line((30, 30), (30, 50)), width=6, height=5)
    assert play(walker(GridNavigator(grid, speed=30, radius=radius), (10, 10), (50, 40)))[0] is status


def test_a_body_that_starts_in_a_wall_steps_out_of_it():
    navigator = navigator_over("#....", "#.#..", "#....", radius=0.45)
    brains = [walker(navigator, (1.1, 0.5), (4.5, 0.5)), walker(navigator, (2.4, 1.6), (4.5, 2.5))]
    assert play_all(brains)[0] == [SUCCEEDED] * 2


def test_a_move_ends_on_touching_its_target():
    navigator, player = navigator_over(*FIELD, radius=0.4), Npc((10.5, 7.5))
    navigator.add_body(player, radius=0.6)
    status, trail = play(walker(navigator, (2.5, 3.5), player))
    assert (status, math.dist(trail[-1], player.position)) == (SUCCEEDED, pytest.approx(1, abs=0.03))


def test_many_who_share_a_goal_gather_around_it():
    navigator, goal = navigator_over(*FIELD, radius=0.4), (14.5, 7.5)
    statuses, trails = play_all([walker(navigator, (0.5 + n % 4, 5.5 + n // 4), goal) for n in range(20)], 15)
    assert set(statuses) == {SUCCEEDED}
    assert min(gaps(trails[-1])) > 0.75
    assert max(math.dist(point, goal) for point in trails[-1]) < 4
    assert {(x > goal[0] - 0.5, y > goal[1]) for x, y in trails[-1]} == set(product((False, True), repeat=2))


def test_an_archer_that_has_come_within_range_does_not_end_a_swordsmans_move():
    navigator, goal = navigator_over("." * 12, radius=0.4), (11.5, 0.5)
    archer = walker(navigator, (2.5, 0.5), goal, radius=7)
    play(archer)
    assert play(walker(navigator, (0.5, 0.5), goal))[1][-1] == pytest.approx(goal)


def test_a_walker_goes_around_those_who_stand_until_they_are_removed():
    navigator = navigator_over(*FIELD, radius=0.4)
    cup = [Npc((10.5 + 3 * math.cos(step / 4), 7.5 + 3 * math.sin(step / 4))) for step in range(-7, 8)]
    for each in cup:
        navigator.add_body(each)
    status, trail = play(walker(navigator, (2.5, 7.5), (18.5, 7.5)))
    assert status is SUCCEEDED
    assert min(math.dist(point, each.position) for point in trail for each in cup) > 0.75
    for each in cup:
        navigator.remove_body(each)
    assert {y for _, y in play(walker(navigator, (2.5, 7.5), (18.5, 7.5)))[1]} == {7.5}


@pytest.mark.parametrize("last_row", [".........", "....#...."])
def test_a_player_in_the_door_is_never_walked_through(last_row):
    navigator = navigator_over(".........", "....#....", "....#....", last_row, radius=0.4)
    navigator.add_body(player := Npc((4.5, 0.5)))
    statuses, trails = play_all([walker(navigator, (0.5 + n, 0.5), (8.5, 0.5 + n)) for n in range(3)])
    assert set(statuses) == {FAILED if "#" in last_row else SUCCEEDED}
    assert min(min(gaps([*points, player.position])) for points in trails) > 0.75


def test_an_agent_that_idles_in_the_only_door_does_not_close_it():
    navigator = navigator_over(".........", "....#....", radius=0.4)
    idler = walker(navigator, (3.5, 0.5), (4.5, 0.5))
    play(idler)
    assert play(walker(navigator, (0.5, 0.5), (8.5, 0.5)))[0] is SUCCEEDED
    assert idler.agent.position == pytest.approx((4.5, 0.5))


@pytest.mark.parametrize("how", ["removed", "dropped", "shrunk"])
def test_an_agent_that_is_gone_is_in_nobodys_way(how):
    navigator = navigator_over(*FIELD, radius=lambda person: person.radius)
    director, gone = Director(navigator=navigator), Person(0, (10.0, 7.5), radius=0.4)
    gone.brain = director.spawn(walker(navigator, gone, (10.5, 7.5)).archetype, gone)
    play(gone.brain)
    if how == "shrunk":
        gone.radius = 0
    elif how == "removed":
        director.remove(gone.brain)
    else:
        alive = weakref.ref(gone)
        del director, gone
        gc.collect()
        assert alive() is None
    assert {y for _, y in play(walker(navigator, Person(1, (2.5, 7.5), radius=0.4), (18.5, 7.5)))[1]} == {7.5}


def test_a_heap_comes_apart():
    navigator = navigator_over(*FIELD, radius=0.4)
    statuses, trails = play_all([walker(navigator, (3.5, 7.5), (18.5, 2.5 + 1.2 * n)) for n in range(8)])
    assert set(statuses) == {SUCCEEDED}
    assert min(gaps(trails[60])) > 0.7


@pytest.mark.parametrize("radius", [None, 0.4])
@pytest.mark.parametrize("grip", [1, 0.3])
def test_a_game_moves_its_agents_by_the_velocity(radius, grip):
    navigator = navigator_over(".........", "....#....", "....#....", radius=radius, set_position=None)
    ends = (0.5, 2.5), (8.5, 2.5)
    brains = [walker(navigator, *ends), walker(navigator, *ends[::-1])]
    velocities, statuses = dict.fromkeys(brains, (0, 0)), dict.fromkeys(brains, RUNNING)
    for _ in range(400):
        statuses |= {brain: brain.tick(DT) for brain in brains if statuses[brain] is RUNNING}
        before = [brain.agent.position for brain in brains]
        navigator.update(DT)
        assert [brain.agent.position for brain in brains] == before
        for brain in brains:
            wish = navigator.velocity(brain)
            assert math.hypot(*wish) < 3 * 1.5
            velocities[brain] = [v + (w - v) * grip for v, w in zip(velocities[brain], wish, strict=True)]
            brain.agent.position = tuple(
                p + v * DT for p, v in zip(brain.agent.position, velocities[brain], strict=True)
            )
    assert set(statuses.values()) == {SUCCEEDED}
    assert math.dist(brains[0].agent.position, ends[1]) < 0.4
    assert navigator.velocity(brains[0]) == (0, 0)


def test_a_body_that_the_game_holds_back_is_stuck():
    navigator = navigator_over("." * 9, radius=0.4, set_position=lambda agent, point: None)
    status, trail = play(walker(navigator, (0.5, 0.5), (8.5, 0.5)))
    assert (status, len(trail) * DT) == (FAILED, pytest.approx(1.1, abs=0.3))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda grid: GridNavigator(grid, speed=1, radius=-1), "radius must be"),
        (lambda grid: GridNavigator(grid, speed=1, priority=math.nan), "priority must be"),
        (lambda grid: GridNavigator(grid, speed=1, search_rate=0), "search_rate must be"),
        (lambda grid: GridNavigator(grid, speed=1, radius=20).add_body(Npc((0, 0))), "tile_size right"),
        (lambda grid: GridNavigator(grid, speed=1).add_body(Npc((0, math.nan))), "not a point on any map"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(Grid([[True]]))


def test_a_body_that_cannot_be_located_is_reported_once():
    navigator, crate = navigator_over("...", radius=0.4), Npc((0.5, 0.5))
    navigator.add_body(crate)
    del crate.position
    with pytest.raises(AttributeError, match="call remove_body"):
        navigator.update(DT)
    navigator.update(DT)


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 8])
def test_no_body_clips_a_wall_while_the_map_changes(seed):
    town = Town(seed)
    for _ in range(100):
        town.play(1, dt=(1 / 60, 1 / 20, 0.4)[town.frame % 3])
        assert all(wall_gap(town.grid, person.position) > person.radius - 0.001 for person in town.people)


def send_off(navigator, rng, points, radii):
    """Walkers between some points, and whether each has a path."""
    brains, has_path = [], []
    for number, radius in enumerate(radii):
        person = Person(number, points(radius), rng.uniform(2, 6) * navigator.grid.tile_size, radius)
        brains.append(walker(navigator, person, goal := points(radius)))
        has_path.append(navigator.path_length(person, goal) is not None)
    return brains, has_path


@pytest.mark.parametrize("seed", range(6))
def test_all_who_have_a_path_arrive(seed):
    rng = random.Random(seed)
    grid = random_grid(rng, 18)
    navigator = GridNavigator(grid, speed=lambda p: p.speed, radius=lambda p: p.radius, smooth=seed % 4 > 0)

    def points(radius):
        while wall_gap(grid, point := (rng.uniform(0, 18), rng.uniform(0, 18))) < radius:
            pass
        return point

    brains, has_path = send_off(navigator, rng, points, rng.choices((0.15, 0.3, 0.45, 0.5, 0.75), k=16))
    statuses, _ = play_all(brains, 90)
    assert RUNNING not in statuses
    assert all(status is SUCCEEDED for status, can in zip(statuses, has_path, strict=True) if can)


@pytest.mark.parametrize("seed", range(6))
def test_no_body_clips_a_thin_wall_and_all_who_have_a_path_arrive(tmp_path, seed):
    rng = random.Random(seed)
    grid, edges = scribbled(tmp_path, rng, 14)
    navigator = GridNavigator(grid, speed=lambda p: p.speed, radius=lambda p: p.radius)

    def gap(point):
        return min(math.dist(point, nearest_on((*a, *b), *point)) for a, b in edges)

    def points(radius):
        while True:
            point = rng.uniform(0, 140), rng.uniform(0, 140)
            if gap(point) > radius and not navigator._planner.ground(radius / 10).overlaps(
                point[0] / 10, point[1] / 10
            ):
                return point

    brains, has_path = send_off(navigator, rng, points, rng.choices((1.5, 3, 4.5, 7), k=8))
    statuses, trails = play_all(brains, 90)
    assert RUNNING not in statuses
    assert all(status is SUCCEEDED for status, can in zip(statuses, has_path, strict=True) if can)
    for brain, trail in zip(brains, zip(*trails, strict=True), strict=True):
        assert min(map(gap, set(trail))) > brain.agent.radius - 0.01


@pytest.mark.parametrize("seed", [0, 1])
def test_ticking_leaves_no_cyclic_garbage(seed):
    town = Town(seed)
    town.play(100)  # each node is compiled when it first runs
    gc.collect()
    gc.disable()
    try:
        town.play(100)
        assert gc.collect() == 0
    finally:
        gc.enable()
