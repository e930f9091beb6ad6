"""Faults in a definition, and where they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

MOST_FAULTS = 200
_MOST_REPORTS = 2_000
_LONGEST_MESSAGE = 1_000


class Place(NamedTuple):
    """A spot in a file or, with no line, the path to a definition written in Python."""

    file: str
    line: int | None = None
    column: int | None = None

    def inside(self, name: str) -> "Place":
        """A definition written in Python has no line, so its place is a path of names."""
        return self if self.line else Place(f"{self.file}/{name}")

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


@dataclass(frozen=True)
class Fault:
    """One thing wrong with a definition. Lines and columns count from 1, and are `None` for Python."""

    file: str
    line: int | None
    column: int | None
    message: str

    def __str__(self) -> str:
        return f"{Place(self.file, self.line, self.column)}: {self.message}"


class DefinitionError(ValueError):
    """A definition is faulty. `faults` lists everything that is wrong, and so does the message."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__("\n".join(map(str, self.faults)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.faults,)


class Faults:
    """Collects faults, so that an author sees all of them at once."""

    def __init__(self) -> None:
        self._found: dict[Fault, None] = {}
        self.count = 0
        """How many were reported, the same one twice included."""

    def add(self, place: Place, message: str) -> None:
        self.count += 1
        if len(self._found) >= MOST_FAULTS or self.count > _MOST_REPORTS:
            noun = "faults" if len(self._found) > 1 else "fault"
            raise self.refusal(place, f"stopped after {len(self._found)} {noun}")
        self._found[_fault(place, message)] = None

    def refusal(self, place: Place, message: str) -> DefinitionError:
        """Return the error for a fault past which nothing more can be read."""
        return DefinitionError([*self.in_order(), _fault(place, message)])

    def raise_any(self) -> None:
        if self._found:
            raise DefinitionError(self.in_order())

    def in_order(self) -> list[Fault]:
        return sorted(self._found, key=lambda f: (f.file, f.line, f.column or 0) if f.line else ("", 0, 0))


def _fault(place: Place, message: str) -> Fault:
    """A message quotes the asset, so it is shortened and its control characters are escaped."""
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
    return Fault(*place, printable(message))


def printable(line: str) -> str:
    """Escape control characters and invisible ones, as Python does."""
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in line)
