"""One agent over time: what was active in each layer, its marks, and its scores."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ...model import Utility
from ...recording.recording import Recording
from ..api import Real
from .api import Lane, Scores, Span, Timeline
from .blocks import Blocks
from .branches import BranchHistory
from .scoring_passes import latest_pass

MOST_MARKS = 5_000
MOST_PASSES = 600
_SHOWN = ("message", "log", "error")

Item = TypeVar("Item")


def describe_timeline(
    recording: Recording, branches: BranchHistory, agent: int, first: int, last: int, *, ticks: range
) -> Timeline:
    """`ticks` are those that the recording holds."""
    last = min(last, next((each.last_tick for each in recording.agents() if each.id == agent), last))
    recorded = recording.marks(agent, 0, last)
    changes = [(tick, paths) for tick, kind, paths in recorded if kind == "active"]
    marks = [(tick, event) for tick, kind, event in recorded if kind in _SHOWN and tick >= first]
    errors = [at for at, (_, event) in enumerate(marks) if event["kind"] == "error"]
    kept = sorted({*_spread(range(len(marks)), MOST_MARKS), *_spread(errors, MOST_MARKS)})
    return {
        "lanes": _lanes(changes, first, last),
        "branches": branches.lanes(agent, first, last, ticks=ticks),
        "marks": [{"tick": marks[at][0], "event": marks[at][1]} for at in kept],
        "omitted": len(marks) - len(kept),
    }


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def _lanes(changes: list[tuple[int, list[str]]], first: int, last: int) -> list[Lane]:
    layers: dict[str, list[Span]] = {}
    current: dict[str, Span] = {}
    for tick, leaves in changes:
        paths = [path for leaf in leaves for path in itertools.accumulate(leaf.split("/"), "{}/{}".format)]
        for path in current.keys() - paths:
            current.pop(path)["last"] = tick - 1
        for path in paths:
            if path not in current:
                layer, _, name = path.rpartition("/")
                current[path] = {"name": name, "path": path, "first": max(tick, first), "last": last}
                layers.setdefault(layer, []).append(current[path])

    lanes: dict[str, list[Span]] = {}
    for layer, spans in layers.items():
        spans = [span for span in spans if span["first"] <= span["last"]]  # noqa: PLW2901
        if all(span["last"] < following["first"] for span, following in itertools.pairwise(spans)):
            lanes[layer] = spans
            continue
        # Regions run side by side. One with states of its own is shown by the lane of those.
        for span in spans:
            if span["path"] not in layers:
                lanes.setdefault(span["path"], []).append(span)
    described: list[Lane] = [
        {"path": path, "depth": path.count("/") + 1 if path else 0, "spans": spans}
        for path, spans in sorted(lanes.items(), key=lambda lane: lane[0].split("/"))
    ]
    return [lane for lane in described if lane["spans"]]


class _Totals(NamedTuple):
    """A scoring pass or, with no totals, a tick on which the selector did not run."""

    tick: int
    totals: dict[str, Real]
    chosen: str | None


class ScoreHistory:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._blocks = Blocks(self._block, most=1_000)

    def describe(self, agent: int, node: str, first: int, last: int, *, ticks: range) -> Scores:
        """`ticks` are those that the recording holds."""
        first, last = max(first, ticks.start), min(last, ticks.stop - 1)
        blocks = self._blocks.covering(first, last, agent, node, ticks=ticks)
        found = [each for each in blocks if first <= each.tick <= last]
        passes = [each for each in found if each.totals]
        stops = [each for before, each in itertools.pairwise(found) if before.totals and not each.totals]
        shown = sorted(
            [*_spread(passes, MOST_PASSES), *_spread(stops, MOST_PASSES)], key=lambda each: each.tick
        )
        behaviors = dict.fromkeys(behavior for each in shown for behavior in each.totals)
        return {
            "ticks": [each.tick for each in shown],
            "totals": {behavior: [each.totals.get(behavior) for each in shown] for behavior in behaviors},
            "chosen": [each.chosen for each in shown],
        }

    def _block(self, agent: int, node: str, first: int, last: int) -> list[_Totals]:
        passes: list[_Totals] = []
        for frame in self._recording.frames(agent, first, last):
            utility = self._recording.archetype(frame.definition)._blueprint.by_id.get(node)
            if isinstance(utility, Utility) and (latest := latest_pass(utility, frame)):
                candidates = latest["candidates"]
                totals = {each["behavior"]: each["total"] for each in reversed(candidates)}
                chosen = next((each["behavior"] for each in candidates if each["chosen"]), None)
                passes.append(_Totals(frame.tick, totals, chosen))
            elif node not in frame.running and (not passes or passes[-1].totals):
                passes.append(_Totals(frame.tick, {}, None))
        return passes
