"""What a recording holds, and how the changes that a step records add up to a whole frame."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Event: TypeAlias = dict[str, Any]
Step: TypeAlias = dict[str, Any]
"""One tick or control call of one brain, with the fields of a frame. A stored one has those that changed."""


class Agent(NamedTuple):
    """A brain that was recorded, from its first tick to its last."""

    id: int
    name: str
    archetype: str
    first_tick: int
    last_tick: int


@dataclass(frozen=True)
class Frame:
    """One agent at the end of one tick of the recorder, and the `events` of that tick."""

    tick: int
    now: float
    dt: float
    brain_tick: int
    offset: int
    definition: int
    active: list[str]
    running: dict[str, float]
    """The ids of the running nodes, states and behaviors, each with the brain's clock at its start."""
    inputs: dict[str, Any]
    unread: list[str]
    """Inputs from a function or a property, and that no decision read in this tick, so may be stale."""
    blackboard: dict[str, Any]
    position: list[float] | None
    events: list[Event]
    waits: dict[str, dict[str, Any]] | None = None
    """What running nodes wait for, by id: `seconds`, `messages`, `token` and `holders`, or `partner`."""
    tokens: dict[str, Any] | None = None
    """The `token` that each running claim holds, or its `tokens`. Format 1 has neither of these two."""


def add_step(state: Step, step: Step) -> None:
    """Bring a whole state up to date. A step that says it is `whole` owes nothing to the one before."""
    inputs, blackboard = ({}, {}) if "whole" in step else (state["inputs"], state["blackboard"])
    state.update(step)
    state.pop("whole", None)
    # Frames that were made from the state earlier keep the mappings they have.
    state["inputs"] = inputs | step["inputs"] if "inputs" in step else inputs
    state["blackboard"] = blackboard | step["blackboard"] if "blackboard" in step else blackboard


def frames_of(steps: Iterable[Step], first: int) -> Iterator[Frame]:
    """Add steps up, and yield the frames from a tick on. The steps of one tick make one frame."""
    state: Step = {}
    for tick, group in itertools.groupby(steps, lambda step: step["tick"]):
        events: list[Event] = []
        for step in group:
            add_step(state, step)
            events += step["events"] if tick >= first else ()
        if tick >= first:
            yield Frame(**{**state, "events": events})
