"""The scoring passes of one tick, made again."""

from collections.abc import Iterator
from typing import Any

from ....expressions import Term
from ..answers import Change, Explanation
from ..guards import reads_of
from ..picker import Scored
from ..replay import NotRecorded, Override, is_about_a_target
from ..scoring_passes import Option, ScoringPass
from ..search import Search, changes_text, doubts
from ..wording import for_target
from .record import OWN_READ, Guard, RecordedDecision, TickRecord, guard_replay

_MOST_TARGETS = 3
_IN_A_PASS = ("guard", "held", "consideration", "invalid", "veto", "score")


class WinningChanges:
    """The changes by which a behavior wins or, failing that, gets into the draw."""

    def __init__(self, scoring: ScoringPass, option: Option) -> None:
        self._scoring, self._behavior, self._target = scoring, option.behavior, option.target
        self._record = TickRecord(scoring.moment)
        own = (each for each in self._record.decisions if each.event["node"] == scoring.utility.id)
        self._passes = [
            ScoringPass(scoring.moment, scoring.utility, each.at) for each in own if each.at < scoring.index
        ]
        self._passes.append(scoring)
        while any(each.winner and each.winner.behavior is option.behavior for each in self._passes):
            del self._passes[0]
        self._terms = scoring.replays.terms | {
            n: t for r in scoring.replays.settings.values() for n, t in r.reads.items()
        }
        self._open_locks = {each: self._locks_tested_for(each) for each in self._passes}
        self._own = reads_of(option.events)
        self.was_in_the_draw = bool(scoring.choice) and any(
            c[0] == option.behavior.id for c in (scoring.choice or {})["candidates"]
        )
        reads = [*readings(scoring, option), *self._other_readings(option)]
        replays = [scoring.replays.behaviors[option.behavior.id], *scoring.replays.behaviors.values()]
        hints = [*self._own.values(), *(constant for replay in replays for constant in replay.constants)]
        self.search = Search(
            scoring.moment, lambda c: self._works(c, alone=True), hints, "wins", option.behavior.id
        )
        self.changes = self.search.changes(reads)
        if scoring.utility.pick != "best" and not self.was_in_the_draw:
            search = Search(
                scoring.moment,
                lambda c: self._works(c, alone=False),
                hints,
                "is in the draw",
                option.behavior.id,
            )
            self.changes += search.changes(r for r in reads if all(c.name != r[0] for c in self.changes))
            self.search.unknown |= search.unknown
            self.search.doubtful |= search.doubtful

    def _other_readings(self, option: Option) -> Iterator[tuple[str, Term, Any, Any]]:
        """Of the reads that are about a target, only those of the leading targets can matter."""
        scoring = self._scoring
        ranked = sorted(scoring.options, key=lambda each: -each.total)
        own = [each for each in ranked if each.behavior is option.behavior and each is not option]
        for each in filter(None, (*own[: _MOST_TARGETS - 1], scoring.winner, scoring.running)):
            yield from readings(scoring, each)
        for each_pass in reversed(self._passes):
            for name, value in each_pass.all_reads.items():
                if name in self._terms and not (name in scoring.replays.target_reads and "target" in name):
                    yield name, self._terms[name], value, None
            for lock in self._open_locks[each_pass]:
                terms = guard_replay(scoring.moment.outline, Guard.of(lock.event)).reads
                yield from (
                    (n, terms[n], v, None)
                    for n, v in lock.reads.items()
                    if n in terms and not OWN_READ.search(n)
                )

    def _works(self, change: Override, *, alone: bool) -> bool:
        def is_drawn(draw: list[Scored]) -> bool:
            own = [each.behavior == self._behavior.id for each in draw]
            return any(own) and (all(own) or not alone)

        unknown = None
        for recorded in self._passes:
            locks = [each for each in self._open_locks[recorded] if _is_changed(each, change)]
            scoring = recorded.under_a_lock() if locks else recorded
            if self._may_score(scoring, change) and scoring.draw_with(change, is_drawn):
                ahead = self._record.decisions_ahead_of(scoring.utility, scoring.index, scoring.index)
                changed = next(
                    (each for each in ahead if each not in locks and _is_changed(each, change)), None
                )
                if changed is None:
                    return True
                unknown = self._record.what_follows(changed)
        if unknown:
            raise NotRecorded(unknown)
        return False

    def _locks_tested_for(self, scoring: ScoringPass) -> list[RecordedDecision]:
        """Return the locks of the running behavior that were found not to hold, just before a pass.

        A pass that only made up for one that was held back would not have been made under a lock.
        """
        events, outline = self._record.events, scoring.moment.outline
        since = max((at for at in range(scoring.index) if events[at]["kind"] not in _IN_A_PASS), default=-1)
        own = (each for each in events[max(since, 0) : scoring.index] if each["node"] == scoring.utility.id)
        was_due = any(e["kind"] == "heard" or (e.get("part") == "due" and e["value"]) for e in own)
        if scoring.utility.every is not None and not was_due:
            return []
        tests = (each for each in self._record.decisions if since < each.at < scoring.index)
        locks = (each for each in tests if each.event.get("part") == "lock" and not each.event["value"])
        return [each for each in locks if outline.is_inside(each.event["node"], scoring.utility)]

    def _may_score(self, scoring: ScoringPass, change: Override) -> bool:
        """Most values leave it without a score, and then its rivals need not be scored."""
        own = (each for each in scoring.options if each.behavior is self._behavior)
        return scoring.held[0] == self._behavior.id or any(scoring.total_of(each, change) > 0 for each in own)

    def _whose(self, change: Change) -> str:
        """`target` in a change may be a rival's."""
        return "" if change.target == self._target else for_target(change.target)

    def after(self, fact: str, details: list[str], otherwise: Explanation | None = None) -> Explanation:
        """The first line has the changes of what the behavior itself read, if there are any."""
        groups: dict[tuple[bool, bool], list[Change]] = {}
        for change in self.changes:
            groups.setdefault((change.effect != "wins", change.name not in self._own), []).append(change)
        ordered = [groups[key] for key in sorted(groups)]
        if not ordered and otherwise is not None:
            return Explanation([f"{fact}; {otherwise.lines[0]}", *details], otherwise.changes)
        texts = [
            changes_text(
                group,
                self._terms,
                is_more=bool(at) and group[0].effect == ordered[at - 1][0].effect,
                whose=self._whose,
            )
            for at, group in enumerate(ordered)
        ]
        more = [f"  {text}" for text in (*texts[1:], *doubts(self.search, self.changes))]
        return Explanation(
            ["; ".join([fact, *texts[:1]]), *details, *more], [c for group in ordered for c in group]
        )


def readings(scoring: ScoringPass, option: Option) -> Iterator[tuple[str, Term, Any, Any]]:
    """Yield what an option read: each name with its term, its value, and the target that it is about."""
    terms = scoring.replays.behaviors[option.behavior.id].reads
    for name, value in reads_of(option.events).items():
        if name in terms:
            yield name, terms[name], value, option.target if is_about_a_target(terms[name]) else None


def _is_changed(decision: RecordedDecision, change: Override) -> bool:
    return change.name in decision.reads and decision.differs(change)
