"""Who holds each token, and who waits for it."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...expressions.identity import key_of

if TYPE_CHECKING:
    from .run import Scope


class Seat:
    """A claim's place at one token, among its holders or in its line."""

    __slots__ = ("brain", "capacity", "claim", "key", "number", "token")

    def __init__(self, claim: Any, token: object, capacity: float = 1, number: int = 0) -> None:
        self.claim, self.brain = claim, claim.brain
        self.token, self.key = token, key_of(token)
        self.capacity = capacity
        """The claim's own until it holds the token, and from then on the first holder's."""
        self.number = number


class ClaimQueue:
    """Seats by the key of their token, strongest first and then by arrival."""

    def __init__(self) -> None:
        self.by_key: dict[Hashable, list[Seat]] = {}

    def __call__(self, key: Hashable) -> Sequence[Seat]:
        return self.by_key.get(key, ())

    def __iter__(self) -> Iterator[Seat]:
        return itertools.chain.from_iterable(self.by_key.values())

    def add(self, seat: Seat) -> None:
        if (seats := self.by_key.get(seat.key)) is None:
            self.by_key[seat.key] = [seat]
        else:
            bisect.insort(seats, seat, key=lambda each: (-each.claim.priority, each.claim.ticket))

    def discard(self, seat: Seat) -> None:
        seats = self.by_key.get(seat.key, [])
        if seat in seats:
            seats.remove(seat)
        if not seats:
            self.by_key.pop(seat.key, None)


class Tokens:
    """Who holds what, and who waits for it."""

    def __init__(self, capacities: Mapping[Any, int]) -> None:
        self.capacities: dict[Any, int] = dict(capacities)
        self.holders = ClaimQueue()
        self.waiting = ClaimQueue()
        self.tickets = 0
        self.replaced: Container[object] = ()
        """The archetypes that the latest reload replaces, one brain after another."""

    def capacity_of(self, key: Hashable, asker: Seat | None, holders: Sequence[Seat]) -> float:
        """The director's rules, then the first holder's. With no holder, that is whoever would be first."""
        if key in self.capacities:
            return self.capacities[key]
        if asker is None:
            return seats[0].capacity if (seats := holders or self.waiting(key)) else 1
        for seat in holders:
            # Or the old capacity of an edited claim would be handed from brain to brain, and never change.
            if seat.brain.archetype not in self.replaced or seat.claim.plan.id != asker.claim.plan.id:
                return seat.capacity
        return asker.capacity

    def empty_seats(self, key: Hashable, asker: Seat | None) -> float:
        holders = self.holders.by_key.get(key, ())
        return self.capacity_of(key, asker, holders) - len(holders)

    def has_room(self, key: Hashable, asker: Seat | None = None) -> bool:
        """Those who already wait come first, unless they are weaker or stand aside."""
        if (room := self.empty_seats(key, asker)) < 1:
            return False
        for waiter in self.waiting(key):
            if room < 1 or waiter is asker or waiter.claim.priority < (asker.claim.priority if asker else 0):
                break
            room -= not self.stands_aside(waiter.claim)
        return room >= 1

    def stands_aside(self, waiter: Any) -> bool:
        """Tell whether a waiting claim lets others have the tokens that are free.

        It does while it lacks one that is all held by claims that came before it, so that nothing lies idle.
        Later holders have passed it once, and it would starve if more could. But if those are held up
        themselves it may be by this very claim, so it stands aside again.
        """
        return waiter.brain.owner.paused or any(
            self.empty_seats(seat.key, seat) < 1
            and all(
                each.claim.ticket < waiter.ticket or self.is_held_up(each.brain)
                for each in self.holders(seat.key)
            )
            for seat in waiter.seats
        )

    def is_held_up(self, brain: Any) -> bool:
        return brain.owner.paused or any(seat.brain is brain for seat in self.waiting)

    def free_number(self, key: Hashable, wanted: int = 0) -> int:
        """Return the number of a seat that nobody holds: the one that is wanted, or else the lowest."""
        if not (holders := self.holders(key)):
            return wanted
        taken = {seat.number for seat in holders}
        return next(number for number in (wanted, *range(len(taken) + 1)) if number not in taken)


def is_free(token: object, asker: Scope[Any]) -> bool:
    """A shared token's holder is a brain. A per-agent token's is the state or behavior that claimed it."""
    key, brain = key_of(token), asker.brain
    if brain.own_tokens and (own := brain.own_tokens.holders(key)):
        others = sum(s.claim.plan.definition.per_agent and asker not in s.claim.scopes() for s in own)
        if own[0].capacity - others < 1:
            return False
    if brain.member is None:
        return True
    shared = brain.member.tokens
    if key in shared.holders.by_key:
        for seat in shared.holders.by_key[key]:
            if seat.brain is brain:
                return True
    elif key not in shared.waiting.by_key and key not in shared.capacities:
        # Fast path for a token that nobody has asked for, as most targets of a `for_each` are.
        return True
    return shared.has_room(key)


def seat_of(token: object, asker: Scope[Any]) -> int | None:
    """Of several seats that a brain holds, it is the latest that the asking state or behavior took."""
    key, brain = key_of(token), asker.brain
    for pool in (brain.own_tokens, brain.member and brain.member.tokens):
        if pool and (seats := [seat for seat in pool.holders(key) if seat.brain is brain]):
            return max(seats, key=lambda seat: (asker in seat.claim.scopes(), seat.claim.ticket)).number
    return None
