"""Writes each changed asset as a variant, beside a copy of what it extends."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ..batches.assets import AssetText, document_of
from ..batches.errors import BatchError
from ..batches.files.digests import text_digest
from ..batches.plan import Job
from ..batches.playing import document_with
from ..formats.atomic import write_atomically
from ..formats.documents import ASSET_FORMAT
from ..formats.variants import _NAMED_LISTS, Merger
from ..formats.yaml_text import parse_yaml
from ..formats.yaml_writing import write_yaml
from ..model.faults import Faults

_OF_THE_FILE = ("cunning", "name", "extends", "include")


def variant_names(job: Job) -> dict[str, PurePosixPath]:
    """By asset. They share a folder, unless the files of two would then collide."""
    names = {name: f"{PurePosixPath(each.files[0][0]).stem}.tuned.yaml" for name, each in job.assets.items()}
    files = {*names.items(), *((text, file) for each in job.assets.values() for file, text in each.files)}
    collide = len({file.casefold() for _, file in files}) < len(files)
    return {
        name: PurePosixPath(re.sub(r"\W", "_", f"{index} {name}") if collide else "", file)
        for index, (name, file) in enumerate(names.items(), 1)
    }


def files_for(job: Job) -> dict[str, bytes]:
    """The variant of each asset that the job overrides, and the files that it needs, by relative path."""
    files, paths = {}, variant_names(job)
    for name, changes in job.overrides.items():
        asset, path = job.assets[name], paths[name]
        files[str(path)] = _variant(name, asset, changes).encode()
        # An asset may extend only a file in its own folder or below, unless whoever loads it says otherwise.
        files |= {str(path.parent / file): text for file, text in asset.files}
    return files


class Folder:
    """Replaces or removes only what an earlier run wrote there, and nobody has edited since."""

    def __init__(self, path: Path, written: Mapping[str, str], job: Job) -> None:
        """`written` has the digests of those files. One that this job plays is an original from now on."""
        originals = {text_digest([text]) for each in job.assets.values() for _, text in each.files}
        self._path = path
        self._written = dict(written)
        self._originals = originals

    def check(self, files: Mapping[str, bytes]) -> None:
        for name, text in files.items():
            if self._digest(name) not in (None, text_digest([text])) and not self._is_ours(name):
                raise BatchError(
                    f"{self._path / name} would be replaced, but cunning tune did not write it as it is now; "
                    "move it, or give another --out"
                )

    def write(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """Return the digests of the files that a later run may replace."""
        self.check(files)
        for name in self._written.keys() - files.keys():
            if self._is_ours(name) and self._digest(name) not in self._originals:
                (self._path / name).unlink()
        for name, text in files.items():
            if self._digest(name) != text_digest([text]):
                (self._path / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._path / name, text)
                self._written[name] = text_digest([text])
        return {name: digest for name, digest in self._written.items() if self._is_ours(name)}

    def _digest(self, name: str) -> str | None:
        file = self._path / name
        return text_digest([file.read_bytes()]) if file.exists() else None

    def _is_ours(self, name: str) -> bool:
        is_inside = (self._path / name).resolve().is_relative_to(self._path.resolve())
        return is_inside and name in self._written and self._digest(name) == self._written[name]


def _variant(name: str, asset: AssetText, changes: Mapping[str, Any]) -> str:
    base = document_of(asset).without(*_OF_THE_FILE)
    wanted = document_with(asset, changes)[0].without(*_OF_THE_FILE)
    top = {"cunning": ASSET_FORMAT, "name": name}
    text = write_yaml(top | {"extends": asset.files[0][0]} | _difference(base, wanted))
    merged = Merger(Faults()).merge(base, parse_yaml(text, name, Faults()))
    # A variant cannot reach an item with no name in a list whose other items have names.
    return text if merged.without(*_OF_THE_FILE) == wanted else write_yaml(top | wanted)


def _difference(base: Any, wanted: Any, word: object = None) -> Any:
    if isinstance(base, dict) and isinstance(wanted, dict):
        changed = {key: value for key, value in wanted.items() if key not in base or base[key] != value}
        return {key: _difference(base.get(key), value, key) for key, value in changed.items()}
    if word in _NAMED_LISTS and isinstance(base, list) and len(base) == len(wanted):
        pairs = [(old, new) for old, new in zip(base, wanted, strict=True) if old != new]
        if all(isinstance(new, dict) and "name" in new for _, new in pairs):
            return [{"name": new["name"]} | _difference(old, new) for old, new in pairs]
    return wanted
