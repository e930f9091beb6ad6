"""Holds what has been recorded, and writes it to a database.

Nothing here starts a thread, or imports `sqlite3` before it is needed: in a browser, Python may have neither.
"""

import collections
import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..runtime.tooling import logger
from . import schema
from .chunks import Chunk, EncodedStep, Track, encode
from .frames import Step

if TYPE_CHECKING:
    import sqlite3

MOST_WAITING = 50_000
"""Steps. Past this the writer has fallen behind, and new ones are dropped."""
_TICKS_BETWEEN_PACKINGS = 16

_ADD_OR_EXTEND_AGENT = """
INSERT INTO agents VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET last_tick = excluded.last_tick
"""
_ADD_MISSING_MARK = """
INSERT INTO marks SELECT :agent, :tick, :kind, :value
WHERE NOT EXISTS (SELECT 1 FROM marks WHERE agent = :agent AND tick = :tick AND kind = :kind)
"""
_FORGET_THE_PAST = (
    "DELETE FROM chunks WHERE last_tick < :tick",
    "DELETE FROM gaps WHERE last_tick < :tick",
    "DELETE FROM agents WHERE last_tick < :tick",
    "UPDATE agents SET first_tick = :tick WHERE first_tick < :tick",
    "DELETE FROM marks WHERE agent NOT IN (SELECT id FROM agents)",
    """DELETE FROM marks WHERE tick < :tick AND (kind != 'active' OR tick < (
           SELECT max(tick) FROM marks AS own WHERE agent = marks.agent AND tick < :tick AND kind = 'active'
       ))""",
)


class Store:
    """The game's thread appends to `waiting` and `rows`, and never waits. All else is used under `lock`."""

    connection: "sqlite3.Connection"

    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = threading.RLock()
        self.waiting: collections.deque[tuple[Track, EncodedStep]] = collections.deque()
        self.rows: collections.deque[tuple[str, tuple[Any, ...]]] = collections.deque()
        """Rows of the other tables, which are few."""
        self.keep_from = 0
        self.has_failed = False
        self._unpacked: dict[Track, list[EncodedStep]] = {}
        self._unwritten: collections.deque[Chunk] = collections.deque()

    def add_step(self, track: Track, step: Step) -> None:
        """Queue a step, on the game's thread."""
        self.waiting.append((track, encode(step)))

    def write_batch(self) -> None:
        """Bring the database up to date."""
        with self.lock:
            if self.has_failed:
                return
            connection = self.connection
            try:
                self._sort_waiting()
                for track in list(self._unpacked):
                    self._pack(track)
                with connection:
                    # Taken after the steps, the rows hold every definition that those name.
                    for _ in range(len(self.rows)):
                        table, row = self.rows.popleft()
                        connection.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
                    for chunk in self._unwritten:
                        self._insert(chunk)
                    self._unwritten.clear()
                self._after_batch()
            except Exception as error:
                # Whatever the cause, a full disk most likely, the game must not be the one to suffer.
                self.has_failed = True
                self.waiting.clear()
                self._unwritten.clear()
                logger.warning("the recording %s has stopped, and the game goes on: %s", self.name, error)

    def read(self, query: str, values: Sequence[object]) -> list[Any]:
        with self.lock:
            return self.connection.execute(query, values).fetchall()

    def dump(self, path: Path, *, keeps_all: bool) -> Path:
        from .files import write_copy

        with self.lock:
            self.write_batch()
            return write_copy(self.connection, path, keeps_all=keeps_all)

    def close(self) -> None:
        """Finish the file, if there is one."""

    def _sort_waiting(self) -> None:
        for _ in range(len(self.waiting)):
            track, step = self.waiting.popleft()
            self._unpacked.setdefault(track, []).append(step)

    def _pack(self, track: Track) -> None:
        # Removed last, so that Ctrl-C during the packing loses nothing.
        self._unwritten += track.pack(self._unpacked[track])
        del self._unpacked[track]

    def _insert(self, chunk: Chunk) -> None:
        track, ticks, connection = chunk.track, (chunk.first_tick, chunk.last_tick), self.connection
        connection.execute(_ADD_OR_EXTEND_AGENT, (track.id, track.name, track.archetype, *ticks))
        connection.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", (track.id, *ticks, chunk.steps))
        connection.executemany("INSERT INTO marks VALUES (?, ?, ?, ?)", [(track.id, *m) for m in chunk.marks])

    def _after_batch(self) -> None:
        raise NotImplementedError


class MemoryStore(Store):
    """Keeps the ticks from `keep_from` on as chunks. It has a database only once it is read or dumped."""

    def __init__(self) -> None:
        super().__init__("in memory")
        self._tick = self._forgotten_to = 0

    @functools.cached_property
    def connection(self) -> "sqlite3.Connection":  # type: ignore[override]
        import sqlite3

        connection = sqlite3.connect(":memory:", check_same_thread=False)
        schema.create(connection)
        return connection

    def add_step(self, track: Track, step: Step) -> None:
        if step["tick"] != self._tick and self.lock.acquire(blocking=False):
            try:
                self._tick = step["tick"]
                self._pack_some()
            finally:
                self.lock.release()
        super().add_step(track, step)

    def _pack_some(self) -> None:
        """Agents take turns by their ids, so that no one frame pays for them all."""
        self._sort_waiting()
        for track, steps in list(self._unpacked.items()):
            first = steps[0].fields["tick"]
            if self._tick >= first + _TICKS_BETWEEN_PACKINGS - (first + track.id) % _TICKS_BETWEEN_PACKINGS:
                self._pack(track)
        while self._unwritten and self._unwritten[0].last_tick < self.keep_from:
            self._unwritten.popleft()

    def _insert(self, chunk: Chunk) -> None:
        if chunk.active_before is not None:
            tick, kind, value = chunk.active_before
            mark = {"agent": chunk.track.id, "tick": tick, "kind": kind, "value": value}
            self.connection.execute(_ADD_MISSING_MARK, mark)
        super()._insert(chunk)

    def _after_batch(self) -> None:
        if (tick := self.keep_from) > self._forgotten_to:
            self._forgotten_to = tick
            with self.connection:
                for statement in _FORGET_THE_PAST:
                    self.connection.execute(statement, {"tick": tick})
