"""Who holds each token, and who waits for it: one list of claims for the director, and one for each brain."""

from collections.abc import Iterator

from ..lowering.form import BOOL, LONG, WORD, Value, Variable, routine
from .cast import Cast
from .values import is_same


def each_claim(cast: Cast, pool: Value, token: Value) -> Iterator[Value]:
    for claim in cast.each_linked(pool["first"]):
        with cast.code.when(is_same(claim["token"], token)):
            yield claim


@routine
def capacity_of(director: Value, token: Value) -> Value:
    with director.code.block(WORD, 1) as block:
        for index in director.code.counting(director["count"]):
            block.leave_if(is_same(director["tokens", index], token), director["capacities", index])
    return block.result


@routine
def has_room(cast: Cast, pool: Value, token: Value, capacity: Value, priority: Value, ticket: Value) -> Value:
    """Those who already wait come first, unless they are weaker. `ticket` is 0 for one who is not waiting."""
    room = Variable(cast.code, WORD, capacity, "room")
    for claim in each_claim(cast, pool, token):
        came_first = ticket.equals(0) | (claim["ticket"] < ticket)
        is_ahead = (claim["priority"] > priority) | (claim["priority"].equals(priority) & came_first)
        room.set(room.get() - (claim["holds"] | is_ahead).to(WORD))
    return room.get() > 0


@routine
def is_held_by(cast: Cast, pool: Value, token: Value, brain: Value, low: Value, high: Value) -> Value:
    """Tell whether a brain holds a token by a claim whose number is in a range."""
    with cast.code.block(BOOL) as block:
        for claim in each_claim(cast, pool, token):
            is_among = (claim["number"] >= low) & (claim["number"] <= high)
            block.leave_if(claim["holds"] & claim["brain"].equals(brain) & is_among, True)
    return block.result


@routine
def is_free(cast: Cast, brain: Value, token: Value, low: Value, high: Value) -> Value:
    """A shared token is free to its brain, and a brain's own to the claims from `low` to `high`."""
    director, most = brain["director"], 2**30
    with cast.code.block(BOOL) as block:
        for claim in each_claim(cast, brain["pool"], token):
            block.leave_if(claim["holds"] & ((claim["number"] < low) | (claim["number"] > high)), False)
        no_ticket = cast.code.constant(LONG, 0)
        block.leave_if(
            has_room(cast, director["pool"], token, capacity_of(director, token), 0.0, no_ticket), True
        )
        block.leave(is_held_by(cast, director["pool"], token, brain, 0, most))
    return block.result


@routine
def join(pool: Value, claim: Value, brain: Value) -> None:
    claim["next"], claim["brain"] = pool["first"], brain
    pool["first"] = claim


@routine
def release(cast: Cast, pool: Value, claim: Value) -> None:
    code = cast.code
    with code.when(claim["brain"].differs(None)):
        with code.when(pool["first"].equals(claim)):
            pool["first"] = claim["next"]
        for other in cast.each_linked(pool["first"]):
            with code.when(other["next"].equals(claim)):
                other["next"] = claim["next"]
    claim["next"] = claim["brain"] = None
    claim["ticket"], claim["holds"] = 0, False


@routine
def part_with(claim: Value) -> None:
    """A thief waits until its victim has stopped. Once either has, neither may point at the other."""
    for own, theirs in (("victim", "thief"), ("thief", "victim")):
        with claim.code.when(claim[own].differs(None)):
            claim[own][theirs] = None
            claim[own] = None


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
