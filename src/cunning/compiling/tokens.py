"""Who holds each token, and who waits for it: one list of seats for the director, and one for each brain.

It follows `runtime/core/tokens.py`, which gives the reasons.
"""

from collections.abc import Iterator

from ..lowering.form import ANY, BOOL, FLOAT, LONG, WORD, Value, Variable, routine
from .cast import Cast
from .values import box, is_same


def each_seat(cast: Cast, pool: Value, token: Value) -> Iterator[Value]:
    for seat in cast.each_linked(pool["first"]):
        with cast.code.when(is_same(seat["token"], token)):
            yield seat


def each_holder(cast: Cast, pool: Value, token: Value) -> Iterator[Value]:
    for seat in each_seat(cast, pool, token):
        with cast.code.when(seat["claim"]["holds"]):
            yield seat


def _is_ahead(claim: Value, priority: Value, ticket: Value) -> Value:
    """`ticket` is 0 for one who is not waiting."""
    came_first = ticket.equals(0) | (claim["ticket"] < ticket)
    return (claim["priority"] > priority) | (claim["priority"].equals(priority) & came_first)


@routine
def capacity_of(cast: Cast, pool: Value, director: Value, token: Value, own: Value) -> Value:
    """`own` is the asker's capacity, and counts if nobody holds the token."""
    code = cast.code
    with code.block(FLOAT, own) as block:
        with code.when(pool.equals(director["pool"])):
            for index in code.counting(director["count"]):
                is_named = is_same(director["tokens", index], token)
                block.leave_if(is_named, director["capacities", index].to(FLOAT))
        for seat in each_holder(cast, pool, token):
            block.leave(seat["capacity"])
    return block.result


@routine
def empty_seats(cast: Cast, pool: Value, director: Value, token: Value, own: Value) -> Value:
    room = Variable(cast.code, FLOAT, capacity_of(cast, pool, director, token, own), "room")
    for _ in each_holder(cast, pool, token):
        room.set(room.get() - 1.0)
    return room.get()


@routine
def has_room(
    cast: Cast, pool: Value, director: Value, token: Value, own: Value, priority: Value, ticket: Value
) -> Value:
    """Those who already wait come first, unless they are weaker or stand aside."""
    code = cast.code
    room = Variable(code, FLOAT, empty_seats(cast, pool, director, token, own), "room")
    for seat in each_seat(cast, pool, token):
        claim = seat["claim"].named("claim")
        with (
            code.when((room.get() >= 1.0) & ~claim["holds"] & _is_ahead(claim, priority, ticket)),
            code.when(~_stands_aside(cast, pool, director, claim)),
        ):
            room.set(room.get() - 1.0)
    return room.get() >= 1.0


@routine
def _stands_aside(cast: Cast, pool: Value, director: Value, waiter: Value) -> Value:
    code = cast.code
    with code.block(BOOL) as block:
        for seat in cast.each_linked(pool["first"]):
            with code.when(seat["claim"].equals(waiter)), code.block(name="passed") as passed:
                passed.leave_if(empty_seats(cast, pool, director, seat["token"], seat["capacity"]) >= 1.0)
                for holder in each_holder(cast, pool, seat["token"]):
                    with code.when(holder["claim"]["ticket"] > waiter["ticket"]):
                        passed.leave_if(~_is_held_up(cast, pool, holder["claim"]["brain"]))
                block.leave(True)
    return block.result


@routine
def _is_held_up(cast: Cast, pool: Value, brain: Value) -> Value:
    with cast.code.block(BOOL) as block:
        for seat in cast.each_linked(pool["first"]):
            block.leave_if(~seat["claim"]["holds"] & seat["claim"]["brain"].equals(brain), True)
    return block.result


def _is_among(claim: Value, low: Value, high: Value) -> Value:
    return (claim["number"] >= low) & (claim["number"] <= high)


@routine
def is_held_by(cast: Cast, pool: Value, token: Value, brain: Value, low: Value, high: Value) -> Value:
    """Tell whether a brain holds a token by a claim whose number is in a range."""
    with cast.code.block(BOOL) as block:
        for seat in each_holder(cast, pool, token):
            block.leave_if(seat["claim"]["brain"].equals(brain) & _is_among(seat["claim"], low, high), True)
    return block.result


@routine
def is_free(cast: Cast, brain: Value, token: Value, low: Value, high: Value) -> Value:
    """A shared token is free to its brain, and a brain's own to the claims from `low` to `high`."""
    code, director, most = cast.code, brain["director"], 2**30
    with code.block(BOOL) as block:
        others = Variable(code, FLOAT, name="others")
        for seat in each_holder(cast, brain["pool"], token):
            with code.when(~_is_among(seat["claim"], low, high)):
                others.set(others.get() + 1.0)
                block.leave_if(seat["capacity"] - others.get() < 1.0, False)
        pool, no_ticket = director["pool"], code.constant(LONG, 0)
        own = _capacity_in_line(cast, pool, token)
        block.leave_if(has_room(cast, pool, director, token, own, 0.0, no_ticket), True)
        block.leave(is_held_by(cast, pool, token, brain, 0, most))
    return block.result


@routine
def _capacity_in_line(cast: Cast, pool: Value, token: Value) -> Value:
    """Return the capacity that the first in line would bring."""
    code = cast.code
    capacity, first = Variable(code, FLOAT, 1.0, "capacity"), Variable(code, cast.claim, name="first")
    for seat in each_seat(cast, pool, token):
        with code.block(name="passed") as block:
            with code.when(first.get().differs(None)):
                block.leave_if(_is_ahead(first.get(), seat["claim"]["priority"], seat["claim"]["ticket"]))
            first.set(seat["claim"])
            capacity.set(seat["capacity"])
    return capacity.get()


@routine
def seat_of(cast: Cast, brain: Value, token: Value, low: Value, high: Value) -> Value:
    """Of several seats, it is the latest of the claims from `low` to `high`, or else the latest."""
    code = cast.code
    with code.block(ANY) as block:
        for pool in (brain["pool"], brain["director"]["pool"]):
            number, best = Variable(code, WORD, name="number"), Variable(code, FLOAT, name="best")
            for seat in each_holder(cast, pool, token):
                claim = seat["claim"].named("claim")
                rank = (claim["ticket"].to(FLOAT) + _is_among(claim, low, high).to(FLOAT) * 2.0**50).named(
                    "rank"
                )
                with code.when(claim["brain"].equals(brain) & (rank > best.get())):
                    number.set(seat["number"])
                    best.set(rank)
            with code.when(best.get() > 0.0):
                block.leave(box(number.get()))
    return block.result


@routine
def free_number(cast: Cast, pool: Value, token: Value) -> Value:
    """Return the lowest number of a seat that nobody holds."""
    code, number = cast.code, Variable(cast.code, WORD, name="number")
    with code.loop() as loop:
        is_taken = Variable(code, BOOL, name="is taken")
        for seat in each_holder(cast, pool, token):
            is_taken.set(is_taken.get() | seat["number"].equals(number.get()))
        loop.leave_if(~is_taken.get())
        number.set(number.get() + 1)
    return number.get()


@routine
def join(pool: Value, seat: Value) -> None:
    seat["next"] = pool["first"]
    pool["first"] = seat


@routine
def move_others(cast: Cast, pool: Value, restored: Value) -> None:
    """Brains are restored one by one, so whoever has a restored one's seat is the one that is out of date."""
    for seat in each_holder(cast, pool, restored["token"]):
        with cast.code.when(seat.differs(restored) & seat["number"].equals(restored["number"])):
            seat["number"] = free_number(cast, pool, seat["token"])


@routine
def release(cast: Cast, pool: Value, claim: Value) -> None:
    code, before = cast.code, Variable(cast.code, cast.seat, name="before")
    with code.when(claim["ticket"].differs(0)):
        for seat in cast.each_linked(pool["first"]):
            with code.block(name="dropped") as block:
                with code.when(seat["claim"].differs(claim)):
                    before.set(seat)
                    block.leave()
                with code.when(before.get().equals(None)):
                    pool["first"] = seat["next"]
                    block.leave()
                before.get()["next"] = seat["next"]
    claim["ticket"], claim["holds"] = 0, False


@routine
def part(seat: Value) -> None:
    """A thief's seat waits until its victim has stopped. Once either has, neither may point at the other."""
    with seat.code.when(seat["victim"].differs(None)):
        seat["claim"]["victims"] -= 1
        seat["victim"]["thief"] = None
        seat["victim"] = None


def set_capacity(cast: Cast, token: Value, capacity: Value) -> None:
    code, director = cast.code, cast.code.this
    with code.block() as block:
        for index in code.counting(director["count"]):
            with code.when(is_same(director["tokens", index], token)):
                director["capacities", index] = capacity
                block.leave()
        with code.when(director["count"] >= cast.capacities.tokens):
            size = cast.capacities.tokens
            cast.tell(
                director, f"too many tokens have a capacity; compile with a higher --capacity tokens={size}"
            )
            block.leave()
        director["tokens", director["count"]], director["capacities", director["count"]] = token, capacity
        director["count"] += 1
