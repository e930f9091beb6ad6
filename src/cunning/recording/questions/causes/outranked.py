"""Finds a transition that never fires, because another always goes first."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from ....expressions import Read, Term, Type
from ....model.chart import ResolvedTransition
from ....model.declarations import Variable
from ....model.definition import term_of
from ....rules.transitions import matches
from ..replay import Replay
from ..survey.census import Census, Edition
from ..survey.outranking import in_words, target_of, value_with
from ..survey.places import at
from ..survey.tally import Tally
from ..wording import name_of
from .cause import Cause, Detector, is_ignored

FEWEST_DEFEATS = 3
FEWEST_DEFEATS_BY_CHANCE = 5
"""For a winner whose guard could be false, but never was."""
_MOST_TRIALS = 5_000


class Outranked(Detector):
    def causes(self, census: Census) -> Iterator[Cause]:
        for edition in census.editions:
            had_a_turn = {key[0].original for kind in ("fired", "held") for key in edition.under(kind)}
            for loser, winner in dict.fromkeys(key[:2] for key in edition.under("outranked")):
                intended = is_ignored("shadowed-transition", loser.definition, loser.source.definition)
                if (
                    loser.original not in had_a_turn
                    and not intended
                    and _is_a_mistake(edition, loser, winner)
                ):
                    yield _cause(edition, loser, winner)


def _cause(edition: Edition, loser: ResolvedTransition, winner: ResolvedTransition) -> Cause:
    lost = edition.total("outranked", loser, winner)
    holds = lost.count == edition.tally("outranked", loser, winner, True).count
    reason = in_words(loser, winner, lost.count, edition.chances(loser), holds=holds)
    source = loser.source.definition
    text = f"{name_of(source)} -> {target_of(loser)} never fired: {reason}{at(winner.definition)}"
    unreached = [each.definition.id for each in loser.targets if not edition.visits(each.definition)]
    return Cause(
        *("outranked", edition, source.id, text, lost),
        part=loser.definition,
        detail=loser.key,
        explains=[(edition, "unreached", id) for id in unreached],
        says_never=True,
    )


def _is_a_mistake(edition: Edition, loser: ResolvedTransition, winner: ResolvedTransition) -> bool:
    """A fallback after a special case is not, even if the special case came up every time."""
    ours, theirs = loser.definition, winner.definition
    is_a_default = loser.source is not winner.source and loser.source.contains(winner.source)
    is_a_default |= loser.shared is not None and winner.shared is None and loser.source is winner.source
    breaks_locks = (
        ours.force
        and not theirs.force
        and any(getattr(node, "uninterruptible", False) for node in edition.outline.nodes.values())
    )
    defeats = edition.total("outranked", loser, winner).count
    if defeats < FEWEST_DEFEATS or is_a_default or breaks_locks or not _covers_triggers(theirs, ours):
        return False
    if theirs.when is None or _implies(edition, ours.when, theirs.when):
        return True
    copies = (each for each in edition.transitions if each.original is winner.original)
    ever_false = sum((edition.tests(each, "when", value=False) for each in copies), Tally())
    held = edition.tally("outranked", loser, winner, True).count
    is_a_fallback = ours.when is None or _implies(edition, theirs.when, ours.when)
    return held >= FEWEST_DEFEATS_BY_CHANCE and not ever_false and not is_a_fallback


def _covers_triggers(winner: Any, loser: Any) -> bool:
    """Tell whether the winner's `on`, `done` and `after` hold whenever the loser's do."""
    are_numbers = isinstance(winner.after, int | float) and isinstance(loser.after, int | float)
    return (
        all(any(matches(pattern, name) for pattern in winner.on) for name in loser.on)
        and (not winner.done or (bool(loser.done) and winner.done in (True, loser.done)))
        and (winner.after in (None, loser.after) or (are_numbers and winner.after <= loser.after))
    )


def _implies(edition: Edition, first: Any, second: Any) -> bool:
    """Try values around the constants of two guards, for a case where only the first holds."""
    terms = term_of(True if first is None else first), term_of(second)
    replays = list(map(Replay.of, terms))
    reads = {name: term for replay in replays for name, term in replay.reads.items()}
    constants = [constant for replay in replays for constant in replay.constants]
    choices = [_values_for(edition, term, constants) for term in reads.values()]
    if math.prod(map(len, choices)) > _MOST_TRIALS:
        return bool(first == second)
    trials = (dict(zip(reads, values, strict=True)) for values in itertools.product(*choices))
    outcomes = [value_with(terms[1], known) for known in trials if value_with(terms[0], known)]
    return bool(outcomes) and all(outcomes)


def _values_for(edition: Edition, term: Term, constants: list[Any]) -> list[Any]:
    blueprint = edition.outline.blueprint
    variables: dict[str, Variable] = {**blueprint.inputs, **blueprint.blackboard}
    declared = variables.get(term.name, Variable()) if isinstance(term, Read) else Variable()
    if declared.values or term.type is Type.BOOL:
        return list(declared.values or (True, False))
    marks = sorted({0, *(c for c in (*constants, declared.min, declared.max) if isinstance(c, int | float))})
    between = [(low + high) / 2 for low, high in itertools.pairwise(marks)]
    low, high = (
        -math.inf if declared.min is None else declared.min,
        math.inf if declared.max is None else declared.max,
    )
    numbers = [n for n in (*marks, *between, marks[0] - 1, marks[-1] + 1, 1e6) if low <= n <= high]
    texts = [constant for constant in constants if isinstance(constant, str)]
    return numbers if term.type.is_number else [*numbers, *texts, "", None]
