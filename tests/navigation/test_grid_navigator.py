"""The ready navigator walks agents across a grid."""

import gc
import math
import random
import weakref
from itertools import pairwise

import pytest

from cunning import FAILED, RUNNING, SUCCEEDED, Expr, MoveTo
from cunning.navigation import Grid, GridNavigator
from navigation.navigation_scenes import DT, Npc, brain_doing, navigator_over, place, play

ROOMS = (
    "....#....",
    "....#....",
    ".........",
    "....#....",
)
DOOR = (4, 2)


def walker(navigator, start, target, radius=0.0, speed=3.0):
    return brain_doing(MoveTo(target=lambda ctx: target, radius=radius), Npc(start, speed), navigator)


def length(trail):
    return sum(math.dist(a, b) for a, b in pairwise(trail))


@pytest.mark.parametrize("size", [1, 32])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_guard_walks_through_the_door_at_its_own_speed(size, smooth):
    navigator = navigator_over(*ROOMS, tile_size=size, smooth=smooth)
    goal = (8.25 * size, 0.75 * size)
    status, trail = play(walker(navigator, (0.5 * size, 0.5 * size), goal, speed=2 * size))
    assert status is SUCCEEDED
    assert trail[-1] == pytest.approx(goal)
    assert DOOR in map(navigator.grid.cell_at, trail)
    assert max(math.dist(a, b) for a, b in pairwise(trail)) == pytest.approx(2 * size * DT)
    assert length(trail) == pytest.approx(2 * size * DT * (len(trail) - 1), rel=0.03)


def test_smoothing_crosses_a_field_in_a_straight_line():
    field, start, goal = ["." * 30] * 12, (0.5, 0.5), (29.5, 11.5)
    assert length(play(walker(navigator_over(*field), start, goal))[1]) == pytest.approx(
        math.dist(start, goal)
    )
    _, trail = play(walker(navigator_over(*field, smooth=False), start, goal, speed=1 / DT / 8))
    assert length(trail) == pytest.approx(18 + 11 * math.sqrt(2), rel=0.01)


def test_smoothing_does_not_cut_through_a_swamp():
    navigator = navigator_over("..999..", "..999..", ".......")
    status, trail = play(walker(navigator, (0.5, 0.5), (6.5, 0.5)))
    assert status is SUCCEEDED
    assert {navigator.grid.cost(navigator.grid.cell_at(point)) for point in trail} == {1}


def test_a_hound_catches_a_moving_player_and_stops_at_the_radius():
    navigator, player = navigator_over(*ROOMS), Npc((5.5, 3.5))
    brain = walker(navigator, (0.5, 3.5), player, radius=1)
    while brain.tick(DT) is RUNNING:
        player.position = (min(player.position[0] + DT, 8.5), max(player.position[1] - DT, 0.5))
        navigator.update(DT)
    assert math.dist(brain.agent.position, player.position) == pytest.approx(1, abs=0.06)


def test_a_player_behind_a_thin_wall_is_not_within_reach():
    navigator, player = navigator_over(*ROOMS), Npc((5.5, 0.5))
    brain = walker(navigator, (3.5, 0.5), player, radius=2.5)
    assert play(brain)[0] is SUCCEEDED
    assert navigator.line_of_sight(brain.agent, player)


@pytest.mark.parametrize(
    ("row", "radius", "status"),
    [
        ("....#", 0, FAILED),
        ("....#", 1, SUCCEEDED),
        ("..~~.", 3, SUCCEEDED),
        ("..~~.", 2, FAILED),
        ("..#..", 3, FAILED),
    ],
)
def test_a_target_out_of_reach_counts_if_the_radius_spans_the_gap(row, radius, status):
    assert play(walker(navigator_over(row), (0.5, 0.5), (4.5, 0.5), radius))[0] is status


def test_a_move_fails_as_soon_as_the_door_closes_and_works_once_it_opens():
    navigator = navigator_over(*ROOMS)
    brain = walker(navigator, (0.5, 2.5), (8.5, 2.5))
    play(brain, 0.3)
    navigator.grid.set_walkable(DOOR, False)
    status, trail = play(brain)
    assert (status, length(trail), navigator.route(brain)) == (FAILED, 0, [])
    navigator.grid.set_walkable(DOOR, True)
    assert play(brain)[0] is SUCCEEDED


def test_a_walker_takes_the_other_door_when_one_closes():
    navigator = navigator_over(".......", "...#...", ".......")
    brain = walker(navigator, (0.5, 0.5), (6.5, 0.5))
    play(brain, 0.3)
    navigator.grid.set_walkable((3, 0), False)
    status, trail = play(brain)
    assert status is SUCCEEDED
    assert (3, 2) in map(navigator.grid.cell_at, trail)


def test_an_agent_steps_out_of_a_door_that_closes_on_it():
    navigator = navigator_over(*ROOMS)
    navigator.grid.set_walkable(DOOR, False)
    assert play(walker(navigator, (4.7, 2.5), (8.5, 0.5)))[0] is SUCCEEDED


def test_an_agent_held_back_by_a_crate_gives_up_after_a_second():
    def up_to_the_crate(agent, point):
        agent.position = (min(point[0], 2.0), point[1])

    status, trail = play(
        walker(navigator_over("." * 9, set_position=up_to_the_crate), (0.5, 0.5), (8.5, 0.5))
    )
    assert status is FAILED
    assert trail.count((2.0, 0.5)) * DT == pytest.approx(1, abs=0.3)


def test_a_slow_sprite_that_keeps_whole_pixels_still_arrives():
    def whole_pixels(agent, point):
        agent.position = (int(point[0]), int(point[1]))

    navigator = navigator_over("...", tile_size=16, set_position=whole_pixels)
    status, trail = play(walker(navigator, (8, 8), (40, 8), speed=10))
    assert (status, trail[-1]) == (SUCCEEDED, (40, 8))


def test_one_huge_frame_still_goes_around_the_wall():
    navigator = navigator_over(*ROOMS)
    brain = walker(navigator, (3.5, 0.5), (5.5, 0.5), speed=1)
    brain.tick(DT)
    navigator.update(2)
    assert brain.agent.position == pytest.approx((3.5, 2.5))


@pytest.mark.parametrize("seed", range(12))
def test_a_jostled_crowd_never_enters_a_wall_and_all_who_can_arrive_do(seed):
    rng = random.Random(seed)
    rows = ["".join(rng.choices(".#3", [7, 2, seed % 2], k=16)) for _ in range(16)]
    navigator = navigator_over(*rows, smooth=seed % 3 > 0)
    grid = navigator.grid
    spots = [(x + 0.5, y + 0.5) for x in range(16) for y in range(16) if grid.is_walkable((x, y))]
    player = Npc(rng.choice(spots))
    brains = [walker(navigator, rng.choice(spots), player, speed=rng.uniform(4, 40)) for _ in range(8)]
    expected = {b: FAILED if navigator.path_length(b.agent, player) is None else SUCCEEDED for b in brains}
    for _ in range(600):
        for brain in list(brains):
            if (status := brain.tick(DT)) is not RUNNING:
                assert status is expected[brain]
                brains.remove(brain)
                continue
            here = brain.agent.position
            assert grid.is_walkable(grid.cell_at(here))
            nudged = tuple(value + rng.uniform(-0.05, 0.05) for value in here)
            if grid.reachable(grid.cell_at(here), grid.cell_at(nudged)):
                brain.agent.position = nudged
        navigator.update(DT)
    assert not brains


def test_a_horde_after_one_player_all_arrive():
    navigator, player = navigator_over(*ROOMS), Npc((8.5, 0.5))
    brains = [walker(navigator, (0.5 + n % 4, 0.5 + n % 3), player) for n in range(50)]
    for brain in brains:
        brain.tick(DT)
    for _ in range(150):
        navigator.update(DT)
    assert {brain.tick(DT) for brain in brains} == {SUCCEEDED}


def test_path_lengths_are_in_the_games_units_and_follow_the_door():
    navigator, guard = navigator_over(*ROOMS, tile_size=10), Npc((35, 5))
    assert [navigator.path_length(guard, (55, y)) for y in (5, 15, 25)] == [60, 50, 40]
    navigator.grid.set_walkable(DOOR, False)
    assert navigator.path_length(guard, (55, 5)) is None
    navigator.grid.set_walkable((4, 0), True)
    assert navigator.path_length(guard, (55, 25)) == 40
    assert navigator.path_length(guard, (55, 15)) == 30


def test_the_route_leads_through_the_door_to_the_goal():
    navigator = navigator_over(*ROOMS, smooth=False)
    brain = walker(navigator, (3.5, 1.5), (5.5, 1.5))
    play(brain, DT)
    assert navigator.route(brain) == [(3.5, 2.5), (4.5, 2.5), (5.5, 2.5), (5.5, 1.5)]


def test_a_paused_brains_agent_stands_still_and_goes_on_afterward():
    navigator = navigator_over(*ROOMS)
    brain = walker(navigator, (0.5, 0.5), (8.5, 0.5))
    _, trail = play(brain, 0.2)
    brain.pause()
    navigator.update(5)
    assert brain.agent.position == trail[-1]
    brain.resume()
    assert play(brain)[0] is SUCCEEDED


@pytest.mark.parametrize("stop", [True, False])
def test_the_navigator_keeps_no_brain_or_agent_alive(stop):
    navigator = navigator_over(*ROOMS)
    brain = brain_doing(MoveTo(target=Expr("(8.5, 0.5)")), Npc((0.5, 0.5)), navigator)
    brain.agent.brain = brain
    play(brain, 0.2)
    if stop:
        brain.stop()
    alive = weakref.ref(brain.agent)
    del brain
    gc.collect()
    assert alive() is None


def test_one_agents_exception_fails_its_move_and_the_others_walk_on():
    def picky(agent, point):
        if agent is cursed.agent:
            raise LookupError("no such entity")
        place(agent, point)

    navigator = navigator_over(*ROOMS, set_position=picky)
    cursed, other = (walker(navigator, (0.5, 2.5), (8.5, 2.5)) for _ in range(2))
    cursed.tick(DT)
    other.tick(DT)
    with pytest.raises(LookupError):
        navigator.update(1)
    assert other.agent.position == pytest.approx((3.5, 2.5))
    assert cursed.tick(DT) is FAILED


@pytest.mark.parametrize("dt", [-1, math.nan, math.inf])
def test_a_senseless_dt_is_refused(dt):
    with pytest.raises(ValueError, match="dt must be"):
        navigator_over(*ROOMS).update(dt)


def test_a_dict_is_moved_by_its_position_key():
    agent, navigator = {"position": (0.5, 0.5)}, GridNavigator(Grid([[True] * 4]), speed=9)
    brain = brain_doing(MoveTo(target={"position": (3.5, 0.5)}), agent, navigator)
    while brain.tick(DT) is RUNNING:
        navigator.update(DT)
    assert agent["position"] == pytest.approx((3.5, 0.5))
