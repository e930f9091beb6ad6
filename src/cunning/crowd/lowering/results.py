"""What an expression can come to: a truth value, a float, text from a known list, or none."""

from dataclasses import dataclass
from typing import TypeAlias

from ...rules.done import Outcome
from ..llvm.values import BOOL, FLOAT, WORD, Value


class NotCoveredError(Exception):
    """An expression asks for something that a crowd does not have. The message says what."""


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


Result: TypeAlias = Value | Text | Outcome | None


def as_value(result: Result) -> Value:
    if not isinstance(result, Value):
        raise NotCoveredError(f"use {'none' if result is None else 'text'} where there may be a number")
    return result


def choose(condition: Value, then: Result, otherwise: Result) -> Result:
    if isinstance(then, Text) and isinstance(otherwise, Text):
        options = tuple(dict.fromkeys((*then.options, *otherwise.options)))
        return Text(condition.select(then.among(options), otherwise.among(options)), options)
    first, second = as_value(then), as_value(otherwise)
    type = first.type if first.type == second.type else FLOAT
    return condition.select(first.to(type), second.to(type))
