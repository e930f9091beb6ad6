"""One kind of character, and the game's code that it is given."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType, ModuleType
from typing import Any, TypeAlias

from ...expressions import did_you_mean
from ...model import Behavior, Input, Node, State, Transition
from ...model.blueprint import Blueprint, Unchecked, check
from ...model.calls import Call, Callee
from ...model.chart import ResolvedTransition
from ...model.copies import says_the_same
from ...model.declarations import Entry
from ...model.definition import NodeLike
from ...model.faults import Place
from ...rules.transitions import transitions_of
from .plan import Program

Table: TypeAlias = ModuleType | Mapping[str, Any] | Iterable[Any] | None
"""A list, a `{name: thing}` or a module."""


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
        self._take(check(Unchecked(name, parts, Place(name), function_table(functions))))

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
        return tuple(each.as_written for each in self._transitions() if each.source.definition is found)

    def incoming(self, state: str) -> tuple[Transition, ...]:
        """Return the transitions that name a state as a target, once for each state that has them."""
        found = self.find(state)
        arriving = (each for each in self._transitions() if any(t.definition is found for t in each.targets))
        return tuple(each.as_written for each in arriving)

    def _transitions(self) -> list[ResolvedTransition]:
        vertices = (vertex for chart in self._blueprint.charts.values() for vertex in chart.vertices)
        return [each for vertex in vertices for each in transitions_of(vertex)]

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


IS_A_GENERATOR = "is a generator"
DEFERS = "has deferred a clean-up"


class Unsavable:
    """What is known from the actions' code, and from what they have done so far."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint

    @cached_property
    def _at_risk(self) -> dict[int, Call]:
        """By the `id` of its code: each action that neither resumes nor may start over."""
        calls = (node for node in self._blueprint.by_id.values() if isinstance(node, Call))
        return {id(c.callee.code): c for c in calls if not (c.callee.restartable or c.callee.resumes)}

    @cached_property
    def _reasons(self) -> dict[int, str]:
        return {key: IS_A_GENERATOR for key, call in self._at_risk.items() if _yields(call.callee.code)}

    def note(self, callee: Callee, reason: str) -> None:
        if id(callee.code) in self._at_risk:
            self._reasons.setdefault(id(callee.code), reason)

    def learn_from(self, earlier: "Unsavable") -> None:
        """Take over what an earlier edition has seen of the same actions."""
        for key, reason in earlier._reasons.items():
            self.note(earlier._at_risk[key].callee, reason)

    def objection(self) -> str | None:
        if self._reasons:
            actions = "; ".join(f'"{self._at_risk[key].word}" {why}' for key, why in self._reasons.items())
            return (
                f"a {self._blueprint.name} cannot be saved, because a load could not continue these actions: "
                f"{actions}. Write each as an Action class with resume or, if it may start over after a "
                "load, declare it restartable: @action(restartable=True), or restartable = True in a class"
            )
        return None


def _yields(code: object) -> bool:
    """A decorator may stand around a generator function, and an object's `__call__` may be one."""
    forms = (code, inspect.unwrap(code), type(code).__call__) if callable(code) else ()
    return any(map(inspect.isgeneratorfunction, forms))


def function_table(table: Table) -> dict[str, Callable[..., object]]:
    """Return the game's functions by name. A module gives those it defines, or lists in `__all__`."""
    if isinstance(table, ModuleType):
        is_listed = hasattr(table, "__all__")
        functions = ((name, thing) for name, thing in public_names(table) if inspect.isfunction(thing))
        return {name: thing for name, thing in functions if is_listed or thing.__module__ == table.__name__}
    found: dict[str, Any] = {}
    for name, thing in named_entries(table, "functions"):
        if not callable(thing):
            raise TypeError(f"functions: {thing!r} is not a function")
        add_entry(found, name or getattr(thing, "__name__", ""), thing, "functions")
    return found


def public_names(module: ModuleType) -> list[tuple[str, Any]]:
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    return [(name, getattr(module, name)) for name in names]


def named_entries(table: Any, word: str) -> list[tuple[str | None, Any]]:
    if isinstance(table, Mapping):
        return list(table.items())
    if isinstance(table, str) or not isinstance(table, Iterable | None):
        raise TypeError(f"{word} takes a list, a {{name: thing}} or a module, not {table!r}")
    return [(None, thing) for thing in table or ()]


def add_entry(found: dict[str, Any], name: str, thing: object, word: str) -> None:
    if found.setdefault(name, thing) is not thing:
        raise ValueError(f'{word}: two are named "{name}"; pass a {{name: thing}} to tell them apart')
