"""Reads a recording."""

import contextlib
import itertools
import json
import os
import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

from ..expressions import did_you_mean
from ..formats.loading import BUILT_IN_NODES
from ..model.writer import rebuild
from ..runtime import Archetype
from . import chunks, migration
from .frames import Agent, Frame, Step, frames_of
from .outline import Outline
from .run_file import RunFile
from .schema import RecordingError

_LATEST = 2**62
_CHUNKS_AT_ONCE = 16

Rows: TypeAlias = Callable[[str, Sequence[object]], list[Any]]


class Recording:
    """A recording, which may still be being written. Any thread may read it."""

    def __init__(self, rows: Rows, name: str, file: RunFile | None = None) -> None:
        self._query = rows
        self._name = name
        self.file = file
        self._outlines: dict[int, Outline] = {}
        self._format = self._rows("PRAGMA user_version")[0][0]

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Open a file, or raise a `RecordingError` that says why it cannot be read."""
        file = RunFile(Path(path))
        return cls(file.rows, str(path), file)

    def close(self) -> None:
        """Remove the copy that was made of a file that could not be read in place."""
        if self.file is not None:
            self.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def first_tick(self) -> int:
        """The first tick in which anything was recorded."""
        return int(self._rows("SELECT min(first_tick) FROM agents")[0][0] or 0)

    @property
    def last_tick(self) -> int:
        """The last tick in which anything was recorded."""
        return int(self._rows("SELECT max(last_tick) FROM agents")[0][0] or 0)

    def agents(self) -> list[Agent]:
        """Return the agents, in the order they were attached."""
        return [
            Agent(*row) for row in self._rows("SELECT * FROM agents WHERE first_tick NOT NULL ORDER BY id")
        ]

    def agent(self, name: str | int) -> Agent:
        """Return an agent by its name, or by its id: a number, or `#3` where several share a name."""
        agents = self.agents()
        found = [a for a in agents if a.name == name] or [a for a in agents if name in (a.id, f"#{a.id}")]
        if len(found) == 1:
            return found[0]
        if found:
            ids = ", ".join(f"#{agent.id}" for agent in found[:20])
            raise LookupError(f'{len(found)} agents are named "{name}"; choose one by its id: {ids}')
        names = list(dict.fromkeys(agent.name for agent in agents))
        raise LookupError(f'no agent "{name}"{did_you_mean(name, names, f"there are: {_some(names)}")}')

    def gaps(self) -> list[tuple[int, int]]:
        """Return the first and last tick of each stretch in which the writer dropped steps."""
        return self._rows("SELECT * FROM gaps ORDER BY first_tick")

    def unbroken_since(self, agent: int, tick: int) -> int:
        """Return the tick from which no step of an agent is missing, up to a tick. It is 0 with no gap."""
        query = """SELECT max(tick) FROM marks WHERE agent = ?1 AND tick <= ?2 AND kind = 'resumed'
                   UNION ALL SELECT max(last_tick) + 1 FROM gaps WHERE last_tick < ?2"""
        return int(max(since or 0 for (since,) in self._rows(query, agent, _clamped(tick))))

    def scenery(self) -> list[dict[str, Any]]:
        """Return what `Recorder.draw` was given: each `shape`, with its `where` and `style`."""
        with self._reading():
            return [json.loads(text) for (text,) in self._rows("SELECT shape FROM scenery ORDER BY rowid")]

    def archetype(self, definition: int) -> Archetype:
        """Return the archetype that a frame's `definition` names. The game's code is known by name alone."""
        return self.outline(definition).archetype

    def outline(self, definition: int) -> Outline:
        if definition not in self._outlines:
            with self._reading():
                ((text,),) = self._rows("SELECT description FROM definitions WHERE id = ?", definition)
                self._outlines[definition] = Outline(Archetype._of(rebuild(json.loads(text), BUILT_IN_NODES)))
        return self._outlines[definition]

    def frame(self, agent: int, tick: int) -> Frame | None:
        """Return an agent's latest frame at or before a tick."""
        query = (
            "SELECT steps FROM chunks WHERE agent = ? AND first_tick <= ? ORDER BY first_tick DESC LIMIT 1"
        )
        with self._reading():
            rows = self._rows(query, agent, _clamped(tick))
            if not (steps := list(itertools.takewhile(lambda step: step["tick"] <= tick, self._steps(rows)))):
                return None
            latest = steps[-1]["tick"]
            may_span_chunks = latest == steps[0]["tick"]
            return next(
                self.frames(agent, latest, latest) if may_span_chunks else frames_of(steps, latest), None
            )

    def frames(self, agent: int, first: int = 0, last: int = _LATEST) -> Iterator[Frame]:
        """Yield an agent's frames from one tick to another, both included."""
        with self._reading():
            steps = self._steps(self._chunks(agent, _clamped(first)))
            yield from frames_of(itertools.takewhile(lambda step: step["tick"] <= last, steps), first)

    def marks(self, agent: int, first: int = 0, last: int = _LATEST) -> list[tuple[int, str, Any]]:
        """Return the tick, kind and value of each change of `active`, message, log line and error."""
        query = """SELECT tick, kind, value FROM marks WHERE agent = ? AND tick BETWEEN ? AND ?
                   ORDER BY tick, rowid"""
        with self._reading():
            rows = self._rows(query, agent, _clamped(first), _clamped(last))
            return [(tick, kind, json.loads(value)) for tick, kind, value in rows]

    def _steps(self, rows: Iterable[Sequence[Any]]) -> Iterator[Step]:
        if self._format == 1:
            return migration.upgraded(
                (step for row in rows for step in chunks.decompress(row[-1])), self.outline
            )
        return (step for row in rows for step in chunks.unpack(row[-1]))

    def _chunks(self, agent: int, tick: int) -> Iterator[Sequence[Any]]:
        """Begin with the last chunk that starts before the tick, since a tick's steps may span two."""
        query = "SELECT first_tick, rowid, steps FROM chunks WHERE agent = ?1 AND {} ORDER BY 1, 2 LIMIT ?"
        start = "(SELECT ifnull(max(first_tick), 0) FROM chunks WHERE agent = ?1 AND first_tick < ?)"
        rows = self._rows(query.format(f"first_tick >= {start}"), agent, tick, 2)
        while rows:
            yield from rows
            rows = self._rows(
                query.format("(first_tick, rowid) > (?, ?)"), agent, *rows[-1][:2], _CHUNKS_AT_ONCE
            )

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._reading():
            return self._query(query, values)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except RecordingError:
            raise
        except (
            sqlite3.Error,
            zlib.error,
            struct.error,
            RuntimeError,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
        ) as error:
            raise RecordingError(f"{self._name} is damaged: {error}") from error


def _clamped(tick: int) -> int:
    return max(-1, min(tick, _LATEST))


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (", ..." if len(names) > 10 else "") or "none"
