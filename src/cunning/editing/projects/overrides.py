"""Makes a file follow a rename or a move in one that it includes or extends.

The same edit is made in a copy of the file with everything written out, which tells what the file must now
amount to. Its own text is then moved along, and whatever still differs is changed.
"""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...formats.yaml_writing import write_yaml
from .. import states
from ..asset_file import AssetFile
from ..data import MISSING, Address, EditError, Places, name_in, same, value_at
from ..draft import Draft, name_of
from ..edits import apply_edit
from ..pieces import Piece

Move = tuple[Address, Address]
_SECTIONS = ("inputs", "blackboard", "define", "root", "rules")


class Refactoring(NamedTuple):
    """An edit that renamed or moved something."""

    edit: Mapping[str, Any]
    whole: Any
    """The data before the edit, to which its addresses refer."""
    moves: Sequence[Move]


class OwnText(Draft):
    """A file as it is written, without what it includes or extends."""

    def _gathered(self) -> tuple[Any, Places]:
        return self.document.data, {}


def make(draft: Draft, edit: Mapping[str, Any]) -> tuple[Address | None, Refactoring | None]:
    """Apply an edit. Return what it made and, if other files must follow it, what they need for that."""
    whole, start = draft.data, len(draft.moves)
    selected = apply_edit(draft, edit)
    moves, at = draft.moves[start:], tuple(edit["at"]) if edit["do"] in ("set", "move", "lift") else ()
    if edit["do"] == "lift":
        moves = [(at, ("define", edit["name"].strip()))]
    elif edit["do"] == "move" and not moves and selected:
        places = (
            selected if isinstance(last := selected[-1], str) else (*selected[:-1], last + i)
            for i in itertools.count()
        )
        pairs = zip(map(tuple, _subjects(edit)), places, strict=False)
        moves = [
            (old, new) for old, new in pairs if old[:-1] != new[:-1] and _has_names(value_at(whole, old))
        ]
    is_renamed = edit["do"] == "set" and _is_new_name(whole, draft.data, at)
    return selected, Refactoring(edit, whole, moves) if moves or is_renamed else None


def _is_new_name(before: Any, after: Any, at: Address) -> bool:
    """A name that another item of the list has is not followed, since an override would then change both."""
    if len(at) < 2 or at[-1] != "name":
        return False
    old, new, others = name_in(value_at(before, at)), name_in(value_at(after, at)), value_at(before, at[:-2])
    taken = list(map(name_of, others)) if isinstance(others, list) else []
    return bool(old and new) and new not in (old, *taken)


def _has_names(value: Any) -> bool:
    """Tell whether a node or an item of a list holds anything that a variant or a story could name."""
    if not isinstance(value, dict):
        return isinstance(value, list) and any(map(_has_names, value))
    return bool(value.keys() & {"name", "states", "behaviors"}) or any(map(_has_names, value.values()))


def follow(file: AssetFile, text: str, before: Any, led: Refactoring) -> tuple[Draft, Any, Refactoring]:
    """`before` is the file's whole data before the edit; `file` reads the others as they are after it.

    Return the draft, its own data as it was once its overrides had moved, and what the edit did to its whole.
    """
    flat = Draft(replace(file, path=file.path.with_suffix(".yaml")), write_yaml(_sections(before)))
    edit = _translated(led, before)
    own_change = make(flat, edit)[1] if edit else None
    own = OwnText(file, text)
    # What the file removes is no part of its whole, so the base's moves are needed as well.
    named_moves = [
        move for move in led.moves if is_by_names(move[0]) and value_at(before, move[0]) is MISSING
    ]
    for old, new in [*(own_change.moves if own_change else ()), *named_moves]:
        _move_override(own, before, old, new, is_lifted=led.edit["do"] == "lift")
    if edit and edit["do"] == "set" and (at := _counterpart(tuple(edit["at"]), before, own.data)):
        own.set(at, edit["value"])
    draft = Draft(file, own.document.text)
    change_to(draft, (), {**draft.data, **dict.fromkeys(_SECTIONS, MISSING), **flat.data})
    _keep_starts(draft, flat)
    return draft, own.data, own_change or Refactoring(led.edit, before, [])


def _sections(data: Any) -> Any:
    return {word: data[word] for word in _SECTIONS if word in data}


def is_by_names(at: Address) -> bool:
    return all(isinstance(step, str) for step in at)


def _translated(led: Refactoring, whole: Any) -> dict[str, Any] | None:
    """Return the edit as it reads for another file, or nothing if that lacks what it is about."""
    found = (_counterpart(tuple(at), led.whole, whole) for at in _subjects(led.edit))
    if not (addresses := [list(at) for at in found if at]):
        return None
    if isinstance(led.edit["at"][0], list):
        return {**led.edit, "at": addresses}
    return {**led.edit, "at": addresses[0], "also": addresses[1:]}


def _subjects(edit: Mapping[str, Any]) -> list[Any]:
    return list(edit["at"]) if isinstance(edit["at"][0], list) else [edit["at"], *(edit.get("also") or ())]


def _counterpart(at: Address, source: Any, data: Any) -> Address | None:
    """Return where other data has what `source` has at an address. Lists may differ in order and length."""
    found: Address = ()
    for step in at:
        item, there = value_at(source, (step,)), step
        if isinstance(step, int) and isinstance(data, list) and not same(source, data):
            name = name_of(item)
            alike = [
                i for i, other in enumerate(data) if (name_of(other) == name if name else same(other, item))
            ]
            is_in_step = not name and isinstance(source, list) and len(source) == len(data)
            if not alike and not is_in_step:
                return None
            there = alike[0] if alike else step
        source, data, found = item, value_at(data, (there,)), (*found, there)
        if data is MISSING:
            return None
    return found


def _move_override(own: Draft, whole: Any, old: Address, new: Address, *, is_lifted: bool) -> None:
    at = _counterpart(old, whole, own.data)
    if at is None or (is_lifted and not is_by_names(at)):
        return
    if old[:-1] == new[:-1]:
        new = (*at[:-1], new[-1])
    elif isinstance(new[-1], int) and name_of(own.get(at)):
        there = own.get(new[:-1])
        new = (*new[:-1], len(there) if isinstance(there, list) else 0)
    if own.get(new) is not MISSING:
        raise EditError(f'There is already a "{new[-1]}" there.')
    if at[:-1] == new[:-1]:
        own.rename_key(at, str(new[-1]))
        return
    own.insert(new, own.copy(at))
    own.remove(at)
    while (at := at[:-1]) and is_by_names(at) and own.get(at) in ({}, []):
        piece = own.copy(at)
        if own.get(at) == {} and (piece.above or piece.has_comments or value_at(whole, at) == {}):
            break
        own.remove(at)


def change_to(draft: Draft, at: Address, wanted: Any) -> None:
    """Change only what differs, as `Draft.set` does. A key that took another's place keeps its comments."""
    old = draft.get(at)
    if old is wanted or same(old, wanted):
        return
    if wanted is MISSING:
        # A shared definition that an asset's own no longer hides does no harm.
        if at[:-1] != ("define",):
            _remove(draft, at)
    elif isinstance(old, dict) and isinstance(wanted, dict):
        for was, now in zip(old, wanted, strict=False):
            if at and was not in wanted and now not in old and draft.is_own((*at, was)):
                draft.rename_key((*at, was), now)
        for key in {**wanted, **draft.get(at)}:
            change_to(draft, (*at, key), wanted.get(key, MISSING))
    elif isinstance(wanted, list) and _is_inherited(draft, at) and isinstance(old, list):
        _override_list(draft, at, old, wanted)
    elif isinstance(old, list) and isinstance(wanted, list) and len(old) == len(wanted):
        for index, item in enumerate(wanted):
            change_to(draft, (*at, index), item)
    else:
        draft.set(at, wanted)


def _is_inherited(draft: Draft, at: Address) -> bool:
    own = draft.document.data
    return own.get("extends") is not None and is_by_names(at) and value_at(own, at) is MISSING


def _remove(draft: Draft, at: Address) -> None:
    if at[-2:-1] == ("states",) and isinstance(value_at(draft.document.data, at), dict):
        # A new layer, all of whose states this variant removes. What it says of them stays.
        draft.document.insert((*at, "remove"), Piece(True), 0)
    else:
        draft.remove(at)


def _override_list(draft: Draft, at: Address, base: list[Any], wanted: list[Any]) -> None:
    for written in _overrides(base, wanted):
        own = OwnText(draft.file, draft.document.text)
        own.set(at, written)
        result = Draft(draft.file, own.document.text).get(at)
        if same(_unnamed(result), _unnamed(wanted)):
            draft._put(at, Piece(written))
            return


def _overrides(base: list[Any], wanted: list[Any]) -> Iterator[list[Any]]:
    """Yield what a variant might write. A list with a name in it is merged, and one with none replaces."""
    names = [name for name in map(name_of, base) if name]
    if names:
        removed = [{"name": name, "remove": True} for name in names if name not in map(name_of, wanted)]
        written = [*removed, *(item for item in wanted if not any(same(item, other) for other in base))]
        yield written if any(map(name_of, written)) else [{"name": names[0]}, *written]
    yield wanted
    yield _unnamed(wanted)


def _unnamed(items: Any) -> list[Any]:
    return [{k: v for k, v in item.items() if k != "name"} if name_of(item) else item for item in items]


def _keep_starts(draft: Draft, flat: Draft) -> None:
    """A variant cannot reorder its base's states, so it names the one that should have come first."""
    for at in dict.fromkeys(each.address for each in flat.outline.instances if each.kind == "state"):
        is_first = at[-2:-1] == ("states",) and states._starts_by_default(flat, at)
        if is_first and not states._starts_by_default(draft, at):
            states.connect(draft, at[:-2], at, "initial", {})


@contextlib.contextmanager
def blaming(name: str) -> Iterator[None]:
    """Say which file it is that stands in an edit's way."""
    try:
        yield
    except EditError as error:
        raise EditError(f"{name} cannot follow this, so nothing was changed. {error}") from None
