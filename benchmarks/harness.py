"""Runs the implementations of a workload in turns, on the same inputs, and compares them.

A machine's speed drifts within seconds. So the implementations take turns every few ticks, and a
comparison is the median, over those rounds, of the ratio between two timings of the same round.
"""

import gc
import tracemalloc
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter_ns
from typing import Any

DT = 1 / 64  # Exact in binary, so every implementation's timers fall due on the same tick.
TICKS_PER_TURN = 5
ASSETS = Path(__file__).parent / "assets"
HAND_WRITTEN, CUNNING = "hand-written Python", "cunning"

Inputs = dict[str, Any]
Frame = list[Inputs]  # one tick's inputs, for each NPC


@dataclass(frozen=True)
class Implementation:
    """One way to run a workload. A *mind* is whatever it keeps for one NPC."""

    spawn: Callable[[Any], Any]  # an NPC -> its mind, ready to tick
    tick: Callable[[list[Any]], None]  # takes all the minds, so that no call per NPC is the harness's
    state: Callable[[Any], str]  # a mind -> the name of its innermost state, behavior or action
    native: bool = False  # whether it holds memory outside Python's heap, where tracemalloc cannot see


@dataclass(frozen=True)
class Workload:
    """A job, and how to build each implementation of it."""

    title: str
    npc: Callable[[], Any]  # makes an NPC, whose `work` its actions change
    inputs: Callable[[Random], Iterator[Inputs]]  # one NPC's attributes, tick after tick
    hand_written: Callable[[], Implementation]
    cunning: Callable[[], Implementation]
    peers: Mapping[str, Callable[[], Implementation]]
    other_ways: Mapping[str, Callable[[], Implementation]] = field(default_factory=dict)  # of using cunning


@dataclass
class Result:
    """What one implementation did and cost. Times are in nanoseconds."""

    rounds: list[float] = field(default_factory=list)  # time per NPC and tick, in each round
    checksum: int = 0  # of every NPC's state and work after every tick
    changes: int = 0  # ticks after which an NPC was in another state
    spawn_time: float = 0.0
    bytes_per_npc: float | None = None

    def ratio_to(self, other: "Result") -> float:
        """How many times as long as `other` this takes."""
        return median(mine / theirs for mine, theirs in zip(self.rounds, other.rounds, strict=True))


class ChecksumError(Exception):
    """The implementations did not do the same job, so their times mean nothing."""


class Population:
    """The NPCs of one implementation."""

    def __init__(self, workload: Workload, implementation: Implementation, size: int) -> None:
        self.implementation = implementation
        self.npcs = [workload.npc() for _ in range(size)]
        self.minds = [implementation.spawn(npc) for npc in self.npcs]
        self.states: list[str] = []
        self.result = Result()
        for npc in self.npcs:
            npc.work = 0  # Libraries differ on whether the initial state counts as entered.

    def take_turn(self, frames: list[Frame]) -> None:
        """Run some ticks, timing only the implementation's part."""
        tick, spent = self.implementation.tick, 0
        for frame in frames:
            write(frame, self.npcs)
            began = perf_counter_ns()
            tick(self.minds)
            spent += perf_counter_ns() - began
            self._update_checksum()
        self.result.rounds.append(spent / len(frames) / len(self.npcs))

    def _update_checksum(self) -> None:
        states = [self.implementation.state(mind) for mind in self.minds]
        self.result.changes += sum(old != new for old, new in zip(self.states, states, strict=False))
        self.states = states
        snapshot = repr((states, [npc.work for npc in self.npcs]))
        self.result.checksum = zlib.crc32(snapshot.encode(), self.result.checksum)


def write(frame: Frame, npcs: Iterable[Any]) -> None:
    """Give each NPC its inputs for a tick."""
    for npc, inputs in zip(npcs, frame, strict=True):
        for name, value in inputs.items():
            setattr(npc, name, value)


def script(workload: Workload, agents: int, ticks: int, seed: int) -> list[Frame]:
    """Draw the inputs of a whole run."""
    streams = [workload.inputs(Random(f"{seed}/{index}")) for index in range(agents)]
    return [[next(stream) for stream in streams] for _ in range(ticks)]


def build(workload: Workload, *, peers: bool = True) -> dict[str, Implementation]:
    """Build the implementations, leaving out the peers that are not installed."""
    built = {HAND_WRITTEN: workload.hand_written(), CUNNING: workload.cunning()}
    built |= {name: make() for name, make in workload.other_ways.items()}
    for name, make in workload.peers.items() if peers else ():
        try:
            built[name] = make()
        except ModuleNotFoundError:
            continue
    return built


def race(
    workload: Workload, implementations: Mapping[str, Implementation], frames: list[Frame]
) -> dict[str, Result]:
    """Run the implementations in turns, and insist that they agree."""
    populations = {name: Population(workload, each, len(frames[0])) for name, each in implementations.items()}
    order, shuffler = list(populations.values()), Random(0)
    for first in range(0, len(frames), TICKS_PER_TURN):
        shuffler.shuffle(order)  # Nobody always inherits the caches from the same rival.
        for population in order:
            population.take_turn(frames[first : first + TICKS_PER_TURN])
    results = {name: population.result for name, population in populations.items()}
    if len({result.checksum for result in results.values()}) > 1:
        checksums = ", ".join(f"{name} {result.checksum:08x}" for name, result in results.items())
        raise ChecksumError(f"{workload.title}: the checksums differ: {checksums}")
    return results


def spawn_time(workload: Workload, implementation: Implementation, agents: int) -> float:
    """The median time to give an NPC a mind and start it."""
    minds, times = [], []
    for npc in [workload.npc() for _ in range(agents)]:
        began = perf_counter_ns()
        minds.append(implementation.spawn(npc))
        times.append(perf_counter_ns() - began)
    return median(times)


def bytes_per_npc(workload: Workload, implementation: Implementation, frames: list[Frame]) -> float:
    """What a mind holds after some ticks, without the NPC itself and what all minds share."""
    npcs = [workload.npc() for _ in frames[0]]
    tracemalloc.start()
    try:
        minds = [implementation.spawn(npc) for npc in npcs]
        for frame in frames:
            write(frame, npcs)
            implementation.tick(minds)
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / len(minds)
    finally:
        tracemalloc.stop()


def measure(
    workload: Workload, *, agents: int, ticks: int, seed: int, peers: bool = True
) -> dict[str, Result]:
    """Measure every implementation's ticks, spawning and memory."""
    frames = script(workload, agents, ticks, seed)
    implementations = build(workload, peers=peers)
    results = race(workload, implementations, frames)
    for name, implementation in implementations.items():
        results[name].spawn_time = spawn_time(workload, implementation, agents)
        if not implementation.native:
            results[name].bytes_per_npc = bytes_per_npc(workload, implementation, frames[:TICKS_PER_TURN])
    return results
