"""Checks an expression's names and types, and lets through only the safe subset of Python."""

import ast
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .arithmetic import number
from .expr import Argument, Expr
from .functions import BUILT_IN_FUNCTIONS
from .names import Names, missing_function
from .parser import ARITHMETIC, COMPARISONS, ExpressionError, parse
from .suggestions import did_you_mean
from .terms import Apply, Compare, Const, Invoke, Read, Source, Term, Type

DEEPEST_EXPRESSION = 100
MOST_TERMS = 2_000

_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_PYTHON_HABITS = {
    **dict.fromkeys(
        ("agent", "self", "ctx"), "declare what you read of the agent under inputs, and name it alone"
    ),
    **dict.fromkeys(("blackboard", "inputs"), "name the entry or the input alone"),
}
_CONTEXT_NAMES = {
    "elapsed": Type.FLOAT,
    "now": Type.FLOAT,
    "dt": Type.FLOAT,
    "target": Type.OBJECT,
    "message": Type.OBJECT,
    "group": Type.OBJECT,
}
_MESSAGE_FIELDS = ("name", "data", "sender", "request", "failed", "flags", "delay")
# These look public, but lead from a generator or a traceback to the interpreter's insides.
_FRAME_ATTRIBUTES = frozenset(
    {"gi_frame", "gi_code", "cr_frame", "cr_code", "ag_frame", "ag_code", "tb_frame"}
    | {"f_back", "f_builtins", "f_code", "f_globals", "f_locals"}
)
_UNKNOWN = Read(Source.LOCAL, "unknown")


def check_expression(
    expr: Expr, names: Names, report: Callable[[str], None], *, is_guard: bool, has_target: bool
) -> Term:
    """Return the typed form of an expression, telling `report` of each fault in it."""
    try:
        return _Checker(names, report, is_guard, has_target).expression(expr)
    except ExpressionError as error:
        report(str(error))
        return _UNKNOWN


def common_type(terms: tuple[Term, ...]) -> Type:
    types = {term.type for term in terms}
    if len(types) == 1:
        return types.pop()
    if all(kind.is_number for kind in types):
        return Type.FLOAT if Type.FLOAT in types else Type.INT
    return Type.OBJECT


@dataclass
class _Checker:
    names: Names
    report: Callable[[str], None]
    is_guard: bool
    has_target: bool
    terms: int = 0
    depth: int = 0
    arguments: Mapping[str, Argument] | None = None

    def expression(self, expr: Expr) -> Term:
        if callable(expr.source):
            return self.invoke(expr.source, self.names.label(expr.source), ())
        if not isinstance(expr.source, str):
            raise ExpressionError("an Expr takes text or a function of ctx")
        outer, self.arguments = self.arguments, expr._arguments
        term = self.term(parse(expr.source, self.names))
        self.arguments = outer
        return term

    def fault(self, sentence: str) -> Term:
        self.report(sentence)
        return _UNKNOWN

    def term(self, node: ast.expr) -> Term:
        self.count()
        self.depth += 1
        if self.depth > DEEPEST_EXPRESSION:
            raise ExpressionError(f"the expression nests deeper than the limit of {DEEPEST_EXPRESSION}")
        term = self.translate(node)
        self.depth -= 1
        return term

    def count(self) -> None:
        self.terms += 1
        if self.terms > MOST_TERMS:
            raise ExpressionError(f"the expression has more than the limit of {MOST_TERMS:,} terms")

    def each(self, nodes: list[ast.expr]) -> tuple[Term, ...]:
        return tuple(self.term(node) for node in nodes)

    def translate(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=None | bool() | str() | float() as value):
                return Const(value)
            case ast.Constant(value=int(value)):
                return Const(number(value))
            case ast.Name(id=name):
                return self.name(name)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Apply("not", (self.term(operand),), Type.BOOL)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self.signed(sign, self.number(self.term(operand), "a sign"))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in ARITHMETIC:
                return self.arithmetic(ARITHMETIC[type(operator)], self.each([left, right]))
            case ast.BinOp(op=ast.BitXor()):
                return self.fault('write "**" for a power, not "^"')
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                return self.fault('write "and" or "or", not "&" or "|"')
            case ast.BoolOp(op=operator, values=values):
                word, operands = "and" if isinstance(operator, ast.And) else "or", self.each(values)
                return Apply(word, operands, common_type(operands))
            case ast.Compare(left=left, ops=operators, comparators=others):
                symbols = tuple(COMPARISONS[type(op)] for op in operators)
                return self.compare(symbols, self.each([left, *others]))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                operands = self.each([test, body, otherwise])
                return Apply("if", operands, common_type(operands[1:]))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return Apply("tuple" if isinstance(node, ast.Tuple) else "list", self.each(items), Type.LIST)
            case ast.Subscript(value=owner, slice=index):
                return self.index(self.each([owner, index]))
            case ast.Attribute(value=owner, attr=name):
                return self.attribute(self.term(owner), name)
            case ast.Call(func=ast.Name(id=name), args=operands_given, keywords=[]):
                return self.call(name, self.each(operands_given))
            case ast.Call():
                return self.fault("only a named function can be called, with positional arguments")
        return self.fault(f"this kind of Python ({type(node).__name__}) is not allowed in an expression")

    def name(self, name: str) -> Term:
        if self.arguments and name in self.arguments:
            self.arguments[name].used = True
            return self.argument(self.arguments[name].value)
        declared = self.names.spellings.get(name, name)
        if declared in self.names.variables:
            return self.names.variables[declared]
        if name.casefold() in _CONSTANTS:
            return Const(_CONSTANTS[name.casefold()])
        if name == "target" and not self.has_target:
            return self.fault('"target" exists only inside a behavior that has for_each')
        if name in _CONTEXT_NAMES:
            return Read(Source.CONTEXT, name, _CONTEXT_NAMES[name])
        if declared in self.names.functions:
            return self.fault(f'"{name}" is a function; call it as {name}(), or declare it under inputs')
        if self.names.is_incomplete:
            return _UNKNOWN
        if name.casefold() in ("yes", "no", "on", "off"):
            return self.fault(f'no input or blackboard entry "{name}"; write true or false')
        if name in _PYTHON_HABITS:
            return self.fault(f'no input or blackboard entry "{name}"; {_PYTHON_HABITS[name]}')
        known = [*(self.arguments or ()), *self.names.variables, *_CONTEXT_NAMES]
        hint = did_you_mean(name, known, "declare it under inputs or blackboard, or quote it if it is text")
        return self.fault(f'no input or blackboard entry "{name}"{hint}')

    def argument(self, value: object) -> Term:
        self.count()
        if isinstance(value, Expr):
            return self.expression(value)
        if isinstance(value, list):
            return Apply("list", tuple(map(self.argument, value)), Type.LIST)
        if isinstance(value, dict):
            halves = (half for pair in value.items() for half in pair)
            return Apply("dict", tuple(map(self.argument, halves)), Type.OBJECT)
        return Const(value)

    def number(self, term: Term, user: str) -> Term:
        if isinstance(term, Apply) and term.operation in ARITHMETIC.values():
            return term
        if term.type is Type.OBJECT:
            return Apply("number", (term,), Type.FLOAT)
        if not term.type.is_number:
            self.report(f"{user} needs a number, but {_describe(term)}")
        return term

    def signed(self, sign: ast.unaryop, operand: Term) -> Term:
        if isinstance(sign, ast.UAdd) or not operand.type.is_number:
            return operand
        if isinstance(operand, Const):
            return Const(-operand.value)
        return Apply("negate", (operand,), Type.FLOAT if operand.type is Type.FLOAT else Type.INT)

    def arithmetic(self, operator: str, given: tuple[Term, ...]) -> Term:
        operands = tuple(self.number(term, f'"{operator}"') for term in given)
        types = {term.type for term in given}
        if not all(kind.is_number for kind in types - {Type.OBJECT}):
            return _UNKNOWN
        # An operand of unknown type may well be whole, so only a known float makes the result one.
        if operator in ("/", "**") or Type.FLOAT in types:
            return Apply(operator, operands, Type.FLOAT)
        return Apply(operator, operands, Type.OBJECT if Type.OBJECT in types else Type.INT)

    def compare(self, operators: tuple[str, ...], operands: tuple[Term, ...]) -> Term:
        for operator, left, right in zip(operators, operands, operands[1:], strict=False):
            if operator in ("is", "is not"):
                if any(isinstance(t, Const) and t.type not in (Type.NONE, Type.BOOL) for t in (left, right)):
                    self.report('write "==" or "!=" to compare with a number or text')
            elif operator in ("in", "not in"):
                if right.type not in (Type.LIST, Type.STR, Type.OBJECT):
                    self.report(f'"{operator}" needs a list or text on its right, but {_describe(right)}')
                elif isinstance(right, Apply) and right.operation in ("tuple", "list"):
                    for item in right.operands:
                        self.check_declared_value(left, item)
            else:
                self.check_comparable(operator, left, right)
        return Compare(operators, operands)

    def check_comparable(self, operator: str, left: Term, right: Term) -> None:
        types = {left.type, right.type}
        is_equality = operator in ("==", "!=")
        if Type.OBJECT in types or (is_equality and Type.NONE in types):
            return
        if len(types) > 1 and not all(kind.is_number for kind in types):
            self.report(f'"{operator}" cannot compare these: {_describe(left)} and {_describe(right)}')
        elif is_equality:
            self.check_declared_value(left, right)
            self.check_declared_value(right, left)

    def check_declared_value(self, name: Term, value: Term) -> None:
        if not (isinstance(name, Read) and name.values and isinstance(value, Const)):
            return
        if value.value is not None and value.value not in name.values:
            known = [str(option) for option in name.values]
            hint = did_you_mean(value.value, known, f"its values are {', '.join(known)}")
            self.report(f'"{name.name}" is never "{value.value}"{hint}')

    def index(self, operands: tuple[Term, ...]) -> Term:
        if operands[0].type not in (Type.LIST, Type.STR, Type.OBJECT):
            return self.fault(f"only a list, text or mapping can be indexed, but {_describe(operands[0])}")
        return Apply("[]", operands, Type.OBJECT)

    def attribute(self, owner: Term, name: str) -> Term:
        if name.startswith("_") or name in _FRAME_ATTRIBUTES:
            return self.fault(f'"{name}" is private, and an expression reads only public attributes')
        if owner.type is not Type.OBJECT:
            return self.fault(f'there is no attribute "{name}": {_describe(owner)}')
        if owner == Read(Source.CONTEXT, "message") and name not in _MESSAGE_FIELDS:
            hint = did_you_mean(name, _MESSAGE_FIELDS, f"its data is read as message.data.{name}")
            return self.fault(f'a message has no "{name}"{hint}')
        return Apply(".", (owner, Const(name)), Type.OBJECT)

    def call(self, name: str, operands: tuple[Term, ...]) -> Term:
        declared = self.names.spellings.get(name, name)
        if declared in self.names.functions:
            return self.invoke(self.names.functions[declared], name, operands)
        function = BUILT_IN_FUNCTIONS.get(name)
        if function is None and self.names.stand_ins:
            return Invoke(missing_function(name), operands, name=name)
        if function is None:
            known = [*self.names.functions, *BUILT_IN_FUNCTIONS]
            return self.fault(f'no function "{name}"{did_you_mean(name, known, "pass it in functions=")}')
        if name == "random" and self.is_guard:
            self.report("a guard cannot call random(); draw the number with set, and test the blackboard")
        if not function.fewest <= len(operands) <= function.most:
            is_short = len(operands) < function.fewest
            word, count = ("at least ", function.fewest) if is_short else ("at most ", function.most)
            wanted = f"{word if function.fewest < function.most else ''}{count}"
            noun = "argument" if count == 1 else "arguments"
            return self.fault(f"{name}() takes {wanted} {noun}, not {len(operands)}")
        gives = function.gives or common_type(operands)
        if function.takes is Type.FLOAT:
            operands = tuple(self.number(term, f"{name}()") for term in operands)
        elif not function.takes.accepts(operands[0].type) or (name == "len" and operands[0].type.is_number):
            self.report(f"{name}() cannot take this: {_describe(operands[0])}")
        return Apply(name, operands, gives)

    def invoke(self, function: Callable[..., object], name: str, operands: tuple[Term, ...]) -> Term:
        try:
            signature = inspect.signature(function)
            signature.bind(None, *operands)
        except ValueError:
            return Invoke(function, operands, name=name)
        except TypeError as error:
            return self.fault(f"{name}() is called with ctx and {len(operands)} more arguments: {error}")
        return Invoke(function, operands, Type.named(signature.return_annotation) or Type.OBJECT, name)


def _describe(term: Term) -> str:
    if isinstance(term, Read):
        return f'"{term.name}" is {term.type.noun}'
    if isinstance(term, Const):
        return f"{term.value!r} is {term.type.noun}"
    return f"the value is {term.type.noun}"
