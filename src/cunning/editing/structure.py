"""Edits that any part allows: add, move, rename, delete, duplicate, lift and wrap."""

from typing import Any

from . import items, references, states
from .data import MISSING, Address, EditError, is_within, spelled, value_at
from .draft import Draft
from .pieces import Piece
from .references import moved, updating_references


def add(draft: Draft, to: Address, value: Any, name: str | None, index: int | None) -> Address:
    if not to:
        raise EditError("Say which list or mapping to add to.")
    if name is None:
        return items.put_listed(draft, items.list_address(draft, to), Piece(value), index)
    name = items.free_name(draft, to, items.checked_name(name, to))
    with updating_references(draft, {}):
        return items.put_named(draft, to, name, Piece(value), index)


def move(draft: Draft, at: Address, to: Address | None, index: int | None) -> Address:
    draft.require_own(at)
    links = draft.outline.links
    is_named = _is_named(draft, at)
    if to is not None and not is_named:
        to = items.list_address(draft, to) if to else to
    if to == at or (to is None and not is_named and isinstance(at[-1], str)):
        return at
    to = at[:-1] if to is None else to
    if is_within(to, at):
        raise EditError("Nothing can go inside itself.")
    if is_named:
        return _move_named(draft, at, to, index)
    if not to:
        raise EditError("Say which list to move it to.")
    if to == at[:-1] and at[-1] == _place_among(len(draft.get(to)), index):
        return at
    piece = draft.copy(at)
    if draft.get(to) not in (MISSING, None) and not isinstance(draft.get(to), list):
        items.make_a_list(draft, to)
        at = moved(at, {to: (*to, 0)})
    weight = items.take_out(draft, at)
    new = items.put_listed(draft, _after_removing(to, at), piece, index, weight)
    if at[:-1] != to:
        states.move_transition(draft, links, at, new)
        if isinstance(at[-1], int) and not is_within(at, to):
            items.tidy(draft, at[:-1])
    return new


def _place_among(count: int, index: int | None) -> int:
    return count - 1 if index is None else min(index, count - 1)


def _is_named(draft: Draft, at: Address) -> bool:
    """Tell an entry of a mapping by name from an item of a list, which may stand alone under a key."""
    part = draft.outline.parts.get(at)
    is_listed = part is not None and part.kind in ("node", "transition", "consideration", "rule")
    return isinstance(at[-1], str) and (not is_listed or at[:-1] == ("define",))


def _move_named(draft: Draft, at: Address, to: Address, index: int | None) -> Address:
    if to != at[:-1] and to[-1:] != at[-2:-1]:
        raise EditError(f'"{at[-1]}" cannot go to {spelled(to)}.')
    if to != at[:-1] and to[-1] == "states":
        return states.nest(draft, [at], to[:-1], index)
    name, order = str(at[-1]), list(draft.get(at[:-1]))
    if to != at[:-1] and items.free_name(draft, to, name) != name:
        raise EditError(f'There is already a "{name}" there; rename one of them first.')
    if to == at[:-1] and order.index(name) == _place_among(len(order), index):
        return at
    piece = draft.copy(at)
    with updating_references(draft, {at: (*to, name)}):
        draft.remove(at)
        items.put_named(draft, to, name, piece, len(order) if index is None and to == at[:-1] else index)
    starts_in_first = to[-1:] == ("states",) and not draft.get(to[:-1]).keys() & {"initial", "parallel"}
    if starts_in_first and (first := next(iter(draft.get(to)))) != order[0]:
        draft.notes.append(f'"{first}" is first now, so its layer starts there.')
    return (*to, name)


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
    everything = [*deleted, *incoming]
    outermost = {at for at in everything if not any(at != o and is_within(at, o) for o in everything)}
    # From the end, so that the indices of those still to go stay right.
    for at in sorted(outermost, key=lambda at: [(isinstance(s, str), s) for s in at], reverse=True):
        items.take_out(draft, at)
        if at[1:]:
            items.tidy(draft, at[:-1])
    if count := len(outermost.intersection(incoming)):
        names = ", ".join(str(at[-1]) for at in deleted if before.instances_at(at))
        draft.notes.append(f"Removed {count} transition{'s' * (count > 1)} into {names}.")
    for name in queried:
        if name in references.queried_names(draft) and not references.named_by(name, draft.outline):
            draft.notes.append(f'An is_in or a rule still names "{name}".')


def duplicate(draft: Draft, at: Address) -> Address:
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
    links, name = draft.outline.links, items.free_name(draft, at[:-1], at[-1])
    with updating_references(draft, {}):
        new = items.put_named(draft, at[:-1], name, piece, list(draft.get(at[:-1])).index(at[-1]) + 1)
    inner = {
        moved(link.address, {at: new}): moved(link.target.address, {at: new})
        for link in links
        if link.target and is_within(link.address, at) and is_within(link.target.address, at)
    }
    copied = [link for link in draft.outline.links if link.address in inner and link.target]
    wrong = [link for link in copied if link.target and link.target.address != inner[link.address]]
    names = {
        each.address: states.name_for(draft, [each.owner], each.slot, inner[each.address]) for each in wrong
    }
    references.rewrite(draft, names)
    return new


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


def wrap(draft: Draft, at: Address, kind: str, arguments: dict[str, Any]) -> Address:
    part = draft.outline.parts.get(at)
    if part is None or part.kind != "node":
        raise EditError(f"There is no node at {spelled(at)}.")
    if value_at(draft.document.data, at) is not MISSING:
        draft.require_own(at)
    piece, is_composite = draft.copy(at).without_comments_above(), kind in items.COMPOSITES
    slot = "then" if kind == "if" else "do"
    arguments = {key: value for key, value in arguments.items() if key != slot}
    inside: Address = (*at, kind) if is_composite and not arguments else (*at, kind, slot)
    draft.replace(at, Piece({kind: [] if inside[-1] == kind else arguments}), keeps_comment=False)
    draft.insert((*inside, 0) if is_composite else inside, piece)
    return at
