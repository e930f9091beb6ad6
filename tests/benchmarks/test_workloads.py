"""The benchmarks compare like with like. Nothing here asserts a time."""

from dataclasses import replace

import pytest
from click.testing import CliRunner

from benchmarks import harness
from benchmarks.__main__ import WORKLOADS, main
from benchmarks.soak import soak

RIVALS = [(letter, name) for letter, w in WORKLOADS.items() for name in ("cunning", *w.other_ways, *w.peers)]


@pytest.mark.parametrize(("letter", "name"), RIVALS)
def test_an_implementation_does_the_same_work_as_the_hand_written_one(letter, name):
    workload = WORKLOADS[letter]
    if name == "bonsai-bt":
        pytest.importorskip("bonsai_bt")
    rival = {**workload.peers, **workload.other_ways}.get(name, workload.cunning)()
    frames = harness.script(workload, agents=6 if name in workload.peers else 30, ticks=200, seed=1)

    results = harness.race(workload, {"by hand": workload.hand_written(), name: rival}, frames)

    assert results[name].checksum == results["by hand"].checksum
    assert results[name].changes > 0


@pytest.mark.parametrize(
    ("letter", "share"), [("M", 1 / 20), ("E", 2 / 3), ("U", 7 / 8), ("T", 1 / 20), ("N", 1 / 20)]
)
def test_a_workload_visits_all_eight_states_and_changes_as_often_as_it_says(letter, share):
    workload = WORKLOADS[letter]
    population = harness.Population(workload, workload.hand_written(), 100)
    visited = set()
    for frame in harness.script(workload, agents=100, ticks=300, seed=0):
        population.take_turn([frame])
        visited.update(population.states)

    assert len(visited) == 8
    assert population.result.changes / (100 * 300) == pytest.approx(share, rel=0.05)


def test_an_implementation_that_leaves_out_an_npc_gets_no_figure():
    workload = WORKLOADS["T"]
    honest = workload.hand_written()
    lazy = replace(honest, tick=lambda minds: honest.tick(minds[1:]))
    frames = harness.script(workload, agents=3, ticks=5, seed=0)

    with pytest.raises(harness.ChecksumError, match="lazy"):
        harness.race(workload, {"honest": honest, "lazy": lazy}, frames)


def test_a_ratio_pairs_the_rounds_so_that_drift_cancels():
    assert harness.Result([20, 90, 40]).ratio_to(harness.Result([10, 45, 5])) == 2


def test_the_command_reports_the_chosen_workloads_only():
    result = CliRunner().invoke(main, ["u", "--agents", "3", "--ticks", "10"], catch_exceptions=False)

    assert result.exit_code == 0
    assert "utilitai" in result.output
    assert "sismic" not in result.output


def test_memory_stays_flat_while_hunters_come_and_go():
    _, early, *_, last = soak(agents=20, frames=1000, samples=4)

    assert last.work > early.work > 0
    # Less than the smallest object for each hunter that came and went
    assert last.held - early.held < 16 * (last.spawned - early.spawned)


def test_a_profile_counts_the_same_action_on_both_sides():
    output = CliRunner().invoke(main, ["M", "--profile", "--agents=5", "--ticks=20"]).output
    by_hand, with_cunning = output.splitlines()[-2:]
    assert all(", work " in line for line in (by_hand, with_cunning))
    assert "Brain.tick" in with_cunning
