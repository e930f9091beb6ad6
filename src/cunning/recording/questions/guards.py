"""Explains a guard's value, and a rate that was not due."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...decisions.timing import is_due, share_of
from ...expressions import Invoke, Term, Type, text_of
from ...model.definition import Rate
from ..frames import Event
from .answers import Change, Explanation
from .moment import FARTHEST_SEARCH, Moment
from .replay import NotRecorded, Override, Replay, ReplayScope
from .search import Search, changes_text, first_few
from .wording import listed, shown, with_values

Reads = Mapping[str, Any]


def reads_of(events: Iterable[Event]) -> dict[str, Any]:
    return {text: value for event in events for text, value in event.get("reads", {}).items()}


def value_of(term: Term, reads: Reads) -> bool | None:
    """Return a guard's value over recorded reads, or `None` if they do not settle it."""
    try:
        return bool(Replay.of(term).run(ReplayScope(reads)))
    except NotRecorded:
        return None


def guard_text(term: Term, reads: Reads, *, value: bool) -> str:
    text, replay = text_of(term), Replay.of(term)
    read = {name: reads[name] for name in replay.reads if name in reads and name != text}
    return f"`{text}` was {str(value).lower()}{with_values(read)}"


def explain_guard(
    moment: Moment, term: Term, reads: Reads, *, to: bool = True, rivals: Sequence[tuple[Term, Reads]] = ()
) -> Explanation:
    """Say what a guard was and what would change it, while all the `rivals` stay false."""
    fact, replay = guard_text(term, reads, value=not to), Replay.of(term)
    if isinstance(term, Invoke):
        return Explanation([f"{fact}; what would change that is unknown, since it is a Python function"])
    if value_of(term, reads) is not (not to):
        return Explanation([f"{fact}; what would change that is unknown"])
    known = {**moment.steady_values, **reads}
    others = [(Replay.of(rival), {**moment.steady_values, **own}) for rival, own in rivals]

    def outcome(change: Override) -> bool:
        if bool(replay.run(ReplayScope(known, change))) is not to:
            return False
        # Each state has an `elapsed` of its own.
        return change.name == "elapsed" or not any(
            other.run(ReplayScope(own, change)) for other, own in others
        )

    hints = [*replay.constants, *reads.values(), *(c for other, _ in others for c in other.constants)]
    search = Search(moment, outcome, hints, "holds" if to else "fails")

    def found() -> list[Change]:
        return first_few(
            search.change(name, t, reads[name]) for name, t in replay.reads.items() if name in reads
        )

    if changes := found():
        return Explanation([f"{fact}; {changes_text(changes, replay.reads)}"], changes)
    if rivals and (alone := explain_guard(moment, term, reads, to=to)).changes:
        return Explanation([f"{alone.lines[0]}, but then an earlier transition may go first"])
    # `a and b` never reads b while a is false. If b is a flag, both of its values can be tried.
    unread = [name for name in search.unknown if name in replay.reads and name not in known]
    for flag, value in itertools.product(unread[:1], (True, False)):
        if replay.reads[flag].type is Type.BOOL:
            known[flag] = value
            if changes := found():
                proviso = f"if {flag}, which was not read, was {shown(value)}"
                return Explanation([f"{fact}; {changes_text(changes, replay.reads)}, {proviso}"])
    return Explanation([f"{fact}; {nothing_found(search)}"])


def nothing_found(search: Search) -> str:
    if search.unknown:
        return (
            f"what would change that is unknown, since {listed(search.unknown, 'or')} was not recorded for it"
        )
    return "no change of one number, flag or text was found that is enough"


def clock(offset: int, brain_tick: int, now: float, dt: float) -> dict[str, Any]:
    return {"fact:tick": brain_tick + offset, "fact:share": share_of(offset), "now": now, "dt": dt}


def next_due(moment: Moment, rate: Rate) -> str:
    """Say `next at 130`. Past the end of the recording, the agent is taken to go on at its last pace."""
    replay = Replay.of(is_due(rate))

    def is_due_at(brain_tick: int, now: float, dt: float) -> bool:
        reads = moment.steady_values | clock(moment.frame.offset, brain_tick, now, dt)
        return bool(replay.run(ReplayScope(reads)))

    before, last = moment.previous, moment.frame
    try:
        for frame in moment.later():
            if frame.brain_tick != last.brain_tick and is_due_at(frame.brain_tick, frame.now, frame.dt):
                return f"next at {frame.tick}"
            before, last = last, frame
        pace = last.tick - before.tick if before else 1
        for steps in range(1, FARTHEST_SEARCH):
            if is_due_at(last.brain_tick + steps, last.now + steps * last.dt, last.dt):
                return f"next at {last.tick + steps * pace}"
    except NotRecorded:
        pass
    return "when it next is, is unknown"
