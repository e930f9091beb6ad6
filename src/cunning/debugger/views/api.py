"""What the server answers for the graph, timeline, utility and world views."""

from typing import Annotated, Any, Literal, TypeAlias, TypedDict

from ..api import AgentSummary, Point, Real, Value

Reads: TypeAlias = dict[str, Value]  # What a decision read, by the text of the expression.
Event: TypeAlias = Annotated[dict[str, Any], 'import("../events").Event']  # Passed on as it was recorded.
Status: TypeAlias = Literal["running", "succeeded", "failed", "interrupted"]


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
    cause: str  # The label without options and steps: "on Hit when armor < 1".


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
    earlier: bool  # Whether it is left over from an earlier pass through its tree.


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
    min: Value  # The range as it was worked out. Both None in a recording of format 1.
    max: Value
    clamped: bool  # Whether `raw` lay outside the range.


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


class Spot(TypedDict):
    target: Value
    point: Point | None
    score: Real
    veto: str | None  # "unreachable", or what ruled it out.


class PositionQuery(TypedDict):  # What a `find_position` tried.
    tick: int
    candidates: list[Spot]
    winner: int | None  # An index of `candidates`.


class Partner(TypedDict):  # Whom a running `invite` or `accept` is about.
    node: str
    name: str  # The invitation's.
    phase: str
    agent: str
    agent_id: int | None  # None if it is not recorded.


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
    position_query: PositionQuery | None  # The latest within the last few seconds.
    inputs: dict[str, Value]
    unread: list[str]  # The inputs that no decision read in this tick, which may be out of date.
    blackboard: dict[str, Value]
    changed: list[str]  # The inputs and blackboard entries that differ from the frame before.
    events: list[Event]
    partners: list[Partner]


class Span(TypedDict):
    name: str
    path: str
    first: int
    last: int  # Included.


class Lane(TypedDict):  # What was active in a layer or a utility selector. Each region has its own.
    path: str  # The path around its spans: "" for the outermost, then "Combat", "Combat/Ranged".
    depth: int
    spans: list[Span]


class Branch(Span):  # Its `path` is the id of its node.
    place: int  # Among its siblings.


class BranchLane(TypedDict):  # Which child of a tree's node ran. Each child of a parallel one has its own.
    title: str
    depth: int  # The states, behaviors and branches around it.
    spans: list[Branch]


class Mark(TypedDict):
    tick: int
    event: Annotated[Event, 'Extract<Event, { kind: "message" | "log" | "error" }>']


class Timeline(TypedDict):
    lanes: list[Lane]  # Outer layers first.
    branches: list[BranchLane]
    marks: list[Mark]
    omitted: int  # How many marks were left out, evenly, because there are too many.


class Scores(TypedDict):
    ticks: list[int]  # Some on which the selector scored or stopped. The lists below follow them.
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
