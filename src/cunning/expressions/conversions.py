"""Turns values into text and text into numbers, within limits."""

import enum
import math
import numbers
import re
from decimal import Decimal
from typing import Any

from .arithmetic import is_boolean, number

LONGEST_TEXT = 10_000

_DECIMAL = re.compile(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|Infinity)")
_OTHER_BASE = re.compile(r"0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")
_MOST_ITEMS_SHOWN = 6
_LARGEST_EXACT = 2**53


def type_of(value: object) -> str:
    if value is None:
        return "none"
    if is_boolean(value):
        return "bool"
    if isinstance(value, numbers.Real):
        return "number"
    return "text" if isinstance(value, str) else "list" if isinstance(value, list | tuple) else "object"


def to_number(value: Any) -> Any:
    """Read a number from text. Blank text is 0, and whatever is no number is NaN."""
    if not isinstance(value, str):
        return +number(value) if type_of(value) in ("number", "bool") else math.nan
    written = value.strip() or "0"
    if _OTHER_BASE.fullmatch(written):
        read = number(int(written, 0))
    else:
        read = float(written) if _DECIMAL.fullmatch(written) else math.nan
    return int(read) if abs(read) <= _LARGEST_EXACT and read % 1 == 0 else float(read)


def text(*values: object) -> str:
    """Join values. The result is bounded, so that text joined to itself cannot eat the game's memory."""
    parts = [_as_text(value) for value in values]
    if sum(map(len, parts)) > LONGEST_TEXT:
        raise ValueError(f"this text is longer than the limit of {LONGEST_TEXT:,} characters")
    return "".join(parts)


def _as_text(value: Any, depth: int = 2) -> str:
    kind = type_of(value)
    if kind in ("none", "bool"):
        return str(value).lower()
    if kind == "number":
        return _numeral(float(number(value))) if not isinstance(value, int) else str(number(value))
    if kind == "list":
        items = [_as_text(item, depth - 1) for item in value[:_MOST_ITEMS_SHOWN]] if depth else []
        return f"[{', '.join(items + ['...'] * (len(items) < len(value)))}]"
    if isinstance(value, enum.Enum):
        return value.name
    # An object's own text may show its private fields, which an asset must not reach.
    return str(value) if kind == "text" else f"<{type(value).__name__}>"


def _numeral(value: float) -> str:
    """The fewest digits that tell the value apart, with an exponent only if it is tiny or huge."""
    if not math.isfinite(value):
        return str(Decimal(value))
    digits = Decimal(repr(value + 0.0).removesuffix(".0"))
    return format(digits, "f" if not value or 1e-6 <= abs(value) < 1e21 else "e")
