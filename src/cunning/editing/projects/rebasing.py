"""Keeps a variant's overrides meaningful after a part of its base was deleted or given another shape.

An override says only what differs. Once it no longer merges with what it was written for, it would be read as
a whole part: a dead state, or a `timeout` with no child.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...formats.variants import _NAMED, _NAMED_LISTS
from .. import reshaping, states
from ..data import MISSING, Address, is_within, same, value_at
from ..draft import Draft, name_of
from ..items import HOLDS_ONE_NODE
from ..pieces import Piece
from .overrides import OwnText, change_to, is_by_names
from .project import Project


class _Override(NamedTuple):
    at: Address
    """In the variant's own text."""
    base_at: Address
    old_base: Any
    new_base: Any
    merged: Any
    """What it amounted to with the old base."""

    def inside(self, key: str) -> "_Override":
        values = (value_at(each, (key,)) for each in (self.old_base, self.new_base, self.merged))
        return _Override((*self.at, key), (*self.base_at, key), *values)


def rebased(before: Project, after: Project, path: Path, *, deletes: bool) -> tuple[Draft, list[str]] | None:
    """Return the draft of a variant that had to change, and notes. Its base has changed already."""
    base = before.head(path).base
    assert base is not None
    old, new, merged = before.whole(base), after.whole(base), before.whole(path)
    if not (old and new and merged) or same(old, new):
        return None
    text = after.any_text(path)
    work = _Rebasing(before, path, base, text, deletes)
    if deletes:
        work.drop_transitions_into_deleted(new)
    work.mapping(_Override((), (), old, new, merged))
    draft = Draft(after.file(path), work.own.document.text)
    # The new base may merge into what the variant had replaced.
    for at, value in work.kept.items():
        if is_by_names(at):
            change_to(draft, at, value)
    return None if draft.document.text == text else (draft, work.notes)


class _Rebasing:
    def __init__(self, before: Project, path: Path, base: Path, text: str, deletes: bool) -> None:
        self.own = OwnText(before.file(path), text)
        self.notes: list[str] = []
        self.kept: dict[Address, Any] = {}
        """The nodes that are to stay as they were."""
        self._name = before.name(path)
        self._parts = before.outline(base).parts
        self._deletes = deletes
        self._deletes_states = False

    def drop_transitions_into_deleted(self, new_base: Any) -> None:
        """Only those that the variant leads there itself; its base has dropped the others."""
        deleted = [
            at
            for at, part in self._parts.items()
            if part.kind in ("state", "history") and is_by_names(at) and value_at(new_base, at) is MISSING
        ]
        self._deletes_states = bool(deleted)
        draft, count = Draft(self.own.file, self.own.document.text), 0
        replaced = [at for at in self._parts if is_by_names(at) and self._is_replaced(at)]
        deleted = [at for at in deleted if not any(is_within(at, node) for node in replaced)]
        while deleted and (at := next(_own_links_into(draft, deleted), None)):
            draft.remove(at)
            count += 1
        if count:
            self.own = OwnText(draft.file, draft.document.text)
            self.notes.append(f"Removed {count} transition{'s' * (count > 1)} from {self._name}.")

    def mapping(self, override: _Override) -> None:
        for key in list(self.own.get(override.at)):
            inner = override.inside(key)
            if inner.old_base is not MISSING and not same(inner.old_base, inner.new_base):
                self._value(inner)

    def _value(self, override: _Override) -> None:
        at, base_at, old_base, new_base, merged = override
        written, part, is_gone = self.own.get(at), self._parts.get(base_at), new_base is MISSING
        if _removes(written):
            if is_gone:
                self.own.remove(at)
        elif isinstance(written, list) and at[-1] in _NAMED_LISTS:
            if isinstance(old_base, list) and any(map(name_of, written)):
                self._named_list(override)
        elif part and part.kind == "node" and not (at[:-1] == ("define",) and is_gone):
            self._node(override)
        elif is_gone and part and self._deletes and (at[-2] in _NAMED or isinstance(written, dict)):
            self._drop(at, str(at[-1]))
        elif is_gone and at[-1] not in _NAMED:
            if isinstance(written, dict):
                self._spell_out(at, merged, str(at[-1]))
        elif isinstance(written, dict) and isinstance(old_base, dict):
            self._merged_mapping(override)

    def _merged_mapping(self, override: _Override) -> None:
        had_keys = bool(self.own.get(override.at))
        self.mapping(override)
        if had_keys and self.own.get(override.at) == {} and isinstance(override.at[-1], str):
            piece = self.own.copy(override.at)
            if not (piece.above or piece.has_comments):
                self.own.remove(override.at)

    def _named_list(self, override: _Override) -> None:
        at, base_at, *lists = override
        lists = [each if isinstance(each, list) else [] for each in lists]
        for index, written in reversed(list(enumerate(self.own.get(at)))):
            name = name_of(written)
            old, new, merged = (
                next((item for item in each if name and name_of(item) == name), MISSING) for each in lists
            )
            if old is MISSING or same(old, new):
                continue
            if new is not MISSING:
                self.mapping(_Override((*at, index), (*base_at, lists[0].index(old)), old, new, merged))
            elif _removes(written):
                self.own.remove((*at, index))
            # The base's transition went with its target, but this one leads elsewhere.
            elif not self._deletes or (self._deletes_states and "to" in written):
                self._spell_out((*at, index), merged, str(name))
            else:
                self._drop((*at, index), str(name))
        self.own.keep_merging(at, override.new_base)

    def _node(self, override: _Override) -> None:
        at, base_at, old_base, new_base, merged = override
        written, word = self.own.get(at), self._parts[base_at].name
        if self._is_replaced(base_at, at):
            self.kept[at] = merged
        elif word not in written:
            self._merged_mapping(override)
        elif inside := _child_path(_bare(old_base), new_base):
            self._wrap(override, inside)
        elif (inside := _child_path(_bare(new_base), old_base)) and _is_only(_bare(written), inside):
            with reshaping.keeping_parameters(self.own, at):
                reshaping.hoist(self.own, at, (*at, *inside))
        elif not inside and isinstance(new_base, dict) and word in new_base:
            self._merged_mapping(override)
        elif new_base is MISSING and self._deletes:
            self._drop(at, word)
        else:
            self._spell_out(at, merged, word)
            self.kept[at] = merged

    def _is_replaced(self, base_at: Address, at: Address | None = None) -> bool:
        """Tell whether the variant has a node of another kind in place of its base's."""
        part, written = self._parts[base_at], self.own.get(at or base_at)
        if part.kind != "node" or written is MISSING:
            return False
        return not isinstance(written, dict) or not written.keys() <= {part.name, "name", "parameters"}

    def _wrap(self, override: _Override, inside: Address) -> None:
        """The wrapper's arguments are left to the base. A list cannot be merged, so it is written whole."""
        at, base_at, _, new_base, merged = override
        if not is_by_names(inside):
            self._spell_out(at, merged, self._parts[base_at].name)
        with reshaping.keeping_parameters(self.own, at):
            reshaping.nest(self.own, at, _around(new_base, inside), inside)

    def _drop(self, at: Address, name: str) -> None:
        self.own.remove(at)
        self.notes.append(f'What {self._name} changed in "{name}" went with it.')

    def _spell_out(self, at: Address, merged: Any, name: str) -> None:
        if not same(self.own.get(at), merged):
            with reshaping.keeping_comments(self.own, at):
                _fill_in(self.own, at, merged)
            self.notes.append(f'{self._name} now has its own "{name}", which no longer follows its base.')


def _own_links_into(draft: Draft, deleted: list[Address]) -> Iterator[Address]:
    own = str(draft.file.path)
    names = [link.address for link in draft.outline.links if draft.places[link.address][1].file == own]
    return (at for at in states.links_into(draft, deleted) if any(is_within(name, at) for name in names))


def _removes(written: Any) -> bool:
    return isinstance(written, dict) and written.get("remove") is True


def _bare(node: Any) -> Any:
    return {k: v for k, v in node.items() if k != "parameters"} if isinstance(node, dict) else node


def _child_path(child: Any, node: Any) -> Address:
    """Return where a node holds another as its child, or no steps."""
    places: list[Address] = [()]
    for word, fields in node.items() if isinstance(node, dict) else ():
        places += [(word,), *((word, slot) for slot in HOLDS_ONE_NODE if isinstance(fields, dict))]
    for at in places:
        there = value_at(node, at)
        if at[1:] and same(there, child):
            return at
        for index, item in enumerate(there) if isinstance(there, list) else ():
            if same(item, child):
                return (*at, index)
    return ()


def _is_only(written: Any, path: Address) -> bool:
    """Tell whether all that is written lies at a path of keys."""
    if not path:
        return True
    return isinstance(written, dict) and list(written) == [path[0]] and _is_only(written[path[0]], path[1:])


def _around(node: Any, inside: Address) -> Any:
    """Return what a variant must write around its override of a node's child."""
    first, rest = inside[0], inside[1:]
    if isinstance(first, int):
        return [item for index, item in enumerate(node) if index != first]
    return {first: _around(node[first], rest)} if rest else {}


def _fill_in(own: Draft, at: Address, whole: Any) -> None:
    """Keys come in the order of the whole, since a layer starts in its first state."""
    written = own.get(at)
    if same(written, whole, in_order=True):
        return
    are_mappings = isinstance(written, dict) and isinstance(whole, dict)
    if not are_mappings or [k for k in written if k in whole] != [k for k in whole if k in written]:
        own.replace(at, Piece(whole), keeps_comment=False)
        return
    for key in written.keys() - whole.keys():
        own.remove((*at, key))
    for index, (key, value) in enumerate(whole.items()):
        if key in written:
            _fill_in(own, (*at, key), value)
        else:
            own.insert((*at, key), Piece(value), index)
