"""The base of the nodes that only compiled code runs."""

from typing import TYPE_CHECKING

from ...expressions import Term
from ...lowering.form import WORD, Field, Record, Type, Value
from ...lowering.node import Node
from ...model.definition import term_of
from ..cast import Cast, fill

if TYPE_CHECKING:
    from ..terms import CompiledTerms
    from ..unit import CompiledUnit


class CompiledNode(Node):
    unit: "CompiledUnit"
    terms: "CompiledTerms"

    @property
    def cast(self) -> Cast:
        return self.unit.cast

    @property
    def brain(self) -> Value:
        return self.code.this

    def term(self, field: str) -> Term:
        return term_of(getattr(self.definition, field))

    def get(self, field: str, type: Type) -> Value:
        return self.terms.typed(self.term(field), type).named(field)

    def resume(self) -> None:
        """Reach out to the game again, once a whole save has been read."""


def shared_record(cast: Cast, name: str, *fields: Field, **private: Type) -> Record:
    """Return a record that is made when the first node needs it."""
    if (
        record := next((each for each in cast.records if each.name == name and each.doc is None), None)
    ) is None:
        fill(record := cast.record(name), *fields, **private)
    return record


def list_record(cast: Cast, name: str, item: Type, size: int) -> Record:
    items = Field("items", item, size, is_owned=isinstance(item, Record))
    return shared_record(cast, name, Field("count", WORD), items)
