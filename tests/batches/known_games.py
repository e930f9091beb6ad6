"""Games whose true win rates are known, tuned in this process.

For hit rates and coverage over many seeds, run `python -m batches.known_games 400` in `tests/`.
"""

import math
import random
import sys
from statistics import fmean
from types import SimpleNamespace
from typing import NamedTuple

from cunning.batches.measures import estimate_of
from cunning.batches.playing import Result
from cunning.tuning.ranges import Budget, Range
from cunning.tuning.running import play_rounds
from cunning.tuning.targets import REACHED, verdict

TODAY = 0.4


def logistic(*slopes, today=0.31):
    def rate(values):
        odds = (
            today / (1 - today) * math.exp(sum(s * (v - TODAY) for s, v in zip(slopes, values, strict=True)))
        )
        return odds / (1 + odds)

    return len(slopes), rate


# How many values from 0 to 1, the true rate at given values, and the target.
GAMES = {
    "3 values, 2 that matter": (*logistic(3, -2, 0), 0.6),
    "15 values, 4 that matter": (*logistic(3, -2, 1.5, 1, *[0] * 11), 0.6),
    "15 values that all matter": (*logistic(*((-1) ** i * (0.5 + i / 10) for i in range(15))), 0.6),
    "15 weak values": (*logistic(*[0.4] * 15), 0.6),
    "a ramp between two flats": (3, lambda v: 0.3 + min(0.45, 3 * max(0, v[0] - 0.65)), 0.6),
    "a narrow peak": (3, lambda v: 0.2 + 0.55 * math.exp(-(((v[0] - 0.7) / 0.2) ** 2)), 0.6),
    "on target already": (*logistic(3, -2, 0, today=0.6), 0.6),
    "flat": (*logistic(0, 0, 0), 0.6),
    "out of reach": (*logistic(2, -1.5, 0, today=0.2), 0.9),
}


class Run(NamedTuple):
    changes: dict
    truth: float
    miss: float
    is_covered: bool
    verdict: str


class Player:
    def __init__(self, rate, seed):
        self.rate, self.dice = rate, random.Random(seed)

    def play(self, settings):
        return [Result({"won": self.dice.random() < self.rate(each)}) for each in settings]

    def end_round(self, stage, results, answer):
        self.last = results


def tune(game, seed, matches=3000):
    count, rate, goal = GAMES[game]
    ranges = [Range(str(index), 0.0, 1.0, TODAY, is_whole=False) for index in range(count)]
    plan = SimpleNamespace(ranges=ranges, targets={"won": (goal, goal)}, budget=Budget.of(matches), seed=seed)
    player = Player(lambda values: rate([values.get(each.name, TODAY) for each in ranges]), f"{game} {seed}")
    search, (measure,) = play_rounds(plan, player)
    truth, stated = (
        player.rate(search.answer),
        estimate_of(measure, [measure.of(each) for each in player.last]),
    )
    said = verdict(search.targets[0], stated, seemed_in_reach=search.reaches[0])
    return Run(search.answer, truth, abs(truth - goal), stated.low <= truth <= stated.high, said)


if __name__ == "__main__":
    print("game | mean miss | within 3 points | covered | said reached | left alone | values changed")
    for name in GAMES:
        runs = [tune(name, seed) for seed in range(1000, 1000 + int(sys.argv[1]))]
        shares = [(r.miss <= 0.03, r.is_covered, r.verdict == REACHED, not r.changes) for r in runs]
        cells = (f"{fmean(column):.1%}" for column in zip(*shares, strict=True))
        miss, changed = 100 * fmean(r.miss for r in runs), fmean(len(r.changes) for r in runs)
        print(name, f"{miss:.1f}", *cells, f"{changed:.1f}", sep=" | ", flush=True)
