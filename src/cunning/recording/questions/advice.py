"""Adds to the reasons why something did not happen the changes that would have made it happen."""

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...expressions import Invoke, Term, Type
from ...model import Utility
from .answers import Change, Explanation
from .guards import Reads, guard_text, value_of
from .moment import Moment
from .replay import Override, Replay, ReplayScope
from .reruns.goal import Goal
from .reruns.record import OWN_READ, Guard, guard_replay
from .scoring_passes import selector_replays
from .search import Search, changes_text, doubts, nothing_found
from .wording import listed, name_of, shown


class Blocker(NamedTuple):
    """A guard that should have had another value."""

    node: str
    term: Term
    reads: Reads
    wanted: bool = True


class Reason(NamedTuple):
    """One line of an answer, about one moment."""

    moment: Moment
    text: str
    blocker: Blocker | None = None

    def after(self, start: str) -> "Reason":
        return self._replace(text=start + self.text)


def blocked_by(moment: Moment, blocker: Blocker) -> Reason:
    return Reason(moment, guard_text(blocker.term, blocker.reads, value=not blocker.wanted), blocker)


def advise(
    asked: Moment,
    about: Any,
    reasons: list[Reason],
    goals_at: Callable[[Moment], list[Goal]],
    *,
    is_brief: bool = False,
) -> Explanation:
    """A change is named for the first goal that it meets. `is_brief` tries only the blockers' reads."""
    answer, moments = (
        Explanation(),
        {each.tick: each for each in (asked, *(reason.moment for reason in reasons))},
    )
    goals = functools.cache(lambda tick: [goal for goal in goals_at(moments[tick]) if not goal.is_met_anyway])
    for moment, text, blocker in reasons:
        remedy, changes = _for_blocker(moment, blocker, goals(moment.tick)) if blocker else ("", [])
        answer += Explanation([f"{text}; {remedy}" if remedy else text], changes)
    for tick in () if is_brief else moments:
        answer += _other_changes(goals(tick), about, answer, f"at tick {tick} " if len(moments) > 1 else "")
    return answer


def local_changes(
    moment: Moment, blocker: Blocker, effect: str, goal: Goal | None = None, supposed: Reads | None = None
) -> tuple[Search, list[Change]]:
    """Find the changes that turn a guard around, and that then meet the goal if there is one."""
    node, term, reads, wanted = blocker
    replay, known = Replay.of(term), {**moment.steady_values, **reads, **(supposed or {})}

    def outcome(change: Override) -> bool:
        if bool(replay.run(ReplayScope(known, change))) is not wanted:
            return False
        return goal is None or goal.works(
            change._replace(target=node) if OWN_READ.search(change.name) else change
        )

    hints = [*replay.constants, *reads.values(), *(_constants(goal) if goal else ())]
    search = Search(moment, outcome, hints, effect, goal.node.id if goal else node)
    return search, search.changes(
        (name, t, reads[name], None) for name, t in replay.reads.items() if name in reads
    )


def _for_blocker(moment: Moment, blocker: Blocker, goals: list[Goal]) -> tuple[str, list[Change]]:
    if isinstance(blocker.term, Invoke):
        return "what would change that is unknown, since it is a Python function", []
    if value_of(blocker.term, blocker.reads) is not (not blocker.wanted):
        return "what would change that is unknown", []
    terms, effect = Replay.of(blocker.term).reads, "holds" if blocker.wanted else "fails"
    unknown: dict[str, None] = {}
    for goal in goals:
        search, changes = local_changes(moment, blocker, effect, goal)
        if changes:
            return changes_text(changes, terms), changes
        unknown |= search.unknown
    search, changes = local_changes(moment, blocker, effect)
    if changes:
        doubt = "that alone is not enough" if goals and not unknown else "whether that is enough is unknown"
        cause = f", since {listed(list(unknown)[:3], 'or')} was not recorded" if unknown else ""
        return f"{changes_text(changes, terms)}, but {doubt}{cause}", []
    # `a and b` never reads b while a is false. If b is a flag, both of its values can be tried.
    flags = [name for name in search.unknown if name in terms and terms[name].type is Type.BOOL]
    for flag, value in itertools.product(flags[:1], (True, False)):
        if changes := local_changes(moment, blocker, effect, supposed={flag: value})[1]:
            return f"{changes_text(changes, terms)}, if {flag}, which was not read, was {shown(value)}", []
    return nothing_found(search), []


def _other_changes(goals: list[Goal], about: Any, answer: Explanation, when: str) -> Explanation:
    """Try all else that the machine or tree read: a rival's guard, a lock, or the start of a detour."""
    named = {change.name for change in answer.changes if goals and change.tick == goals[0].moment.tick}
    more = Explanation()
    for goal in goals:
        terms = {name: term for replay in _replays(goal) for name, term in replay.reads.items()}
        reads = {name: value for decision in goal.decisions for name, value in decision.reads.items()}
        names = [
            name for name in reads if name in terms and name not in named and _is_a_value(name, terms[name])
        ]
        search = Search(
            goal.moment, goal.works, [*_constants(goal), *reads.values()], goal.effect, goal.node.id
        )
        subject = "it" if goal.node is about else name_of(goal.node)
        if changes := search.changes((name, terms[name], reads[name], None) for name in names):
            more += Explanation(
                [f"  {when}{changes_text(changes, terms, subject, is_more=bool(named))}"], changes
            )
        more.lines += [
            f"  {when}{line}"
            for line in doubts(search, changes)
            if not any("unknown" in each for each in answer.lines)
        ]
        if named or more.lines:
            break
    return more


def _is_a_value(read: str, term: Term) -> bool:
    """The clock, what the brain itself is doing, and a guard in Python are not for a designer to change."""
    if isinstance(term, Invoke) and not term.operands:
        return False
    return not OWN_READ.search(read) and read not in ("now", "dt") and not read.startswith("is_in(")


def _replays(goal: Goal) -> Iterable[Replay]:
    for decision in goal.decisions:
        if isinstance(goal.outline.nodes[decision.event["node"]], Utility):
            yield from selector_replays(goal.outline, decision.event["node"]).behaviors.values()
        else:
            yield guard_replay(goal.outline, Guard.of(decision.event))


def _constants(goal: Goal) -> list[Any]:
    return [constant for replay in _replays(goal) for constant in replay.constants]
