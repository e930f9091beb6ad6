"""C# 6, with no reflection and no unsafe code."""

import html
import math

from ...lowering.form import (
    ANY,
    BOOL,
    FLOAT,
    LIST,
    LONG,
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
from ...lowering.form.statements import Block
from ...lowering.unit import IDLE, STATUS
from ..values import BUFFER, GAME, RNG
from . import names, support
from .base import ATOM, PUBLIC_NUMBERINGS, Emitter, escaped, is_public

_TYPES: dict[Type, str] = {
    BOOL: "bool",
    FLOAT: "double",
    LONG: "long",
    TEXT: "string",
    THING: "object",
    ANY: "Value",
    LIST: "IList<Value>",
    RNG: "Rng",
    BUFFER: "StringBuilder",
    GAME: "Game",
}
_IN_MATH = (
    "sqrt",
    "exp",
    "log",
    "log10",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "sinh",
    "cosh",
    "tanh",
    "floor",
)


class CSharp(Emitter):
    reserved = support.words("csharp")
    helpers = support.functions("csharp")
    templates = {
        **{name: f"Math.{name.capitalize()}({{0}})" for name in _IN_MATH},
        "ceil": "Math.Ceiling({0})",
        "trunc": "Math.Truncate({0})",
        "fabs": "Math.Abs({0})",
        "atan2": "Math.Atan2({0}, {1})",
        "pow": "Pow({0}, {1})",
        "saturate": "Saturate({0})",
        "fmod": "({a} % {b})",
        "remainder": "({a} % {b})",
        "copysign": "CopySign({0}, {1})",
        **{axis: f"{{a}}.{axis.capitalize()}" for axis in ("x", "y", "z", "kind")},
        "box": "new Value({0})",
        f"box {THING}": "Value.Of({0})",
        f"unbox {FLOAT}": "{a}.Number",
        f"unbox {TEXT}": "{a}.Text",
        f"unbox {THING}": "{a}.Thing",
        "point2": "new Value({0}, {1})",
        "point3": "new Value({0}, {1}, {2})",
        "is a number": "!double.IsNaN({0})",
        f"== {TEXT}": "IsSameText({0}, {1})",
        f"== {THING}": "object.Equals({0}, {1})",
        "starts with": "StartsWith({0}, {1})",
        "code at": "CodeAt({0}, {1})",
        "length": "CountOf({0})",
        "item": "{a}[{1}]",
        "seed": "{a}.State = unchecked((ulong){b})",
        "random": "{a}.Share()",
        "below": "{a}.Below({1})",
        "high half": "((double)({a}.State >> 32))",
        "low half": "((double)({a}.State & 0xFFFFFFFF))",
        "set halves": "{a}.State = unchecked((ulong){b} << 32 | (uint){c})",
        "keep": '({b} ?? "")',
        "append": "{a}.Append({1})",
        "append unit": "{a}.Append({b}[{2}])",
        "clear": "{a}.Length = 0",
        "text in": "{a}.ToString()",
        "is full": "false",
        "take game": "{a}.game = {1}",
        "read line": '(Console.ReadLine() ?? "")',
        "write line": "Console.WriteLine({1})",
        "new list": "new Value[{0}]",
        "set item": "{a}[{1}] = {2}",
    }

    def give_names(self) -> None:
        self.namespace = names.Scope(self.reserved | {"Brain", "Director"}).add(self.stem, names.pascal)
        taken = self.reserved_for_members()
        types = names.Scope(taken)
        self.names |= {record: types.add(record.name, names.pascal) for record in self.cast.records}
        self.globals = names.Scope(taken | set(self.helpers), types)
        self.name_members(names.pascal, names.camel, "")
        self.name_hooks(names.pascal)

    def reserved_for_members(self) -> frozenset[str]:
        return self.reserved | {self.namespace, f"{self.namespace}Game"}

    def outer_names(self, record: Record) -> set[str]:
        # A member may not have its class's name, and must not hide a support function.
        return {self.names[record], *self.helpers}

    def call(self, name: str, this: Value | None, arguments: list[str]) -> str:
        return super().call(f"Support.{name}" if this is None else name, this, arguments)

    def constant_name(self, text: str) -> str:
        return self.globals.add(text, names.upper)

    def spelled(self, type: Type | None) -> str:
        if isinstance(type, Numbering) and type.doc:
            return names.pascal(names.words_in(type.name))
        return "void" if type is None else self.names.get(type) or _TYPES.get(type, "int")

    def public_constant(self, type: Numbering, number: int) -> str:
        return f"{self.namespace}.{self.spelled(type)}.{names.pascal(names.words_in(type.symbols[number]))}"

    def declaration(self, name: str, type: Type, value: str, *, is_fixed: bool) -> str:
        return f"{self.spelled(type)} {name} = {value}"

    def number(self, number: float) -> str:
        words = {"nan": "NaN", "inf": "PositiveInfinity", "-inf": "NegativeInfinity"}
        return repr(number) if math.isfinite(number) else f"double.{words[repr(number)]}"

    def text(self, text: str) -> str:
        return escaped(text)

    def null(self, type: Type) -> str:
        return "default(Value)" if type == ANY else "null"

    def conversion(self, value: Value, to: Type) -> str:
        text = f"({self.operand(value, ATOM)} ? 1 : 0)" if value.type == BOOL else self.operand(value, ATOM)
        is_implicit = self.spelled(to) == self.spelled(value.type) or getattr(value.type, "base", None) is to
        return text if is_implicit else f"({self.spelled(to)}){text}"

    def block(self, block: Block) -> None:
        """Mono's compiler takes time exponential in a method's `goto`s, so `break` serves where it can."""
        with self.braces(*("while (true)", "") if block.is_loop else ("do", " while (false);")):
            self.statements(block.body)
        if block in self.labels:
            self.line(f"{self.labels[block]}:;")

    def leave(self, block: Block) -> None:
        self.line("break;" if self.open[-1] is block else f"goto {self.label_of(block)};")

    def summary(self, doc: str | None) -> None:
        if doc:
            self.line(f"/// <summary>{html.escape(self.comment_text(doc), quote=False)}</summary>")

    def files(self) -> dict[str, str]:
        parts = support.sections("csharp")
        with self.braces(f"namespace {self.namespace}"):
            for type in PUBLIC_NUMBERINGS:
                self.summary(type.doc)
                symbols = (names.pascal(names.words_in(each)) for each in type.symbols.values())
                self.line(f"public enum {self.spelled(type)} {{ {', '.join(symbols)} }}", "")
            self.line(*parts["values"].split("\n"), "")
            self.summary("What the game supplies.")
            with self.braces("public abstract class Game"):
                for hook in self.cast.hooks.values():
                    self.summary(hook.doc)
                    default = "{ }" if hook.gives is None else f"{{ return {self.zero(hook.gives)}; }}"
                    head = self.hook_signature(self.names[hook], hook)
                    self.line(
                        f"public abstract {head};"
                        if _is_abstract(hook)
                        else f"public virtual {head} {default}"
                    )
            for record in self.cast.records:
                self.define_class(record)
            self.define_support()
            if self.driver is not None:
                self.define_driver()
        return {
            f"{self.namespace}.cs": self.file(
                f"{parts['usings']}\nusing static {self.namespace}.Support;", self.take_lines()
            )
        }

    def hook_signature(self, name: str, hook: Hook) -> str:
        given = (f"{self.spelled(type)} {name}" for name, type in self.parameters_of(hook).items())
        return f"{self.spelled(hook.gives)} {name}({', '.join(given)})"

    def define_class(self, record: Record) -> None:
        self.line("")
        self.summary(record.doc)
        kind = (
            "internal sealed"
            if not is_public(record)
            else "public abstract partial"
            if record is self.cast.brain
            else "public sealed partial"
        )
        with self.braces(f"{kind} class {self.names[record]}{' : Brain' * bool(record.base)}"):
            for field in record.kept_fields():
                self.summary(field.doc)
                self.line(f"{'public' if is_public(field) else 'internal'} {self.field_declaration(field)};")
            for function in self.methods_of(record):
                self.define(function)
            for hook in self.cast.hooks.values() if record is self.cast.director else ():
                self.thunk(hook)

    def field_declaration(self, field: Field) -> str:
        type, name = self.spelled(field.type), self.names[field]
        if field.count:
            made = (
                f"Many({field.count}, () => new {type}())" if field.is_owned else f"new {type}[{field.count}]"
            )
            return f"readonly {type}[] {name} = {made}"
        return (
            f"readonly {type} {name} = new {type}()"
            if field.is_owned
            else f"{type} {name}" + ' = ""' * (field.type == TEXT)
        )

    def define(self, function: Function) -> None:
        given = self.parameter_list(function, lambda name, type: f"{self.spelled(type)} {name}")
        access = ("public" if function.is_public else "internal") + " static" * (function.this is None)
        name = f"{self.spelled(function.gives)} {self.names[function]}"
        self.line("")
        (self.summary if function.is_public else self.comment)(function.doc)
        with self.braces(
            f"{access} {self.names[function.record] if function.is_constructor else name}({given})"
        ):
            self.statements(function.body)

    def thunk(self, hook: Hook) -> None:
        """An exception must not pass, or it would leave its brain in the middle of a step."""
        self.line("")
        with self.braces(f"internal {self.hook_signature(self.names[hook, 'call'], hook)}"):
            call = f"game.{self.names[hook]}({', '.join(self.parameters_of(hook))})"
            call = f"Checked({call})" if hook.gives is STATUS else call
            self.line(f"try {{ {'' if hook.gives is None else 'return '}{call}; }}")
            with self.braces("catch (Exception error)"):
                is_last = hook.name == "report_error"
                self.line(
                    "Console.Error.WriteLine(error);" if is_last else f"{self.report('error.ToString()')};"
                )
                self.line("hasThrown = true;", f"return {self.result_of(hook, IDLE)}".strip() + ";")

    def define_support(self) -> None:
        self.line("")
        with self.braces("internal static class Support"):
            for function in self.methods_of(None):
                self.define(function)
            self.line("")
            for name, items in self.lists.values():
                self.line(
                    f"internal static readonly Value[] {name} = {{ {', '.join(map(self.item, items))} }};"
                )
            self.line(
                *(f"internal const int {name} = {number};" for (_, _, number), name in self.constants.items())
            )
            for helper in self.support_for("\n".join(self.lines)):
                self.line("", *helper.split("\n"))

    def define_driver(self) -> None:
        assert self.driver is not None
        with self.braces("internal sealed class DrivenGame : Game"):
            for hook, function in self.driver.hooks.items():
                call = self.call(self.names[function], None, list(self.parameters_of(hook)))
                self.line(f"public override {self.hook_signature(self.names[hook], hook)} => {call};")
            with self.braces("static void Main()"):
                self.line("Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);")
                self.line(f"Support.{self.names[self.driver.main]}(new DrivenGame(), null);")

    def can_lack(self, hook: Hook) -> bool:
        return False  # It is abstract.

    def stubs(self) -> dict[str, str]:
        self.line("using System.Collections.Generic;", f"using {self.namespace};", "")
        self.comment(
            f"Make one Director for a new {self.namespace}Game. Then make each brain, and tick the director."
        )
        with self.braces(f"public class {self.namespace}Game : Game"):
            for hook in dict.fromkeys([self.cast.hooks["report_error"], *support.hooks_to_stub(self.cast)]):
                self.comment(hook.doc)
                with self.braces(f"public override {self.hook_signature(self.names[hook], hook)}"):
                    if hook.gives is not None:
                        self.line(f"return {self.stub_result_of(hook)};")
                    self.line(
                        *["System.Console.Error.WriteLine(text); // In Unity: Debug.LogError(text)"]
                        * (hook.name == "report_error")
                    )
                self.line("")
            self.lines.pop()
        return {f"{self.namespace}Game.cs": self.take_lines() + "\n"}


def _is_abstract(hook: Hook) -> bool:
    """Unity shows nothing that is written to the console, so an error has no safe default."""
    return hook.is_required or hook.name == "report_error"
