"""Reads a splice back from the lines around it, since one edit may splice a long text many times."""

import bisect
import re
from typing import NamedTuple

from ..model.faults import DefinitionError
from .lines import Splice, begins_its_line, column, line_start
from .spans import Item, Span, parse_anew

_REACHES_FAR = re.compile(r"<<|(?<!\w)&\S")
"""A merge key or an anchor, with which a line can mean something in another place."""


class _Change(NamedTuple):
    old: str
    new: str
    start: int
    end: int
    """In the old text."""

    @property
    def growth(self) -> int:
        return len(self.new) - len(self.old)


def reparsed(root: Span, old: str, new: str, splices: list[Splice]) -> Span | None:
    """Return the spans of `new`, or `None` if the whole text must be parsed."""
    if not splices or _REACHES_FAR.search(old) or _REACHES_FAR.search(new):
        return None
    start, end = min(splice[0] for splice in splices), max(splice[1] for splice in splices)
    return _changed(root, len(old), _Change(old, new, start, end))


def _changed(block: Span, limit: int, change: _Change) -> Span | None:
    """The block's last item has the lines up to `limit`."""
    if not block.is_block or block.begin != block.start:
        return None
    tops = [line_start(change.old, item.start) for item in block.items] + [limit]
    if change.start < tops[0]:
        return None
    # On a border, new lines may go on from the item before it, and a removal leaves the one after it to read.
    find = bisect.bisect_right if change.start < change.end < limit else bisect.bisect_left
    first = max(0, find(tops, change.start) - 1)
    past = max(first + 1, find(tops, change.end))
    item = block.items[first]
    inner = _changed(item.value, tops[past], change) if past == first + 1 else None
    if inner is not None:
        middle = [Item(item.start, item.mark, inner, item.key, item.name)]
    elif begins_its_line(change.old, item.start):
        middle = _items_in(change.new[tops[first] : tops[past] + change.growth], block, tops[first], change)
    else:
        return None
    if not middle:
        return None
    items = [*block.items[:first], *middle, *(_moved(each, change.growth) for each in block.items[past:])]
    return Span(block.kind, items[0].start, items[0].start, items[-1].end, items=items)


def _items_in(lines: str, block: Span, top: int, change: _Change) -> list[Item]:
    """Return none unless the lines, read alone, are more items of that block."""
    try:
        root, _, faults = parse_anew(lines, "")
    except DefinitionError:
        return []
    if root is None or faults or not root.is_block or not lines.endswith("\n"):
        return []
    # Where a block of text ends depends on the lines after it, even on comments.
    if any(span.style in ("|", ">") for span in root.descendants()):
        return []
    is_alike = root.kind == block.kind and root.start == column(change.old, block.start)
    return [_moved(item, top) for item in root.items] if is_alike else []


def _moved(item: Item, by: int) -> Item:
    key = item.key and _moved_span(item.key, by)
    return Item(item.start + by, item.mark + by, _moved_span(item.value, by), key, item.name)


def _moved_span(span: Span, by: int) -> Span:
    ends = span.begin + by, span.start + by, span.end + by
    items = [_moved(item, by) for item in span.items]
    return Span(span.kind, *ends, span.anchor, span.style, span.is_flow, span.scalar, items)
