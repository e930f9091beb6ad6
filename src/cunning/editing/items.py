"""Puts parts into lists and mappings, and takes them out."""

import itertools
import re

from ..model.definition import word_of
from ..model.tree import Composite
from ..model.uses import ADDED_TO
from ..runtime.tooling import NODES
from .data import MISSING, Address, EditError, spelled
from .draft import Draft
from .pieces import Piece

_USUAL_WEIGHT = Piece(1)
HOLDS_ONE_NODE = ("root", "do", "then", "else")
COMPOSITES = tuple(word_of(kind) for kind in NODES if issubclass(kind, Composite))
_SHARE_NAMES = (("states", "histories"), ("inputs", "blackboard"))
_NEEDS_NO_EMPTY_LIST = (*ADDED_TO, "initial", "rules", "histories")


def checked_name(name: str, at: Address) -> str:
    """`at` is the address of the mapping that the name is for."""
    name = name.strip()
    if not name:
        raise EditError("A name cannot be empty.")
    if at[-1:] in (("states",), ("behaviors",), ("histories",), ("define",)):
        if "/" in name:
            raise EditError('A name cannot hold "/", which joins names into a path.')
        if name.startswith("=") or name == "$previous":
            raise EditError(f'"{name}" would not be read as a name; choose another.')
    return name


def free_name(draft: Draft, to: Address, name: str) -> str:
    """A state and a history cannot share a name, nor can an input and a blackboard entry."""
    words = next((pair for pair in _SHARE_NAMES if to[-1] in pair), to[-1:])
    sections = (draft.get((*to[:-1], word)) for word in words)
    taken = {key for names in sections if isinstance(names, dict) for key in names}
    stem = re.sub(r"\d+$", "", name)
    numbered = (f"{stem}{n}" for n in itertools.count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def put_named(draft: Draft, to: Address, name: str, piece: Piece, index: int | None) -> Address:
    if not isinstance(draft.get(to), dict) and draft.get(to) not in (MISSING, None):
        raise EditError(f"What is at {spelled(to)} is not a mapping by name.")
    part = draft.outline.parts.get(to[:-1]) if draft.get(to) is MISSING else None
    if part and part.use and draft.get(("define", part.use, to[-1])) is not MISSING:
        raise EditError(f'"{part.name}" has its {to[-1]} from "{part.use}"; change that, under define.')
    draft.insert((*to, name), piece, index)
    return (*to, name)


def list_address(draft: Draft, to: Address) -> Address:
    """A composite's children are right under its word, or under `do` there."""
    is_composite = to[-1] in COMPOSITES and to[:-1] in draft.outline.parts
    return (*to, "do") if is_composite and isinstance(draft.get(to), dict) else to


def put_listed(
    draft: Draft, to: Address, piece: Piece, index: int | None, weight: Piece = _USUAL_WEIGHT
) -> Address:
    there = draft.get(to)
    if there in (MISSING, None) and to[-1] in HOLDS_ONE_NODE and to[-2:-1] not in [(c,) for c in COMPOSITES]:
        if there is None:
            draft.replace(to, piece)
            if piece.above and draft.is_own(to):
                draft.document.add_comments(to, list(piece.above))
        else:
            draft.insert(to, piece)
        return to
    if there not in (MISSING, None) and not isinstance(there, list):
        make_a_list(draft, to)
    size = len(draft.get(to)) if there not in (MISSING, None) else 0
    index = size if index is None else max(0, min(index, size))
    weights = _weights(draft, to)
    draft.insert((*to, index), piece)
    if weights is not None:
        draft.insert((*weights, index), weight)
    return (*to, index)


def make_a_list(draft: Draft, at: Address) -> None:
    piece = draft.copy(at).without_comments_above()
    draft.replace(at, Piece([]), keeps_comment=False)
    draft.insert((*at, 0), piece)


def weight_of(draft: Draft, at: Address) -> Piece:
    weights = _weights(draft, at[:-1])
    return _USUAL_WEIGHT if weights is None else draft.copy((*weights, at[-1]))


def take_out(draft: Draft, at: Address) -> Piece:
    """Remove a part. If it was a child of `random`, its weight goes too, and is returned."""
    weight = weight_of(draft, at)
    if (weights := _weights(draft, at[:-1])) is not None:
        draft.remove((*weights, at[-1]))
    is_lone_child = at[:-1] in draft.outline.parts and draft.outline.parts[at[:-1]].name == at[-1]
    if is_lone_child and draft.outline.parts[at[:-1]].kind == "node":
        # Its key is the word of the node around it, which must stay.
        draft.replace(at, Piece([] if at[-1] in COMPOSITES else {}), keeps_comment=False)
    else:
        draft.remove(at)
    return weight


def tidy(draft: Draft, at: Address) -> None:
    """Remove a list that has become empty, where having none means the same, unless it has a comment."""
    owner = draft.outline.parts.get(at[:-1])
    is_optional = at[-1] in _NEEDS_NO_EMPTY_LIST or (
        at[-1] in ("states", "do") and owner is not None and owner.kind != "node"
    )
    if is_optional and draft.get(at) in ([], {}) and (owner is None or owner.use is None or at[-1] != "do"):
        piece = draft.copy(at)
        if not (piece.above or piece.has_comments):
            draft.remove(at)


def _weights(draft: Draft, children: Address) -> Address | None:
    at = (*children[:-1], "weights")
    weights, nodes = draft.get(at), draft.get(children)
    is_paired = isinstance(weights, list) and isinstance(nodes, list) and len(weights) == len(nodes)
    return at if children[-2:] == ("random", "do") and is_paired else None
