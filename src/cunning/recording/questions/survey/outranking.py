"""Finds the transitions that were ready when another fired. A brain does not test or record those."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from ....decisions.timing import has_elapsed
from ....expressions import Term
from ....model.chart import ResolvedTransition
from ....model.definition import term_of
from ....rules.transitions import listens_for, ranked, rate_of
from ...frames import Event
from ..guards import reads_of
from ..moment import Moment
from ..replay import NotRecorded, Replay, ReplayScope
from ..wording import name_of
from .tally import times


class Outranking:
    """Follows one agent."""

    def __init__(self) -> None:
        self._outcomes: dict[str, str] = {}
        """How the activity of each state has ended."""

    def entered(self, state: str) -> None:
        self._outcomes.pop(state, None)

    def ended(self, parent: Any, id: str, status: str) -> None:
        is_activity = getattr(getattr(parent, "do", None), "id", None) == id
        if is_activity and status != "interrupted":
            self._outcomes[parent.id] = status.lower()

    def losers(
        self, moment: Moment, index: int, winner: ResolvedTransition, active: set[str]
    ) -> Iterator[tuple[ResolvedTransition, bool | None]]:
        """Yield those ranked after the `transition` event at `index` whose `on`, `done` and `after` held.

        Each comes with the value of its `when`, or `None` if that is unknown.
        """
        outline, events = moment.outline, moment.frame.events
        states = (outline.vertices[id] for id in active if id in outline.vertices)
        leaves = [v for v in states if v.machine is winner.source.machine and winner.source.contains(v)]
        orders = (ranked(leaf) for leaf in sorted(leaves, key=lambda v: v.first) if not leaf.children)
        later = dict.fromkeys(each for order in orders for each in order[order.index(winner) + 1 :])
        fired = [outline.transition(event) for event in moment.events("transition")]
        tests = guards_before(events, index)
        for each in later:
            is_due = rate_of(each) in (None, rate_of(winner))
            if each not in fired and is_due and self._is_triggered(moment, index, each, tests):
                written = each.definition
                holds = written.when is None or value_with(
                    term_of(written.when), known_at(moment, index, each)
                )
                if holds is not False or written.on or written.done:
                    yield each, holds

    def _is_triggered(self, moment: Moment, index: int, each: ResolvedTransition, tests: list[Event]) -> bool:
        written, message = each.definition, moment.frame.events[index]["message"]
        if written.on and not (message and listens_for(each, message)):
            return False
        if message and not written.on:
            # It did not race a message: a poll would have come to it.
            return False
        if written.done and not self._is_done(moment, each, tests):
            return False
        return written.after is None or bool(
            value_with(has_elapsed(term_of(written.after)), known_at(moment, index, each))
        )

    def _is_done(self, moment: Moment, each: ResolvedTransition, tests: list[Event]) -> bool:
        state, wanted = each.source.definition.id, each.definition.done
        if not each.source.children and state in self._outcomes:
            return wanted in (True, self._outcomes[state])
        passed = (e for e in tests if (e["node"], e["part"], e["value"]) == (state, "done", True))
        others = filter(None, map(moment.outline.transition, passed))
        return any(wanted in (True, other.definition.done) for other in others)


def guards_before(events: list[Event], index: int) -> list[Event]:
    """Return the tests of the poll that ended with the event at `index`."""
    poll = itertools.takewhile(lambda e: e["kind"] in ("guard", "held"), reversed(events[:index]))
    return [event for event in poll if event["kind"] == "guard"][::-1]


def known_at(moment: Moment, index: int, transition: ResolvedTransition) -> dict[str, Any]:
    """Return the values that a transition would have read, just before the event at `index`."""
    events, state = moment.frame.events, transition.source.definition.id
    known = moment.steady_values | reads_of(guards_before(events, index))
    known.pop("elapsed", None)
    if any((event["kind"], event["node"]) == ("enter", state) for event in events[:index]):
        known["elapsed"] = 0.0
    elif moment.previous and state in moment.previous.running:
        known["elapsed"] = moment.frame.now - moment.previous.running[state]
    return known


def in_words(
    loser: ResolvedTransition, winner: ResolvedTransition, lost: int, chances: int, *, holds: bool
) -> str:
    """Say `Reposition finished 12 times, and the earlier ... won each time`. Unknown `chances` are 0."""
    written, source = loser.definition, name_of(loser.source.definition)
    facts = [f"{' or '.join(written.on)} arrived in {source}"] if written.on else []
    if written.done:
        facts.append(f"{source} {'finished' if written.done is True else written.done}")
    if written.after is not None:
        facts.append(f"the timer of {source} had run out")
    if written.when is not None and holds and not facts:
        facts.append(f"`{getattr(written.when, 'source', written.when)}` held")
    is_urgent = (winner.definition.priority or 0) > (written.priority or 0)
    rank = "higher-priority" if is_urgent and winner.source is loser.source else "earlier"
    owner = "" if winner.source is loser.source else f" from {name_of(winner.source.definition)}"
    trigger = "unconditional" if winner.triggers_in_words == "always" else f"`{winner.triggers_in_words}`"
    rival = f"the {rank} {trigger} transition{owner} to {target_of(winner)}"
    occasion = " and ".join(facts) or f"{source} was left"
    if chances < lost:
        return f"{times(lost)} when {occasion}, {rival} won"
    share = f" {lost:,} of those times" if lost < chances else " each time" if lost > 1 else ""
    return f"{occasion} {times(chances)}, and {rival} won{share}"


def target_of(transition: ResolvedTransition) -> str:
    return ", ".join(name_of(each.definition) for each in transition.targets) or transition.targets_in_words


_replay_of = functools.lru_cache(maxsize=1024)(Replay.of)


def value_with(term: Term, known: dict[str, Any]) -> bool | None:
    try:
        return bool(_replay_of(term).run(ReplayScope(known)))
    except NotRecorded:
        return None
