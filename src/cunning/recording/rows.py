"""How events are stored: in one flat list, each as a header and the values that the header names."""

import base64
import functools
import operator
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from .frames import Event
from .values import MOST_POINTS, Copier, finite_or_text

_POINT = struct.Struct("<dd")
_PLAIN = frozenset({tuple, list, float, int, str, type(None)})
"""Anything else is a thing in the world, which has a position."""


class Header:
    """What events have in common, which a chunk stores once. `docs/recording.md` lists the words."""

    def __init__(self, *words: Any) -> None:
        self.words = words


header = functools.lru_cache(maxsize=10_000)(Header)


def drawing(node: str, drawn: Any, copier: Copier, navigator: Any) -> tuple[Any, ...]:
    """2D `points`, or one `path` of them, are packed, since writing the digits of floats is slow."""
    where, style, data = drawn["where"], copier.style(drawn["style"]), b""
    is_path = len(where) == 1 and type(where[0]) is list
    try:
        for point in where[0][:MOST_POINTS] if is_path else where:
            data += _POINT.pack(*(point if type(point) in _PLAIN else copier.position(point, navigator)))
        form, where = "path" if is_path else "points", base64.b64encode(data).decode()
    except Exception:
        # It has a radius, a text, or a point in 3D.
        form, where = "where", copier.places(where, navigator)
    return header("draw", node, form, *style), drawn["shape"], where, *style.values()


def events_in(row: Iterable[Any], words_of: Any = operator.attrgetter("words")) -> Iterator[Event]:
    """`words_of` reads a header, which in a file is a number."""
    items = iter(row)
    for kind, node, *names in map(words_of, items):
        event = {"kind": kind, "node": node}
        if kind == "guard":
            event["part"], transition, value, *reads = names
            event |= {"value": value} if transition is None else {"transition": transition, "value": value}
            event |= {} if event["part"] == "due" else {"reads": dict(zip(reads, items, strict=False))}
        elif kind == "draw":
            event |= {"shape": next(items), "where": _unpacked(names[0], next(items))}
            event["style"] = dict(zip(names[1:], items, strict=False))
        else:
            event |= zip(names, items, strict=False)
        yield event


def _unpacked(form: str, where: Any) -> Any:
    if form == "where":
        return where
    points = [list(map(finite_or_text, point)) for point in _POINT.iter_unpack(base64.b64decode(where))]
    return [points] if form == "path" else points
