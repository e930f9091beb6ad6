"""A batch's results as JSON lines: one that says what is played, then one for each match as it ends."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..formats.atomic import write_atomically
from .errors import BatchError, ChangeError
from .files.history import FileHistory, FileUse
from .plan import MatchKey
from .playing import Result
from .tally import Usage

BATCH_FORMAT = 1
_VERSION_KEY = "cunning_batch"
_ADVICE = "Undo the change, add --fresh to discard the results, or give another --out."
_MOST_CHANGES_NAMED = 8


@dataclass
class Store:
    path: Path
    description: dict[str, Any]
    results: dict[MatchKey, Result] = field(default_factory=dict)
    files: FileHistory = field(default_factory=FileHistory)
    unverified: set[MatchKey] = field(default_factory=set)
    """Results that do not say which files they read, as the first release stored them."""
    held: list[tuple[MatchKey, Result, FileUse]] = field(default_factory=list)
    """Results that are not stored, because they read another version of a file than the rest."""
    _unsaved_writes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Store":
        """A line that is not whole is left out, so its match is played again."""
        with path.open("rb") as file:
            description = _parsed(file.readline())
            version = description.get(_VERSION_KEY)
            if type(version) is int and version > BATCH_FORMAT:
                raise BatchError(
                    f"{path} has format {version}, newer than this cunning reads ({BATCH_FORMAT}); upgrade it"
                )
            parts = [description.get(key) for key in ("code", "grid", "editions")]
            if version != BATCH_FORMAT or not all(isinstance(part, dict) for part in parts):
                raise BatchError(f"{path} does not hold the results of a batch; give another --out")
            store = cls(path, description)
            for line in file:
                store._load(_parsed(line))
            return store

    @classmethod
    def open(cls, path: Path, description: Mapping[str, Any], *, fresh: bool = False) -> "Store":
        """Resume the batch in a file, or begin one."""
        is_new = not path.exists() or not path.stat().st_size
        if fresh and not is_new:
            cls.read(path)  # Some other program's file is not ours to discard.
        if fresh or is_new:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, _line({_VERSION_KEY: BATCH_FORMAT, **description}))
        store = cls.read(path)
        if changes := list(_changes(store.description, description)):
            if not store.results:
                return cls.open(path, description, fresh=True)
            raise store._refusal(changes)
        if store.unverified:
            code = store.description["code"]
            store.files.note_reads((name, code[name]) for name in code.keys() - description["code"].keys())
        with path.open("r+b") as file:
            file.seek(-1, 2)
            if file.read() != b"\n":
                file.write(b"\n")  # The next result must not join a line that was cut short.
        return store

    def unplayed(self, keys: Iterable[MatchKey]) -> list[MatchKey]:
        """A match that crashed is tried again, since the cause may have been outside the game."""
        return [each for each in keys if each not in self.results or self.results[each].crash is not None]

    def check_files(self, digests: Mapping[str, str | None]) -> None:
        if changes := self.files.changes(digests.items()):
            raise self._refusal(changes)

    def add(self, key: MatchKey, result: Result, files: FileUse) -> None:
        self._unsaved_writes |= self.files.note_writes(files.wrote)
        waiting, self.held = [*self.held, (key, result, files)], []
        for each in waiting:
            if self.files.changes(each[2].read):
                self.held.append(each)
            else:
                self._write(*each)

    def refuse_held(self) -> None:
        if self.held:
            changes = {change for *_, files in self.held for change in self.files.changes(files.read)}
            raise self._refusal(
                sorted(changes), "This happened during the batch, or the workers' files differ. "
            )

    def _write(self, key: MatchKey, result: Result, files: FileUse) -> None:
        """A line names only the files that no earlier line does."""
        if key in self.unverified and result != self.results[key]:
            raise self._refusal([f"seed {key.seed} now has another result"])
        new_files = {"read": self.files.note_reads(files.read), "wrote": self._unsaved_writes}
        with self.path.open("ab") as file:
            file.write(_line(key._asdict() | asdict(result) | new_files))
        self.results[key], self._unsaved_writes = result, {}
        self.unverified.discard(key)

    def _load(self, data: dict[str, Any]) -> None:
        try:
            usage = {
                name: Usage(**fields | {"switches": [tuple(switch) for switch in fields["switches"]]})
                for name, fields in data["usage"].items()
            }
            key = MatchKey(data["seed"], data["setting"], data["edition"])
            result = Result(
                data["outcomes"], usage, data["crash"], data["traceback"], data.get("replaced", [])
            )
            self.files.note_writes(data.get("wrote", {}))
            self.files.note_reads(data.get("read", {}).items())
            self.results[key] = result
        except (KeyError, TypeError, AttributeError):
            return
        if "read" in data:
            self.unverified.discard(key)
        elif result.crash is None:
            self.unverified.add(key)

    def _refusal(self, changes: list[str], note: str = "") -> ChangeError:
        named, more = changes[:_MOST_CHANGES_NAMED], changes[_MOST_CHANGES_NAMED:]
        listed = "; ".join([*named, f"and {len(more):,} more"] if more else named)
        return ChangeError(f"{self.path} holds results from before a change: {listed}.\n{note}{_ADVICE}")


def _line(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode("ascii") + b"\n"


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    if old.get("command") != new.get("command"):
        yield f"they were played by cunning {old.get('command', 'simulate')}"
        return
    if old.get("match") != new["match"]:
        yield f"the match was {old.get('match')}"
        return
    if old.get("cunning") != new["cunning"]:
        yield f"they were played with cunning {old.get('cunning')}"
    if not old["code"].keys() & new["code"].keys():
        yield "the match was in another file"
    yield from (
        f"{file} was edited" for file, was in old["code"].items() if new["code"].get(file, was) != was
    )
    if json.dumps(old["grid"]) != json.dumps(new["grid"]):
        options = [f"--set {name}={json.dumps(values)[1:-1]}" for name, values in old["grid"].items()]
        yield f"they were played with {' '.join(options) or 'no --set'}"
    if old["editions"].keys() != new["editions"].keys():
        yield f"they were played {'with' if len(old['editions']) > 1 else 'without'} --against"
    differing = {
        name: None
        for edition, assets in new["editions"].items()
        for before in [old["editions"].get(edition, assets)]
        for name in {**before, **assets}
        if before.get(name, {}).get("digest") != assets.get(name, {}).get("digest")
    }
    yield from (f"the asset {name} is different" for name in differing)
