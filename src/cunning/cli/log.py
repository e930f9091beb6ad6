"""`cunning log`: print a recording as lines of text or of JSON."""

import heapq
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..recording.frames import Agent
from ..recording.questions.wording import shown
from ..recording.recording import Recording
from .shared.recordings import agent_option, opened, recording_argument
from .shared.terminal import say

_LEADING = ("tick", "agent", "agent_id", "kind", "node")


@click.command()
@recording_argument
@agent_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def log(file: Path, agent: str | None, as_json: bool) -> None:
    """Print everything in a recording, tick by tick."""
    with opened(file) as recording:
        agents = recording.agents() if agent is None else [recording.agent(agent)]
        for entry in heapq.merge(*(_entries(recording, each) for each in agents), key=lambda e: e["tick"]):
            say(json.dumps(entry, allow_nan=False) if as_json else _as_text(entry))


def _entries(recording: Recording, agent: Agent) -> Iterator[dict[str, Any]]:
    def entry(tick: int, kind: str, /, **more: Any) -> dict[str, Any]:
        return {"tick": tick, "agent": agent.name, "agent_id": agent.id, "kind": kind, **more}

    gaps = [gap for gap in recording.gaps() if agent.first_tick <= gap[0]]
    known: dict[str, dict[str, Any]] = {"input": {}, "blackboard": {}}
    waits: dict[str, dict[str, Any]] = {}
    active: list[str] | None = None
    definition = None

    def changes(tick: int, kind: str, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
        before, known[kind] = known[kind], values
        for name, value in values.items():
            if name not in before or before[name] != value:
                yield entry(tick, kind, name=name, value=value)
        yield from (entry(tick, kind, name=name, removed=True) for name in before if name not in values)

    for frame in recording.frames(agent.id):
        while gaps and gaps[0][0] <= frame.tick:
            first, last = gaps.pop(0)
            yield entry(first, "gap", last_tick=last)
        if definition not in (None, frame.definition):
            yield entry(frame.tick, "reload", definition=frame.definition)
        yield from changes(frame.tick, "input", frame.inputs)
        yield from (entry(frame.tick, event["kind"], **event) for event in frame.events)
        yield from changes(frame.tick, "blackboard", frame.blackboard)
        before, waits = waits, frame.waits or {}
        yield from (
            entry(frame.tick, "wait", node=id, **wait) for id, wait in waits.items() if before.get(id) != wait
        )
        if frame.active != active:
            yield entry(frame.tick, "active", active=frame.active)
        active, definition = frame.active, frame.definition
    yield from (entry(first, "gap", last_tick=last) for first, last in gaps if first <= agent.last_tick + 1)


def _as_text(entry: dict[str, Any]) -> str:
    fields = {key: value for key, value in entry.items() if key not in _LEADING and value not in (None, {})}
    if entry["kind"] in ("input", "blackboard"):
        words = [
            f"{entry['name']} = {shown(entry['value'])}" if "value" in entry else f"{entry['name']} removed"
        ]
    elif entry["kind"] == "active":
        words = [", ".join(entry["active"])]
    else:
        words = [
            f"{key}={value if isinstance(value, str) else shown(value)}" for key, value in fields.items()
        ]
    start = f"{entry['tick']:>6}  {entry['agent']}  {entry['kind']:<13}"
    return " ".join([start, *filter(None, [entry.get("node"), *words])]).rstrip()
