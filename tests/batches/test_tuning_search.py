"""The search lands where it says, on games whose true rates are known."""

import math
import random
from functools import cache
from statistics import fmean

import pytest

from batches.known_games import GAMES, TODAY, tune
from cunning.tuning.ranges import ROUNDS, Budget, Range, Target
from cunning.tuning.search import Search

SEEDS = 12
REACHABLE = [name for name in GAMES if name not in ("flat", "out of reach", "15 weak values")]


@cache
def runs(game):
    return [tune(game, seed) for seed in range(SEEDS)]


@pytest.mark.parametrize("game", REACHABLE)
def test_the_true_rate_lands_within_three_points(game):
    assert sum(run.miss <= 0.03 for run in runs(game)) >= SEEDS - 2
    assert fmean(run.miss for run in runs(game)) < 0.02


@pytest.mark.parametrize("seed", [1016, 1045, 1048])
def test_more_values_are_used_when_those_that_seemed_enough_are_not(seed):
    assert tune("15 weak values", seed).miss < 0.06


def test_the_stated_interval_covers_the_truth_as_often_as_it_claims():
    every = [run for game in (*REACHABLE, "flat", "out of reach") for run in runs(game)]
    assert fmean(run.is_covered for run in every) >= 0.9


def test_the_change_is_about_the_smallest_and_leaves_alone_what_does_not_matter():
    found = runs("15 values, 4 that matter")
    smallest = math.log(0.6 / 0.4 * 0.69 / 0.31) / math.hypot(3, 2, 1.5, 1)
    assert fmean(math.hypot(*(v - TODAY for v in run.changes.values())) for run in found) < 1.15 * smallest
    assert sum(run.changes.keys() <= set("0123") for run in found) >= SEEDS - 2


def test_a_game_that_is_on_target_is_mostly_left_alone():
    assert sum(not run.changes for run in runs("on target already")) >= SEEDS * 2 / 3


def test_a_flat_game_is_left_alone_and_said_to_be_out_of_reach():
    assert {run.verdict for run in runs("flat")} == {"out of reach"}
    assert sum(not run.changes for run in runs("flat")) >= SEEDS - 1


def test_a_target_out_of_reach_gets_the_nearest_that_is_in_reach():
    best = GAMES["out of reach"][1]([1, 0, TODAY])
    assert {run.verdict for run in runs("out of reach")} == {"out of reach"}
    assert [run.truth for run in runs("out of reach")] == pytest.approx([best] * SEEDS, abs=0.01)


def searched(ranges, targets, play):
    search, dice = Search(ranges, targets, Budget.of(1500), 1), random.Random(1)
    today = {each.name: each.today for each in ranges}
    search.observe_today([play(dice, **today) for _ in range(75)])
    for _ in range(ROUNDS):
        played = search.propose()
        assert all(
            each.low <= values[each.name] <= each.high
            for values in played
            for each in ranges
            if each.name in values
        )
        search.observe(played, [play(dice, **today | values) for values in played])
    return search


def test_a_fraction_makes_up_for_a_whole_number():
    def play(dice, foes, speed):
        assert type(foes) is int
        return [10 * foes + speed + dice.gauss(0, 1)]

    ranges = [Range("foes", 1, 9, 2, True), Range("speed", 0.0, 10.0, 5.0, False)]
    assert searched(ranges, [Target("damage", 57, 57)], play).answer == {
        "foes": 5,
        "speed": pytest.approx(7, abs=0.2),
    }


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_game_with_no_chance_in_it_is_solved_at_any_scale(scale):
    search = searched(
        [Range("x", 1.0, 9.0, 2.0, False)],
        [Target("y", 125 * scale, 125 * scale)],
        lambda _, x: [x**3 * scale],
    )
    assert search.answer == {"x": pytest.approx(5, abs=0.011)}


def test_every_behavior_gets_its_turn():
    def shares(**weights):
        return [each**3 / sum(other**3 for other in weights.values()) for each in weights.values()]

    ranges = [Range(name, 0.1, 2.0, today, False) for name, today in zip("abc", (1.5, 1.0, 0.3), strict=True)]
    targets = [Target(name, 0.2, math.inf, is_fraction=True) for name in "abc"]
    search = searched(
        ranges, targets, lambda dice, **w: [each * dice.uniform(0.8, 1.2) for each in shares(**w)]
    )
    assert 0.195 < min(shares(**{each.name: each.today for each in ranges} | search.answer)) < 0.22


def test_a_value_that_is_outside_its_range_today_is_brought_inside():
    search = searched(
        [Range("x", 4.0, 6.0, 3.0, False)], [Target("y", 5, 5)], lambda dice, x: [dice.gauss(x, 0.5)]
    )
    assert search.answer == {"x": pytest.approx(5, abs=0.06)}
