"""What the debugger's server answers. web/typescript.py makes the page's types of each `api.py`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias, TypedDict

Real: TypeAlias = float | Literal["NaN", "Infinity", "-Infinity"]  # `Number(value)` reads either form.
Value: TypeAlias = "bool | float | str | list[Value] | dict[str, Value] | None"  # An object is a label.
Reads: TypeAlias = dict[str, Value]  # What a decision read, by the text of the expression.
Point: TypeAlias = list[float]  # Two or three coordinates in the game's units.
Event: TypeAlias = Annotated[dict[str, Any], 'import("./events").Event']  # Passed on as it was recorded.
Status: TypeAlias = Literal["running", "succeeded", "failed", "interrupted"]
BreakpointKind: TypeAlias = Literal["state", "behavior", "message", "expression"]


class Breakpoint(TypedDict):
    id: int
    kind: BreakpointKind
    text: str  # A name or path, a message's name, or the expression.
    agent: int | None  # None for any agent.
    hits: int


class Hit(TypedDict):
    breakpoint: int
    agent: int
    tick: int
    text: str


class Live(TypedDict):
    paused: bool
    watched: list[int]  # The agents that are traced: those that a page watches or a breakpoint covers.
    breakpoints: list[Breakpoint]
    hit: Hit | None  # What paused the game, until it goes on.


class Session(TypedDict):
    title: str  # The recording's file name, or the game's.
    run: str  # Tells one recording from the next. Ids of agents and definitions hold only within a run.
    new_run: str | None  # The file of a run that has begun since this one was opened.
    first_tick: int  # A tick is the recorder's count of frames, the same for all agents.
    last_tick: int  # In a live game this grows, and old ticks are forgotten.
    gaps: list[tuple[int, int]]  # The first and last tick of each stretch that the recorder dropped.
    live: Live | None


class AgentSummary(TypedDict):
    id: int
    name: str
    archetype: str
    active: Sequence[str]  # Its innermost paths at the tick asked for; in a live game, now.


class Agent(AgentSummary):
    first_tick: int | None  # None for a live agent that has not been watched.
    last_tick: int | None


class AgentList(TypedDict):
    total: int
    matching: int
    agents: list[Agent]  # The slice of the matches that was asked for.


class Declared(TypedDict):
    name: str
    min: Real | None
    max: Real | None


class Transition(TypedDict):
    id: str  # Unique in the definition.
    key: str  # The `transition` of events, which is unique only in its state.
    targets: list[str]  # Ids of states. Empty if it stays, or `returns` to the previous state.
    returns: bool
    label: str  # All that it says but its targets: "on Hit when armor < 1 / flinch". May be empty.


class Consideration(TypedDict):
    name: str
    value: str
    role: Literal["score", "filter", "both"]
    min: str  # In words, since it may be an expression.
    max: str
    curve: str
    points: list[tuple[float, float]] | None  # None if the curve needs the game's code or values.


class Part(TypedDict):  # A node, state, named history or behavior.
    id: str
    kind: str  # "state", "history", "behavior", "action" (the game's), or a built-in node's word.
    name: str  # A state's or behavior's name, or a node's word.
    label: str  # The name with a node's arguments: "move_to(target: player, radius: 2)".
    path: str  # That of the nearest state or behavior, itself included.
    slot: str  # Its key in its parent: "states", "behaviors", "do", "then"...
    details: list[str]  # Its other settings, a line each: "every: 10 ticks", "enter: roar".
    children: "list[Part]"  # In written order, without the steps of `enter`, `exit` and transitions.
    parallel: bool
    final: bool
    transitions: list[Transition]  # A state's own, or a history's default.
    any: list[Transition]
    initial: list[Transition]  # Never empty for a layer that is not parallel.
    considerations: list[Consideration]  # Those of a behavior, or of an action that scores.


class Definition(TypedDict):
    id: int
    name: str
    root: Part
    inputs: list[Declared]
    blackboard: list[Declared]


class NodeStatus(TypedDict):
    status: Status
    tick: int


class Guard(TypedDict):
    tick: int
    value: bool  # Whether all the parts that were tested held.
    parts: dict[str, bool]  # Those of "done", "after" and "when" that were tested.
    reads: Reads
    held_by: str | None  # The id of the locked state or behavior that held it back.


class Fired(TypedDict):
    tick: int
    transition: str  # Its id.


class Reading(TypedDict):
    raw: Value
    normalized: float | None  # Both None if it was invalid.
    score: float | None


class Candidate(TypedDict):
    behavior: str
    target: Value
    total: Real  # 0 if it was vetoed or invalid.
    veto: str | None  # "when", "cooldown", "no_repeat", "back_off", "for_each" or a consideration's name.
    invalid: bool
    in_range: bool  # Whether it was close enough to the best to be picked.
    chosen: bool  # Whether it ran after this pass.
    considerations: list[Reading | None]  # In written order. None for those that were not reached.
    reads: Reads


class ScoringPass(TypedDict):
    tick: int
    candidates: list[Candidate]  # Best first. A behavior with `for_each` has one for each target.


class Frame(TypedDict):
    tick: int  # The agent's latest at or before the one asked for.
    now: float
    dt: float
    definition: int
    active: list[str]
    running: dict[str, float]  # By id, the brain's clock at the start of each node, state and behavior.
    statuses: dict[str, NodeStatus]  # By node id: running, or how it ended within the last few seconds.
    guards: dict[str, Guard]  # By transition id: its latest test while its source has been active.
    last_transitions: list[Fired]  # Those of the latest tick that had any, in order.
    scoring_passes: dict[str, ScoringPass]  # By id, the latest of each selector that runs or ran lately.
    inputs: dict[str, Value]
    unread: list[str]  # The inputs that no decision read in this tick, which may be out of date.
    blackboard: dict[str, Value]
    changed: list[str]  # The inputs and blackboard entries that differ from the frame before.
    events: list[Event]


class Span(TypedDict):
    name: str
    path: str
    first: int
    last: int  # Included.


class Lane(TypedDict):  # What was active in a layer or a utility selector. Each region has its own.
    path: str  # The path around its spans: "" for the outermost, then "Combat", "Combat/Ranged".
    depth: int
    spans: list[Span]


class Mark(TypedDict):
    tick: int
    event: Annotated[Event, 'Extract<Event, { kind: "message" | "log" | "error" }>']


class Timeline(TypedDict):
    lanes: list[Lane]  # Outer layers first.
    marks: list[Mark]
    omitted: int  # How many marks were left out, evenly, because there are too many.


class Scores(TypedDict):
    ticks: list[int]  # Those of some scoring passes, spread over the range. The lists below follow them.
    totals: dict[str, list[Real | None]]  # By behavior id, its best total; None if it was not scored.
    chosen: list[str | None]


class PlacedAgent(AgentSummary):
    position: Point


class Shape(TypedDict):
    agent: int  # 0 for the level's scenery.
    shape: Literal["point", "line", "path", "circle", "box", "text"]
    points: list[Point]  # Two for a line or a box's corners, any number for a path, and else one.
    radius: float | None
    text: str | None
    color: str | None  # For CSS.


class World(TypedDict):
    agents: list[PlacedAgent]  # In a live game, all at the last tick, and the watched ones before it.
    shapes: list[Shape]


class Explanation(TypedDict):
    lines: list[str]


class Finding(TypedDict):
    code: str
    agent: int
    agent_name: str
    first_tick: int
    last_tick: int
    node: str
    message: str
