"""The run of a `claim`, which holds a token while its child runs."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...expressions.arithmetic import number
from ...expressions.identity import key_of, thing_of
from ..core.plan import Plan
from ..core.run import Run, Saved, Scope, walk
from ..core.status import FAILED, PREEMPTED, RUNNING, Status, StopReason
from ..core.tokens import ClaimQueue, Tokens
from .composites import OneChildRun


class ClaimPlan(Plan):
    keeps_settings = True


class ClaimRun(OneChildRun[Plan]):
    __slots__ = ("holds", "is_robbed", "key", "priority", "queue", "ticket", "token", "victim")
    plan_type = ClaimPlan
    saved = (
        Saved("token", "token", object),
        Saved("priority", "priority", int | float),
        Saved("ticket", "ticket", int),
        Saved("holds", "holds", bool),
        Saved("is_robbed", "is_robbed", bool),
    )

    def set_up(self) -> None:
        super().set_up()
        self.queue: ClaimQueue | None = None
        """The holders or the waiters, while it is among them."""
        self.ticket = 0
        """Its place in that queue; 0 while it is in none."""
        self.holds = False
        self.is_robbed = False
        self.victim: ClaimRun | None = None

    def prepare(self) -> None:
        self.token = self.plan.get("token", self.scope)
        self.key = key_of(self.token)
        self.priority = number(self.plan.get("priority", self.scope))

    def proceed(self, *, updates: bool) -> Status:
        if self.is_robbed:
            self.scope.note_failure(is_refusal=True)
            return FAILED
        if not self.may_start():
            return RUNNING
        try:
            if not self.holds and not self.acquire():
                self.scope.note_failure(is_refusal=True)
                return RUNNING if self.plan.definition.wait else FAILED
        except Exception as error:
            self.report(error, self.plan.id)
            return self.child_ended(FAILED)
        if self.victim is not None and self.victim.child is not None:
            return RUNNING
        self.victim = None
        return super().proceed(updates=updates)

    @property
    def pool(self) -> Tokens:
        return self.brain.tokens(per_agent=self.plan.definition.per_agent)

    def acquire(self) -> bool:
        brain, pool = self.brain, self.pool
        holders = pool.holders(self.key)
        if any(claim.brain is brain and self in walk(claim.child) for claim in holders):
            # A claim around this one holds the token for it.
            return True
        has_room = pool.has_room(self.key, self.priority, self)
        if not has_room and brain.yielding and any(run in holders for run in walk(brain.yielding.child)):
            # The holder is the lower branch that this one is about to take over from.
            brain.yielding.make_way()
            has_room = True
        if not has_room:
            weaker = [claim for claim in holders if claim.priority < self.priority and not claim.is_safe()]
            if not weaker:
                if brain.observer is not None and self.queue is None:
                    self.tell_observer("refused", token=self.token, holders=holders)
                if self.plan.definition.wait and self.queue is None:
                    self.join(pool.waiting, pool.tickets + 1)
                return False
            self.victim = min(weaker, key=lambda claim: (claim.priority, -claim.ticket))
            self.victim.is_robbed = True
            self.victim.release("lost")
        if self.queue is not None:
            self.scope.note_failure(is_refusal=False)
            self.release()
        self.join(pool.holders, pool.tickets + 1)
        self.holds = True
        self.note("took")
        if self.victim is not None:
            self.victim.brain.stop_for(brain, self.victim.evict)
        return True

    def join(self, queue: ClaimQueue, ticket: int) -> None:
        self.queue, self.ticket = queue, ticket
        self.pool.tickets = max(self.pool.tickets, ticket)
        queue.add(self)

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
            self.queue.discard(self)
        if self.holds:
            self.note(change)
        self.queue, self.ticket, self.holds = None, 0, False

    def note(self, change: str) -> None:
        self.brain.note("token", self.plan.id, change=change, token=self.token)

    def update(self) -> Status:
        if self.is_robbed:
            self.evict()
        return super().update()

    def child_ended(self, status: Status) -> Status:
        self.release()
        return status

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        self.release()

    def waits_for(self) -> dict[str, Any] | None:
        is_waiting = self.queue is not None and not self.holds
        return {"token": self.token, "holders": self.pool.holders(self.key)} if is_waiting else None

    def held_tokens(self) -> Sequence[object]:
        return (self.token,) if self.holds else ()

    def is_whole(self) -> bool:
        if self.queue is None:
            return super().is_whole()
        return self in self.queue(self.key) and self.holds == (self.queue is self.pool.holders)

    def snapshot(self) -> dict[str, Any]:
        return {**super().snapshot(), "token": thing_of(self.key)}

    def game_objects(self) -> Sequence[object]:
        return (thing_of(self.key),)

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if self.queue is None:
            self.key = key_of(self.token)

    def retake_token(self) -> None:
        if self.ticket and self.queue is None:
            self.join(self.pool.holders if self.holds else self.pool.waiting, self.ticket)
