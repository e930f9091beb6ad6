"""Python's end of the notation that `text.py` describes."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from ..expressions.arithmetic import is_boolean
from ..runtime import Message

_TOKEN = re.compile(r'@?"(?:[^"\\]|\\.)*"|\S+', re.DOTALL)
_NUMBER = re.compile(r"(-?\d{1,16})(?:p(-?\d{1,4}))?")
_WORDS = {
    "~": None,
    "T": True,
    "F": False,
    "nan": math.nan,
    "-nan": math.nan,
    "inf": math.inf,
    "-inf": -math.inf,
}
_ENDS = {"(": ")", "[": "]", "{": "}"}


class Things(Protocol):
    def name_of(self, thing: Any) -> str: ...

    def named(self, name: str) -> Any: ...


@dataclass
class CompiledMessage(Message):
    """Its fields are in the order of `saving.py`. `keys` is its data, if that is a mapping."""

    is_mapping: bool = False
    sent_at: float = 0.0
    sent_in: int = 0
    keys: Mapping[str, Any] = field(default_factory=dict)


def quoted(text: str) -> str:
    escapes = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"}
    return f'"{text.translate(str.maketrans(escapes))}"'


def spell(value: Any, things: Things) -> str:
    """A tuple is a point. A list is its length and its items, as the driver reads one."""
    if value is None or is_boolean(value):
        return "~" if value is None else "T" if value else "F"
    if isinstance(value, int | float):
        if not math.isfinite(value):
            return str(value)
        fraction, power = math.frexp(value)
        return f"{value:.0f}" if value % 1 == 0 and power <= 53 else f"{int(fraction * 2**53)}p{power - 53}"
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, CompiledMessage):
        *plain, keys = (getattr(value, each.name) for each in fields(value) if each.init)
        pairs = (f": {spell(key, things)} {spell(each, things)}" for key, each in keys.items())
        return " ".join(["<", *(spell(each, things) for each in plain), *pairs, ">"])
    if isinstance(value, tuple | list):
        items = " ".join(spell(each, things) for each in value)
        return f"( {items} )" if isinstance(value, tuple) else f"{len(value)} {items}"
    return f"@{spell(things.name_of(value), things)}"


def parse(text: str, things: Things) -> list[Any]:
    """Return the values in some text, or raise `ValueError`. Whole numbers become `int`."""
    return _until("", iter(_TOKEN.findall(text)), things)


def _until(end: str, tokens: Iterator[str], things: Things) -> list[Any]:
    found: list[Any] = []
    for token in tokens:
        if token == end:
            return found
        if token in _ENDS:
            inside = _until(_ENDS[token], tokens, things)
            found.append(tuple(inside) if token == "(" else inside if token == "[" else _paired(inside))
        elif token == "<":
            inside = _until(">", (each for each in tokens if each != ":"), things)
            found.append(CompiledMessage(*inside[:10], _paired(inside[10:])))  # type: ignore[call-arg]
        else:
            found.append(_value(token, things))
    if end:
        raise ValueError(f'a "{end}" is missing')
    return found


def _paired(values: list[Any]) -> dict[Any, Any]:
    return dict(zip(values[::2], values[1::2], strict=True))


def _value(token: str, things: Things) -> Any:
    if token in _WORDS:
        return _WORDS[token]
    if number := _NUMBER.fullmatch(token):
        return (
            int(token)
            if number[2] is None and token != "-0"
            else math.ldexp(float(number[1]), int(number[2] or 0))
        )
    if len(quoted := token.removeprefix("@")) < 2 or quoted[0] != '"' or quoted[-1] != '"':
        raise ValueError(f"{token[:20]!r} is no value")
    text = re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r"}.get(found[1], found[1]), quoted[1:-1])
    return things.named(text) if token.startswith("@") else text
