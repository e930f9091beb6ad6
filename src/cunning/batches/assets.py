"""An asset as the text of its files, so that a worker needs no copy of them."""

import os
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..formats import loading
from ..formats.documents import Gatherer, file_name
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping
from ..runtime import Archetype
from ..runtime.tooling import action_table, function_table
from .errors import BatchError
from .match import Declared


@dataclass(frozen=True)
class AssetText:
    shown_as: str
    files: tuple[tuple[str, bytes], ...]
    """By their paths from a common folder: the asset itself, then what it includes and extends."""

    @classmethod
    def read(cls, path: Path, root: Path | None, declared: Declared) -> "tuple[str, AssetText]":
        """Return an asset's name and its text. Its faults are raised here, where they have their places."""
        gatherer = Gatherer(root or path.parent, Faults())
        try:
            document = gatherer.from_file(path)
            gatherer.faults.raise_any()
            name = build(document, str(document.get("name") or file_name(path.stem)), declared).name
            files = [Path(os.path.normpath(file)) for file in gatherer.files]
            folder = os.path.commonpath([file.parent for file in files])
            texts = tuple((file.relative_to(folder).as_posix(), file.read_bytes()) for file in files)
        except OSError as error:
            raise BatchError(f"{path}: cannot be read: {error.strerror}") from None
        return name, cls(path.name, texts)


@lru_cache(maxsize=64)
def document_of(asset: AssetText) -> LocatedMapping:
    with tempfile.TemporaryDirectory(prefix="cunning-") as folder:
        for name, text in asset.files:
            (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text)
        return Gatherer(Path(folder), Faults()).from_file(Path(folder, asset.files[0][0]))


def build(document: LocatedMapping, name: str, declared: Declared) -> Archetype:
    """Check a document. Every edition goes by one name, whatever it calls itself."""
    place = Place(next(iter(document.key_places.values()), Place(name)).file, 1, 1)
    named = document.without()
    named.put("name", name, place, place)
    tables = action_table(declared.actions), function_table(declared.functions)
    return loading.build(named, place, Faults(), *tables)
