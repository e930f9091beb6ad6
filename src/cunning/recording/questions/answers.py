"""What the questions give back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Change(NamedTuple):
    """One value that would have changed the decision made on `tick`, had all else stayed as it was."""

    name: str
    """What was read: an input, an entry, an attribute chain or a call."""
    text: str
    """The values that do it, such as `distance < 1.4` or `sees_player = true`."""
    value: Any
    """One of those values."""
    effect: str = "holds"
    """What it does, such as `holds` of a guard or `wins` of a behavior. `docs/recording.md` lists them."""
    tick: int = 0
    target: Any = None
    """The target that `name` was read of, in a behavior with `for_each`."""
    node: str = ""
    """The id of the state, behavior or node that it brings about."""


class Example(NamedTuple):
    """A tick on which to see what one line of an answer about a whole run says."""

    line: int
    """Its index in `lines`."""
    agent: str
    agent_id: int
    tick: int


@dataclass
class Explanation:
    """An answer in words, with the changes that it names."""

    lines: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def __add__(self, other: "Explanation") -> "Explanation":
        return Explanation(self.lines + other.lines, self.changes + other.changes)


class Finding(NamedTuple):
    """One likely mistake. `agent` and the ticks say where it shows best; `agents` names all who have it."""

    code: str
    agent: str
    agent_id: int
    first_tick: int
    last_tick: int
    node: str
    message: str
    agents: tuple[str, ...] = ()
    file: str | None = None
    line: int | None = None


def said(*lines: str) -> Explanation:
    return Explanation(list(lines))


def prefixed(start: str, rest: Explanation) -> Explanation:
    """Begin the first line with more words."""
    return Explanation([start + rest.lines[0], *rest.lines[1:]], rest.changes)
