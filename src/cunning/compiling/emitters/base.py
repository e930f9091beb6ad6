"""Writes the typed form as source code. A subclass gives a language's spelling, and no rule of a brain's."""

import functools
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from ...lowering.form import (
    ANY,
    BITS,
    BOOL,
    FLOAT,
    LIST,
    TEXT,
    Field,
    Function,
    Hook,
    Numbering,
    Record,
    Type,
    Value,
)
from ...lowering.form import statements as s
from ...lowering.form.pruning import pruned, reached_from
from ...lowering.unit import FAILED, REASON, RUNNING, STATUS, SUCCEEDED
from ...version import VERSION
from ..cast import Cast
from ..driver import Driver
from ..saving import RESTORED
from ..values import KIND
from . import names
from .inlining import kept_values
from .portable import supply_what_is_lacking
from .structure import restructure

ATOM, UNARY, PRODUCT, SUM, ORDER, AND, OR, LOOSE = range(8)
_OPERATORS = {
    "*": PRODUCT,
    "/": PRODUCT,
    "+": SUM,
    "-": SUM,
    **dict.fromkeys(("==", "<", "<=", ">", ">="), ORDER),
}
_NAMES_BY_TYPE: dict[Any, str] = {BOOL: "holds", FLOAT: "number", TEXT: "text", LIST: "items"}
_ON_OPEN_GROUND = {"reachable": "point", "line_of_sight": "true"}
PUBLIC_NUMBERINGS = (STATUS, REASON, RESTORED, KIND)
FEWEST_IN_A_SWITCH = 3
SIGNATURE = "Written by cunning"


class Emitter(ABC):
    reserved: ClassVar[frozenset[str]]
    templates: ClassVar[Mapping[str, str]]
    """By primitive. `{0}` is an operand, and `{a}`, `{b}`... the same in brackets if it needs them."""
    helpers: ClassVar[Mapping[str, str]]
    """Functions that templates call, by name. Only those that are mentioned are written."""
    logic: ClassVar[tuple[str, str, str]] = "&&", "||", "!"
    equality: ClassVar[tuple[str, str]] = "==", "!="
    comment_mark: ClassVar[str] = "//"
    indentation: ClassVar[str] = "    "
    end: ClassVar[str] = ";"
    this: ClassVar[str] = "this"

    def __init__(self, cast: Cast, driver: Driver | None = None) -> None:
        self.cast, self.driver = cast, driver
        self.stem = names.snake(names.words_in(cast.settings.name))
        roots = [*cast.exported, *([] if driver is None else [driver.main, *driver.hooks.values()])]
        for function in reached_from(roots):
            supply_what_is_lacking(function, self.templates)
        for function in pruned(roots):
            restructure(function)
        # That may have dropped the last call of a function.
        self.functions = reached_from(roots)
        self.lines: list[str] = []
        self.depth = 0
        self.names: dict[object, str] = {}
        self.globals = names.Scope(self.reserved | set(self.helpers))
        self.constants: dict[tuple[str, str, int], str] = {}
        self.lists: dict[str, tuple[str, Any]] = {}
        self.owners = {field: record for record in cast.records for field in record.fields.values()}
        self.locals = self.globals
        self.kept: set[Value] = set()
        self.alone: set[Value] = set()
        self.stored: set[Value] = set()
        self.open: list[s.Block | s.Cases] = []
        self.labels: dict[s.Block, str] = {}
        self.give_names()

    # What a language supplies

    @abstractmethod
    def files(self) -> dict[str, str]: ...

    @abstractmethod
    def stubs(self) -> dict[str, str]:
        """Return a file of the game's to start from."""

    @abstractmethod
    def give_names(self) -> None: ...

    @abstractmethod
    def declaration(self, name: str, type: Type, value: str, *, is_fixed: bool) -> str: ...

    @abstractmethod
    def number(self, number: float) -> str: ...

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def conversion(self, value: Value, to: Type) -> str: ...

    @abstractmethod
    def public_constant(self, type: Numbering, number: int) -> str: ...

    def null(self, type: Type) -> str:
        return "null"

    def member(self, holder: Value, name: str, owner: Record | None = None) -> str:
        return f"{self.operand(holder, ATOM)}.{name}"

    def field(self, value: Value) -> str:
        holder, *index = value.operands
        text = self.member(holder, self.names[value.detail], self.owners[value.detail])
        return f"{text}[{self.expression(index[0])}]" if index else text

    def call(self, name: str, this: Value | None, arguments: list[str]) -> str:
        return f"{name if this is None else self.member(this, name)}({', '.join(arguments)})"

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"{condition} ? {then} : {otherwise}"

    def hinted(self, test: str, usually: bool) -> str:
        return test

    # Names

    def name_members(self, public: names.Style, private: names.Style, prefix: str) -> None:
        """For a language with classes. Public names are given first, so that none of them gets a number."""
        self.scopes: dict[Record, names.Scope] = {}
        for record in self.cast.records:
            reserved = self.reserved_for_members() | self.outer_names(record)
            scope = self.scopes[record] = names.Scope(
                reserved, *([self.scopes[record.base]] if record.base else [])
            )
            members: list[Field | Function] = [*record.kept_fields(), *self.methods_of(record)]
            for each in sorted(members, key=naming_order):
                style, is_verbatim = (
                    public if is_public(each) else private,
                    getattr(each, "is_verbatim", False),
                )
                self.names[each] = scope.add(
                    each.name, style, prefix="" if is_public(each) else prefix, is_verbatim=is_verbatim
                )
        for hook in self.cast.hooks.values():
            self.names[hook, "call"] = self.scopes[self.cast.director].add(
                f"call {hook.name}", private, prefix=prefix
            )
        for function in self.methods_of(None):
            self.names[function] = self.globals.add(function.name, private)

    def respelled(self) -> list[tuple[str, str]]:
        """Return the assets' names that a game could not guess, each with its spelling in the code."""
        fields = (each for record in self.cast.records for each in record.kept_fields() if each.is_verbatim)
        pairs = [(each.name, self.names[each]) for each in fields if self.names[each] != each.name]
        styled = [(unit.blueprint.name, self.names[unit.record]) for unit in self.cast.units]
        for key, hook in self.cast.hooks.items():
            styled += [(key.removeprefix("function "), self.names[hook])] * hook.is_required
        pairs += [pair for pair in styled if not names.is_restyled(*pair)]
        return [(name, spelled.replace("@", f"{self.stem}_")) for name, spelled in dict.fromkeys(pairs)]

    def reserved_for_members(self) -> frozenset[str]:
        return self.reserved

    def outer_names(self, record: Record) -> set[str]:
        return set()

    def name_hooks(self, style: names.Style) -> None:
        scope = names.Scope(self.reserved_for_members())
        self.names |= {hook: scope.add(hook.name, style) for hook in self.cast.hooks.values()}

    def methods_of(self, record: Record | None) -> list[Function]:
        return [each for each in self.functions if each.record is record]

    def constant_name(self, text: str) -> str:
        return self.globals.add(text, names.upper)

    def local_name(self, text: str) -> str:
        return self.locals.add(text, names.camel)

    def parameters_of(self, hook: Hook) -> dict[str, Type]:
        self.locals = names.Scope(self.reserved)
        return {self.local_name(name): type for name, type in hook.parameters.items()}

    def parameter_list(self, function: Function, spell: Callable[[str, Type], str]) -> str:
        """Begin a function, and return its parameters with their defaults."""
        self.begin_function(function)
        first_optional = len(function.parameters) - function.optional
        return ", ".join(
            spell(self.names[each], each.type) + f" = {self.zero(each.type)}" * (at >= first_optional)
            for at, each in enumerate(function.parameters)
        )

    def result_of(self, hook: Hook, status: int) -> str:
        """Return what a hook gives when the game does not say: nothing much, or for an action this status."""
        return (
            ""
            if hook.gives is None
            else self.whole(STATUS, status)
            if hook.gives is STATUS
            else self.zero(hook.gives)
        )

    def default_of(self, hook: Hook) -> str:
        return self.result_of(hook, FAILED if hook.is_required else RUNNING)

    def is_own(self, hook: Hook) -> bool:
        """Tell whether it is not a function of the game's, which may have nearly any name."""
        return self.cast.hooks.get(hook.name) is hook

    def can_lack(self, hook: Hook) -> bool:
        """Tell whether a director must check for a required hook. By default, a member is a property."""
        return hook.member is None

    def stub_result_of(self, hook: Hook) -> str:
        """A stub's ground is open, so that a brain does something before the hooks are filled in."""
        if hook.name in _ON_OPEN_GROUND and self.is_own(hook):
            return _ON_OPEN_GROUND[hook.name]
        return self.result_of(hook, SUCCEEDED if hook.is_required else RUNNING)

    def report(self, text: str) -> str:
        return f"{self.names[self.cast.hooks['report_error'], 'call']}(brain, {text})"

    # Lines

    def line(self, *lines: str) -> None:
        self.lines += [self.indentation * self.depth + each if each else "" for each in lines]

    def comment(self, text: str | None) -> None:
        if text:
            self.line(f"{self.comment_mark} {self.comment_text(text)}")

    def comment_text(self, text: str) -> str:
        """A hook or a brain's method that is mentioned, as `forward()`, is spelled as in this language."""

        def respell(found: re.Match[str]) -> str:
            named = self.cast.hooks.get(found[1]) or self.cast.code.functions.get((self.cast.brain, found[1]))
            return f"`{self.names.get(named, found[1])}`"

        return names.comment_text(re.sub(r"`(\w+)\(\)`", respell, text))

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    @contextmanager
    def braces(self, head: str, tail: str = "") -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        with self.indented():
            yield
        self.line(f"}}{tail}")

    def take_lines(self) -> str:
        text, self.lines = "\n".join(self.lines).strip("\n"), []
        return text

    def file(self, *parts: str) -> str:
        files = ", ".join(unit.where(unit.blueprint.root).partition(":")[0] for unit in self.cast.units)
        self.comment(f"{SIGNATURE} {VERSION} from {files}. Do not edit it: change those, and compile again.")
        return "\n\n".join(filter(None, (self.take_lines(), *parts))) + "\n"

    def support_for(self, code: str) -> list[str]:
        """Return the support functions that some code needs, each after those that it calls."""
        needed: list[str] = []
        for name, text in reversed(list(self.helpers.items())):
            if re.search(rf"(?<![\w.]){re.escape(name)}\(", "\n".join([code, *needed])):
                needed.insert(0, text.strip("\n"))
        return needed

    # Statements

    def begin_function(self, function: Function, *outer: names.Scope) -> None:
        self.locals = names.Scope(self.reserved | set(self.helpers), self.globals, *outer)
        self.kept, self.alone, self.stored = kept_values(function.body)
        self.names |= {each: self.local_name(each.name) for each in function.parameters}

    def statements(self, body: s.Body) -> None:
        for statement in body:
            match statement:
                case Value() if statement in self.kept:
                    text = self._worked_out(statement)[0]
                    self.names[statement] = self.local_name(_name_for(statement))
                    self.line(
                        self.declaration(self.names[statement], statement.type, text, is_fixed=True)
                        + self.end
                    )
                case Value() if statement in self.alone:
                    self.line(self._worked_out(statement)[0] + self.end)
                case s.Declare(variable, value):
                    text = self.expression(value)
                    self.names[variable] = self.local_name(variable.name or _name_for(value))
                    self.line(
                        self.declaration(self.names[variable], variable.type, text, is_fixed=False) + self.end
                    )
                    self._note_stored(value, variable)
                case s.Assign(place, value):
                    left, right = self._worked_out(place)[0], self.expression(value)
                    # Compilers warn of assigning a variable to itself.
                    self.line(*[f"{left} = {right}{self.end}"] * (left != right))
                    self._note_stored(value, place.detail)
                case s.When(Value(operation="not", operands=[Value(operation="has hook", detail=hook)])) if (
                    not self.can_lack(hook)
                ):
                    pass
                case s.When(condition, then, otherwise, usually):
                    test = self.expression(condition) if then else self._negation(condition)[0]
                    test = test if usually is None else self.hinted(test, usually == bool(then))
                    self.branches([(test, then or otherwise)], otherwise if then else [])
                case s.Cases():
                    self.cases(statement)
                case s.Block():
                    self.open.append(statement)
                    self.block(statement)
                    self.open.pop()
                case s.Leave(block):
                    self.leave(block)
                case s.Return(value):
                    self.line(f"return{'' if value is None else ' ' + self.expression(value)}{self.end}")
                case s.Comment(text):
                    self.comment(text)

    def _note_stored(self, value: Value, variable: object) -> None:
        if value in self.stored and value not in self.kept:
            self.kept.add(value)
            self.names[value] = self.names[variable]

    def branches(self, tests: list[tuple[str, s.Body]], otherwise: s.Body) -> None:
        heads = [f"{'} else ' if at else ''}if ({test}) {{" for at, (test, _) in enumerate(tests)]
        for head, body in zip([*heads, "} else {"], [*(body for _, body in tests), otherwise], strict=True):
            if body or head in heads:
                self.line(head)
                with self.indented():
                    self.statements(body)
        self.line("}")

    def ranges_of(self, statement: s.Cases) -> list[tuple[str, s.Body]]:
        value, (both, _, _) = self.operand(statement.value, SUM), self.logic
        name = functools.partial(self.whole, statement.value.type)
        return [
            (
                f"{value} {self.equality[0]} {name(low)}"
                if low == high
                else f"{value} >= {name(low)} {both} {value} <= {name(high)}",
                body,
            )
            for low, high, body in statement.cases
            if body
        ]

    def cases(self, statement: s.Cases) -> None:
        cases = [case for case in statement.cases if case[2]]
        if len(cases) < FEWEST_IN_A_SWITCH:
            self.branches(self.ranges_of(statement), [])
            return
        self.open.append(statement)
        with self.braces(f"switch ({self.expression(statement.value)})"):
            for low, high, body in cases:
                *first, last = (f"case {self.whole(statement.value.type, n)}:" for n in range(low, high + 1))
                self.line(*first)
                with self.braces(last):
                    self.statements(body)
                    if not isinstance(body[-1], s.Leave | s.Return):
                        self.line("break;")
        self.open.pop()

    def label_of(self, block: s.Block) -> str:
        if block not in self.labels:
            self.labels[block] = self.local_name(f"after {block.name or 'block'}")
        return self.labels[block]

    def block(self, block: s.Block) -> None:
        with self.braces("while (true)" if block.is_loop else ""):
            self.statements(block.body)
        if block in self.labels:
            self.line(f"{self.labels[block]}:;")

    def is_innermost_loop(self, block: s.Block) -> bool:
        breakable = [each for each in self.open if isinstance(each, s.Cases) or each.is_loop]
        return breakable[-1:] == [block]

    def leave(self, block: s.Block) -> None:
        self.line("break;" if self.is_innermost_loop(block) else f"goto {self.label_of(block)};")

    # Expressions

    def expression(self, value: Value) -> str:
        return self._written(value)[0]

    def operand(self, value: Value, loosest: int) -> str:
        text, binding = self._written(value)
        return text if binding <= loosest else f"({text})"

    def _written(self, value: Value) -> tuple[str, int]:
        return (
            (self.names[value], ATOM)
            if value in self.kept or value.operation == "parameter"
            else self._worked_out(value)
        )

    def whole(self, type: Type, number: int) -> str:
        if isinstance(type, Numbering) and type.doc:
            return self.public_constant(type, number)
        if not isinstance(type, Numbering) or number not in type.symbols:
            return str(number)
        key = type.name, type.symbols[number], number
        if key not in self.constants:
            self.constants[key] = self.constant_name(f"{type.name} {type.symbols[number]}")
        return self.constants[key]

    def zero(self, type: Type) -> str:
        return self.expression(self.cast.code.constant(type, None))

    def item(self, data: Any) -> str:
        """Spell one item of a list that is written out."""
        code = self.cast.code
        if data is None:
            return self.null(ANY)
        parts = data if isinstance(data, tuple) else (data,)
        type = BOOL if isinstance(data, bool) else TEXT if isinstance(data, str) else FLOAT
        operation = f"point{len(parts)}" if isinstance(data, tuple) else "box"
        return self.expression(
            Value(code, ANY, operation, tuple(code.constant(type, each) for each in parts))
        )

    def _constant(self, value: Value) -> str:
        if value.type == BOOL:
            return "true" if value.constant else "false"
        return self.number(value.constant) if value.type == FLOAT else self.whole(value.type, value.constant)

    def _worked_out(self, value: Value) -> tuple[str, int]:
        operation, operands = value.operation, value.operands
        match operation:
            case "constant":
                text = self._constant(value)
                return text, UNARY if text.startswith("-") else ATOM
            case "null" | "literal" if value.type == TEXT:
                return self.text(value.detail or ""), ATOM
            case "null":
                return self.null(value.type), ATOM
            case "literal":
                if (key := ascii(value.detail)) not in self.lists:
                    self.lists[key] = self.constant_name(f"list {len(self.lists) + 1}"), value.detail
                return self.list_named(self.lists[key][0]), ATOM
            case "this":
                return self.this, ATOM
            case "variable":
                return self.names[value.detail], ATOM
            case "field":
                return self.field(value), ATOM
            case "alias":
                return self._written(operands[0])
            case "convert":
                return self.conversion(operands[0], value.type), UNARY
            case "call" | "hook":
                has_this = operation == "hook" or value.detail.this is not None
                name = self.names[(value.detail, "call") if operation == "hook" else value.detail]
                arguments = [self.expression(each) for each in operands[has_this:]]
                return self.call(name, operands[0] if has_this else None, arguments), ATOM
            case "new":
                return self.new(value.detail, [self.expression(each) for each in operands]), UNARY
            case "hook missing":
                return self.text(f"the game has no {self.names[value.detail]}, which its brains need"), ATOM
            case "not":
                return self._negation(operands[0])
            case "negate":
                return f"-{self.operand(operands[0], ATOM)}", UNARY
            case "select":
                return self.select(*(self.operand(each, OR) for each in operands)), LOOSE
        return self._from_template(value) or self._binary(value, operation)

    def list_named(self, name: str) -> str:
        return name

    def new(self, record: Record, arguments: list[str]) -> str:
        return f"new {self.names[record]}({', '.join(arguments)})"

    def _from_template(self, value: Value) -> tuple[str, int] | None:
        operands, operation = value.operands, value.operation
        if operation == "==" and operands[0] is operands[1] and operands[0].type == FLOAT:
            operation = "is a number"
        about = value.type if operation == "unbox" else operands[0].type if operands else ""
        template = self.templates.get(f"{operation} {about}") if isinstance(about, str) else None
        if operation == "/" and operands[1].constant:
            return None
        if (template := template or self.templates.get(operation)) is None:
            return None
        wrapped = {letter: self.operand(each, ATOM) for letter, each in zip("abc", operands, strict=False)}
        hook = self.names.get(value.detail, "") if isinstance(value.detail, Hook) else ""
        text = template.format(*map(self.expression, operands), **wrapped, hook=hook)
        return text, UNARY if text.startswith("!") else ATOM

    def _binary(self, value: Value, symbol: str) -> tuple[str, int]:
        left, right = value.operands
        if left.type == BOOL and symbol in ("&", "|"):
            binding = AND if symbol == "&" else OR
            # Compilers ask for brackets around an `and` inside an `or`.
            sides = (
                self.operand(each, binding if each.operation == symbol else ORDER) for each in (left, right)
            )
            return f" {self.logic[symbol == '|']} ".join(sides), binding
        symbol = "!=" if symbol == "^" else symbol
        if symbol not in (*_OPERATORS, "!="):
            assert symbol in ("&", "|", "<<", ">>"), symbol
            return f"{self.operand(left, ATOM)} {symbol} {self.operand(right, UNARY)}", LOOSE
        binding = _OPERATORS.get(symbol, ORDER)
        spelled = {"==": self.equality[0], "!=": self.equality[1]}.get(symbol, symbol)
        loosest = ATOM if left.type == BOOL else min(binding, SUM)
        return (
            f"{self.operand(left, loosest)} {spelled} {self.operand(right, min(loosest, binding - 1))}",
            binding,
        )

    def _negation(self, value: Value) -> tuple[str, int]:
        if value not in self.kept:
            if value.operation == "not":
                return self._written(value.operands[0])
            if value.operation == "==" and self._from_template(value) is None:
                return self._binary(value, "!=")
        return f"{self.logic[2]}{self.operand(value, ATOM)}", UNARY if self.logic[2] == "!" else ORDER


def is_public(member: Field | Function | Record) -> bool:
    return member.is_public if isinstance(member, Function) else member.doc is not None


def naming_order(member: Field | Function) -> tuple[bool, bool]:
    """Of two names that come out the same, the first keeps it, and the second gets a number."""
    is_respelled = isinstance(member, Field) and member.is_verbatim and not names.is_usable(member.name)
    return not is_public(member), is_respelled


def is_whole(type: Type) -> bool:
    return type in BITS and type not in (BOOL, FLOAT)


def escaped(text: str) -> str:
    """Quote text as JavaScript and C# do, in ASCII."""
    return json.dumps(text).replace("<", "\\u003c").replace("\x7f", "\\u007f")


def _name_for(value: Value) -> str:
    if value.name:
        return value.name
    if value.operation == "field":
        return " ".join(names.words_in(value.detail.name)[-2:])
    if isinstance(value.type, Record) or (isinstance(value.type, Numbering) and value.type.doc):
        return value.type.name
    return _NAMES_BY_TYPE.get(value.type, "value")
