"""Reads one run's file, under whichever name later runs have given it.

The file is open only during a query. So a game can always finish it or rename it, on Windows too.
"""

import contextlib
import itertools
import os
import re
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from . import files, schema
from .schema import RecordingError


class Run(NamedTuple):
    created: float
    id: str


class RunFile:
    def __init__(self, path: Path) -> None:
        """Raise a `RecordingError` if it cannot be read."""
        if not path.is_file():
            raise RecordingError(f"there is no file {path}")
        self._name = str(path)
        self._remove_copy: Callable[[], object] | None = None
        self.path = path.absolute()
        """Where it was last found."""
        unnumbered = self.path.with_name(re.sub(r"(?<=.)\.\d+$", "", path.stem) + path.suffix)
        self._game_names = {self.path, unnumbered}
        """What the game may be recording to: `boss.2.db` is either an earlier run or a name of its own."""
        try:
            self.run = self._check()
        except (OSError, sqlite3.Error) as error:
            raise RecordingError(f"{path} {_describe(error)}") from None
        self._newest_at_first = max(self._runs(), default=None)

    def rows(self, query: str, values: Sequence[object]) -> list[Any]:
        problem = "has been removed or replaced"
        for path in self._possible_names():
            try:
                with _reading(path) as (connection, run):
                    rows = connection.execute(query, values).fetchall() if run == self.run else None
            except FileNotFoundError:
                continue
            except (OSError, sqlite3.Error) as error:
                problem = _describe(error) if path == self.path else problem
                continue
            if rows is not None:
                self.path = path
                return rows
        raise RecordingError(f"{self._name} {problem}")

    def newer(self) -> Path | None:
        """Return the file of the latest run that has begun since this one was opened."""
        runs = self._runs()
        run = max(runs, default=self.run)
        return None if run in (self.run, self._newest_at_first) else runs[run]

    def close(self) -> None:
        if self._remove_copy is not None:
            self._remove_copy()

    def _runs(self) -> dict[Run, Path]:
        runs: dict[Run, Path] = {}
        paths: list[Path] = []
        for name in self._game_names:
            paths += [name, *itertools.takewhile(Path.exists, files.other_names(name))]
        for path in filter(Path.is_file, paths):
            with contextlib.suppress(OSError, sqlite3.Error), _reading(path) as (connection, run):
                if schema.format_of(connection) is not None:
                    runs[run] = path
        return runs

    def _possible_names(self) -> Iterator[Path]:
        yield self.path
        for name in self._game_names:
            missing = 0
            for path in itertools.chain([name], files.earlier_names(name)):
                if path.is_file():
                    yield path
                elif (missing := missing + 1) > files.EARLIER_RUNS:
                    break

    def _check(self) -> Run:
        try:
            return self._check_format()
        except sqlite3.Error as error:
            if files.code_of(error) not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise
        # SQLite reads a file that is still in WAL mode only where it can make a -shm file beside it.
        folder = Path(tempfile.mkdtemp(prefix="cunning-"))
        self._remove_copy = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(f"{self.path}-wal", folder / f"{self.path.name}-wal")
        self.path = shutil.copyfile(self.path, folder / self.path.name)
        return self._check_format()

    def _check_format(self) -> Run:
        with _reading(self.path) as (connection, run):
            version = schema.format_of(connection)
        if version is None:
            raise RecordingError(f"{self._name} is not a cunning recording")
        if version > schema.RECORDING_FORMAT:
            newer = f"newer than this cunning reads ({schema.RECORDING_FORMAT})"
            raise RecordingError(f"{self._name} is a recording of format {version}, {newer}; upgrade it")
        return run


def read_only_uri(path: PurePath) -> str:
    """`as_uri` would make a host of the server in a Windows share's path, and SQLite takes no host."""
    return f"file://{'/' if path.drive.endswith(':') else ''}{quote(os.fsencode(path.as_posix()))}?mode=ro"


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[tuple[sqlite3.Connection, Run]]:
    before = path.stat()
    with contextlib.closing(sqlite3.connect(read_only_uri(path), uri=True)) as connection:
        connection.execute("BEGIN")
        # Inodes are reused, so only a file that has no id goes by its inode.
        run = Run(0.0, str(before.st_ino))
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'run'").fetchall():
            run = Run(*connection.execute("SELECT total(created), quote(max(id)) FROM run").fetchone())
        yield connection, run
    if not os.path.samestat(before, path.stat()):
        raise FileNotFoundError(0, "it was renamed while it was being read")


def _describe(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror}"
    match files.code_of(error):
        case sqlite3.SQLITE_NOTADB:
            return "is not a cunning recording"
        case sqlite3.SQLITE_BUSY:
            return "is locked by another program"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return f"cannot be read: {error}"
    return f"is damaged: {error}"
