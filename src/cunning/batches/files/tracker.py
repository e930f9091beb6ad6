"""Sorts the files that a match used into those that it depends on and those that are its own output."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

from .digests import file_digest, pattern_of
from .history import CHANGING, FileUse
from .journal import Entry, Journal
from .names import FileNames

_CLOCK_SLACK = 0.05
"""A file's time of change comes from a coarser clock than `time.time`."""

Read = tuple[str, str | None]


class FileTracker:
    def __init__(self, journal: Journal, names: FileNames, outputs: Iterable[Path]) -> None:
        self._journal, self._names = journal, names
        self._reads: dict[Path, set[Read]] = {}
        self._updated: set[Path] = set()
        self._listed: set[Path] = set()
        self._temporary: set[Path] = set()
        self._changing = journal.changing
        self._changing.update(outputs)
        self._unreported: dict[Path, str] = dict.fromkeys(self._changing, CHANGING)
        # These were imported before the journal began.
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "cunning":
                journal.note("read", module.__file__)

    def digests(self, names: Iterable[str]) -> dict[str, str | None]:
        with self._journal.paused():
            return {name: file_digest(self._names.path(name)) for name in names}

    def catch_up(self) -> bool:
        """Take in the journal. Return whether the process read anything that it had not read before."""
        entries = self._journal.take()
        with self._journal.paused():
            before = self._all_reads()
            self._note_lists(*self._note_files(entries))
            return not self._all_reads() <= before

    def report(self) -> FileUse:
        """A match depends on all that its process has read, since modules and caches outlive a match."""
        wrote, self._unreported, names = self._unreported, {}, self._names
        for path in list(wrote):
            wrote |= dict.fromkeys(map(pattern_of, (path, *path.parents)), CHANGING)
        # Another process may know the file by any of its names.
        ways = names.name, names.name_from_match, names.name_from_working_folder
        return FileUse(self._all_reads(), {way(path): wrote[path] for path in wrote for way in ways})

    def _all_reads(self) -> frozenset[Read]:
        return frozenset[Read]().union(*self._reads.values())

    def _note_files(self, entries: list[Entry]) -> tuple[set[Path], set[Path]]:
        """Return the files that were read for the first time, and the folders that were listed."""
        known, written, listed = set(self._reads), set[Path](), set[Path]()
        arguments, first_process, now = set[Path](), float("inf"), time.time()
        # What another program writes shows only in the file's time. A known input stays one.
        for entry in entries:
            path = Path(entry.path)
            if entry.kind == "process":
                first_process = min(first_process, entry.time - _CLOCK_SLACK)
            elif entry.kind == "temporary":
                self._temporary.add(path)
            elif path in self._changing or not self._temporary.isdisjoint((path, *path.parents)):
                continue
            elif entry.kind == "list":
                listed.add(path)
            elif entry.kind == "append":
                self._note_write(path, CHANGING)
            elif entry.kind == "update":
                self._updated.add(path)
            elif entry.kind == "write" or (path not in known and first_process <= entry.time <= now):
                written.add(path)
            elif path not in written:
                if entry.kind == "argument" and entry.digest:
                    arguments.add(path)
                self._reads.setdefault(path, set()).add((self._name(entry), entry.digest))
        written |= {path for path in arguments - known if first_process <= _time_of(path) <= now}
        for path in written | self._updated:
            after = file_digest(path, is_cached=False)
            before = {digest for _, digest in self._reads.get(path, ())} - {None}
            if before - {after}:
                self._note_write(path, CHANGING)
            elif not before:
                self._note_write(path, after)
        self._updated = {path for path in self._updated - self._changing if path.exists()}
        self._temporary = set(filter(Path.exists, self._temporary))
        return self._reads.keys() - known, listed

    def _note_write(self, path: Path, digest: str | None) -> None:
        self._reads.pop(path, None)
        if digest == CHANGING:
            self._changing.add(path)
        if digest is not None:
            self._unreported[path] = digest

    def _note_lists(self, new: set[Path], listed: set[Path]) -> None:
        """In a folder that a match listed, a new file counts if it has the suffix of one that was read."""
        files = set(self._reads) if listed - self._listed else new
        self._listed |= listed
        patterns = {path for path in self._reads if listed and path.name[:1] == "*" and path.parent in listed}
        for file in files if self._listed else ():
            if any(digest for _, digest in self._reads[file]):
                patterns |= {
                    pattern_of(path) for path in (file, *file.parents) if path.parent in self._listed
                }
        for pattern in patterns:
            self._reads.setdefault(pattern, set()).add((self._names.name(pattern), file_digest(pattern)))

    def _name(self, entry: Entry) -> str:
        if entry.relative_to == str(self._names.working_folder):
            return self._names.name_from_working_folder(Path(entry.path))
        return self._names.name(Path(entry.path))


def _time_of(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0
