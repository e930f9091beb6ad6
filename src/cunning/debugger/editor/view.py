"""What the editor's page shows of a text: its data, its parts and its faults."""

import bisect
import functools
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from ...editing import Address, AssetFile, EditError
from ...editing.asset_file import real_path
from ...editing.data import Places, finite_or_text, plain, with_scalars
from ...editing.outline import Outline
from ...editing.parts import WrittenPart
from ...editing.projects import Project
from ...editing.storing import caution
from ...model import DefinitionError, Node
from ...model.blueprint import Blueprint
from ...model.faults import Fault, Faults, Place
from ..views.definition import describe_definition, transition_id, vertices_of
from . import api
from .ids import id_of

_Ids = dict[tuple[str, str, Place | None], list[str]]


class View:
    """Any text has a view, however faulty it is. A shared file is loaded through the assets that use it."""

    def __init__(self, file: AssetFile, text: str, project: Project | None = None) -> None:
        self._file = file
        self._text = text
        self._path = real_path(file.path)
        self._project = project or Project([file]).with_texts({self._path: text})
        self._read_only = file.why_read_only
        self._data: Any = None
        self._whole: Any = None
        self._places: Places = {}
        self._parts: list[WrittenPart] = []
        self._faults: list[tuple[Fault, str]] = []
        """Each with an asset that has it, if a shared file's users do not all have it."""
        self._blueprint: Blueprint | None = None
        self._users: list[Path] | None = None
        self._load()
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
        ids = self._ids()
        return {
            "text": self._text,
            "stamp": self._project.stamp(self._path),
            "used_by": None if self._users is None else list(map(self._project.name, self._users)),
            "data": with_scalars(self._data, finite_or_text),
            "whole": with_scalars(self._whole, finite_or_text),
            "parts": [self._part(part, ids) for part in self._parts],
            "faults": [self.fault(fault, asset) for fault, asset in self._faults],
            "definition": describe_definition(0, self._blueprint) if self._blueprint else None,
            "read_only": self._read_only,
            "caution": caution(self._file),
        }

    def address_at(self, file: str, line: int | None, column: int | None) -> Address:
        """Return the innermost value that begins at a place, or else the last before it on its line."""
        file = _real(file)
        index = bisect.bisect_right(self._starts, (file, line or 0, column or math.inf))
        if not index or self._starts[index - 1][:2] != (file, line) or (line, column) == (1, 1):
            return ()
        return self._addresses[self._starts[index - 1]]

    def addresses_of(self, ids: Collection[str]) -> list[Address]:
        """Return where the parts are written that a brain knows by these ids."""
        return [at for at, known in self._ids().items() if not set(known).isdisjoint(ids)]

    def fault(self, fault: Fault, asset: str = "") -> api.Fault:
        """`asset` names another file, whose loading or checking found this."""
        path = real_path(fault.file)
        is_elsewhere = path != self._path
        return {
            "message": fault.message
            + (f" (in {asset})" if asset and asset != self._project.name(path) else ""),
            "file": self._project.name(path) if is_elsewhere else None,
            "file_id": id_of(self._project, path) if is_elsewhere and self._project.exists(path) else None,
            "line": fault.line,
            "address": self.address_at(fault.file, fault.line, fault.column),
        }

    def _load(self) -> None:
        project = self._project
        if not project.has_root(self._path):
            users = project.assets_using(self._path)
            self._users = users if users or project.kind(self._path) == "shared" else None
        found: dict[Fault, list[Path]] = {}
        assets = self._users or [self._path]
        for path in assets:
            try:
                blueprint = project.load(path)._blueprint
                self._blueprint = self._blueprint or blueprint
            except DefinitionError as error:
                for fault in error.faults:
                    found.setdefault(replace(fault, file=_real(fault.file)), []).append(path)
        self._faults = [
            (fault, "" if having == assets else project.name(having[0]))
            for fault, having in found.items()
            if self._users is None or not fault.message.startswith('there is no "root"')
        ]

    def _ids(self) -> dict[Address, list[str]]:
        if self._users:
            user = self._users[0]
            ids = View(self._project.file(user), self._project.any_text(user), self._project)._ids()
            return {at: each for at, each in ids.items() if self._project.origin(user, at) == self._path}
        by_place = _ids_by_place(self._blueprint) if self._blueprint else {}

        def ids_of(part: WrittenPart) -> list[str]:
            keys = ((part.kind, path, self._places[at][not is_key]) for path, at, is_key in part.appearances)
            return list(dict.fromkeys(id for key in keys for id in by_place.get(key, ())))

        return {part.address: ids_of(part) for part in self._parts}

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

    def _part(self, part: WrittenPart, ids: dict[Address, list[str]]) -> api.WrittenPart:
        place = self._places[part.address][0]
        origin = self._project.origin(self._path, part.address) if self._whole else self._path
        return {
            "address": part.address,
            "kind": cast(api.PartKind, part.kind),
            "name": part.name,
            "parent": part.parent,
            "slot": part.slot,
            "use": part.use,
            "ids": ids.get(part.address, []),
            "targets": part.targets,
            "line": place.line if place.file == str(self._file.path) else None,
            "origin": None if origin == self._path else id_of(self._project, origin),
        }


def _real(file: str) -> str:
    """Two assets may reach one file by different paths."""
    return str(real_path(file))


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
    real = functools.cache(_real)
    for address, pair in places.items():
        for file, line, column in pair:
            start = (real(file), line or 0, column or 0)
            if start not in found or address[: len(found[start])] == found[start]:
                found[start] = address
    return found
