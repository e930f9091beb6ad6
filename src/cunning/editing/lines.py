"""Lines of a text, and the comments that belong to an item."""

import difflib
import itertools
import re
from collections import Counter
from typing import TypeAlias

from .spans import Item, Span

BYTE_ORDER_MARK = "\ufeff"
_ENDING = re.compile(r"\r\n|\r|\n")

Splice: TypeAlias = tuple[int, int, str]
"""Where a stretch of text starts and ends, and what replaces it."""


def normalized(text: str) -> str:
    """Return the form that edits work on: no byte order mark, and a line feed after every line."""
    text = _ENDING.sub("\n", text.removeprefix(BYTE_ORDER_MARK))
    return text if text.endswith("\n") or not text else f"{text}\n"


def denormalized(original: str, edited: str) -> str:
    """Undo `normalized`. Where line endings are mixed, each line that stayed keeps its own."""
    endings = _ENDING.findall(original)
    usual = Counter(endings or ["\n"]).most_common(1)[0][0]
    lines = edited.split("\n")[:-1]
    chosen = [usual] * len(lines)
    if len(set(endings)) > 1:
        matcher = difflib.SequenceMatcher(None, normalized(original).split("\n")[: len(endings)], lines)
        for tag, first, last, new_first, new_last in matcher.get_opcodes():
            if tag == "equal" or last - first == new_last - new_first:
                chosen[new_first:new_last] = endings[first:last]
    if chosen and normalized(original) and not original.endswith(("\n", "\r")):
        chosen[-1] = ""
    mark = BYTE_ORDER_MARK if original.startswith(BYTE_ORDER_MARK) else ""
    return mark + "".join(map(str.__add__, lines, chosen))


def spliced(text: str, splices: list[Splice]) -> str:
    """Of two insertions at one position, the first comes first."""
    for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Return the position of the line's line feed."""
    return text.index("\n", position)


def column(text: str, position: int) -> int:
    return position - line_start(text, position)


def begins_its_line(text: str, position: int) -> bool:
    return not text[line_start(text, position) : position].strip()


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def shifted(text: str, by: int) -> str:
    """Move every line but the first to the right or left."""
    first, *rest = text.split("\n")
    moved = (" " * by + line if by >= 0 and line else line[min(-by, indentation(line)) :] for line in rest)
    return "\n".join([first, *(line if old else "" for line, old in zip(moved, rest, strict=True))])


def top_of(text: str, parent: Span, index: int) -> int:
    """Return where an item's first line starts, counting the comments right above it as its own."""
    item = parent.items[index]
    top = line_start(text, item.start)
    if index:
        limit = bottom_of(text, parent.items[index - 1])
    elif parent.is_flow or item.start > top or parent.kind == "list":
        limit = parent.begin if parent.is_flow else 0
    else:
        return top  # What is above the first key of all is about the file.
    while top > limit and text[line_start(text, top - 1) : top].lstrip().startswith("#"):
        top = line_start(text, top - 1)
    return top


def bottom_of(text: str, item: Item) -> int:
    """Return where the line after an item starts, counting comments indented under it as its own."""
    bottom = position = line_end(text, item.end) + 1
    depth = column(text, item.start)
    while position < len(text):
        line = text[position : line_end(text, position) + 1]
        position += len(line)
        if line.lstrip().startswith("#") and indentation(line) > depth:
            bottom = position
        elif line.strip():
            break
    return bottom


def comments_in(gap: str) -> list[str]:
    """`gap` is text between values, where every `#` begins a comment."""
    return re.findall(r"#[^\n]*", gap)


def all_comments(text: str, root: Span, start: int = 0, end: int | None = None) -> list[str]:
    """A comment may follow the `|` or `>` that begins a block of text."""
    starts = [(line_end(text, s.start) if s.style in ("|", ">") else s.start, s.end) for s in _scalars(root)]
    ends = [start, *itertools.chain.from_iterable(sorted(starts)), len(text) if end is None else end]
    gaps = (text[first:last] for first, last in zip(ends[::2], ends[1::2], strict=True))
    return [comment for gap in gaps for comment in comments_in(gap)]


def has_comments(text: str, span: Span) -> bool:
    inside = sum(text.count("#", scalar.start, scalar.end) for scalar in _scalars(span))
    return text.count("#", span.start, span.end) > inside


def _scalars(span: Span) -> list[Span]:
    return [
        part
        for each in span.descendants()
        for part in (each, *(item.key for item in each.items))
        if part is not None and part.kind == "scalar"
    ]
