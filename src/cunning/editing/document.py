"""Edits a YAML or JSON text by splicing it, so that all it does not touch stays byte for byte."""

import re
from collections.abc import Mapping
from typing import Any

from ..model.faults import DefinitionError
from ..model.reading import brief
from . import blocks, flows
from .data import MISSING, Address, EditError, Places, plain, same, spelled, value_at
from .lines import (
    Splice,
    all_comments,
    bottom_of,
    denormalized,
    indentation,
    line_end,
    line_start,
    normalized,
    spliced,
)
from .pieces import Piece
from .reparsing import reparsed
from .spans import Alias, Item, Parsed, Span, parse
from .style import LINE_WIDTH, Style, holds_structure


class Document:
    """Each edit is read back and compared with what was meant, and is refused if the two differ.

    An edit at an anchor shows wherever its aliases are. One through an alias or `<<` changes only that place.
    """

    def __init__(self, text: str, file: str) -> None:
        """Raise a `DefinitionError` if the text cannot be parsed."""
        self._original = text
        self._file = file
        self.is_json = file.lower().endswith(".json")
        self._body = normalized(text) or ("{}\n" if self.is_json else "")
        self.notes: list[str] = []
        self._root: Span | None = None
        self.data: Any = {}
        self._take(self._body, self._parsed(self._body))
        self._style = Style.of(self._body, self._root, is_json=self.is_json)

    @property
    def text(self) -> str:
        return denormalized(self._original, self._body)

    @property
    def places(self) -> Places:
        return plain(self._parsed(self._body).located or {})[1]

    @property
    def comments(self) -> list[str]:
        return [each.rstrip() for each in all_comments(self._body, self._root)] if self._root else []

    def comments_inside(self, at: Address) -> list[str]:
        parent, index = self._find(at)
        item = parent.items[index]
        end = item.end if parent.is_flow else bottom_of(self._body, item)
        return [each.rstrip() for each in all_comments(self._body, item.value, item.mark, end)]

    def add_comments(self, at: Address, comments: list[str]) -> None:
        """Put them above the line on which a value begins."""
        parent, index = self._find(at)
        top = line_start(self._body, parent.items[index].start)
        margin = " " * indentation(self._body[top : line_end(self._body, top)])
        self._apply([(top, top, "".join(f"{margin}{each}\n" for each in comments))], self._written(), at)

    def confirm(self) -> None:
        """Read the whole text back, as most splices are read back only from the lines around them."""
        self._read_back(self._body, self._written(), ())

    def copy(self, at: Address) -> Piece:
        parent, index = self._find(at)
        return Piece.at(self._body, parent, index)

    def has_anchors(self, at: Address) -> bool:
        return any(span.anchor for span in self._open(at, follows_last=False).descendants())

    def insert(self, at: Address, piece: Piece, index: int | None = None) -> None:
        """Add an item at the index that ends `at`, or a key at `index` among the others."""
        if self._root is None:
            end = len(self._body)
            self._apply([(end, end, piece.lines(at, 0, self._style))], {at[0]: piece.data}, at)
            return
        parent, is_listed = self._open(at[:-1]), isinstance(at[-1], int)
        is_bare = at[:-1] and parent.is_flow and not self._body[parent.start + 1 : parent.end - 1].strip()
        if is_bare and piece.tail is None:
            self.replace(at[:-1], Piece([piece.data] if is_listed else {at[-1]: piece.data}))
        elif not parent.is_flow or not self._wants_block(at, piece):
            self._splice_in(at, piece, index)
        elif parent.items:
            self._unfold(at[:-1])
            self._splice_in(at, piece, index)
        else:
            self._fill(at, piece)

    def remove(self, at: Address) -> None:
        around = self._open(at[:-1])
        if around.position_of("<<") is not None and around.position_of(at[-1]) is None:
            raise EditError(
                f'"{at[-1]}" comes from the merge key "<<"; remove it at the anchor, or change it.'
            )
        parent, index = self._find(at)
        expected = self._written()
        del value_at(expected, at[:-1])[at[-1]]
        if parent.is_flow:
            self._apply(flows.remove(self._body, parent, index), expected, at)
        else:
            self._apply(blocks.remove(self._body, parent, index, self._holder(at[:-1])), expected, at)

    def replace(self, at: Address, piece: Piece, *, keeps_comment: bool = True) -> None:
        """Without `keeps_comment`, the old value's anchor and the comment after it go with it."""
        if not piece.fits_in_flow and not self.is_json:
            self._unfold(at[:-1])
        parent, index = self._find(at)
        item, expected = parent.items[index], self._written()
        value_at(expected, at[:-1])[at[-1]] = piece.data
        is_written_scalar = item.value.kind == "scalar" and item.end > item.value.start
        if keeps_comment and is_written_scalar and _is_scalar(piece.data):
            splices = self._rewrite(at, piece.data)
        elif parent.is_flow:
            splices = flows.replace(self._body, item, piece, self._style, keeps_comment=keeps_comment)
        else:
            splices = blocks.replace(self._body, item, at, piece, self._style, keeps_comment=keeps_comment)
        # A number never rearranges its line, and text does only as it makes the line too long.
        may_unfold = not _is_scalar(piece.data) or (
            isinstance(piece.data, str) and not self._is_on_a_long_line(at)
        )
        self._apply(splices, expected, at)
        if may_unfold:
            self._make_room_for(at)

    def rewrite(self, texts: Mapping[Address, str]) -> None:
        """Change many texts in one step. Those behind an alias are left."""
        expected = self._written()
        own = [at for at in texts if isinstance(old := value_at(expected, at), str) and old != texts[at]]
        for at in own:
            value_at(expected, at[:-1])[at[-1]] = texts[at]
        if own:
            self._apply([splice for at in own for splice in self._rewrite(at, texts[at])], expected, own[0])

    def rename_key(self, at: Address, name: str) -> None:
        if self._open(at[:-1]).position_of(at[-1]) is None:
            raise EditError(f'"{at[-1]}" comes from the merge key "<<"; rename it at the anchor.')
        parent, index = self._find(at)
        key, expected = parent.items[index].key, self._written()
        assert key is not None
        mapping = value_at(expected, at[:-1])
        _insert(mapping, index, name, mapping.pop(at[-1]))
        written = self._style.key(name, in_flow=parent.is_flow, quote=key.style)
        self._apply([(key.start, key.end, written)], expected, at)

    def _rewrite(self, at: Address, new: Any) -> list[Splice]:
        parent, index = self._find(at)
        item = parent.items[index]
        span = item.value
        old = self._body[span.start : span.end]
        start = line_end(self._body, span.start) if span.style in ("|", ">") else span.start
        if "\n" in old and isinstance(new, str) and isinstance(span.scalar, str):
            # Text that is wrapped over lines stays so, if only its words change.
            words = list(re.finditer(r"\S+", self._body[start : span.end]))
            is_alike = re.split(r"\S+", new) == re.split(r"\S+", span.scalar)
            is_safe = span.style in ("|", ">") or self._style.scalar(new, in_flow=parent.is_flow) == new
            if is_alike and is_safe and [word[0] for word in words] == span.scalar.split():
                pairs = zip(words, new.split(), strict=True)
                return [(start + word.start(), start + word.end(), text) for word, text in pairs]
        if span.style in ("|", ">"):
            return blocks.replace(self._body, item, at, Piece(new), self._style, keeps_comment=True)
        if type(new) is int and abs(new) < 1e15 and re.fullmatch(r"-?\d+\.0", old):
            new = float(new)
        written = self._style.scalar(new, in_flow=parent.is_flow, quote=span.style)
        return [(span.begin, span.end, (f"&{span.anchor} " if span.anchor else "") + written)]

    def _wants_block(self, at: Address, piece: Piece) -> bool:
        """Whether a list or mapping in flow style should become a block, to take a piece in."""
        if self.is_json:
            return False
        if piece.tail is None:
            return at[-1] in ("states", "behaviors")
        is_first_of_many = holds_structure(at[:-1]) and not self._open(at[:-1]).items
        return not piece.fits_in_flow or (is_first_of_many and not self._open(at[:-2]).is_flow)

    def _splice_in(self, at: Address, piece: Piece, index: int | None) -> None:
        parent, expected = self._open(at[:-1]), self._written()
        wanted = at[-1] if isinstance(at[-1], int) else len(parent.items) if index is None else index
        index = min(wanted, len(parent.items))
        _insert(value_at(expected, at[:-1]), index, at[-1], piece.data)
        insert = flows.insert if parent.is_flow else blocks.insert
        self._apply(insert(self._body, parent, index, at, piece, self._style), expected, at)
        self._make_room_for(at)

    def _make_room_for(self, at: Address) -> None:
        """Turn what is in flow style around a value into blocks, from the outside in, until its line fits."""
        for length in range(len(at)):
            if not self.is_json and self._open(at[:length]).is_flow and self._is_on_a_long_line(at):
                self._unfold(at[:length])

    def _fill(self, at: Address, piece: Piece) -> None:
        """Make an empty list or mapping a block, with its first item."""
        if at[:-1]:
            self._unfold(at[:-2])
        span, expected = self._open(at[:-1]), self._written()
        _insert(value_at(expected, at[:-1]), 0, at[-1], piece.data)
        self._apply(
            blocks.fill(self._body, self._holder(at[:-1]), span, at, piece, self._style), expected, at
        )

    def _unfold(self, at: Address) -> None:
        for length in range(len(at) + 1):
            if (span := self._open(at[:length])).is_flow:
                splices = blocks.unfold(self._body, self._holder(at[:length]), span, self._style)
                self._apply(splices, self._written(), at)

    def _holder(self, at: Address) -> Item | None:
        if not at:
            return None
        parent, index = self._find(at)
        return parent.items[index]

    def _find(self, at: Address) -> tuple[Span, int]:
        """Return the list or mapping that holds a value, and the value's position in it."""
        parent = self._open(at[:-1])
        index = parent.position_of(at[-1])
        if index is not None:
            return parent, index
        if (merged := value_at(self.data, at)) is MISSING:
            raise EditError(f"There is nothing at {spelled(at)}.")
        self.insert(at, Piece(merged))
        return self._find(at)

    def _open(self, at: Address, *, follows_last: bool = True) -> Span:
        """Return a value's span. An alias on the way is written out first."""
        if not at:
            if self._root is None:
                raise EditError("This file is empty.")
            return self._root
        parent, index = self._find(at)
        span = parent.items[index].value
        if span.kind != "alias" or not follows_last:
            return span
        self.replace(at, Piece(value_at(self.data, at)))
        self.notes.append(
            f'The alias "*{span.scalar.anchor}" was written out, so that only this place changes.'
        )
        return self._open(at)

    def _written(self) -> Any:
        return {} if self._root is None else self._root.written()

    def _is_on_a_long_line(self, at: Address) -> bool:
        parent, index = self._find(at)
        start = parent.items[index].start
        line = self._body[line_start(self._body, start) : line_end(self._body, start)]
        return len(line.partition(" #")[0]) > LINE_WIDTH

    def _apply(self, splices: list[Splice], expected: Any, at: Address) -> None:
        body = spliced(self._body, splices)
        root = self._root and reparsed(self._root, self._body, body, splices)
        if root and same(data := root.written(), expected, in_order=True):
            self.data, self._body, self._root = data, body, root
        else:
            self._read_back(body, expected, at)

    def _read_back(self, body: str, expected: Any, at: Address) -> None:
        problem = "it would not read back as meant"
        try:
            parsed = self._parsed(body)
            if same({} if parsed.root is None else parsed.root.written(), expected, in_order=True):
                self._note_shared(at)
                self._take(body, parsed)
                return
        except DefinitionError as error:
            problem = error.faults[-1].message
            if anchor := re.match(r'no anchor "&(.*)" ends before', problem):
                raise EditError(
                    f'The alias "*{anchor[1]}" needs its anchor before it; change the alias first.'
                ) from None
        raise EditError(
            f"The way that {spelled(at)} is written cannot be edited safely ({problem}); edit the text."
        )

    def _note_shared(self, at: Address) -> None:
        span = self._root
        for step in at:
            if span is None or (index := span.position_of(step)) is None:
                return
            span = span.items[index].value
            if span.anchor and f"*{span.anchor}" in self._body:
                self.notes.append(f'This also changes every place that says "*{span.anchor}".')

    def _parsed(self, body: str) -> Parsed:
        # Valid JSON has tabs only as white space, where YAML allows none.
        return parse(body.replace("\t", " ") if self.is_json else body, self._file)

    def _take(self, body: str, parsed: Parsed) -> None:
        if not isinstance(parsed.located, dict | None) or (parsed.root and parsed.root.kind != "mapping"):
            raise EditError(
                f'An asset is one mapping with "cunning: 1" and "root", not {brief(parsed.located)}.'
            )
        self.data = plain(parsed.located or {})[0]
        self._body, self._root = body, parsed.root


def _is_scalar(value: object) -> bool:
    return not isinstance(value, list | dict | Alias)


def _insert(container: Any, index: int, key: object, value: object) -> None:
    if isinstance(container, list):
        container.insert(index, value)
    else:
        pairs = list(container.items())
        container.clear()
        container.update([*pairs[:index], (key, value), *pairs[index:]])
