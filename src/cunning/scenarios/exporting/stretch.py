"""Chooses the frames to export, and the point from which a story can reproduce them."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from ...formats.loading import FilePath
from ...recording.frames import Frame
from ...recording.questions import opened_recording
from ...recording.recording import Recording
from ..story import Scenario, Story
from ..unread import without_unread
from ..writer import write_scenario
from .building import MismatchError, StoryBuilder
from .facts import Facts

LONGEST_STRETCH = 10_000
"""In ticks. As many more may lead up to it."""


def export_scenario(
    recording: Recording | FilePath,
    agent: str | int,
    first_tick: int | None = None,
    last_tick: int | None = None,
    *,
    asset: FilePath | None = None,
) -> str:
    """Return the text of a scenario in which an agent does what it did from one tick to another.

    `asset` is the path to write in it, as seen from the scenario's folder. An agent that is not there is a
    `LookupError`, and a stretch that cannot be reproduced is a `ValueError` that names the tick.
    """
    with opened_recording(recording) as opened:
        who = opened.agent(agent)
        first = who.first_tick if first_tick is None else max(first_tick, who.first_tick)
        last = who.last_tick if last_tick is None else min(last_tick, who.last_tick)
        if last - first >= LONGEST_STRETCH:
            raise ValueError(f"ticks {first} to {last} are more than the limit of {LONGEST_STRETCH:,} ticks")
        frames = list(opened.frames(who.id, first - LONGEST_STRETCH, last))
        lead_in, stretch, notes = _unbroken(frames, first)
        if not stretch:
            span = f"it was recorded from tick {who.first_tick} to {who.last_tick}"
            raise ValueError(f"{who.name} did not think in that stretch; {span}")
        used = [*lead_in, *stretch]
        before = opened.frame(who.id, used[0].tick - 1)
        if before is None or before.running or before.brain_tick:
            before = used[0]
        facts = Facts(opened.archetype(used[0].definition), used, before)
    name = f"{who.name}, ticks {stretch[0].tick} to {stretch[-1].tick}"
    story = _story(StoryBuilder(facts, name, len(lead_in)))
    path = None if asset is None else Path(asset).as_posix()
    return write_scenario(
        Scenario(path, [without_unread(facts.archetype, story)]),
        ["Written by cunning export, from a recording.", *notes],
    )


def _unbroken(frames: list[Frame], first: int) -> tuple[list[Frame], list[Frame], list[str]]:
    """Return the lead-in and the stretch, cut where a story could not go on, and a note of that cut."""
    kept: list[Frame] = []
    notes: list[str] = []
    for before, frame in itertools.pairwise([None, *frames]):
        assert frame is not None
        if before is not None and frame.brain_tick == before.brain_tick and frame.running == before.running:
            continue
        why = _break_between(before, frame)
        if why and kept and kept[-1].tick >= first:
            notes.append(f"It ends before tick {frame.tick}, where {why}.")
            break
        if why:
            kept.clear()
        if frame.brain_tick and not _is_stopped(frame):
            kept.append(frame)
    return [f for f in kept if f.tick < first], [f for f in kept if f.tick >= first], notes


def _is_stopped(frame: Frame) -> bool:
    return any(event["kind"] == "control" and event["text"].startswith("stopped") for event in frame.events)


def _break_between(before: Frame | None, frame: Frame) -> str | None:
    if _is_stopped(frame):
        return "the brain was stopped"
    if before is not None and frame.definition != before.definition:
        return "the asset was reloaded"
    if before is not None and frame.brain_tick != before.brain_tick + 1:
        return "the game stepped in, or the recording has a gap"
    return None


def _story(builder: StoryBuilder) -> Story:
    starts = list(dict.fromkeys(_starts(builder.facts, builder.first)))
    mismatches: list[MismatchError] = []
    for start, is_dense in (*((start, False) for start in starts), (starts[-1], True)):
        try:
            return builder.story(start, is_dense=is_dense)
        except MismatchError as mismatch:
            mismatches.append(mismatch)
    farthest = max(mismatches, key=lambda mismatch: mismatch.index)
    tick = builder.facts.frames[farthest.index].tick
    advice = "export a stretch that ends before it" if farthest.index > builder.first else "begin elsewhere"
    raise ValueError(f"a story cannot reproduce tick {tick}: {farthest}; {advice}")


def _starts(facts: Facts, first: int) -> Iterator[int]:
    """Yield ever earlier frames to begin after. A timer is right only from its state's entry."""
    entries = [i for i in range(first - 1, 0, -1) if facts.events(i, "enter")]
    if first:
        yield first - 1
    yield from (entries[2**power - 1] for power in range(len(entries).bit_length()))
    yield -1 if facts.frames[0].brain_tick == 1 else 0
