"""The types of the form. A field, a variable and a list all begin as 0, false, empty or none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

# A crowd's save knows a column by its name and by this spelling of its type.
BOOL, BYTE, SHORT, WORD, LONG, FLOAT = "i1", "i8", "i16", "i32", "i64", "double"
BITS = {BOOL: 1, BYTE: 8, SHORT: 16, WORD: 32, LONG: 64, FLOAT: 64}

TEXT = "text"
THING = "thing"
"""An opaque reference to something of the game's."""
ANY = "any"
"""None, a truth value, a number, text, a thing or a point. Which it is shows only at run time."""
LIST = "list"
"""Values of the type `ANY`, in memory that the game owns."""


def type_with(bits: int) -> str:
    """Return the narrowest whole type that has so many bits."""
    return next(type for type in (BYTE, SHORT, WORD, LONG) if bits <= BITS[type])


class Numbering(str):
    """A whole type whose numbers have names, by which source code calls them. With a `doc` it is public."""

    name: str
    symbols: Mapping[int, str]
    doc: str

    def __new__(cls, type: str, name: str, symbols: Mapping[int, str], doc: str = "") -> "Numbering":
        self = super().__new__(cls, type)
        self.name, self.symbols, self.doc = name, symbols, doc
        return self


@dataclass(eq=False, repr=False)
class Field:
    name: str
    type: "Type"
    count: int = 0
    """Above 0 for an array."""
    is_owned: bool = False
    """Whether a record lies inside its holder, and is not just pointed at."""
    doc: str | None = None
    """Only a field that the game may use has one, if only an empty one."""
    is_verbatim: bool = False
    """Whether the name is an asset's, and keeps its spelling."""
    is_scratch: bool = False
    """Whether it need not outlast a tick. In a crowd it begins each tick at 0."""
    most: int | None = None
    """For one that is used as an index: the most that it can hold."""
    is_read: bool = False
    sources: "set[Field]" = field(default_factory=set)
    """The fields that are read only to write this one."""

    def keep(self) -> None:
        """A field that nothing reads is neither written nor allocated."""
        if not self.is_read:
            self.is_read = True
            for source in self.sources:
                source.keep()


@dataclass(eq=False, repr=False)
class Record:
    """A struct or a class. A value of this type is a reference to one."""

    name: str
    doc: str | None = None
    """Only a record that the game may use has one."""
    base: "Record | None" = None
    is_native: bool = False
    """Whether each language's support code defines it."""
    is_verbatim: bool = False
    fields: dict[str, Field] = field(default_factory=dict)

    def add(self, added: Field) -> Field:
        added.is_read |= added.doc is not None
        return self.fields.setdefault(added.name, added)

    def lineage(self) -> "Iterator[Record]":
        yield self
        if self.base is not None:
            yield from self.base.lineage()

    def __getitem__(self, name: str) -> Field:
        return next(record.fields[name] for record in self.lineage() if name in record.fields)

    def kept_fields(self) -> list[Field]:
        return [each for each in self.fields.values() if each.is_read]


Type: TypeAlias = str | Record
