"""The Python back end: compiles a decision to a function of the run that it is made for."""

import ast
import warnings
from collections.abc import Callable
from typing import Any, cast

from .blame import NumberingWriter
from .form import Answer, Attempt, Body, Decision, ForEachTarget, Let, Note, Offer, Skip, Statement, When
from .python_terms import Inputs, TermWriter, attribute, call, load


def compile_decision(
    decision: Decision, inputs: Inputs, *, traced: bool = False, probed: bool = False
) -> Callable[..., Any]:
    """Return the decision as a function. A `traced` one reports its notes, a `probed` one its reads."""
    writer = _StatementWriter(NumberingWriter(inputs, is_probed=probed and decision.is_watched), traced)
    module = writer.module(decision)
    # Python would warn of harmless things in an asset's expressions, such as indexing a number.
    with warnings.catch_warnings(action="ignore"):
        code = compile(module, f"<cunning: {decision.name!r}>", "exec")
    exec(code, writer.terms.namespace)
    return cast(Callable[..., Any], writer.terms.namespace.pop("decide"))


def source_of(decision: Decision, inputs: Inputs) -> str:
    """Return the function that `compile_decision` makes, as text for a person to read."""
    module = _StatementWriter(TermWriter(inputs), traced=False).module(decision)
    return f"# {decision.name!r}\n{ast.unparse(module)}"


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _skips(body: Body) -> bool:
    return any(isinstance(s, Skip) or (isinstance(s, When) and _skips(s.then + s.otherwise)) for s in body)


class _StatementWriter:
    def __init__(self, terms: TermWriter, traced: bool) -> None:
        self.terms = terms
        self.traced = traced

    def module(self, decision: Decision) -> ast.Module:
        body = self.block(decision.body)
        if decision.offers:
            body = [_assign("offers", ast.List([], ast.Load())), *body, ast.Return(load("offers"))]
        shortcuts = [name for name in ("agent", "blackboard") if name in self.terms.shortcuts]
        holders = {"agent": attribute(load("brain"), "owner"), "blackboard": load("brain")}
        body[:0] = [_assign(name, attribute(holders[name], name)) for name in shortcuts]
        if self.terms.shortcuts:
            body.insert(0, _assign("brain", attribute(load("run"), "brain")))
        module = ast.parse("def decide(run): pass")
        function = cast(ast.FunctionDef, module.body[0])
        function.args.args += [ast.arg(name) for name in decision.parameters]
        function.body = body
        return ast.fix_missing_locations(module)

    def block(self, body: Body) -> list[ast.stmt]:
        return [node for statement in body for node in self.statement(statement)] or [ast.Pass()]

    def statement(self, statement: Statement) -> list[ast.stmt]:
        write = self.terms.write
        match statement:
            case Let(name, value):
                return [_assign(name, write(value))]
            case When(condition, then, otherwise):
                return [
                    ast.If(write(condition), self.block(then), self.block(otherwise) if otherwise else [])
                ]
            case Answer(value):
                return [ast.Return(write(value))]
            case Skip():
                return [ast.Break()]
            case Offer(score, choice, target):
                offer = ast.Tuple([write(score), self.terms.constant(choice), write(target)], ast.Load())
                return [ast.Expr(call(attribute(load("offers"), "append"), offer))]
            case Attempt():
                return self.attempt(statement)
            case ForEachTarget():
                return self.for_each_target(statement)
            case Note(kind, owner, values, is_warning) if self.traced or is_warning:
                noted = ast.Dict([ast.Constant(key) for key in values], [write(v) for v in values.values()])
                return [
                    ast.Expr(
                        call(attribute(load("run"), "note"), ast.Constant(kind), ast.Constant(owner), noted)
                    )
                ]
        return []

    def attempt(self, attempt: Attempt) -> list[ast.stmt]:
        outer, self.terms.outward = self.terms.outward, attempt.outward
        body = self.block(attempt.body)
        self.terms.outward = outer
        report = call(attribute(load("run"), "report"), load("error"), ast.Constant(attempt.owner))
        recovery: list[ast.stmt] = self.block(attempt.on_error) if attempt.on_error else [ast.Expr(report)]
        guarded = ast.Try(
            body, [ast.ExceptHandler(self.terms.constant(Exception), "error", recovery)], [], []
        )
        # A loop that runs once gives `Skip` something to break out of.
        return (
            [ast.While(ast.Constant(True), [guarded, ast.Break()], [])] if _skips(attempt.body) else [guarded]
        )

    def for_each_target(self, loop: ForEachTarget) -> list[ast.stmt]:
        targets = self.terms.write(loop.targets)
        self.terms.has_own_target = True
        body = self.block(loop.body)
        self.terms.has_own_target = False
        # The game's functions read the candidate from `ctx.target`, so the run holds it meanwhile.
        each = call(attribute(load("run"), "each_target"), targets)
        return [ast.For(ast.Name("target", ast.Store()), each, body, [])]
