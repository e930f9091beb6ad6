"""A file that is being edited, and how a text that is not saved yet would load from it."""

import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..formats.documents import LARGEST_FILE, PARSERS, Gatherer
from ..formats.loading import BUILT_IN_NODES, build
from ..formats.scxml import parse_scxml
from ..formats.yaml_text import parse_yaml
from ..model.blueprint import Origin
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping
from ..runtime import Archetype
from .lines import normalized
from .spans import Parsed, parse


@dataclass(frozen=True)
class AssetFile:
    path: Path
    root: Path
    """The folder that it may read and be written in, with links resolved."""
    actions: dict[str, object] = field(default_factory=dict)
    functions: dict[str, Any] = field(default_factory=dict)
    stand_ins: bool = True
    unsaved: Mapping[Path, str] = field(default_factory=dict)
    """The texts that stand for other files, by their real paths."""

    @classmethod
    def all_of(cls, origin: Origin) -> "list[AssetFile]":
        """Return the files that an archetype was loaded from, its own first."""
        assert isinstance(origin.load_again, functools.partial)
        return [cls(path, **origin.load_again.keywords) for path in origin.files]

    @property
    def kinds(self) -> dict[str, object]:
        return BUILT_IN_NODES | self.actions

    @property
    def why_read_only(self) -> str | None:
        name = self.path.name
        if PARSERS.get(self.path.suffix.lower()) is not parse_scxml:
            return None
        return (
            f"SCXML cannot be edited here. Make it YAML first: cunning convert {name} {self.path.stem}.yaml"
        )

    def load(self, text: str) -> Archetype:
        """Load the text as the game would if it were saved, or raise a `DefinitionError`."""
        gatherer = _DraftGatherer(self, text)
        document, top = gatherer.from_file(self.path), Place(str(self.path), 1, 1)
        return build(document, top, gatherer.faults, self.actions, self.functions, stand_ins=self.stand_ins)

    def whole(self, text: str) -> LocatedMapping:
        """Return the text's data with all that it includes and extends."""
        return _DraftGatherer(self, text).from_file(self.path)

    def parsed(self, text: str, faults: Faults) -> Any:
        """Return the text's own data, with places."""
        return _parsed(self.path, text, faults)


def real_path(path: Path | str) -> Path:
    """Return the one name that a file has, however it was reached."""
    return Path(os.path.realpath(path))


class _DraftGatherer(Gatherer):
    """Reads unsaved texts in place of their files."""

    def __init__(self, file: AssetFile, text: str) -> None:
        super().__init__(file.root, Faults())
        self._texts = {**file.unsaved, real_path(file.path): text}

    def _is_file(self, real: Path) -> bool:
        return real in self._texts or real.is_file()

    def _parsed(self, path: Path, parse: Callable[[bytes, str, Faults], Any]) -> Any:
        if (text := self._texts.get(real_path(path))) is None:
            try:
                with path.open("rb") as file:
                    text = file.read(LARGEST_FILE + 1).decode()
            except UnicodeDecodeError:
                return super()._parsed(path, parse)
        self._count(len(text.encode(errors="replace")), Place(str(path), 1, 1))
        return _parsed(path, text, self.faults)


def _parsed(path: Path, text: str, faults: Faults) -> Any:
    parser, file = PARSERS.get(path.suffix.lower(), parse_yaml), str(path)
    if not normalized(text).strip():
        return LocatedMapping()
    if parser is not parse_yaml:
        return parser(text.encode(errors="replace"), file, faults)
    parsed = _parser_for(file)(normalized(text))
    for fault in parsed.faults:
        faults.add(Place(fault.file, fault.line, fault.column), fault.message)
    return LocatedMapping() if parsed.located is None else _own_copy(parsed.located)


@functools.lru_cache(maxsize=4096)
def _parser_for(file: str) -> Callable[[str], Parsed]:
    """Each file keeps its own last few texts, so that typing in one does not push the others out."""
    return functools.lru_cache(maxsize=3)(lambda text: parse(text, file))


def _own_copy(document: Any) -> Any:
    """Gathering adds to the top mapping and to its sections, and what was parsed is shared."""
    if not isinstance(document, LocatedMapping):
        return document
    copy = document.without()
    copy.update((key, part.without()) for key, part in document.items() if isinstance(part, LocatedMapping))
    return copy
