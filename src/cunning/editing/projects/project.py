"""The files of a project, as they would be if every unsaved text were saved."""

import contextlib
import copy
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...formats.documents import PARSERS, file_name
from ...model.faults import DefinitionError, Fault, Faults, Place
from ...runtime import Archetype
from .. import storing
from ..asset_file import AssetFile, real_path
from ..data import MISSING, Address, EditError, plain, value_at
from ..outline import Outline
from .listing import Head, Kind, Search, head_of, search, text_for_searching


@dataclass
class _Disk:
    """What has been read. Each file is read once, so that one request sees one project."""

    stored: dict[Path, storing.Stored] = field(default_factory=dict)
    search: Search | None = None


class Project:
    """A file is known by its real path. Nothing outside the roots of the `given` files is ever opened.

    The other files there are loaded with the code of the given ones. A root itself may be given as a file.
    Unless `has_all_code`, an action that is missing from that code is no fault in those other files.
    """

    def __init__(self, given: Iterable[AssetFile], *, has_all_code: bool = True) -> None:
        self._lenders = list(given)
        self._given = {real_path(each.path): each for each in self._lenders if not each.path.is_dir()}
        self._has_all_code = has_all_code
        self.roots = sorted({each.root for each in self._lenders})
        self.unsaved: Mapping[Path, str] = {}
        self._disk = _Disk()
        self._heads: dict[Path, Head] = {}
        self._reads: dict[Path, list[Path]] = {}
        self._paths: list[Path] | None = None
        self._data: dict[tuple[Path, bool], Any] = {}

    def with_texts(self, texts: Mapping[Path, str]) -> "Project":
        changed = copy.copy(self)
        changed.unsaved = {**self.unsaved, **texts}
        changed._heads = {path: head for path, head in self._heads.items() if path not in texts}
        changed._paths, changed._reads, changed._data = None, {}, {}
        return changed

    @property
    def is_a_guess(self) -> bool:
        """Whether its folder is just that of a file, so that the user's project may be larger."""
        return all(each.path != each.root == real_path(each.path.parent) for each in self._lenders)

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)

    def name(self, path: Path | str) -> str:
        """Return what users call a file: its path from the project's folder."""
        root = self.root_of(real := real_path(path))
        return file_name(real.relative_to(root).as_posix() if root else real.name)

    def file(self, path: Path) -> AssetFile:
        if (root := self.root_of(path)) is None:
            raise EditError(f"{path.name} is outside the project's folder.")
        if path in self._given:
            return replace(self._given[path], unsaved=self.unsaved)
        actions = {word: code for each in self._lenders for word, code in each.actions.items()}
        functions = {word: code for each in self._lenders for word, code in each.functions.items()}
        stand_ins = not self._has_all_code or any(each.stand_ins for each in self._lenders)
        return AssetFile(path, root, actions, functions, stand_ins, self.unsaved)

    def stored(self, path: Path) -> storing.Stored:
        if path not in self._disk.stored:
            self._disk.stored[path] = storing.read(self.file(path))
        return self._disk.stored[path]

    def text(self, path: Path) -> str:
        return self.unsaved[path] if path in self.unsaved else self.stored(path).text

    def exists(self, path: Path) -> bool:
        with contextlib.suppress(OSError):
            return self.holds(path) and (path in self.unsaved or path.is_file())
        return False

    def holds(self, path: Path) -> bool:
        """Tell whether the editor may open or make a file."""
        return self.root_of(path) is not None and path.suffix.lower() in PARSERS

    @property
    def search(self) -> Search:
        if self._disk.search is None:
            found = [search(root) for root in self.roots if self.root_of(root) == root]
            files = [real_path(path) for each in found for path in each.files]
            unsaved = [folder for each in found for folder in each.unsaved]
            self._disk.search = Search(files, unsaved, all(each.is_whole for each in found))
        return self._disk.search

    def paths(self) -> list[Path]:
        if self._paths is None:
            known = [
                *self._given,
                *self.unsaved,
                *(path for path in self.search.files if self.head(path).kind),
            ]
            self._paths = sorted({each for path in known if self.root_of(path) for each in self.reads(path)})
        return self._paths

    def head(self, path: Path) -> Head:
        if path not in self._heads:
            self._heads[path] = head_of(self.file(path), self.any_text(path))
        return self._heads[path]

    def kind(self, path: Path) -> Kind:
        kind = self.head(path).kind or "asset"
        if kind == "asset" and not self.has_root(path):
            return "shared" if any(path in self.head(each).includes for each in self.paths()) else kind
        return kind

    def has_root(self, path: Path) -> bool:
        """A file that cannot be gathered counts as having one, so that loading it tells what is wrong."""
        try:
            return "root" in self.file(path).whole(self.any_text(path))
        except (DefinitionError, RecursionError):
            return True

    def reads(self, path: Path) -> list[Path]:
        """Return a file and all that it names, directly or not. Each comes after those that it names."""
        if path in self._reads:
            return self._reads[path]
        order = self._reads[path] = []
        seen, stack = {path}, [(path, iter(self.head(path).names))]
        while stack:
            if (named := next(stack[-1][1], None)) is None:
                order.append(stack.pop()[0])
            elif named not in seen and self.exists(named):
                seen.add(named)
                stack.append((named, iter(self.head(named).names)))
        return order

    def users(self, *paths: Path) -> list[Path]:
        """Return the files that include or extend one of these, directly or not, each after its bases."""
        read = {each: self.reads(each) for each in self.paths() if self.head(each).kind != "scenario"}
        found = [each for each in read if each not in paths and set(paths).intersection(read[each])]
        return sorted(found, key=lambda each: len(read[each]))

    def assets_using(self, path: Path) -> list[Path]:
        return [each for each in self.users(path) if self.has_root(each)]

    def scenarios(self, *assets: Path) -> list[Path]:
        heads = {path: self.head(path) for path in self.paths()}
        return [
            path for path, head in heads.items() if head.kind == "scenario" and set(assets) & set(head.names)
        ]

    def unreadable(self, *paths: Path) -> list[Path]:
        """Return the files that cannot be parsed, and seem to name one of these."""
        broken = (each for each in self.paths() if self.head(each).is_broken and each not in paths)
        return [each for each in broken if any(path.name in self.any_text(each) for path in paths)]

    def tried_as(self, path: Path) -> Path:
        """Return the file itself or, for one with no root, the first asset that uses it."""
        return path if self.has_root(path) else next(iter(self.assets_using(path)), path)

    def stamp(self, path: Path) -> str:
        """Return something that changes whenever a file would load otherwise."""
        texts = [(each, self.any_text(each)) for each in self.reads(self.tried_as(path))]
        return hashlib.sha256(ascii(texts).encode()).hexdigest()

    def load(self, path: Path, *, with_code: bool = True) -> Archetype:
        """Load an asset, or raise a `DefinitionError`."""
        if not self.exists(path):
            where = "there is no such file" if self.root_of(path) else "this is outside the project's folder"
            raise Faults().refusal(Place(str(path)), where)
        file = (
            self.file(path)
            if with_code
            else replace(self.file(path), actions={}, functions={}, stand_ins=True)
        )
        return file.load(self.any_text(path))

    def faults(self, path: Path) -> tuple[Fault, ...]:
        try:
            self.load(path)
        except DefinitionError as error:
            return error.faults
        return ()

    def own(self, path: Path) -> Any:
        """Return a file's plain data, which must not be changed. It is empty if the file cannot be parsed."""
        return self._plain(path, is_whole=False)

    def whole(self, path: Path) -> Any:
        """Return that data with all that it includes and extends."""
        return self._plain(path, is_whole=True)

    def outline(self, path: Path) -> Outline:
        return Outline(self.whole(path), self.file(path).kinds)

    def uses(self, asset: Path, source: Path, name: str) -> bool:
        """Tell whether an asset's root leads to a definition of another file."""
        parts, at = self.outline(asset).parts, ("define", name)
        part = parts.get(at)
        return (
            part is not None
            and bool(part.appearances or part.kind == "curve")
            and self.origin(asset, at) == source
        )

    def origin(self, path: Path, at: Address) -> Path:
        """Return the file that defines what a file has at an address. An override does not define it."""
        for _ in self.reads(path):
            head = self.head(path)
            is_shadowed = value_at(self.own(path), at[:2]) is not MISSING
            includes = () if is_shadowed or at[:1] in (("root",), ("rules",)) else head.includes
            others = (each for each in (head.base, *includes) if each and self.exists(each))
            other = next((each for each in others if value_at(self.whole(each), at) is not MISSING), None)
            if other is None:
                break
            path = other
        return path

    def any_text(self, path: Path) -> str:
        """A file that cannot be edited, such as one in UTF-16, is still a part of the project."""
        try:
            return self.text(path)
        except EditError:
            return text_for_searching(path) if self.exists(path) else ""

    def _plain(self, path: Path, *, is_whole: bool) -> Any:
        if (path, is_whole) not in self._data:
            file, text, data = self.file(path), self.any_text(path), None
            with contextlib.suppress(DefinitionError, EditError, RecursionError):
                data = plain(file.whole(text) if is_whole else file.parsed(text, Faults()))[0]
            self._data[path, is_whole] = data if isinstance(data, dict) else {}
        return self._data[path, is_whole]
