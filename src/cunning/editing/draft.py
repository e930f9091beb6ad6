"""Edits an asset as it reads with all that it includes and extends, by changing its own text alone."""

from typing import Any

from ..formats.documents import _TOP_KEYS
from ..formats.variants import _NAMED_LISTS
from ..model.declarations import is_declaration
from ..model.faults import DefinitionError
from .asset_file import AssetFile
from .data import MISSING, Address, EditError, Places, name_in, plain, same, spelled, value_at
from .document import Document
from .outline import Outline
from .pieces import Piece

_LAYER_KEYS = ("initial", "any", "every", "parallel", "history", "order", "refire")
_SETTINGS = (*_LAYER_KEYS, "pick", "combine", "margin", "parameters", "do", "enter", "exit")
_GOES_BEFORE = {
    **{key: _TOP_KEYS[index + 1 :] for index, key in enumerate(_TOP_KEYS) if key != "name"},
    **dict.fromkeys(_SETTINGS, ("states", "behaviors", "transitions")),
    "name": (*_TOP_KEYS[2:], "value"),
    "states": ("transitions",),
    "to": ("when", "on", "after", "done"),
}
_REMOVAL = {"remove": True}


class Draft:
    """Addresses are those of `data`, the whole. Changing what is inherited writes an override."""

    def __init__(self, file: AssetFile, text: str) -> None:
        self.file = file
        self.document = Document(text, str(file.path))
        self.notes = self.document.notes
        self.moves: list[tuple[Address, Address]] = []
        """What was renamed or moved, and where to, in order. Other files follow these."""
        self._gathered_from: object = None
        self._whole: tuple[Any, Places] = ({}, {})
        self._outline: tuple[object, Outline] | None = None

    @property
    def data(self) -> Any:
        return self._gathered()[0]

    @property
    def places(self) -> Places:
        return self._gathered()[1] or self.document.places

    @property
    def outline(self) -> Outline:
        if self._outline is None or self._outline[0] is not self.data:
            self._outline = self.data, Outline(self.data, self.file.kinds)
        return self._outline[1]

    def get(self, at: Address) -> Any:
        return value_at(self.data, at)

    def need(self, at: Address) -> Any:
        if not at or (value := self.get(at)) is MISSING:
            raise EditError(f"There is nothing to edit at {spelled(at)}.")
        return value

    def set(self, at: Address, new: Any) -> None:
        """Change only what differs, so that the rest keeps its comments and spelling."""
        old = self.get(at)
        if old is not MISSING and same(old, new):
            return
        if isinstance(old, dict) and isinstance(new, dict) and (old.keys() & new.keys() or not at):
            for key, value in new.items():
                self.set((*at, key), value)
            for key in old.keys() - new.keys():
                self.remove((*at, key))
        elif isinstance(old, list) and isinstance(new, list) and old and new:
            self._set_items(at, old, new)
        elif not at:
            raise EditError("An asset is a mapping.")
        elif old is MISSING:
            self.insert(at, Piece(new))
        else:
            self.replace(at, Piece(new))

    def replace(self, at: Address, piece: Piece, *, keeps_comment: bool = True) -> None:
        stays_short = at[2:] == (self._short_override(at),) and not isinstance(piece.data, dict)
        stays_short &= piece.data is not None or at[0] == "blackboard"
        own = at[:2] if stays_short else self._own(at)
        if value_at(self.document.data, own) is MISSING:
            self._put(own, piece)
        else:
            self.document.replace(own, piece, keeps_comment=keeps_comment)
        self.confirm_value(at, piece)

    def insert(self, at: Address, piece: Piece, index: int | None = None) -> None:
        """Add an item at the index that ends `at`, or a key at `index`, and what is missing on the way."""
        around = self.get(at[:-1])
        if isinstance(at[-1], int) and isinstance(around, list):
            if not 0 <= at[-1] <= len(around):
                raise EditError(f"The list at {spelled(at[:-1])} has no place {at[-1]}.")
            own = self._own_list(at[:-1])
            if self._is_variant and value_at(self.document.data, own) is MISSING:
                # A list is added to the base's only if it names an item; otherwise it replaces it.
                self._put((*own, 0), Piece({"name": next(filter(None, map(name_of, around)))}))
            size = len(written) if isinstance(written := value_at(self.document.data, own), list) else 0
            self._put((*own, max(0, at[-1] - (len(around) - size))), piece)
        elif around in (MISSING, None) or (isinstance(at[-1], str) and isinstance(around, dict)):
            self._put(self._own(at), piece, index)
        else:
            raise EditError(f'There is no place for "{at[-1]}" in what is at {spelled(at[:-1])}.')
        self.confirm_value(at, piece)

    def remove(self, at: Address) -> None:
        if not at:
            raise EditError("The whole asset cannot be removed.")
        if (old := self.get(at)) is MISSING:
            return
        if self._is_included(at) and len(at) <= 2:
            raise self._elsewhere(at)
        size, own = len(self.get(at[:-1])), self._own(at)
        if value_at(self.document.data, own) is not MISSING:
            self.document.remove(own)
        if self._is_variant and isinstance(at[-1], int) and at[-2] in _NAMED_LISTS and (name := name_of(old)):
            inherited = self._inherited(at[:-1], own[:-1])
            if not (isinstance(inherited, list) and name in map(name_of, inherited)):
                self.keep_merging(own[:-1], inherited)
        if self._is_variant and isinstance(at[-1], str) and self.get(at) is not MISSING:
            self._put(own, Piece(_REMOVAL))
        elif self._is_variant and isinstance(left := self.get(at[:-1]), list) and len(left) != size - 1:
            if not isinstance(old, dict) or "name" not in old:
                raise self._elsewhere(at)
            self._put(own, Piece({"name": old["name"], **_REMOVAL}))

    def keep_merging(self, own: Address, inherited: Any) -> None:
        """A variant's list that has lost its last name would replace the base's, and not add to it."""
        written = value_at(self.document.data, own)
        inherited = [] if inherited is MISSING else inherited
        if any(map(name_of, written)) or not isinstance(inherited, list):
            return
        piece, name = self.document.copy(own), next(filter(None, map(name_of, inherited)), None)
        if not (written or piece.above or piece.has_comments):
            self.document.remove(own)
            return
        for index, item in enumerate([{"name": name}] if name else inherited):
            self.document.insert((*own, index), Piece(item))

    def _inherited(self, at: Address, own: Address) -> Any:
        without = Draft(self.file, self.document.text)
        without.document.remove(own)
        return without.get(at)

    def copy(self, at: Address) -> Piece:
        value = self.need(at)
        return self.document.copy(at) if self.is_own(at) else Piece(value)

    def is_own(self, at: Address) -> bool:
        return same(value_at(self.document.data, at), self.get(at))

    def require_own(self, at: Address) -> None:
        """Refuse to move or rename what comes, even in part, from another file."""
        self.need(at)
        if self._is_variant and any(isinstance(step, int) for step in at):
            self._own(at)
        if not self.is_own(at):
            raise self._elsewhere(at)

    def rename_key(self, at: Address, name: str) -> None:
        self.require_own(at)
        self.document.rename_key(at, name)
        self.moves.append((at, (*at[:-1], name)))
        if self.get(at) is not MISSING and self._is_variant:
            raise self._elsewhere(at)

    def _set_items(self, at: Address, old: list[Any], new: list[Any]) -> None:
        kept = 0
        while kept < min(len(old), len(new)) and same(old[-1 - kept], new[-1 - kept]):
            kept += 1
        old_count, new_count = len(old) - kept, len(new) - kept
        for index in range(new_count):
            if index < old_count:
                self.set((*at, index), new[index])
            else:
                self.insert((*at, index), Piece(new[index]))
        for index in reversed(range(new_count, old_count)):
            self.remove((*at, index))

    def _put(self, own: Address, piece: Piece, index: int | None = None) -> None:
        around = value_at(self.document.data, own[:-1])
        if around in (MISSING, None):
            if own[-1] != 0 and isinstance(own[-1], int):
                raise EditError(f"There is no list at {spelled(own[:-1])}.")
            # New data is written whole, which lays it out best. Copied text needs its place made first.
            inside = {own[-1]: piece.data} if piece.tail is None else {}
            outer = Piece(list(inside.values()) if own[-1] == 0 else inside)
            if around is None:
                self.document.replace(own[:-1], outer)
            else:
                self._put(own[:-1], outer)
            if piece.tail is not None:
                self.document.insert(own, piece)
            return
        if not isinstance(around, list if isinstance(own[-1], int) else dict):
            raise EditError(f'There is no place for "{own[-1]}" in what is at {spelled(own[:-1])}.')
        if index is None and isinstance(own[-1], str):
            later = _GOES_BEFORE.get(own[-1], ())
            index = next((position for position, key in enumerate(around) if key in later), None)
        self.document.insert(own, piece, index)

    @property
    def _is_variant(self) -> bool:
        return self.data is not self.document.data and self.document.data.get("extends") is not None

    def _is_included(self, at: Address) -> bool:
        if self.data is self.document.data or self._is_variant or self.get(at[:2]) is MISSING:
            return False
        return value_at(self.document.data, at[:2]) is MISSING

    def _own(self, at: Address) -> Address:
        """Return where a value is, or would be, in the own text. What cannot be merged is copied in first."""
        if len(at) > 2 and self._is_included(at):
            self.notes.append(
                f'"{at[1]}" comes from {self._file_of(at[:2])}; this asset now has its own copy.'
            )
            self._put(at[:2], Piece(self.get(at[:2])))
        if not self._is_variant:
            return at
        if word := self._short_override(at):
            self.document.replace(at[:2], Piece({word: value_at(self.document.data, at[:2])}))
        own: Address = ()
        for length, step in enumerate(at):
            if isinstance(step, int) and isinstance(self.get(at[:length]), list):
                own = self._own_list(at[:length], own)
                own += (self._own_index(at[: length + 1], own),)
            else:
                own += (step,)
        return own

    def _short_override(self, at: Address) -> str | None:
        """Return the key that a variant leaves out in `reach: 6`, if `at` is inside such a declaration."""
        if len(at) < 3 or not self._is_variant or (own := value_at(self.document.data, at[:2])) is MISSING:
            return None
        if at[0] == "blackboard":
            return "default" if is_declaration(self.get(at[:2])) and not is_declaration(own) else None
        return "type" if at[0] == "inputs" and not isinstance(own, dict | None) else None

    def _own_list(self, at: Address, own: Address | None = None) -> Address:
        own = self._own(at) if own is None else own
        if value_at(self.document.data, own) is MISSING and not self._merges_by_name(at):
            self.notes.append(
                f'This variant now has its own "{at[-1]}" here, which no longer follows its base.'
            )
            self._put(own, Piece(self.get(at)))
        return own

    def _own_index(self, at: Address, own: Address) -> int:
        item, written = self.get(at), value_at(self.document.data, own)
        if isinstance(at[-1], int) and same(written, self.get(at[:-1])):
            return at[-1]
        written = written if isinstance(written, list) else []
        name = name_of(item)
        for index, other in enumerate(written):
            if name_of(other) == name if name else same(other, item):
                return index
        if name is None:
            raise self._elsewhere(at)
        self._put((*own, len(written)), Piece({"name": name}))
        return len(written)

    def _merges_by_name(self, at: Address) -> bool:
        return at[-1] in _NAMED_LISTS and any(map(name_of, self.get(at)))

    def confirm_value(self, at: Address, piece: Piece) -> None:
        """A variant cannot express every change. For example, it cannot reorder its base's items."""
        if self._is_variant and piece.tail is None and not same(self.get(at), piece.data):
            raise self._elsewhere(at)

    def _elsewhere(self, at: Address) -> EditError:
        return EditError(f"{spelled(at)} comes from {self._file_of(at)}; make this change there.")

    def _file_of(self, at: Address) -> str:
        file = self.places[at][1].file if at in self.places else str(self.file.path)
        if file == str(self.file.path):
            return str(self.document.data.get("extends") or "another file")
        return file.replace("\\", "/").rpartition("/")[2]

    def _gathered(self) -> tuple[Any, Places]:
        own = self.document.data
        if self._gathered_from is not own:
            self._gathered_from, self._whole = own, (own, {})
            if own.get("include") is not None or own.get("extends") is not None:
                try:
                    self._whole = plain(self.file.whole(self.document.text))
                except DefinitionError:
                    pass  # Loading reports it, and the own text can be edited meanwhile.
        return self._whole


def name_of(item: object) -> str | None:
    return name_in(item.get("name")) if isinstance(item, dict) else None
