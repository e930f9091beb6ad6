"""Splices for lists and mappings that are written in block style."""

import re

from .data import Address
from .lines import (
    Splice,
    begins_its_line,
    bottom_of,
    column,
    comments_in,
    indentation,
    line_end,
    line_start,
    shifted,
    top_of,
)
from .pieces import Piece
from .spans import Item, Span
from .style import Style

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_SECTIONS = ("inputs", "blackboard", "define", "root", "rules")


def insert(text: str, parent: Span, index: int, at: Address, piece: Piece, style: Style) -> list[Splice]:
    depth = column(text, parent.start)
    lines = piece.lines(at, depth, style)
    is_spaced = at[0] in _SECTIONS if len(at) == 1 else _is_spaced(text, parent)
    gap = "\n" if is_spaced or (len(parent.items) == 1 and piece.follows_a_blank_line) else ""
    if index:
        bottom = bottom_of(text, parent.items[index - 1])
        is_followed = index < len(parent.items) and text[bottom] != "\n"
        return [(bottom, bottom, gap + lines + (gap if is_followed else ""))]
    if begins_its_line(text, parent.start):
        top = top_of(text, parent, 0)
        return [(top, top, lines + gap)]
    return [(parent.start, parent.start, lines.lstrip(" ") + " " * depth)]


def _is_spaced(text: str, parent: Span) -> bool:
    """Whether blank lines separate most of the items."""
    parted = sum(text[bottom_of(text, item)] == "\n" for item in parent.items[:-1])
    return parted * 2 >= len(parent.items)


def remove(text: str, parent: Span, index: int, holder: Item | None) -> list[Splice]:
    item = parent.items[index]
    bottom = bottom_of(text, item)
    empty = "{}" if parent.kind == "mapping" else "[]"
    if not begins_its_line(text, item.start):
        # It shares its line with the dash of the list around it.
        if len(parent.items) == 1:
            return [(item.start, bottom - 1, empty)]
        return [(item.start, len(text) - len(text[bottom:].lstrip()), "")]
    top = top_of(text, parent, index)
    if len(parent.items) == 1 and holder is not None:
        after = holder.mark if parent.begin == parent.start else _end_of_properties(text, parent)
        return [(after, after, f" {empty}"), (top, bottom, "")]
    blanks = _BLANK_LINES.match(text, bottom)
    assert blanks is not None
    if index and (blanks[0] or index == len(parent.items) - 1):
        top = line_end(text, len(text[:top].rstrip()) - 1) + 1
    elif not index:
        bottom = blanks.end()
    return [(top, bottom, "")]


def _end_of_properties(text: str, span: Span) -> int:
    return span.begin + len(text[span.begin : line_end(text, span.begin)].partition(" #")[0].rstrip())


def replace(
    text: str, item: Item, at: Address, piece: Piece, style: Style, *, keeps_comment: bool
) -> list[Splice]:
    """`keeps_comment` is about the comment that ends the key's line."""
    value = item.value
    tail = piece.in_block(at, column(text, item.start), style)
    end = bottom_of(text, item) - 1
    first_line_end = line_end(text, item.mark)
    if value.style in ("|", ">"):
        around = text[item.mark : line_end(text, value.start)] + text[value.end : end]
    elif value.is_block:
        around = text[item.mark : min(first_line_end, value.start)]
    else:
        around = text[item.mark : value.start] + text[value.end : end]
    comments = re.findall(r"\s*#[^\n]*", around) if keeps_comment else []
    if value.anchor and keeps_comment:
        if isinstance(at[-1], int) and "\n" in tail:
            tail = "\n" + " " * (column(text, item.start) + 1) + tail
        tail = f" &{value.anchor}{tail}"
    first, line_feed, rest = tail.partition("\n")
    return [(item.mark, end, first + "".join(comments) + line_feed + rest)]


def unfold(text: str, holder: Item | None, span: Span, style: Style) -> list[Splice]:
    """Write a list or mapping in flow style as a block, an item a line. The items stay as they are."""
    is_listed = holder is not None and holder.key is None
    lines: list[str] = []
    position = span.start
    for item in span.items:
        _add_comments(lines, text[position : item.start])
        written = text[item.mark : item.end].strip(" ")
        marker = f"{text[item.start : item.key.end]}:" if item.key else "-"
        margin = indentation(text[line_start(text, item.start) : item.start])
        lines.append(f"{marker} {shifted(shifted(written, -margin), 1)}".rstrip(" "))
        position = item.end
    _add_comments(lines, text[position : span.end])
    start, end = len(text[: span.start].rstrip(" ")), line_end(text, span.end)
    comment = text[span.end : end].rstrip()
    if holder is None:
        return [(span.start, end, "\n".join([*lines, *comments_in(comment)]))]
    is_compact = is_listed and not comment and start == holder.mark and not lines[0].startswith("#")
    opening = " " if is_compact else f"{comment}\n"
    if start == line_start(text, span.start):
        start -= 1
        opening = f"\n{comment.strip()}\n" if comment else "\n"
    return [(start, end, shifted(opening + "\n".join(lines), _inner_column(text, holder, span, style)))]


def fill(text: str, holder: Item | None, span: Span, at: Address, piece: Piece, style: Style) -> list[Splice]:
    """Replace `[]` or `{}` with a block of one item."""
    end = line_end(text, span.end)
    comments = comments_in(text[span.start : end])
    if holder is None:
        return [(span.start, end + 1, "".join(f"{each}\n" for each in comments) + piece.lines(at, 0, style))]
    start = len(text[: span.start].rstrip())
    lines = piece.lines(at, _inner_column(text, holder, span, style), style)
    if holder.key is None and start == holder.mark and not (comments or piece.above):
        return [(start, end + 1, f" {lines.lstrip(' ')}")]
    return [(start, end + 1, " ".join(["", *comments]) + f"\n{lines}")]


def _inner_column(text: str, holder: Item, span: Span, style: Style) -> int:
    step = 2 if holder.key is None else style.step if span.kind == "mapping" else style.list_step
    return column(text, holder.start) + step


def _add_comments(lines: list[str], gap: str) -> None:
    same_line, _, others = gap.partition("\n")
    if lines and comments_in(same_line):
        lines[-1] += f" {comments_in(same_line)[0]}"
    lines += comments_in(others if lines else gap)
