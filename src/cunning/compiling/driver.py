"""A game that lives in another process, written in the form, so that Python can play compiled code.

It reads commands, a line each, and answers each with `done`. A hook writes `call`, its name and its
arguments, and then takes commands until one is `return`. Values are as in `text.py`.
An error that is no brain's comes before `done`, as the line `error` and then its text.
`remote.py` is the other end.
"""

import functools
import inspect
from collections.abc import Callable

from ..lowering.form import (
    ANY,
    BOOL,
    FLOAT,
    LIST,
    LONG,
    TEXT,
    THING,
    WORD,
    Field,
    Function,
    Hook,
    Record,
    Type,
    Value,
    Variable,
    routine,
)
from . import saving, text
from .cast import Cast, fill, owned
from .text import put, takes
from .values import GAME

MOST_BRAINS = 128
MOST_THINGS = 1024
_WITHOUT_ARGUMENTS = ("start", "stop", "restart", "replan", "remove", "random", "request", "save")


class Driver:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.code = cast, cast.code
        self.record, self.thing = cast.record("driver"), cast.record("named thing")
        fill(self.thing, name=TEXT)
        fill(self.record, Field("brains", cast.brain, MOST_BRAINS), Field("things", self.thing, MOST_THINGS))
        fill(
            self.record,
            owned("reader", cast.reader),
            owned("writer", cast.writer),
            owned("message", cast.message),
        )
        fill(self.record, director=cast.director, line=THING, brain_count=WORD, thing_count=WORD)
        self.hooks: dict[Hook, Function] = {}
        for hook in cast.hooks.values():
            self.hooks[hook] = self.code.function(
                f"drive {hook.name}", self._hook_body(hook), None, *hook.parameters.values()
            )
        self.main = self.code.function("drive", self._main, None, GAME, THING)
        self.code.finish()

    def _main(self, game: Value, line: Value) -> None:
        code, driver = self.code, self.code.perform(self.record, "new", detail=self.record)
        driver["director"] = code.perform(self.cast.director, "new", game, detail=self.cast.director)
        driver["line"], driver["director"]["data"] = line, driver.to(THING)
        self._serve(driver)

    def _hook_body(self, hook: Hook) -> Callable[..., Value | None]:
        def body(*given: Value) -> Value | None:
            brain = given[0]
            driver = brain["director"]["data"].to(self.record).named("driver")
            if hook.name == "name_of":
                return given[1].to(self.thing)["name"]
            if hook.name == "thing_named":
                return self._thing_named(driver, brain, given[1]).to(THING)
            self._begin(driver, "call")
            self._put(driver, brain, self.code.constant(TEXT, self._key_of(hook)))
            for each in given:
                self._put(driver, brain, each)
            self._send(driver)
            self._serve(driver)
            return None if hook.gives is None else self._read(driver, brain, hook.gives)

        def checked(*given: Value) -> Value | None:
            # An error that is no brain's cannot find its driver, so `_serve` passes it on.
            with self.code.when(given[0].differs(None)):
                body(*given)
            return None

        written = checked if hook.name in ("report_error", "write_trace") else body
        names = [name.replace(" ", "_") for name in hook.parameters]
        written.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        )
        return written

    def _key_of(self, hook: Hook) -> str:
        return next(key for key, each in self.cast.hooks.items() if each is hook)

    @routine
    def _thing_named(self, driver: Value, brain: Value, name: Value) -> Value:
        with self.code.block(self.thing) as block:
            for index in self.code.counting(driver["thing_count"]):
                block.leave_if(driver["things", index]["name"].equals(name), driver["things", index])
            block.leave_if(driver["thing_count"] >= MOST_THINGS)
            thing = self.code.perform(self.thing, "new", detail=self.thing)
            thing["name"] = self.code.perform(TEXT, "keep", driver["director"]["texts"], name)
            driver["things", driver["thing_count"]] = thing
            driver["thing_count"] += 1
            block.leave(thing)
        return block.result

    def _begin(self, driver: Value, word: str) -> None:
        text.clear(driver["writer"])
        put(driver["writer"], word)

    def _send(self, driver: Value) -> None:
        self.code.perform(None, "write line", driver["line"], text.text_in(driver["writer"]))

    def _put(self, driver: Value, brain: Value, value: Value) -> None:
        """A record is its public fields by name, in braces."""
        code, writer, type = self.code, driver["writer"], value.type
        if type is self.cast.brain:
            for index in code.counting(driver["brain_count"]):
                with code.when(driver["brains", index].equals(value)):
                    text.put_number(writer, index.to(FLOAT))
        elif type is self.cast.message:
            saving.write_message(self.cast, writer, brain, value)
        elif isinstance(type, Record):
            put(writer, " {")
            for field in (
                each for each in type.fields.values() if each.doc is not None and each.type != THING
            ):
                self._put(driver, brain, code.constant(TEXT, field.name))
                self._put(driver, brain, value[field])
            put(writer, " }")
        else:
            text.put_value(self.cast, writer, brain, value)

    def _read(self, driver: Value, brain: Value, type: Type) -> Value:
        """A list is its length and then its items."""
        if type == LIST:
            return self._read_list(driver, brain)
        return text.read_as(self.cast, driver["reader"], brain, type)

    @routine
    def _read_list(self, driver: Value, brain: Value) -> Value:
        count = self._read(driver, brain, WORD).named("count")
        items = self.code.perform(LIST, "new list", count)
        for index in self.code.counting(count):
            self.code.perform(None, "set item", items, index, self._read(driver, brain, ANY))
        return items

    @routine
    def _serve(self, driver: Value) -> None:
        code, reader = self.code, driver["reader"]
        with code.loop() as loop:
            text.open_reader(reader, code.perform(TEXT, "read line", driver["line"]))
            loop.leave_if(text.peek(reader).equals(0))
            loop.leave_if(takes(reader, "return"))
            self._obey(driver)
            with code.when((error := driver["director"]["last_error"].named("error")).differs("")):
                for line in (code.constant(TEXT, "error"), error):
                    code.perform(None, "write line", driver["line"], line)
                driver["director"]["last_error"] = ""
            self._send(driver)

    @routine
    def _obey(self, driver: Value) -> None:
        code, cast, reader, director = self.code, self.cast, driver["reader"], driver["director"]
        with code.block() as block:
            with code.when(takes(reader, "spawn")):
                self._spawn(driver)
                block.leave()
            brain = driver["brains", text.read_number(reader).to(WORD)].named("brain")
            read = functools.partial(self._read, driver, brain)

            def on(name: str, act: Callable[[], object]) -> None:
                with code.when(takes(reader, f"{name}:")):
                    result = act()
                    self._begin(driver, "done")
                    if isinstance(result, Value) and result.type:
                        self._put(driver, brain, result)
                    block.leave()

            for name in _WITHOUT_ARGUMENTS:
                on(name, functools.partial(cast.invoke, cast.brain, name, brain))
            on("tick", lambda: cast.invoke(cast.brain, "tick", brain, read(FLOAT)))
            on("is_in", lambda: cast.invoke(cast.brain, "is_in", brain, read(TEXT)))
            on("restore", lambda: cast.invoke(cast.brain, "restore", brain, self._own_copy(driver)))
            on("frame", lambda: cast.invoke(cast.director, "tick", director, read(FLOAT)))
            on(
                "capacity",
                lambda: cast.invoke(cast.director, "set_capacity", director, read(ANY), read(WORD)),
            )
            on("remove_all", lambda: cast.invoke(cast.director, "remove_all", director))
            on("y_is_up", lambda: director.__setitem__("y_is_up", read(BOOL)))
            on("halves", lambda: code.perform(None, "set halves", brain["rng"], read(LONG), read(LONG)))
            for name in ("group", "now", "offset", "agent", "passes", "ticked_in"):
                on(
                    name,
                    functools.partial(lambda key: brain.__setitem__(key, read(cast.brain[key].type)), name),
                )
            on("send", functools.partial(self._forward, driver, brain))
            on("set", functools.partial(self._set, driver, brain))
            on("no_capacities", lambda: director.__setitem__("count", 0))
            on("clear", lambda: brain["queue"].__setitem__("count", 0))
            with code.when(takes(reader, "queue:")):
                self._begin(driver, "done")
                for index in code.counting(brain["queue"]["count"]):
                    self._put(driver, brain, brain["queue"]["items", index])
                block.leave()
            self._show(driver, brain)

    def _own_copy(self, driver: Value) -> Value:
        """Callbacks of the stop that begins a restore would write over the reader's text."""
        writer = driver["director"]["writer"]
        text.clear(writer)
        put(writer, text.read_quoted(driver["reader"]))
        return text.text_in(writer)

    def _spawn(self, driver: Value) -> None:
        code = self.code
        number = text.read_number(driver["reader"]).to(WORD).named("archetype")
        for unit in code.numbered(number, enumerate(self.cast.units)):
            given = (
                driver["director"],
                code.constant(THING, None),
                code.constant(LONG, 0),
                code.constant(LONG, 0),
            )
            driver["brains", driver["brain_count"]] = code.perform(
                unit.record, "new", *given, detail=unit.record
            )
        driver["brain_count"] += 1
        self._begin(driver, "done")

    def _forward(self, driver: Value, brain: Value) -> None:
        saving.read_message(self.cast, driver["reader"], brain, driver["message"])
        self.cast.invoke(self.cast.brain, "forward", brain, driver["message"])

    def _set(self, driver: Value, brain: Value) -> None:
        with self.code.loop() as loop:
            loop.leave_if(text.peek(driver["reader"]).equals(0))
            name = self._read(driver, brain, TEXT).named("name")
            for unit, own in self.cast.each_unit(brain):
                for key, type in unit.types.items():
                    with self.code.when(name.equals(key)):
                        value = self._read(driver, brain, type)
                        own["inputs" if key in unit.blueprint.inputs else "blackboard"][key] = value

    def _show(self, driver: Value, brain: Value) -> None:
        """Any other command asks for the blackboard, and then the active paths."""
        code, index = self.code, Variable(self.code, WORD, name="index")
        self._begin(driver, "done")
        for unit, own in self.cast.each_unit(brain):
            if unit.blueprint.blackboard:
                self._put(driver, brain, own["blackboard"])
            else:
                put(driver["writer"], " { }")
        with code.loop() as loop:
            loop.leave_if(
                (path := self.cast.invoke(self.cast.brain, "active", brain, index.get())).equals("")
            )
            self._put(driver, brain, path)
            index.set(index.get() + 1)
