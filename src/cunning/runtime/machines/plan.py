"""The tables that a machine runs from. Each item is made the first time that any brain needs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Final, TypeVar

from ...decisions.transitions import is_drawn, poll, triggers, triggers_hold
from ...expressions import Const
from ...model.chart import Chart, ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.done import finishers, is_done_at_once
from ...rules.steps import Entrance
from ...rules.transitions import (
    Enabled,
    Listener,
    domain_of,
    is_polled,
    is_tried_in_polls,
    listeners,
    looks_back,
    most_firings,
    ranked,
    rate_of,
)
from ..core.plan import Plan, Program
from ..core.run import Scope
from ..core.state import HAD_EFFECT, MOVED_ON, STEPS_PER_MESSAGE
from .compiler import compile_step

MOST_NAMES_KEPT = 256
"""Games may make message names up as they go, so a state keeps its answers for only so many."""
MOST_STEPS_KEPT = 8192

UNSURE: Final = "unsure"
"""In place of a step, for a message whose effect depends on guards, locks or history."""

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Table(dict[_Key, _Value]):
    """Fills itself in, and starts afresh when it is full."""

    def __init__(self, make: Callable[[_Key], _Value], most: float = math.inf) -> None:
        self._make = make
        self._most = most

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._make(key)
        return value


class TransitionPlan:
    def __init__(self, transition: ResolvedTransition, source: StatePlan) -> None:
        self.transition = transition
        self.source = source
        self.original = transition.original
        self.enabled = None if looks_back(transition) else Enabled(transition, domain_of(transition))
        """With its domain, unless history decides that."""
        self.most_firings = most_firings(transition) or 1
        self.progress = MOVED_ON if transition.definition.done else HAD_EFFECT
        self.triggers_hold: Callable[[Scope[Any]], bool] | None = None
        if not is_polled(transition) and triggers(transition):
            self.triggers_hold = source.program.compile(triggers_hold(transition))
        self.rate = rate_of(transition)
        after = None if transition.definition.after is None else term_of(transition.definition.after)
        self.fixed_delay: float | None = after.value if isinstance(after, Const) else None
        self.delay_key = (
            f"{transition.key}: {transition.triggers_in_words}" if after and is_drawn(after) else ""
        )
        """The name under which a state keeps a delay that it has drawn."""

    @cached_property
    def delay(self) -> Callable[[Scope[Any]], Any]:
        return self.source.getter(self.transition.definition.after)


class LayerPlan(Plan):
    """A state or a whole machine."""

    vertex: Vertex
    machine: MachinePlan

    def possible_children(self) -> Sequence[Plan]:
        return [*self.children, *(self.machine.states[child] for child in self.vertex.children)]

    def keeps_one_place(self) -> bool:
        return not self.definition.parallel


class StatePlan(LayerPlan):
    is_place = True

    def __init__(self, vertex: Vertex, machine: MachinePlan) -> None:
        state, program = vertex.definition, machine.program
        super().__init__(state, program, machine.run_type.state_run_type, is_step=False)  # type: ignore[attr-defined]
        self.vertex, self.machine = vertex, machine
        self.is_final: bool = state.final
        self.activity = self.children[0] if self.children else None
        is_root = machine.definition is program.blueprint.root
        self.plain_activity = self.activity.plain_function if self.activity and is_root else None
        """A root machine, which is updated once a pass, calls this itself."""
        self.has_outer_activity = any(getattr(layer.definition, "do", None) for layer in vertex.ancestors())
        self.outcome_at_entry = True if is_done_at_once(vertex) else None
        self.enter = program.plans(state.enter, is_step=True)
        self.exit = program.plans(state.exit, is_step=True)
        self.transitions: dict[ResolvedTransition, TransitionPlan] = _Table(
            partial(TransitionPlan, source=self)
        )

        # The rest is for a leaf, and covers every layer above it.
        tried = [] if vertex.children else ranked(vertex)
        self.poll: Callable[[Scope[Any], object], Any] | None = None
        """One function that tries all the polled transitions, if there are any."""
        self.polled = list(filter(is_tried_in_polls, tried))
        if self.polled:
            self.poll = self.compile_later("poll", lambda: poll(vertex, tried))
        self.is_passive = not (self.poll or self.activity or self.has_outer_activity or self.is_final)
        """Whether only a message gives the machine anything to do here."""
        self.listeners: dict[str, list[Listener]] = _Table(partial(listeners, vertex), MOST_NAMES_KEPT)
        self.reactions: dict[str, Any] = _Table(partial(self._reaction, is_traced=False), MOST_NAMES_KEPT)
        self.traced_reactions: dict[str, Any] = _Table(
            partial(self._reaction, is_traced=True), MOST_NAMES_KEPT
        )

    def _reaction(self, name: str, *, is_traced: bool) -> Any:
        """Return the step that a message surely causes, `None` if it surely causes none, or `UNSURE`."""
        if not self.listeners[name]:
            return None
        transition, rivals = self.listeners[name][0]
        plan = self.machine.states[transition.source].transitions[transition]
        if rivals or transition.definition.latch or plan.triggers_hold or plan.enabled is None:
            return UNSURE
        key = (self.vertex, (plan.enabled,), is_traced)
        step = self.machine.steps[key]
        return step if step.cost < STEPS_PER_MESSAGE else UNSURE  # type: ignore[attr-defined]


class MachinePlan(LayerPlan):
    def __init__(self, definition: Any, program: Program, run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        self.chart: Chart = definition._chart
        self.vertex, self.machine = self.chart.root, self
        vertices = [vertex for vertex in self.chart.vertices if not vertex.is_history]
        self.entrance = Entrance(self.vertex)
        self.has_regions = any(vertex.definition.parallel for vertex in vertices)
        self.can_finish = bool(finishers(self.vertex))
        names = (on for vertex in vertices for t in (*vertex.own, *vertex.given) for on in t.definition.on)
        self.announces_done = any(on == "*" or on.startswith("done.") for on in names)
        self.states: dict[Vertex, StatePlan] = _Table(lambda vertex: StatePlan(vertex, self))
        self.actions: dict[Any, list[Plan]] = _Table(
            lambda owner: program.plans(owner.definition.do, is_step=True)
        )
        """The `do` of each transition as it is written, and of each named history."""
        self.initial_guards: dict[ResolvedTransition, Callable[[Scope[Any]], bool]] = _Table(
            lambda choice: self.layer(choice.source).guard(
                choice.definition.when, "initial", transition=choice.key
            )
        )
        self.steps: dict[tuple[Any, Any, bool], Callable[..., int]] = _Table(
            lambda key: compile_step(self, *key), MOST_STEPS_KEPT
        )
        """By the arguments of `write_step`."""

    def layer(self, vertex: Vertex) -> LayerPlan:
        return self if vertex is self.vertex else self.states[vertex]

    @cached_property
    def by_path(self) -> dict[str, Vertex]:
        return {vertex.definition.path: vertex for vertex in self.chart.vertices[1:] if not vertex.is_history}
