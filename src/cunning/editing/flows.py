"""Splices for lists and mappings that are written in flow style, as all of JSON is."""

import json
import re

from .data import Address
from .lines import Splice, begins_its_line, column, line_end, line_start, top_of
from .pieces import Piece
from .spans import GAP, Item, Span
from .style import LINE_WIDTH, Style

_COMMA = re.compile(rf"{GAP},")
_REST_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(#[^\n]*)?\n")


def insert(text: str, parent: Span, index: int, at: Address, piece: Piece, style: Style) -> list[Splice]:
    neighbor = parent.items[min(index, len(parent.items) - 1)] if parent.items else None
    marker = piece.marker(at, style, in_flow=True)
    new = f"{marker} {_written(text, neighbor.start if neighbor else parent.start, piece, style)}".lstrip(" ")
    if neighbor is None:
        return [(parent.start + 1, parent.start + 1, new)]
    margin = _margin(text, neighbor.start)
    has_own_line = begins_its_line(text, neighbor.start)
    if index < len(parent.items):
        if has_own_line:
            top = top_of(text, parent, index)
            return [(top, top, f"{margin}{new},\n")]
        return [(neighbor.start, neighbor.start, f"{new}, ")]
    comma = f"{_gap_after(text, neighbor)},"
    if has_own_line and (rest := _REST_OF_LINE.match(text, neighbor.end)):
        if _COMMA.match(text, neighbor.end):
            return [(rest.end(), rest.end(), f"{margin}{new},\n")]
        return [(neighbor.end, neighbor.end, comma), (rest.end(), rest.end(), f"{margin}{new}\n")]
    return [(neighbor.end, neighbor.end, f"{comma}\n{margin}{new}" if has_own_line else f"{comma} {new}")]


def remove(text: str, parent: Span, index: int) -> list[Splice]:
    item = parent.items[index]
    if len(parent.items) == 1 and "#" not in text[parent.start : item.start] + text[item.end : parent.end]:
        return [(parent.start + 1, parent.end - 1, "")]
    comma = _COMMA.match(text, item.end)
    before = _COMMA.match(text, parent.items[index - 1].end) if index and not comma else None
    commas = [(found.end() - 1, found.end(), "") for found in (comma, before) if found]
    if begins_its_line(text, item.start) and (rest := _REST_OF_LINE.match(text, item.end)):
        top = top_of(text, parent, index)
        return [(top, rest.end(), ""), *(each for each in commas if not top <= each[0] < rest.end())]
    if comma and index + 1 < len(parent.items):
        following = parent.items[index + 1].start
        if "#" not in text[item.end : following]:
            return [(item.start, following, "")]
    elif index and "#" not in text[parent.items[index - 1].end : item.start]:
        return [(parent.items[index - 1].end, item.end, _gap_after(text, parent.items[index - 1]))]
    return [(item.start, item.end, ""), *commas]


def replace(text: str, item: Item, piece: Piece, style: Style, *, keeps_comment: bool) -> list[Splice]:
    value = item.value
    opening = "" if value.end > value.begin else " " if text[item.mark - 1] == ":" else ": "
    anchor = f"&{value.anchor} " if value.anchor and keeps_comment else ""
    splices = [(value.begin, value.end, opening + anchor + _written(text, item.start, piece, style))]
    rest = _REST_OF_LINE.match(text, item.end) if begins_its_line(text, item.start) else None
    if rest and rest[1] and not keeps_comment:
        splices.append((len(text[: rest.start(1)].rstrip(" \t")), rest.end(1), ""))
    return splices


def _gap_after(text: str, item: Item) -> str:
    """A colon with no value must not touch what follows, or it would be a part of its key."""
    return " " if text[item.end - 1] == ":" else ""


def _written(text: str, beside: int, piece: Piece, style: Style) -> str:
    if not style.is_json:
        return piece.in_flow(style)
    line = style.flow(piece.data)
    if column(text, beside) + len(line) <= LINE_WIDTH or line_end(text, 0) == len(text) - 1:
        return line
    step = _margin(text, line_end(text, 0) + 1) or "  "
    return json.dumps(piece.data, indent=step, ensure_ascii=False).replace("\n", "\n" + _margin(text, beside))


def _margin(text: str, position: int) -> str:
    line = text[line_start(text, position) : line_end(text, position)]
    return line[: len(line) - len(line.lstrip())]
