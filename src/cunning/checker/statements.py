"""The solver's back end for the statements of the decision form: it follows all branches at once."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..decisions.form import Answer, Attempt, Body, ForEachTarget, Let, Note, Offer, Skip, When
from ..expressions import Term
from .formulas import Truth, both, either, negated
from .terms import Scope, Terms
from .values import Value, value_if


class Offered(NamedTuple):
    condition: Truth
    score: Value
    choice: Any


class Noted(NamedTuple):
    condition: Truth
    note: Note
    locals: Mapping[str, Value]


class Evaluator:
    """Evaluates one decision. One unknown target stands for a whole list of them."""

    def __init__(self, terms: Terms, scope: Scope) -> None:
        self._terms = terms
        self._scope = scope
        self._locals: dict[str, Value] = {}
        self.offers: list[Offered] = []
        self.notes: list[Noted] = []

    def evaluate(self, body: Body, condition: Truth = True) -> Truth:
        """Return the condition under which the end of the statements is reached."""
        for statement in body:
            if condition is False:
                break
            match statement:
                case Let():
                    value, condition = self._value(statement.value, condition)
                    self._locals[statement.name] = dataclasses.replace(value, raises=False)
                case When():
                    condition = self._branch(statement, condition)
                case Attempt():
                    self._scope = dataclasses.replace(self._scope, owner=statement.owner)
                    self.evaluate(statement.body, condition)
                case ForEachTarget():
                    targets, reached = self._value(statement.targets, condition)
                    outer = self._scope
                    self._scope = dataclasses.replace(outer, target=outer.owner)
                    self.evaluate(statement.body, both(reached, targets.is_true))
                    self._scope = outer
                case Offer():
                    score, reached = self._value(statement.score, condition)
                    self.offers.append(Offered(reached, score, statement.choice))
                case Note():
                    self.notes.append(Noted(condition, statement, dict(self._locals)))
                case Skip() | Answer():
                    condition = False
        return condition

    def _value(self, term: Term, condition: Truth) -> tuple[Value, Truth]:
        value = self._terms.value(term, dataclasses.replace(self._scope, locals=self._locals))
        return value, both(condition, negated(value.raises))

    def _branch(self, statement: When, condition: Truth) -> Truth:
        test, condition = self._value(statement.condition, condition)
        truth, before = test.is_true, self._locals
        sides = []
        for body, holds in ((statement.then, truth), (statement.otherwise, negated(truth))):
            self._locals = dict(before)
            entered = both(condition, holds)
            sides.append((entered, self.evaluate(body, entered), self._locals))
        (_, then_ends, then), (_, other_ends, otherwise) = sides
        if then_ends is False or other_ends is False:
            self._locals = otherwise if then_ends is False else then
        else:
            self._locals = {
                name: value_if(truth, then[name], otherwise[name]) for name in then if name in otherwise
            }
        is_straight = all(ends is entered for entered, ends, _ in sides)
        return condition if is_straight else either(then_ends, other_ends)
