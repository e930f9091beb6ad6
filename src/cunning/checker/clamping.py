"""`clamped-consideration`: a value that plainly is no share, judged on the range from 0 to 1."""

from typing import Any

from ..decisions.considerations import Shares
from ..expressions import Apply, Read, Term, Type, text_of, walk
from ..model.curves import ValueKeys
from ..model.definition import term_of
from .analysis import Analysis
from .conditions import ranges_in
from .logic import UndecidedError
from .report import Finding
from .terms import LENGTHS, Scope
from .values import ordered

_FAR_ABOVE, _FAR_BELOW = 2, -1
"""Past these, more of the value's range is lost than is left."""
_FAR_ABOVE_A_WRITTEN_MAX = 50
"""A written range is a choice, unless it takes the likes of a percentage for a share."""


def check_clamping(analysis: Analysis, consideration: Any, owner: Any, subject: str) -> Finding | None:
    value, blueprint = term_of(consideration.value), analysis.index.blueprint
    if consideration.normalize or isinstance(consideration.curve, ValueKeys):
        return None
    if Shares((), blueprint.inputs).range_of(consideration) != [0, 1]:
        return None

    def can_be(symbol: str, bound: float) -> bool:
        if not _has_a_known_range(analysis, value):
            return False
        worked_out = analysis.terms.value(value, Scope(target=owner.id))
        try:
            return analysis.logic.can_hold(worked_out.is_number, ordered(symbol, worked_out.number, bound))
        except UndecidedError:
            return False

    entry = blueprint.blackboard.get(value.name) if isinstance(value, Read) else None
    begins_above = entry is not None and isinstance(entry.default, int | float) and entry.default > _FAR_ABOVE
    if consideration.role == "filter":
        is_above = False
    elif consideration.max is None:
        is_a_length = isinstance(value, Apply) and value.operation in LENGTHS
        is_above = is_a_length or begins_above or can_be(">", _FAR_ABOVE)
    else:
        is_above = value.type is not Type.INT and can_be(">=", _FAR_ABOVE_A_WRITTEN_MAX)
    if is_above:
        what, effect = "above 1", 'all that scores the same; set its "max"'
    elif consideration.min is None and consideration.role != "filter" and can_be("<", _FAR_BELOW):
        what, effect = "below 0", 'all that rules its choice out; set its "min"'
    else:
        return None
    sentence = f"{subject} has the range 0 to 1, but {text_of(value)} goes far {what}"
    sentence += f"{ranges_in(analysis, value)}, and {effect}"
    return analysis.add_finding("clamped-consideration", consideration, sentence)


def _has_a_known_range(analysis: Analysis, value: Term) -> bool:
    """A ratio such as `health / max_health` has none: the checker cannot know how its parts are related."""
    blueprint, parts = analysis.index.blueprint, list(walk(value))
    if any(isinstance(p, Apply) and p.operation == "/" and _varies(p.operands[1]) for p in parts):
        return False
    named = analysis.unknowns.among(analysis.terms.value(value, Scope()).number)
    declared = [blueprint.inputs.get(each.key) or blueprint.blackboard.get(each.key) for each in named]
    return bool(declared) and all(
        each is not None
        and (each.values or each._known_type is Type.BOOL or None not in (each.min, each.max))
        for each in declared
    )


def _varies(term: Term) -> bool:
    return any(isinstance(part, Read) for part in walk(term))
