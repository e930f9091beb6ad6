"""What the tools for tuning answer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict

from ...api import Value


class Plot(TypedDict):
    points: list[tuple[float, float]] | None  # None if there is a `problem`.
    slopes: list[tuple[float, float]]  # For each key, those with which the curve arrives and leaves.
    problem: str | None


class ValueControl(TypedDict):  # A value that the user sets in the game's place.
    name: str
    source: Literal["input", "blackboard", "game"]
    type: str
    min: float
    max: float
    values: Sequence[Value]
    value: Annotated[Any, "Value"]  # Of its `type`.


class Sample(TypedDict):
    x: float
    scores: list[float | None]  # By behavior. None for one that only the game could score.
    best: int | None
    drawn: list[int]  # The behaviors among which a fresh choice is drawn.


class SweptBehavior(TypedDict):
    id: str
    name: str
    has_targets: bool
    problem: str | None


class SweepResult(TypedDict):
    selectors: list[dict[Literal["id", "path"], str]]
    selector: str
    controls: list[ValueControl]
    input: str  # Empty if no score depends on a number.
    behaviors: list[SweptBehavior]
    samples: list[Sample]
    now: Sample  # At the value of the swept input's own control.


class RunningAction(TypedDict):
    id: str
    name: str
    arguments: dict[str, Value]


class SandboxEvent(TypedDict):
    number: int
    now: float
    kind: str
    name: str
    detail: str


class SandboxState(TypedDict):
    tick: int
    now: float
    is_outdated: bool  # The text has faults, so the brain runs on as it was.
    active: Sequence[str]
    running: list[str]
    actions: list[RunningAction]
    messages: list[str]
    controls: list[ValueControl]
    events: list[SandboxEvent]


class RecordedAgent(TypedDict):
    id: int
    name: str
    first_tick: int
    last_tick: int


class Group(TypedDict):
    kind: Literal["different", "chance", "unknown"]
    node: str
    where: str
    text: str
    count: int
    spans: list[tuple[int, int, int]]  # An agent, and a first and last tick.


class WhatIfResult(TypedDict):
    recording: str
    is_live: bool
    is_partial: bool  # Whether earlier ticks were left out.
    first_tick: int
    last_tick: int
    everyone: list[RecordedAgent]
    agents: list[RecordedAgent]
    disagreement: str | None  # For a trace whose compiled code and brains decided differently.
    summary: str
    caveat: str
    decisions: int
    different: int
    groups: list[Group]
    not_judged: list[str]
