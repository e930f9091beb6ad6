"""Reads a trace's file into its assets and a tree of what happened."""

import base64
import collections
import contextlib
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

from ...formats.loading import load_for_a_tool
from ...model import DefinitionError
from ...recording import RecordingError
from ...runtime import Archetype
from ..notation import Things, parse
from .format import HEADER, SCOPES, VERSION, Line

LARGEST_ASSET = 16_000_000


@dataclass
class Entry:
    """One line. If it begins a scope, it has the lines inside that, and the result of its end."""

    kind: Line
    values: list[Any]
    inside: "collections.deque[Entry]" = field(default_factory=collections.deque)
    result: Any = None


class Trace:
    def __init__(self, file: TextIO, name: str, things: Things) -> None:
        self.name, self._things = name, things
        self.is_cut_off = False
        self.line_number = 1
        self._lines = enumerate(file, 2)
        word, _, version = (first := file.readline()).strip().partition(" ")
        if word == HEADER and not first.endswith("\n"):
            raise RecordingError(f"{name} is cut off before its first tick")
        if word != HEADER or not version.isdecimal():
            raise RecordingError(f"{name} is no trace of compiled code")
        if version != str(VERSION):
            raise RecordingError(f"{name} is a trace of format {version}; update cunning to open it")
        self.files: dict[int, dict[str, str]] = collections.defaultdict(lambda: collections.defaultdict(str))
        with self.reading():
            while (entry := self._next()) is not None and entry.kind is Line.FILE:
                number, path, part = entry.values
                self.files[number][path] += part
            if entry is None:
                raise RecordingError(f"{name} is cut off before its first tick")
            self.actions, self.functions = entry.values

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong inside is the fault of the latest line."""
        try:
            yield
        except RecordingError:
            raise
        except DefinitionError as error:
            raise RecordingError(f"{self.name} holds an asset that does not load:\n{error}") from None
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            ArithmeticError,
            OSError,
            RecursionError,
            zlib.error,
        ) as error:
            raise RecordingError(f"{self.name} is damaged near line {self.line_number}: {error}") from None

    def archetypes(self, actions: dict[str, object], functions: dict[str, Any]) -> list[Archetype]:
        """The files are loaded by their own relative paths, which are then what a recording names."""
        loaded = []
        for files in self.files.values():
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                for path, packed in files.items():
                    if (
                        not (file := Path(*PurePosixPath(path).parts))
                        .resolve()
                        .is_relative_to(Path.cwd().resolve())
                    ):
                        raise ValueError(f"{path} lies outside the assets' folder")
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(zlib.decompressobj().decompress(base64.b64decode(packed), LARGEST_ASSET))
                loaded.append(load_for_a_tool(Path(next(iter(files))), actions, functions, Path()))
        return loaded

    def _next(self) -> Entry | None:
        for number, line in self._lines:
            self.line_number = number
            if not line.endswith("\n"):
                self.is_cut_off = True
            elif line.startswith(HEADER):
                raise RecordingError(
                    f"{self.name} holds a second trace from line {number}; give each director a new file"
                )
            elif line.strip():
                kind, _, rest = line.strip().partition(" ")
                return Entry(Line(kind), parse(rest, self._things))
        return None

    def __iter__(self) -> Iterator[Entry]:
        """Yield each outermost entry once it is whole."""
        opened: list[Entry] = []
        while (entry := self._next()) is not None:
            if entry.kind in SCOPES:
                opened.append(entry)
                continue
            if entry.kind is Line.END:
                (opened[-1].result,) = entry.values or [None]
                entry = opened.pop()
            if opened:
                opened[-1].inside.append(entry)
            else:
                yield entry
        self.is_cut_off |= bool(opened)
