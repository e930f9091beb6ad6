"""What the debugger's server answers. web/typescript.py makes the page's types of each `api.py`."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

Real: TypeAlias = float | Literal["NaN", "Infinity", "-Infinity"]  # `Number(value)` reads either form.
Value: TypeAlias = "bool | float | str | list[Value] | dict[str, Value] | None"  # An object is a label.
Point: TypeAlias = list[float]  # Two or three coordinates in the game's units.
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


class CaughtError(TypedDict):  # The first error of its kind since the page sent a message or set a value.
    agent: int
    tick: int
    text: str
    count: int


class Departure(TypedDict):
    agent: int
    restarted_at: int | None  # The tick on which the game has since replaced all its directors and crowds.


class Live(TypedDict):
    paused: bool
    watched: list[int]  # The agents that are traced: those that a page watches or a breakpoint covers.
    breakpoints: list[Breakpoint]
    hit: Hit | None  # What paused the game, until it goes on.
    errors: list[CaughtError]
    departed: list[Departure]  # Of the agents that a page watches.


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
    active: Sequence[str]  # Its innermost paths at the tick asked for.


class Agent(AgentSummary):
    first_tick: int | None  # None for a live agent that has not been watched.
    last_tick: int | None
    is_present: (
        bool  # Whether `active` is a live agent's now, since it was not watched on the tick asked for.
    )


class AgentList(TypedDict):
    total: int
    matching: int
    agents: list[Agent]  # The slice of the matches that was asked for.
    place: int | None  # The index of the `current` agent among the matches.


class Listeners(TypedDict):  # What an agent's asset makes of a message.
    names: list[str]  # All that it listens for.
    reads: list[str]  # As in an expression: "message.data.damage".
    is_heard: bool


class Example(TypedDict):  # A tick on which to see what a line about a whole run says.
    line: int
    agent: int
    agent_name: str
    tick: int


class Explanation(TypedDict):
    tick: int  # The one that it is about, or the last of the run that it covers.
    lines: list[str]
    examples: list[Example]


class Finding(TypedDict):  # One cause. The agent and the ticks say where it shows best.
    code: str
    agent: int
    agent_name: str
    first_tick: int
    last_tick: int
    node: str
    message: str
    others: int  # How many other agents it affects.
    file: str | None  # Both None if the recording does not know where it is written.
    line: int | None
