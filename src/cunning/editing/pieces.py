"""A value on its way into a text: new, or copied with its comments and layout."""

import re
from dataclasses import dataclass, replace
from typing import Any

from .data import Address
from .lines import begins_its_line, bottom_of, column, comments_in, has_comments, line_end, shifted, top_of
from .spans import Span
from .style import Style

_TRAILING_COMMENT = re.compile(r"[ \t]*,?([ \t]+#[^\n]*)?\n")


@dataclass(frozen=True)
class Piece:
    data: Any
    """As written, with aliases not followed."""
    tail: str | None = None
    """What followed its colon or dash, with lines indented from that key or dash. `None` if it is new."""
    above: tuple[str, ...] = ()
    key: tuple[str | None, str] | None = None
    """The name that it had, and how that was written."""
    inner_column: int | None = None
    """For a block, how far its items are indented."""
    has_comments: bool = False
    follows_a_blank_line: bool = False

    @classmethod
    def at(cls, text: str, parent: Span, index: int) -> "Piece":
        item = parent.items[index]
        value, depth = item.value, column(text, item.start)
        has_own_line = begins_its_line(text, item.start)
        above = comments_in(text[top_of(text, parent, index) : item.start]) if has_own_line else []
        if parent.is_flow:
            comment = _TRAILING_COMMENT.match(text, item.end) if has_own_line else None
            written = text[item.mark : item.end].strip(" ")
            tail = (" " if written else "") + written + ((comment and comment[1]) or "")
        else:
            tail = text[item.mark : bottom_of(text, item) - 1]
        around = text[item.mark : value.start] + tail[len(text[item.mark : item.end].rstrip(" ")) :]
        header = text[value.start : line_end(text, value.start)] if value.style in ("|", ">") else ""
        return cls(
            value.written(),
            shifted(tail, -depth if has_own_line or not parent.is_flow else 0),
            tuple(above),
            (item.name, text[item.start : item.key.end]) if item.key else None,
            column(text, value.start) - depth if value.is_block else None,
            "#" in around + header or has_comments(text, value),
            has_own_line and text.endswith("\n\n", 0, top_of(text, parent, index)),
        )

    def without_comments_above(self) -> "Piece":
        return replace(self, above=())

    @property
    def fits_in_flow(self) -> bool:
        return not (
            self.above or self.has_comments or "\n" in (self.tail or "") or self.inner_column is not None
        )

    def in_flow(self, style: Style) -> str:
        is_plain_text = isinstance(self.data, str) and not (self.tail or "").lstrip().startswith(
            ("'", '"', "&")
        )
        return style.flow(self.data) if is_plain_text or not self.tail else self.tail.lstrip(" ")

    def marker(self, at: Address, style: Style, *, in_flow: bool) -> str:
        if isinstance(at[-1], int):
            return "" if in_flow else "-"
        is_kept = self.key is not None and self.key[0] == at[-1] and (not in_flow or self.key[1][:1] in "'\"")
        return (self.key[1] if self.key and is_kept else style.key(at[-1], in_flow=in_flow)) + ":"

    def in_block(self, at: Address, depth: int, style: Style) -> str:
        """Return what follows its colon or dash, which is in the column `depth`."""
        if self.tail is None:
            return shifted(style.tail(self.data, at, depth), depth)
        is_listed = isinstance(at[-1], int)
        if self.inner_column is None or is_listed == (self.key is None):
            return shifted(self.tail, depth)
        tail = self.tail
        if is_listed:
            tail = re.sub(r"\A *\n *(?=[^\s#])", " ", shifted(tail, 2 - self.inner_column))
            return shifted(tail, depth)
        if tail.lstrip(" ")[0] not in "\n#&!":
            tail = f"\n {tail}"
        step = style.step if isinstance(self.data, dict) else style.list_step
        return shifted(tail, depth + step - self.inner_column)

    def lines(self, at: Address, depth: int, style: Style) -> str:
        """Return the whole item as lines of a block."""
        item = self.marker(at, style, in_flow=False) + self.in_block(at, depth, style)
        return "".join(f"{' ' * depth}{line}\n" for line in (*self.above, item))
