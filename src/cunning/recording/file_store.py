"""Writes a recording to its file, in batches, on a thread of its own."""

import contextlib
import os
import sqlite3
import threading
from pathlib import Path

from . import files, schema
from .schema import RecordingError
from .store import Store

SECONDS_BETWEEN_BATCHES = 0.25


class FileStore(Store):
    def __init__(self, wanted: Path) -> None:
        super().__init__(str(wanted))
        self._process = os.getpid()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write_until_closed, name="cunning recorder", daemon=True)
        with contextlib.ExitStack() as stack:
            stack.callback(self._closing.set)
            # First, so that a Python with no threads fails before any file is moved.
            self._thread.start()
            self.path = stack.enter_context(files.claim(wanted))
            self.name = str(self.path)
            try:
                self.connection = sqlite3.connect(self.path, check_same_thread=False)
                stack.callback(self.connection.close)
                schema.create(self.connection)
                self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            except sqlite3.Error as error:
                raise RecordingError(f"cannot record to {self.path}: {error}") from None
            self._release = stack.pop_all()

    def close(self) -> None:
        if os.getpid() != self._process:
            # The file is the parent's, and a connection must not be used across a fork.
            return
        self._closing.set()
        self._thread.join()
        with self.lock, self._release:
            self.write_batch()
            # Another program that has it open forbids this. Nothing is lost by that.
            with contextlib.suppress(sqlite3.Error):
                files.make_one_file(self.connection)

    def _write_until_closed(self) -> None:
        while not self._closing.wait(SECONDS_BETWEEN_BATCHES):
            if self.waiting or self.rows:
                self.write_batch()

    def _after_batch(self) -> None:
        # A copy of the file without its -wal file would lack whatever is not checkpointed.
        self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
