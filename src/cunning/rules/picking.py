"""Picking a behavior: who is eligible, when the running one gives way, and who is drawn.

The formulas take a `choose`, so that a back end with its own kind of number can use them too.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from ..model.utility import Behavior
from .back_off import Failures
from .timers import TOLERANCE

SCORE_TOLERANCE = 1e-9
"""Keeps rounding from deciding whether 0.7 is within 0.1 of 0.8."""

Choose = Callable[[Any, Any, Any], Any]
_Choice = TypeVar("_Choice")
_Offer = TypeVar("_Offer", bound=Sequence[Any])
"""A candidate, whose first item is its score."""


class Draws(Protocol):
    def random(self) -> float: ...

    def randrange(self, start: int) -> int: ...


def _choose(condition: Any, then: Any, otherwise: Any) -> Any:
    return then if condition else otherwise


class Veto(NamedTuple):
    """Why a candidate is not eligible, and until when."""

    by: str
    until: float | None = None
    failures: int | None = None


def is_cooling(now: Any, ready_at: Any) -> Any:
    return now < ready_at - TOLERANCE


def too_recent(behavior: Behavior, recent: Sequence[_Choice]) -> Sequence[_Choice]:
    """Return the choices that `no_repeat` rules out. `recent` ends with the latest."""
    return recent[-behavior.no_repeat :] if behavior.no_repeat else ()


def is_repeat(behavior: Behavior, choice: object, recent: Sequence[object]) -> bool:
    return choice in set(too_recent(behavior, recent))


def veto(now: float, ready_at: float, failures: Failures, *, is_at_work: bool, repeats: bool) -> Veto | None:
    """Judge a candidate that is not the running choice. That one is never vetoed here.

    `is_at_work` tells whether its behavior is running on another target.
    """
    backs_off = failures.in_a_row and failures.as_of(now).backs_off
    if backs_off and max(now + TOLERANCE, ready_at) < failures.rests_until:
        return Veto("back_off", failures.rests_until, failures.in_a_row)
    if is_cooling(now, ready_at):
        return Veto("its cooldown", ready_at)
    if backs_off and is_at_work:
        return Veto("back_off", None, failures.in_a_row)
    return Veto("no_repeat") if repeats else None


def can_be_outscored(pick: object) -> bool:
    """Under `weighted`, a running choice stays for as long as it is eligible."""
    return pick != "weighted"


def beats_earlier(score: Any, earlier: Any) -> Any:
    """Under `best`, a tie goes to the first written."""
    return score > earlier


def margin_of(margin: Any, within: Any, choose: Choose = _choose) -> Any:
    """The running choice holds out by `margin` or by `within`, whichever is more."""
    return choose(within > margin, within, margin)


def score_to_beat(held: Any, margin: Any, choose: Choose = _choose) -> Any:
    """Return what a challenger must exceed to replace a running choice that is still eligible."""
    return choose(margin > 0.0, held + margin + SCORE_TOLERANCE, held)


def challengers(
    offers: Sequence[_Offer], held: float | None, pick: object, margin: float
) -> list[_Offer] | None:
    """Return those among which a new choice is picked, or `None` if the running one stays.

    `held` is the score of the running choice, or `None` if there is none or it is no longer eligible.
    """
    if held is None:
        return list(offers)
    bar = score_to_beat(held, margin) if can_be_outscored(pick) else math.inf
    return [offer for offer in offers if offer[0] > bar] or None


def least_in_range(best: Any, within: Any, choose: Choose = _choose) -> Any:
    """Return the score below which `within` draws none. If both are infinite it is NaN, with none below."""
    return best - choose(within > 0.0, within, 0.0) - SCORE_TOLERANCE


def in_range(scores: Sequence[float], pick: str | float) -> list[int]:
    """Return the indexes that a pick draws among. A number means `within`. A tie goes to the first."""
    best = max(scores, default=0.0)
    if pick == "best":
        return [scores.index(best)] if best > 0 else []
    least = -math.inf if isinstance(pick, str) else least_in_range(best, pick)
    return [index for index, score in enumerate(scores) if score > 0 and not score < least]


def draw(scores: Sequence[float], pick: str | float, rng: Callable[[], Draws]) -> int | None:
    """Return the index that a pick takes, or `None` if no score is above 0. One candidate needs no draw."""
    near = in_range(scores, pick)
    if pick == "weighted" and (infinite := [index for index in near if scores[index] == math.inf]):
        return infinite[rng().randrange(len(infinite))]
    if len(near) < 2:
        return near[0] if near else None
    if pick != "weighted":
        return near[rng().randrange(len(near))]
    remaining = rng().random() * sum(scores[index] for index in near)
    for index in near:
        remaining -= scores[index]
        if remaining < 0:
            return index
    return near[-1]
