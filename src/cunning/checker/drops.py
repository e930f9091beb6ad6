"""`dropped-message`."""

from collections.abc import Iterator
from typing import Any

from ..model.chart import ResolvedTransition
from ..recording.questions.wording import listed
from ..rules.locks import ADVICE_ON_DROPS
from ..rules.transitions import listeners
from .analysis import Analysis, name_of
from .formulas import both, either, negated
from .index import everything_in
from .search import Search
from .situation import situations_of

_MOST_NAMED = 4


def check_drops(analysis: Analysis, search: Search) -> None:
    if not search.guards.has_locks:
        return
    for original, copies in search.guards.copies.items():
        written = original.definition
        # What can never fire has its own finding.
        if not written._overlooks_locks or id(written) in analysis.causes:
            continue
        paths = list(dict.fromkeys(lock.path for each in copies for lock in _locks(analysis, search, each)))
        if paths:
            named = paths if len(paths) <= _MOST_NAMED else [*paths[:3], f"{len(paths) - 3} more"]
            sentence = (
                f"if {listed(written.on, 'or')} arrives while {listed(named, 'or')} is locked, "
                f"{name_of(copies[0])} is held back and the message is dropped; {ADVICE_ON_DROPS}"
            )
            analysis.add_finding("dropped-message", written, sentence, transition=copies[0])


def _locks(analysis: Analysis, search: Search, transition: ResolvedTransition) -> Iterator[Any]:
    """Yield the places whose lock may stop it, while nothing else takes or keeps the message."""
    for situation in situations_of(search.guards, transition.source):
        (leaf,) = situation.leaves
        for message in search.guards.messages_for(transition):
            others = [each.transition for each in listeners(leaf, message)]
            if leaf.definition.id in analysis.never_entered or any(each.definition.latch for each in others):
                continue
            is_taken = either(*(situation.takes(each, message) for each in others))
            is_dropped = both(situation.holds(transition, message), negated(is_taken))
            for state in situation.protected_from(transition):
                if analysis.logic.may_hold(is_dropped, situation.is_locked(state)):
                    unseen = (each.definition for each in situation.unseen_children(state))
                    holders = (state.definition, *everything_in((state.definition.do, *unseen)))
                    yield from (each for each in holders if getattr(each, "uninterruptible", False))
