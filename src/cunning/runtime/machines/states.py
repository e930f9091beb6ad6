"""An active state, and what a machine and a state with children share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from ...model import Transition
from ...model.chart import ResolvedTransition, Vertex
from ...rules.done import done_events, is_in_final_state
from ...rules.history import previous_after_entering
from ...rules.locks import ADVICE_ON_DROPS, held_back_inside
from ...rules.steps import Entrance, Remember
from ...rules.transitions import Enabled, domain_of
from ..core import trace
from ..core.messages import Message
from ..core.rest import Rest
from ..core.run import Run, Saved, Scope, lock_holder
from ..core.status import TRANSITION, StopReason
from .compiler import Active, Job
from .plan import LayerPlan, StatePlan, TransitionPlan

if TYPE_CHECKING:
    from .machine import MachineRun


StateCause: TypeAlias = tuple[Transition | None, Message | None]
"""What brought a state about, or is ending it."""
NO_CAUSE: StateCause = (None, None)

Ready: TypeAlias = "tuple[Enabled, TransitionPlan, StateRun, Message | None]"
"""A transition that may fire now, with the run of its source and the message that it takes."""

LayerPlanType = TypeVar("LayerPlanType", bound=LayerPlan)


class LayerRun(Scope[LayerPlanType]):
    """A machine or a state, with its active children in written order."""

    __slots__ = ("active",)
    active: StateRun | tuple[StateRun, ...]
    """An only child may stand bare, since tuples would be a tenth of a brain's size."""

    @property
    def inside(self) -> tuple[StateRun, ...]:
        return self.active if isinstance(self.active, tuple) else (self.active,)

    @property
    def machine(self) -> MachineRun:
        raise NotImplementedError

    def children(self) -> Sequence[Run[Any]]:
        return self.inside

    def states(self) -> Iterator[StateRun]:
        """Yield the active states inside, in written order."""
        pending = list(self.inside[::-1])
        while pending:
            state = pending.pop()
            yield state
            pending += state.inside[::-1]

    def leave(self, reason: StopReason) -> None:
        """Exit, for a reason that lies outside the machine."""
        cause = self.machine.outer_cause() if reason is TRANSITION else NO_CAUSE
        active = (self.plan.vertex, *[state.plan.vertex for state in self.states()])
        self._run_step(active, self.plan.vertex, cause, reason)

    def enter(self, job: Entrance | Vertex, cause: StateCause) -> None:
        """Enter children: by an entrance of this layer, or one region."""
        self._run_step((), job, cause, None)

    def _run_step(self, active: Active, job: Job, cause: StateCause, reason: StopReason | None) -> None:
        tick = self.brain.open_tick()
        cost = self.plan.machine.steps[active, job, self.brain.traces()](self.machine, self, cause, reason)
        tick.steps += cost

    def enter_what_is_missing(self) -> None:
        """After a reload, enter the initial state of a layer whose child is gone, and any new region."""
        kept, vertex = self.inside, self.plan.vertex
        if vertex.definition.parallel:
            for region in vertex.children:
                if not any(state.plan.vertex is region for state in kept):
                    self.enter(region, NO_CAUSE)
            self.adopt_states(self.inside)
        elif vertex.children and not kept:
            self.enter(Entrance(vertex, resumes=False), NO_CAUSE)
        for state in kept:
            state.enter_what_is_missing()

    def remember(self, note: Remember) -> None:
        if note.forgets_when_done and is_in_final_state(note.layer, self.ended_finals()):
            self.brain.forget("history", self.plan.id)
        else:
            self.brain.remember("history", self.plan.id, [leaf.definition.path for leaf in note.leaves])

    def forget_previous(self) -> None:
        self.brain.forget("previous", self.plan.id)

    def ended_finals(self) -> set[Vertex]:
        return {each.plan.vertex for each in self.states() if each.plan.is_final and each.outcome is not None}

    def outcome_of_children(self) -> bool | None:
        if not self.plan.definition.parallel:
            return self.inside[0].outcome if self.inside and self.inside[0].plan.is_final else None
        outcomes = [region.layer_outcome() for region in self.inside]
        return None if None in outcomes or not outcomes else all(outcomes)

    def adopt_states(self, children: Sequence[Any]) -> None:
        states = [run for run in children if isinstance(run, StateRun)]
        self.active = tuple(sorted(states, key=lambda run: run.plan.vertex.first))


class Pending(NamedTuple):
    """What a state holds for its transitions during one stay. Most have none."""

    latched: dict[str, Message]
    delays: dict[str, float]


class StateRun(LayerRun[StatePlan]):
    __slots__ = ("activity", "cause", "outcome", "pending")
    saved = (Saved("outcome", "outcome", bool | None),)
    scope: LayerRun[Any]

    def set_up(self) -> None:
        self.cached_context = None
        self.active = ()
        self.cause = NO_CAUSE
        self.activity: Run[Any] | None = None
        self.outcome = self.plan.outcome_at_entry
        """Whether its activity succeeded, once it has ended."""
        self.pending: Pending | None = None

    @property
    def machine(self) -> MachineRun:
        return self.scope.machine

    @property
    def transition(self) -> Transition | None:
        return self.cause[0]

    @property
    def message(self) -> Message | None:
        return self.cause[1]

    def stop(self, reason: StopReason) -> None:
        self.leave(reason)

    def children(self) -> Sequence[Run[Any]]:
        return self.inside if self.activity is None else (self.activity, *self.inside)

    def turn_marks(self) -> object:
        return self.outcome

    def note_as_latest(self) -> None:
        layer, name = self.scope.plan.id, self.plan.definition.name
        previous, latest = self.brain.recall("previous", layer, ("", ""))
        self.brain.remember("previous", layer, [previous_after_entering(name, previous, latest), name])

    def announce_done(self) -> None:
        for name in done_events(self.plan.vertex, self.machine.ended_finals()):
            self.raise_event(Message(name))

    def holds_a_lock(self) -> bool:
        return self.plan.holds_lock(self, is_unfinished=self.outcome is None)

    def is_locked(self) -> bool:
        if self.holds_a_lock() or (self.activity is not None and self.activity.is_locked()):
            return True
        return any(map(StateRun.is_locked, self.inside))

    def open_pending(self) -> Pending:
        self.pending = self.pending or Pending({}, {})
        return self.pending

    def only_waits(self, transition: ResolvedTransition, rest: Rest) -> bool:
        """Tell whether polling a transition of its own ends, for now, before anything asks the game."""
        written, plan, pending = transition.definition, self.plan.transitions[transition], self.pending
        if written.latch:
            return pending is None or transition.key not in pending.latched
        if plan.rate is not None:
            return rest.end_when_due(plan.rate, self.brain)
        if written.done:
            outcome = self.layer_outcome() if self.plan.vertex.children else self.outcome
            if outcome is None or written.done == ("failed" if outcome else "succeeded"):
                return True
        delay = pending.delays.get(plan.delay_key) if pending and plan.delay_key else plan.fixed_delay
        if not isinstance(delay, int | float):
            return False
        rest.end_at(self.began + delay)
        return self.brain.now < rest.until

    # Compiled decisions call the next four.

    def layer_outcome(self) -> bool | None:
        return self.outcome if self.outcome is not None else self.outcome_of_children()

    def drawn_delay(self, transition: ResolvedTransition) -> float:
        plan, delays = self.plan.transitions[transition], self.open_pending().delays
        if plan.delay_key not in delays:
            delays[plan.delay_key] = plan.delay(self)
        return delays[plan.delay_key]

    def admit(self, transition: ResolvedTransition) -> Ready | None:
        """Decide on a polled transition whose triggers hold."""
        plan, tick = self.plan.transitions[transition], self.brain.tick
        if tick is not None and tick.fired and tick.fired.get(plan.original, 0) >= plan.most_firings:
            return None
        ready = self.unless_held(plan, None)
        if ready is None:
            self.machine.keep_polling(transition)
        return ready

    def release(self, transition: ResolvedTransition) -> Ready | None:
        message = self.pending.latched.get(transition.key) if self.pending else None
        return None if message is None else self.try_message(transition, message)

    def try_message(
        self, transition: ResolvedTransition, message: Message, held: list[ResolvedTransition] | None = None
    ) -> Ready | None:
        """If only a lock stops the transition, it is added to `held`."""
        plan = self.plan.transitions[transition]
        if plan.triggers_hold is not None:
            cause, self.cause = self.cause, (self.cause[0], message)
            holds = plan.triggers_hold(self)
            self.cause = cause
            if not holds:
                return None
        ready = self.unless_held(plan, message)
        if ready is None and held is not None:
            held.append(transition)
        return ready

    def warn_of_drop(self, transition: ResolvedTransition, message: Message) -> None:
        brain, key = (
            self.brain,
            ("dropped", transition.original.source.definition.id, transition.original.key),
        )
        # A tool's brain, which logs no errors, is given made-up messages.
        is_news = brain.archetype._logs_errors and key not in brain.archetype._warned
        if is_news and transition.definition._overlooks_locks:
            by = lock_holder(self.around(domain_of(transition, self.machine) or self.plan.vertex).inside)
            what = f"{transition.source.definition.path} -> {transition.targets_in_words}"
            sentence = f"the lock of {by} held back {what}, so the message {message.name} was dropped"
            trace.warn_once(brain, key, f"{sentence}; {ADVICE_ON_DROPS}")

    def unless_held(self, plan: TransitionPlan, message: Message | None) -> Ready | None:
        transition = plan.transition
        enabled = plan.enabled or Enabled(transition, domain_of(transition, self.machine))
        if self.plan.program.has_locks and (layer := held_back_inside(enabled)):
            inside = self.around(layer).inside
            if any(map(StateRun.is_locked, inside)):
                if self.brain.traces():
                    by, name = lock_holder(inside), message and message.name
                    self.brain.note("held", self.plan.id, transition=transition, by=by, message=name)
                return None
        return enabled, plan, self, message

    def around(self, vertex: Vertex) -> Any:
        """Return the run of this state, or of a layer around it."""
        run: Any = self
        while run.plan.vertex is not vertex:
            run = run.scope
        return run

    def snapshot(self) -> dict[str, Any]:
        transition, activity, pending = self.transition, self.plan.activity, self.pending or Pending({}, {})
        return {
            **super().snapshot(),
            "activity": None if activity is None or self.outcome is None else activity.fingerprint,
            "transition": None if transition is None else list(transition._address),
            "message": self.message,
            "latched": pending.latched,
            "delays": pending.delays,
        }

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        plan = self.plan
        self.adopt_states(children)
        self.activity = next((run for run in children if not isinstance(run, StateRun)), None)
        has_ended = plan.activity and self.activity is None and state["activity"] == plan.activity.fingerprint
        self.outcome = state["outcome"] if has_ended else plan.outcome_at_entry
        messages = [*state["latched"].values(), *filter(None, [state["message"]])]
        if not all(isinstance(message, Message) for message in messages):
            raise TypeError(f"{plan.id} holds something that is no message")
        transition = state["transition"] and plan.program.transition_at(*state["transition"])
        self.cause = (transition.as_written if transition else None, state["message"])
        pending = Pending(dict(state["latched"]), {key: float(each) for key, each in state["delays"].items()})
        self.pending = pending if any(pending) else None
