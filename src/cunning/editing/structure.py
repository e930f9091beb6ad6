"""Edits that any part allows: add, move, rename, delete, duplicate, lift and wrap."""

from collections.abc import Iterable
from typing import Any

from . import items, references, states
from .data import MISSING, Address, EditError, is_within, outermost_of, spelled
from .draft import Draft
from .pieces import Piece
from .references import moved, updating_references


def add(draft: Draft, to: Address, piece: Piece, name: str | None, index: int | None) -> Address:
    if not to:
        raise EditError("Say which list or mapping to add to.")
    if name is None:
        at = items.put_listed(draft, items.list_address(draft, to), piece, index)
        draft.confirm_value(at, Piece(piece.data))
        return at
    wanted = items.checked_name(name, to)
    if (name := items.free_name(draft, to, wanted)) != wanted:
        draft.notes.append(f'The name "{wanted}" is taken, so the new one is "{name}".')
    with updating_references(draft, {}):
        return items.put_named(draft, to, name, piece, index)


def paste(draft: Draft, to: Address, named: dict[str, Piece], index: int | None) -> Address | None:
    """Add parts by name. Transitions among them stay among them, even if a name has to change."""
    copies = {
        (*to, name): add(draft, to, piece, name, None if index is None else index + offset)
        for offset, (name, piece) in enumerate(named.items())
    }
    states.lead_to_copies(draft, copies)
    return next(iter(copies.values()), None)


def move(draft: Draft, parts: list[Address], to: Address | None, index: int | None) -> Address:
    """Put parts side by side, in the order given. `index` is the place that the first has afterward."""
    parts = outermost_of(parts)
    for at in parts:
        draft.require_own(at)
    first, is_named = parts[0], _is_named(draft, parts[0])
    if any(_is_named(draft, at) != is_named for at in parts):
        raise EditError("Only parts of one kind can be moved together.")
    if to is not None and not is_named:
        to = items.list_address(draft, to) if to else to
    if parts == [to] or (to is None and not is_named and isinstance(first[-1], str)):
        return first
    to = first[:-1] if to is None else to
    if any(is_within(to, at) and (is_named or to != at) for at in parts):
        raise EditError("Nothing can go inside itself.")
    if is_named:
        return _move_named(draft, parts, to, index)
    if not to:
        raise EditError("Say which list to move it to.")
    return first if _are_in_place(draft, parts, to, index) else _move_listed(draft, parts, to, index)


def _are_in_place(draft: Draft, parts: list[Address], to: Address, index: int | None) -> bool:
    if any(at[:-1] != to for at in parts):
        return False
    holder = draft.get(to)
    order = list(holder if isinstance(holder, dict) else range(len(holder)))
    start = min(len(order) if index is None else index, len(order) - len(parts))
    return order[start : start + len(parts)] == [at[-1] for at in parts]


def _move_listed(draft: Draft, parts: list[Address], to: Address, index: int | None) -> Address:
    links, pieces, now = draft.outline.links, {at: draft.copy(at) for at in parts}, {at: at for at in parts}
    if draft.get(to) not in (MISSING, None) and not isinstance(draft.get(to), list):
        items.make_a_list(draft, to)
        now = {at: moved(at, {to: (*to, 0)}) for at in parts}
    weights = {}
    for old in _from_the_end(parts):
        at = now[old]
        weights[old] = items.take_out(draft, at)
        to = _after_removing(to, at)
        if isinstance(at[-1], int) and at[:-1] != to:
            items.tidy(draft, at[:-1])
    placed = []
    for offset, old in enumerate(parts):
        new = items.put_listed(
            draft, to, pieces[old], None if index is None else index + offset, weights[old]
        )
        states.move_transition(draft, links, old, new)
        placed.append(new)
    return (*to, 0) if placed[0] == to and placed[1:] else placed[0]


def _from_the_end(parts: Iterable[Address]) -> list[Address]:
    """In this order, taking one out does not change the indices of those still to go."""
    return sorted(parts, key=lambda at: [(isinstance(step, str), step) for step in at], reverse=True)


def _is_named(draft: Draft, at: Address) -> bool:
    """Tell an entry of a mapping by name from an item of a list, which may stand alone under a key."""
    draft.need(at)
    part = draft.outline.parts.get(at)
    is_listed = part is not None and part.kind in ("node", "transition", "consideration", "rule")
    return isinstance(at[-1], str) and (not is_listed or at[:-1] == ("define",))


def _move_named(draft: Draft, parts: list[Address], to: Address, index: int | None) -> Address:
    for at in parts:
        if to != at[:-1] and to[-1:] != at[-2:-1]:
            raise EditError(f'"{at[-1]}" cannot go to {spelled(to)}.')
    arriving = [at for at in parts if at[:-1] != to]
    # With none of them there yet, each can go straight to its place.
    direct = index if arriving == parts else None
    if arriving and to[-1] == "states":
        states.nest(draft, arriving, to[:-1], direct)
    else:
        for offset, at in enumerate(arriving):
            if items.free_name(draft, to, str(at[-1])) != at[-1]:
                raise EditError(f'There is already a "{at[-1]}" there; rename one of them first.')
            _put_elsewhere(draft, at, to, None if direct is None else direct + offset)
    parts = [(*to, at[-1]) for at in parts]
    if not _are_in_place(draft, parts, to, index):
        others = [name for name in draft.get(to) if (*to, name) not in parts]
        following = others[index] if index is not None and index < len(others) else None
        for at in parts:
            order = [name for name in draft.get(to) if name != at[-1]]
            _put_elsewhere(draft, at, to, len(order) if following is None else order.index(following))
    return parts[0]


def _put_elsewhere(draft: Draft, at: Address, to: Address, index: int | None) -> None:
    piece = draft.copy(at)
    with updating_references(draft, {at: (*to, at[-1])}):
        draft.remove(at)
        items.put_named(draft, to, str(at[-1]), piece, index)


def _after_removing(address: Address, removed: Address) -> Address:
    depth = len(removed) - 1
    index = address[depth] if len(address) > depth and is_within(address, removed[:-1]) else None
    if isinstance(removed[-1], int) and isinstance(index, int) and index > removed[-1]:
        return (*removed[:-1], index - 1, *address[depth + 1 :])
    return address


def rename(draft: Draft, at: Address, name: str) -> Address:
    draft.require_own(at)
    if isinstance(at[-1], int):
        raise EditError('An item of a list has no key to rename; set its "name".')
    name = items.checked_name(name, at[:-1])
    new = (*at[:-1], name)
    if new == at:
        return at
    if len(at) == 2 and at[0] in ("inputs", "blackboard"):
        references.rename_variable(draft, at, name)
        return new
    if name in draft.get(at[:-1]) or (at[1:] and items.free_name(draft, at[:-1], name) != name):
        raise EditError(f'There is already a "{name}" here.')
    if len(at) == 2 and at[0] == "define":
        references.rename_mentions(draft, draft.outline.mentions["definition"], at[-1], name)
        draft.rename_key(at, name)
    else:
        with updating_references(draft, {at: new}):
            draft.rename_key(at, name)
    return new


def delete(draft: Draft, deleted: list[Address], *, keep_incoming: bool) -> None:
    for at in deleted:
        draft.need(at)
    before = draft.outline
    queried = [name for name in sorted(references.queried_names(draft)) if references.named_by(name, before)]
    incoming = [] if keep_incoming else states.links_into(draft, deleted)
    outermost = set(outermost_of([*deleted, *incoming]))
    for at in _from_the_end(outermost):
        items.take_out(draft, at)
        if at[1:]:
            items.tidy(draft, at[:-1])
    if count := len(outermost.intersection(incoming)):
        names = ", ".join(str(at[-1]) for at in deleted if before.instances_at(at))
        draft.notes.append(f"Removed {count} transition{'s' * (count > 1)} into {names}.")
    for name in queried:
        if name in references.queried_names(draft) and not references.named_by(name, draft.outline):
            draft.notes.append(f'An is_in or a rule still names "{name}".')


def duplicate(draft: Draft, parts: list[Address]) -> Address:
    """Put a copy after each part. Transitions among the parts lead, in the copies, to the copies."""
    parts = outermost_of(parts)
    named = {at: _duplicate(draft, at) for at in parts if _is_named(draft, at)}
    states.lead_to_copies(draft, named)
    listed = [_duplicate(draft, at) for at in _from_the_end(set(parts) - set(named))]
    return listed[-1] if listed else named[parts[0]]


def _duplicate(draft: Draft, at: Address) -> Address:
    piece = draft.copy(at).without_comments_above()
    if piece.tail is not None and draft.document.has_anchors(at):
        piece = Piece(draft.get(at))
    if isinstance(at[-1], int):
        return items.put_listed(
            draft, at[:-1], piece, at[-1] + 1, items.weight_of(draft, at).without_comments_above()
        )
    if not _is_named(draft, at):
        return items.put_listed(draft, at, piece, 1)
    if len(at) == 1:
        raise EditError(f'An asset has only one "{at[0]}".')
    name = items.free_name(draft, at[:-1], at[-1])
    with updating_references(draft, {}):
        return items.put_named(draft, at[:-1], name, piece, list(draft.get(at[:-1])).index(at[-1]) + 1)


def lift(draft: Draft, at: Address, name: str) -> Address:
    part = draft.outline.parts.get(at)
    if part is None or part.slot == "define" or part.kind in ("input", "entry", "rule"):
        raise EditError("Only a state, behavior, node, transition or consideration can go into define.")
    draft.require_own(at)
    name = items.checked_name(name, ("define",))
    if items.free_name(draft, ("define",), name) != name:
        raise EditError(f'"{name}" is defined already; choose another name.')
    piece = draft.copy(at).without_comments_above()
    # Inside a definition, it may need that one's parameters passed on.
    words = references.names_in(" ".join(_texts(draft.get(at))))
    arguments = {word: f"={word}" for word in part.parameters if word in words}
    items.put_named(draft, ("define",), name, piece, None)
    draft.replace(at, Piece({"use": {name: arguments} if arguments else name}), keeps_comment=False)
    return at


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [
            text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)
        ]
    return [value] if isinstance(value, str) else []
