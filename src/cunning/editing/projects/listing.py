"""Finds a folder's assets and scenarios among its other files, and tells which files each one names."""

import collections
import contextlib
import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from ...formats.documents import _TOP_KEYS, LARGEST_FILE, PARSERS, path_in, stamp_of
from ...model.faults import DefinitionError, Faults
from ...scenarios.reader import VERSION_KEY
from ...scenarios.story import SOLO
from ...scenarios.suite import SUFFIXES, is_searched
from ..asset_file import AssetFile, real_path

Kind: TypeAlias = Literal["asset", "variant", "shared", "scenario"]

UNSAVED = ".cunning-unsaved"
MOST_ENTRIES = 20_000
"""Files and folders that are looked at. A project may be opened in a home folder."""
_TELLING_KEYS = ("root", "extends", "include", "define", "inputs", "blackboard")
_TELLING = re.compile(rf"""(?:\b(?:cunning|{VERSION_KEY}|{"|".join(_TELLING_KEYS)})["']?\s*:|<scxml)""")


class Head(NamedTuple):
    """What the top of a file says."""

    kind: Kind | None
    """`None` for a file that is not cunning's."""
    base: Path | None = None
    """What it extends."""
    includes: tuple[Path, ...] = ()
    cast: Mapping[str, Path] = {}
    """The assets that a scenario tests. A lone one has the name `SOLO`."""
    is_broken: bool = False
    """If so, it is not known what it names."""

    @property
    def names(self) -> tuple[Path, ...]:
        return (*self.includes, *([self.base] if self.base else []), *self.cast.values())


class Search(NamedTuple):
    files: list[Path]
    """Those that may be cunning's."""
    unsaved: list[Path]
    """The folders named `UNSAVED`."""
    is_whole: bool


def search(root: Path) -> Search:
    """The nearest folders come first, in case there are too many."""
    folders, found, unsaved, count = collections.deque([root]), list[Path](), list[Path](), 0
    while folders and count < MOST_ENTRIES:
        folder = folders.popleft()
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                count += 1
                if entry.is_dir(follow_symlinks=False):
                    unsaved += [folder / UNSAVED] if entry.name == UNSAVED else []
                    folders.extend(filter(is_searched, [folder / entry.name]))
                elif entry.name.lower().endswith(tuple(PARSERS)) and not entry.name.startswith("."):
                    found.append(folder / entry.name)
    inside = (path for path in found if real_path(path).is_relative_to(root) and path.is_file())
    return Search([path for path in inside if _has_a_telling_key(path, stamp_of(path))], unsaved, not folders)


@functools.lru_cache(maxsize=MOST_ENTRIES)
def _has_a_telling_key(path: Path, _stamp: object) -> bool:
    """This spares the parser a game's maps and other data."""
    return bool(_TELLING.search(text_for_searching(path)))


def text_for_searching(path: Path) -> str:
    """Return what can be made of a file in any encoding that an asset may have."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE)
    except OSError:
        return ""
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", "replace")


def head_of(file: AssetFile, text: str) -> Head:
    is_scenario = file.path.name.lower().endswith(SUFFIXES)
    if file.why_read_only:
        return Head("asset" if "<scxml" in text else None)
    try:
        data = file.parsed(text, Faults())
    except (DefinitionError, RecursionError):
        looks_like_one = re.search(r"""(?m)^(?:\s*["']?cunning["']?|root|extends|define):""", text)
        return Head("scenario" if is_scenario else "asset" if looks_like_one else None, is_broken=True)
    keys = data.keys() if isinstance(data, dict) else set()
    folder = file.path.parent
    if is_scenario or VERSION_KEY in keys:
        roles = data["cast"] if "cast" in keys else {SOLO: data.get("asset")} if keys else {}
        cast = {
            str(member): path
            for member, role in (roles.items() if isinstance(roles, dict) else ())
            for path in _paths(folder, role.get("asset") if isinstance(role, dict) else role)
        }
        return Head("scenario", cast=cast)
    telling = keys & set(_TELLING_KEYS)
    is_ours = (
        "cunning" in keys or (telling and keys <= set(_TOP_KEYS)) or ("root" in keys and telling - {"root"})
    )
    if not is_ours:
        return Head(None)
    base = next(iter(_paths(folder, data.get("extends"))), None)
    kind: Kind = "variant" if base else "shared" if "root" not in keys and "define" in keys else "asset"
    return Head(kind, base, _paths(folder, data.get("include")))


def _paths(folder: Path, names: Any) -> tuple[Path, ...]:
    listed = (name for name in (names if isinstance(names, list) else [names]) if isinstance(name, str))
    return tuple(real_path(path_in(folder, name)) for name in listed if name.isprintable())
