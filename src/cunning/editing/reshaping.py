"""Edits that put a value in another shape and keep its comments: wrapping, unwrapping, another kind."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..model.reading import brief
from . import items
from .data import MISSING, Address, EditError, is_within, same, spelled, value_at
from .draft import Draft
from .pieces import Piece

_BESIDE_A_WORD = {"name", "parameters"}
_DEEPEST_MOVE = 2
"""A child is at most a word and a field away from its node."""


def set_value(draft: Draft, at: Address, new: Any) -> None:
    """What the new value has of the old one keeps its text, even under another key or at another depth."""
    old = draft.get(at)
    if not (at and isinstance(old, dict | list) and _has_another_shape(old, new) and draft.is_own(at)):
        draft.set(at, new)
        return
    before = _inside_a_node(draft, at)
    with keeping_comments(draft, at) as has_comments:
        if has_comments:
            _reshape(draft, at, new)
        draft.set(at, new)
    if before and (lost := before - _inside_a_node(draft, at)):
        draft.notes.append(f"The new kind has no place for {brief(', '.join(lost))}; undo brings that back.")


def _inside_a_node(draft: Draft, at: Address) -> Counter[str]:
    """Return the names of its states, behaviors and nodes. A list is no node worth naming."""
    parts = draft.outline.parts
    is_a_node = at in parts and parts[at].kind == "node"
    inside = (
        part for part in parts.values() if is_a_node and part.address != at and is_within(part.address, at)
    )
    kinds = ("node", "state", "behavior")
    return Counter(part.name for part in inside if part.kind in kinds and part.name != "sequence")


def wrap(draft: Draft, at: Address, kind: str, arguments: dict[str, Any]) -> Address:
    _need_a_node(draft, at)
    if value_at(draft.document.data, at) is not MISSING:
        draft.require_own(at)
    slot = "then" if kind == "if" else "do"
    arguments = {key: value for key, value in arguments.items() if key != slot}
    has_list = kind in items.COMPOSITES
    is_short = has_list and not arguments
    inside: Address = (kind,) if is_short else (kind, slot)
    with keeping_parameters(draft, at):
        nest(draft, at, {kind: [] if is_short else arguments}, (*inside, 0) if has_list else inside)
    return at


def unwrap(draft: Draft, at: Address) -> Address:
    _need_a_node(draft, at)
    children = [part for part in draft.outline.parts.values() if part.parent == at]
    if [part.kind for part in children] != ["node"]:
        raise EditError("Only a node with one child can be unwrapped.")
    with keeping_parameters(draft, at):
        hoist(draft, at, children[0].address)
    return at


def _need_a_node(draft: Draft, at: Address) -> None:
    part = draft.outline.parts.get(at)
    if part is None or part.kind != "node":
        raise EditError(f"There is no node at {spelled(at)}.")


@contextlib.contextmanager
def keeping_parameters(draft: Draft, at: Address) -> Iterator[None]:
    """A definition's parameters stay at its top, whichever node the block puts there. So do its comments."""
    is_declared = at[:-1] == ("define",) and draft.get((*at, "parameters")) is not MISSING
    parameters = draft.copy((*at, "parameters")) if is_declared else None
    with keeping_comments(draft, at):
        if parameters:
            draft.remove((*at, "parameters"))
        yield
        if parameters:
            if isinstance(value := draft.get(at), list):
                nest(draft, at, {}, ("sequence",))
            elif not isinstance(value, dict):
                draft.replace(at, Piece({value: None}))
            draft.insert((*at, "parameters"), parameters, 0)


def _has_another_shape(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return not (old.keys() & new.keys()) - _BESIDE_A_WORD
    return not (isinstance(old, list) and isinstance(new, list))


def _reshape(draft: Draft, at: Address, new: Any) -> None:
    old = draft.get(at)
    if same(old, new):
        return
    if inside := _path_to(old, new):
        nest(draft, at, _without(new, inside), inside)
    elif inside := _path_to(new, old):
        hoist(draft, at, (*at, *inside))
    elif isinstance(old, dict) and isinstance(new, dict):
        gone, added = [key for key in old if key not in new], [key for key in new if key not in old]
        for key in added:
            alike = [each for each in gone if same(old[each], new[key]) or len(gone) == len(added) == 1]
            if alike:
                gone.remove(alike[0])
                draft.document.rename_key((*at, alike[0]), key)
        for key in [key for key in new if draft.get((*at, key)) is not MISSING]:
            _reshape(draft, (*at, key), new[key])


def _path_to(wanted: Any, around: Any, depth: int = _DEEPEST_MOVE) -> Address:
    """Return the keys that lead to a value inside a mapping, or none."""
    for key, value in around.items() if isinstance(around, dict) and depth else ():
        if same(value, wanted):
            return (key,)
        if rest := _path_to(wanted, value, depth - 1):
            return (key, *rest)
    return ()


def _without(mapping: dict[Any, Any], path: Address) -> dict[Any, Any]:
    first, rest = path[0], path[1:]
    if rest:
        return {**mapping, first: _without(mapping[first], rest)}
    return {key: value for key, value in mapping.items() if key != first}


def nest(draft: Draft, at: Address, around: Any, inside: Address) -> None:
    piece = draft.copy(at).without_comments_above()
    draft.replace(at, Piece(around), keeps_comment=False)
    draft.insert((*at, *inside), piece)


def hoist(draft: Draft, at: Address, inner: Address) -> None:
    draft.replace(at, draft.copy(inner).without_comments_above(), keeps_comment=False)


@contextlib.contextmanager
def keeping_comments(draft: Draft, at: Address) -> Iterator[bool]:
    """Tell whether the value has comments. Those that the block leaves no place for go above it."""
    before = Counter(draft.document.comments)
    yield bool(before) and draft.is_own(at) and "#" in (draft.copy(at).tail or "")
    if lost := list((before - Counter(draft.document.comments)).elements()):
        draft.document.add_comments(at, lost)
