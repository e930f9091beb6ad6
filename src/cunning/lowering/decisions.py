"""Lowers the decision form to the typed form."""

import dataclasses
from collections.abc import Callable
from typing import Any

from ..decisions.form import Answer, Attempt, Body, ForEachTarget, Let, Note, Offer, Skip, When, local
from ..expressions import Const
from .form import BOOL, FLOAT, Exit, Value, Variable
from .terms import Terms
from .unit import Report

Emit = Callable[[Any, Value, Terms], object]
"""Writes what becomes of an offer, given its choice and score, or of the answer, with no choice."""

_MAY_BE_NONE = ("raw", "min", "max")
"""These locals are set in no branch, so each is just the value that it was last given."""


def write_statements(
    body: Body, terms: Terms, emit: Emit, about: Any = None, skip: Exit | None = None
) -> None:
    """`about` is the definition whose line an error names, if that is not its owner's."""
    code, by_id = terms.code, terms.unit.blueprint.by_id
    for statement in body:
        match statement:
            case Attempt(owner):
                with code.block(name="skip") as block, terms.attempt(by_id[owner], block.leave, about):
                    names = [n for n in dict.fromkeys(_assigned(statement.body)) if n not in terms.locals]
                    own = {
                        name: Variable(code, BOOL if name == "enabled" else FLOAT, name=name)
                        for name in names
                    }
                    inner = dataclasses.replace(terms, locals=terms.locals | own)
                    write_statements(statement.body, inner, emit, about, block)
            case Let(name, value) if name in _MAY_BE_NONE:
                terms.locals[name] = terms.number_or_none(value).named(name)
            case Let(name, value):
                variable = terms.locals[name]
                assert isinstance(variable, Variable)
                variable.set(terms.truth(value) if variable.type == BOOL else terms.number(value))
            case When(condition, then, otherwise):
                holds = terms.truth(condition)
                for taken, branch in ((holds, then), (~holds, otherwise)):
                    if branch:
                        with code.when(taken):
                            write_statements(branch, terms, emit, about, skip)
            case Skip():
                assert skip is not None
                skip.leave()
            case ForEachTarget(targets):
                for inner in terms.each_target(targets):
                    write_statements(statement.body, inner, emit, about)
            case Offer(score, choice):
                emit(choice, terms.number(score), terms)
            case Answer(value):
                is_score = value == local("total")
                emit(None, terms.number(value) if is_score else terms.truth(value), terms)
            case Note(owner=owner, values={"name": Const(name)}, is_warning=True):
                sentence = f"the consideration {name} is invalid, so the behavior is skipped"
                terms.unit.report(Report(owner, sentence, None))


def _assigned(body: Body) -> list[str]:
    names = []
    for statement in body:
        if isinstance(statement, Let) and statement.name not in _MAY_BE_NONE:
            names.append(statement.name)
        elif isinstance(statement, When):
            names += _assigned(statement.then + statement.otherwise)
    return names
