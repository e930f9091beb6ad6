"""A machine's states and transitions with every name resolved."""

import copy
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from ..expressions import did_you_mean
from .definition import Definition, assign
from .faults import Faults
from .machine import PREVIOUS, History, Machine, State, Transition


@dataclass(eq=False, repr=False)
class Vertex:
    """A state, a named history, or the machine itself. `first` to `last` number its subtree."""

    definition: Any
    parent: "Vertex | None"
    depth: int
    first: int
    last: int = 0
    children: "list[Vertex]" = field(default_factory=list)
    by_name: "dict[str, Vertex]" = field(default_factory=dict)
    own: "list[ResolvedTransition]" = field(default_factory=list)
    given: "list[ResolvedTransition]" = field(default_factory=list)
    """The transitions of `any`, which its children get."""
    initial: "list[ResolvedTransition]" = field(default_factory=list)
    default: "tuple[Vertex, ...]" = ()
    """Where a named history leads before it remembers anything."""
    ranked: "list[ResolvedTransition] | None" = None
    """Kept here by `rules.transitions_of`, once it has been asked."""

    @property
    def is_history(self) -> bool:
        return isinstance(self.definition, History)

    def contains(self, other: "Vertex") -> bool:
        """Tell whether `other` is this vertex or lies inside it."""
        return self.first <= other.first <= self.last

    def ancestors(self) -> "Iterator[Vertex]":
        """Yield the vertices around this one, innermost first."""
        vertex = self.parent
        while vertex is not None:
            yield vertex
            vertex = vertex.parent

    @cached_property
    def machine(self) -> Machine:
        return cast(Machine, self.definition) if self.parent is None else self.parent.machine

    @cached_property
    def has_returns(self) -> bool:
        return any(t.returns for t in (*self.given, *(t for child in self.children for t in child.own)))


@dataclass(frozen=True, eq=False)
class ResolvedTransition:
    """A transition of one state, with the vertices that it names."""

    definition: Transition
    source: Vertex
    targets: tuple[Vertex, ...]
    key: str
    """Identifies it among the transitions of its state."""
    shared: "ResolvedTransition | None" = None
    """The transition of `any` that this is one state's copy of."""

    @property
    def original(self) -> "ResolvedTransition":
        return self.shared or self

    @property
    def returns(self) -> bool:
        """Whether it leads to `$previous`."""
        return self.definition.to == (PREVIOUS,)

    @cached_property
    def as_written(self) -> Transition:
        """The transition as the game sees it, with the paths of its `source` and `targets`."""
        written = copy.copy(self.definition)
        lists = {"to": written.to, "on": written.on}
        single = {word: names[0] for word, names in lists.items() if names and not names[1:]}
        targets = tuple(target.definition.path for target in self.targets)
        when = getattr(written.when, "source", None)
        assign(written, **single, when=when, source=self.source.definition.path, targets=targets)
        assign(written, _address=(self.source.definition.id, self.key))
        return written

    @property
    def targets_in_words(self) -> str:
        return ", ".join(self.as_written.targets) or (PREVIOUS if self.returns else "itself")

    @property
    def triggers_in_words(self) -> str:
        transition = self.definition
        words = [f"on {', '.join(transition.on)}"] if transition.on else []
        for word in ("done", "after", "when"):
            if (value := getattr(transition, word)) is not None:
                value = getattr(value, "source", value)
                words.append(word if value is True else f"{word} {getattr(value, '__name__', value)}")
        return ", ".join(words) or "always"


def look_up(name: str, scopes: Iterable[Any]) -> Any:
    """Follow a name or path from the first scope in which it leads somewhere. Scopes have `by_name`."""
    for scope in scopes:
        found = scope
        for step in name.split("/"):
            found = found and found.by_name.get(step)
        if found:
            return found
    return None


class Chart:
    """One machine, resolved. Names that lead nowhere are reported to `faults`."""

    def __init__(self, machine: Machine, faults: Faults) -> None:
        self.machine = machine
        self._faults = faults
        self.vertices: list[Vertex] = []
        self.root = self._add(machine, None)
        for vertex in self.vertices:
            if vertex.is_history:
                self._resolve_default(vertex)
            else:
                self._resolve_transitions(vertex)

    def _fault(self, owner: Definition, field: str | None, message: str) -> None:
        self._faults.add(owner._place_of(field), message)

    def _add(self, definition: Machine | State | History, parent: Vertex | None) -> Vertex:
        vertex = Vertex(definition, parent, parent.depth + 1 if parent else 0, len(self.vertices))
        self.vertices.append(vertex)
        if not isinstance(definition, History):
            states: list[State | History] = [*definition.states, *definition.histories]
            for inside in states:
                child = self._add(inside, vertex)
                if vertex.by_name.setdefault(inside.name, child) is not child:
                    self._fault(inside, None, f'there is already a state "{inside.name}" here')
                if not child.is_history:
                    vertex.children.append(child)
        vertex.last = len(self.vertices) - 1
        return vertex

    def _resolve_transitions(self, vertex: Vertex) -> None:
        layer = vertex.definition
        if vertex.parent is not None:
            scopes = [*vertex.ancestors(), vertex]
            vertex.own = self._resolve(vertex, layer.transitions, "transitions", scopes)
        outward = [vertex, *vertex.ancestors()]
        vertex.given = self._resolve(vertex, layer.any, "any", outward)
        vertex.initial = self._resolve(vertex, layer.initial, "initial", outward)
        for resolved in vertex.initial:
            self._check_initial(vertex, resolved, is_last=resolved is vertex.initial[-1])
        in_parallel = vertex.own if vertex.parent is not None and vertex.parent.definition.parallel else []
        for resolved in (*in_parallel, *(vertex.given if layer.parallel else ())):
            if resolved.returns:
                self._fault(resolved.definition, "to", f"a parallel layer has no {PREVIOUS} state")

    def _resolve(
        self, source: Vertex, transitions: Iterable[Any], word: str, scopes: list[Vertex]
    ) -> list[ResolvedTransition]:
        found: list[ResolvedTransition] = []
        seen: dict[str, int] = {}
        for transition in transitions:
            # The key leaves the index out, so that a latched message survives an edit to the list.
            key = transition.name or f"{word}:{','.join(transition.on)}>{','.join(transition.to or ())}"
            seen[key] = seen.get(key, 0) + 1
            key = key if seen[key] == 1 else f"{key}~{seen[key]}"
            targets = self._find_all(transition.to or (), scopes, transition)
            found.append(ResolvedTransition(transition, source, targets, key))
        return found

    def _find_all(self, names: Iterable[str], scopes: list[Vertex], owner: Definition) -> tuple[Vertex, ...]:
        targets: list[Vertex] = []
        for name in dict.fromkeys(name for name in names if name != PREVIOUS):
            if vertex := look_up(name, scopes):
                targets.append(vertex)
            else:
                self._fault(owner, "to", f'no state "{name}"{self._suggestion(name, scopes)}')
        targets.sort(key=lambda vertex: vertex.first)
        for first, second in itertools.pairwise(targets):
            around = next(vertex for vertex in (first, *first.ancestors()) if vertex.contains(second))
            if around is first or not around.definition.parallel:
                pair = f'"{first.definition.name}" and "{second.definition.name}"'
                self._fault(owner, "to", f"{pair} must be in different regions of a parallel state")
        return tuple(targets)

    def _suggestion(self, name: str, scopes: list[Vertex]) -> str:
        prefix = len(self.machine.path) + 1 if self.machine.path else 0
        paths = [vertex.definition.path[prefix:] for vertex in self.vertices[1:]]
        for path in paths:
            if path.endswith(f"/{name}"):
                return f'; did you mean "{path}"?'
        hint = "a transition stays inside its own machine" if prefix else ""
        near = [each for scope in scopes for each in scope.by_name]
        return did_you_mean(name, [*near, PREVIOUS, *paths], hint)

    def _check_initial(self, layer: Vertex, resolved: ResolvedTransition, *, is_last: bool) -> None:
        transition = resolved.definition
        for word in ("on", "after", "done", "priority", "force", "internal", "latch", "reenter"):
            if getattr(transition, word) != getattr(Transition, word):
                self._fault(transition, word, f'"initial" takes only to, when and do, not "{word}"')
        if resolved.returns or not transition.to:
            self._fault(transition, None, '"initial" needs the name of a state inside its layer')
        self._check_inside(layer, resolved.targets, transition)
        if not is_last and "when" not in transition._field_places:
            self._fault(transition, None, 'this choice has no "when", so those after it can never be taken')

    def _resolve_default(self, history: Vertex) -> None:
        assert history.parent is not None
        history.default = self._find_all(history.definition.to, list(history.ancestors()), history.definition)
        self._check_inside(history.parent, history.default, history.definition)
        if any(target.is_history and target.parent is history.parent for target in history.default):
            self._fault(history.definition, "to", "a history's default must be a state")

    def _check_inside(self, layer: Vertex, targets: Iterable[Vertex], owner: Definition) -> None:
        for target in targets:
            if target is layer or not layer.contains(target):
                self._fault(owner, "to", f'"{target.definition.name}" is not inside this layer')
