"""Writes an asset's data as YAML for people to read and edit."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.tag import Tag

from ..model.located import Numeral
from .yaml_text import not_finite_text, resolve_scalar

LINE_WIDTH = 100
_MISREAD_STARTS = ("<<", "?", ":")
_ALWAYS_IN_BLOCKS = {"states", "behaviors", "root", "blackboard", "inputs", "define"}


def write_yaml(document: Any) -> str:
    """Return text that `parse_yaml` reads back as the same data."""
    yaml = YAML(pure=True)
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 2**31
    text = io.StringIO()
    body = _Writer(document).events(document, depth=0, key="root")
    begin = (events.StreamStartEvent(), events.DocumentStartEvent(explicit=False))
    yaml.emit([*begin, *body, events.DocumentEndEvent(explicit=False), events.StreamEndEvent()], text)
    return text.getvalue()


class _Writer:
    def __init__(self, document: Any) -> None:
        # What an alias shared stays shared, or a small file could be written out as a huge one.
        self.uses: Counter[int] = Counter()
        self.anchors: dict[int, str] = {}
        pending = [document]
        while pending:
            value = pending.pop()
            self.uses[id(value)] += 1
            if isinstance(value, list | dict) and self.uses[id(value)] == 1:
                pending += _inside(value)

    def events(self, value: Any, depth: int, key: object = None) -> Iterator[Any]:
        if id(value) in self.anchors:
            yield events.AliasEvent(self.anchors[id(value)])
            return
        anchor = None
        is_large = isinstance(value, list | dict) or (isinstance(value, str) and len(value) > LINE_WIDTH)
        if is_large and self.uses[id(value)] > 1:
            anchor = self.anchors[id(value)] = f"shared{len(self.anchors) + 1}"
        if not isinstance(value, list | dict):
            yield _scalar(value, anchor)
            return
        in_one_line = key not in _ALWAYS_IN_BLOCKS and _room_left(value, LINE_WIDTH - 20 - 2 * depth) >= 0
        if isinstance(value, list):
            in_one_line &= len(value) < 2 or not any(isinstance(item, list | dict) for item in value)
            yield events.SequenceStartEvent(anchor, None, True, flow_style=in_one_line)
            for item in value:
                yield from self.events(item, depth + 1)
            yield events.SequenceEndEvent()
            return
        in_one_line &= key not in ("machine", "utility") and not value.keys() & {"transitions", "states"}
        yield events.MappingStartEvent(anchor, None, True, flow_style=in_one_line)
        for name, item in value.items():
            yield _scalar(name, None)
            yield from self.events(item, depth + 1, name)
        yield events.MappingEndEvent()


def _inside(container: list[Any] | dict[Any, Any]) -> list[Any]:
    return container if isinstance(container, list) else list(container.values())


def _room_left(value: Any, room: int) -> int:
    if not isinstance(value, list | dict):
        return room - len(str(value)) - 2
    for part in (*(value if isinstance(value, dict) else ()), *_inside(value)):
        if room < 0:
            break
        room = _room_left(part, room - isinstance(part, list | dict) * 2)
    return room


def _scalar(value: Any, anchor: str | None) -> Any:
    style = None
    if isinstance(value, str):
        text = value
        # The emitter quotes what YAML's syntax needs quoted; text that would read as something else is ours.
        if resolve_scalar(value) is not value or value.startswith(_MISREAD_STARTS) or not value.isprintable():
            style = '"'
    elif isinstance(value, Numeral):
        text = value.text
    elif isinstance(value, float) and not math.isfinite(value):
        text = not_finite_text(value)
    else:
        text = "null" if value is None else str(value).lower()
    # The tag is implicit, and so never written, but the emitter fails on empty text that has none.
    return events.ScalarEvent(
        anchor, Tag(suffix="tag:yaml.org,2002:str"), (True, True, True), text, style=style
    )
