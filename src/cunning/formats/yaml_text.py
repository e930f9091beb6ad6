"""Parses YAML into plain data that knows its lines and columns."""

import math
import re
import sys
from dataclasses import dataclass, field
from typing import Any

from ..model.faults import DefinitionError, Faults, Place
from ..model.located import LocatedList, LocatedMapping, numeral
from .yaml_typos import explain, rejoined

DEEPEST_INDENTATION = 400
MOST_MERGED_KEYS = 300_000
TOO_DEEP = f"this nests deeper than the limit of {DEEPEST_INDENTATION} levels"

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"[-+]?[0-9][0-9_]{0,300}")
_HEXADECIMAL_OR_OCTAL = re.compile(r"0x[0-9a-fA-F]{1,300}|0o[0-7]{1,300}")
_FRACTION = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.inf|\.nan", re.IGNORECASE)
_STANDARD_TAG = "tag:yaml.org,2002:"
_MERGE = object()
_NO_KEY = object()


def parse_yaml(source: str | bytes, file: str, faults: Faults, events: list[Any] | None = None) -> Any:
    """Read one document by YAML 1.2, where `on` and `no` are text. Aliases share what they name.

    The parser's events are added to `events`, if that is given.
    """
    from ruamel.yaml import YAML, error, reader, scanner

    class Scanner(scanner.Scanner):
        """It reads far ahead of the builder, and slows down with each bracket that is open."""

        def fetch_flow_collection_start(self, *arguments: Any, **keywords: Any) -> None:
            if self.flow_level >= DEEPEST_INDENTATION:
                raise faults.refusal(Place(file, self.reader.line + 1, self.reader.column + 1), TOO_DEEP)
            super().fetch_flow_collection_start(*arguments, **keywords)

    builder, yaml = Builder(file, faults), YAML(typ="safe", pure=True)
    yaml.Scanner = Scanner
    try:
        for event in rejoined(yaml.parse(source), file, faults):
            builder.take(event)
            if events is not None:
                events.append(event)
    except error.MarkedYAMLError as problem:
        raise faults.refusal(*explain(problem, file)) from None
    except reader.ReaderError as problem:
        line = source[: problem.position].count("\n" if isinstance(source, str) else b"\n") + 1  # type: ignore[arg-type]
        cause = "holds a control character" if problem.encoding == "unicode" else "is not UTF-8"
        raise faults.refusal(
            Place(file, line, 1), f"this file {cause}; save it as plain UTF-8 text"
        ) from None
    except DefinitionError:
        raise
    except (AssertionError, ValueError, OverflowError) as problem:
        # ruamel.yaml raises these for an unknown %YAML version, and for an escape past Unicode's range.
        raise faults.refusal(Place(file, 1, 1), f"this is not valid YAML: {problem}") from None
    return builder.document


def parse_value(text: str, file: str) -> Any:
    """Read a value that a user typed, or raise a `DefinitionError`."""
    value = parse_yaml(text, file, faults := Faults())
    faults.raise_any()
    return value


@dataclass
class _Open:
    """A list or mapping whose end has not been reached."""

    container: LocatedList | LocatedMapping
    place: Place
    anchor: str | None
    key: Any = _NO_KEY
    key_place: Place = field(default=Place(""))
    merged: set[Any] = field(default_factory=set)


class Builder:
    def __init__(self, file: str, faults: Faults) -> None:
        self.file = file
        self.faults = faults
        self.open: list[_Open] = []
        self.anchors: dict[str, Any] = {}
        self.merged_keys = 0
        self.document: Any = None

    def take(self, event: Any) -> None:
        kind = type(event).__name__
        place = Place(self.file, event.start_mark.line + 1, event.start_mark.column + 1)
        if kind == "ScalarEvent":
            self.add(self.scalar(event, place), place, event.anchor)
        elif kind == "AliasEvent":
            if event.anchor not in self.anchors:
                raise self.faults.refusal(place, f'no anchor "&{event.anchor}" ends before this alias')
            self.add(self.anchors[event.anchor], place, None)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            if event.tag not in (None, f"{_STANDARD_TAG}map", f"{_STANDARD_TAG}seq"):
                self.faults.add(place, f"an asset is plain data, and cannot have the tag {event.tag}")
            self.begin(LocatedMapping() if kind[0] == "M" else LocatedList(), place, event.anchor)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            self.end()

    def begin(self, container: LocatedList | LocatedMapping, place: Place, anchor: str | None) -> None:
        if len(self.open) >= DEEPEST_INDENTATION:
            raise self.faults.refusal(place, TOO_DEEP)
        self.open.append(_Open(container, place, anchor))

    def end(self) -> None:
        closed = self.open.pop()
        self.add(closed.container, closed.place, closed.anchor)

    def scalar(self, event: Any, place: Place) -> Any:
        text, tag = event.value, event.tag
        if tag is not None and not tag.startswith(_STANDARD_TAG):
            meant = f"not {tag[1:]} {text}".replace("  ", " ").strip()
            self.faults.add(place, f'YAML reads "{tag}" as a tag; write "{meant}"')
            return True
        if tag is not None and tag.removeprefix(_STANDARD_TAG) not in ("str", "int", "float", "bool", "null"):
            self.faults.add(place, f"an asset is plain data, and cannot have the tag {tag}")
        if event.style or tag == f"{_STANDARD_TAG}str":
            return whole_characters(text)
        if text.startswith(("\u00a0", "\u3000")):
            raise self.faults.refusal(
                place, "this is indented with a no-break or wide space; use plain spaces"
            )
        top = self.open[-1] if self.open else None
        if top is not None and isinstance(top.container, LocatedMapping) and top.key is _NO_KEY:
            return (
                _MERGE if text == "<<" else int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text
            )
        return resolve_scalar(text)

    def add(self, value: Any, place: Place, anchor: str | None) -> None:
        if anchor is not None:
            self.anchors[anchor] = value
        if not self.open:
            if self.document is not None and value is not None:
                raise self.faults.refusal(
                    place, 'this file must be one YAML document, but "---" begins another here'
                )
            self.document = self.document if value is None else value
            return
        top = self.open[-1]
        if isinstance(top.container, LocatedList):
            top.container.put(value, place)
        elif top.key is _NO_KEY:
            if isinstance(value, list | dict):
                raise self.faults.refusal(
                    place, "a key must be a name, not a list or a mapping; check the brackets"
                )
            top.key, top.key_place = value, place
        else:
            self.put(top, top.container, value, top.key_place if value is None else place)
            top.key = _NO_KEY

    def put(self, top: _Open, mapping: LocatedMapping, value: Any, place: Place) -> None:
        if top.key is _MERGE:
            self.merge(top, mapping, value, place)
        elif top.key in mapping and top.key not in top.merged:
            first = mapping.key_places[top.key].line
            self.faults.add(
                top.key_place, f'duplicate key "{top.key}", first on line {first}; remove or rename one'
            )
        else:
            mapping.put(top.key, value, top.key_place, place)
            top.merged.discard(top.key)

    def merge(self, top: _Open, mapping: LocatedMapping, value: Any, place: Place) -> None:
        for source in value if isinstance(value, list) else [value]:
            if not isinstance(source, LocatedMapping):
                self.faults.add(place, '"<<" merges mappings, as in "<<: *defaults"')
                return
            self.merged_keys += len(source)
            if self.merged_keys > MOST_MERGED_KEYS:
                raise self.faults.refusal(
                    place, f'"<<" copies more than the limit of {MOST_MERGED_KEYS:,} keys'
                )
            added = [key for key in source if key not in mapping]
            top.merged |= set(added)
            for key in added:
                mapping.take(key, source)


def whole_characters(text: str) -> str:
    """JSON writes a character past U+FFFF as two escapes, and one of those alone cannot be printed."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def resolve_scalar(text: str) -> Any:
    if text.lower() in _WORDS and text in (text.lower(), text.upper(), text.title()):
        return _WORDS[text.lower()]
    if _WHOLE.fullmatch(text):
        return numeral(int(text.replace("_", "")), text)
    if _HEXADECIMAL_OR_OCTAL.fullmatch(text):
        number = int(text, 0)
        return numeral(number if number <= sys.float_info.max else math.inf, text)
    if _FRACTION.fullmatch(text):
        return numeral(float(text), text)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


def not_finite_text(number: float) -> str:
    return str(number).replace("inf", ".inf").replace("nan", ".nan")
