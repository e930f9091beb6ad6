"""The run of a `claim`, which holds tokens while its child runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...expressions.arithmetic import number
from ...expressions.identity import thing_of
from ..core.plan import Plan
from ..core.rest import Rest
from ..core.run import Run, Saved, Scope, walk
from ..core.status import FAILED, PREEMPTED, RUNNING, Status, StopReason
from ..core.tokens import ClaimQueue, Seat, Tokens
from ..saves.values import formed
from .composites import OneChildRun


class ClaimPlan(Plan):
    keeps_settings = True


class ClaimRun(OneChildRun[Plan]):
    __slots__ = ("holds", "is_robbed", "priority", "queue", "seats", "ticket", "victims")
    plan_type = ClaimPlan
    saved = (
        Saved("priority", "priority", int | float),
        Saved("ticket", "ticket", int),
        Saved("holds", "holds", bool),
        Saved("is_robbed", "is_robbed", bool),
    )

    def set_up(self) -> None:
        super().set_up()
        self.seats: Sequence[Seat] = ()
        """One for each token, less those that a claim around it turns out to hold."""
        self.queue: ClaimQueue | None = None
        """The holders or the waiters, while it is among them."""
        self.ticket = 0
        """Its place in that queue; 0 while it is in none."""
        self.holds = False
        self.is_robbed = False
        self.victims: Sequence[ClaimRun] = ()

    def prepare(self) -> None:
        plan, scope = self.plan, self.scope
        is_one = plan.definition.tokens is None
        tokens = (plan.get("token", scope),) if is_one else _listed(plan.get("tokens", scope))
        priority = number(plan.get("priority", scope))
        # In this order, `max` makes 0 of NaN.
        capacity = max(0, number(plan.get("capacity", scope)))
        seats = (Seat(self, token, capacity) for token in tokens)
        self.seats, self.priority = list({seat.key: seat for seat in seats}.values()), priority

    def lacks(self, seat: Seat) -> bool:
        """A claim around this one may hold the token for it."""
        holders = self.pool.holders(seat.key)
        return not any(each.brain is self.brain and self in walk(each.claim.child) for each in holders)

    def proceed(self, *, updates: bool) -> Status:
        if self.is_robbed:
            self.scope.note_failure(is_refusal=True)
            return FAILED
        if not self.may_start():
            return RUNNING
        try:
            if not self.holds and not self.acquire():
                self.scope.note_failure(is_refusal=True)
                return RUNNING if self.plan.definition.wait else self.child_ended(FAILED)
        except Exception as error:
            self.report(error, self.plan.id)
            return self.child_ended(FAILED)
        if self.victims and any(victim.child is not None for victim in self.victims):
            return RUNNING
        self.victims = ()
        return super().proceed(updates=updates)

    @property
    def pool(self) -> Tokens:
        return self.brain.tokens(per_agent=self.plan.definition.per_agent)

    def holders_of(self, seat: Seat) -> "list[ClaimRun]":
        return [each.claim for each in self.pool.holders(seat.key)]

    def acquire(self) -> bool:
        """Take every token, or else disturb nobody."""
        brain, pool = self.brain, self.pool
        if self.queue is None:
            self.seats = list(filter(self.lacks, self.seats))
        if not self.seats:
            return True
        victims, takes_over, missing = self.find_room()
        if takes_over:
            brain.yielding.make_way()
            # What has just stopped may have led another brain to take the token.
            victims, _, missing = self.find_room(skips_the_line=True)
        if missing is not None:
            if brain.observer is not None and self.queue is None:
                self.tell_observer("refused", token=missing.token, holders=self.holders_of(missing))
            if self.plan.definition.wait and self.queue is None:
                self.join(pool.waiting, pool.tickets + 1)
            return False
        for seat in self.seats:
            seat.capacity = pool.capacity_of(seat.key, seat)
        self.victims = victims
        for victim in self.victims:
            victim.is_robbed = True
            victim.release("lost")
        if self.queue is not None:
            self.scope.note_failure(is_refusal=False)
            self.release()
        self.holds = True
        self.join(pool.holders, pool.tickets + 1)
        self.note("took")
        for victim in self.victims:
            victim.brain.stop_for(brain, victim.evict)
        return True

    def find_room(self, *, skips_the_line: bool = False) -> "tuple[list[ClaimRun], bool, Seat | None]":
        """Return whom to rob, whether a lower branch must make way, and the first seat that cannot be had."""
        victims: list[ClaimRun] = []
        takes_over, yielding, pool = False, self.brain.yielding, self.pool
        for seat in self.seats:
            if pool.empty_seats(seat.key, seat) >= 1 if skips_the_line else pool.has_room(seat.key, seat):
                continue
            holders = self.holders_of(seat)
            if yielding and any(run in holders for run in walk(yielding.child)):
                takes_over = True
            elif not any(victim in holders for victim in victims):
                weaker = [each for each in holders if each.priority < self.priority and not each.is_safe()]
                if not weaker:
                    return [], False, seat
                victims.append(min(weaker, key=lambda claim: (claim.priority, -claim.ticket)))
        return victims, takes_over, None

    def join(self, queue: ClaimQueue, ticket: int) -> None:
        pool = self.pool
        self.queue, self.ticket = queue, ticket
        pool.tickets = max(pool.tickets, ticket)
        for seat in self.seats:
            if self.holds:
                seat.number = pool.free_number(seat.key, seat.number)
            queue.add(seat)

    def is_safe(self) -> bool:
        """A lock inside the claim keeps thieves off, and so does one on a state or behavior around it."""
        return self.is_locked() or any(scope.holds_a_lock() for scope in self.scopes())

    def scopes(self) -> Iterator[Scope[Any]]:
        scope: Scope[Any] | None = self.scope
        while scope is not None:
            yield scope
            scope = getattr(scope, "scope", None)

    def evict(self) -> None:
        self.stop(PREEMPTED)

    def release(self, change: str = "released") -> None:
        if self.queue is not None:
            for seat in self.seats:
                self.queue.discard(seat)
        if self.holds:
            self.note(change)
        self.queue, self.ticket, self.holds = None, 0, False

    def note(self, change: str) -> None:
        for seat in self.seats:
            shared = {"seat": seat.number} if seat.capacity > 1 else {}
            self.brain.note("token", self.plan.id, change=change, token=seat.token, **shared)

    def update(self) -> Status:
        if self.is_robbed:
            self.evict()
        return super().update()

    def can_rest(self, rest: Rest) -> bool:
        return not self.is_robbed and super().can_rest(rest)

    def child_ended(self, status: Status) -> Status:
        self.release()
        # Seats point back at their claim, which would leave it to the garbage collector.
        self.seats = ()
        return status

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        self.child_ended(FAILED)

    def waits_for(self) -> dict[str, Any] | None:
        if self.queue is None or self.holds:
            return None
        pool = self.pool
        seat = min(self.seats, key=lambda s: (pool.empty_seats(s.key, s) >= 1, pool.has_room(s.key, s)))
        return {"token": seat.token, "holders": self.holders_of(seat)}

    def held_tokens(self) -> Sequence[object]:
        return [seat.token for seat in self.seats] if self.holds else ()

    def is_whole(self) -> bool:
        if self.queue is None:
            return super().is_whole()
        is_seated = all(seat in self.queue(seat.key) for seat in self.seats)
        return is_seated and self.holds == (self.queue is self.pool.holders)

    def snapshot(self) -> dict[str, Any]:
        seats = [[thing_of(seat.key), seat.capacity, seat.number] for seat in self.seats]
        return {**super().snapshot(), "seats": seats}

    def game_objects(self) -> Sequence[object]:
        return [thing_of(seat.key) for seat in self.seats]

    def load(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().load(state, children)
        # The first release saved one token and no seat.
        saved = state["seats"] if "seats" in state else [[state["token"], 1, 0]]
        seats = formed(saved, [(object, int | float, int)], "the seats of a claim")
        self.seats = [Seat(self, token, capacity) for token, capacity, _ in seats]
        for seat, (_, _, seat_number) in zip(self.seats, seats, strict=True):
            seat.number = seat_number

    def retake_token(self) -> None:
        if self.ticket and self.queue is None:
            self.join(self.pool.holders if self.holds else self.pool.waiting, self.ticket)


def _listed(tokens: object) -> Iterable[object]:
    if tokens is None:
        return ()
    if isinstance(tokens, str | Mapping) or not isinstance(tokens, Iterable):
        raise TypeError(f'"tokens" must be a list, not {type(tokens).__name__}; for one token, write "token"')
    return tokens
