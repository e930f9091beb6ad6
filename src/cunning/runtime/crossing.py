"""The way from one leaf to another, listed once for each transition that always takes the same way.

Following the list does what `StateRun.exit` and `LayerRun.enter` would, for a brain that is not traced.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from .ledger import HAD_EFFECT
from .plan import Plan
from .run import run_step
from .status import TRANSITION
from .step_context import StepContext

if TYPE_CHECKING:
    from ..model import Transition
    from .layer import LayerRun
    from .machine_plan import Cause, LayerPlan, Move, StatePlan
    from .state import StateRun

CALL: Final = 0
"""Call a step that is a plain function."""
REPLACE: Final = 1
"""Leave the state for a sibling, which takes over its run."""
DOWN: Final = 2
UP: Final = 3
END: Final = 4
"""Tell the state why it is being left, and stop its activity."""
RUN: Final = 5
"""Run any other step."""
RUN_AT_SOURCE: Final = 6

Leg: TypeAlias = tuple[int, Any, Any]
"""What to do, the plan to do it with, and the function to call, if any."""

_new: Callable[[type], Any] = object.__new__


class Crossing:
    __slots__ = ("ends_plainly", "is_passive", "legs", "steps", "transition")

    def __init__(
        self, left: "Sequence[StatePlan]", move: "Move | None", entered: "Sequence[StatePlan]"
    ) -> None:
        self.transition: Transition | None = move.cause[0] if move else None
        self.legs = tuple(_legs(left, move.steps if move else (), entered))
        self.steps = sum(kind in (CALL, RUN, RUN_AT_SOURCE) for kind, _, _ in self.legs)
        leaf = entered[-1]
        polls = any(each.is_polled or each.latch for each in leaf.ranked_moves)
        self.is_passive = not (polls or leaf.activity or leaf.has_outer_activity)
        """Whether the machine is at rest as soon as it has arrived."""
        is_plain = leaf.activity is None or leaf.activity.plain_function is not None
        self.ends_plainly = is_plain and not leaf.has_outer_activity
        """Whether all there is to start is one plain function, or nothing."""


def _legs(
    left: "Sequence[StatePlan]", between: Sequence[Plan], entered: "Sequence[StatePlan]"
) -> Iterator[Leg]:
    def steps(plans: Sequence[Plan]) -> Iterator[Leg]:
        return ((CALL if plan.plain_function else RUN, plan, plan.plain_function) for plan in plans)

    replaces = bool(left) and not between
    for state in left:
        if state.activity or not all(step.plain_function for step in state.exit):
            yield END, state, None
        yield from steps(state.exit)
        if not (replaces and state is left[-1]):
            yield UP, state, None
    yield from ((RUN_AT_SOURCE, step, None) for step in between)
    for state in entered:
        yield REPLACE if replaces and state is entered[0] else DOWN, state, None
        yield from steps(state.enter)


def crossing_of(
    domain: "LayerPlan", left: "Sequence[StatePlan]", move: "Move | None", entered: "Sequence[StatePlan]"
) -> Crossing | None:
    """Return `None` if guards or the past decide where it ends, or if it leaves something to remember."""
    if not entered or not entered[-1].is_leaf or entered[-1].is_final:
        return None
    if any(layer.tracks_previous for layer in (domain, *left, *entered)) or any(s.remembers for s in left):
        return None
    return Crossing(left, move, entered)


def cross(crossing: Crossing, start: "LayerRun[Any]", source: Any, cause: "Cause") -> "StateRun":
    """Follow a crossing from the active leaf, or from a machine that has none yet. Return the new leaf."""
    state: Any = start
    brain = start.brain
    context = None
    for kind, plan, function in crossing.legs:
        if function is not None:
            if context is None:
                context = StepContext()
                context.brain = brain
                context.agent = brain.agent
                context._cause = cause
                context._made = None
                context._is_over = False
            context._scope = state
            context._plan = plan
            try:
                result = function(context)
                if result is None and context._made is None:
                    brain._progress = HAD_EFFECT
                    continue
                context._finish(result)
            except BaseException as error:
                context._need_run().fail(error)
            context = None
        elif kind <= DOWN:
            if kind == DOWN:
                layer, state = state, _new(plan.run_type)
                state.scope = layer
                state.brain = brain
                state.machine = layer.machine
                state.inside = ()
                state.activity = None
                layer.inside = (state,)
            state.plan = plan
            state.began = brain.now
            state.cause = cause
            state.outcome = plan.outcome_at_entry
            state._context = state.latched = state.delays = None
        elif kind == UP:
            state._context = None
            state = state.scope
            state.inside = ()
        elif kind == END:
            state.cause = cause
            if state.activity is not None:
                state.activity.stop_untraced(TRANSITION)
                state.activity = None
        elif kind == RUN:
            run_step(plan, state)
        else:
            before, source.cause = source.cause, cause
            run_step(plan, source)
            source.cause = before
    if context is not None:
        context._is_over = True
    return state  # type: ignore[no-any-return]
