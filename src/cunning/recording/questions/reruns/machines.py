"""One tick of a state machine, run again. It follows the recorded steps until a change leads elsewhere."""

import collections
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .... import model
from ....model.chart import ResolvedTransition, Vertex
from ....rules import steps, transitions
from ....rules.done import Outcome, done_events, outcome_of
from ....rules.locks import held_back_inside, own_lock
from ....rules.transitions import Enabled
from ..guards import is_due_on
from ..moment import Moment
from ..replay import NotRecorded
from ..wording import name_of
from .goal import Goal
from .record import Guard

_MOST_STEPS = 60


@dataclass
class _Entry:
    """A recorded message or step of the machine, from its first event to its last."""

    first: int
    last: int
    message: str | None = None
    is_raised: bool = False
    fired: set[ResolvedTransition | None] = field(default_factory=set)
    moves: list[tuple[str, Vertex]] = field(default_factory=list)
    """Its exits and entries."""


class StateGoal(Goal):
    effect = "is entered"

    def __init__(self, moment: Moment, state: Vertex) -> None:
        super().__init__(moment, state.definition, state.machine)
        self.state, self.root = state, moment.outline.vertices[state.machine.id]
        self.states = {v.definition.id: v for v in moment.outline.vertices.values() if v.machine is self.top}
        self.at_start = [self.states[id] for id in moment.active_at_start if id in self.states]
        if state in self.at_start:
            self.effect = "stays active"
        self.entries: list[_Entry] = []
        self.last_test = 0
        """The position of its last guard or step. Activities are updated after that."""
        self._read_entries()

    def _read_entries(self) -> None:
        """Take the machine's last run of the tick. If that began in it, the first entry is its start."""
        active, step, untested = set(self.at_start), None, 0
        for at, event in enumerate(self.record.events):
            kind, state = event["kind"], self.states.get(event["node"])
            if kind == "message" and (state or not event.get("raised")):
                self.entries.append(_Entry(at, at, event["name"], bool(event.get("raised"))))
                step = None
            elif state and kind == "transition":
                if step is None or step.last < at - 1 or step.moves:
                    self.entries.append(step := _Entry(at, at))
                step.fired.add(self.outline.transition(event))
                step.last = at
            elif state and kind == "enter":
                if step is None:
                    self.entries, self.at_start, self.first = [step := _Entry(untested, at)], [], untested
                active.add(state)
                step.moves.append((kind, state))
                step.last = at
            elif state and kind == "exit":
                active.discard(state)
                leaves = step and any(each and transitions.domain_of(each) for each in step.fired)
                if step and leaves and all(earlier == "exit" for earlier, _ in step.moves):
                    step.moves.append((kind, state))
                else:
                    step, untested = None, at + 1
            elif state and kind == "guard" and "transition" in event and event["part"] != "initial":
                step = None
            else:
                continue
            self.last_test = at

    def attempt(self) -> bool:
        record, frame = self.record, self.moment.frame
        self.script = collections.deque(self.entries)
        self.active = {state: record.before.get(state.definition.id, frame.now) for state in self.at_start}
        self.latched = set(self._latched_at_start)
        self.held = {self.outline.transition(e) for e in self._events_before if e["kind"] == "held"}
        self.firings = collections.Counter[ResolvedTransition]()
        self.raised: list[tuple[str, bool]] = []
        """Off the recorded course: each event, and whether it is sure to have been raised."""
        self.fresh: dict[Vertex, int] = {}
        """The states that were entered off the recorded course, each with the position then."""
        self.came_from: dict[Vertex, Vertex | None] = {}
        self.left: dict[Vertex, Vertex] = {}
        self.position = self.read_to = self.strayed_at = self.first
        self.is_late, self.steps = False, 0
        # A brain starts before its first tick's time is added.
        is_first = self.outline.blueprint.root.id not in record.before
        self.clock = self.moment.running.get(self.top.id, frame.now) if is_first else frame.now
        for activity in self._activities_with_effects:
            if self.has_changed_inside(activity, self.last_test):
                self._do([activity], is_sure=False)
        if self.raised:
            self._stray()
        if not self.at_start:
            self._step(())
            self._come_to_rest()
        self.clock = frame.now
        for entry in self.entries:
            if entry.message is not None and not entry.is_raised:
                self._deliver(entry, entry.message)
        self._update()
        # A turn of a turn-based game may update the machine again.
        while self.script and not self.has_strayed and self._update():
            pass
        if self.script or self.top.id not in self.moment.running:
            self._stray()
        return self.state in self.active

    @cached_property
    def _activities_with_effects(self) -> list[Any]:
        activities = filter(
            None,
            (getattr(each.definition, "do", None) for each in self.states.values() if not each.is_history),
        )
        return [
            do
            for do in activities
            if any(isinstance(n, model.Set | model.Raise) for n in self.outline.within(do))
        ]

    def leaves(self) -> list[Vertex]:
        return sorted((state for state in self.active if not state.children), key=lambda state: state.first)

    # The order of a tick.

    def _deliver(self, entry: _Entry, name: str) -> None:
        if not self.has_strayed and self.script[0] is entry:
            self.script.popleft()
        else:
            self._stray()
        self.position, self.read_to, self.is_late = entry.first, entry.first, False
        if self._has_raised_ahead() and self.script[0].is_raised:
            self._settle()
        while not self._take(name, yields=True):
            self._settle()
        if self.position > entry.first or self.fresh:
            self._come_to_rest()

    def _update(self) -> bool:
        """Tell whether any step was made."""
        before = self.steps
        self._skip_to_late()
        if self._poll(is_urgent=False) or self._has_raised_ahead() or self.raised:
            self._come_to_rest()
        return self.steps > before

    def _come_to_rest(self) -> None:
        self._settle()
        # Activities have now started, and one may have raised an event.
        if self._has_raised_ahead():
            self._skip_to_late()
            self._settle()

    def _settle(self) -> None:
        while True:
            if self._poll(is_urgent=True):
                continue
            if not self.has_strayed and self.script and self.script[0].is_raised:
                entry = self.script.popleft()
                self.position, self.read_to, self.is_late = entry.first, entry.first, False
                self._take(entry.message or "", yields=False)
            elif self.raised:
                name, is_sure = self.raised.pop(0)
                if (
                    is_sure
                    or not self._is_heard(name)
                    or self.guess(f"whether {name} is raised", (True, False), self.steps)
                ):
                    self._take(name, yields=False)
            else:
                return

    def _has_raised_ahead(self) -> bool:
        ahead = next((entry for entry in self.script if entry.message is not None), None)
        return not self.has_strayed and ahead is not None and ahead.is_raised

    def _skip_to_late(self) -> None:
        """Go past what the activities have done since the last step."""
        is_step_next = not self.has_strayed and self.script
        self.position = max(self.position + 1, self.script[0].first if is_step_next else self.last_test)
        self.is_late = True

    def _is_heard(self, name: str) -> bool:
        return any(transitions.listeners(leaf, name) for leaf in self.leaves())

    def _poll(self, *, is_urgent: bool) -> bool:
        found = (self._first_ready(transitions.ranked(leaf), is_urgent=is_urgent) for leaf in self.leaves())
        return self._fire(list(filter(None, found)))

    def _take(self, name: str, *, yields: bool) -> bool:
        """False means that polled transitions went first, and the message is still unused."""
        first_rival = functools.partial(self._first_ready, is_urgent=True) if yields else None
        listeners = (transitions.listeners(leaf, name) for leaf in self.leaves())
        answers = [transitions.offer(each, self._if_ready, first_rival) for each in listeners]
        if self._fire([rival for _, rival, _ in answers if rival]):
            return False
        self.latched.update(transition for _, _, latching in answers for transition in latching)
        self._fire([taker for taker, _, _ in answers if taker])
        return True

    # Which transitions are enabled.

    def _first_ready(self, among: Iterable[ResolvedTransition], *, is_urgent: bool) -> Enabled | None:
        for each in among:
            if transitions.is_polled(each):
                is_spent = self.firings[each.original] == transitions.most_firings(each)
                is_tried = not is_spent and (is_urgent or each in self.held or self._is_due(each))
            else:
                is_tried = each in self.latched
            if is_tried and (enabled := self._if_ready(each)):
                return enabled
        return None

    def _is_due(self, transition: ResolvedTransition) -> bool:
        try:
            return (rate := transitions.rate_of(transition)) is None or is_due_on(self.moment, rate)
        except NotRecorded as missing:
            return self.guess(str(missing), (True, False))

    def _if_ready(self, transition: ResolvedTransition) -> Enabled | None:
        written, source = transition.definition, transition.source
        if written.done:
            is_done, has_succeeded = outcome_of(source, self._own_outcome, lambda c, a, b: a if c else b)
            if not is_done or written.done not in (True, "succeeded" if has_succeeded else "failed"):
                return None
        parts = (part for part in ("after", "when") if getattr(written, part) is not None)
        if not all(self._holds(source, part, transition.key) for part in parts):
            return None
        enabled = Enabled(transition, transitions.domain_of(transition, self if self.has_strayed else None))
        layer = held_back_inside(enabled)
        if layer and any(self._is_locked(s) for s in self.active if s is not layer and layer.contains(s)):
            self.held.add(transition)
            return None
        return enabled

    def _holds(self, state: Vertex, part: str, key: str | None = None) -> bool:
        span = range(self.read_to, self.script[0].first if self.script else len(self.record.events))
        span = range(0) if self.has_strayed else span[::-1] if self.is_late else span
        began = self.active.get(state, self.moment.running.get(self.top.id, self.clock))
        return self.holds(Guard(state.definition.id, part, key), span, self.clock - began)

    def _is_off_record(self, state: Vertex) -> bool:
        """Tell whether the recording does not show what a state's activity had done by now."""
        id, since = state.definition.id, self.strayed_at
        was_left = self.has_strayed and any(
            (event["kind"], event["node"]) == ("exit", id)
            for event in self.record.events[since : self.position]
        )
        return state in self.fresh or was_left or self.has_changed_inside(state.definition.do, self.position)

    def _own_outcome(self, state: Vertex) -> Outcome:
        place = state.definition
        if state not in self.active or self.fresh.get(state) == self.position:
            outcome = True if state in self.active and place.do is None and not state.children else None
        elif place.do is None:
            outcome = None if state.children else True
        elif self._is_off_record(state):
            outcome = self.guess(f"whether {name_of(place)} is done", (None, True, False), self.position)
        else:
            outcome = self.outcome(place, self.position)
        return Outcome(outcome is not None, bool(outcome))

    def _is_locked(self, state: Vertex) -> bool:
        place = state.definition
        if own_lock(
            place, lambda: not self._own_outcome(state).is_done, lambda _: self._holds(state, "lock")
        ):
            return True
        if place.do is None or not self.locks_in(place.do) or self.fresh.get(state) == self.position:
            return False
        if self._is_off_record(state):
            return self.guess(f"whether {name_of(place)} is uninterruptible", (False, True), self.position)
        return self.has_a_lock_in_force(place.do, self.position)

    # Steps.

    def _fire(self, found: Sequence[Enabled]) -> bool:
        if not found:
            return False
        enabled = transitions.without_conflicts(found)
        for transition, _ in enabled:
            self.firings[transition.original] += 1
            self.latched.discard(transition)
        self._step(enabled)
        return True

    def _step(self, enabled: Sequence[Enabled]) -> None:
        """With no transitions, the machine starts."""
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise NotRecorded(f"what follows {_MOST_STEPS} transitions in one tick")
        entry = self.script[0] if self.script and not self.has_strayed else None
        if (
            entry is None
            or entry.message
            or entry.fired != {each.transition for each in enabled}
            or self._enters_otherwise(entry)
        ):
            self._stray()
            self._run(
                steps.step(self.active, enabled).operations
                if enabled
                else steps.entries(steps.Entrance(self.root))
            )
            return
        for kind, state in self.script.popleft().moves:
            (self._enter if kind == "enter" else self._exit)(state)
        self.position, self.read_to, self.is_late = entry.last + 1, entry.last + 1, False

    def _enters_otherwise(self, step: _Entry) -> bool:
        """Tell whether the change alters an `initial` choice or a condition within a recorded step."""
        return any(step.first <= each.at <= step.last and self.is_changed(each) for each in self.decisions)

    def _stray(self) -> None:
        if not self.has_strayed:
            self.has_strayed, self.strayed_at = True, self.position
            self.raised += [(entry.message or "", False) for entry in self.script if entry.is_raised]

    def _run(self, operations: Iterable[steps.Operation]) -> None:
        for operation in operations:
            match operation:
                case steps.Exit(state):
                    self._do(state.definition.exit)
                    self._exit(state)
                case steps.Do(owner):
                    self._do(owner.definition.do)
                case steps.Enter(state):
                    self._enter(state)
                    self._start(state, is_done=operation.is_done)
                case steps.Initial(choices):
                    guarded = (
                        e for e in choices[:-1] if e.choice and self._holds(e.layer, "initial", e.choice.key)
                    )
                    self._run(steps.entries(next(guarded, choices[-1])))
                case steps.Resume():
                    self._run(steps.entries(steps.resume(operation, self)))

    def _start(self, state: Vertex, *, is_done: bool) -> None:
        place = state.definition
        self.fresh[state] = self.position
        self._do(place.enter)
        if place.final:
            finals = {each for each in self.active if each.definition.final}
            self.raised += [(name, is_done and not finals - {state}) for name in done_events(state, finals)]
        if place.do is not None:
            self._do([place.do], is_sure=False)

    def _do(self, nodes: Any, *, is_sure: bool = True) -> None:
        for node in nodes or ():
            self.note_writes(node)
            raises = (each for each in self.outline.within(node) if isinstance(each, model.Raise))
            self.raised += [(each.name, is_sure and each is node) for each in raises]

    def _enter(self, state: Vertex) -> None:
        assert state.parent is not None
        self.active[state] = self.clock
        if self.left.get(state.parent) is not state:
            self.came_from[state.parent] = self.left.get(state.parent)
        if state is self.state:
            self.reach()

    def _exit(self, state: Vertex) -> None:
        assert state.parent is not None
        del self.active[state]
        if state is self.state:
            self.leave()
        self.fresh.pop(state, None)
        self.left[state.parent] = state
        self.left.pop(state, None)
        self.latched -= set(transitions.transitions_of(state))

    # What was remembered from before this tick.

    def left_in(self, layer: Vertex) -> Sequence[Vertex]:
        leaves = [
            (v,) for v in self.states.values() if layer.contains(v) and not (v.children or v.is_history)
        ]
        return self.guess(f"the history of {name_of(layer.definition)}", [(), *leaves], self.steps)

    def previous(self, layer: Vertex) -> Vertex | None:
        known = self.came_from[layer] if layer in self.came_from else self._came_from_at_start(layer)
        return known or self.guess("the previous state", [None, *layer.children], self.steps)

    def _came_from_at_start(self, layer: Vertex) -> Vertex | None:
        child = next((state for state in self.at_start if state.parent is layer), None)
        before = self.moment.previous
        entry = child and before and self.moment.at(before).entry(child.definition.id)
        fired = child and entry and entry.outline is self.outline and entry.cause("enter", child)
        if not (entry and fired) or entry.outline.domain(fired) is not layer:
            return None
        left = (self.states.get(event["node"]) for event in reversed(entry.events("exit")))
        return next((state for state in left if state and state.parent is layer and state is not child), None)

    @cached_property
    def _events_before(self) -> list[dict[str, Any]]:
        return self.moment.previous.events if self.moment.previous else []

    @cached_property
    def _latched_at_start(self) -> list[ResolvedTransition]:
        """A latched message shows in each poll, by its guards or its lock, or else as it is latched."""
        latched: dict[ResolvedTransition, bool] = {}
        for event in self._events_before:
            if "transition" in event and (each := self.outline.transition(event)) and each.definition.latch:
                latched[each] = event["kind"] != "transition"
            elif event["kind"] == "exit":
                latched = {
                    t: is_on for t, is_on in latched.items() if t.source.definition.id != event["node"]
                }
        return [transition for transition, is_on in latched.items() if is_on]
