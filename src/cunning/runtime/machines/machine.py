"""A running state machine: asking which transitions are enabled, running their step, and settling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...model.chart import ResolvedTransition, Vertex
from ...rules.steps import Initial, Resume, resume
from ...rules.transitions import Enabled, offer, rate_of, without_conflicts
from ..core import trace
from ..core.messages import Message
from ..core.rest import Rest
from ..core.run import Run, Saved, first_in_turn, turn_ends_at
from ..core.state import MOVED_ON, STEPS_UNWATCHED
from ..core.status import FAILED, FINISHED, RUNNING, SUCCEEDED, Status, StopReason
from .plan import UNSURE, MachinePlan
from .states import NO_CAUSE, LayerRun, Ready, StateCause, StateRun


class MachineRun(LayerRun[MachinePlan]):
    __slots__ = ("fast_leaf", "held", "is_unsettled", "leaf", "raised", "resume_at", "since", "status")
    plan_type = MachinePlan
    state_run_type = StateRun
    saved = (Saved("is_unsettled", "is_unsettled", bool), Saved("carries_on", "resume_at", int))

    leaf: StateRun
    """The leaf that was entered last."""

    def set_up(self) -> None:
        self.cached_context = None
        self.active = ()
        self.fast_leaf: StateRun | None = None
        """The active leaf, while polling it and updating its activity is all that a tick has to do."""
        self.held: tuple[ResolvedTransition, ...] = ()
        """Transitions that a lock has held back, which are polled whatever their rate says."""
        self.raised: list[Message] | None = None
        self.is_unsettled = True
        self.resume_at = 0
        self.since = self.brain.deliveries
        self.status = RUNNING

    @property
    def machine(self) -> MachineRun:
        return self

    def start(self) -> Status:
        self.enter(self.plan.entrance, self.outer_cause())
        self.come_to_rest()
        return RUNNING if self.status is RUNNING else self.finish()

    def update(self) -> Status:
        leaf = self.fast_leaf
        if leaf is None:
            self.decide()
            return RUNNING if self.brain.rest.polls and self.activities_rest() else self.update_activities()
        # CPython 3.11 calls a function held in an attribute faster by way of a local.
        poll = leaf.plan.poll
        if poll is not None and (ready := poll(leaf, None)) is not None:
            self.fire(ready)
            self.come_to_rest()
            leaf = self.fast_leaf
            if leaf is None or self.brain.hold:
                return self.update_activities()
        activity: Any = leaf.activity
        if activity is None:
            return RUNNING
        function = leaf.plan.plain_activity
        if function is None or activity.has_ending:
            if self.brain.rest.polls and self.activities_rest():
                return RUNNING
            status: Status = activity.update()
        else:
            # As `FunctionRun.update` would, to save a call in the commonest tick of all.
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

    def update_activities(self) -> Status:
        if first := first_in_turn(self):
            self.refresh_status()
        for state in self.working_states():
            if state.activity is None or state.plan.vertex.first < first:
                continue
            if turn_ends_at(self, state.plan.vertex.first):
                self.fast_leaf = None
                break
            if (status := state.activity.update()) is not RUNNING:
                self.end_activity(state, status)
        return RUNNING if self.status is RUNNING else self.finish()

    def can_rest(self, rest: Rest) -> bool:
        if self.is_unsettled or self.held or self.resume_at or self.status is not RUNNING:
            return False
        has_activities = False
        for state in self.working_states():
            if state.activity is not None:
                if not state.activity.can_rest(rest):
                    return False
                has_activities = True
        limits = rest.until, rest.until_pass
        if self.transitions_only_wait(rest):
            return True
        rest.until, rest.until_pass = limits
        rest.polls = has_activities and self.plan is self.plan.program.root
        return rest.polls

    def transitions_only_wait(self, rest: Rest) -> bool:
        for leaf in self.leaves():
            for transition in leaf.plan.polled:
                if not leaf.around(transition.source).only_waits(transition, rest):
                    return False
        return True

    def activities_rest(self) -> bool:
        if self.brain.rest.holds(self.brain):
            return True
        self.brain.end_rest()
        return False

    def on_message(self, message: Message) -> Status:
        """At rest, most messages surely fire one transition or surely fire none, which one look-up tells."""
        brain, leaf = self.brain, self.fast_leaf
        if self.since >= brain.deliveries:
            return self.pass_on(message)
        if leaf is None:
            return self.offer(message)
        if brain.untraced_in == brain.passes:
            step = leaf.plan.reactions[message.name]
        else:
            step = leaf.plan.traced_reactions[message.name]
        if step is None:
            return RUNNING if leaf.activity is None else self.pass_on(message)
        if step is UNSURE or brain.tick is not None or (brain.program.has_locks and self.is_locked()):
            return self.offer(message)
        cost = step(self, message)
        leaf = self.fast_leaf = self.leaf
        if leaf.plan.is_passive and brain.tick is None and brain.on_change is None:
            return RUNNING
        brain.open_tick().steps += 1 + cost
        self.is_unsettled = True
        self.come_to_rest()
        return self.pass_on(message)

    def pass_on(self, message: Message) -> Status:
        for state in self.working_states():
            activity = state.activity
            if activity and self.may_deliver() and (status := activity.on_message(message)) is not RUNNING:
                self.end_activity(state, status)
        return RUNNING if self.status is RUNNING else self.finish()

    def stop(self, reason: StopReason) -> None:
        self.leave(reason)
        self.fast_leaf = self.leaf = self.cached_context = None  # type: ignore[assignment]

    def finish(self) -> Status:
        """A root machine stays in its final state. Any other leaves it."""
        if self.plan is not self.plan.program.root:
            self.stop(FINISHED)
        return self.status

    def outer_cause(self) -> StateCause:
        cause = self.scope.transition, self.scope.message
        return cause if any(cause) else NO_CAUSE

    def raise_event(self, event: Message) -> None:
        self.brain.open_tick()
        self.raised = self.raised or []
        self.raised.append(event)
        self.is_unsettled, self.fast_leaf = True, None

    def keep_polling(self, transition: ResolvedTransition) -> None:
        if rate_of(transition) is not None and transition not in self.held:
            self.held += (transition,)
            self.fast_leaf = None

    def leaves(self) -> Sequence[StateRun]:
        return [each for each in self.states() if not each.active] if self.plan.has_regions else (self.leaf,)

    def working_states(self) -> Sequence[StateRun]:
        """Return the active states that may have an activity, in written order."""
        if self.plan.has_regions:
            return list(self.states())
        state: Any = self.leaf
        states: tuple[StateRun, ...] = (state,)
        while state.plan.has_outer_activity:
            state = state.scope
            if state.plan.activity is not None:
                states = (state,) + states  # noqa: RUF005, since unpacking would build a list first
        return states

    def decide(self) -> None:
        was_holding = self.held
        if not self.is_unsettled:
            self.fire_polled(was_holding)
        if self.is_unsettled:
            self.come_to_rest()
        elif was_holding:
            self.refresh_status()

    def fire_polled(self, urgent: object) -> bool:
        """Fire what holds now, if anything. `urgent` is the transitions to poll out of turn, or `True`."""
        self.held = found = ()
        for leaf in self.leaves() if self.plan.has_regions else (self.leaf,):
            poll = leaf.plan.poll
            if poll is not None and (ready := poll(leaf, urgent)) is not None:
                found += (ready,)  # type: ignore[assignment]
        return self.fire(*found) if found else False

    def offer(self, message: Message) -> Status:
        """Fire a message's transition, after any polled ones that outrank it and hold now."""
        if self.is_unsettled:
            self.settle()
            self.is_unsettled = True
        while not self.take(message, yields=self.may_update()):
            self.settle()
            self.is_unsettled = True
        if self.is_unsettled:
            self.come_to_rest()
        return self.pass_on(message)

    def take(self, message: Message, *, yields: bool) -> bool:
        """Fire a message's transitions. False means that polled ones went first, and it is still unused."""
        leaves = self.leaves()
        answers = [_offer_to(leaf, message, yields=yields) for leaf in leaves]
        if rivals := [rival for _, rival, _ in answers if rival is not None]:
            return not self.fire(*rivals)
        for leaf, (_, _, latching) in zip(leaves, answers, strict=True):
            for transition in latching:
                source = leaf.around(transition.source)
                source.open_pending().latched[transition.key] = message
                self.brain.note("latched", source.plan.id, transition=transition, message=message.name)
        if takers := [taker for taker, _, _ in answers if taker is not None]:
            self.fire(*takers)
        return True

    def come_to_rest(self) -> None:
        """Settle, and only then start activities, so that a state passed through never starts its own."""
        self.settle()
        while not self.is_unsettled and self.start_activities():
            self.settle()
        self.refresh_status()

    def settle(self) -> None:
        brain = self.brain
        while not brain.hold or self.may_update():
            if self.fire_polled(True):
                continue
            if not self.raised or brain.open_tick().is_exhausted:
                self.is_unsettled, self.raised = False, None
                return
            event = self.raised.pop(0)
            trace.message(brain, self.plan.id, event, raised=True)
            self.take(event, yields=False)

    def fire(self, *found: Ready) -> bool:
        """Run the step of some transitions. False means that the tick has run out of steps."""
        if len(found) > 1:
            by_transition = {ready[0]: ready for ready in reversed(found)}
            found = tuple(by_transition[each] for each in without_conflicts(ready[0] for ready in found))
        brain = self.brain
        tick = brain.tick or brain.open_tick()
        firing: tuple[Enabled, ...] = ()
        messages: tuple[Message | None, ...] = ()
        for enabled, plan, source, message in found:
            if tick.steps < STEPS_UNWATCHED:
                tick.steps += 1
            elif not tick.take_step(source.plan.id):
                break
            firing += (enabled,)
            messages += (message,)
            brain.progress |= plan.progress
            if message is None:
                fired = tick.fired = tick.fired or {}
                fired[plan.original] = fired.get(plan.original, 0) + 1
            elif source.pending is not None:
                source.pending.latched.pop(plan.transition.key, None)
        if not firing:
            return False
        self.is_unsettled = True
        active = self.exiting(found) if self.plan.has_regions else self.leaf.plan.vertex
        is_traced = brain.untraced_in != brain.passes and brain.traces()
        cost = self.plan.steps[active, firing, is_traced](self, *messages)
        tick.steps += cost
        return True

    def exiting(self, found: Sequence[Ready]) -> tuple[Vertex, ...]:
        """Return only the states that matter to a step, so that other regions do not multiply the steps."""
        domains = [source.around(enabled.domain) for enabled, _, source, _ in found if enabled.domain]
        return tuple([state.plan.vertex for domain in domains for state in domain.states()])

    def take_branch(self, branch: Initial | Resume, layer: LayerRun[Any], cause: StateCause) -> None:
        if isinstance(branch, Resume):
            entrance = resume(branch, self)
        else:
            guards = self.plan.initial_guards
            open_choices = (e for e in branch.choices[:-1] if e.choice and guards[e.choice](layer))
            entrance = next(open_choices, branch.choices[-1])
        layer.enter(entrance, cause)

    def left_in(self, layer: Vertex) -> Sequence[Vertex]:
        """History is kept by paths, so that it outlives a reload. A removed state means its parent."""
        by_path, found = self.plan.by_path, []
        for left in self.brain.recall("history", layer.definition.id, ()):
            path = left
            while path and path not in by_path:
                path = path.rpartition("/")[0]
            found.append(by_path.get(path))
        return [vertex for vertex in found if vertex and vertex is not layer and layer.contains(vertex)]

    def previous(self, layer: Vertex) -> Vertex | None:
        sibling = layer.by_name.get(self.brain.recall("previous", layer.definition.id, ("",))[0])
        return None if sibling is None or sibling.is_history else sibling

    def start_activities(self) -> bool:
        """Start those that are due, and tell whether one of them raised an event."""
        for state in self.working_states():
            plan = state.plan.activity
            if plan is not None and state.activity is None and state.outcome is None:
                activity = state.activity = plan.new_child(state)
                if activity is None:
                    self.is_unsettled = True
                    return False
                if (status := activity.start()) is not RUNNING:
                    self.end_activity(state, status)
        return self.is_unsettled

    def end_activity(self, state: StateRun, status: Status) -> None:
        state.activity, state.outcome = None, status is SUCCEEDED
        self.brain.progress |= MOVED_ON
        if state.plan.is_final and self.plan.announces_done:
            state.announce_done()
        if self.plan.can_finish or state is not self.leaf:
            self.refresh_status()

    def refresh_status(self) -> None:
        plan = self.plan
        if plan.can_finish:
            outcome = None if self.is_unsettled else self.outcome_of_children()
            self.status = RUNNING if outcome is None else SUCCEEDED if outcome else FAILED
        is_busy = self.is_unsettled or self.held or self.resume_at or self.status is not RUNNING
        state: Any = None if is_busy or plan.has_regions else self.leaf
        self.fast_leaf = state
        while state is not None and state.plan.has_outer_activity:
            state = state.scope
            if state.activity is not None:
                self.fast_leaf = None

    def snapshot(self) -> dict[str, Any]:
        held = [list(transition.as_written._address) for transition in self.held]
        return {**super().snapshot(), "held": held, "raised": self.raised or []}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        self.adopt_states(children)
        self.held = tuple(filter(None, (self.plan.program.transition_at(*each) for each in state["held"])))
        if not all(isinstance(event, Message) for event in state["raised"]):
            raise TypeError(f"{self.plan.id} holds something that is no message")
        self.raised = list(state["raised"]) or None
        self.status = RUNNING

    def repair(self) -> None:
        before = list(self.states())
        self.enter_what_is_missing()
        *_, self.leaf = self.states()
        idle = (s for s in before if s.plan.activity is not None and s.activity is None and s.outcome is None)
        if list(self.states()) != before or (not self.is_unsettled and any(idle)):
            self.is_unsettled = True
            self.come_to_rest()
        self.refresh_status()


def _offer_to(
    leaf: StateRun, message: Message, *, yields: bool
) -> tuple[Ready | None, Ready | None, list[ResolvedTransition]]:
    held: list[ResolvedTransition] = []

    def try_message(transition: ResolvedTransition) -> Ready | None:
        return leaf.around(transition.source).try_message(transition, message, held)  # type: ignore[no-any-return]

    def first_rival(rivals: tuple[ResolvedTransition, ...]) -> Ready | None:
        ready = leaf.plan.poll and leaf.plan.poll(leaf, True)
        return ready if ready and ready[0].transition in rivals else None

    answer = offer(leaf.plan.listeners[message.name], try_message, first_rival if yields else None)
    if held and not any(answer):
        for transition in held:
            leaf.warn_of_drop(transition, message)
    return answer
