"""The format of a recording: one SQLite file."""

import json
import os
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3

RECORDING_FORMAT = 2
APPLICATION_ID = int.from_bytes(b"cunn")

_TABLES = """
CREATE TABLE definitions (id INTEGER PRIMARY KEY, name TEXT, description TEXT);
CREATE TABLE agents (
    id INTEGER PRIMARY KEY, name TEXT, archetype TEXT, first_tick INTEGER, last_tick INTEGER
);
CREATE TABLE chunks (agent INTEGER, first_tick INTEGER, last_tick INTEGER, steps BLOB);
CREATE INDEX chunks_by_tick ON chunks (agent, first_tick);
CREATE TABLE marks (agent INTEGER, tick INTEGER, kind TEXT, value TEXT);
CREATE INDEX marks_by_tick ON marks (agent, tick);
CREATE TABLE scenery (shape TEXT);
CREATE TABLE gaps (first_tick INTEGER, last_tick INTEGER);
CREATE TABLE run (id TEXT, created REAL);
"""

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
"""For values that a `Copier` has made plain."""


class RecordingError(ValueError):
    """A file is not a recording, is of a newer format, or is damaged."""


def create(connection: "sqlite3.Connection") -> None:
    header = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {RECORDING_FORMAT};"
    connection.executescript(f"BEGIN; {header} {_TABLES}")
    stamp(connection)


def stamp(connection: "sqlite3.Connection") -> None:
    """Give the file an id, by which a reader knows it under any name, and commit."""
    with connection:
        connection.execute("DELETE FROM run")
        connection.execute("INSERT INTO run VALUES (?, ?)", (os.urandom(8).hex(), time.time()))


def format_of(connection: "sqlite3.Connection") -> int | None:
    """Return the format version, or `None` for a database that is no recording."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        return None
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
