"""Edits of a machine's structure: connecting and nesting states."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ..model.machine import PREVIOUS
from .data import MISSING, Address, EditError, is_within, outermost_of, spelled
from .draft import Draft
from .items import free_name, put_listed, put_named, take_out, tidy
from .parts import Instance, Link
from .pieces import Piece
from .references import Moves, moved, name_reaching, rewrite, updating_references


def connect(draft: Draft, source: Address, to: Address, slot: str, more: dict[str, Any]) -> Address:
    owners = _instances(draft, source, ("state",) if slot == "transitions" else ("state", "machine"))
    name = name_for(draft, owners, slot, to)
    at = (*body_of(draft, source), slot)
    if slot != "initial":
        return put_listed(draft, at, Piece({"to": name, **more}), None)
    if not any(each.is_inside(owner) for owner in owners for each in draft.outline.instances_at(to)):
        raise EditError(f'A layer starts in one of its own states, and "{to[-1]}" is not inside this one.')
    written, choice = draft.get(at), {"to": name, **more} if more else name
    choices = written if isinstance(written, list) else [] if written in (MISSING, None) else [written]
    has_default = bool(choices) and not (isinstance(choices[-1], dict) and "when" in choices[-1])
    if "when" in more or (choices and not has_default):
        return put_listed(draft, at, Piece(choice), len(choices) - has_default)
    at = (*at, len(choices) - 1) if choices and isinstance(written, list) else at
    if isinstance(draft.get(at), dict) and not more:
        draft.set((*at, "to"), name)
    else:
        draft.set(at, choice)
    return at


def retarget(draft: Draft, at: Address, to: Address) -> Address:
    part = draft.outline.parts.get(at)
    if part is None or part.kind not in ("transition", "history"):
        raise EditError(f"There is no transition at {spelled(at)}.")
    slot = "histories" if part.kind == "history" else part.slot
    name = name_for(draft, owners_of(draft, at if part.kind == "history" else part.parent), slot, to)
    names = (*at, "to") if isinstance(draft.get(at), dict | None) else at
    draft.set(names, [name] if isinstance(draft.get(names), list) else name)
    return at


def owners_of(draft: Draft, at: Address | None) -> list[Instance]:
    """Return the states or machines that are written at an address, or that use what is defined there."""
    if not at:
        return []
    found = draft.outline.instances_at(at)
    for part in draft.outline.parts.values() if len(at) == 2 and at[0] == "define" else ():
        if part.use == at[1] and part.address != at:
            found += draft.outline.instances_at(part.address)
    return found


def name_for(draft: Draft, owners: list[Instance], slot: str, to: Address) -> str:
    targets = _instances(draft, to, ("state", "history"))
    if not owners:
        raise EditError("This transition is not in a machine yet; type the name of its target.")

    def nearest(owner: Instance) -> Instance:
        around = set(owner.outward())
        return max(targets, key=lambda target: len(around & set(target.outward())))

    return name_reaching([(owner.scopes(slot), nearest(owner)) for owner in owners])


def body_of(draft: Draft, layer: Address) -> Address:
    instances = draft.outline.instances_at(layer)
    return instances[0].address if instances else layer


def nest(draft: Draft, states: list[Address], into: Address, index: int | None = None) -> Address:
    _instances(draft, into, ("state", "machine"))
    into = body_of(draft, into)
    states = outermost(draft, states)
    for at in states:
        if is_within(into, at):
            raise EditError(f'"{at[-1]}" cannot go inside itself.')
        if at[:-2] != into and free_name(draft, (*into, "states"), str(at[-1])) != at[-1]:
            raise EditError(f'There is already a state "{at[-1]}" there; rename one of them first.')
    if len({at[-1] for at in states}) < len(states):
        raise EditError("Two of these states have the same name; rename one of them first.")
    starts = {at: at[:-2] for at in states if _starts_by_default(draft, at) and is_within(into, at[:-2])}
    moves = {at: (*into, "states", at[-1]) for at in states if at[:-2] != into}
    notes = [note for at in moves for note in _what_changes(draft, at)]
    with updating_references(draft, moves):
        for offset, at in enumerate(moves):
            piece = draft.copy(at)
            put_named(draft, (*into, "states"), str(at[-1]), piece, None if index is None else index + offset)
            draft.remove(at)
    for at, layer in starts.items():
        _keep_as_start(draft, layer, moved(at, moves))
    _drop_starts_that_left(draft, list(moves.values()))
    for at in moves:
        tidy(draft, at[:-1])
    draft.notes += notes
    return moved(states[0], moves)


def unnest(draft: Draft, at: Address) -> Address:
    (at,) = outermost(draft, [at])
    layer = at[:-2]
    if draft.outline.instances_at(at)[0].parent.kind == "machine":  # type: ignore[union-attr]
        raise EditError(f'"{at[-1]}" is at the top of its machine already.')
    if layer[-2:-1] != ("states",):
        raise EditError(f'"{at[-1]}" is at the top of the definition "{layer[-1]}"; move it into a layer.')
    return nest(draft, [at], layer[:-2], list(draft.get(layer[:-1])).index(layer[-1]) + 1)


def move_transition(draft: Draft, links: list[Link], old: Address, new: Address) -> None:
    """Rewrite the targets of a transition that has moved to another state."""
    part = draft.outline.parts.get(new)
    owners = (
        owners_of(draft, part.parent) if part and part.kind == "transition" and old[:-1] != new[:-1] else []
    )
    texts = {
        moved(link.address, {old: new}): name_for(draft, owners, part.slot, link.target.address)
        for link in links
        if part and owners and link.holder == old and link.target and is_within(link.address, old)
    }
    rewrite(draft, texts)


def lead_to_copies(draft: Draft, copies: Moves) -> None:
    """Point the transitions inside some copies away from their originals."""
    texts = {}
    for link in draft.outline.links:
        is_copied = any(is_within(link.address, copy) for copy in copies.values())
        if (
            is_copied
            and link.target
            and (wanted := moved(link.target.address, copies)) != link.target.address
        ):
            texts[link.address] = name_for(draft, [link.owner], link.slot, wanted)
    rewrite(draft, texts)


@contextlib.contextmanager
def noting_starts(draft: Draft) -> Iterator[None]:
    """Say so if the block makes a layer start in another state, as deleting or moving the first one does."""
    before = _starts(draft)
    yield
    after = _starts(draft)
    for layer, (old, old_first) in before.items():
        new, first = after.get(layer, (old, old_first))
        on_the_way, inner = list(new.outward()), new
        while inner.address in after and (inner := after[inner.address][0]) not in on_the_way:
            on_the_way.append(inner)
        if new.name == first and old.name not in [each.name for each in on_the_way]:
            now = " now" * (first != old_first)
            draft.notes.append(f'"{first}" is first{now}, so its layer starts there.')


def _starts(draft: Draft) -> dict[Address, tuple[Instance, str]]:
    """Return, for each layer, where it starts when no guard holds, and the name of its first state."""
    named = {
        link.owner: link.target
        for link in draft.outline.links
        if link.slot == "initial" and draft.get((*link.holder, "when")) is MISSING
    }
    starts = {}
    for layer in draft.outline.instances:
        first = next((each for each in layer.by_name.values() if each.kind == "state"), None)
        if (
            first
            and (start := named.get(layer, first))
            and draft.get((*layer.address, "parallel")) is not True
        ):
            starts[layer.address] = start, first.name
    return starts


def links_into(draft: Draft, deleted: list[Address]) -> list[Address]:
    """Return what must go with some states: transitions into them, or their names in a list of targets."""

    def is_deleted(instance: Instance | None) -> bool:
        return instance is not None and any(
            is_within(s.address, at) for s in instance.outward() for at in deleted
        )

    links = [link for link in draft.outline.links if not is_deleted(link.owner)]
    kept = {link.holder for link in links if not is_deleted(link.target)}
    needed = {link.address for link in links if not is_deleted(link.target)}
    found: list[Address] = []
    for link in links:
        if is_deleted(link.target) and link.address not in needed and is_within(link.address, link.holder):
            whole = (*link.holder, "to") if link.slot == "histories" else link.holder
            found.append(link.address if link.holder in kept else whole)
    return list(dict.fromkeys(found))


def _instances(draft: Draft, at: Address, kinds: tuple[str, ...]) -> list[Instance]:
    if instances := [instance for instance in owners_of(draft, at) if instance.kind in kinds]:
        return instances
    raise EditError(f"There is no {' or '.join(kinds)} at {spelled(at)}.")


def outermost(draft: Draft, states: list[Address]) -> list[Address]:
    if not states:
        raise EditError("Select some states first.")
    for at in states:
        _instances(draft, at, ("state",))
        if at[-2:-1] != ("states",):
            raise EditError(f'"{at[-1]}" is a definition; move a state that uses it.')
        draft.require_own(at)
    return outermost_of(states)


def _starts_by_default(draft: Draft, at: Address) -> bool:
    layer = draft.get(at[:-2])
    choices = layer.get("initial") or []
    last = (choices if isinstance(choices, list) else [choices])[-1:]
    falls_through = all(isinstance(choice, dict) and "when" in choice for choice in last)
    return falls_through and not layer.get("parallel") and next(iter(layer["states"])) == at[-1]


def _keep_as_start(draft: Draft, layer: Address, at: Address) -> None:
    """Name the outermost state that leads to `at` by default, unless the layer starts there anyway."""
    while at[:-2] != layer and at[-2:-1] == ("states",) and _starts_by_default(draft, at):
        at = at[:-2]
    if at[:-2] != layer or not _starts_by_default(draft, at):
        connect(draft, layer, at, "initial", {})
        draft.notes.append(f'"{at[-1]}" is still the start, which is now inside "{at[-3]}".')


def _drop_starts_that_left(draft: Draft, arrivals: list[Address]) -> None:
    def has_left(link: Link) -> bool:
        layer = link.owner if link.slot == "initial" else link.owner.parent
        target = link.target
        if link.slot not in ("initial", "histories") or target is None or target.is_inside(layer):
            return False
        return any(is_within(target.address, at) for at in arrivals)

    starts = list(filter(has_left, draft.outline.links))
    for link in {link.holder: link for link in reversed(starts)}.values():
        at = link.holder if link.slot == "initial" else (*link.holder, "to")
        take_out(draft, at)
        tidy(draft, at[:-1])
        draft.notes.append(f'"{link.name}" has left its layer, which therefore no longer starts there.')


def _what_changes(draft: Draft, at: Address) -> list[str]:
    notes = []
    if draft.get((*at, "final")) is True:
        notes.append(f'"{at[-1]}" is final, so it now ends its new layer in place of the old one.')
    if any(link.name == PREVIOUS and link.owner.address == at for link in draft.outline.links):
        notes.append(f'"$previous" in "{at[-1]}" now means one of its new siblings.')
    return notes
