"""The base of the nodes that only compiled code runs."""

from typing import TYPE_CHECKING

from ...expressions import Term
from ...lowering.form import Type, Value
from ...lowering.node import Node
from ...model.definition import term_of

if TYPE_CHECKING:
    from ..cast import Cast
    from ..terms import CompiledTerms
    from ..unit import CompiledUnit


class CompiledNode(Node):
    unit: "CompiledUnit"
    terms: "CompiledTerms"

    @property
    def cast(self) -> "Cast":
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
