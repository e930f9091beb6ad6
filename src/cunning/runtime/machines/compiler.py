"""Compiles a step, as the rules give it, to a Python function. States are entered and left in no other way.

The source holds no text from an asset, only numbered names. So steps of one shape share one compilation.
Each function returns how many of the game's steps it ran, which count toward the tick's limit.
"""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from ...model import Transition
from ...model.chart import ResolvedTransition, Vertex
from ...rules.history import child_toward
from ...rules.steps import (
    Cause,
    Do,
    Enter,
    Entrance,
    Exit,
    ForgetPrevious,
    Initial,
    Operation,
    Remember,
    Resume,
    enter,
    entries,
    exits,
    step,
)
from ...rules.transitions import Enabled, is_polled
from ..actions.functions import FunctionRun
from ..brain.context import Context
from ..core.messages import Message
from ..core.plan import Plan
from ..core.run import run_step
from ..core.state import HAD_EFFECT
from ..core.status import FINISHED, RUNNING, TRANSITION

if TYPE_CHECKING:
    from .plan import MachinePlan, StatePlan


Active: TypeAlias = Vertex | tuple[Vertex, ...]
"""The active leaf of a machine that has no regions, or else the active states that a step may touch."""
Job: TypeAlias = tuple[Enabled, ...] | Entrance | Vertex
"""Transitions that fire together; a way into a layer; or a state to leave if it is active, else to enter."""


class StepContext(Context[Any]):
    """The `ctx` of plain functions among the steps. It serves one after another, until one needs a run."""

    __slots__ = ("_cause", "_made", "_plan")
    _cause: Any
    _made: Any
    """The run, once a step has needed one. `False` marks a context whose steps are over."""
    _plan: Any

    @property
    def transition(self) -> Transition | None:
        return self._cause[0]  # type: ignore[no-any-return]

    @property
    def message(self) -> Message | None:
        return self._cause[1]  # type: ignore[no-any-return]

    def _need_run(self) -> FunctionRun:
        if not self._made:
            # The game may have kept this context, and use it long after its step.
            context = self if self._made is None else None
            self._made = self._plan.new_run(self._scope)
            self._made.updated_in, self._made.context = self._scope.brain.passes, context
        return self._made  # type: ignore[no-any-return]

    if not TYPE_CHECKING:
        _run = property(_need_run)


def _finish(context: StepContext, result: object, error: BaseException | None = None) -> StepContext:
    """End a step that did more than return `None`, and return a context for the next."""
    run = context._need_run()
    if error is not None:
        run.fail(error)
    elif result is RUNNING or run.take_result(result) is RUNNING:
        run.stop(FINISHED)
    fresh = StepContext()
    fresh.agent, fresh._cause, fresh._scope, fresh._made = context.agent, context._cause, context._scope, None
    return fresh


def _without(states: tuple[object, ...], gone: object) -> tuple[object, ...]:
    return tuple([state for state in states if state is not gone])


_HELPERS = {"StepContext": StepContext, "finish": _finish, "run_step": run_step, "without": _without}
_HELPERS |= {"BaseException": BaseException, "TRANSITION": TRANSITION, "__builtins__": {}}


def compile_step(machine: MachinePlan, active: Active, job: Job, is_traced: bool) -> Callable[..., int]:
    writer = write_step(machine, active, job, is_traced)
    # A copy of the code, since CPython tunes code to the one namespace that it last ran in.
    function = types.FunctionType(_compiled(writer.source()).replace(), _HELPERS | writer.constants)
    function.cost = writer.cost  # type: ignore[attr-defined]
    return function


def step_source(machine: MachinePlan, active: Active, job: Job) -> str:
    """Return the function that `compile_step` makes for a brain that nobody watches, for a person to read."""
    return write_step(machine, active, job, False).source(has_comments=True)


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> types.CodeType:
    module = compile(source, "<cunning: step>", "exec")
    return next(each for each in module.co_consts if isinstance(each, types.CodeType))


def write_step(machine: MachinePlan, active: Active, job: Job, is_traced: bool) -> StepWriter:
    """Transitions become `step(machine, *messages)`, and the rest `step(machine, layer, cause, reason)`."""
    states = set(active) if isinstance(active, tuple) else {active, *active.ancestors()}
    writer = StepWriter(machine, states, is_traced=is_traced)
    if isinstance(job, Entrance):
        writer.begin_in(job.layer)
        operations = entries(job)
    elif isinstance(job, Vertex):
        writer.begin_in(job if job in states else job.parent)
        operations = exits(job, states) if job in states else enter(Entrance(job))
    else:
        writer.begin_transitions(job, None if isinstance(active, tuple) else active)
        operations = iter(step(states, job).operations)
    for operation in operations:
        writer.write(operation)
    writer.end_context()
    return writer


class StepWriter:
    def __init__(self, machine: MachinePlan, active: set[Vertex], *, is_traced: bool) -> None:
        self.machine = machine
        self.active = active
        self.is_traced = is_traced
        self.constants: dict[str, object] = {}
        self.cost = 0
        self._parameters = ""
        self._look_ups: list[str] = []
        """Finds the runs that are active at the start, before anything changes."""
        self._lines: list[tuple[str, str]] = []
        self._runs: dict[Vertex, str] = {machine.vertex: "machine"}
        self._anchor = machine.vertex
        self._spare: list[tuple[str, str]] = []
        """The runs of states that have exited, each with its layer's, for entered states to take over."""
        self._causes: dict[ResolvedTransition, str] = {}
        self._cause, self._reason = "cause", "reason"
        self._context_scope: str | None = None
        """Set while `context` is a live `StepContext`."""
        self._notes_progress = True
        self._leaf = ""

    def source(self, *, has_comments: bool = False) -> str:
        lines = [("brain = machine.brain", ""), *((line, "") for line in self._look_ups)]
        lines += [*self._lines, (f"return {self.cost}", "")]
        body = (f"\n    {line}  # {why}" if why and has_comments else f"\n    {line}" for line, why in lines)
        return f"def step(machine, {self._parameters}):{''.join(body)}"

    def begin_in(self, layer: Any) -> None:
        self._parameters, self._runs[layer], self._anchor = "layer, cause, reason", "layer", layer

    def begin_transitions(self, enabled: Sequence[Enabled], leaf: Vertex | None) -> None:
        self._parameters = ", ".join(f"message_{number}" for number in range(len(enabled)))
        self._reason = "TRANSITION"
        self._notes_progress = any(is_polled(each) and each.definition.done for each, _ in enabled)
        if leaf is not None:
            self._runs[leaf], self._anchor, self._leaf = "leaf", leaf, "leaf"
            self._look_ups.append("leaf = machine.leaf")
        for number, (transition, _) in enumerate(enabled):
            message, self._causes[transition] = f"message_{number}", f"cause_{number}"
            if is_polled(transition):
                self._add(f"cause_{number} = {self._name('shared_cause', (transition.as_written, None))}")
            else:
                self._add(f"cause_{number} = {self._name('transition', transition.as_written)}, {message}")
            about = f"transition={self._name('transition', transition)}, message={message} and {message}.name"
            self._note("transition", transition.source.definition.id, about)

    def write(self, operation: Operation) -> None:
        match operation:
            case Cause(transition):
                if self._cause != self._causes[transition]:
                    self.end_context()
                    self._cause = self._causes[transition]
            case Remember(layer):
                self._add(f"{self._run_of(layer)}.remember({self._name('leaves', operation)})")
            case ForgetPrevious(layer):
                self._add(f"{self._run_of(layer)}.forget_previous()")
            case Exit(state):
                self._exit(self.machine.states[state])
            case Do(ResolvedTransition() as transition, scope) if transition in self._causes:
                # The source keeps its own cause, if it stays active.
                plans, run = self.machine.actions[transition.original], self._run_of(scope)
                has_runs = not all(plan.plain_function for plan in plans)
                self._add(f"before, {run}.cause = {run}.cause, {self._cause}", when=has_runs)
                self._steps(plans, run)
                self._add(f"{run}.cause = before", when=has_runs)
            case Do(owner, scope):
                self._steps(self.machine.actions[owner], self._run_of(scope), sees_the_cause=False)
            case Enter():
                self._enter(operation)
            case Initial() | Resume():
                entrance = operation.choices[0] if isinstance(operation, Initial) else operation.entrance
                branch, layer_run = self._name("branch", operation), self._run_of(entrance.layer)
                self._leaf = ""
                why = f"{type(operation).__name__.lower()} in {entrance.layer.definition.id!r}"
                self._add(f"machine.take_branch({branch}, {layer_run}, {self._cause})", why)

    def _exit(self, plan: StatePlan) -> None:
        run, why = self._run_of(plan.vertex), f"exit {plan.id!r}"
        has_runs = plan.activity is not None or not all(each.plain_function for each in plan.exit)
        self._add(f"{run}.cause = {self._cause}", why, when=has_runs)
        if plan.activity is not None:
            self._add(f"if {run}.activity is not None:")
            self._add(f"    {run}.activity.stop({self._reason})")
            self._add(f"    {run}.activity = None")
        self._steps(plan.exit, run)
        parent: Any = plan.vertex.parent
        layer = self._run_of(parent)
        self._note("exit", plan.id)
        self._add(f"{run}.cached_context = None")
        rest = f"without({layer}.inside, {run})" if parent.definition.parallel else "()"
        self._add(f"{layer}.active = {rest}", why)
        self._spare.append((run, layer))

    def _enter(self, operation: Enter) -> None:
        plan, parent = self.machine.states[operation.state], cast(Vertex, operation.state.parent)
        layer, name, why = self._run_of(parent), self._name("state", plan), f"enter {plan.id!r}"
        run, old_layer = self._spare.pop() if self._spare else (f"entered_{len(self._lines)}", None)
        is_in_place = old_layer == layer and self._lines[-1][0] == f"{layer}.active = ()"
        if is_in_place:
            why = f"{self._lines[-1][1]}, {why}"
            del self._lines[-2:]
        if old_layer is None:
            self._add(f"{run} = {name}.new_run({layer})", why)
        else:
            self._add(f"{run}.plan = {name}", why)
            self._add(f"{run}.scope = {layer}", when=old_layer != layer)
            self._add(f"{run}.began = brain.now")
            self._add(f"{run}.outcome = {plan.outcome_at_entry}")
            self._add(f"{run}.pending = None")
        self._add(f"{run}.cause = {self._cause}")
        active = f"(*{layer}.inside, {run})" if parent.definition.parallel else run
        self._add(f"{layer}.active = {active}", when=not is_in_place)
        self._runs[plan.vertex] = run
        if not plan.vertex.children:
            self._add(f"machine.leaf = {run}", when=run != self._leaf)
            self._leaf = run
        self._add(f"{run}.note_as_latest()", when=operation.is_noted)
        self._note("enter", plan.id)
        self._steps(plan.enter, run)
        self._add(f"{run}.announce_done()", when=operation.is_done and self.machine.announces_done)

    def _steps(self, plans: Sequence[Plan], run: str, *, sees_the_cause: bool = True) -> None:
        self.cost += len(plans)
        for plan in plans:
            if plan.plain_function and sees_the_cause:
                self._call(plan, run)
            else:
                self._add(f"run_step({self._name('plan', plan)}, {run})", repr(plan.id))

    def _call(self, plan: Plan, run: str) -> None:
        """Call a function that has only literal arguments. It gets no run unless it asks for something."""
        if self._context_scope is None:
            self._add("context = StepContext()")
            self._add("context.agent = brain.owner.agent")
            self._add(f"context._cause = {self._cause}")
            self._add("context._made = None")
        self._add(f"context._scope = {run}", when=self._context_scope != run)
        self._context_scope = run
        self._add(f"context._plan = {self._name('plan', plan)}", repr(plan.id))
        if self.machine.definition is not self.machine.program.blueprint.root:
            self._add("if brain.yielding is not None:")
            self._add("    brain.yielding.make_way()")
        action = f"action={self._name('word', plan.kind)}" if self.is_traced else ""
        self._note("start", plan.id, action)
        self._add("try:")
        self._add(f"    result = {self._name('function', plan.plain_function)}(context)")
        self._add("    if result is not None or context._made is not None:")
        self._add("        context = finish(context, result)")
        self._add("    else:", when=self._notes_progress or self.is_traced)
        self._add(f"        brain.progress = {HAD_EFFECT}", when=self._notes_progress)
        self._note("stop", plan.id, f"{action}, status='SUCCEEDED', reason='FINISHED'", indent=8)
        self._add("except BaseException as error:")
        self._add("    context = finish(context, None, error)")

    def end_context(self) -> None:
        self._add("context._made = False", when=self._context_scope is not None)
        self._context_scope = None

    def _run_of(self, vertex: Vertex) -> str:
        if vertex not in self._runs:
            if vertex.contains(self._anchor):
                found = f"{self._run_of(child_toward(vertex, self._anchor))}.scope"
            else:
                layer = cast(Vertex, vertex.parent)
                # Ctrl-C may have left a parallel layer with only some of its regions.
                regions = [each for each in layer.children if each in self.active or layer not in self.active]
                index = regions.index(vertex) if layer.definition.parallel else 0
                found = f"{self._run_of(layer)}.inside[{index}]"
            self._runs[vertex] = f"active_{len(self._look_ups)}"
            self._look_ups.append(f"{self._runs[vertex]} = {found}")
        return self._runs[vertex]

    def _note(self, kind: str, owner: str, values: str = "", *, indent: int = 0) -> None:
        if self.is_traced:
            self._add(f"{' ' * indent}brain.note({kind!r}, {self._name('id', owner)}, {values})")

    def _name(self, kind: str, value: object) -> str:
        name = f"{kind}_{len(self.constants)}"
        self.constants[name] = value
        return name

    def _add(self, line: str, why: str = "", *, when: bool = True) -> None:
        if when:
            self._lines.append((line, why))
