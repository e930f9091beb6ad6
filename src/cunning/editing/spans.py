"""Finds where each value of a YAML text begins and ends."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..formats.yaml_text import parse_yaml, resolve_scalar, whole_characters
from ..model.faults import Fault, Faults

GAP = r"(?:\s|#[^\n]*)*+"
"""White space and comments."""
_PROPERTIES = re.compile(r"(?:[&!][^\s,\]}]*+[ \t]*+)*+")
_DASH = re.compile(rf"(?:{GAP}[&!]\S*+)*+{GAP}-")
_COLON = re.compile(rf"{GAP}:")


class Alias(NamedTuple):
    anchor: str


@dataclass(eq=False)
class Span:
    """A value. `begin` is before its anchor and tag, and `start` is after them."""

    kind: Literal["scalar", "alias", "list", "mapping"]
    begin: int
    start: int
    end: int
    anchor: str | None = None
    style: str | None = None
    is_flow: bool = False
    scalar: Any = None
    items: "list[Item]" = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return self.kind in ("list", "mapping") and not self.is_flow

    def position_of(self, step: str | int) -> int | None:
        if self.kind == "list":
            return step if isinstance(step, int) and 0 <= step < len(self.items) else None
        return next((index for index, item in enumerate(self.items) if item.name == step), None)

    def written(self) -> Any:
        """Return the data as it is written: an alias is not followed, and `<<` is a key like any other."""
        if self.kind == "mapping":
            data: dict[str | None, Any] = {}
            for item in self.items:
                data.setdefault(item.name, item.value.written())
            return data
        return [item.value.written() for item in self.items] if self.kind == "list" else self.scalar

    def descendants(self) -> "Iterator[Span]":
        yield self
        for item in self.items:
            yield from item.value.descendants()


@dataclass(eq=False)
class Item:
    """An entry of a mapping or an item of a list. Its value follows `mark`, which is past its `:` or `-`."""

    start: int
    mark: int
    value: Span
    key: Span | None = None
    name: str | None = None

    @property
    def end(self) -> int:
        return self.value.end


class Parsed(NamedTuple):
    """Shared by all who parse the same text, and so never changed."""

    root: Span | None
    located: Any
    faults: tuple[Fault, ...]
    """Those that did not stop the parser."""


def parse_anew(text: str, file: str) -> Parsed:
    """Raise a `DefinitionError` if the text is not YAML. One pass gives both spans and data."""
    faults, events = Faults(), list[Any]()
    document = parse_yaml(text, file, faults, events)
    root = None if document is None else _Spans(text, iter(events[3:])).span(events[2])
    return Parsed(root, document, tuple(faults.in_order()))


parse = functools.lru_cache(maxsize=8)(parse_anew)


class _Spans:
    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self.text = text
        self.events = events

    def span(self, event: Any, mark: int = 0) -> Span:
        kind, begin, end = type(event).__name__, event.start_mark.index, event.end_mark.index
        if kind == "AliasEvent":
            return Span("alias", begin, begin, end, scalar=Alias(event.anchor))
        start = self.past(_PROPERTIES, begin) if event.anchor or event.tag else begin
        if kind == "ScalarEvent":
            return self.scalar(event, Span("scalar", begin, min(start, end), end, event.anchor), mark)
        span = Span("mapping" if kind[0] == "M" else "list", begin, start, begin, event.anchor)
        span.is_flow = bool(event.flow_style)
        if kind[0] == "S" and not span.is_flow and not (event.anchor or event.tag):
            # The parser says that a list which is not indented starts after its first dash.
            span.begin = span.end = self.past(_DASH, mark) - 1
        while not type(event := next(self.events)).__name__.endswith("EndEvent"):
            span.items.append(self.item(span, event))
            span.end = span.items[-1].end
        if not span.is_flow:
            span.start = span.items[0].start
        elif event.end_mark.index > event.start_mark.index:
            span.end = event.end_mark.index
        return span

    def item(self, parent: Span, event: Any) -> Item:
        if parent.kind == "mapping":
            key = self.span(event, parent.end)
            mark = self.past(_COLON, key.end)
            name = key.scalar if key.style else getattr(event, "value", "")
            return Item(key.begin, mark, self.span(next(self.events), mark), key, name)
        if parent.is_flow:
            value = self.span(event, parent.end)
            return Item(value.begin, value.begin, value)
        mark = self.past(_DASH, parent.end)
        return Item(mark - 1, mark, self.span(event, mark))

    def scalar(self, event: Any, span: Span, mark: int) -> Span:
        span.style = event.style or None
        if span.style or str(event.tag).endswith(":str"):
            span.scalar = whole_characters(event.value)
        else:
            span.scalar = resolve_scalar(event.value)
        if span.style in ("|", ">"):
            span.end = span.start + len(self.text[span.start : span.end].rstrip())
        elif not (span.style or event.value or event.anchor or event.tag):
            span.begin = span.start = span.end = mark
        elif not span.style and len(event.value) > span.end - span.start:
            # It was split at a comma by mistake, and has been joined again.
            fragments = map(re.escape, re.split(r"\s*[,.]\s*", event.value))
            span.end = max(span.end, self.past(re.compile(r"\s*[,.]\s*".join(fragments)), span.start))
        return span

    def past(self, pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(self.text, position)
        return found.end() if found else position
