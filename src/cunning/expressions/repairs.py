"""Guesses what an expression that cannot be parsed was meant to say."""

import keyword
import re
from collections.abc import Callable, Iterator

from .functions import BUILT_IN_FUNCTIONS
from .names import Names
from .suggestions import closest

_LONGEST_REPAIRED = 300
_TEXT = re.compile(r"""(?<!\w)("[^"]*"|'[^']*')""")
_NAME = rf"(?<![\w.])(?!(?:{'|'.join(keyword.kwlist)})\b)[^\W\d]\w*"
_NUMBER = r"(?<![\w.])(\d+(?:\.\d+)?|\.\d+)"
_ORDER = r"(?:[<>]=?|[=!]=)"
_SECONDS_IN = {"ms": 0.001, "min": 60, "mins": 60, "minute": 60, "minutes": 60}

_REWORDINGS = (
    (r"^(?:if|when|while)\s+|\s+then$|[;:.]$|\$", ""),
    (r"\s*(?:\u2264|\b(?:is )?(?:at most|less than or equal to)\b)\s*", " <= "),
    (r"\s*(?:\u2265|\b(?:is )?(?:at least|(?:greater|more) than or equal to)\b)\s*", " >= "),
    (r"(?<=[\w)])\s+(?:is )?(?:(?:less|lower|fewer|closer) than|below|under)\s+", " < "),
    (r"(?<=[\w)])\s+(?:is )?(?:(?:greater|more|higher|farther) than|above|over)\s+", " > "),
    (r"(?<=[\w)])\s+(?:(?:is )?equal to|equals)\s+", " == "),
    (r"\s*\u2260\s*", " != "),
    (r"\s*\u00d7\s*", " * "),
    (rf"\bis\s+(?={_ORDER})", ""),
    (r"([\w.]+) (?:is )?between ([\w.]+) and ([\w.]+)", r"\2 <= \1 <= \3"),
    (rf"([\w.]+)(\s*{_ORDER}\s*[\w.]+\s+(?:and|or))\s+(?={_ORDER})", r"\1\2 \1 "),
    (r"(?<=\w)'s\s+", "."),
    (r"(?<![\w.])0+(?=\d)", ""),
)


def likely_fix(text: str, names: Names, can_parse: Callable[[str], bool]) -> str | None:
    """Return advice with a rewritten expression, if one parses."""
    text = " ".join(text.split())
    for reason, repaired in _repairs(text, names) if len(text) <= _LONGEST_REPAIRED else ():
        if can_parse(repaired):
            return f'{reason}{"; " if reason else ""}did you mean "{repaired}"?'
    return None


def what_it_lacks(text: str) -> str | None:
    code = _TEXT.sub("_", text.strip())
    if last := re.search(r"(?:[-+*/%<>=.]{1,2}|\b(?:and|or|not|in|is|if|else))$", code):
        return f'something must follow "{last[0]}"'
    if first := re.match(r"[*/%<>=]+|(?:and|or|in|is)\b", code):
        return f'something must come before "{first[0]}"'
    return None


def _repairs(text: str, names: Names) -> Iterator[tuple[str, str]]:
    """Each builds on those before it, since one expression may have several slips."""

    def outside_quotes(pattern: str, new: str | Callable[[re.Match[str]], str]) -> str:
        parts = _TEXT.split(text)
        return "".join(part if at % 2 else re.sub(pattern, new, part) for at, part in enumerate(parts))

    def without_unit(found: re.Match[str]) -> str:
        number, unit = found.groups()
        if unit in names.variables:
            return f"{number} * {unit}"
        return f"{float(number) * _SECONDS_IN[unit]:g}" if unit in _SECONDS_IN else number

    def as_one(found: re.Match[str]) -> str:
        first, *rest = words = found[0].split()
        if (joined := "_".join(words)) in names.spellings:
            return joined
        if all(word in names.variables for word in words):
            return " and ".join(words)
        if first == "is_in":
            return f'is_in("{" ".join(rest)}")'
        if first in (*names.functions, *BUILT_IN_FUNCTIONS) and first not in ("min", "max"):
            return f"{first}({'_'.join(rest)})"
        near = (name for name in names.spellings if name not in words)
        return closest(joined, near, 0.8) or joined

    for pattern, new in _REWORDINGS:
        text = outside_quotes(pattern, new)
    yield "", text
    text = outside_quotes(rf"(?<=[\w)])\s+(?={_NAME}(?:\.\w+)*\s*{_ORDER})", _and_after_a_comparison)
    yield "", text
    text = outside_quotes(rf"{_NUMBER}\s*%(?=\s*(?:$|[,)<>=!]|(?:and|or)\b))", r"\1")
    yield 'a number has no "%", so write it on the scale of the value, such as 20 or 0.2', text
    unit = rf"(?!(?:{'|'.join(keyword.kwlist)})\b|[eE][-+]?\d)([^\W\d_]+(?:/[^\W\d_]+)?\b|\u00b0)"
    before, text = text, outside_quotes(rf"{_NUMBER} ?{unit}", without_unit)
    yield "a number has no unit" if text.count("*") == before.count("*") else "", text
    before, text = text, outside_quotes(rf"{_NAME}(?: {_NAME})+", as_one)
    yield "a name has no spaces" if text.count("_") > before.count("_") else "", text
    yield "", outside_quotes(rf"({_NAME}) (?=\d)", r"\1 == ")


def _and_after_a_comparison(found: re.Match[str]) -> str:
    """`health < 20 ammo > 0` lacks an `and`, but `max health > 0` does not."""
    ends_a_comparison = re.search(rf"{_ORDER}\s*-?[\d.]+$", found.string[: found.start()])
    return " and " if ends_a_comparison else found[0]
