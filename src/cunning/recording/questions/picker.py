"""Applies the rules of margin and pick to recorded or supposed scores."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...model import Within
from ...rules import picking
from ...rules.locks import breaks_locks


class Scored(NamedTuple):
    total: float
    behavior: str
    target: Any


def in_range(
    utility: Any,
    scores: Iterable[Scored],
    setting: Callable[[str], float],
    running: tuple[str | None, Any] = (None, None),
    *,
    is_locked: bool = False,
) -> list[Scored] | None:
    """Return those among which a new choice is drawn, or `None` if the running behavior and target stay.

    `setting` gives the `margin` and the `within`.
    """
    offers, has_within = [each for each in scores if each.total > 0], isinstance(utility.pick, Within)
    # A recording has labels and copies in place of the game's targets, so these go by `==`.
    held = next((each.total for each in offers if each[1:] == running), None)
    margin = 0.0
    if held is not None and utility.pick != "weighted":
        margin = picking.margin_of(setting("margin"), setting("within") if has_within else -math.inf)
    rivals = picking.challengers(offers, held, utility.pick, margin)
    if is_locked:
        allowed = {behavior.id for behavior in utility.behaviors if breaks_locks(behavior)}
        rivals = [each for each in rivals or () if each.behavior in allowed] or None
    if not rivals:
        return rivals
    pick = setting("within") if has_within else utility.pick
    return [rivals[index] for index in picking.in_range([each.total for each in rivals], pick)]
