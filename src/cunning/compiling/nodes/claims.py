"""`claim`, which holds tokens while its child runs."""

import functools
from collections.abc import Iterator
from typing import Any

from ...expressions import Apply
from ...lowering.decorators import Decorator
from ...lowering.form import ANY, BOOL, FLOAT, WORD, Value, Variable, routine
from ...lowering.leaves import If
from ...lowering.node import Site, subroutine
from ...lowering.reactive import ReactiveSelector
from ...lowering.terms import is_written_out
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
        self.count = self.slot("seat count", WORD)
        self.seats = self.unit.column(
            f"{self.site.position} seats", self.cast.seat, count=self.most_tokens()
        ).field
        self.slots[self.seats] = self.count
        self.stops_quietly, self.has_actions = False, True

    def most_tokens(self) -> int:
        listed = self.term("tokens")
        if isinstance(listed, Apply) and is_written_out(listed):
            return max(len(listed.operands), 1)
        return 1 if self.definition.tokens is None else self.cast.capacities.claimed

    def pool(self) -> Value:
        return (self.brain if self.definition.per_agent else self.brain["director"])["pool"]

    def each_seat(self) -> Iterator[Value]:
        for index in self.code.counting(self.count.get()):
            yield self.brain[self.seats, index].named("seat")

    def prepare(self) -> Value:
        code, claim = self.code, self.record.get()
        claim["number"], claim["is_robbed"], claim["brain"] = self.number, False, self.brain
        self.count.set(0)
        with code.block(BOOL, True) as block:
            if self.definition.tokens is None:
                self.add_seat(self.get("token", ANY))
            else:
                for token in self.terms.each_item(self.term("tokens")):
                    with code.when(~self.call("ask for", self.ask_for, token)):
                        self.cast.report_overflow(
                            self.brain, "a claim has too many tokens, so it failed", "claimed"
                        )
                        block.leave(False)
            claim["priority"], capacity = self.get("priority", FLOAT), self.get("capacity", FLOAT)
            for seat in self.each_seat():
                seat["capacity"] = (capacity > 0.0).select(capacity, 0.0)
        return block.result

    def ask_for(self, token: Value) -> Value:
        """Add a seat unless it has one for this token, and tell whether there was room."""
        with self.code.block(BOOL, True) as block:
            for seat in self.each_seat():
                block.leave_if(is_same(seat["token"], token), True)
            block.leave_if(self.count.get() >= self.seats.count, False)
            self.add_seat(token)
        return block.result

    def add_seat(self, token: Value) -> None:
        seat = self.brain[self.seats, self.count.get()].named("seat")
        seat["token"], seat["claim"] = token, self.record.get()
        self.count.set(self.count.get() + 1)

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
            block.leave_if(claim["victims"].differs(0))
            block.leave(self.launch(updates))
        return block.result

    @subroutine
    def acquire(self) -> Value:
        """Take every token, or else disturb nobody."""
        code, cast, claim, pool = self.code, self.cast, self.record.get(), self.pool()
        with code.block(BOOL, True) as block:
            with code.when(claim["ticket"].equals(0)):
                self.drop_seats_held_around()
            block.leave_if(self.count.get().equals(0), True)
            with code.when(~self.find_room()):
                self.part_with_victims()
                if self.definition.wait:
                    with code.when(claim["ticket"].equals(0)):
                        self.join()
                block.leave(False)
            for seat in self.each_seat():
                seat["capacity"] = tokens.capacity_of(
                    cast, pool, self.brain["director"], seat["token"], seat["capacity"]
                )
            for seat in self.each_seat():
                with code.when(seat["victim"].differs(None)):
                    seat["victim"]["is_robbed"] = True
                    tokens.release(cast, pool, seat["victim"])
            with code.when(claim["ticket"].differs(0)):
                self.site.scope.note_failure(is_refusal=False)
                tokens.release(cast, pool, claim)
            for seat in self.each_seat():
                seat["number"] = tokens.free_number(cast, pool, seat["token"])
            claim["holds"] = True
            self.join()
            for seat in self.each_seat():
                _evict_victim(cast, seat)
        return block.result

    def drop_seats_held_around(self) -> None:
        if not (around := self.claims_around()):
            return
        kept = Variable(self.code, WORD, name="kept")
        for seat in self.each_seat():
            with self.code.block(name="held") as block:
                for outer in around:
                    block.leave_if(self.holds(seat, outer.number, outer.number))
                self.brain[self.seats, kept.get()]["token"] = seat["token"]
                kept.set(kept.get() + 1)
        self.count.set(kept.get())

    def holds(self, seat: Value, low: int, high: int) -> Value:
        return tokens.is_held_by(self.cast, self.pool(), seat["token"], self.brain, low, high)

    def claims_around(self) -> "list[Claim]":
        """Return those that would hold the token for it. A step is run apart from what is around it."""
        found = []
        for node, _ in reversed(self.site.above):
            if isinstance(node, If) or node.site.is_step != self.site.is_step:
                break
            if isinstance(node, Claim) and node.definition.per_agent == self.definition.per_agent:
                found.append(node)
        return found

    def find_room(self) -> Value:
        """Tell whether every seat can be had, if need be from the `victim` that it is given here."""
        code, cast, claim, pool = self.code, self.cast, self.record.get(), self.pool()
        director, lower = self.brain["director"], list(self.lower_branches())
        gives_way = [Variable(code, BOOL, name="gives way") for _ in lower]
        with code.block(BOOL, True, "has room") as block:
            for seat in self.each_seat():
                with code.block(name="found") as found:
                    asked = seat["token"], seat["capacity"], claim["priority"], claim["ticket"]
                    found.leave_if(tokens.has_room(cast, pool, director, *asked))
                    for (_, _, numbers), flag in zip(lower, gives_way, strict=True):
                        with code.when(self.holds(seat, *numbers)):
                            flag.set(True)
                            found.leave()
                    block.leave_if(~_find_victim(cast, pool, seat), False)
            for (selector, child, _), flag in zip(lower, gives_way, strict=True):
                with code.when(flag.get()):
                    self.part_with_victims()
                    selector.make_way(child)
                    for seat in self.each_seat():
                        room = tokens.empty_seats(cast, pool, director, seat["token"], seat["capacity"])
                        with code.when(room < 1.0):
                            block.leave_if(~_find_victim(cast, pool, seat), False)
        return block.result

    def lower_branches(self) -> Iterator[tuple[ReactiveSelector, Any, tuple[int, int]]]:
        """Yield each selector around it, the branch that leads here, and the claims in the branches below."""
        for node, child in self.site.above:
            if isinstance(node, ReactiveSelector):
                at = next(n for n, each in enumerate(node.definition.do, 1) if each is child)
                low, high = self.unit.claims_in(*node.definition.do[at:])
                if low <= high:
                    yield node, child, (low, high)

    def join(self) -> None:
        director = self.brain["director"]
        director["tickets"] += 1
        self.record.get()["ticket"] = director["tickets"]
        for seat in self.each_seat():
            tokens.join(self.pool(), seat)

    def part_with_victims(self) -> None:
        for seat in self.each_seat():
            tokens.part(seat)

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

    def unlink(self) -> None:
        """Godot counts references, so it would never free a removed brain that is part of a cycle."""
        self.record.get()["brain"] = None
        for index in self.code.counting(self.code.constant(WORD, self.seats.count)):
            self.brain[self.seats, index]["next"] = None

    def write_update(self) -> Value:
        self.evict()
        return super().write_update()

    def child_ended(self, status: Value) -> Value:
        tokens.release(self.cast, self.pool(), self.record.get())
        self.part_with_victims()
        with self.code.when(self.record.get()["thief"].differs(None)):
            tokens.part(self.record.get()["thief"])
        return status

    def write_stop(self, reason: Value) -> None:
        super().write_stop(reason)
        self.child_ended(self.status(FAILED))

    def resume(self) -> None:
        claim, director = self.record.get(), self.brain["director"]
        claim["brain"] = self.brain
        for seat in self.each_seat():
            seat["claim"] = claim
        with self.code.when(claim["ticket"].differs(0)):
            director["tickets"] = (claim["ticket"] > director["tickets"]).select(
                claim["ticket"], director["tickets"]
            )
            for seat in self.each_seat():
                tokens.join(self.pool(), seat)
                with self.code.when(claim["holds"]):
                    tokens.move_others(self.cast, self.pool(), seat)


@routine
def _find_victim(cast: Cast, pool: Value, seat: Value) -> Value:
    """Tell whether a seat can be had by robbing. One victim may free several."""
    code, thief = cast.code, seat["claim"].named("thief")
    with code.block(BOOL, True) as block:
        for holder in tokens.each_holder(cast, pool, seat["token"]):
            block.leave_if(holder["claim"]["thief"].differs(None), True)
        victim = _weakest(cast, pool, seat["token"], thief["priority"]).named("victim")
        block.leave_if(victim.equals(None), False)
        seat["victim"], victim["thief"] = victim, seat
        thief["victims"] += 1
    return block.result


@routine
def _weakest(cast: Cast, pool: Value, token: Value, priority: Value) -> Value:
    """Return the holder to take a token from: the weakest that is not locked, and of those the latest."""
    code, weakest = cast.code, Variable(cast.code, cast.claim, name="weakest")
    for seat in tokens.each_holder(cast, pool, token):
        claim = seat["claim"].named("claim")
        with code.when(claim["priority"] < priority), code.block(name="passed") as block:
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
def _evict_victim(cast: Cast, seat: Value) -> None:
    victim = seat["victim"].named("victim")
    with cast.code.when(victim.differs(None)):
        # A victim that is itself waiting for another has no child to stop.
        with cast.code.when(victim["victims"].differs(0)):
            tokens.part(seat)
        control(cast, victim["brain"], victim["number"] + EVICT)
