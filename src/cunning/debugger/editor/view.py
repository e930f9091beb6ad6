"""What the editor's page shows of a text: its data, its parts and its faults."""

import bisect
import math
from collections import defaultdict
from pathlib import Path
from typing import Any, cast

from ...editing import Address, AssetFile, EditError
from ...editing.data import Places, finite_or_text, plain, with_scalars
from ...editing.outline import Outline
from ...editing.parts import WrittenPart
from ...editing.storing import caution, why_not_saved
from ...model import DefinitionError, Node
from ...model.blueprint import Blueprint
from ...model.faults import Fault, Faults, Place
from ..views.definition import describe_definition, transition_id, vertices_of
from . import api

_Ids = dict[tuple[str, str, Place | None], list[str]]


class View:
    """Any text has a view, however faulty it is."""

    def __init__(self, file: AssetFile, text: str) -> None:
        self._file = file
        self._text = text
        self._read_only = why_not_saved(file)
        self._data: Any = None
        self._whole: Any = None
        self._places: Places = {}
        self._parts: list[WrittenPart] = []
        self._faults: tuple[Fault, ...] = ()
        self._blueprint: Blueprint | None = None
        try:
            self._blueprint = file.load(text)._blueprint
        except DefinitionError as error:
            self._faults = error.faults
        try:
            self._outline()
        except EditError as error:
            self._read_only = str(error)
        except RecursionError:
            self._data = self._whole = None
            self._read_only = "This nests too deeply to be edited."
        self._addresses = _addresses_by_place(self._places)
        self._starts = sorted(self._addresses)

    def as_json(self) -> api.View:
        ids = _ids_by_place(self._blueprint) if self._blueprint else {}
        return {
            "text": self._text,
            "data": with_scalars(self._data, finite_or_text),
            "whole": with_scalars(self._whole, finite_or_text),
            "parts": [self._part(part, ids) for part in self._parts],
            "faults": list(map(self._fault, self._faults)),
            "definition": describe_definition(0, self._blueprint) if self._blueprint else None,
            "read_only": self._read_only,
            "caution": caution(self._file),
        }

    def address_at(self, file: str, line: int | None, column: int | None) -> Address:
        """Return the innermost value that begins at a place, or else the last before it on its line."""
        index = bisect.bisect_right(self._starts, (file, line or 0, column or math.inf))
        if not index or self._starts[index - 1][:2] != (file, line) or (line, column) == (1, 1):
            return ()
        return self._addresses[self._starts[index - 1]]

    def own_line(self, file: str, line: int | None) -> int | None:
        return line if file == str(self._file.path) else None

    def _outline(self) -> None:
        try:
            own = self._file.parsed(self._text, Faults())
        except DefinitionError as error:
            raise EditError.of(error) from None
        if not isinstance(own, dict):
            raise EditError('An asset is a mapping with "cunning: 1" and "root"; fix this in a text editor.')
        self._data, self._places = plain(own)
        if own.get("include") is not None or own.get("extends") is not None:
            try:
                self._whole, self._places = plain(self._file.whole(self._text))
            except DefinitionError:
                pass  # It is among the faults, and the own text can be edited meanwhile.
        outline = Outline(self._whole or self._data, self._file.kinds)
        order = {address: index for index, address in enumerate(self._places)}
        self._parts = sorted(outline.parts.values(), key=lambda part: order[part.address])

    def _part(self, part: WrittenPart, ids: _Ids) -> api.WrittenPart:
        keys = ((part.kind, path, self._places[at][not is_key]) for path, at, is_key in part.appearances)
        place = self._places[part.address][0]
        return {
            "address": part.address,
            "kind": cast(api.PartKind, part.kind),
            "name": part.name,
            "parent": part.parent,
            "slot": part.slot,
            "use": part.use,
            "ids": list(dict.fromkeys(id for key in keys for id in ids.get(key, ()))),
            "targets": part.targets,
            "line": self.own_line(place.file, place.line),
        }

    def _fault(self, fault: Fault) -> api.Fault:
        return {
            "message": fault.message,
            "file": None if fault.file == str(self._file.path) else Path(fault.file).name,
            "line": fault.line,
            "address": self.address_at(fault.file, fault.line, fault.column),
        }


def _ids_by_place(blueprint: Blueprint) -> _Ids:
    """What was read from a written part is found by its kind, its path and its place."""
    ids: _Ids = defaultdict(list)
    for id, found in blueprint.by_id.items():
        kind = "node" if isinstance(found, Node) else type(found).__name__.lower()
        ids[kind, found.path, found._place].append(id)
    for vertex in vertices_of(blueprint).values():
        for transition in (*vertex.own, *vertex.given, *vertex.initial):
            key = ("transition", vertex.definition.path, transition.definition._place)
            ids[key].append(transition_id(vertex, transition))
    return ids


def _addresses_by_place(places: Places) -> dict[tuple[str, int, int], Address]:
    """A block begins where its first key does, and the key wins. So does an anchor over its aliases."""
    found: dict[tuple[str, int, int], Address] = {}
    for address, pair in places.items():
        for file, line, column in pair:
            start = (file, line or 0, column or 0)
            if start not in found or address[: len(found[start])] == found[start]:
                found[start] = address
    return found
