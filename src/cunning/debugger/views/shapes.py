"""Turns what a game gave to `ctx.draw` into shapes of one form."""

import re
from typing import Any

from .api import Event, Shape

_LEAST_POINTS = {"line": 2, "box": 2, "path": 2}
_COLOR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]+")


def describe_shape(agent: int, event: Event) -> Shape | None:
    """Return `None` for a shape that has no place, such as a line to a target that is gone."""
    shape, where, style = event["shape"], event["where"], event["style"]
    nested = [inner for value in where if isinstance(value, list) for inner in (value, *value)]
    points = [value for value in nested if _is_numbers(value) and len(value) in (2, 3)]
    size = next((value for value in (*where, style.get("radius")) if _is_numbers([value])), None)
    if shape == "box" and len(points) == 1 and size is not None:
        points = [[coordinate + side * size / 2 for coordinate in points[0]] for side in (-1, 1)]
    text = where[-1] if shape == "text" and where[1:] else style.get("text", style.get("label"))
    if len(points) < _LEAST_POINTS.get(shape, 1):
        return None
    return {
        "agent": agent,
        "shape": shape,
        "points": points,
        "radius": size if shape == "circle" else None,
        "text": None if text is None else str(text),
        "color": _color(style.get("color")),
    }


def _is_numbers(values: object) -> bool:
    return isinstance(values, list) and all(type(value) in (int, float) for value in values)


def _color(color: Any) -> str | None:
    """Only a name, hex digits or numbers, since CSS could otherwise be made to fetch something."""
    if _is_numbers(color) and len(color) in (3, 4):
        scale = 255 if max(color) <= 1 else 1
        return "rgb({:.0f} {:.0f} {:.0f})".format(*(channel * scale for channel in color))
    return color if isinstance(color, str) and _COLOR.fullmatch(color) else None
