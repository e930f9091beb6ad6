"""Holds what has been recorded, and writes it to a database.

Nothing here starts a thread, or imports `sqlite3` before it is needed: in a browser, Python may have neither.
"""

import collections
import functools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..runtime.tooling import logger
from . import schema
from .chunks import STEPS_IN_A_CHUNK, Chunk, PackedChunk, Track
from .frames import Event, Step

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
    """The game's thread calls `add_step` and appends to `rows`, and never waits for a write.

    All else is used under `lock`.
    """

    connection: "sqlite3.Connection"

    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = threading.RLock()
        self.waiting = 0
        """How many steps have been added since the writer last took them."""
        self.rows: collections.deque[tuple[str, tuple[Any, ...]]] = collections.deque()
        """Rows of the other tables, which are few."""
        self.keep_from = 0
        self.has_failed = False
        self._adding = threading.RLock()
        self._open: dict[Track, Chunk] = {}
        self._closed: collections.deque[Chunk] = collections.deque()
        self._unwritten: collections.deque[PackedChunk] = collections.deque()

    def add_step(self, track: Track, step: Step, events: list[Any], marked: list[Event]) -> None:
        with self._adding:
            chunk = self._open.get(track) or Chunk(track, step["tick"])
            chunk.add(step, events, marked)
            self._open[track] = chunk
            self.waiting += 1
            if len(chunk.steps) >= STEPS_IN_A_CHUNK:
                self._closed.append(self._open.pop(track))

    def write_batch(self) -> None:
        """Bring the database up to date."""
        with self.lock:
            if self.has_failed:
                return
            connection = self.connection
            try:
                self._pack_chunks(lambda _: True)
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
                self._closed.clear()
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

    def _pack_chunks(self, is_due: Callable[[Chunk], bool]) -> None:
        """Pack the chunks that are full, and those of the others that are due."""
        with self._adding:
            self._closed += [
                self._open.pop(chunk.track) for chunk in list(self._open.values()) if is_due(chunk)
            ]
            self.waiting = 0
        for _ in range(len(self._closed)):
            # Removed last, so that Ctrl-C during the packing loses nothing.
            self._unwritten.append(self._closed[0].pack())
            self._closed.popleft()

    def _insert(self, chunk: PackedChunk) -> None:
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

    def add_step(self, track: Track, step: Step, events: list[Any], marked: list[Event]) -> None:
        if step["tick"] != self._tick and self.lock.acquire(blocking=False):
            try:
                self._tick = step["tick"]
                self._pack_chunks(self._is_due)
                while self._unwritten and self._unwritten[0].last_tick < self.keep_from:
                    self._unwritten.popleft()
            finally:
                self.lock.release()
        super().add_step(track, step, events, marked)

    def _is_due(self, chunk: Chunk) -> bool:
        """Agents take turns by their ids, so that no one frame pays for them all."""
        first, period = chunk.first_tick, _TICKS_BETWEEN_PACKINGS
        return self._tick >= first + period - (first + chunk.track.id) % period

    def _insert(self, chunk: PackedChunk) -> None:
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
