"""A file that is being edited, and how a text that is not saved yet would load from it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..formats.documents import PARSERS, Gatherer
from ..formats.loading import BUILT_IN_NODES, build
from ..formats.scxml import parse_scxml
from ..formats.yaml_text import parse_yaml
from ..model.blueprint import Origin
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping
from ..runtime import Archetype
from .lines import normalized
from .spans import parse


@dataclass(frozen=True)
class AssetFile:
    path: Path
    root: Path
    """The folder that it may read and be written in, with links resolved."""
    actions: dict[str, object] = field(default_factory=dict)
    functions: dict[str, Any] = field(default_factory=dict)
    stand_ins: bool = True
    included_by: Path | None = None
    """The asset to load in its place, if it has no root of its own."""

    @classmethod
    def all_of(cls, origin: Origin) -> "list[AssetFile]":
        """Return the files that an archetype was loaded from, its own first."""
        assert isinstance(origin.load_again, functools.partial)
        own, *others = origin.files
        given = origin.load_again.keywords
        return [cls(own, **given), *(cls(path, **given, included_by=own) for path in others)]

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
        path = self.included_by if self.included_by and "root" not in self.whole(text) else self.path
        gatherer = _DraftGatherer(self, text)
        document, top = gatherer.from_file(path), Place(str(path), 1, 1)
        return build(document, top, gatherer.faults, self.actions, self.functions, stand_ins=self.stand_ins)

    def whole(self, text: str) -> LocatedMapping:
        """Return the text's data with all that it includes and extends."""
        return _DraftGatherer(self, text).from_file(self.path)

    def parsed(self, text: str, faults: Faults) -> Any:
        """Return the text's own data, with places."""
        parser, file = PARSERS.get(self.path.suffix.lower(), parse_yaml), str(self.path)
        if not normalized(text).strip():
            return LocatedMapping()
        if parser is not parse_yaml:
            return parser(text.encode(errors="replace"), file, faults)
        parsed = parse(normalized(text), file)
        for fault in parsed.faults:
            faults.add(Place(fault.file, fault.line, fault.column), fault.message)
        return LocatedMapping() if parsed.located is None else _own_copy(parsed.located)


class _DraftGatherer(Gatherer):
    """Reads one file from a text, and the others from the disk."""

    def __init__(self, file: AssetFile, text: str) -> None:
        super().__init__(file.root, Faults())
        self._file = file
        self._text = text

    def _parsed(self, path: Path, parse: Callable[[bytes, str, Faults], Any]) -> Any:
        if path != self._file.path:
            return super()._parsed(path, parse)
        self._count(len(self._text.encode(errors="replace")), Place(str(path), 1, 1))
        return self._file.parsed(self._text, self.faults)


def _own_copy(document: Any) -> Any:
    """Gathering adds to the top mapping and to its sections, and what was parsed is shared."""
    if not isinstance(document, LocatedMapping):
        return document
    copy = document.without()
    copy.update((key, part.without()) for key, part in document.items() if isinstance(part, LocatedMapping))
    return copy
