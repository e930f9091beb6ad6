"""Who holds each token, and who waits for it."""

from __future__ import annotations

import bisect
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...expressions.identity import key_of

if TYPE_CHECKING:
    from .run import Scope


class ClaimQueue:
    """Claims by the key of their token, strongest first and then by arrival."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Any]] = {}

    def __call__(self, key: Hashable) -> Sequence[Any]:
        return self._by_key.get(key, ())

    def add(self, claim: Any) -> None:
        claims = self._by_key.setdefault(claim.key, [])
        bisect.insort(claims, claim, key=lambda each: (-each.priority, each.ticket))

    def discard(self, claim: Any) -> None:
        claims = self._by_key.get(claim.key, [])
        if claim in claims:
            claims.remove(claim)
        if not claims:
            self._by_key.pop(claim.key, None)


class Tokens:
    """Who holds what, and who waits for it. A token that was not declared has a capacity of one."""

    def __init__(self, capacities: Mapping[Any, int]) -> None:
        self.capacities = dict(capacities)
        self.holders = ClaimQueue()
        self.waiting = ClaimQueue()
        self.tickets = 0

    def has_room(self, key: Hashable, priority: float = 0, asker: Any = None) -> bool:
        """Those who already wait come first, unless they are weaker or paused."""
        room: int = self.capacities.get(key, 1) - len(self.holders(key))
        for waiter in self.waiting(key):
            if room <= 0 or waiter is asker or waiter.priority < priority:
                break
            room -= not waiter.brain.owner.paused
        return room > 0


def is_free(token: object, asker: Scope[Any]) -> bool:
    """A shared token's holder is a brain. A per-agent token's is the state or behavior that claimed it."""
    key, brain = key_of(token), asker.brain
    for claim in brain.own_tokens.holders(key) if brain.own_tokens else ():
        if claim.plan.definition.per_agent and asker not in claim.scopes():
            return False
    shared = brain.member and brain.member.tokens
    return not shared or shared.has_room(key) or any(claim.brain is brain for claim in shared.holders(key))
