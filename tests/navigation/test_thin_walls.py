"""Nothing walks or looks through a wall that is drawn as a shape, however thin."""

import heapq
import math
import pickle
import random
from itertools import pairwise, product

import pytest

from cunning import FAILED, RUNNING, SUCCEEDED, FindPosition, MoveTo
from cunning.navigation import Grid, GridNavigator
from navigation.navigation_scenes import DT, Npc, brain_doing, play
from navigation.tiled_maps import box, grid_with, layer, line, objects, picture, scribbled, tmx


def walker(grid, start, target, radius=0.0, **options):
    navigator = GridNavigator(grid, speed=30, **options)
    return brain_doing(MoveTo(target=lambda ctx: target, radius=radius), Npc(start), navigator)


@pytest.mark.parametrize(
    "shape",
    [
        box(17, 0, 2, 30),
        box(20, 0, 0, 30),
        box(18, 30, 30, 1, 'rotation="-90"'),
        box(17, -20, 2, 70, inner="<ellipse/>"),
        line((20, 0), (20, 30)),
        line((16, 0), (24, 10), (16, 20), (24, 30)),
        line((16, 0), (18, 0), (24, 30), kind="polygon"),
    ],
)
def test_a_wall_between_two_centers_parts_the_map_and_blocks_no_cell(tmp_path, shape):
    grid = pickle.loads(pickle.dumps(grid_with(tmp_path, shape)))
    assert picture(grid) == ["...."] * 3
    assert grid.path((1, 1), (2, 1)) is None
    assert not grid.line_of_sight((15, 15), (25, 15))
    assert grid.path((1, 0), (1, 2)) == [(1, 0), (1, 1), (1, 2)]
    assert grid.line_of_sight((25, 5), (25, 25))
    assert play(walker(grid, (5, 5), (35, 25)))[0] is FAILED


def test_a_line_through_centers_blocks_their_cells(tmp_path):
    assert picture(grid_with(tmp_path, line((0, 0), (20, 20), (20, 25), (40, 25)))) == [
        "#...",
        ".#..",
        "..##",
    ]


@pytest.mark.parametrize("x", [20, 23, 25])
@pytest.mark.parametrize("top", [5, 10, 12, 15])
@pytest.mark.parametrize("thickness", [0, 2])
def test_a_one_tile_door_stays_open_wherever_it_is(tmp_path, x, top, thickness):
    sides = [(0, top), (top + 10, 30)]
    grid = grid_with(
        tmp_path, *(box(x, a, thickness, b - a) if thickness else line((x, a), (x, b)) for a, b in sides)
    )
    status, trail = play(walker(grid, (5, 25), (35, 5)))
    assert status is SUCCEEDED
    assert all(top <= y <= top + 10 for px, y in trail if abs(px - x) < 0.6)


@pytest.mark.parametrize("degrees", range(5, 90, 10))
def test_a_one_tile_door_stays_open_in_a_slanting_wall_between_centers(tmp_path, degrees):
    c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    for place in range(-15, 15, 2):
        ends = [(41 + c * along, 40.3 + s * along) for along in (-90, place, place + 10, 90)]
        grid = grid_with(tmp_path, line(*ends[:2]), line(*ends[2:]), width=8, height=8)
        assert grid.reachable((0, 7), (7, 0))


def test_a_diagonal_step_does_not_graze_the_end_of_a_wall(tmp_path):
    grid = grid_with(tmp_path, line((20, 0), (20, 20)))
    assert grid.path((1, 1), (2, 1)) == [(1, 1), (1, 2), (2, 2), (2, 1)]


def test_a_point_belongs_to_its_own_side_of_a_wall_that_runs_through_its_cell(tmp_path):
    grid = grid_with(tmp_path, line((18.5, 0), (18.5, 20)))
    navigator = GridNavigator(grid, speed=1)
    assert not grid.line_of_sight((17, 5), (19, 5))
    assert navigator.path_length((19, 5), (25, 5)) == 0
    assert navigator.path_length((17, 5), (19, 5)) == 50
    status, trail = play(walker(grid, (17, 5), (19, 5), radius=3))
    assert status is SUCCEEDED
    assert max(y for _, y in trail) > 20


def test_find_position_takes_no_point_beyond_a_wall_or_in_one(tmp_path):
    navigator = GridNavigator(grid_with(tmp_path, box(16, 0, 2, 30)), speed=1)
    agent = Npc((19, 5), spots=[(15, 5), (17, 5), (19, 25)])
    brain = brain_doing(FindPosition(into="spot", points=lambda ctx: agent.spots), agent, navigator)
    assert play(brain)[0] is SUCCEEDED
    assert brain.blackboard["spot"] == (19, 25)


def test_a_chest_is_seen_and_reached_though_it_is_a_shape(tmp_path):
    grid = grid_with(tmp_path, box(22, 12, 7, 7))
    assert grid.line_of_sight((5, 15), (25, 15))
    assert play(walker(grid, (5, 15), (25, 15), radius=10))[0] is SUCCEEDED


@pytest.mark.parametrize(("x", "goal"), [(16.4, (5, 5)), (18.6, (35, 5))])
def test_an_agent_pushed_into_a_wall_leaves_by_the_nearer_side(tmp_path, x, goal):
    assert play(walker(grid_with(tmp_path, box(16, 0, 3, 30)), (x, 15), goal))[0] is SUCCEEDED


def test_a_door_drawn_as_a_shape_opens_with_its_cell_and_the_wall_beside_it_stays(tmp_path):
    grid = grid_with(tmp_path, line((20, 0), (20, 10)), box(19, 9, 12, 12), line((20, 20), (20, 30)))
    for _ in range(2):
        assert not grid.reachable((1, 1), (3, 1))
        grid.set_walkable((2, 1), False, opaque=False)
        assert grid.line_of_sight((5, 15), (35, 15))
        assert not grid.reachable((1, 1), (3, 1))
        grid.set_walkable((2, 1), True)
        assert play(walker(grid, (5, 15), (35, 15)))[0] is SUCCEEDED
        grid.set_walkable((2, 1), False)
        assert not grid.line_of_sight((5, 15), (35, 15))
        grid.set_walkable((2, 0), False)
        grid.set_walkable((2, 0), True)


def test_a_fence_is_seen_through(tmp_path):
    grid = Grid.from_tiled(tmx(tmp_path, objects("fence", line((20, 0), (20, 30)))), see_through="fence")
    assert grid.line_of_sight((5, 5), (35, 25))
    assert not grid.reachable((0, 0), (3, 2))


@pytest.mark.parametrize(
    ("wall", "floor", "is_open"),
    [
        (box(8, 0, 24, 30), layer("f", [0] * 4 + [0, 1, 1, 0] + [0] * 4), True),
        (box(17, 0, 3, 30), layer("f", [0] * 4 + [0, 1, 0, 0] + [0] * 4), True),
        (line((20, 0), (20, 30)), objects("f", box(18, 10, 4, 10)), True),
        (line((20, 0), (20, 30)), objects("f", box(10, 10, 20, 10)), True),
        (line((20, 0), (20, 30)), objects("f", box(0, 0, 20, 30)), False),
        (line((20, 0), (20, 30)), objects("f", box(20, 0, 20, 30)), False),
    ],
)
def test_a_floor_opens_the_walls_under_it_and_no_others(tmp_path, wall, floor, is_open):
    grid = Grid.from_tiled(tmx(tmp_path, objects("w", wall) + floor), walls="w", floors="f")
    assert grid.reachable((0, 1), (3, 1)) == grid.line_of_sight((5, 15), (35, 15)) == is_open
    assert not grid.line_of_sight((5, 5), (35, 5))
    under = Grid.from_tiled(tmx(tmp_path, floor + objects("w", wall)), walls="w", floors="f")
    assert not under.reachable((0, 1), (3, 1))


def test_the_tiles_of_a_shifted_layer_block_sight_where_they_are_drawn(tmp_path):
    grid = Grid.from_tiled(tmx(tmp_path, layer("w", [0] * 5 + [1] + [0] * 6, 'offsetx="4"')), walls="w")
    assert not grid.line_of_sight((23, 5), (23, 25))
    assert grid.line_of_sight((25, 5), (25, 25))


def crosses(a, b, edges):
    def side(p, q, r):
        return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])

    return any(
        side(a, b, p) * side(a, b, q) < -1e-9 and side(p, q, a) * side(p, q, b) < -1e-9 for p, q in edges
    )


@pytest.mark.parametrize("seed", range(6))
def test_paths_are_shortest_and_regions_are_right_while_cells_open_and_close(tmp_path, seed):
    rng = random.Random(seed)
    grid, edges = scribbled(tmp_path, rng)
    cells = list(product(range(10), repeat=2))
    free = [cell for cell in cells if grid.is_walkable(cell)]
    for turn in range(12):
        for _ in range(turn and 6):
            grid.set_walkable(rng.choice(free if turn < 8 else cells), rng.random() > 0.45)
        start = rng.choice([cell for cell in cells if grid.is_walkable(cell)])
        known, frontier = {}, [(0, start)]
        grid._graph.refresh()
        while frontier:
            cost, (x, y) = heapq.heappop(frontier)
            if known.setdefault((x, y), cost) == cost:
                for cell in set(product((x - 1, x, x + 1), (y - 1, y, y + 1))) - known.keys():
                    if cell in cells and grid._graph.has_step(y * 10 + x, cell[1] * 10 + cell[0]):
                        heapq.heappush(frontier, (cost + math.dist((x, y), cell), cell))
        assert {cell for cell in cells if grid.reachable(start, cell)} == known.keys()
        for goal in rng.choices(list(known), k=5):
            steps = list(pairwise(map(grid.center_of, grid.path(start, goal))))
            assert sum(math.dist(*step) for step in steps) == pytest.approx(known[goal] * 10)
            assert turn >= 8 or not any(crosses(*step, edges) for step in steps)


@pytest.mark.parametrize("seed", range(10))
def test_a_jostled_crowd_crosses_no_wall_and_all_who_can_arrive_do(tmp_path, seed):
    rng = random.Random(seed)
    grid, edges = scribbled(tmp_path, rng)
    navigator = GridNavigator(grid, speed=lambda agent: agent.speed, smooth=seed % 3 > 0)
    spots = [(rng.uniform(0, 100), rng.uniform(0, 100)) for _ in range(40)]
    spots = [spot for spot in spots if navigator._planner.points.entry((spot[0] / 10, spot[1] / 10))]
    for a, b in pairwise(spots):
        assert grid.line_of_sight(a, b) == grid.line_of_sight(b, a)
        assert not (grid.line_of_sight(a, b) and crosses(a, b, edges))
    expected = {}
    for place, spot in enumerate(spots[:12]):
        goal = spots[-1 if place % 2 else -2 - place]
        agent = Npc(spot, rng.uniform(30, 90))
        brain = brain_doing(MoveTo(target=lambda ctx, goal=goal: goal), agent, navigator)
        expected[brain] = FAILED if navigator.path_length(spot, goal) is None else SUCCEEDED
    for _ in range(900):
        for brain in list(expected):
            if (status := brain.tick(DT)) is not RUNNING:
                assert status is expected.pop(brain)
            elif seed % 2:
                here = brain.agent.position
                nudged = tuple(value + rng.uniform(-0.3, 0.3) for value in here)
                if not crosses(here, nudged, edges) and navigator.path_length(here, nudged) == 0:
                    brain.agent.position = nudged
        before = {brain: (brain.agent.position, navigator.route(brain)[:1]) for brain in expected}
        navigator.update(DT)
        for brain, (here, turn) in before.items():
            there = brain.agent.position
            # Within one frame it may have gone around a corner, by way of a center.
            corners = [*turn, grid.center_of(grid.cell_at(here)), grid.center_of(grid.cell_at(there))]
            assert not crosses(here, there, edges) or any(
                not crosses(here, corner, edges)
                and not crosses(corner, there, edges)
                and math.dist(here, corner) <= 3
                for corner in corners
            )
    assert not expected
