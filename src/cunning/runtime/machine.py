"""A running state machine: choosing transitions, firing them, and settling."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ..model.chart import Edge, Vertex
from . import trace
from .crossing import Crossing, cross
from .function_run import started_plainly
from .history import previous_sibling, resolve_histories
from .layer import NO_CAUSE, LayerRun
from .ledger import HOLD_ALL, HOLD_UPDATES, MOVED_ON, STEPS_UNWATCHED, Ledger
from .listening import Missed, latch, select
from .machine_plan import Cause, MachinePlan, Move
from .messages import Message
from .run import Run, Scope
from .state import Firing, StateRun
from .status import FAILED, FINISHED, RUNNING, SUCCEEDED, TRANSITION, Status, StopReason
from .trace import DEBUG


class MachineRun(LayerRun[MachinePlan]):
    """A machine with one active leaf. `RegionsRun` adds parallel states."""

    __slots__ = ("carries_on", "held", "innermost", "is_unsettled", "quick", "raised", "since", "status")
    plan_type = MachinePlan
    state_run_type = StateRun
    saved: ClassVar[dict[str, Any]] = {"is_unsettled": bool, "carries_on": int}

    innermost: StateRun
    """The leaf that was entered last."""

    def __init__(self, plan: MachinePlan, scope: Scope[Any]) -> None:
        self.plan = plan
        self.scope = scope
        self.brain = brain = scope.brain
        self.began = brain.now
        self._context = None
        self.inside = ()
        self.quick: StateRun | None = None
        """The active leaf, while polling it and updating its activity is all that a tick has to do."""
        self.held: tuple[Edge, ...] = ()
        self.raised: list[Message] | None = None
        self.is_unsettled = True
        self.carries_on = 0
        """Where among the states a command ended the last turn."""
        self.since = brain._deliveries
        self.status = RUNNING

    @property
    def machine(self) -> "MachineRun":  # type: ignore[override]
        return self

    def start(self) -> Status:
        brain, entry = self.brain, self.plan.entry
        ledger = brain._open_ledger()
        if entry is None or brain._yielding is not None or brain._traces(DEBUG):
            self.enter_children((), self.outer_cause(), [])
        else:
            ledger.steps += entry.steps
            self.innermost = cross(entry, self, None, self.outer_cause())
        self.come_to_rest()
        return RUNNING if self.status is RUNNING else self.finish()

    def update(self) -> Status:
        leaf = self.quick
        if leaf is None:
            self.decide()
            return self.update_activities()
        plan = leaf.plan
        if plan.is_passive:
            return RUNNING
        # CPython 3.11 calls a function held in an attribute faster by way of a local.
        poll = plan.poll
        if (firing := poll(leaf, None)) is not None:
            self.fire_alone(firing, leaf)
            leaf = self.quick
            if leaf is None or self.brain._hold:
                return self.update_activities()
            plan = leaf.plan
        activity: Any = leaf.activity
        if activity is None:
            return RUNNING
        function, current = plan.plain_activity, self.brain._pass
        if function is None or activity.has_ending or activity.updated_in == current:
            status: Status = activity.update()
        else:
            # As `FunctionRun.update` would, to save a call in the commonest tick of all.
            activity.updated_in = current
            try:
                if (result := function(activity.context)) is RUNNING:
                    return RUNNING
            except BaseException as error:
                status = activity.fail(error)
            else:
                status = activity.take_result(result)
        if status is RUNNING:
            return RUNNING
        self.end_activity(leaf, status)
        return RUNNING if self.status is RUNNING else self.finish()

    def fire_alone(self, firing: Firing, leaf: StateRun) -> None:
        """Fire and come to rest. Take the usual case here: the tick's first event, on a listed way."""
        source, move, message, _ = firing
        brain, crossing = self.brain, leaf.plan.crossings[move]
        traces = brain._traces
        if crossing is None or message or brain._ledger or brain._yielding or traces(DEBUG):
            self.fire(firing)
            self.come_to_rest()
            return
        ledger = brain._ledger = Ledger()
        ledger.steps, ledger.fired = 1 + crossing.steps, {move.route: 1}
        brain._progress |= move.progress
        self.is_unsettled = True
        self.rest_in(cross(crossing, leaf, source, move.cause), crossing)

    def rest_in(self, leaf: StateRun, crossing: Crossing) -> None:
        """Come to rest after a crossing. Take the usual case here: nothing more fires."""
        brain, plan = self.brain, leaf.plan
        self.innermost = leaf
        if not crossing.ends_plainly or brain._hold or self.raised or brain._yielding or self.held:
            self.come_to_rest()
            return
        poll = plan.poll
        if (firing := poll(leaf, True)) is not None or brain._hold:
            if firing is not None:
                self.fire(firing)
            self.come_to_rest()
            return
        if plan.activity is not None:
            leaf.activity = started_plainly(plan.activity, leaf)
        self.is_unsettled, self.quick = False, None if self.held else leaf

    def update_activities(self) -> Status:
        brain, first = self.brain, self.carries_on
        if first:
            self.carries_on = 0
            brain._progress |= MOVED_ON
            self.take_stock()
        for state in self.working_states():
            if state.activity is None or state.plan.vertex.first < first:
                continue
            if brain._hold >= HOLD_UPDATES:
                self.carries_on, self.quick = state.plan.vertex.first, None
                break
            if (status := state.activity.update()) is not RUNNING:
                self.end_activity(state, status)
        return RUNNING if self.status is RUNNING else self.finish()

    def hear(self, message: Message) -> Status:
        """Take the usual cases here: at rest, a message that surely fires or surely does not."""
        brain, leaf = self.brain, self.quick
        if leaf is None or self.since >= brain._deliveries:
            return self.hear_in_full(message)
        reaction = leaf.plan.reactions.get(message.name)
        if reaction is None:
            reaction = leaf.plan.reaction_to(message.name)
        if reaction is False:
            return RUNNING if leaf.activity is None else self.pass_on(message)
        if (
            reaction is True
            or brain._is_hearing_aloud
            or (brain._ledger is not None and brain._ledger.steps >= STEPS_UNWATCHED)
            or (self.plan.program.has_locks and self.is_locked())
        ):
            return self.hear_in_full(message)
        self.is_unsettled, self.quick = True, None
        leaf = self.innermost = cross(reaction, leaf, None, (reaction.transition, message))
        if reaction.is_passive and brain._ledger is None and not self.raised and brain._on_change is None:
            self.is_unsettled, self.quick = False, leaf
            return RUNNING
        brain._open_ledger().steps += 1 + reaction.steps
        self.rest_in(leaf, reaction)
        return self.pass_on(message)

    def hear_in_full(self, message: Message) -> Status:
        if self.since < self.brain._deliveries:
            if self.is_unsettled:
                self.settle()
                self.is_unsettled = True
            self.offer(message)
            if self.is_unsettled:
                self.come_to_rest()
        return self.pass_on(message)

    def pass_on(self, message: Message) -> Status:
        for state in self.working_states():
            if self.brain._hold == HOLD_ALL:
                break
            if state.activity is not None and (status := state.activity.hear(message)) is not RUNNING:
                self.end_activity(state, status)
        return RUNNING if self.status is RUNNING else self.finish()

    def stop(self, reason: StopReason) -> None:
        self.brain._open_ledger()
        self.leave_a_memory()
        self.exit_children(reason, self.outer_cause() if reason is TRANSITION else NO_CAUSE)
        self.quick = self.innermost = self._context = None  # type: ignore[assignment]

    def finish(self) -> Status:
        """A root machine stays in its final state. Any other leaves it."""
        if self.plan is not self.plan.program.root:
            self.stop(FINISHED)
        return self.status

    def outer_cause(self) -> Cause:
        return self.scope.transition, self.scope.message

    def raise_event(self, event: Message) -> None:
        self.raised = self.raised or []
        self.raised.append(event)
        self.is_unsettled, self.quick = True, None

    def keep_polling(self, edge: Edge) -> None:
        if edge.rate is not None and edge not in self.held:
            self.held += (edge,)
            self.quick = None

    def working_states(self) -> Sequence[StateRun]:
        """Return the active states that may have an activity, in written order."""
        leaf = self.innermost
        return list(self.states()) if leaf.plan.has_outer_activity else (leaf,)

    def decide(self) -> None:
        was_holding = self.held
        if not self.is_unsettled:
            self.fire_polled(was_holding)
        if self.is_unsettled:
            self.come_to_rest()
        elif was_holding:
            self.take_stock()

    def fire_polled(self, urgent: object) -> bool:
        """Fire what holds now, if anything. `urgent` is the edges to poll out of turn, or `True` for all."""
        self.held = ()
        leaf = self.innermost
        firing = leaf.plan.poll(leaf, urgent)
        return firing is not None and self.fire(firing)

    def offer(self, message: Message) -> None:
        """Fire a message's transition, after any polled ones that outrank it and hold now."""
        while not self.take(message, yields=self.brain._hold < HOLD_UPDATES):
            self.settle()
            self.is_unsettled = True

    def take(self, message: Message, *, yields: bool) -> bool:
        """Fire a message's transition. False means that a polled one went first, and it is still unused."""
        missed: Missed = []
        firing, rival = select(self.innermost, message, missed, yields)
        if rival is not None:
            return not self.fire(rival)
        if missed:
            latch(missed, message)
        if firing is not None:
            self.fire(firing)
        return True

    def come_to_rest(self) -> None:
        """Settle, and only then start activities, so that a state passed through never starts its own."""
        self.settle()
        while not self.is_unsettled and self.start_activities():
            self.settle()
        self.take_stock()

    def settle(self) -> None:
        brain = self.brain
        while brain._hold < HOLD_UPDATES:
            if self.plan.is_polled and self.fire_polled(True):
                continue
            if not self.raised or brain._open_ledger().is_exhausted:
                self.is_unsettled, self.raised = False, None
                return
            event = self.raised.pop(0)
            if brain._traces(DEBUG):
                trace.message(brain, self.plan.id, event, raised=True)
            self.take(event, yields=False)

    def fire(self, firing: Firing) -> bool:
        """Exit, run the transition's steps, and enter. False means that the tick has run out of steps."""
        cause = self.begin_firing(firing)
        if cause is None:
            return False
        source, move, _, domain = firing
        brain, leaf = self.brain, self.innermost
        crossing = leaf.plan.crossings[move]
        if crossing is not None and brain._yielding is None and not brain._traces(DEBUG):
            brain._ledger.steps += crossing.steps  # type: ignore[union-attr]
            self.innermost = cross(crossing, leaf, source, cause)
            return True
        if domain is not None:
            domain.inside[0].exit(TRANSITION, cause)
        if move.steps:
            run_transition_steps(source, move, cause)
        if domain is not None:
            self.enter_targets(move, domain, cause)
        return True

    def begin_firing(self, firing: Firing) -> Cause | None:
        source, move, message, _ = firing
        brain = self.brain
        ledger = brain._ledger or brain._open_ledger()
        if ledger.steps < STEPS_UNWATCHED:
            ledger.steps += 1
        elif not ledger.take_steps(source.plan.id):
            return None
        self.is_unsettled = True
        brain._progress |= move.progress
        if brain._traces(DEBUG):
            trace.event(brain, "transition", source.plan.id, edge=move.edge, message=message and message.name)
        if message is not None:
            if source.latched:
                source.latched.pop(move.route.key, None)
            return move.cause[0], message
        if ledger.fired is None:
            ledger.fired = {move.route: 1}
        else:
            ledger.fired[move.route] = ledger.fired.get(move.route, 0) + 1
        return move.cause

    def enter_targets(self, move: Move, domain: LayerRun[Any], cause: Cause) -> None:
        if move.path is not None:
            if move.entered is None:
                move.entered = [self.plan.state(vertex) for vertex in move.path]
            for plan in move.entered:
                domain = domain.enter(plan, cause)
            if not domain.plan.is_leaf:
                domain.enter_children((), cause, [])
            return
        defaulted: list[Vertex] = []
        if move.route.returns:
            targets = previous_sibling(self.brain, domain.plan.vertex)
        else:
            targets = resolve_histories(self.brain, self.plan, move.route.targets, defaulted)
            # As in SCXML, a history's steps run only if its layer is being entered.
            defaulted = [history for history in defaulted if history.parent is not domain.plan.vertex]
        domain.enter_children(targets, cause, defaulted, resumes=False)

    def start_activities(self) -> bool:
        """Start those that are due, and tell whether one of them raised an event."""
        for state in self.working_states():
            plan = state.plan.activity
            if plan is not None and state.activity is None and state.outcome is None:
                brain = self.brain
                if brain._hold:
                    self.is_unsettled = True
                    return False
                if plan.plain_function and brain._yielding is None and not brain._traces(DEBUG):
                    state.activity = started_plainly(plan, state)
                    continue
                activity = state.activity = plan.run_type(plan, state)
                if (status := activity.start()) is not RUNNING:
                    self.end_activity(state, status)
        return self.is_unsettled

    def end_activity(self, state: StateRun, status: Status) -> None:
        state.activity, state.outcome = None, status is SUCCEEDED
        self.brain._progress |= MOVED_ON
        if state.plan.is_final:
            state.announce_done()
        if self.plan.can_finish:
            self.take_stock()

    def take_stock(self) -> None:
        if self.plan.can_finish:
            outcome = None if self.is_unsettled else self.outcome_of_children()
            self.status = RUNNING if outcome is None else SUCCEEDED if outcome else FAILED
        is_calm = self.status is RUNNING and not (self.is_unsettled or self.held or self.carries_on)
        self.quick = self.innermost if is_calm and not self.innermost.plan.has_outer_activity else None

    def snapshot(self) -> dict[str, Any]:
        held = [list(edge.as_written._address) for edge in self.held]
        return {**super().snapshot(), "held": held, "raised": self.raised or []}

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
        self.adopt_states(children)
        self.held = tuple(edge for address in state["held"] if (edge := self.plan.program.edge_at(*address)))
        if not all(isinstance(event, Message) for event in state["raised"]):
            raise TypeError(f"{self.plan.id} holds something that is no message")
        self.raised = list(state["raised"]) or None
        self.status = RUNNING

    def mend(self) -> None:
        before = list(self.states())
        self.enter_what_is_missing()
        *_, self.innermost = self.states()
        idle = (s for s in before if s.plan.activity is not None and s.activity is None and s.outcome is None)
        if list(self.states()) != before or (not self.is_unsettled and any(idle)):
            self.is_unsettled = True
            self.come_to_rest()
        self.take_stock()


def run_transition_steps(source: StateRun, move: Move, cause: Cause) -> None:
    before, source.cause = source.cause, cause
    source.run_steps(move.steps)
    source.cause = before
