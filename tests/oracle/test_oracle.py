"""Random brains do what the interpreter does, tick by tick."""

import logging
import math

import pytest

from oracle.comparison import compare
from oracle.random_assets import KINDS, random_case

PLAIN_SEEDS, LOGGED_SEEDS = range(50), range(50, 60)


@pytest.mark.parametrize("is_logged", [False, True], ids=["plain", "logged"])
@pytest.mark.parametrize("kinds", KINDS)
def test_random_brains_do_what_the_interpreter_does(kinds, is_logged, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG if is_logged else logging.WARNING, "cunning")
    monkeypatch.setattr(logging.getLogger("cunning"), "handle", lambda record: None)
    compared = total = 0
    for seed in LOGGED_SEEDS if is_logged else PLAIN_SEEDS:
        asset, offset, ticks = random_case(seed, kinds)
        print("seed", seed)  # The last one printed is the one that failed.
        compared, total = compared + compare(asset, offset, ticks), total + len(ticks)

    assert compared > total / 2  # The rest come after a tick that went round in circles.


@pytest.mark.parametrize("pick", ["weighted", {"within": 0.5}], ids=str)
def test_random_picks_fall_as_often_as_their_chances_say(pick):
    weights = {"A": 1, "B": 0.5, "C": 0.25}
    behaviors = {
        name: {"weight": weight, "do": {"act": {"id": name, "updates": 1, "succeeds": True}}}
        for name, weight in weights.items()
    }
    asset, draws = {"blackboard": {}, "root": {"utility": {"pick": pick, "behaviors": behaviors}}}, []

    compare(asset, 0, [({}, [], 1)] * 2000, draws)

    chances = draws[0][0]
    for choice, chance in chances.items():
        expected = 2000 * chance / sum(chances.values())
        assert sum(taken == choice for _, taken in draws) == pytest.approx(
            expected, abs=3 * math.sqrt(expected)
        )
