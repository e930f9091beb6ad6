"""The run of a `claim`, which holds tokens while its child runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...expressions.arithmetic import number
from ...expressions.identity import thing_of
from ...model.definition import Checked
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
        if plan.definition.tokens is None:
            self.seats = [Seat(self, plan.get("token", scope))]
        else:
            seats = (Seat(self, token) for token in _listed(plan.get("tokens", scope)))
            self.seats = list({seat.key: seat for seat in seats}.values())
        priority, capacity = plan.definition.priority, plan.definition.capacity
        if type(priority) is Checked:
            priority = number(plan.get("priority", scope))
        if type(capacity) is Checked:
            # In this order, `max` makes 0 of NaN.
            capacity = max(0, number(plan.get("capacity", scope)))
        for seat in self.seats:
            seat.capacity = capacity
        self.priority = priority

    def drop_seats_held_around(self, pool: Tokens) -> None:
        """A claim around this one may hold a token for it."""
        for seat in self.seats:
            for holder in pool.holders(seat.key):
                if holder.brain is self.brain and self in walk(holder.claim.child):
                    self.seats = [each for each in self.seats if each is not seat]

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
            self.drop_seats_held_around(pool)
        if not self.seats:
            return True
        victims, takes_over, missing = self.find_room(pool)
        if takes_over:
            brain.yielding.make_way()
            # What has just stopped may have led another brain to take the token.
            victims, _, missing = self.find_room(pool, skips_the_line=True)
        if missing is not None:
            if brain.observer is not None and self.queue is None:
                self.tell_observer("refused", token=missing.token, holders=self.holders_of(missing))
            if self.plan.definition.wait and self.queue is None:
                self.join(pool, pool.tickets + 1)
            return False
        for seat in self.seats:
            seat.capacity = pool.capacity_of(seat.key, seat, pool.holders(seat.key))
        self.victims = victims
        for victim in self.victims:
            victim.is_robbed = True
            victim.release("lost")
        if self.queue is not None:
            self.scope.note_failure(is_refusal=False)
            self.release()
        self.holds = True
        self.join(pool, pool.tickets + 1)
        self.note("took")
        for victim in self.victims:
            victim.brain.stop_for(brain, victim.evict)
        return True

    def find_room(
        self, pool: Tokens, *, skips_the_line: bool = False
    ) -> "tuple[list[ClaimRun], bool, Seat | None]":
        """Return whom to rob, whether a lower branch must make way, and the first seat that cannot be had."""
        victims: list[ClaimRun] = []
        takes_over, yielding = False, self.brain.yielding
        for seat in self.seats:
            if pool.empty_seats(seat.key, seat) >= 1 if skips_the_line else pool.has_room(seat.key, seat):
                continue
            if not yielding and not _has_weaker(pool.holders(seat.key), self.priority):
                return [], False, seat
            holders = self.holders_of(seat)
            if yielding and any(run in holders for run in walk(yielding.child)):
                takes_over = True
            elif not any(victim in holders for victim in victims):
                weaker = [each for each in holders if each.priority < self.priority and not each.is_safe()]
                if not weaker:
                    return [], False, seat
                victims.append(min(weaker, key=lambda claim: (claim.priority, -claim.ticket)))
        return victims, takes_over, None

    def join(self, pool: Tokens, ticket: int) -> None:
        queue = pool.holders if self.holds else pool.waiting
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
        for seat in self.seats if self.brain.untraced_in != self.brain.passes else ():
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
        self.seats = [Seat(self, *each) for each in seats]

    def retake_token(self) -> None:
        if self.ticket and self.queue is None:
            self.join(self.pool, self.ticket)


def _has_weaker(holders: Sequence[Seat], priority: float) -> bool:
    return bool(holders) and holders[-1].claim.priority < priority


def _listed(tokens: object) -> Iterable[object]:
    if tokens is None:
        return ()
    if isinstance(tokens, str | Mapping) or not isinstance(tokens, Iterable):
        raise TypeError(f'"tokens" must be a list, not {type(tokens).__name__}; for one token, write "token"')
    return tokens
