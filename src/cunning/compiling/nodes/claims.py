"""`claim`, which holds a token while its child runs."""

import functools
from typing import Any

from ...lowering.decorators import Decorator
from ...lowering.form import ANY, BOOL, FLOAT, WORD, Value, Variable, routine
from ...lowering.leaves import If
from ...lowering.node import Site, subroutine
from ...lowering.reactive import ReactiveSelector
from ...lowering.unit import FAILED, PREEMPTED, RUNNING, STATUS
from .. import tokens
from ..cast import Cast
from ..controls import EVICT, control
from ..values import is_same
from .base import CompiledNode


class Claim(CompiledNode, Decorator):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.number = self.unit.claim_numbers[definition.id]
        self.unit.claims[self.number] = self
        self.record = self.slot("claim", self.cast.claim)
        self.stops_quietly, self.has_actions = False, True

    def pool(self) -> Value:
        return (self.brain if self.definition.per_agent else self.brain["director"])["pool"]

    def prepare(self) -> Value:
        claim = self.record.get()
        claim["token"], claim["priority"] = self.get("token", ANY), self.get("priority", FLOAT)
        claim["number"], claim["is_robbed"] = self.number, False
        return self.flag(True)

    def proceed(self, updates: Value) -> Value:
        return self.call("proceed", self.take_and_launch, updates)

    def take_and_launch(self, updates: Value) -> Value:
        code, claim, scope = self.code, self.record.get(), self.site.scope
        with code.block(STATUS, RUNNING) as block:
            with code.when(claim["is_robbed"]):
                scope.note_failure(is_refusal=True)
                block.leave(FAILED)
            block.leave_if(self.is_held())
            with code.when(~claim["holds"]), code.when(~self.acquire()):
                scope.note_failure(is_refusal=True)
                block.leave(RUNNING if self.definition.wait else FAILED)
            block.leave_if(claim["victim"].differs(None))
            block.leave(self.launch(updates))
        return block.result

    @subroutine
    def acquire(self) -> Value:
        code, cast, claim, pool = self.code, self.cast, self.record.get(), self.pool()
        token = claim["token"].named("token")
        with code.block(BOOL, True) as block:
            for outer in self.claims_around():
                block.leave_if(outer.record.get()["holds"] & is_same(outer.record.get()["token"], token))
            is_own = self.definition.per_agent
            capacity = code.constant(WORD, 1) if is_own else tokens.capacity_of(self.brain["director"], token)
            is_free = tokens.has_room(cast, pool, token, capacity, claim["priority"], claim["ticket"])
            has_room, victim = (
                Variable(code, BOOL, is_free, "has room"),
                Variable(code, cast.claim, name="victim"),
            )
            self.take_from_lower_branches(token, has_room)
            with code.when(~has_room.get()):
                victim.set(_weakest(cast, pool, token, claim["priority"]))
                with code.when(victim.get().equals(None)):
                    if self.definition.wait:
                        with code.when(claim["ticket"].equals(0)):
                            self.join()
                    block.leave(False)
            with code.when(claim["ticket"].differs(0)):
                self.site.scope.note_failure(is_refusal=False)
                tokens.release(cast, pool, claim)
            self.join()
            claim["holds"] = True
            with code.when(victim.get().differs(None)):
                _rob(cast, pool, claim, victim.get())
        return block.result

    def claims_around(self) -> "list[Claim]":
        """Return those that would hold the token for it. A step is run apart from what is around it."""
        found = []
        for node, _ in reversed(self.site.above):
            if isinstance(node, If) or node.site.is_step != self.site.is_step:
                break
            if isinstance(node, Claim) and node.definition.per_agent == self.definition.per_agent:
                found.append(node)
        return found

    def take_from_lower_branches(self, token: Value, has_room: Variable) -> None:
        for node, child in self.site.above:
            if isinstance(node, ReactiveSelector):
                at = next(n for n, each in enumerate(node.definition.do, 1) if each is child)
                low, high = self.unit.claims_in(*node.definition.do[at:])
                with (
                    self.code.when(~has_room.get() & (low <= high)),
                    self.code.when(tokens.is_held_by(self.cast, self.pool(), token, self.brain, low, high)),
                ):
                    node.make_way(child)
                    has_room.set(True)

    def join(self) -> None:
        director = self.brain["director"]
        director["tickets"] += 1
        self.record.get()["ticket"] = director["tickets"]
        tokens.join(self.pool(), self.record.get(), self.brain)

    def is_safe(self) -> Value:
        """A lock inside the claim keeps thieves off, and so does one on a state or behavior around it."""
        with self.code.block(BOOL) as block:
            block.leave_if(self.is_locked(), True)
            for scope in self.site.scope.outward():
                if scope.holds_a_lock is not None and scope.owner.uninterruptible:
                    block.leave_if(scope.holds_a_lock(), True)
        return block.result

    def evict(self) -> None:
        with self.code.when(self.record.get()["is_robbed"]):
            self.stop(PREEMPTED)

    def write_update(self) -> Value:
        self.evict()
        return super().write_update()

    def child_ended(self, status: Value) -> Value:
        tokens.release(self.cast, self.pool(), self.record.get())
        tokens.part_with(self.record.get())
        return status

    def write_stop(self, reason: Value) -> None:
        super().write_stop(reason)
        self.child_ended(self.status(FAILED))

    def resume(self) -> None:
        claim, director = self.record.get(), self.brain["director"]
        with self.code.when(claim["ticket"].differs(0)):
            director["tickets"] = (claim["ticket"] > director["tickets"]).select(
                claim["ticket"], director["tickets"]
            )
            tokens.join(self.pool(), claim, self.brain)


@routine
def _weakest(cast: Cast, pool: Value, token: Value, priority: Value) -> Value:
    """Return the holder to take a token from: the weakest that is not locked, and of those the latest."""
    code, weakest = cast.code, Variable(cast.code, cast.claim, name="weakest")
    for claim in tokens.each_claim(cast, pool, token):
        with code.when(claim["holds"] & (claim["priority"] < priority)), code.block(name="passed") as block:
            for unit, brain in cast.each_unit(claim["brain"]):
                block.leave_if(
                    unit.method("is safe", functools.partial(_is_safe, unit), brain, claim["number"])
                )
            with code.when(weakest.get().differs(None)):
                other = weakest.get()
                is_later = claim["priority"].equals(other["priority"]) & (claim["ticket"] > other["ticket"])
                block.leave_if(~((claim["priority"] < other["priority"]) | is_later))
            weakest.set(claim)
    return weakest.get()


def _is_safe(unit: Any, number: Value) -> Value:
    with unit.code.block(BOOL) as block:
        for claim in unit.code.numbered(number, unit.claims.items()):
            block.leave(claim.is_safe())
    return block.result  # type: ignore[no-any-return]


@routine
def _rob(cast: Cast, pool: Value, thief: Value, victim: Value) -> None:
    brain = victim["brain"].named("robbed")
    victim["is_robbed"] = True
    tokens.release(cast, pool, victim)
    # A victim that is itself waiting for another has no child to stop.
    with cast.code.when(victim["victim"].equals(None)):
        thief["victim"], victim["thief"] = victim, thief
    control(cast, brain, victim["number"] + EVICT)
