"""A machine's search for a transition to fire, made again."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ....decisions.timing import is_due, share_of
from ....decisions.transitions import triggers
from ....model import State
from ....model.chart import ResolvedTransition
from ....model.definition import term_of
from ....rules.transitions import domain_of, matches, ranked, rate_of
from ..guards import reads_of
from ..moment import Event, Moment, Outline
from ..replay import NotRecorded, Replay, ReplayScope
from .editions import Difference, Editions, Unknown, digest

_OWN_READS = ("elapsed", "after")
"""These mean something else for each state."""


class Heard(NamedTuple):
    """A message, and the guards that were tested for it."""

    name: str
    is_raised: bool
    guards: list[Event]


@dataclasses.dataclass(slots=True)
class Polling:
    """One active leaf, from the start of a tick or its entry, until it is left or the tick ends."""

    node: str
    moment: Moment
    is_settling: bool
    running: Mapping[str, float]
    outcomes: Mapping[str, bool | None]
    """How each activity that is not running last ended. `None` if that was in this tick."""
    latched: frozenset[tuple[str, str]]
    fired_before: tuple[tuple[str, str], ...] = ()
    heard: list[Heard] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    """The guards that were tested, and the transitions that were held."""
    fired: ResolvedTransition | None = None

    def judge(self, editions: Editions) -> Difference | None:
        recorded, edited = editions.once(_ways_out, self.node)
        if recorded is edited:
            return None
        old, new = (_Again(self, editions, recorded, ways).fired() for ways in (recorded, edited))
        if old[0] is not self.fired:
            raise Unknown(f"the transitions of {self.node} could not be replayed")
        before, after = (
            self._outcome(edge) + (f" ahead of {kept}" if kept else "") for edge, kept in (old, new)
        )
        return None if before == after else Difference(before, after)

    def _outcome(self, edge: ResolvedTransition | None) -> str:
        if edge is None:
            return f"staying in {self.node}"
        if not edge.targets and not edge.returns:
            return f"a transition within {edge.source.definition.path}"
        return edge.targets_in_words


class _Way:
    """An edge, with each of its triggers as a replay."""

    def __init__(self, edge: ResolvedTransition) -> None:
        self.edge = edge
        self.source: str = edge.source.definition.id
        self.key = (self.source, edge.key)
        self.route = route_of(edge)
        self.transition = transition = edge.definition
        self.rate = digest(rate_of(edge))
        parts = [word for word in ("done", "after", "when") if getattr(transition, word) is not None]
        self.digests = {part: digest((part, getattr(transition, part))) for part in parts}

    @cached_property
    def replays(self) -> dict[str, Replay]:
        return dict(zip(self.digests, map(Replay.of, triggers(self.edge)), strict=True))

    @cached_property
    def is_due(self) -> Replay | None:
        return None if (rate := rate_of(self.edge)) is None else Replay.of(is_due(rate))


class _Ways:
    def __init__(self, outline: Outline, leaf: str) -> None:
        self.outline = outline
        self.chart = outline.charts[leaf]
        self.all = [_Way(edge) for edge in ranked(outline.vertices[leaf])]
        self.by_key = {way.key: way for way in self.all}
        self.locks = {
            id: lock
            for id, node in outline.nodes.items()
            if (lock := getattr(node, "uninterruptible", False))
        }
        self.lock_digest = digest(tuple(self.locks.items()))
        self.digest = [(w.key, w.rate, digest(w.transition), w.edge.targets_in_words) for w in self.all]

    @cached_property
    def lock_replays(self) -> dict[str, Replay]:
        return {id: Replay.of(term_of(lock)) for id, lock in self.locks.items() if lock is not True}


def _ways_out(editions: Editions, leaf: str) -> tuple[_Ways, _Ways]:
    """Return a leaf's transitions as recorded and as edited, which are one object if they are alike."""
    editions.counterpart(leaf)
    old, new = _Ways(editions.recorded, leaf), _Ways(editions.edited, leaf)
    return old, old if (old.digest, old.lock_digest) == (new.digest, new.lock_digest) else new


class _Again:
    def __init__(self, polling: Polling, editions: Editions, recorded: _Ways, ways: _Ways) -> None:
        self.polling = polling
        self.editions = editions
        self.recorded = recorded
        self.ways = ways

    def fired(self) -> tuple[ResolvedTransition | None, str | None]:
        """Return the transition, and the message that yielded to it and goes on to the new state."""
        polling, ways = self.polling, self.ways.all
        if polling.is_settling and (edge := self.polled(ways, is_urgent=True)):
            return edge, None
        for name, is_raised, guards in polling.heard:
            for index, way in enumerate(ways):
                if any(matches(on, name) for on in way.transition.on) and self.fires(way, guards):
                    rival = None if is_raised else self.polled(ways[:index], is_urgent=True)
                    return (rival, name) if rival else (way.edge, None)
        return None if polling.is_settling else self.polled(ways, is_urgent=False), None

    def polled(self, ways: list[_Way], *, is_urgent: bool) -> ResolvedTransition | None:
        polling = self.polling
        for way in ways:
            if way.transition.on:
                is_tried = way.transition.latch and way.key in polling.latched
            else:
                is_spent = polling.fired_before.count(way.route) >= self.ways.chart.machine.refire
                is_tried = not is_spent and (is_urgent or self.is_due(way))
            if is_tried and self.fires(way, polling.events):
                return way.edge
        return None

    def is_due(self, way: _Way) -> bool:
        if way.is_due is None:
            return True
        before = self.recorded.by_key.get(way.key)
        if before is not None and before.rate == way.rate:
            for event in self.polling.events:
                if event.get("part") == "due" and (event["node"], event["transition"]) == way.key:
                    return bool(event["value"])
        frame = self.polling.moment.frame
        clock = {"fact:tick": frame.brain_tick + frame.offset, "fact:share": share_of(frame.offset)}
        return bool(way.is_due.run(_Asking(self, way.edge.source, (), clock)))

    def fires(self, way: _Way, events: list[Event]) -> bool:
        tests: list[Callable[[], object]] = [
            *(lambda part=part: self.holds(way, part, events) for part in way.digests),
            lambda: not self.is_held(way),
        ]
        missing = None
        for test in tests:
            try:
                if not test():
                    return False
            except NotRecorded as error:
                missing = error
        if missing is not None:
            raise missing
        return True

    def holds(self, way: _Way, part: str, events: list[Event]) -> bool:
        for event in reversed(events):
            if event.get("part") == part and event["node"] == way.source:
                before = self.recorded.by_key.get((way.source, event["transition"]))
                if before is not None and before.digests.get(part) == way.digests[part]:
                    return bool(event["value"])
        return bool(way.replays[part].run(_Asking(self, way.edge.source, events)))

    def is_held(self, way: _Way) -> bool:
        polling, edge, outline = self.polling, way.edge, self.ways.outline
        if way.transition.force or not self.ways.locks or not (edge.targets or edge.returns):
            return False
        if self.ways.lock_digest == self.recorded.lock_digest:
            if any(e["kind"] == "held" and (e["node"], e["transition"]) == way.key for e in polling.events):
                return True
            fired = polling.fired
            if fired and route_of(fired) == way.route and not fired.definition.force:
                return False
        layer = domain_of(edge)
        exited = [child.definition for child in layer.children] if layer else []
        return any(
            self.is_locked(id)
            for id in self.ways.locks
            if id in polling.running
            and any(around is state for around in outline.lineage(id) for state in exited)
        )

    def is_locked(self, id: str) -> bool:
        outline = self.ways.outline
        holder = outline.nodes[id]
        if not isinstance(holder, State) and holder.do.id not in self.polling.running:
            return False
        if holder.uninterruptible is True:
            return not isinstance(holder, State) or self.outcome(holder) is None
        tests = [event for event in self.polling.moment.events("guard", node=id) if event["part"] == "lock"]
        return bool(self.ways.lock_replays[id].run(_Asking(self, holder, tests)))

    def outcome(self, state: Any) -> bool | None:
        polling, activity = self.polling, self.editions.recorded.nodes.get(state.id, state).do
        if activity is None:
            return None if state.states else True
        if polling.running.get(state.id) == polling.moment.frame.now and polling.is_settling:
            return None
        if activity.id in polling.running and polling.outcomes.get(activity.id, False) is not None:
            return None
        if polling.outcomes.get(activity.id) is None:
            raise NotRecorded(f"whether {state.path} was done")
        return polling.outcomes[activity.id]


def route_of(edge: ResolvedTransition) -> tuple[str, str]:
    """Name a transition in a way that both editions share, and all the states that `any` gives it to."""
    owner = edge.source if edge.original in edge.source.own else edge.source.parent
    return owner.definition.id if owner else "", edge.key


class _Asking(ReplayScope):
    """Stands in for the run of a state."""

    def __init__(
        self, again: _Again, place: Any, events: Iterable[Event], clock: Mapping[str, Any] | None = None
    ) -> None:
        polling = again.polling
        self.again = again
        self.state = getattr(place, "definition", place)
        frame, began = polling.moment.frame, polling.running.get(self.state.id)
        super().__init__(
            {
                **again.editions.new_entries,
                **polling.moment.steady_values,
                "now": frame.now,
                "dt": frame.dt,
                **(clock or {}),
                **({} if began is None else {"elapsed": frame.now - began}),
                **{name: value for name, value in reads_of(events).items() if name not in _OWN_READS},
            }
        )

    @property
    def outcome(self) -> bool | None:
        return self.again.outcome(self.state)

    def layer_outcome(self) -> bool | None:
        own, running, nodes = self.outcome, self.again.polling.running, self.again.ways.outline.nodes
        inside = (nodes.get(id) for id in running if id.startswith(f"{self.state.id}/"))
        if own is None and any(getattr(state, "final", False) for state in inside):
            raise NotRecorded(f"whether {self.state.path} was done")
        return own
