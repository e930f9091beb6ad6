"""A compiled brain's save: lines of `text.py`'s values, the same in every language.

The clock, the blackboard and the queue are kept by name. The run is kept by position, under a digest of the
nodes and their run state, so it is taken up only by code that has the same.

Neither may depend on how the code is written. So run state is saved in the order of its names, and whether or
not anything reads it. Those names, and what the values mean, are part of the format.
"""

import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ..lowering import maths
from ..lowering.form import (
    BOOL,
    BYTE,
    FLOAT,
    LIST,
    LONG,
    SHORT,
    TEXT,
    THING,
    WORD,
    Exit,
    Field,
    Numbering,
    Record,
    Value,
    Variable,
    routine,
)
from ..lowering.form.values import Key
from ..lowering.node import Node
from ..model.outline import kind_of
from . import controls, text
from .cast import LIVE, NEW, Cast
from .messages import copy_from, give_name
from .text import put, takes
from .unit import CompiledUnit
from .values import fits, unbox

VERSION = 1
HEADER = "cunning_compiled_save"
REFUSED, RESTARTED, CONTINUED = range(3)
RESTORED = Numbering(
    BYTE,
    "restored",
    dict(enumerate(("refused", "restarted", "continued"))),
    "What came of a restore. After an edit to its nodes a brain keeps its blackboard, and starts afresh.",
)
_CLOCK = ("now", "dt", "passes", "offset", "deliveries", "requests", "is_stopped", "group")
_OF_A_MESSAGE = ("data", "sender", "request", "failed", "flags", "delay", "is_mapping", "sent_at", "sent_in")


def _saved(fields: Iterable[Field]) -> list[Field]:
    """Leave out what points into the game, and put each array after the field that counts its items."""
    own = (
        each
        for each in fields
        if each.type not in (THING, LIST) and (each.is_owned or not isinstance(each.type, Record))
    )
    return sorted(own, key=lambda each: (bool(each.count), each.name))


@dataclass(frozen=True)
class Transfer:
    """Writes the code that saves some fields, or that reads the same ones back."""

    cast: Cast
    is_saving: bool
    stream: Value
    brain: Value

    def plain(self, holder: Value, key: Key, field: Field) -> None:
        if self.is_saving:
            text.put_value(self.cast, self.stream, self.brain, holder[key])
        else:
            holder[key] = text.read_as(self.cast, self.stream, self.brain, field.type)

    def field(self, holder: Value, field: Field, count: Key = "count") -> None:
        if field.count and not self.is_saving:
            holder[count] = maths.least(holder[count], holder[count].alike(field.count))
        keys: Iterator[Key] = iter([field])
        for key in ((field, at) for at in self.cast.code.counting(holder[count])) if field.count else keys:
            if field.type == self.cast.message:
                (write_message if self.is_saving else read_message)(
                    self.cast, self.stream, self.brain, holder[key]
                )
            elif isinstance(field.type, Record):
                self.record(holder[key], field.type)
            else:
                self.plain(holder, key, field)

    def record(self, holder: Value, record: Record) -> None:
        def write(stream: Value, brain: Value) -> None:
            for field in _saved(record.fields.values()):
                Transfer(self.cast, self.is_saving, stream, brain).field(code.this, field)

        code, name = self.cast.code, "write to" if self.is_saving else "read from"
        code.call((record, name), name, write, holder, self.stream, self.brain.to(self.cast.brain))

    def blackboard(self, unit: CompiledUnit) -> None:
        names = [name for name in unit.blueprint.blackboard if unit.types[name] != LIST]
        self.named(lambda: self.brain["blackboard"], names, lambda *_: None)

    def named(self, holder: Callable[[], Value], names: list[str], has: Callable[[str], Any]) -> None:
        """Transfer fields as pairs of a name and a value. `has` gives the flag for one that is set."""
        code, cast, stream = self.cast.code, self.cast, self.stream
        if self.is_saving:
            for name in names:
                flag = has(name)
                with code.when(code.constant(BOOL, True) if flag is None else flag[0][flag[1]]):
                    put(stream, " :")
                    for value in (code.constant(TEXT, name), holder()[name]):
                        text.put_value(cast, stream, self.brain, value)
            return
        with code.loop() as loop:
            loop.leave_if(~takes(stream, ":"))
            with code.block(name="stored") as block:
                read = text.read_quoted(stream).named("name")
                for name in names:
                    with code.when(read.equals(name)):
                        # An edit may have changed its type, and it then keeps its default.
                        value, type = text.read_value(cast, stream, self.brain), holder()[name].type
                        with code.when(fits(value, type)):
                            holder()[name] = unbox(value, type)
                        if (flag := has(name)) is not None:
                            flag[0][flag[1]] = True
                        block.leave()
                text.read_value(cast, stream, self.brain)


def _message(transfer: Transfer, message: Value) -> None:
    for name in _OF_A_MESSAGE:
        transfer.plain(message, name, transfer.cast.message[name])
    keys = list(transfer.cast.types.payload)
    transfer.named(lambda: message["payload"], keys, lambda key: (message, f"has key {key}"))


@routine
def write_message(cast: Cast, writer: Value, brain: Value, message: Value) -> None:
    with cast.code.when(~message["is_set"]):
        put(writer, " ~")
    with cast.code.when(message["is_set"]):
        put(writer, " <")
        text.put_value(cast, writer, brain, message["name"])
        _message(Transfer(cast, True, writer, brain), message)
        put(writer, " >")


@routine
def read_message(cast: Cast, reader: Value, brain: Value, message: Value) -> None:
    copy_from(message, brain["director"]["no_message"])
    with cast.code.when(~takes(reader, "~")):
        reader["is_damaged"] |= ~takes(reader, "<")
        give_name(cast, brain, message, text.read_quoted(reader))
        _message(Transfer(cast, False, reader, brain), message)
        reader["is_damaged"] |= ~takes(reader, ">")


def _each_running(node: Node, name: str, visit: Callable[[Node], None]) -> None:
    def write() -> None:
        visit(node)
        for child in node.running_child(lambda _: True):
            _each_running(child, name, visit)

    if node.slots or node.children:
        node.call(name, write)


def _digest(unit: CompiledUnit) -> str:
    def layout(field: Field) -> object:
        if field.type is unit.cast.message:
            return field.name, "message"
        if isinstance(field.type, Record):
            return field.name, [layout(each) for each in _saved(field.type.fields.values())]
        return field.name, "number" if field.type in (BYTE, SHORT, WORD, LONG, FLOAT) else str(field.type)

    def slots_in(node: Node) -> list[Field]:
        return [*node.slots, *(field for child in node.children for field in slots_in(child))]

    nodes = [(id, kind_of(definition)) for id, definition in unit.blueprint.by_id.items()]
    fields = [layout(each) for each in _saved((*unit.memories, *slots_in(unit.root)))]
    return hashlib.sha256(ascii([nodes, fields]).encode()).hexdigest()[:16]


def _run(unit: CompiledUnit, is_saving: bool) -> None:
    code = unit.code

    def transfer() -> Transfer:
        return Transfer(
            unit.cast, is_saving, code.this["director"]["writer" if is_saving else "reader"], code.this
        )

    def visit(node: Node) -> None:
        for field in _saved(node.slots):
            count = node.slots[field]
            transfer().field(code.this, field, "count" if count is None else count.field)

    for field in (
        unit.record["life"],
        unit.record["status"],
        unit.root.site.scope.began.field,
        *_saved(unit.memories),
    ):
        transfer().field(code.this, field)
    with code.when(code.this["life"].equals(LIVE)):
        _each_running(unit.root, "save" if is_saving else "restore", visit)


def _common(transfer: Transfer, unit: CompiledUnit) -> None:
    code, brain, stream = unit.code, transfer.brain, transfer.stream
    for name in _CLOCK:
        transfer.plain(brain, name, unit.record[name])
    if transfer.is_saving:
        for half in ("high", "low"):
            text.put_number(stream, code.perform(FLOAT, f"{half} half", brain["rng"]))
        put(stream, "\n")
    else:
        halves = [text.read_as(unit.cast, stream, brain, LONG) for _ in range(2)]
        code.perform(None, "set halves", brain["rng"], *halves)
    transfer.blackboard(unit)
    if transfer.is_saving:
        put(stream, "\n")
    transfer.field(brain, unit.record["queue"])


def _save(unit: CompiledUnit) -> None:
    cast, brain = unit.cast, unit.code.this
    writer = brain["director"]["writer"]
    put(writer, f"{HEADER} {VERSION}")
    text.put_value(cast, writer, brain, unit.code.constant(TEXT, unit.blueprint.name))
    put(writer, "\n")
    _common(Transfer(cast, True, writer, brain), unit)
    put(writer, f"\nrun {_digest(unit)}")
    _run(unit, True)
    put(writer, "\n#")


def _restore(unit: CompiledUnit) -> None:
    code, cast, brain = unit.code, unit.cast, unit.code.this
    reader = brain["director"]["reader"]
    _common(Transfer(cast, False, reader, brain), unit)
    brain["life"], brain["is_continued"] = NEW, takes(reader, f"run {_digest(unit)}")
    with code.when(brain["is_continued"]):
        _run(unit, False)
        with code.when(brain["life"].equals(LIVE)):
            _each_running(unit.root, "resume", lambda node: getattr(node, "resume", lambda: None)())


def export(cast: Cast) -> None:
    code = cast.code
    cast.brain.add(Field("is_continued", BOOL))

    def refusing(block: Exit) -> AbstractContextManager[None]:
        def escape(why: str) -> None:
            cast.report(code.this, why)
            block.leave()

        return code.escaping(escape)

    def save() -> Value:
        brain = code.this
        writer = brain["director"]["writer"]
        with (
            code.block(TEXT) as block,
            refusing(block),
        ):
            code.fail_if(brain["is_busy"], "a brain cannot be saved in the middle of a step")
            text.clear(writer)
            for unit, own in cast.each_unit(brain):
                # A node asks for some of its run state only as its code is written.
                unit.method("save run", functools.partial(_save, unit), own).detail.comes_last = True
            text.put_number(writer, text.checksum_of(text.text_in(writer)).to(FLOAT))
            put(writer, "\n")
            code.fail_if(
                writer["has_failed"],
                "a brain that holds a thing cannot be saved unless the hook name_of names it",
            )
            advice = f"compile with a higher --capacity text={cast.capacities.text}"
            code.fail_if(
                code.perform(BOOL, "is full", writer["buffer"]), f"there is no room for the save; {advice}"
            )
            block.leave(text.text_in(writer))
        return block.result

    def restore(saved: Value) -> Value:
        brain = code.this
        reader = brain["director"]["reader"]
        with (
            code.block(RESTORED) as block,
            refusing(block),
        ):
            code.fail_if(
                brain["is_busy"] | brain["is_removed"], "this brain is removed, or in the middle of a step"
            )
            _check(cast, reader, saved)
            name = text.read_quoted(reader).named("name")
            for unit, _ in cast.each_unit(brain):
                code.fail_if(name.differs(unit.blueprint.name), "this save is of another archetype")
            at = reader["at"].named("at")
            controls.control(cast, brain, controls.STOP)
            # The game's callbacks may have restored another brain meanwhile.
            text.open_reader(reader, saved)
            reader["at"], brain["is_busy"] = at, True
            for unit, own in cast.each_unit(brain):
                unit.method("restore run", functools.partial(_restore, unit), own).detail.comes_last = True
            controls.run_controls(cast, brain)
            brain["is_busy"] = False
            block.leave(brain["is_continued"].select(CONTINUED, RESTARTED, RESTORED))
        return block.result

    doc = "Give the whole run as text, or empty text after an error."
    cast.export(cast.brain, "save", save, doc)
    cast.export(cast.brain, "restore", restore, "Stop what runs, and continue from a save.", TEXT)


def _check(cast: Cast, reader: Value, saved: Value) -> None:
    """Fail unless a save is whole, before anything changes. Leave the reader after its version."""
    code, last = cast.code, Variable(cast.code, WORD, name="last mark")
    text.open_reader(reader, saved)
    code.fail_if(~takes(reader, HEADER), "this is no save of a compiled brain")
    code.fail_if(text.read_number(reader) > VERSION, "this save is of a later version; update cunning")
    after_version = reader["at"].named("after version")
    with code.loop() as loop:
        loop.leave_if((unit := text.code_at(saved, reader["at"])).equals(0))
        reader["at"] += 1
        last.set(unit.equals(ord("#")).select(reader["at"], last.get()))
    reader["at"] = last.get()
    is_whole = text.read_number(reader).equals(text.checksum_of(saved).to(FLOAT)) & ~reader["is_damaged"]
    code.fail_if(~is_whole, "this save is cut off or damaged")
    reader["at"] = after_version
