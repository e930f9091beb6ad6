"""Writes new values as a person would, in the style of the file that they go into."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..formats.yaml_text import not_finite_text, resolve_scalar
from ..model.located import Numeral
from .data import Address, EditError
from .lines import column, shifted
from .spans import Span

LINE_WIDTH = 110
_ROOM_TO_GROW = 15
_BY_NAME = ("states", "behaviors", "define", "inputs", "blackboard")
_IN_BLOCKS = (*_BY_NAME, "root", "machine", "utility", "rules")
_ONE_A_LINE = ("transitions", "any", "considerations", "selector", "reactive_selector")
_NEEDS_QUOTES = re.compile(r"""^[\s,\[\]{}#&*!|>'"%@`?:]|^-(\s|$)|^(<<|---|\.\.\.)|:(\s|$)|\s#|\s$""")
_NEEDS_QUOTES_IN_FLOW = re.compile(r"[,\[\]{}:?]")


@dataclass(frozen=True)
class Style:
    is_json: bool = False
    step: int = 2
    """How far a mapping is indented under its key."""
    list_step: int = 2

    @classmethod
    def of(cls, text: str, root: Span | None, *, is_json: bool) -> "Style":
        steps = {"mapping": Counter[int](), "list": Counter[int]()}
        for parent in root.descendants() if root else ():
            for item in parent.items if parent.kind == "mapping" else ():
                if item.value.is_block:
                    steps[item.value.kind][column(text, item.value.start) - column(text, item.start)] += 1
        step = max(steps["mapping"], key=steps["mapping"].__getitem__, default=2)
        return cls(is_json, step, max(steps["list"], key=steps["list"].__getitem__, default=step))

    def key(self, name: str, *, in_flow: bool, quote: str | None = None) -> str:
        is_number = re.fullmatch(r"0|[1-9][0-9]{0,17}", name) and not self.is_json and not quote
        return name if is_number else self.scalar(name, in_flow=in_flow, quote=quote)

    def scalar(self, value: Any, *, in_flow: bool, quote: str | None = None) -> str:
        if isinstance(value, Numeral):
            return value.text
        if isinstance(value, float) and not math.isfinite(value):
            if self.is_json:
                raise EditError("JSON has no way to write a number that is not finite.")
            return not_finite_text(value)
        if not isinstance(value, str) or not value.isprintable():
            return json.dumps(value)
        is_misread = resolve_scalar(value) is not value or _NEEDS_QUOTES.search(value)
        if not (self.is_json or quote or is_misread or (in_flow and _NEEDS_QUOTES_IN_FLOW.search(value))):
            return value
        if not self.is_json and (quote == "'" or (quote is None and '"' in value)):
            return "'" + value.replace("'", "''") + "'"
        return json.dumps(value, ensure_ascii=False)

    def flow(self, value: Any) -> str:
        if isinstance(value, dict):
            pairs = (f"{self.key(key, in_flow=True)}: {self.flow(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.flow, value)) + "]"
        return self.scalar(value, in_flow=True)

    def wants_block(self, value: Any, at: Address, depth: int) -> bool:
        """`depth` is the column of the value's key or dash."""
        if self.is_json or not value or not isinstance(value, list | dict):
            return False
        width = depth + len(str(at[-1])) + 2 + len(self.flow(value))
        return width > LINE_WIDTH - _ROOM_TO_GROW or _is_structure(value, at)

    def tail(self, value: Any, at: Address, depth: int) -> str:
        """Return what follows a key's colon, or a dash, with lines indented from that key or dash."""
        if not self.wants_block(value, at, depth):
            is_scalar = not isinstance(value, list | dict)
            return " " + (self.scalar(value, in_flow=False) if is_scalar else self.flow(value))
        is_listed = isinstance(at[-1], int)
        step = 2 if is_listed else self.step if isinstance(value, dict) else self.list_step
        lines = [
            ("-" if isinstance(key, int) else f"{self.key(key, in_flow=False)}:")
            + self.tail(item, (*at, key), depth + step)
            for key, item in (value.items() if isinstance(value, dict) else enumerate(value))
        ]
        return shifted((" " if is_listed else "\n") + "\n".join(lines), step)


def holds_structure(at: Address) -> bool:
    """Whether what is at an address is written as a block, however short it is."""
    return bool(at) and (at[-1] in _IN_BLOCKS or at[-2:-1] in (("states",), ("behaviors",)))


def _is_structure(value: Any, at: Address) -> bool:
    if not value or not isinstance(value, list | dict):
        return False
    if isinstance(value, list):
        is_long = at[-1] in _ONE_A_LINE and len(value) > 1
        return is_long or at[-1] == "rules" or any(_is_structure(item, (*at, 0)) for item in value)
    is_only_a_use = list(value) == ["use"]
    return (holds_structure(at) and not is_only_a_use) or any(
        _is_structure(item, (*at, key)) for key, item in value.items()
    )
