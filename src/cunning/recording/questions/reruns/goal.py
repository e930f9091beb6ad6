"""Tries a tick again with one value changed, in every way that the recording leaves open."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from .... import model
from ....rules.locks import own_lock
from ..guards import reads_of
from ..moment import Moment
from ..replay import NotRecorded, Override, ReplayScope
from .record import OWN_READ, Guard, RecordedDecision, TickRecord, guard_replay, mentions

_MOST_WAYS = 32
_NO_CHANGE = Override("", None)

_Value = TypeVar("_Value")
_Question = Callable[[Override], Any]


class Goal:
    """A state to enter or a node to run. `top` is the machine or tree that decides it."""

    effect: str
    """What a change does for it, in words."""

    def __init__(self, moment: Moment, node: Any, top: Any) -> None:
        self.moment, self.node, self.top = moment, node, top
        self.record = TickRecord(moment)
        self.outline = moment.outline
        self.first = 0
        """The position from which the tick is run again."""
        self._verdicts: dict[Hashable, list[tuple[dict[Hashable, tuple[_Question, Any]], bool | str]]] = {}

    def attempt(self) -> bool:
        """Run the tick with `self.change`, and tell whether the goal is met. Call `reach` and `leave` too."""
        raise NotImplementedError

    @cached_property
    def decisions(self) -> list[RecordedDecision]:
        """Those of the tick that were made inside `top`."""
        inside = (each for each in self.record.decisions if each.at >= self.first)
        return [each for each in inside if self.outline.is_inside(each.event["node"], self.top)]

    @cached_property
    def is_met_anyway(self) -> bool:
        return all(self._as_recorded)

    @cached_property
    def _as_recorded(self) -> tuple[bool, bool]:
        """Whether the goal is met with no change, and whether the tick then goes as it was recorded."""
        self._asked: dict[Hashable, tuple[_Question, Any]] = {}
        try:
            return self._try(_NO_CHANGE, []), self.record.is_one_tick and not self.has_strayed
        except NotRecorded:
            return False, False

    def works(self, change: Override) -> bool:
        """Raises `NotRecorded` if that turns on something that the recording lacks."""
        # Most values of a search give the same answers to the same guards, and so need no new run.
        known = self._verdicts.setdefault((change.name, change.target), [])
        alike = (v for asked, v in known if all(ask(change) == answer for ask, answer in asked.values()))
        if (verdict := next(alike, None)) is None:
            verdict = self._judge(change) if self._as_recorded[1] else "the whole course of this tick"
            known.append((self._asked if self._as_recorded[1] else {}, verdict))
        if isinstance(verdict, str):
            raise NotRecorded(verdict)
        return verdict

    def _judge(self, change: Override) -> bool | str:
        self._asked = {}
        try:
            verdict = self._in_every_way(change)
        except NotRecorded as missing:
            return str(missing)
        if verdict is True:
            last = self.decisions[-1].at if self.decisions else 0
            for decision in self.record.decisions_ahead_of(self.top, self.first, last):
                if self.is_changed(decision):
                    return self.record.what_follows(decision)
        return verdict

    def _in_every_way(self, change: Override) -> bool | str:
        ways: list[list[int]] = [[]]
        results: set[bool] = set()
        unknown = ""
        for _ in range(_MOST_WAYS):
            way = ways.pop()
            results.add(is_met := self._try(change, way))
            if is_met and self._is_sure:
                return True
            unknown = unknown or next(iter(self._guesses), ("", ""))[0]
            for depth, count in list(enumerate(self._counts))[len(way) :]:
                ways += ([*way, *[0] * (depth - len(way)), option] for option in range(1, count))
            if not ways or len(results) > 1:
                break
        return results.pop() if len(results) == 1 and not ways else unknown

    def _try(self, change: Override, way: list[int]) -> bool:
        self.change, self._way = change, way
        self._counts: list[int] = []
        self._guesses: dict[tuple[str, Hashable], Any] = {}
        self._is_sure = False
        self.has_strayed = False
        """Whether the tick has left the course that was recorded."""
        self.written: set[str] = set()
        """The entries that were set off that course."""
        return self.attempt()

    def reach(self) -> None:
        self._is_sure = self._is_sure or not self._guesses

    def leave(self) -> None:
        self._is_sure = False

    def guess(self, what: str, options: Sequence[_Value], occasion: Hashable = None) -> _Value:
        """Stand in for something that was not recorded. Each option gets its turn, the first one first."""
        if (what, occasion) not in self._guesses:
            depth = len(self._counts)
            self._counts.append(len(options))
            self._guesses[what, occasion] = options[self._way[depth] if depth < len(self._way) else 0]
        return self._guesses[what, occasion]  # type: ignore[no-any-return]

    def _ask(self, key: Hashable, question: _Question) -> Any:
        if key not in self._asked:
            self._asked[key] = question, question(self.change)
        return self._asked[key][1]

    def is_changed(self, decision: RecordedDecision) -> bool:
        return self.change.name in decision.reads and bool(self._ask(decision.differs, decision.differs))

    def has_changed_inside(self, node: Any, position: int) -> bool:
        """Tell whether a node would have decided something otherwise by a position."""
        return any(
            each.at < position
            and each.event.get("part") != "lock"
            and (self.is_changed(each) or any(mentions(name, self.written) for name in each.reads))
            and self.outline.is_inside(each.event["node"], node)
            for each in self.decisions
        )

    def holds(self, guard: Guard, span: range, elapsed: float | None = None) -> bool:
        """Test a guard. `span` has the positions, likeliest first, at which it may have been recorded."""
        tests = [self.record.events[at] for at in span if self.record.events[at]["kind"] == "guard"]
        event = next((each for each in tests if Guard.of(each) == guard), None)
        replay = guard_replay(self.outline, guard)
        own = event["reads"] if event else {}
        if event and self.change.name not in own and not any(mentions(name, self.written) for name in own):
            return bool(event["value"])
        nearby = {name: v for name, v in reads_of(reversed(tests)).items() if not OWN_READ.search(name)}
        reads = self.record.values | nearby | ({} if elapsed is None else {"elapsed": elapsed}) | own
        reads = (
            {name: reads[name] for name in reads if not mentions(name, self.written)}
            if self.written
            else reads
        )

        def value(change: Override) -> bool | str:
            scope = ReplayScope(reads, change)
            scope.target = guard.node
            try:
                return bool(replay.run(scope))
            except NotRecorded as missing:
                return str(missing)

        key = guard, repr([reads.get(name, ...) for name in replay.reads])
        found = self._ask(key, value) if self.change.name in replay.reads else value(self.change)
        return found if isinstance(found, bool) else self.guess(found, (False, True), guard)

    def outcome(self, place: Any, position: int) -> bool | None:
        try:
            return self.record.outcome(place.id, position)
        except NotRecorded as missing:
            return self.guess(str(missing), (True, False))

    def has_a_lock_in_force(self, node: Any, position: int) -> bool:
        """Ask the states and behaviors inside a node, as the recording has them at a position."""
        record = self.record

        def is_locked(place: Any) -> bool:
            def is_unfinished() -> bool:
                return place.do is None or self.outcome(place, position) is None

            def holds(_: object) -> bool:
                span = range(0) if self.has_strayed else range(position, len(record.events))
                return self.holds(Guard(place.id, "lock"), span, record.elapsed(place.id, position))

            return (isinstance(place, model.State) or is_unfinished()) and own_lock(
                place, is_unfinished, holds
            )

        return any(
            self.moment.was_active(place.id, position) and is_locked(place) for place in self.locks_in(node)
        )

    def note_writes(self, node: Any) -> None:
        self.written.update(
            key for each in self.outline.within(node) if isinstance(each, model.Set) for key in each.values
        )

    def locks_in(self, node: Any) -> list[Any]:
        return [each for each in self.outline.within(node) if getattr(each, "uninterruptible", False)]
