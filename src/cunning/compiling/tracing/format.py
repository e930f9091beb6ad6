"""A trace's format: lines of a letter and then values, which are spelled as `text.py` says.

It begins with `cunning_trace`, its version, and the lines that hold the assets. A brain goes by its number,
and a variable by its place among the inputs, the blackboard entries and, last, the group.
"""

import base64
import contextlib
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from ...model.blueprint import Blueprint

HEADER = "cunning_trace"
VERSION = 1
_LINE_LENGTH = 1_000


class Line(StrEnum):
    FILE = "F"
    """An archetype's number, a path, and a part of that file, compressed by zlib and in base64."""
    NAMES = "N"
    """The list of the game's actions, and that of its functions."""
    SPAWN = "b"
    """An archetype's number, an agent, the two halves of a generator's state, and an offset."""
    CAPACITY = "k"
    Y_IS_UP = "u"
    FRAME = "f"
    """`dt`. Like `TICK`, `CONTROL` and `CALL`, it lasts until its `END`."""
    # Each of the rest but `END` begins with a brain.
    TICK = "t"
    CONTROL = "j"
    CALL = "c"
    """A node's place in the archetype, what is called, and how many messages have been delivered."""
    END = "e"
    """With the result, if it ends a call that has one."""
    ANSWER = "a"
    """A hook's name, its arguments and its result."""
    SET = "s"
    """A variable, and the value that the game gave it."""
    HAS = "h"
    """A variable, and the value that the brain itself gave it."""
    VERIFY = "v"
    """The low half of its generator's state, and its active paths, if either has changed."""
    POSITION = "p"
    SEND = "m"
    CANCEL = "n"
    DRAW = "d"
    REQUEST = "q"
    RESTORE = "x"


SCOPES = (Line.FRAME, Line.TICK, Line.CONTROL, Line.CALL)
CONTROLS = ("start", "stop", "restart", "replan", "remove")
CALLS = ("start", "update", "message", "stop", "resume", "begin_move", "cancel_move", "broadcast")


def open_trace(path: Path) -> TextIO:
    """What PowerShell redirects to a file is in UTF-16."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace")


def is_trace(path: Path) -> bool:
    with contextlib.suppress(OSError, UnicodeError), open_trace(path) as file:
        return file.read(len(HEADER)) == HEADER
    return False


def variables_of(blueprint: Blueprint) -> list[str]:
    return [*blueprint.inputs, *blueprint.blackboard]


def file_lines(blueprints: Sequence[Blueprint]) -> Iterator[tuple[int, str, str]]:
    """Yield the values of the `FILE` lines. An archetype's own file comes first."""
    for number, blueprint in enumerate(blueprints):
        files = [each.resolve() for each in (blueprint.origin.files if blueprint.origin else ())]
        root = Path(os.path.commonpath([each.parent for each in files]))
        for file in dict.fromkeys(files):
            packed = base64.b64encode(zlib.compress(file.read_bytes())).decode()
            for at in range(0, len(packed), _LINE_LENGTH):
                yield number, file.relative_to(root).as_posix(), packed[at : at + _LINE_LENGTH]
