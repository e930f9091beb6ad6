"""GDScript, in the subset that Godot 3 and 4 share. It names no class of the engine's."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager

from ...lowering.form import (
    BOOL,
    FLOAT,
    LIST,
    TEXT,
    THING,
    Field,
    Function,
    Hook,
    Numbering,
    Record,
    Type,
    Value,
)
from ...lowering.form import statements as s
from ...lowering.unit import STATUS
from ..values import BUFFER, RNG
from . import names, support
from .base import ATOM, PUBLIC_NUMBERINGS, Emitter, is_public, is_whole
from .structure import leaves_of

_BUILT_IN = ("sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "ceil")
_TAKEN_AS: dict[Type, str] = {FLOAT: "as_number", TEXT: "as_text", BOOL: "as_truth"}
_MOST_EXACT_DIGITS = 9


class GDScript(Emitter):
    reserved = support.words("gdscript")
    helpers = support.functions("gdscript")
    logic = "and", "or", "not "
    comment_mark = "#"
    indentation = "\t"
    end = ""
    this = "self"
    templates = {
        **{name: f"{name}({{0}})" for name in _BUILT_IN},
        **{
            name: f"Support.{name}_of({{0}})"
            for name in ("asin", "acos", "trunc", "kind", "x", "y", "z", "length")
        },
        **{name: f"{name}({{0}}, {{1}})" for name in ("atan2", "pow", "fmod")},
        "fabs": "abs({0})",
        "/": "Support.divide({0}, {1})",
        "copysign": "Support.copy_sign({0}, {1})",
        "remainder": "({a} % {b})",
        "saturate": "Support.saturate({0})",
        "is a number": "(not is_nan({0}))",
        "box": "{a}",
        "unbox": "{a}",
        f"unbox {FLOAT}": "Support.number_in({0})",
        "point2": "Point.new({0}, {1})",
        "point3": "Point.new({0}, {1}, {2})",
        f"== {THING}": "Support.is_same_thing({0}, {1})",
        "starts with": "{a}.begins_with({1})",
        "code at": "Support.code_at({0}, {1})",
        "item": "{a}[{1}]",
        "keep": "{b}",
        "seed": "{a}.state = {1}",
        "random": "{a}.share()",
        "below": "{a}.below({1})",
        "high half": "({a}.shifted({a}.state, 32) * 1.0)",
        "low half": "(({a}.state & 4294967295) * 1.0)",
        "set halves": "{a}.set_halves({1}, {2})",
        "append": "{a}.text += {1}",
        "append unit": "{a}.text += {b}[{2}]",
        "clear": '{a}.text = ""',
        "text in": "{a}.text",
        "is full": "false",
        "take game": "{a}._game = {1}",
        "has hook": '{a}._game.has_method("{hook}")',
        "read line": "{a}.read_line()",
        "write line": "{a}.write_line({1})",
        "new list": "[]",
        "set item": "{a}.append({2})",
    }

    def give_names(self) -> None:
        for record in self.cast.records:
            # Godot refuses an inner class that has the name of one of its own, or of a game's `class_name`.
            name = f"{record.name} brain" if record.base else record.name
            self.names[record] = self.globals.add(name if is_public(record) else f"own {name}", names.pascal)
        self.name_members(names.snake, names.snake, "_")
        self.name_hooks(names.snake)
        self.flags: dict[s.Block, str] = {}

    def outer_names(self, record: Record) -> set[str]:
        return {self.names[each] for each in self.cast.records}

    def local_name(self, text: str) -> str:
        # Godot warns of a name that hides a member.
        is_taken = any(names.snake(names.words_in(text)) in scope for scope in self.hidden)
        return self.locals.add(f"its {text}" if is_taken else text, names.snake)

    def begin_function(self, function: Function, *outer: names.Scope) -> None:
        self.hidden = [] if function.record is None else [self.scopes[function.record]]
        super().begin_function(function, *self.hidden)

    def parameters_of(self, hook: Hook) -> dict[str, Type]:
        self.hidden = []
        return super().parameters_of(hook)

    def public_constant(self, type: Numbering, number: int) -> str:
        name = names.upper(names.words_in(type.symbols[number]))
        return name if type is STATUS else f"{names.pascal(names.words_in(type.name))}.{name}"

    def typed(self, name: str, type: Type) -> str:
        known: dict[Type, str] = {BOOL: "bool", FLOAT: "float", TEXT: "String"}
        return f"{name}: int" if is_whole(type) else f"{name}: {known[type]}" if type in known else name

    def declaration(self, name: str, type: Type, value: str, *, is_fixed: bool) -> str:
        return f"var {self.typed(name, type)} = {value}"

    def number(self, number: float) -> str:
        """Godot reads long decimals wrongly, so those are written as a whole number and a power of two."""
        text = repr(number)
        if not math.isfinite(number):
            return text.upper()
        if text == "-0.0":
            return "Support.copy_sign(0.0, -1.0)"
        if (
            "e" not in text
            and len(text.strip("-0.").replace(".", "")) <= _MOST_EXACT_DIGITS
            and abs(number) < 1e9
        ):
            return text
        fraction, power = math.frexp(number)
        return f"Support.scaled({int(fraction * 2**53)}, {power - 53})"

    def text(self, text: str) -> str:
        # Only Godot 4 can escape a character past U+FFFF, so those stand as they are.
        return '"' + "".join(each if ord(each) > 0xFFFF else json.dumps(each)[1:-1] for each in text) + '"'

    def null(self, type: Type) -> str:
        return "[]" if type == LIST else "null"

    def conversion(self, value: Value, to: Type) -> str:
        text = self.operand(value, ATOM)
        if to == FLOAT:
            # In Godot 3, `float()` keeps only 32 bits.
            return f"(1.0 if {text} else 0.0)" if value.type == BOOL else f"({text} * 1.0)"
        return f"int({self.expression(value)})" if is_whole(to) and not is_whole(value.type) else text

    def member(self, holder: Value, name: str, owner: Record | None = None) -> str:
        return name if self.expression(holder) == "self" else super().member(holder, name)

    def call(self, name: str, this: Value | None, arguments: list[str]) -> str:
        is_downcast = this is not None and this.operation != "this" and getattr(this.type, "base", None)
        if this is not None and is_downcast and self.expression(this) == "self":
            # Godot refuses to name a method that only a subclass has.
            return f"call({', '.join([self.text(name), *arguments])})"
        return super().call(f"Support.{name}" if this is None else name, this, arguments)

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"{then} if {condition} else {otherwise}"

    def list_named(self, name: str) -> str:
        return f"Support.{name.lower()}()"

    def new(self, record: Record, arguments: list[str]) -> str:
        return f"{self.names[record]}.new({', '.join(arguments)})"

    @contextmanager
    def braces(self, head: str, tail: str = "") -> Iterator[None]:
        self.line(f"{head}:")
        first = len(self.lines)
        with self.indented():
            yield
            if all(not each.strip() or each.strip().startswith("#") for each in self.lines[first:]):
                self.line("pass")

    def branches(self, tests: list[tuple[str, s.Body]], otherwise: s.Body) -> None:
        heads = [(f"{'elif' if at else 'if'} {test}", body) for at, (test, body) in enumerate(tests)]
        for head, body in [*heads, *[("else", otherwise)] * bool(otherwise)]:
            with self.braces(head):
                self.statements(body)

    def cases(self, statement: s.Cases) -> None:
        self.branches(self.ranges_of(statement), [])

    def block(self, block: s.Block) -> None:
        """There is no `goto`, so a block is a loop, and leaving an outer one raises a flag."""
        inner = [each for each in s.walk(block.body) if isinstance(each, s.Block)]
        if any(leaves_of(block, each.body) for each in inner):
            self.flags[block] = self.local_name(f"has left {block.name or 'block'}")
            self.line(f"var {self.flags[block]}: bool = false")
        with self.braces("while true"):
            self.statements(block.body)
            self.line(*["break"] * (not block.is_loop and not isinstance(block.body[-1], s.Leave | s.Return)))
        left = [
            self.flags[each]
            for each in self.open[:-1]
            if isinstance(each, s.Block) and leaves_of(each, block.body)
        ]
        if left:
            with self.braces(f"if {' or '.join(left)}"):
                self.line("break")

    def leave(self, block: s.Block) -> None:
        self.line(*[] if self.open[-1] is block else [f"{self.flags[block]} = true"], "break")

    def files(self) -> dict[str, str]:
        parts = support.sections("gdscript")
        for record in self.cast.records:
            self.define_class(record)
        self.line("", "")
        with self.braces("class Support"):
            for function in self.methods_of(None):
                self.define(function)
            for name, items in self.lists.values():
                self.line(
                    "", f"static func {name.lower()}():", f"\treturn [{', '.join(map(self.item, items))}]"
                )
            for helper in self.support_for("\n".join(self.lines).replace("Support.", " ")):
                self.line("", *helper.split("\n"))
        code = self.take_lines()
        for type in PUBLIC_NUMBERINGS:
            self.comment(type.doc)
            symbols = ", ".join(names.upper(names.words_in(each)) for each in type.symbols.values())
            title = [] if type is STATUS else [names.pascal(names.words_in(type.name))]
            self.line(" ".join(["enum", *title, "{", symbols, "}"]))
        self.line("", *(f"const {name} = {number}" for (_, _, number), name in self.constants.items()))
        files = {f"{self.stem}.gd": self.file(self.take_lines(), parts["values"], code)}
        if self.driver is not None:
            self.line(
                *parts["driver"]
                .replace("NAME", self.stem)
                .replace("MAIN", self.names[self.driver.main])
                .split("\n")
            )
            with self.indented():
                for hook, function in self.driver.hooks.items():
                    given = ", ".join(self.parameters_of(hook))
                    self.line(
                        f"func {self.names[hook]}({given}):",
                        f"\t{'return ' * bool(hook.gives)}Brains.Support.{self.names[function]}({given})",
                    )
            files["main.gd"] = self.take_lines() + "\n"
        return files

    def field_declaration(self, field: Field) -> str:
        natives: dict[object, str] = {BUFFER: "Text", RNG: "Rng"}
        name, made = self.names[field], natives.get(field.type) or self.names.get(field.type)
        zero = self.zero(field.type)
        if not field.count:
            return f"var {self.typed(name, field.type)} = {f'{made}.new()' if field.is_owned else zero}"
        helper, item = ("many", made) if field.is_owned else ("filled", zero)
        return f"var {name} = Support.{helper}({field.count}, {item})"

    def define_class(self, record: Record) -> None:
        self.line("", "")
        self.comment(record.doc)
        with self.braces(f"class {self.names[record]}{' extends Brain' * bool(record.base)}"):
            for field in record.kept_fields():
                self.comment(field.doc)
                self.line(self.field_declaration(field))
            for function in self.methods_of(record):
                self.define(function)
            for hook in self.cast.hooks.values() if record is self.cast.director else ():
                self.thunk(hook)

    def define(self, function: Function) -> None:
        given = self.parameter_list(function, self.typed)
        self.line("")
        self.comment(function.doc)
        name = "_init" if function.is_constructor else self.names[function]
        with self.braces(f"{'static ' * (function.this is None)}func {name}({given})"):
            self.statements(function.body)

    def thunk(self, hook: Hook) -> None:
        given, name = list(self.parameters_of(hook)), self.names[hook]
        default = self.default_of(hook)
        if hook.member is not None:
            default = f"Support.member_of(self, brain, {given[-1]}, {self.text(hook.member)})"
        call = f"_game.{name}({', '.join(given)})"
        self.line("")
        with self.braces(f"func {self.names[hook, 'call']}({', '.join(given)})"):
            if hook.gives is None:
                self.line(f'if _game.has_method("{name}"):', f"\t{call}")
                self.line(*["else:", "\tpush_error(text)"] * (hook.name == "report_error"))
                return
            result = f'{call} if _game.has_method("{name}") else {default}'
            taken_as = "as_status" if hook.gives is STATUS else _TAKEN_AS.get(hook.gives)
            self.line(f"return Support.{taken_as}(self, brain, {result})" if taken_as else f"return {result}")

    def stubs(self) -> dict[str, str]:
        constant = names.Scope(self.reserved).add(self.stem, names.pascal)
        self.comment(f"Make one {constant}.Director for this game, then each brain, and tick the director.")
        self.line("", f'const {constant} = preload("{self.stem}.gd")')
        for hook in (each for each in support.hooks_to_stub(self.cast) if each.member is None):
            self.line("", "")
            self.comment(hook.doc)
            result = self.stub_result_of(hook)
            # Godot warns of an unused parameter that has no underscore.
            given = ", ".join(each if each == result else f"_{each}" for each in self.parameters_of(hook))
            with self.braces(f"func {self.names[hook]}({given})"):
                if hook.is_required and hook.gives is not None:
                    self.line(f"return {f'{constant}.' * (hook.gives is STATUS)}{result}")
        return {f"{self.stem}_game.gd": self.take_lines() + "\n"}
