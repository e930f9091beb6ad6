"""Every kind of answer is held to real brains: no false fact, no false change and no missed one."""

import collections

import pytest

from support.brute_force import check

SEEDS = {
    "machines": (0, 4, 7, 8, 9),
    "utility": (0, 2, 3, 14),
    "trees": range(8),
    "decorated": (*range(5), 19, 54),
    "mixed": (0, 1, 2),
}


@pytest.mark.parametrize("kind", SEEDS)
def test_answers_agree_with_a_brute_force_search(kind):
    counts = collections.Counter()
    faults = [fault for seed in SEEDS[kind] for fault in check(seed, kind, counts)]
    assert not faults, faults[0]
    # Saying "unknown" is always true, and must not be how this passes.
    assert counts["working changes"] > 2 * counts["working changes said to be unknown"], counts
