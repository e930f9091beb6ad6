"""An ES module, with declarations for TypeScript."""

import re

from ...lowering.form import (
    ANY,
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
from ...lowering.terms import PRIMITIVES
from ...lowering.unit import IDLE, STATUS
from ..values import BUFFER, GAME, KIND, RNG
from . import names, support
from .base import ATOM, PUBLIC_NUMBERINGS, Emitter, escaped, is_public

_DECLARED: dict[Type, str] = {
    BOOL: "boolean",
    TEXT: "string",
    THING: "any",
    ANY: "Value",
    LIST: "readonly Value[]",
    GAME: "Game",
}
_TAKEN_AS: dict[Type | None, str] = {STATUS: "asStatus", FLOAT: "asNumber", TEXT: "asText", BOOL: "Boolean"}


class JavaScript(Emitter):
    reserved = support.words("javascript")
    helpers = support.functions("javascript")
    equality = "===", "!=="
    indentation = "  "
    templates = {
        **{name: f"Math.{name}({{0}})" for name in PRIMITIVES},
        "fabs": "Math.abs({0})",
        "atan2": "Math.atan2({0}, {1})",
        "pow": "pow({0}, {1})",
        "fmod": "({a} % {b})",
        "remainder": "({a} % {b})",
        "copysign": "copySign({0}, {1})",
        "x": "{a}.x",
        "y": "{a}.y",
        "z": "({a}.z ?? 0)",
        "kind": "kindOf({0})",
        "box": "{a}",
        "unbox": "{a}",
        f"unbox {FLOAT}": "(+{a})",
        "saturate": "({a} || 0)",
        "point2": "new Point({0}, {1})",
        "point3": "new Point({0}, {1}, {2})",
        "is a number": "!Number.isNaN({0})",
        "starts with": "{a}.startsWith({1})",
        f"== {THING}": "(({a} ?? null) === ({b} ?? null))",
        "code at": "({a}.charCodeAt({1}) || 0)",
        "length": "({a}?.length ?? 0)",
        "item": "{a}[{1}]",
        "keep": "{b}",
        "seed": "{a}.seed({1})",
        "random": "{a}.share()",
        "below": "{a}.below({1})",
        "high half": "{a}.high",
        "low half": "{a}.low",
        "set halves": "{a}.set({1}, {2})",
        "append": "{a}.text += {1}",
        "append unit": "{a}.text += {b}[{2}]",
        "clear": '{a}.text = ""',
        "text in": "{a}.text",
        "is full": "false",
        "take game": "{a}._game = {1}",
        "has hook": '(typeof {a}._game.{hook} === "function")',
        "read line": "{a}.read()",
        "write line": "{a}.write({1})",
        "new list": "[]",
        "set item": "{a}[{1}] = {2}",
    }

    def give_names(self) -> None:
        self.names |= {record: self.globals.add(record.name, names.pascal) for record in self.cast.records}
        self.name_members(names.camel, names.camel, "_")
        self.name_hooks(names.camel)

    def reserved_for_members(self) -> frozenset[str]:
        return support.words("javascript", "members")

    def spelled(self, type: Type | None) -> str:
        if isinstance(type, Numbering) and type.doc:
            return names.pascal(names.words_in(type.name))
        return "void" if type is None else self.names.get(type) or _DECLARED.get(type, "number")

    def public_constant(self, type: Numbering, number: int) -> str:
        name = names.upper(names.words_in(type.symbols[number]))
        return name if type is STATUS else f"KIND_{name}" if type is KIND else f"{self.spelled(type)}.{name}"

    def declaration(self, name: str, type: Type, value: str, *, is_fixed: bool) -> str:
        return f"{'const' if is_fixed else 'let'} {name} = {value}"

    def number(self, number: float) -> str:
        return repr(number).removesuffix(".0").replace("inf", "Infinity").replace("nan", "NaN")

    def text(self, text: str) -> str:
        return escaped(text)

    def conversion(self, value: Value, to: Type) -> str:
        text = self.operand(value, ATOM)
        return f"(+{text})" if value.type == BOOL else f"({text} | 0)" if value.type == FLOAT else text

    def block(self, block: s.Block) -> None:
        first = len(self.lines)
        with self.braces("while (true)" if block.is_loop else ""):
            self.statements(block.body)
        if block in self.labels:
            self.lines[first] = (
                f"{self.indentation * self.depth}{self.labels[block]}: {self.lines[first].lstrip()}"
            )

    def leave(self, block: s.Block) -> None:
        self.line("break;" if self.is_innermost_loop(block) else f"break {self.label_of(block)};")

    def doc(self, text: str | None) -> None:
        if text:
            self.line(f"/** {self.comment_text(text)} */")

    def files(self) -> dict[str, str]:
        files = {f"{self.stem}.mjs": self.module(), f"{self.stem}.d.mts": self.declarations()}
        if self.driver is not None:
            hooks = ", ".join(
                f"{self.names[h]}: brains.{self.names[f]}" for h, f in self.driver.hooks.items()
            )
            call = f"brains.{self.names[self.driver.main]}({{ {hooks} }}, line);"
            opening = f'import * as brains from "./{self.stem}.mjs";'
            files["main.mjs"] = "\n".join([opening, support.sections("javascript")["driver"], call, ""])
        return files

    def module(self) -> str:
        for record in self.cast.records:
            self.define_class(record)
        for function in self.methods_of(None):
            self.define(function)
        code = self.take_lines()
        for type in PUBLIC_NUMBERINGS:
            pairs = [
                (self.public_constant(type, number).rpartition(".")[2], number) for number in type.symbols
            ]
            if type is STATUS or type is KIND:
                self.line(
                    f"{'export ' * (type is STATUS)}const {', '.join(f'{name} = {n}' for name, n in pairs)};"
                )
            else:
                members = ", ".join(f"{name}: {number}" for name, number in pairs)
                self.line(f"export const {self.spelled(type)} = Object.freeze({{ {members} }});")
        self.line(*(f"const {name} = {number};" for (_, _, number), name in self.constants.items()))
        self.line("", *support.sections("javascript")["values"].split("\n"), "")
        self.line(
            *(
                f"const {name} = Object.freeze([{', '.join(map(self.item, items))}]);"
                for name, items in self.lists.values()
            )
        )
        declarations = self.take_lines()
        return self.file(declarations, *self.support_for(code), code)

    def initial(self, field: Field) -> str:
        made = self.zero(field.type)
        if field.is_owned:
            made = (
                '{ text: "" }'
                if field.type is BUFFER
                else "new Rng()"
                if field.type is RNG
                else f"new {self.names[field.type]}()"
            )
        return f"Array.from({{ length: {field.count} }}, () => {made})" if field.count else made

    def define_class(self, record: Record) -> None:
        methods = self.methods_of(record)
        constructor = next((each for each in methods if each.is_constructor), Function("", None))
        self.line("")
        with self.braces(
            f"{'export ' * is_public(record)}class {self.names[record]}{' extends Brain' * bool(record.base)}"
        ):
            with self.braces(self.head("constructor", constructor)):
                self.line(*["super();"] * bool(record.base))
                self.line(
                    *(f"this.{self.names[each]} = {self.initial(each)};" for each in record.kept_fields())
                )
                # A misspelled name is then an error, where it would silently make a new field.
                self.line(*["Object.seal(this);"] * any(each.is_verbatim for each in record.kept_fields()))
                self.statements(constructor.body)
            for function in (each for each in methods if each is not constructor):
                self.define(function)
            for hook in self.cast.hooks.values() if record is self.cast.director else ():
                self.thunk(hook)

    def head(self, name: str, function: Function) -> str:
        return f"{name}({self.parameter_list(function, lambda parameter, _: parameter)})"

    def define(self, function: Function) -> None:
        self.line("")
        self.comment("" if function.is_public else function.doc)
        keyword = (
            "" if function.this is not None else "function " if self.driver is None else "export function "
        )
        with self.braces(keyword + self.head(self.names[function], function)):
            self.statements(function.body)

    def thunk(self, hook: Hook) -> None:
        """An exception must not pass, or it would leave its brain in the middle of a step."""
        given, name = list(self.parameters_of(hook)), f"this._game.{self.names[hook]}"
        is_last, default = hook.name == "report_error", self.default_of(hook) or "undefined"
        if hook.member is not None:
            default = f"memberOf({given[-1]}, {self.text(hook.member)})"
        result = f"{name} ? {name}({', '.join(given)}) : {'console.error(text)' if is_last else default}"
        taken_as = (
            "asPoint"
            if hook.name in ("position_of", "reachable", "traced_position") and self.is_own(hook)
            else _TAKEN_AS.get(hook.gives)
        )
        self.line("")
        with self.braces(f"{self.names[hook, 'call']}({', '.join(given)})"):
            self.line("try {", f"  return {f'{taken_as}({result})' if taken_as else result};")
            with self.braces("} catch (error)"):
                self.line("console.error(error);" if is_last else f"this.{self.report('describe(error)')};")
                self.line("this._hasThrown = true;", f"return {self.result_of(hook, IDLE)}".strip() + ";")

    def declarations(self) -> str:
        self.line(*support.sections("javascript")["declarations"].split("\n"))
        for type in (each for each in PUBLIC_NUMBERINGS if each is not KIND):
            pairs = [f"{self.public_constant(type, n).rpartition('.')[2]}: {n}" for n in type.symbols]
            self.doc(type.doc)
            self.line(f"export type {self.spelled(type)} = {' | '.join(map(str, type.symbols))};")
            members = f"{self.spelled(type)}: Readonly<{{ {'; '.join(pairs)} }}>"
            self.line(f"export const {', '.join(pairs) if type is STATUS else members};", "")
        self.doc("What the game supplies.")
        with self.braces("export interface Game"):
            for hook in self.cast.hooks.values():
                given = ", ".join(
                    f"{name}: {self.spelled(type)}" for name, type in self.parameters_of(hook).items()
                )
                gives = "Status | boolean | void" if hook.gives is STATUS else self.spelled(hook.gives)
                self.doc(hook.doc)
                is_needed = hook.is_required and hook.member is None
                self.line(f"{self.names[hook]}{'' if is_needed else '?'}({given}): {gives};")
        for record in filter(is_public, self.cast.records):
            self.line("")
            self.doc(record.doc)
            with self.braces(f"export class {self.names[record]}{' extends Brain' * bool(record.base)}"):
                for field in filter(is_public, record.kept_fields()):
                    self.doc(field.doc)
                    self.line(
                        f"{'readonly ' * field.is_owned}{self.names[field]}: {self.spelled(field.type)};"
                    )
                for function in filter(is_public, self.methods_of(record)):
                    self.declare(function)
        return self.file(self.take_lines())

    def declare(self, function: Function) -> None:
        def spell(name: str, type: Type) -> str:
            return f"{name}: {self.spelled(type)}{' | bigint' * (name == 'seed')}"

        given = re.sub(r"(: \w+) = \w+", r"?\1", self.parameter_list(function, spell))
        method = f"{self.names[function]}({given}): {self.spelled(function.gives)};"
        self.doc(function.doc)
        self.line(f"constructor({given});" if function.is_constructor else method)

    def stubs(self) -> dict[str, str]:
        self.line(f'import {{ SUCCEEDED }} from "./{self.stem}.mjs";', "")
        self.comment("Make one Director for this. Then make each brain, and tick the director.")
        self.doc(f'@type {{import("./{self.stem}.mjs").Game}}')
        with self.braces("export const game =", ";"):
            for hook in (each for each in support.hooks_to_stub(self.cast) if each.member is None):
                self.comment(hook.doc)
                with self.braces(f"{self.names[hook]}({', '.join(self.parameters_of(hook))})", ","):
                    if hook.is_required and hook.gives is not None:
                        self.line(f"return {self.stub_result_of(hook)};")
        return {f"{self.stem}_game.mjs": self.take_lines() + "\n"}
