"""The LLVM back end of the decision form."""

import dataclasses
from collections.abc import Callable
from typing import Any

from ...decisions.form import Answer, Attempt, Body, Let, Note, Offer, Skip, When
from ...expressions import Const
from ..llvm.code import Block
from ..llvm.storage import Variable
from ..llvm.values import BOOL, FLOAT, Value
from .terms import Terms
from .unit import Report


def write_statements(
    body: Body, terms: Terms, emit: Callable[[Any, Value], object], attempt: Block | None = None
) -> None:
    """`emit(choice, score)` writes what becomes of an offer, and `emit(None, value)` of the answer."""
    code = terms.unit.code
    for statement in body:
        match statement:
            case Attempt():
                with code.block() as block:
                    names = dict.fromkeys(_assigned(statement.body))
                    own = {name: Variable(code, BOOL if name == "enabled" else FLOAT) for name in names}
                    write_statements(statement.body, dataclasses.replace(terms, locals=own), emit, block)
            case Let(name, value):
                variable = terms.locals[name]
                variable.set(terms.truth(value) if variable.type == BOOL else terms.number(value))
            case When(condition, then, otherwise):
                holds = terms.truth(condition)
                for taken, branch in ((holds, then), (~holds, otherwise)):
                    if branch:
                        with code.when(taken):
                            write_statements(branch, terms, emit, attempt)
            case Skip():
                assert attempt is not None
                attempt.leave()
            case Offer(score, choice):
                emit(choice, terms.number(score))
            case Answer(value):
                emit(None, terms.truth(value))
            case Note(owner=owner, values={"name": Const(name)}, is_warning=True):
                sentence = f"the consideration {name} is invalid, so the behavior is skipped"
                terms.unit.report(Report(owner, sentence, None))


def _assigned(body: Body) -> list[str]:
    names = []
    for statement in body:
        if isinstance(statement, Let):
            names.append(statement.name)
        elif isinstance(statement, When):
            names += _assigned(statement.then + statement.otherwise)
    return names
