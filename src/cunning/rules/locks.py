"""When a lock is in force, and what it holds back."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..model.chart import Vertex
from ..model.utility import Behavior
from .transitions import Enabled

_Truth = TypeVar("_Truth")

ADVICE_ON_DROPS = (
    'give the transition "force: true" to break the lock, "latch: true" to fire once it lifts, '
    'or "latch: false" if this is intended'
)


def own_lock(
    place: Any, is_unfinished: Callable[[], _Truth], holds: Callable[[Any], _Truth]
) -> _Truth | bool:
    """Tell whether a state's or behavior's `uninterruptible` is in force, in any back end's kind of truth.

    `true` lasts until its `do` has ended. An expression is asked each time.
    """
    lock = place.uninterruptible
    return False if lock is False else is_unfinished() if lock is True else holds(lock)


def held_back_inside(enabled: Enabled) -> Vertex | None:
    """Return the layer inside which any lock, at any depth, holds a transition back; `None` if none can.

    Locks protect the states that would exit. So `force`, no `to`, and a transition inside the state pass.
    """
    return None if enabled.transition.definition.force else enabled.domain


def breaks_locks(behavior: Behavior) -> bool:
    """While the running behavior is locked, only these may replace it, and only by winning as usual."""
    return behavior.force
