"""Carries out edits that are given as plain data, as the editor's page sends them."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..formats.documents import ASSET_FORMAT, LARGEST_FILE
from ..formats.yaml_text import resolve_scalar
from ..model.faults import DefinitionError
from . import folding, reshaping, states, structure
from .asset_file import AssetFile
from .copying import copied_piece
from .data import MISSING, Address, EditError, with_scalars
from .draft import Draft
from .pieces import Piece

NOT_FINITE = (".inf", "-.inf", ".nan")
"""JSON has no such numbers, so these texts stand for them."""
_NOUNS = {str: "text", int: "a whole number", list: "a list", dict: "a mapping", bool: "true or false"}


class Edited(NamedTuple):
    text: str
    selected: Address | None
    """Where what the last edit made or moved is now."""
    notes: list[str]


def apply_edits(file: AssetFile, text: str, edits: Sequence[Mapping[str, Any]]) -> Edited:
    """Make all of the edits in order, or raise an `EditError`. web/src/editor/api.ts lists their forms."""
    with refusing_faults():
        draft = draft_of(file, text)
        selected = [apply_edit(draft, edit) for edit in edits]
        return (
            Edited(text, None, [])
            if not edits
            else Edited(finished(draft), selected[-1], list(dict.fromkeys(draft.notes)))
        )


def draft_of(file: AssetFile, text: str) -> Draft:
    if file.why_read_only:
        raise EditError(file.why_read_only)
    return Draft(file, text)


def apply_edit(draft: Draft, edit: Mapping[str, Any]) -> Address | None:
    if not draft.data:
        draft.set(("cunning",), ASSET_FORMAT)
    return _apply(draft, _Edit(edit))


def finished(draft: Draft) -> str:
    """Return a draft's text, once it is known to read back as meant."""
    draft.document.confirm()
    if len(draft.document.text) > LARGEST_FILE:
        raise EditError(f"This would make the asset larger than the limit of {LARGEST_FILE:,} bytes.")
    return draft.document.text


@contextlib.contextmanager
def refusing_faults() -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        raise EditError.of(error) from None
    except RecursionError:
        raise EditError("This nests too deeply to be edited.") from None


def _apply(draft: Draft, edit: "_Edit") -> Address | None:
    if not edit.moves_states:
        return _carry_out(draft, edit)
    with states.noting_starts(draft):
        return _carry_out(draft, edit)


def _carry_out(draft: Draft, edit: "_Edit") -> Address | None:
    match edit.get("do", str):
        case "set":
            reshaping.set_value(draft, edit.address("at"), edit.value())
            return edit.address("at")
        case "insert":
            at = edit.address("at")
            if not at or not isinstance(at[-1], int):
                raise EditError('The "at" of an insertion ends in an index.')
            draft.insert(at, Piece(edit.value()))
            return at
        case "remove":
            draft.remove(edit.address("at"))
            return None
        case "delete":
            structure.delete(draft, edit.addresses(), keep_incoming=edit.get("keep_incoming", bool, False))
            return None
        case "add":
            (piece,) = edit.pieces(draft, [edit.value()])
            return structure.add(draft, edit.address("to"), piece, edit.get("name", str, None), edit.index())
        case "move":
            to = None if edit.get("to", list, None) is None else edit.address("to")
            return structure.move(draft, edit.selection(), to, edit.index())
        case "rename":
            return structure.rename(draft, edit.address("at"), edit.get("name", str))
        case "duplicate":
            return structure.duplicate(draft, edit.selection())
        case "lift":
            return structure.lift(draft, edit.address("at"), edit.get("name", str))
        case "wrap":
            return reshaping.wrap(draft, edit.address("at"), edit.get("kind", str), edit.more())
        case "unwrap":
            return reshaping.unwrap(draft, edit.address("at"))
        case "paste":
            named = edit.named()
            pieces = dict(zip(named, edit.pieces(draft, list(named.values())), strict=True))
            return structure.paste(draft, edit.address("to"), pieces, edit.index())
        case "nest":
            return states.nest(draft, edit.addresses(), edit.address("into"))
        case "unnest":
            return states.unnest(draft, edit.address("at"))
        case "fold":
            return folding.fold(draft, edit.addresses(), edit.get("name", str))
        case "retarget":
            return states.retarget(draft, edit.address("at"), edit.address("to"))
        case "connect":
            if (slot := edit.get("slot", str, "transitions")) not in ("transitions", "any", "initial"):
                raise EditError('The "slot" of a transition is transitions, any or initial.')
            return states.connect(draft, edit.address("from"), edit.address("to"), slot, edit.more())
    raise EditError(f'There is no edit "{edit.get("do", str)}".')


class _Edit:
    def __init__(self, given: object) -> None:
        if not isinstance(given, Mapping):
            raise EditError('An edit is a mapping with "do".')
        self._given = given

    def get(self, key: str, kind: type, default: Any = MISSING) -> Any:
        value = self._given.get(key)
        if value is None and default is not MISSING:
            return default
        if type(value) is not kind:
            raise EditError(f'This edit needs "{key}", which is {_NOUNS[kind]}.')
        return value

    def address(self, key: str) -> Address:
        return _address(self.get(key, list))

    def addresses(self) -> list[Address]:
        return list(map(_address, self.get("at", list)))

    @property
    def moves_states(self) -> bool:
        """Whether it adds, moves or deletes states."""
        do = self.get("do", str)
        if do in ("add", "paste"):
            return self.address("to")[-1:] == ("states",)
        parts = self.addresses() if do == "delete" else self.selection() if do == "move" else []
        return do in ("nest", "unnest") or any(at[-2:-1] == ("states",) for at in parts)

    def selection(self) -> list[Address]:
        return [self.address("at"), *map(_address, self.get("also", list, []))]

    def named(self) -> dict[str, Any]:
        """Pairs keep their order, which a JavaScript object does not for names that are numbers."""
        pairs = self.get("named", list)
        if not all(isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs):
            raise EditError('"named" is a list of names, each with its value.')
        return {name: _from_json(value) for name, value in pairs}

    def pieces(self, draft: Draft, values: list[Any]) -> list[Piece]:
        """Those that were `copied` from some addresses keep the comments that they have in `texts`."""
        copied, texts = list(map(_address, self.get("copied", list, []))), self.get("texts", list, [])
        if not all(isinstance(text, str) for text in texts):
            raise EditError('"texts" is a list of texts.')
        if len(copied) != len(values) or draft.document.is_json:
            return list(map(Piece, values))
        return [copied_piece(value, at, texts) for value, at in zip(values, copied, strict=True)]

    def index(self) -> int | None:
        index: int | None = self.get("index", int, None)
        return None if index is None else max(0, index)

    def value(self) -> Any:
        if "value" not in self._given:
            raise EditError('This edit needs "value".')
        return _from_json(self._given["value"])

    def more(self) -> Any:
        return _from_json(self.get("with", dict, {}))


def _address(steps: object) -> Address:
    if not isinstance(steps, list) or any(type(step) not in (str, int) for step in steps):
        raise EditError("An address is a list of keys and indices.")
    return tuple(steps)


def _from_json(data: Any) -> Any:
    return with_scalars(data, lambda value: resolve_scalar(value) if value in NOT_FINITE else value)
