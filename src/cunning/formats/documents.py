"""Gathers an asset from its file and those that it includes or extends, all inside one folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..expressions import did_you_mean
from ..expressions.suggestions import closest
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping, entries, items
from ..model.reading import brief
from .json_text import parse_json
from .scxml import parse_scxml
from .variants import Merger
from .yaml_text import parse_yaml

ASSET_FORMAT = 1
LARGEST_FILE = 2_000_000
MOST_FILES = 100
TEXT = "<text>"
"""What faults call the file of an asset that was given as text."""

PARSERS: dict[str, Callable[[bytes, str, Faults], Any]] = {
    ".yaml": parse_yaml,
    ".yml": parse_yaml,
    ".json": parse_json,
    ".scxml": parse_scxml,
    ".xml": parse_scxml,
}
"""By suffix. Each gives an asset's data, with places."""

_TOP_KEYS = ("cunning", "name", "extends", "include", "inputs", "blackboard", "define", "root", "rules")
_SHARED_BY_INCLUDES = ("inputs", "blackboard", "define")


def path_in(folder: Path, name: str) -> Path:
    """Return the file that an asset names, with either kind of slash. The name is UTF-8 in any locale."""
    return folder / os.fsdecode(name.replace("\\", "/").encode())


def file_name(name: str) -> str:
    """Return a name from the file system as text that can be stored, even if it is not valid UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def stamp_of(file: Path) -> object:
    """Return something that changes when a file is saved, replaced or removed."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def check_version(document: LocatedMapping, key: str, newest: int, noun: str, faults: Faults) -> None:
    version, place = document[key], document.value_places[key]
    if type(version) is int and version > newest:
        newer = f"newer than this cunning reads ({newest})"
        raise faults.refusal(place, f"this {noun} has format {version}, {newer}; upgrade it")
    if version != newest or version is True:
        hint = ", with no quotes around the number" if isinstance(version, str) else ""
        faults.add(place, f'the format version is written "{key}: {newest}"{hint}')


class Gatherer:
    def __init__(self, root: Path | None, faults: Faults) -> None:
        self.root = root and root.resolve()
        self.faults = faults
        self.files: list[Path] = []
        self.stamps: list[object] = []
        self._gathered: dict[Path, LocatedMapping | None] = {}
        """`None` marks a file that is still being gathered."""
        self._merger = Merger(faults)
        self._bytes_read = 0

    def from_file(self, path: Path) -> LocatedMapping:
        place = Place(str(path), 1, 1)
        parse = PARSERS.get(path.suffix.lower())
        if parse is None:
            raise self.faults.refusal(place, f"an asset's name ends in one of {', '.join(PARSERS)}")
        self.files.append(path.absolute())
        self.stamps.append(stamp_of(path))
        self._gathered[path.resolve()] = None
        document = self._gathered[path.resolve()] = self._whole(self._parsed(path, parse), place, path.parent)
        return document

    def from_text(self, text: str, folder: Path | None) -> LocatedMapping:
        place = Place(TEXT, 1, 1)
        self._count(len(text), place)
        return self._whole(parse_yaml(text, place.file, self.faults), place, folder)

    def _parsed(self, path: Path, parse: Callable[[bytes, str, Faults], Any]) -> Any:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        self._count(len(data), Place(str(path), 1, 1))
        return parse(data, str(path), self.faults)

    def _is_file(self, real: Path) -> bool:
        return real.is_file()

    def _count(self, size: int, place: Place) -> None:
        self._bytes_read += size
        if self._bytes_read > LARGEST_FILE:
            raise self.faults.refusal(place, f"this asset is larger than the limit of {LARGEST_FILE:,} bytes")

    def _whole(self, document: Any, place: Place, folder: Path | None) -> LocatedMapping:
        if isinstance(document, str) and Path(document).suffix in PARSERS and place.file == TEXT:
            raise self.faults.refusal(place, f"loads takes YAML text; for a file, write load({document!r})")
        if not isinstance(document, LocatedMapping):
            raise self.faults.refusal(
                place, f'an asset is a mapping with "cunning: 1" and "root", not {brief(document)}'
            )
        self._check_top(document)
        for name, at in self._names(document, "include"):
            if (included := self._other(name, at, folder)) is not None:
                self._add_included(document, included, at)
        for name, at in self._names(document, "extends"):
            if (base := self._other(name, at, folder)) is not None:
                document = self._merger.merge(base.without("name"), document)
        return document  # type: ignore[no-any-return]

    def _check_top(self, document: LocatedMapping) -> None:
        if "cunning" in document:
            check_version(document, "cunning", ASSET_FORMAT, "asset", self.faults)
        for key, _, key_place, at in list(entries(document, Place(""))):
            if key not in _TOP_KEYS:
                hint = did_you_mean(key, _TOP_KEYS, f"the top keys are {', '.join(_TOP_KEYS)}")
                self.faults.add(key_place, f'an asset has no key "{key}"{hint}')
                # Read it as the key that was meant, or every name in it would be a further fault.
                if (meant := closest(key, _TOP_KEYS)) and meant not in document:
                    document.put(meant, document[key], key_place, at)
        if not isinstance(document.get("define"), LocatedMapping | None):
            sentence = f'"define" must be a mapping by name, not {brief(document["define"])}'
            raise self.faults.refusal(document.value_places["define"], sentence)

    def _names(self, document: LocatedMapping, word: str) -> list[tuple[Any, Place]]:
        value = document.get(word)
        if value is None:
            return []
        place = document.value_places[word]
        return items(value, place) if word == "include" else [(value, place)]

    def _other(self, name: Any, place: Place, folder: Path | None) -> LocatedMapping | None:
        if not isinstance(name, str):
            raise self.faults.refusal(place, f"this must be the name of a file, not {brief(name)}")
        if folder is None or self.root is None:
            raise self.faults.refusal(
                place, f'text has no folder to find "{name}" in; use load(), or pass root='
            )
        path = path_in(folder, name)
        try:
            real = Path(os.path.realpath(path))
            if not real.is_relative_to(self.root):
                sentence = f'"{name}" is outside the folder that this asset may read; root= widens it'
            elif real in self._gathered:
                if (document := self._gathered[real]) is not None:
                    return document
                sentence = f'"{name}" includes or extends itself, in a cycle'
            elif len(self.files) >= MOST_FILES:
                sentence = f"this asset reads more than the limit of {MOST_FILES} files"
            elif self._is_file(real):
                return self.from_file(path)
            else:
                others = real.parent.glob("*.*") if real != self.root else ()
                nearby = sorted(other.name for other in others)
                sentence = f'no file "{name}"{did_you_mean(path.name, nearby)}'
        except OSError as error:
            sentence = f'cannot read "{name}": {error.strerror}'
        except ValueError:
            if "\0" not in name:
                raise
            sentence = "a file's name cannot hold a null character"
        # Without that file, every name it would have given would be a fault too.
        raise self.faults.refusal(place, sentence)

    def _add_included(self, document: LocatedMapping, included: LocatedMapping, place: Place) -> None:
        """The asset's own names win over included ones. Two included files must not define one name."""
        for word in _SHARED_BY_INCLUDES:
            own, theirs = document.get(word) or LocatedMapping(), included.get(word) or LocatedMapping()
            if not isinstance(own, LocatedMapping) or not isinstance(theirs, LocatedMapping):
                raise self.faults.refusal(place, f'"{word}" must be a mapping by name, here and in this file')
            for key in theirs:
                if key not in own:
                    own.take(key, theirs)
                elif word == "define":
                    file = own.key_places[key].file
                    if file not in (place.file, theirs.key_places[key].file):
                        self.faults.add(place, f'"{key}" is defined both here and in {file}; rename one')
            if own and document.get(word) is not own:
                document.put(word, own, place, place)
