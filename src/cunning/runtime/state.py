"""An active state, and what a decision asks about it."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from ..model.chart import Edge, Vertex, domain_of
from ..model.machine import Transition
from . import trace
from .history import resolve_histories
from .layer import NO_CAUSE, LayerRun
from .machine_plan import Cause, Move, StatePlan
from .messages import Message
from .run import Run, lock_holder
from .status import TRANSITION, StopReason
from .trace import DEBUG

Firing: TypeAlias = "tuple[StateRun, Move, Message | None, LayerRun[Any] | None]"
"""A transition that may fire now: its source, move and message, and the layer whose children it exits."""


class StateRun(LayerRun[StatePlan]):
    __slots__ = ("activity", "cause", "delays", "latched", "machine", "outcome")
    saved: ClassVar[dict[str, Any]] = {"outcome": bool | None}
    scope: LayerRun[Any]

    def __init__(self, plan: StatePlan, scope: LayerRun[Any]) -> None:
        self.plan = plan
        self.scope = scope
        self.brain = brain = scope.brain
        self.began = brain.now
        self._context = None
        self.machine = scope.machine
        self.inside = ()
        self.cause = NO_CAUSE
        self.activity: Run[Any] | None = None
        self.outcome = plan.outcome_at_entry
        """Whether its activity succeeded, once it has ended."""
        self.latched: dict[str, Message] | None = None
        self.delays: dict[str, float] | None = None

    @property
    def transition(self) -> Transition | None:
        return self.cause[0]

    @property
    def message(self) -> Message | None:
        return self.cause[1]

    def exit(self, reason: StopReason, cause: Cause) -> None:
        plan, layer = self.plan, self.scope
        self.cause = cause
        if self.inside:
            if plan.remembers or plan.tracks_previous:
                self.leave_a_memory()
            self.exit_children(reason, cause)
        if self.activity is not None:
            self.activity.stop(reason)
            self.activity = None
        if plan.exit:
            self.run_steps(plan.exit)
        layer.inside = () if len(layer.inside) == 1 else _without(layer.inside, self)
        self._context = None

    def stop(self, reason: StopReason) -> None:
        self.exit(reason, self.machine.outer_cause() if reason is TRANSITION else NO_CAUSE)

    def announce_done(self) -> None:
        """Raise SCXML's `done.state.*` events for the layers that this final state completes."""
        if not self.plan.machine.announces_done or not isinstance(layer := self.scope, StateRun):
            return
        self.raise_event(Message(f"done.state.{layer.plan.definition.name}"))
        around = layer.scope
        while isinstance(around, StateRun) and around.plan.is_parallel and around.is_in_final_state():
            self.raise_event(Message(f"done.state.{around.plan.definition.name}"))
            around = around.scope

    def children(self) -> Sequence[Run[Any]]:
        return self.inside if self.activity is None else (self.activity, *self.inside)

    def holds_a_lock(self) -> bool:
        lock = self.plan.lock
        return bool(lock and (self.outcome is None if lock is True else lock(self)))

    def is_locked(self) -> bool:
        if self.holds_a_lock() or (self.activity is not None and self.activity.is_locked()):
            return True
        return _any_is_locked(self.inside)

    def layer_outcome(self) -> bool | None:
        return self.outcome if self.outcome is not None else self.outcome_of_children()

    def drawn_delay(self, edge: Edge) -> float:
        key = f"{edge.route.key}: {edge.triggers_in_words}"
        self.delays = self.delays or {}
        if key not in self.delays:
            self.delays[key] = self.plan.moves[edge].delay(self)
        return self.delays[key]

    def admit(self, edge: Edge) -> "Firing | None":
        """Decide on a polled edge whose triggers hold."""
        ledger = self.brain._ledger
        if (
            ledger is not None
            and ledger.fired
            and ledger.fired.get(edge.route, 0) >= self.plan.machine.refire
        ):
            return None
        firing = self.unless_locked(self.plan.moves[edge], None)
        if firing is None:
            self.machine.keep_polling(edge)
        return firing

    def release(self, edge: Edge) -> "Firing | None":
        message = self.latched.get(edge.route.key) if self.latched else None
        return None if message is None else self.try_message(self.plan.moves[edge], message)

    def try_message(self, move: Move, message: Message) -> "Firing | None":
        if move.triggers_hold is not None:
            cause, self.cause = self.cause, (self.cause[0], message)
            holds = move.triggers_hold(self)
            self.cause = cause
            if not holds:
                return None
        return self.unless_locked(move, message)

    def unless_locked(self, move: Move, message: Message | None) -> "Firing | None":
        vertex = self.domain_when_looking_back(move) if move.looks_back else move.domain
        if vertex is None:
            return self, move, message, None
        domain: Any = self
        while domain.plan.vertex is not vertex:
            domain = domain.scope
        if self.plan.program.has_locks and not move.force and _any_is_locked(domain.inside):
            if self.brain._traces(DEBUG):
                by, name = lock_holder(domain.inside), message and message.name
                trace.event(self.brain, "held", self.plan.id, edge=move.edge, by=by, message=name)
            return None
        return self, move, message, domain

    def domain_when_looking_back(self, move: Move) -> Vertex | None:
        if move.route.returns:
            return self.plan.vertex.parent
        targets = resolve_histories(self.brain, self.plan.machine, move.route.targets, [])
        return domain_of(self.plan.vertex, targets, internal=move.route.transition.internal)

    def snapshot(self) -> dict[str, Any]:
        transition, activity = self.transition, self.plan.activity
        return {
            **super().snapshot(),
            "activity": None if activity is None or self.outcome is None else activity.fingerprint,
            "transition": None if transition is None else list(transition._address),
            "message": self.message,
            "latched": self.latched or {},
            "delays": self.delays or {},
        }

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        plan = self.plan
        self.adopt_states(children)
        self.activity = next((run for run in children if not isinstance(run, StateRun)), None)
        if plan.activity is None:
            self.outcome = True if plan.is_leaf else None
        else:
            has_ended = self.activity is None and state["activity"] == plan.activity.fingerprint
            self.outcome = state["outcome"] if has_ended else None
        messages = [*state["latched"].values(), *filter(None, [state["message"]])]
        if not all(isinstance(message, Message) for message in messages):
            raise TypeError(f"{plan.id} holds something that is no message")
        edge = state["transition"] and plan.program.edge_at(*state["transition"])
        self.cause = (edge.as_written if edge else None, state["message"])
        self.latched = dict(state["latched"]) or None
        self.delays = {key: float(seconds) for key, seconds in state["delays"].items()} or None


def _any_is_locked(states: tuple[StateRun, ...]) -> bool:
    return any(map(StateRun.is_locked, states))


def _without(states: tuple[StateRun, ...], gone: StateRun) -> tuple[StateRun, ...]:
    return tuple(state for state in states if state is not gone)
