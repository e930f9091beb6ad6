"""Writes values as text and reads them back, exactly and alike in every language.

Words and values are parted by white space. A value is `~` for none, `T` or `F`, a number, `"text"`, `@"name"`
for a thing, `( x y )` or `( x y z )`. A list is in `[ ]` and a message in `< >`. A number is `nan`, `inf`, or
a whole number that may be followed by `p` and a power of two: `-3p-1` is -1.5. In text, a backslash comes
before a quote, a backslash, `n` or `r`.
"""

import math

from ..lowering.form import (
    ANY,
    BOOL,
    BYTE,
    FLOAT,
    LIST,
    LONG,
    SHORT,
    TEXT,
    THING,
    WORD,
    Operand,
    Type,
    Value,
    Variable,
    routine,
)
from . import values
from .cast import Cast
from .messages import keep_text
from .values import box, fits, unbox

_ESCAPES = {'"': '"', "\\": "\\", "\n": "n", "\r": "r"}
_NOUNS: dict[Type, str] = {
    BOOL: "bool",
    WORD: "int",
    LONG: "long",
    FLOAT: "number",
    TEXT: "text",
    THING: "thing",
}
_HIGHEST_POWER = 1100
_CHECKSUM_PRIME = 16_777_213


def code_at(text: Value, index: Value) -> Value:
    """Give a character's code if it is ASCII, 0 past the end, and otherwise something above 126."""
    return text.code.perform(WORD, "code at", text, index).named("code")


def _is_visible(code: Value) -> Value:
    return code.is_between(ord("!"), ord("~"))


def clear(writer: Value) -> None:
    writer.code.perform(None, "clear", writer["buffer"])
    writer["has_failed"] = False


def put(writer: Value, text: Operand) -> None:
    writer.code.perform(None, "append", writer["buffer"], writer.code.constant(TEXT, "").alike(text))


def text_in(holder: Value) -> Value:
    """In C it lasts until the buffer is next written to."""
    return holder.code.perform(TEXT, "text in", holder["buffer"]).named("text")


@routine
def _put_digits(writer: Value, whole: Value) -> None:
    code = writer.code
    rest, unit = Variable(code, FLOAT, whole, "rest"), Variable(code, FLOAT, 1.0, "unit")
    with code.loop() as loop:
        loop.leave_if(unit.get() * 10.0 > whole)
        unit.set(unit.get() * 10.0)
    with code.loop() as loop:
        below = rest.get().apply("fmod", unit.get()).named("below")
        digit = ((rest.get() - below) / unit.get()).to(WORD)
        code.perform(None, "append unit", writer["buffer"], code.constant(TEXT, "0123456789"), digit)
        loop.leave_if(unit.get().equals(1.0))
        rest.set(below)
        unit.set(unit.get() / 10.0)


@routine
def put_number(writer: Value, number: Value) -> None:
    code = writer.code
    put(writer, (number.alike(1.0).apply("copysign", number) < 0.0).select(" -", " ", TEXT))
    size, power = Variable(code, FLOAT, number.apply("fabs"), "size"), Variable(code, FLOAT, name="power")
    with code.block() as block:
        with code.when(~(size.get() < math.inf)):
            put(writer, number.equals(number).select("inf", "nan", TEXT))
            block.leave()
        with code.loop() as loop:
            is_large = size.get() >= 2.0**53
            loop.leave_if(~is_large & size.get().equals(size.get().apply("floor")))
            power.set(power.get() + is_large.select(1.0, -1.0))
            size.set(size.get() * is_large.select(0.5, 2.0))
        _put_digits(writer, size.get())
        with code.when(power.get().differs(0.0)):
            put(writer, (power.get() < 0.0).select("p-", "p", TEXT))
            _put_digits(writer, power.get().apply("fabs"))


@routine
def _put_quoted(writer: Value, text: Value) -> None:
    code, at = writer.code, Variable(writer.code, WORD, name="at")
    put(writer, '"')
    with code.loop() as loop:
        loop.leave_if((unit := code_at(text, at.get())).equals(0))
        with code.block(name="written") as block:
            for escape in code.numbered(unit, ((ord(plain), each) for plain, each in _ESCAPES.items())):
                put(writer, f"\\{escape}")
                block.leave()
            code.perform(None, "append unit", writer["buffer"], text, at.get())
        at.set(at.get() + 1)
    put(writer, '"')


def put_value(cast: Cast, writer: Value, brain: Value, value: Value) -> None:
    (_put_list if value.type == LIST else _put_value)(
        cast, writer, brain, value if value.type == LIST else box(value)
    )


@routine
def _put_list(cast: Cast, writer: Value, brain: Value, items: Value) -> None:
    put(writer, " [")
    for index in cast.code.counting(items.apply("length", gives=WORD)):
        _put_value(cast, writer, brain, items.apply("item", index, gives=ANY))
    put(writer, " ]")


@routine
def _put_value(cast: Cast, writer: Value, brain: Value, value: Value) -> None:
    code = cast.code
    for kind in code.numbered(values.kind(value), enumerate(values.KIND.symbols)):
        if kind == values.NONE:
            put(writer, " ~")
        elif kind == values.IS_BOOL:
            put(writer, unbox(value, BOOL).select(" T", " F", TEXT))
        elif kind == values.IS_NUMBER:
            put_number(writer, unbox(value, FLOAT))
        elif kind == values.IS_TEXT:
            put(writer, " ")
            _put_quoted(writer, unbox(value, TEXT))
        elif kind == values.IS_THING:
            name = cast.call("name_of", brain, unbox(value, THING)).named("name")
            writer["has_failed"] |= name.equals("")
            put(writer, " @")
            _put_quoted(writer, name)
        else:
            put(writer, " (")
            for axis in "xy" if kind == values.IS_POINT2 else "xyz":
                put_number(writer, value.apply(axis))
            put(writer, " )")


def open_reader(reader: Value, text: Value) -> None:
    reader["source"], reader["at"], reader["is_damaged"] = text, 0, False


@routine
def peek(reader: Value) -> Value:
    """Pass over white space, and a byte order mark, and give the code of what comes next."""
    code = reader.code
    with code.block(WORD) as block, code.loop():
        unit = code_at(reader["source"], reader["at"])
        block.leave_if(unit.equals(0) | _is_visible(unit), unit)
        reader["at"] += 1
    return block.result


@routine
def takes(reader: Value, word: Value) -> Value:
    """Tell whether this comes next, and if so pass over it."""
    code, length = reader.code, Variable(reader.code, WORD, name="length")
    peek(reader)
    with code.block(BOOL) as block:
        with code.loop() as loop:
            loop.leave_if((unit := code_at(word, length.get())).equals(0))
            block.leave_if(code_at(reader["source"], reader["at"] + length.get()).differs(unit), False)
            length.set(length.get() + 1)
        reader["at"] += length.get()
        block.leave(True)
    return block.result


@routine
def _read_whole(reader: Value) -> Value:
    code = reader.code
    sign = takes(reader, "-").select(-1.0, 1.0).named("sign")
    with code.block(FLOAT) as block:
        block.leave_if(takes(reader, "nan"), math.nan)
        block.leave_if(takes(reader, "inf"), sign * math.inf)
        whole, first = Variable(code, FLOAT, name="whole"), reader["at"].named("first")
        with code.loop() as loop:
            loop.leave_if(~(unit := code_at(reader["source"], reader["at"])).is_between(ord("0"), ord("9")))
            whole.set(whole.get() * 10.0 + (unit - ord("0")).to(FLOAT))
            reader["at"] += 1
        reader["is_damaged"] |= reader["at"].equals(first)
        block.leave(sign * whole.get())
    return block.result


@routine
def read_number(reader: Value) -> Value:
    code, number = reader.code, Variable(reader.code, FLOAT, _read_whole(reader), "number")
    with code.when(code_at(reader["source"], reader["at"]).equals(ord("p"))):
        reader["at"] += 1
        power = _read_whole(reader).named("power")
        size = power.apply("fabs")
        for _ in code.counting((size < _HIGHEST_POWER).select(size, _HIGHEST_POWER).to(WORD)):
            number.set(number.get() * (power < 0.0).select(0.5, 2.0))
    return number.get()


@routine
def read_quoted(reader: Value) -> Value:
    """In C the text lasts until the next is read."""
    code, buffer = reader.code, reader["buffer"]
    code.perform(None, "clear", buffer)
    reader["is_damaged"] |= ~takes(reader, '"')
    with code.loop() as loop:
        unit = code_at(reader["source"], reader["at"])
        reader["is_damaged"] |= unit.equals(0)
        loop.leave_if(reader["is_damaged"])
        reader["at"] += 1
        loop.leave_if(unit.equals(ord('"')))
        with code.when(is_escape := unit.equals(ord("\\"))):
            escaped = code_at(reader["source"], reader["at"])
            for plain in code.numbered(escaped, ((ord(each), plain) for plain, each in _ESCAPES.items())):
                code.perform(None, "append", buffer, code.constant(TEXT, plain))
                reader["at"] += 1
        with code.when(~is_escape):
            code.perform(None, "append unit", buffer, reader["source"], reader["at"] - 1)
    return text_in(reader)


@routine
def read_value(cast: Cast, reader: Value, brain: Value) -> Value:
    code = cast.code
    with code.block(ANY) as block:
        block.leave_if(takes(reader, "~"))
        for word, truth in (("T", True), ("F", False)):
            block.leave_if(takes(reader, word), box(code.constant(BOOL, truth)))
        with code.when(takes(reader, "@")):
            block.leave(box(cast.call("thing_named", brain, read_quoted(reader))))
        with code.when(peek(reader).equals(ord('"'))):
            block.leave(box(keep_text(cast, brain, read_quoted(reader))))
        with code.when(takes(reader, "(")):
            x, y = read_number(reader).named("x"), read_number(reader).named("y")
            block.leave_if(takes(reader, ")"), values.point(x, y))
            z = read_number(reader).named("z")
            reader["is_damaged"] |= ~takes(reader, ")")
            block.leave(values.point(x, y, z))
        block.leave(box(read_number(reader)))
    return block.result


def read_as(cast: Cast, reader: Value, brain: Value, type: Type) -> Value:
    """Read a value of a type. One of another type gives 0, false or empty text."""

    def read(brain: Value) -> Value:
        value, result = read_value(cast, code.this, brain).named("value"), Variable(code, type, name="result")
        with code.when(fits(value, type)):
            result.set(unbox(value, type))
        return result.get()

    code = cast.code
    if type == ANY:
        return read_value(cast, reader, brain)
    type = WORD if type in (BYTE, SHORT) and not getattr(type, "doc", "") else type
    noun = type.name if getattr(type, "doc", "") else _NOUNS[type]  # type: ignore[union-attr]
    return code.call((read_as, noun), f"read as {noun}", read, reader, brain.to(cast.brain))


@routine
def checksum_of(text: Value) -> Value:
    """Digest the spaces and visible ASCII before the last `#`, so that line ends and encodings may change."""
    code = text.code
    total, result, at = (Variable(code, WORD, name=name) for name in ("total", "result", "at"))
    with code.loop() as loop:
        loop.leave_if((unit := code_at(text, at.get())).equals(0))
        result.set(unit.equals(ord("#")).select(total.get(), result.get()))
        with code.when(unit.is_between(ord(" "), ord("~"))):
            total.set((total.get() * 31 + unit).apply("remainder", _CHECKSUM_PRIME, gives=WORD))
        at.set(at.get() + 1)
    return result.get()
