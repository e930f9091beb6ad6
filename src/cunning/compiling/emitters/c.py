"""C99 that also builds as C++."""

import math
import re
import string
from collections.abc import Iterator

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
from ...lowering.form.statements import operands_of, walk
from ...lowering.terms import PRIMITIVES
from ...lowering.unit import STATUS
from ..values import BUFFER, GAME, RNG
from . import names, support
from .base import ATOM, PUBLIC_NUMBERINGS, Emitter, is_public, naming_order
from .inlining import inlined_functions

_TYPES: dict[Type, str] = {
    BOOL: "bool",
    FLOAT: "double",
    LONG: "int64_t",
    TEXT: "const char *",
    THING: "void *",
    ANY: "@value",
    LIST: "@list",
    RNG: "uint64_t *",
    BUFFER: "@buffer *",
    GAME: "const @game *",
}


class C(Emitter):
    """`@` stands for the prefix of every global name until a file is whole, and `@@` for it in capitals."""

    reserved = support.words("c")
    helpers = support.functions("c")
    this = "self"
    templates = {
        **{name: f"{name}({{0}})" for name in (*PRIMITIVES, "fabs")},
        **{name: f"{name}({{0}}, {{1}})" for name in ("atan2", "pow", "fmod", "hypot", "copysign")},
        **{axis: f"{{a}}.{axis}" for axis in ("x", "y", "z", "kind")},
        f"box {BOOL}": "@bool({0})",
        f"box {FLOAT}": "@number({0})",
        f"box {TEXT}": "@text({0})",
        f"box {THING}": "@thing({0})",
        f"unbox {FLOAT}": "{a}.x",
        f"unbox {TEXT}": "@as_text({0})",
        f"unbox {THING}": "@as_thing({0})",
        "point2": "@point2({0}, {1})",
        "point3": "@point3({0}, {1}, {2})",
        "is a number": "!isnan({0})",
        "saturate": "@saturate({0})",
        "remainder": "({a} % {b})",
        f"== {TEXT}": "@is_same_text({0}, {1})",
        "starts with": "@starts_with({0}, {1})",
        "code at": "@code_at({0}, {1})",
        "length": "{a}.count",
        "item": "{a}.items[{1}]",
        "seed": "*{a} = (uint64_t){b}",
        "random": "@draw_share({0})",
        "below": "@draw_below({0}, {1})",
        "high half": "(double)(*{a} >> 32)",
        "low half": "(double)(*{a} & 0xFFFFFFFFu)",
        "set halves": "*{a} = (uint64_t){b} << 32 | (uint32_t){c}",
        "keep": "@keep({0}, {1})",
        "append": "@append({0}, {1})",
        "append unit": "@append_byte({0}, {b}[{2}])",
        "clear": "@clear({0})",
        "text in": "@text_in({0})",
        "is full": "@is_full({0})",
        "take game": "{a}->game = *{b}",
        "has hook": "({a}->game.{hook} != NULL)",
        "read line": "@read_line({0})",
        "write line": "@write_line({0}, {1})",
        "new list": "@new_list({0})",
        "set item": "((@value *){a}.items)[{1}] = {2}",
    }

    def give_names(self) -> None:
        self.globals = names.Scope({f"@{name}" for name in support.words("c", "taken")} | set(self.helpers))
        self.inlined = inlined_functions(self.functions)
        for record in self.cast.records:
            self.names[record] = self.globals.add(record.name, names.snake, prefix="@")
        for record in self.cast.records:
            scope = names.Scope(self.reserved_for_members() | ({"brain"} if record.base else set()))
            for each in sorted(record.kept_fields(), key=naming_order):
                # The C library has macros such as `L_tmpnam` and `M_PIl`.
                is_verbatim = each.is_verbatim and not re.match(r"[A-Z]_", each.name)
                self.names[each] = scope.add(each.name, names.snake, is_verbatim=is_verbatim)
        for function in sorted(self.functions, key=lambda each: not each.is_public):
            owner = "" if function.record is None else self.names[function.record]
            self.names[function] = self.globals.add(f"{owner} {function.name}", names.snake, prefix="@")
        for unit in self.cast.units:
            self.names[unit] = self.globals.add(f"as {unit.record.name}", names.snake, prefix="@")
        self.name_hooks(names.snake)
        for hook in self.cast.hooks.values():
            self.names[hook, "call"] = self.globals.add(f"call {hook.name}", names.snake, prefix="@")
        for type in PUBLIC_NUMBERINGS:
            for number, symbol in type.symbols.items():
                self.names[type.name, number] = self.constant_name(
                    symbol if type is STATUS else f"{type.name} {symbol}"
                )

    def reserved_for_members(self) -> frozenset[str]:
        """In C++ a member may not have the name of a type that its struct uses."""
        types = [*support.words("c", "taken"), *(self.names[each][1:] for each in self.cast.records)]
        return self.reserved | {f"{self.stem}_{each}" for each in types}

    def constant_name(self, text: str) -> str:
        return self.globals.add(text, names.upper, prefix="@@")

    def local_name(self, text: str) -> str:
        name = self.locals.add(text, names.snake)
        return f"local_{name}" if name.startswith(f"{self.stem}_") else name

    def public_constant(self, type: Numbering, number: int) -> str:
        return self.names[type.name, number]

    def typed(self, name: str, type: Type | None) -> str:
        if isinstance(type, Numbering) and type.doc:
            spelled = f"@{names.snake(names.words_in(type.name))}"
        elif isinstance(type, Record) and not type.is_native:
            spelled = f"{self.names[type]} *"
        else:
            spelled = "void" if type is None else _TYPES.get(type, "int32_t")
        return f"{spelled}{'' if spelled.endswith('*') else ' '}{name}".rstrip()

    def declaration(self, name: str, type: Type, value: str, *, is_fixed: bool) -> str:
        return f"{self.typed(name, type)} = {value}"

    def number(self, number: float) -> str:
        return (
            repr(number)
            if math.isfinite(number)
            else repr(number).replace("inf", "HUGE_VAL").replace("nan", "NAN")
        )

    def text(self, text: str) -> str:
        plain = set(string.ascii_letters + string.digits + " !#$%&'()*+,-./:;<=>[]^_{|}~`")
        special = {'"': '\\"', "\n": "\\n"}
        spelled = (
            chr(b) if chr(b) in plain else special.get(chr(b), f"\\{b:03o}")
            for b in text.encode(errors="replace")
        )
        return f'"{"".join(spelled)}"'

    def comment_text(self, text: str) -> str:
        return super().comment_text(text.replace("@", "U+0040"))

    def null(self, type: Type) -> str:
        return "@none()" if type == ANY else "@list_of(NULL, 0)" if type == LIST else "NULL"

    def conversion(self, value: Value, to: Type) -> str:
        if isinstance(value.type, Record) and value.type.base is to:
            return f"&{self.member(value, 'brain')}"
        is_kept = self.typed("", value.type) == self.typed("", to)
        return ("" if is_kept else f"({self.typed('', to)})") + self.operand(value, ATOM)

    def member(self, holder: Value, name: str, owner: Record | None = None) -> str:
        text = self.operand(holder, ATOM)
        name = name if owner in (None, holder.type) else f"brain.{name}"
        return (
            f"{text[2:-1]}.{name}"
            if text.startswith("(&") and holder.operation == "field"
            else f"{text}->{name}"
        )

    def field(self, value: Value) -> str:
        return f"(&{super().field(value)})" if value.detail.is_owned else super().field(value)

    def expression(self, value: Value) -> str:
        text = super().expression(value)
        return (
            text[1:-1]
            if text.startswith("(&") and value.operation == "field" and value.detail.is_owned
            else text
        )

    def call(self, name: str, this: Value | None, arguments: list[str]) -> str:
        return f"{name}({', '.join(arguments if this is None else [self.expression(this), *arguments])})"

    def hinted(self, test: str, usually: bool) -> str:
        return f"@@{'USUALLY' if usually else 'RARELY'}({test})"

    def list_named(self, name: str) -> str:
        return f"@list_of({name}, (int32_t)(sizeof {name} / sizeof *{name}))"

    def new(self, record: Record, arguments: list[str]) -> str:
        created = f"({self.typed('', record)})calloc(1, sizeof({self.names[record]}))"
        init = next((each for each in self.methods_of(record) if each.is_constructor), None)
        return created if init is None else self.call(self.names[init], None, [created, *arguments])

    def item(self, data: object) -> str:
        kind = "POINT" + str(len(data)) if isinstance(data, tuple) else _KINDS.get(type(data), "NUMBER")
        numbers = data if isinstance(data, tuple) else (data,) if isinstance(data, int | float) else ()
        parts = [*(self.number(float(each)) for each in numbers), "0", "0", "0"][:3]
        return (
            f"{{@@KIND_{kind}, {', '.join(parts)}, {self.text(data) if isinstance(data, str) else 'NULL'}}}"
        )

    def signature(self, function: Function) -> str:
        self.begin_function(function)
        given = [self.typed(self.names[each], each.type) for each in function.parameters]
        this = [] if function.record is None else [self.typed("self", function.record)]
        gives = function.record if function.is_constructor else function.gives
        head = self.typed(f"{self.names[function]}({', '.join(this + given) or 'void'})", gives)
        return "@@APART " * function.is_kept_apart + "@@INLINE " * (function in self.inlined) + head

    def hook_signature(self, name: str, hook: Hook, *first: str) -> str:
        given = (self.typed(*each) for each in self.parameters_of(hook).items())
        return self.typed(f"{name}({', '.join([*first, *given])})", hook.gives)

    def with_prefix(self, files: dict[str, str]) -> dict[str, str]:
        return {
            name: text.replace("@@", f"{self.stem.upper()}_").replace("@", f"{self.stem}_")
            for name, text in files.items()
        }

    def files(self) -> dict[str, str]:
        return self.with_prefix({f"{self.stem}.h": self.header(), f"{self.stem}.c": self.source()})

    def header(self) -> str:
        self.line(f"#define @@TEXT_SIZE {self.cast.capacities.text}", "")
        for type in PUBLIC_NUMBERINGS:
            self.comment(type.doc)
            self.line(f"typedef int32_t {self.typed('', type)};")
            self.line(*(f"#define {self.public_constant(type, n)} {n}" for n in type.symbols), "")
        numberings = self.take_lines()
        self.line(
            *(f"typedef struct {self.names[each]} {self.names[each]};" for each in self.cast.records), ""
        )
        self.comment("What the game supplies. Leave an optional hook null.")
        with self.braces("typedef struct @game", " @game;"):
            for hook in self.cast.hooks.values():
                self.comment(hook.doc + " Required." * hook.is_required)
                self.line(f"{self.hook_signature(f'(*{self.names[hook]})', hook)};")
        for record in dict.fromkeys(inner for outer in self.cast.records for inner in _inner_first(outer)):
            self.struct(record)
        for function in (each for each in self.functions if each.is_public):
            self.line("")
            self.comment(function.doc + " It lasts until the next save." * (function.name == "save"))
            self.line(f"{self.signature(function)};")
        self.line("")
        self.comment(f"Make a director for the hooks in {self.stem}_game.c. That file defines this.")
        self.line("void @set_up(@director *director);")
        for number, unit in enumerate(self.cast.units):
            name = self.names[unit.record]
            self.line("")
            self.comment(f"Give a brain as one of {unit.blueprint.name}, or null if it is not.")
            with self.braces(f"static inline {name} *{self.names[unit]}(@brain *brain)"):
                self.line(f"return brain->archetype == {number} ? ({name} *)brain : NULL;")
        declarations = self.take_lines()
        parts = support.sections("c")
        return self.file(
            parts["header"], numberings, parts["values"], declarations, parts["end of the header"]
        )

    def struct(self, record: Record) -> None:
        def write(field: Field) -> None:
            text = self.typed(self.names[field] + f"[{field.count}]" * bool(field.count), field.type)
            is_inside = field.is_owned or field.type is GAME
            self.comment(field.doc)
            self.line(f"{text.replace('*', '').removeprefix('const ') if is_inside else text};")

        self.line("")
        self.comment(record.doc)
        with self.braces(f"struct {self.names[record]}", ";"):
            self.line(*["@brain brain;"] * bool(record.base), *["char unused;"] * (not record.kept_fields()))
            public = [each for each in record.kept_fields() if is_public(each)]
            private = [each for each in record.kept_fields() if not is_public(each)]
            for field in public:
                write(field)
            self.comment("The rest is private." if public and private else "")
            # What every tick reads comes first, in few cache lines.
            for field in sorted(
                private,
                key=lambda each: bool(each.count) or (isinstance(each.type, Record) and each.is_owned),
            ):
                write(field)

    def source(self) -> str:
        for hook in self.cast.hooks.values():
            self.thunk(hook)
        for function in self.functions:
            self.define(function)
        if self.driver is not None:
            with self.braces("int main(void)"):
                self.line("static @game game;")
                self.line(*(f"game.{self.names[h]} = {self.names[f]};" for h, f in self.driver.hooks.items()))
                self.line(f"{self.names[self.driver.main]}(&game, NULL);", "return 0;")
        code = self.take_lines()
        self.line(*(f"#define {name} {number}" for (_, _, number), name in self.constants.items()), "")
        for name, items in self.lists.values():
            self.line(f"static const @value {name}[] = {{{', '.join(map(self.item, items))}}};", "")
        self.line(*(f"static {self.signature(each)};" for each in self.functions if not each.is_public))
        declarations = self.take_lines()
        return self.file(
            f'#include "{self.stem}.h"',
            support.sections("c")["source"],
            *self.support_for(code),
            declarations,
            code,
        )

    def thunk(self, hook: Hook) -> None:
        with self.braces(f"static {self.hook_signature(self.names[hook, 'call'], hook, '@director *self')}"):
            name = f"self->game.{self.names[hook]}"
            # The brackets keep a macro of its name, such as `isinf`, from being expanded.
            call = f"({name})({', '.join(self.parameters_of(hook))})"
            if hook.gives is None:
                self.line(f"if ({name}) {call};")
                self.line(*['else fprintf(stderr, "%s\\n", text);'] * (hook.name == "report_error"))
            else:
                checked = f"@checked({call})" if hook.gives is STATUS else call
                given = self.hinted(name, usually=True) if hook.is_required else name
                self.line(f"return {given} ? {checked} : {self.default_of(hook)};")
        self.line("")

    def define(self, function: Function) -> None:
        self.comment("" if function.is_public else function.doc)
        with self.braces(f"{'' if function.is_public else 'static '}{self.signature(function)}"):
            used = {each for statement in walk(function.body) for each in operands_of(statement)}
            given = [each for each in (function.this, *function.parameters) if each is not None]
            self.line(*(f"(void){self.expression(each)};" for each in given if each not in used))
            self.line(*["memset(self, 0, sizeof *self);"] * function.is_constructor)
            self.statements(function.body)
            self.line(*["return self;"] * function.is_constructor)
        self.line("")

    def can_lack(self, hook: Hook) -> bool:
        return True

    def stubs(self) -> dict[str, str]:
        hooks = support.hooks_to_stub(self.cast)
        self.line(f'#include "{self.stem}.h"', "")
        for hook in hooks:
            self.comment(hook.doc)
            with self.braces(f"static {self.hook_signature(f'game_{self.names[hook]}', hook)}"):
                self.line(" ".join(f"(void){name};" for name in self.parameters_of(hook)))
                if hook.gives is not None:
                    self.line(f"return {self.stub_result_of(hook)};")
            self.line("")
        self.comment("Call this once. Then make each brain with its _init function, and tick the director.")
        with self.braces("void @set_up(@director *director)"):
            self.line("static @game game;", *(f"game.{self.names[h]} = game_{self.names[h]};" for h in hooks))
            self.line("@director_init(director, &game);")
        return self.with_prefix({f"{self.stem}_game.c": self.take_lines() + "\n"})


_KINDS: dict[type, str] = {bool: "BOOL", str: "TEXT", type(None): "NONE"}


def _inner_first(record: Record) -> Iterator[Record]:
    inside = [record.base, *(each.type for each in record.kept_fields() if each.is_owned)]
    for each in inside:
        if isinstance(each, Record) and not each.is_native:
            yield from _inner_first(each)
    yield record
