"""A log of each use of a file, by a match's process and by those that it starts with `multiprocessing`."""

import importlib.util
import json
import os
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .digests import databases, file_digest

Kind = Literal["read", "write", "append", "update", "list", "temporary", "process", "argument"]
"""`update` may write a file that was read, and `temporary` makes a temporary folder. `process` starts
another program, and an `argument` is a file on its command line."""

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/etc/")
_STANDARD_LIBRARY = tuple(
    sysconfig.get_path(name, vars={"platbase": sys.base_exec_prefix}) + os.sep
    for name in ("stdlib", "platstdlib")
)
_CROWD_CACHE_SUFFIX = ".crowd"


class Entry(NamedTuple):
    kind: Kind
    path: str
    relative_to: str | None
    """The working folder, if the path was given from there."""
    digest: str | None
    time: float
    """When a file that is read was last changed, or else when this happened."""


class Journal:
    """A file of JSON lines, since several processes add to it."""

    def __init__(self, path: Path) -> None:
        self.changing: set[Path] = set()
        """Files that the matches are known to change, and that need no more notes."""
        self._file = path.open("a+b", buffering=0)
        self._thread = threading.local()
        self._reads: set[Entry] = set()

    def take(self) -> list[Entry]:
        """Return the entries since the last call."""
        for path in list(databases):
            if os.access(path, os.F_OK) and path not in self.changing:
                self.note("read", path)  # A connection that stays open sees later edits.
            else:
                databases.discard(path)
        self._file.seek(0)
        lines = self._file.read().splitlines()
        self._file.truncate(0)
        self._reads.clear()
        return [Entry(*json.loads(line)) for line in lines]

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._thread.is_paused = True
        try:
            yield
        finally:
            self._thread.is_paused = False

    def note_database(self, name: str) -> None:
        self.note("read", name)
        databases.add(_absolute(Path(name)))

    def note(self, kind: Kind, given: Any) -> None:
        if getattr(self._thread, "is_paused", False) or not isinstance(given, str | bytes | os.PathLike):
            return
        with self.paused():
            try:
                entry = self._entry(kind, Path(os.fsdecode(given)))
            except (OSError, ValueError):  # A bad path is for the game's own call to refuse.
                return
            if entry is not None and entry not in self._reads:
                self._file.write(f"{json.dumps(entry)}\n".encode())
                if kind == "read":
                    self._reads.add(entry)

    def _entry(self, kind: Kind, given: Path) -> Entry | None:
        path, relative_to = _absolute(given), None if given.is_absolute() else str(Path.cwd())
        if kind == "read" and path.suffix == ".pyc":
            with suppress(ValueError):
                compiled, path = path, Path(importlib.util.source_from_cache(str(path)))
                _discard_if_stale(compiled, path)
        if path in self.changing or _is_ignored(path):
            return None
        if kind not in ("read", "argument"):
            return Entry(kind, str(path), relative_to, None, time.time())
        digest = file_digest(path)
        return Entry(kind, str(path), relative_to, digest, path.stat().st_mtime if digest else 0.0)


def _absolute(path: Path) -> Path:
    """A link is kept if it can be, so that pointing it elsewhere counts as a change."""
    return path.resolve() if ".." in path.parts else path.absolute()


def _discard_if_stale(compiled: Path, source: Path) -> None:
    """Python misses an edit within the second, and would run old code under the new source's digest."""
    with suppress(OSError):
        made, edited = compiled.stat().st_mtime, source.stat().st_mtime
        if made < edited and int(made) == int(edited):
            compiled.unlink()


def _is_ignored(path: Path) -> bool:
    """Compiled code is made again from what does count. The system's files differ from worker to worker."""
    if "__pycache__" in path.parts or path.suffix == _CROWD_CACHE_SUFFIX:
        return True
    return str(path).startswith(_SYSTEM_FOLDERS + _STANDARD_LIBRARY) and "site-packages" not in path.parts
