"""Finds the states, transitions and behaviors that no story reached."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..model import Behavior, State
from ..model.chart import ResolvedTransition, Vertex
from ..model.faults import Place
from ..rules.transitions import transitions_of
from ..runtime import Archetype
from .events import Event

KINDS = ("state", "transition", "behavior")


class Part(NamedTuple):
    """A state, transition or behavior, and where it is written."""

    kind: str
    name: str
    file: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.kind} {self.name}"


class Coverage:
    """What the stories about one archetype have reached. A transition under `any` counts once."""

    def __init__(self, archetype: Archetype) -> None:
        self.name = archetype.name
        self._parts: dict[object, Part] = {}
        self._places: dict[object, Place] = {}
        self._transitions: dict[tuple[str, str], ResolvedTransition] = {}
        self._reached: set[object] = set()
        for id, found in archetype._blueprint.by_id.items():
            if isinstance(found, State | Behavior):
                kind = "state" if isinstance(found, State) else "behavior"
                self._parts[id] = Part(kind, found.path, *found._place[:2])
                self._places[id] = found._place
        for chart in archetype._blueprint.charts.values():
            for vertex in chart.vertices:
                self._add_transitions(vertex)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.kind == "enter":
                self._reached.add(event.node)
            elif event.kind == "transition":
                self._reached.add(self._transitions.get((event.node, event.detail)))

    @property
    def parts(self) -> list[Part]:
        return list(self._parts.values())

    @property
    def unreached(self) -> list[Part]:
        missed = [part for key, part in self._parts.items() if key not in self._reached]
        return sorted(missed, key=lambda part: (part.file, part.line or 0))

    def places(self) -> list[tuple[Part, Place, bool]]:
        """Return each part, exactly where it is written, and whether it was reached."""
        return [(part, self._places[key], key in self._reached) for key, part in self._parts.items()]

    def as_data(self) -> dict[str, Any]:
        counts = _counts(self.parts, self.unreached)
        return {
            "archetype": self.name,
            **{f"{kind}s": {"reached": reached, "total": total} for kind, (reached, total) in counts.items()},
            "unreached": [part._asdict() for part in self.unreached],
        }

    def _add_transitions(self, vertex: Vertex) -> None:
        path = vertex.definition.path
        self._transitions |= {
            (vertex.definition.id, each.key): each.original for each in transitions_of(vertex)
        }
        for source, transitions in ((path, vertex.own), (f"{path}/any" if path else "any", vertex.given)):
            for transition in transitions:
                name = f"{source} -> {transition.targets_in_words} ({transition.triggers_in_words})"
                self._parts[transition] = Part("transition", name, *transition.definition._place[:2])
                self._places[transition] = transition.definition._place


def coverage_lines(name: str, parts: list[Part], unreached: list[Part]) -> list[str]:
    counts = [f"{n} of {total} {kind}s" for kind, (n, total) in _counts(parts, unreached).items() if total]
    if not counts:
        return []
    heading = f"{name}: reached {', '.join(counts)}."
    return [f"{heading} No story reached:", *(f"  {part}" for part in unreached)] if unreached else [heading]


def _counts(parts: list[Part], unreached: list[Part]) -> dict[str, tuple[int, int]]:
    totals = {kind: sum(part.kind == kind for part in parts) for kind in KINDS}
    return {kind: (n - sum(part.kind == kind for part in unreached), n) for kind, n in totals.items()}
