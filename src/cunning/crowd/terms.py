"""The values that a crowd's expressions have besides numbers: text from a known list."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..expressions import Read, Source, Term, Type
from ..lowering.form import BOOL, FLOAT, LONG, WORD, Column, Value, Variable
from ..lowering.terms import ORDERS, NotCoveredError, Result, Terms, draws
from ..model.definition import term_of

if TYPE_CHECKING:
    from .unit import CrowdUnit


@dataclass(frozen=True)
class Text:
    index: Value
    options: tuple[str, ...]

    def among(self, options: tuple[str, ...]) -> Value:
        """Return its index in a list that has all of its own options."""
        if options[: len(self.options)] == self.options:
            return self.index.to(WORD)
        found = self.index.code.constant(WORD, options.index(self.options[0]))
        for index, option in enumerate(self.options[1:], 1):
            found = self.index.equals(index).select(options.index(option), found)
        return found

    def equals(self, option: str) -> Value:
        if option in self.options:
            return self.index.equals(self.options.index(option))
        return self.index.code.constant(BOOL, False)


def _as_value(result: Result) -> Value:
    if not isinstance(result, Value):
        raise NotCoveredError(f"use {'none' if result is None else 'text'} where there may be a number")
    return result


class CrowdTerms(Terms):
    unit: "CrowdUnit"

    def constant(self, value: Any) -> Result:
        if not isinstance(value, str):
            raise NotCoveredError(f"work with {Type.of(value).noun}")
        return Text(self.code.constant(WORD, 0), (value,))

    def variable(self, term: Read) -> Result:
        name = term.name
        if term.source is Source.CONTEXT:
            if name != "dt":
                raise NotCoveredError(f'read "{name}"')
            return self.code.compute(FLOAT, "dt")
        value, declared = self.column_of(name).get(), self.unit.declared[name]
        if getattr(declared, "every", None):
            raise NotCoveredError(
                f'cache the input "{name}"; remove its "every", and fill its array less often'
            )
        if term.type is Type.STR:
            return Text(value, tuple(declared.values))
        return value.apply("signed") if value.type == LONG else value

    def column_of(self, name: str) -> Column:
        if name in self.unit.variables:
            return self.unit.variables[name]
        kind = self.unit.declared[name]._known_type if name in self.unit.declared else Type.OBJECT
        if kind is Type.STR and not self.unit.declared[name].values:
            raise NotCoveredError(f'use the text "{name}" unless its "values" are declared')
        why = "may be none" if kind.is_number or kind is Type.STR else f"is {kind.noun}"
        raise NotCoveredError(f'use "{name}", which {why}, except as an argument of an action')

    def store(self, key: str, written: object) -> None:
        column, value, declared = self.column_of(key), self.write(term_of(written)), self.unit.declared[key]
        if not declared._known_type.is_number:
            if not isinstance(value, Text) or not set(value.options) <= set(declared.values):
                raise NotCoveredError(f'set "{key}" to what may not be one of its values')
            column.set(value.among(tuple(declared.values)))
        elif not isinstance(value, Value):
            raise NotCoveredError(f'set "{key}" to {"none" if value is None else "text"}')
        elif column.type == BOOL:
            column.set(self.as_truth(value))
        else:
            column.set(self.whole(value.to(FLOAT), key) if column.type == LONG else value.to(FLOAT))

    def tick_number(self) -> Value:
        return self.code.compute(FLOAT, "tick") + self.unit.phase.get()

    def offset(self) -> Value:
        return self.code.compute(LONG, "index").apply("signed")

    def as_number(self, result: Result, term: Term | None = None) -> Value:
        return _as_value(result).to(FLOAT)

    def as_truth(self, result: Result) -> Value:
        if isinstance(result, Value):
            return result if result.type == BOOL else result.differs(0)
        return ~result.equals("") if isinstance(result, Text) else self.code.constant(BOOL, False)

    def compare(self, left: Result, symbol: str, right: Result) -> Value:
        if symbol not in ORDERS and (left is None or type(left) is not type(right)):
            return self.code.constant(BOOL, left is right)
        if not (isinstance(left, Text) and isinstance(right, Text)) or symbol == "is":
            raise NotCoveredError("use text where there may be a number")
        if symbol == "==" and len(right.options) == 1:
            return left.equals(right.options[0])
        options = tuple(sorted({*left.options, *right.options}))
        first, second = left.among(options), right.among(options)
        return ORDERS[symbol](first, second) if symbol in ORDERS else first.equals(second)

    def choose(self, condition: Value, then: Term, otherwise: Term | Result, whole: Term) -> Result:
        one = self._if(condition, then)
        other = self._if(~condition, otherwise) if isinstance(otherwise, Term) else otherwise
        if isinstance(one, Text) and isinstance(other, Text):
            options = tuple(dict.fromkeys((*one.options, *other.options)))
            return Text(condition.select(one.among(options), other.among(options)), options)
        first, second = _as_value(one), _as_value(other)
        type = first.type if first.type == second.type else FLOAT
        return condition.select(first.to(type), second.to(type))

    def _if(self, is_needed: Value, term: Term) -> Result:
        if not draws(term):
            return self.write(term)
        kept: dict[Any, Variable] = {type: Variable(self.code, type) for type in (BOOL, FLOAT, WORD)}
        with self.code.when(is_needed):
            result = self.write(term)
            value = result.index.to(WORD) if isinstance(result, Text) else _as_value(result)
            kept[value.type].set(value)
        value = kept[value.type].get()
        return Text(value, result.options) if isinstance(result, Text) else value
