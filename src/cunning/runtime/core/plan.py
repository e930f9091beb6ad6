"""Nodes made ready to run, shared by all the brains of an archetype."""

from __future__ import annotations

import collections
import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ...decisions.form import Answer, Decision, watched
from ...decisions.python import compile_decision
from ...decisions.python_terms import Inputs
from ...decisions.timing import period_number
from ...decisions.transitions import holds
from ...expressions import Read, Source, Term
from ...model import Behavior, Cooldown, Machine, Set, State, tree
from ...model.blueprint import Blueprint, check_addition
from ...model.calls import Call
from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import Checked, Rate, term_of
from ...model.fingerprint import fingerprint
from ...model.outline import descendants, kind_of
from ...rules.locks import own_lock
from ...rules.transitions import transitions_of
from .status import RUNNING, Status

if TYPE_CHECKING:
    from .run import Run, Scope


RUNS: dict[Any, Any] = {}
"""The kind of run for each kind of node, and for the game's actions. `runtime/nodes.py` fills it."""

_new: Callable[[type], Any] = object.__new__


class Plan:
    """A definition made ready to run. What it needs compiled is compiled when first used."""

    is_place: ClassVar[bool] = False
    """Whether it is a state or a behavior, whose path can be in `brain.active`."""
    keeps_settings: ClassVar[bool] = False
    """Whether a run outlives a reload only if all but its children is unchanged."""
    is_atomic: ClassVar[bool] = False
    """Whether a run outlives a reload only if the whole definition is unchanged."""

    def __init__(self, definition: Any, program: Program, run_type: type[Run[Any]], *, is_step: bool) -> None:
        self.definition = definition
        self.id: str = definition.id
        self.program = program
        self.run_type = run_type
        self.is_step = is_step
        self.index = 0
        self.plain_function: Callable[[Any], object] | None = None
        """For an action that is a function with only literal arguments: all there is to call."""
        self._getters: dict[str, Callable[[Scope[Any]], Any]] = {}
        self.children = self.plan_children()

    def plan_children(self) -> Sequence[Plan]:
        inside = getattr(self.definition, "do", None) or ()
        return self.program.plans(inside if isinstance(inside, tuple) else (inside,), is_step=self.is_step)

    def possible_children(self) -> Sequence[Plan]:
        """Return the plans that its runs can have running."""
        return self.children

    def keeps_one_place(self) -> bool:
        """Tell whether at most one state can be active directly inside it."""
        return False

    def new_run(self, scope: Scope[Any], run_type: type | None = None) -> Any:
        run = _new(run_type or self.run_type)
        run.plan = self
        run.scope = scope
        run.brain = brain = scope.brain
        run.began = brain.now
        run.set_up()
        return run

    def new_child(self, scope: Scope[Any]) -> Run[Any] | None:
        """Return a new run, or `None` while a control call or a turn's command keeps it from starting."""
        return None if scope.brain.hold and not self.is_step else self.new_run(scope)

    def holds_lock(self, scope: Scope[Any], *, is_unfinished: bool) -> bool:
        """For a state or a behavior: tell whether its own `uninterruptible` is in force."""
        place = self.definition
        return place.uninterruptible is not False and bool(
            own_lock(place, lambda: is_unfinished, lambda _: self._lock(scope))
        )

    @cached_property
    def _lock(self) -> Callable[[Scope[Any]], bool]:
        return self.guard(self.definition.uninterruptible, "lock")

    def compile_later(self, attribute: str, decide: Callable[[], Decision]) -> Callable[..., Any]:
        """Return a stand-in for a compiled decision, which puts the real one in its place when first called.

        Unlike a cached property, it leaves an ordinary attribute, which CPython reads several times faster.
        """

        def first_call(*arguments: Any) -> Any:
            function = self.program.compile(decide())
            setattr(self, attribute, function)
            return function(*arguments)

        return first_call

    @cached_property
    def kind(self) -> str:
        return kind_of(self.definition)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of its own settings, and one of everything in it."""
        return f"{fingerprint(self.definition, without='do')}-{fingerprint(self.definition)}"

    def get(self, field: str, scope: Scope[Any]) -> Any:
        """Return the value of a field: its literal, or what its expression gives now."""
        value = getattr(self.definition, field)
        if type(value) is not Checked:
            return value
        if field not in self._getters:
            self._getters[field] = self.getter(value)
        return self._getters[field](scope)

    def getter(self, value: object) -> Callable[[Scope[Any]], Any]:
        if type(value) is not Checked:
            return lambda _: value
        return self.program.compile(Decision(f"value in {self.id}", (Answer(value.term),), is_watched=False))

    def guard(self, value: object, part: str, **more: str) -> Callable[[Scope[Any]], bool]:
        """Compile a guard, which is false if it raises."""
        return self.program.compile(holds(self.id, watched(term_of(value), self.id, part, **more)))


class LeafPlan(Plan):
    is_atomic = True


class Program:
    """An archetype's plans, for agents that are read by attribute or for those read `by_key`.

    A recorded brain runs a probed program, so that recording costs the others nothing.
    """

    def __init__(self, blueprint: Blueprint, *, by_key: bool, is_probed: bool) -> None:
        self.blueprint = blueprint
        self.is_probed = is_probed
        functions = {name: f for name, f in blueprint.names.functions.items() if name in blueprint.inputs}
        cached = frozenset(name for name, declared in blueprint.inputs.items() if declared.every is not None)
        self.inputs = Inputs(functions, cached, by_key)
        self._cached_inputs: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {}
        self.has_locks = _has_locks(blueprint.by_id.values())
        self.root = self.plan(blueprint.root)
        self.root_stays = isinstance(blueprint.root, Machine)

    def plan(self, node: Any, *, is_step: bool = False) -> Plan:
        if isinstance(node, Call):
            run_type = RUNS["class" if isinstance(node.callee.code, type) else "function"]
        else:
            run_type = probed(RUNS[type(node)]) if self.is_probed else RUNS[type(node)]
        return run_type.plan_type(node, self, run_type, is_step=is_step)  # type: ignore[no-any-return]

    def plans(self, nodes: Iterable[Any], *, is_step: bool = False) -> list[Plan]:
        plans = [self.plan(node, is_step=is_step) for node in nodes]
        for index, plan in enumerate(plans):
            plan.index = index
        return plans

    def plan_addition(self, node: object, beside: Plan) -> Plan:
        """Plan a node that a generator has yielded."""
        addition = check_addition(self.blueprint, node, beside.definition)
        self.has_locks = self.has_locks or _has_locks(descendants(addition))
        return self.plan(addition, is_step=beside.is_step)

    def compile(self, decision: Decision, *, traced: bool = False) -> Callable[..., Any]:
        return compile_decision(decision, self.inputs, traced=traced, probed=self.is_probed)

    def cached_input(self, name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
        """Return the functions that read an input afresh, and that number the periods of its `every`."""
        if name not in self._cached_inputs:
            afresh = dataclasses.replace(self.inputs, cached=frozenset())
            rate: Any = self.blueprint.inputs[name].every or Rate(ticks=1)
            self._cached_inputs[name] = (
                compile_decision(Decision(f"input {name}", (Answer(Read(Source.INPUT, name)),)), afresh),
                self.compile(Decision(f"period of {name}", (Answer(period_number(rate)),), is_watched=False)),
            )
        return self._cached_inputs[name]

    @cached_property
    def vertices(self) -> dict[str, Vertex]:
        return {v.definition.id: v for chart in self.blueprint.charts.values() for v in chart.vertices}

    @cached_property
    def entries_for_things(self) -> set[str]:
        """The blackboard entries that `set` fills with nothing but an input, the target or `null`."""
        sets = (node for node in self.blueprint.by_id.values() if isinstance(node, Set))
        given = [(key, term_of(v)) for node in sets for key, v in node.values.items() if v is not None]
        return {key for key, _ in given} - {key for key, term in given if not _reads_the_game(term)}

    def cooldown_key(self, plan: Plan | Cooldown) -> str:
        """Name a cooldown by what it guards, so that it stays with its node when an edit moves that."""
        return self._cooldown_keys.get(plan.id, plan.id)

    @cached_property
    def _cooldown_keys(self) -> dict[str, str]:
        keys, seen = {}, collections.Counter[str]()
        for id, node in self.blueprint.by_id.items():
            if isinstance(node, Cooldown) and not node.name:
                guarded = f"{node.path}#{fingerprint(node, without='seconds')}"
                seen[guarded] += 1
                keys[id] = f"{guarded}.{seen[guarded]}"
        return keys

    @cached_property
    def job_keys(self) -> dict[str, str]:
        """Name each resumable sequence so that it keeps its jobs when an edit moves or changes it."""
        keys, seen = {}, collections.Counter[str]()
        for id, node in self.blueprint.by_id.items():
            if isinstance(node, tree.Sequence) and node.resume:
                seen[node.path] += not node.name
                keys[id] = id if node.name else f"{node.path}#job {seen[node.path]}"
        return keys

    def transition_at(self, source: str, key: str) -> ResolvedTransition | None:
        """Find a transition that a save or an earlier edition names."""
        transitions = transitions_of(self.vertices[source]) if source in self.vertices else ()
        return next((each for each in transitions if each.key == key), None)


def _reads_the_game(term: Term) -> bool:
    return isinstance(term, Read) and (term.source is Source.INPUT or term.name == "target")


def _has_locks(definitions: Iterable[object]) -> bool:
    return any(isinstance(each, State | Behavior) and each.uninterruptible for each in definitions)


@functools.cache
def probed(run_type: Any) -> type[Run[Any]]:
    """Return a kind of run that tells an observer how it ends, for a brain that is being recorded."""

    def noting_its_end(method: Callable[..., Status]) -> Callable[..., Status]:
        def call(run: Run[Any], *arguments: Any) -> Status:
            observer = run.brain.observer
            if observer is not None and method.__name__ in ("start", "begin_at"):
                observer.note("began", run.plan.id, {})
            status = method(run, *arguments)
            if observer is not None and status is not RUNNING:
                observer.note("end", run.plan.id, {"status": status.name})
            return status

        return call

    endings = ("start", "update", "on_message", "leaf_ended", "run_last_child", "begin_at")
    names = [name for name in endings if hasattr(run_type, name)]
    methods = {name: noting_its_end(getattr(run_type, name)) for name in names}
    return type(run_type.__name__, (run_type,), {"__slots__": (), **methods})
