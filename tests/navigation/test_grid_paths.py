"""Grids find shortest paths, notice changes and answer questions of sight."""

import heapq
import math
import pickle
import random
import subprocess
import sys
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from cunning.navigation import Grid


def grid_of(*rows, **options):
    return Grid([[tile != "#" for tile in row] for row in rows], **options)


def step_cost(grid, a, b):
    """What a step costs: infinity through a wall or past a corner."""
    assert max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1
    if not (grid.is_walkable((a[0], b[1])) and grid.is_walkable((b[0], a[1]))):
        return math.inf
    return math.dist(a, b) * (grid.cost(a) + grid.cost(b)) / 2


def path_cost(grid, path):
    return sum(step_cost(grid, a, b) for a, b in pairwise(path))


def cheapest_from(grid, start):
    """Plain Dijkstra, to compare with."""
    known, frontier = {}, [(0, start)] if grid.is_walkable(start) else []
    while frontier:
        cost, (x, y) = heapq.heappop(frontier)
        if (x, y) not in known:
            known[x, y] = cost
            for cell in ((x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
                if cell not in known and (step := step_cost(grid, (x, y), cell)) < math.inf:
                    heapq.heappush(frontier, (cost + step, cell))
    return known


@pytest.mark.parametrize("name", ["arena", "den312d", "lak303d"])
def test_every_moving_ai_scenario_gets_a_shortest_path(shared, name):
    folder = shared / "conformance" / "paths"
    grid = Grid(
        [[tile == "." for tile in row] for row in (folder / f"{name}.map").read_text().splitlines()[4:]]
    )
    scenarios = [row.split()[4:] for row in (folder / f"{name}.map.scen").read_text().splitlines()[1:] if row]
    assert len(scenarios) > 100
    for *ends, length in scenarios:
        sx, sy, gx, gy = map(int, ends)
        path = grid.path((sx, sy), (gx, gy))
        assert (path[0], path[-1]) == ((sx, sy), (gx, gy))
        assert path_cost(grid, path) == pytest.approx(float(length), abs=0.01)


@pytest.mark.parametrize("prices", [[1], [1, 1, 1, 5], [0.5, 1, 1.3, 7.7], [1, 1, 1000]])
def test_paths_are_as_cheap_as_dijkstras_while_the_map_changes(prices):
    rng = random.Random(len(prices))
    width, height = 70, 24
    grid = Grid(
        [[rng.random() > 0.3 for _ in range(width)] for _ in range(height)],
        costs=[rng.choices(prices, k=width) for _ in range(height)],
    )

    def anywhere():
        return rng.randrange(width), rng.randrange(height)

    for _ in range(8):
        for _ in range(30):
            grid.set_walkable(anywhere(), rng.random() > 0.35)
            grid.set_cost(anywhere(), rng.choice(prices))
        start = anywhere()
        expected = cheapest_from(grid, start)
        for goal in (anywhere() for _ in range(25)):
            path = grid.path(start, goal)
            assert (path is not None) == (goal in expected)
            if path:
                assert (path[0], path[-1]) == (start, goal)
                assert path_cost(grid, path) == pytest.approx(expected[goal], rel=1e-6)


def test_reachability_after_each_change_equals_that_of_a_new_grid():
    rng = random.Random(3)
    walkable = [[rng.random() > 0.4 for _ in range(9)] for _ in range(9)]
    grid, cells = Grid(walkable), [(x, y) for x in range(9) for y in range(9)]
    for _ in range(300):
        x, y = rng.choice(cells)
        walkable[y][x] = rng.random() > 0.4
        grid.set_walkable((x, y), walkable[y][x])
        start, fresh = rng.choice(cells), Grid(walkable)
        assert [grid.reachable(start, c) for c in cells] == [fresh.reachable(start, c) for c in cells]


def test_a_gate_between_two_large_halves_closes_and_opens():
    walkable = np.ones((80, 81), bool)
    walkable[1:, 40] = False
    grid = Grid(walkable)
    grid.set_walkable((40, 0), False)
    assert grid.path((39, 79), (41, 79)) is None
    grid.set_walkable((40, 0), True)
    assert len(grid.path((39, 79), (41, 79))) == 161


def test_a_path_includes_both_ends_and_cuts_no_corner():
    assert grid_of(".#", "..").path((0, 0), (1, 1)) == [(0, 0), (0, 1), (1, 1)]
    assert grid_of("..").path((1, 0), (1, 0)) == [(1, 0)]


@pytest.mark.parametrize("cell", [(1, 0), (1, 1), (-1, 0), (0, -1), (2, 0), (0, 9)])
def test_there_is_no_path_to_or_from_a_wall_an_island_or_the_outside(cell):
    grid = grid_of(".#", "#.")
    assert grid.path((0, 0), cell) is None
    assert grid.path(cell, (0, 0)) is None


def test_a_far_road_is_taken_when_it_beats_the_swamp():
    costs = np.full((120, 120), 50.0)
    costs[10:100, 50] = costs[10:100, 60] = costs[99, 50:60] = 1
    assert (55, 99) in Grid(np.ones((120, 120)), costs=costs).path((50, 10), (60, 10))


def test_the_dearest_ground_is_still_crossed_when_there_is_no_other_way():
    grid = Grid([[True] * 40], costs=[[0.001] + [1_000_000] * 39])
    assert grid.path((0, 0), (39, 0)) == [(x, 0) for x in range(40)]


def test_a_short_path_touches_no_more_memory_on_a_huge_map():
    def peak(size):
        walkable, middle = np.ones((size, size), bool), size // 2
        walkable[middle - 3 : middle + 4, middle] = False
        grid, ends = Grid(walkable), ((middle - 2, middle), (middle + 2, middle))
        grid.path(*ends)
        tracemalloc.start()
        try:
            assert len(grid.path(*ends)) == 11
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(512) < peak(64) * 1.5


def test_sight_crosses_water_but_not_a_closed_door():
    grid = Grid([[True, False, True, True]], opaque=[[False] * 4], tile_size=32)
    assert grid.line_of_sight((16, 16), (112, 16))
    grid.set_walkable((2, 0), False)
    assert not grid.line_of_sight((16, 16), (112, 16))
    assert grid.line_of_sight((16, 16), (80, 16)), "the door itself can be seen"
    grid.set_walkable((2, 0), False, opaque=False)
    assert grid.line_of_sight((16, 16), (112, 16))


def test_sight_does_not_slip_between_diagonal_walls():
    assert not grid_of(".#", "#.").line_of_sight((0.5, 0.5), (1.5, 1.5))
    assert not grid_of("#.", ".#").line_of_sight((0.5, 1.5), (1.5, 0.5))


def test_sight_is_mutual_and_agrees_with_stepping_along_the_line():
    rng = random.Random(1)
    grid = Grid([[rng.random() > 0.12 for _ in range(12)] for _ in range(12)])
    for _ in range(150):
        a, b = ((rng.uniform(0, 12), rng.uniform(0, 12)) for _ in range(2))
        crossed = set(map(tuple, np.linspace(a, b, 3000).astype(int).tolist()))
        expected = all(map(grid.is_walkable, crossed - {grid.cell_at(a), grid.cell_at(b)}))
        assert grid.line_of_sight(a, b) == grid.line_of_sight(b, a) == expected


def test_a_door_keeps_its_cost_and_the_games_table_is_left_alone():
    walkable = np.ones((1, 2), bool)
    grid = Grid(walkable, costs=[[1, 4]])
    grid.set_walkable((1, 0), False)
    assert walkable.all()
    grid = pickle.loads(pickle.dumps(grid))
    grid.set_walkable((1, 0), True)
    assert grid.cost((1, 0)) == 4


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Grid(["..#", "..."]), "booleans or numbers"),
        (lambda: Grid([[".", "#"]]), "booleans or numbers"),
        (lambda: Grid([[True, True], [True]]), "differ in length"),
        (lambda: Grid([]), "at least one row"),
        (lambda: Grid([[True]], costs=[[1, 1]]), "but walkable has"),
        (lambda: Grid([[True, True]], costs=[[1, 0]]), r"cell \(1, 0\) is 0"),
        (lambda: Grid([[True]], tile_size=0), "tile_size"),
        (lambda: Grid([[True]]).set_cost((0, 0), math.nan), "must be from"),
        (lambda: Grid([[True]]).set_walkable((-1, 0), False), "outside the 1 by 1 grid"),
        (lambda: Grid([[True]]).path((0.5, 0.5), (0, 0)), "use cell_at"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        mistake()


def test_the_extra_is_loaded_on_first_use_and_named_when_missing():
    script = (
        "import sys, cunning.navigation\n"
        "assert not {'numpy', 'tcod', 'zstandard'} & set(sys.modules)\n"
        "sys.modules['numpy'] = None\n"
        "from cunning.navigation import Grid"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "Grid needs the navigation extra" in result.stderr.splitlines()[-1]
