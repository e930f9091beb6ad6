"""One kind of character."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from ..expressions import did_you_mean
from ..model import Behavior, Entry, Input, Node, State, Transition
from ..model.blueprint import Blueprint, Draft, check
from ..model.chart import Edge
from ..model.copies import says_the_same
from ..model.definition import NodeLike
from ..model.faults import Place
from .program import Program
from .tables import Table, function_table
from .unsavable import Unsavable


class Archetype:
    """One kind of character: inputs, blackboard defaults and a root node. It is checked once, and shared.

    A faulty definition raises one `DefinitionError` that lists every fault.
    """

    __slots__ = (
        "__weakref__",
        "_blueprint",
        "_checked_agents",
        "_logs_errors",
        "_programs",
        "_unsavable",
        "_warned",
    )

    def __init__(
        self,
        name: str,
        root: NodeLike | None = None,
        *,
        inputs: Mapping[str, Any] | None = None,
        blackboard: Mapping[str, Any] | None = None,
        functions: Table = None,
        rules: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        if not isinstance(name, str):
            raise TypeError('an Archetype takes its name first: Archetype("Guard", root=...)')
        parts = {"inputs": inputs, "blackboard": blackboard, "root": root, "rules": rules}
        self._take(check(Draft(name, parts, Place(name), function_table(functions))))

    @classmethod
    def _of(cls, blueprint: Blueprint) -> "Archetype":
        archetype = object.__new__(cls)
        archetype._take(blueprint)
        return archetype

    def _take(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._programs: dict[tuple[bool, bool], Program] = {}
        self._unsavable = Unsavable(blueprint)
        self._warned: set[object] = set()
        self._checked_agents: set[type] = set()
        self._logs_errors = True

    def _program(self, agent: object, *, is_probed: bool = False) -> Program:
        by_key = type(agent) is dict or (hasattr(agent, "keys") and isinstance(agent, Mapping))
        program = self._programs.get((by_key, is_probed))
        if program is None:
            program = Program(self._blueprint, by_key=by_key, is_probed=is_probed)
            self._programs[by_key, is_probed] = program
        return program

    @property
    def name(self) -> str:
        """What this kind of character is called."""
        return self._blueprint.name

    @property
    def root(self) -> Node:
        """The checked root. Every node, state and behavior in it has an `id` and a `path`."""
        return self._blueprint.root

    @property
    def inputs(self) -> Mapping[str, Input]:
        """What a brain reads from its agent."""
        return MappingProxyType(self._blueprint.inputs)

    @property
    def blackboard(self) -> Mapping[str, Entry]:
        """The blackboard entries, with their defaults."""
        return MappingProxyType(self._blueprint.blackboard)

    def find(self, id: str) -> Node | State | Behavior:
        """Return a node by its id, or a state or behavior by its path or, if no other shares it, its name."""
        by_id: Mapping[str, Any] = self._blueprint.by_id
        ending = [key for key in by_id if f"/{key}".endswith(f"/{id}")] if id not in by_id else [id]
        if len(ending) != 1:
            hint = f"; it could be {' or '.join(ending)}" if ending else did_you_mean(id, by_id)
            raise LookupError(f'{self.name} has no single node, state or behavior "{id}"{hint}')
        return by_id[ending[0]]  # type: ignore[no-any-return]

    def outgoing(self, state: str) -> tuple[Transition, ...]:
        """Return a state's transitions, with those that `any` gives it, in the order they are tried.

        Each has the path of its `source` and those of its `targets`.
        """
        found = self.find(state)
        return tuple(edge.as_written for edge in self._edges() if edge.source.definition is found)

    def incoming(self, state: str) -> tuple[Transition, ...]:
        """Return the transitions that name a state as a target, once for each state that has them."""
        found = self.find(state)
        return tuple(
            e.as_written for e in self._edges() if any(t.definition is found for t in e.route.targets)
        )

    def _edges(self) -> list[Edge]:
        return [
            edge
            for chart in self._blueprint.charts.values()
            for vertex in chart.vertices
            for edge in vertex.edges
        ]

    def __deepcopy__(self, memo: object) -> "Archetype":
        return self

    def __repr__(self) -> str:
        return f"<Archetype {self.name}>"


def by_name(archetypes: Iterable[Archetype]) -> dict[str, list[Archetype]]:
    """Return the different archetypes of each name. An asset that was loaded twice counts once."""
    found: dict[str, list[Archetype]] = {}
    for archetype in dict.fromkeys(archetypes):
        namesakes = found.setdefault(archetype.name, [])
        if not any(says_the_same(archetype._blueprint, other._blueprint) for other in namesakes[:1]):
            namesakes.append(archetype)
    return found
