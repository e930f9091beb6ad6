"""How each node of a tree last ended, and whether that was in the pass through the tree that is under way."""

import itertools
from typing import NamedTuple

from ...model import Node, ReactiveSelector, ReactiveSequence
from ...model.outline import descendants
from ...recording.frames import Frame
from ...recording.outline import Outline
from .api import Event, NodeStatus, Status


class _Result(NamedTuple):
    status: Status
    tick: int
    ran_at: float
    """A time, on the brain's clock, at which it was running."""


def statuses_after(outline: Outline, frames: list[Frame]) -> dict[str, NodeStatus]:
    results: dict[str, _Result] = {}
    current: set[str] = set()
    running: dict[str, float] = {}
    for frame in frames:
        ended = set()
        for event in frame.events:
            status = _status_in(event)
            if status or event["kind"] in ("start", "enter"):
                for around in outline.lineage(event["node"]):
                    # Whatever happens in a node that has ended belongs to its next pass.
                    if around.id in current or (event["kind"], event["node"]) == ("enter", around.id):
                        current -= {each.id for each in descendants(around)}
            if status and isinstance(outline.nodes.get(event["node"]), Node):
                results[event["node"]] = _Result(status, frame.tick, frame.now)
                current.add(event["node"])
                ended.add(event["node"])
        # A node that is gone with no event for its end was interrupted.
        for id in running.keys() - frame.running.keys() - ended:
            if isinstance(outline.nodes.get(id), Node):
                results[id] = _Result("interrupted", frame.tick, running[id])
                current.add(id)
        running = frame.running
        current -= running.keys()

    last = frames[-1]
    statuses: dict[str, NodeStatus] = {
        id: {
            "status": result.status,
            "tick": result.tick,
            "earlier": id not in current or _has_moved_on(outline, id, result, last),
        }
        for id, result in results.items()
    }
    return statuses | {id: {"status": "running", "tick": last.tick, "earlier": False} for id in running}


def _status_in(event: Event) -> Status | None:
    if event["kind"] in ("stop", "end"):
        status: Status = event["status"].lower()
        return status
    # A reactive node tests its conditions without running them, so they leave a value and no status.
    if event["kind"] == "guard" and event["part"] == "condition":
        return "succeeded" if event["value"] else "failed"
    return None


def _has_moved_on(outline: Outline, id: str, result: _Result, frame: Frame) -> bool:
    """Whether something around a node has since begun again or been left, or has chosen its branch anew."""
    lineage = outline.lineage(id)
    if any(frame.running.get(around.id, result.ran_at) > result.ran_at for around in lineage):
        return True
    return result.tick < frame.tick and any(
        inner.id not in frame.running
        and (isinstance(around, ReactiveSelector | ReactiveSequence) or not isinstance(inner, Node))
        for around, inner in itertools.pairwise(lineage)
    )
