"""The games of the frame benchmark, and the scenes of the one on avoidance, play as they say."""

from random import Random

from benchmarks import avoidance
from benchmarks.games import Table


def test_the_villagers_work_and_all_set_off_within_a_second_of_the_alarm():
    table = Table()
    table.begin("village", 120, has_radii=True)
    assert table.arrivals(180) > 10
    times, delay = table.alarm(60)
    assert len(times) == 60
    assert 1 < delay < 60


def test_radii_keep_the_walkers_of_a_gate_apart():
    totals = avoidance.Totals()
    avoidance.play(avoidance.gate(3, Random(0)), avoidance.Ours, totals)
    assert totals.arrivals == 30
    assert totals.overlaps / totals.frames < 0.3
