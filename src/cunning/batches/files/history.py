"""The files that a batch's matches read and wrote, and whether a file is still what they read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter

CHANGING = "changing"
"""In place of a digest, for a file that the matches themselves keep changing."""


@dataclass(frozen=True)
class FileUse:
    """One match's files, by name, each with its digest. That of a file that was missing is None."""

    read: frozenset[tuple[str, str | None]] = frozenset()
    wrote: Mapping[str, str] = field(default_factory=dict)


class FileHistory:
    def __init__(self) -> None:
        self.read: dict[str, str | None] = {}
        self._written: dict[str, str] = {}

    def note_writes(self, wrote: Mapping[str, str]) -> dict[str, str]:
        """Return those that were not known yet."""
        new_files = {}
        for name, digest in wrote.items():
            before = self._written.get(name) or self.read.get(name)
            now = digest if before in (None, digest) else CHANGING
            if now != self._written.get(name):
                new_files[name] = self._written[name] = now
        return new_files

    def note_reads(self, read: Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
        """Return those that were not known yet."""
        new_files = dict(sorted((each for each in read if each[0] not in self.read), key=itemgetter(0)))
        self.read |= new_files
        return new_files

    def changes(self, found: Iterable[tuple[str, str | None]]) -> list[str]:
        """Describe the files that differ from what earlier matches read, or are found in two versions."""
        changes, first = set(), dict[str, str | None]()
        for name, digest in found:
            if written := self._written.get(name):
                # A file that a match made may be deleted, since the next will make it again.
                expected = digest if written == CHANGING or digest is None else written
            else:
                expected = self.read[name] if name in self.read else first.setdefault(name, digest)
            if digest != expected:
                changes.add(_described(name.removeprefix("./"), expected, digest))
        return sorted(changes)


def _described(name: str, old: str | None, new: str | None) -> str:
    if "*" in name:
        return f"a file was added to or removed from {name}"
    return f"{name} {'is new' if old is None else 'is missing' if new is None else 'was edited'}"
