"""Parses JSON into plain data that knows its lines and columns."""

import json
import re
from typing import Any

from ..model.faults import Faults, Place
from ..model.located import LocatedList, LocatedMapping
from .yaml_text import TOO_DEEP, Builder, resolve_scalar, whole_characters
from .yaml_typos import FENCE_ADVICE

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]\n]|[^\s,:{}\[\]]+')
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_TYPOS = (
    # What comes before the spot, what comes after it, and the advice.
    ("", "```", FENCE_ADVICE),
    ("", "//|/\\*|#", "JSON has no comments"),
    (r",\s*$", r"[}\]]", "remove the comma after the last item"),
    ("", r",\s*[}\]]", "remove the comma after the last item"),
    (r"\d,$", r"\d", "this seems to have a decimal comma; write a point"),
    ("", "['\u2018\u201c\u201d]", 'text needs straight double quotes: "'),
    ("", "[\u00a0\u3000]", "this is a no-break or wide space; use plain spaces"),
    ("", r"\\", "write a backslash twice"),
    ("", r"-?\.\d", "write a 0 before the point"),
    (r"[{,]\s*$", r"\w+\s*:", 'a key needs double quotes: "'),
    ("", "True|False|None|TRUE|FALSE|NULL", "write true, false or null"),
    (r"^\s*$", r"\s*$", "the file is empty"),
)


def parse_json(data: bytes, file: str, faults: Faults) -> Any:
    """Python's parser judges the text. Its tokens are then walked once more, for their places."""
    try:
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
        json.loads(text, parse_int=str)
    except UnicodeDecodeError:
        raise faults.refusal(Place(file, 1, 1), "this file is not UTF-8; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        sentence = f"this is not valid JSON: {error.msg}{_advice(error)}"
        raise faults.refusal(Place(file, error.lineno, error.colno), sentence) from None
    except RecursionError:
        raise faults.refusal(Place(file, 1, 1), TOO_DEEP) from None
    builder, line, line_start = Builder(file, faults), 1, 0
    for match in _TOKEN.finditer(text):
        token, place = match[0], Place(file, line, match.start() - line_start + 1)
        if token == "\n":
            line, line_start = line + 1, match.end()
        elif token in ("{", "["):
            builder.begin(LocatedMapping() if token == "{" else LocatedList(), place, None)
        elif token in ("}", "]"):
            builder.end()
        else:
            builder.add(_scalar(token), place, None)
    return builder.document


def _scalar(token: str) -> Any:
    if token.startswith('"'):
        return whole_characters(json.loads(token))
    return float(token) if token in _NOT_FINITE else resolve_scalar(token)


def _advice(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos][-200:], error.doc[error.pos :][:200]
    found = (advice for left, right, advice in _TYPOS if re.search(left, before) and re.match(right, after))
    return next((f"; {advice}" for advice in found), "")
