"""What a recording says of one tick, by the position of each event in it."""

import functools
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from .... import model
from ....decisions.transitions import triggers
from ....model.definition import term_of
from ....rules.timers import TOLERANCE
from ....rules.transitions import transitions_of
from ...frames import Event
from ...outline import Outline
from ..guards import reads_of
from ..moment import Moment
from ..replay import NotRecorded, Override, Replay, ReplayScope
from ..scoring_passes import ScoringPass
from ..wording import name_of

OWN_READ = re.compile(r"^(elapsed|after)$|\b(random\(|message\b|target\b)")
"""Matches the reads that mean something else in each guard."""
_PASSING_READ = re.compile(r"\bis_(in|free)\(")
ENDED = {"SUCCEEDED": True, "FAILED": False}


class Guard(NamedTuple):
    """A guard, as its events name it."""

    node: str
    part: str
    transition: str | None = None

    @classmethod
    def of(cls, event: Event) -> "Guard":
        return cls(event["node"], event["part"], event.get("transition"))


@functools.lru_cache(maxsize=4096)
def guard_replay(outline: Outline, guard: Guard) -> Replay:
    node = outline.nodes[guard.node]
    if guard.transition is None:
        return Replay.of(term_of(node.uninterruptible if guard.part == "lock" else node.when))
    vertex = outline.vertices[guard.node]
    among = vertex.initial if guard.part == "initial" else transitions_of(vertex)
    transition = next(each for each in among if each.key == guard.transition)
    if guard.part == "after":
        return Replay.of(triggers(transition)[bool(transition.definition.done)])
    return Replay.of(term_of(transition.definition.when))


class RecordedDecision(NamedTuple):
    """A guard or a scoring pass."""

    at: int
    event: Event
    reads: dict[str, Any]
    differs: Callable[[Override], bool]
    """Whether it comes out otherwise with a change, or may."""


class TickRecord:
    def __init__(self, moment: Moment) -> None:
        self.moment, self.outline, self.events = moment, moment.outline, moment.frame.events
        self.before = moment.previous.running if moment.previous else {}
        self.outcome = functools.cache(self._outcome)

    @cached_property
    def is_one_tick(self) -> bool:
        """Whether the frame holds a tick and no control call, and what was running before it is known."""
        moment, frame = self.moment, self.moment.frame
        is_new = all(began >= frame.now - frame.dt - TOLERANCE for began in frame.running.values())
        # A reload between ticks goes with the next one, and so comes before any decision.
        calls = (event for event in moment.events("control") if not event["text"].startswith("reloading"))
        return (is_new or moment.previous is not None) and not any(calls)

    @cached_property
    def passing(self) -> set[str]:
        """The blackboard entries that may have changed within the tick."""
        moment, nodes = self.moment, self.outline.nodes
        sets = (nodes.get(event["node"]) for event in moment.events("end"))
        written = {key for node in sets if isinstance(node, model.Set) for key in node.values}
        return written | (moment.frame.blackboard.keys() - moment.steady_values.keys())

    @cached_property
    def values(self) -> dict[str, Any]:
        """What any guard would have read, at any time in the tick."""
        frame = self.moment.frame
        known = {"now": frame.now, "dt": frame.dt} | reads_of(self.events) | self.moment.steady_values
        return {
            name: value
            for name, value in known.items()
            if not (mentions(name, self.passing) or OWN_READ.search(name) or _PASSING_READ.search(name))
        }

    @cached_property
    def decisions(self) -> list[RecordedDecision]:
        found = []
        alike: dict[object, Callable[[Override], bool]] = {}
        for at, event in enumerate(self.events):
            node = self.outline.nodes.get(event["node"])
            if event["kind"] == "scored" and isinstance(node, model.Utility):
                scoring = ScoringPass(self.moment, node, at)
                found.append(RecordedDecision(at, event, scoring.all_reads, scoring.differs))
            elif event["kind"] == "guard" and event.get("reads") and node is not None:
                # A guard that is tested again over the same values is one question.
                differs = alike.setdefault((Guard.of(event), repr(event["reads"])), self._differs(event))
                found.append(RecordedDecision(at, event, event["reads"], differs))
        return found

    def _differs(self, event: Event) -> Callable[[Override], bool]:
        replay, scope = guard_replay(self.outline, Guard.of(event)), ReplayScope(self.values | event["reads"])
        scope.target = event["node"]

        def differs(change: Override) -> bool:
            scope.override = change
            try:
                return bool(replay.run(scope)) is not event["value"]
            except NotRecorded:
                return True

        return differs

    def decisions_ahead_of(self, node: Any, first: int, last: int) -> Iterator[RecordedDecision]:
        """Yield those that could keep a node from deciding: all before `first`, and others' up to `last`."""
        for decision in self.decisions:
            is_inside = self.outline.is_inside(decision.event["node"], node)
            if decision.at < (first if is_inside else last) and not self._is_apart(decision.event, node):
                yield decision

    def _is_apart(self, event: Event, node: Any) -> bool:
        """Tell whether a decision stays in another region of a parallel layer, which shares nothing."""
        transition = self.outline.transition(event)
        domain = transition and self.outline.domain({**event, "kind": "transition"})
        theirs = self.outline.lineage(domain.definition.id if domain else event["node"])
        pairs = zip(theirs, self.outline.lineage(node.id), strict=False)
        split = next((depth for depth, (one, other) in enumerate(pairs) if one is not other), 0)
        if not split or not getattr(theirs[split - 1], "parallel", False):
            return False
        ties = model.Set | model.Raise | model.Claim | model.Invite | model.Accept
        is_plain = not any(
            isinstance(each, ties) or getattr(each, "final", False)
            for each in self.outline.within(theirs[split])
        )
        return is_plain and not any(map(_PASSING_READ.search, reads_of(self.events)))

    def what_follows(self, decision: RecordedDecision) -> str:
        """Name what is unknown once a decision comes out otherwise."""
        node, transition = self.outline.nodes[decision.event["node"]], self.outline.transition(decision.event)
        part = {"lock": "the lock of ", "initial": "the initial state of "}.get(
            decision.event.get("part", ""), ""
        )
        arrow = f" -> {transition.targets_in_words}" if transition else ""
        return f"what follows another outcome of {part}{name_of(node)}{arrow}"

    def elapsed(self, place: str, position: int) -> float:
        now = self.moment.frame.now
        is_new = self.moment.last_change(place, position) or place not in self.before
        return now - (self.moment.running.get(place, now) if is_new else self.before[place])

    def _outcome(self, id: str, position: int) -> bool | None:
        """Return whether the `do` of a state or behavior had succeeded by a position, if it had ended."""
        do = self.outline.nodes[id].do
        for event in reversed(self.events[:position]):
            if (event["kind"], event["node"]) == ("enter", id):
                return None
            if event["kind"] in ("end", "stop") and event["node"] == do.id and event["status"] in ENDED:
                return ENDED[event["status"]]
        if do.id in self.before or self.moment.previous is None:
            return None
        last = self.moment.at(self.moment.previous)
        ended = last if last.ending(do) else last.last_with(lambda earlier: earlier.ending(do), id)
        if ended is None or (status := ended.ending(do)) not in ENDED:
            raise NotRecorded(f"how {name_of(self.outline.nodes[id])} ended")
        return ENDED[status]


def mentions(read: str, entries: set[str]) -> bool:
    return bool(entries) and not entries.isdisjoint(re.findall(r"(?<![\w.])\w+", read))
