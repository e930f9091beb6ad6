"""Where in its file a recorded definition was written."""

from pathlib import Path
from typing import Any


def place_of(definition: Any, field: str | None = None) -> tuple[str, int] | tuple[None, None]:
    """Neither is known of a definition written in Python, or in a recording of format 1."""
    place = definition._place_of(field) if definition is not None else None
    return (place.file, place.line) if place and place.line else (None, None)


def at(definition: Any, field: str | None = None) -> str:
    """Say ` (imp.yaml:12)`, or nothing."""
    file, line = place_of(definition, field)
    return f" ({Path(file).name}:{line})" if file else ""
