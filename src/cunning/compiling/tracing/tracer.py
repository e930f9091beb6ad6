"""The code that a build with tracing has around each call from the game, and each call of it."""

import functools
from collections.abc import Callable
from typing import Any

from ...lowering.form import (
    ANY,
    BOOL,
    FLOAT,
    LIST,
    TEXT,
    WORD,
    Record,
    Value,
    Variable,
    routine,
)
from .. import saving, text, values
from ..cast import Cast, fill, owned
from ..notation import quoted
from ..unit import CompiledUnit
from .format import CALLS, CONTROLS, HEADER, VERSION, Line, file_lines, variables_of

_UNTRACED = ("report_error", "write_log", "write_trace", "name_of", "thing_named")
_SENDING = ("send", "forward", "finish_move")
_SIMPLE = {"cancel": Line.CANCEL, "random": Line.DRAW, "request": Line.REQUEST, "restore": Line.RESTORE}


class Tracer:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.code = cast, cast.code
        cast.add_hook("write_trace", None, "Add this text to the trace's file.", True, text=TEXT)
        cast.add_hook(
            "traced_position", ANY, "Give the point where the agent is, for the debugger's world view."
        )
        cast.hooks["name_of"].is_required = True
        fill(cast.director, owned("trace", cast.writer), traced_count=WORD, has_untraced=BOOL, was_y_up=BOOL)
        fill(cast.director, unwritten=cast.message, receiver=cast.brain)
        fill(cast.brain, trace_number=WORD, trace_depth=WORD, is_traced=BOOL, is_synced=BOOL)
        fill(cast.brain, traced_position=ANY, traced_group=ANY, traced_draws=FLOAT, traced_paths=FLOAT)

    # Lines

    def line(self, brain: Value, kind: Line, *given: Value | int | str) -> None:
        """Only a line about the director has no brain's number."""
        writer = brain["director"]["trace"].named("trace")
        self._begin(brain, kind.value)
        has_number = kind not in (Line.SPAWN, Line.CAPACITY, Line.Y_IS_UP, Line.FRAME, Line.END)
        for each in (*[brain["trace_number"]] * has_number, *given):
            if not isinstance(each, Value):
                text.put(writer, f" {quoted(each) if isinstance(each, str) else each}")
            elif each.type is self.cast.message:
                saving.write_message(self.cast, writer, brain, each)
            else:
                text.put_value(self.cast, writer, brain, each)
        if kind is not Line.VERIFY:
            self._end(brain)

    @routine
    def _begin(self, brain: Value, letter: Value) -> None:
        text.clear(brain["director"]["trace"])
        text.put(brain["director"]["trace"], letter)

    @routine
    def _end(self, brain: Value) -> None:
        writer = brain["director"]["trace"]
        text.put(writer, "\n")
        with self.code.when(self.code.perform(BOOL, "is full", writer["buffer"])):
            self.cast.report_overflow(brain, "a line of the trace was cut short", "text")
        self.cast.call("write_trace", brain, text.text_in(writer))

    @routine
    def _catch_up(self, brain: Value) -> None:
        """Write what the game may still have been changing: new brains, and the latest message."""
        code, director = self.code, brain["director"]
        with code.when(director["has_untraced"]):
            director["has_untraced"] = False
            for other in self.cast.each_linked(director["first"]):
                with code.when(~other["is_traced"]):
                    self._announce(other)
        with code.when(director["y_is_up"] ^ director["was_y_up"]):
            director["was_y_up"] = director["y_is_up"]
            self.line(brain, Line.Y_IS_UP, director["y_is_up"])
        with code.when(director["unwritten"].differs(None)):
            self.line(director["receiver"], Line.SEND, director["unwritten"])
            director["unwritten"] = director["receiver"] = None

    @routine
    def _announce(self, brain: Value) -> None:
        code, cast, director = self.code, self.cast, brain["director"]
        with code.when(director["traced_count"].equals(0)):
            blueprints = [unit.blueprint for unit in cast.units]
            lines = [f"{HEADER} {VERSION}"]
            lines += [
                f"{Line.FILE} {n} {quoted(path)} {quoted(part)}" for n, path, part in file_lines(blueprints)
            ]
            names = (" ".join(map(quoted, sorted(each))) for each in (cast.actions, cast.types.parameters))
            for each in (*lines, f"{Line.NAMES} [ {' ] [ '.join(names)} ]"):
                cast.call("write_trace", brain, f"{each}\n")
            for index in code.counting(director["count"]):
                self.line(brain, Line.CAPACITY, director["tokens", index], director["capacities", index])
        brain["trace_number"], brain["is_traced"] = director["traced_count"], True
        director["traced_count"] += 1
        halves = (code.perform(FLOAT, f"{half} half", brain["rng"]) for half in ("high", "low"))
        self.line(brain, Line.SPAWN, brain["archetype"], brain["agent"], *halves, brain["offset"])
        self._sync(brain, True)

    # Variables

    @routine
    def _sync(self, brain: Value, is_the_games: Value) -> None:
        for unit, own in self.cast.each_unit(brain):
            unit.method("trace variables", functools.partial(self._variables, unit), own, is_the_games)
        brain["is_synced"] = True

    def _variables(self, unit: CompiledUnit, is_the_games: Value) -> None:
        code, brain = self.code, self.code.this
        names = variables_of(unit.blueprint)
        for number, name in enumerate(names):
            value = brain["inputs" if name in unit.blueprint.inputs else "blackboard"][name].named(name)
            if value.type == LIST:
                has_changed = self._list_has_changed(unit, name, value)
            else:
                seen = unit.column(f"traced {name}", ANY, is_scratch=True)
                has_changed = ~_is_identical(seen.get(), value := values.box(value))
                seen.set(value)
            with code.when(has_changed | ~brain["is_synced"]):
                if value.type == ANY:
                    self._variable(brain, is_the_games, number, value)
                else:
                    self.line(brain, Line.SET, number, value)
        with code.when(~_is_identical(brain["traced_group"], brain["group"])):
            brain["traced_group"] = brain["group"]
            self.line(brain, Line.SET, len(names), brain["group"])

    @routine
    def _variable(self, brain: Value, is_the_games: Value, number: Value, value: Value) -> None:
        for kind, is_so in ((Line.SET, is_the_games), (Line.HAS, ~is_the_games)):
            with self.code.when(is_so):
                self.line(brain, kind, number, value)

    def _list_has_changed(self, unit: CompiledUnit, name: str, items: Value) -> Value:
        code, size, count = self.code, self.cast.capacities.candidates, items.apply("length", gives=WORD)
        seen = unit.column(f"traced {name}", ANY, is_scratch=True, count=size).field
        seen_count = unit.column(f"traced count of {name}", WORD, is_scratch=True)
        has_changed = Variable(code, BOOL, seen_count.get().differs(count) | (count > size), "has changed")
        seen_count.set(count)
        for index in code.counting((count > size).select(0, count)):
            item = items.apply("item", index, gives=ANY).named("item")
            has_changed.set(has_changed.get() | ~_is_identical(code.this[seen, index], item))
            code.this[seen, index] = item
        return has_changed.get()

    # Around the calls

    @routine
    def _enter(self, brain: Value) -> None:
        self._sync(brain, True)
        brain["trace_depth"] += 1

    @routine
    def _leave(self, brain: Value) -> None:
        code = self.code
        self._catch_up(brain)
        self._sync(brain, False)
        brain["trace_depth"] -= 1
        with code.when(~brain["is_busy"]):
            self._verify(brain)
        self.line(brain, Line.END)

    def _verify(self, brain: Value) -> None:
        code, cast = self.code, self.cast
        draws, paths = code.perform(FLOAT, "low half", brain["rng"]), Variable(code, FLOAT, name="paths")
        for unit, own in cast.each_unit(brain):
            paths.set(unit.method("digest of places", functools.partial(_digest_of_places, unit), own))
        with code.when(draws.differs(brain["traced_draws"]) | paths.get().differs(brain["traced_paths"])):
            brain["traced_draws"], brain["traced_paths"] = draws, paths.get()
            self.line(brain, Line.VERIFY, draws)
            index = Variable(code, WORD, name="index")
            with code.loop() as loop:
                loop.leave_if((path := cast.invoke(cast.brain, "active", brain, index.get())).equals(""))
                text.put_value(cast, brain["director"]["trace"], brain, path)
                index.set(index.get() + 1)
            self._end(brain)

    @routine
    def _note_position(self, brain: Value) -> None:
        code, cast = self.code, self.cast
        with code.when(brain["agent"].differs(None)):
            position = cast.call_untraced("traced_position", brain).named("position")
            with code.when(~_is_identical(position, brain["traced_position"])):
                brain["traced_position"] = position
                self.line(brain, Line.POSITION, position)

    def around_export(
        self, record: Record, name: str, body: Callable[..., Value | None]
    ) -> Callable[..., Value | None]:
        code, cast = self.code, self.cast

        @functools.wraps(body)
        def of_a_brain(*given: Value) -> Value | None:
            brain, is_scope = code.this, name in ("tick", *CONTROLS)
            self._catch_up(brain)
            if is_scope:
                self.line(
                    brain,
                    *((Line.TICK, given[0]) if name == "tick" else (Line.CONTROL, CONTROLS.index(name))),
                )
                self._enter(brain)
                self._note_position(brain)
            elif name not in _SENDING:
                self.line(brain, _SIMPLE[name], *(() if name == "restore" else given))
            count = brain["queue"]["count"].named("count")
            result = body(*given)
            if is_scope:
                self._leave(brain)
            elif name in _SENDING:
                with code.when(brain["queue"]["count"] > count):
                    brain["director"]["unwritten"], brain["director"]["receiver"] = (
                        brain["queue"]["items", count],
                        brain,
                    )
            return result

        @functools.wraps(body)
        def of_the_director(*given: Value) -> None:
            # A hook needs a brain. Capacities that are set before there is one are written along with it.
            first = code.this["first"].named("first")
            with code.when(first.differs(None)):
                self._catch_up(first)
                self.line(first, Line.FRAME if name == "tick" else Line.CAPACITY, *given)
            body(*given)
            if name == "tick":
                with code.when(first.differs(None)):
                    self._end_frame(code.this)

        @functools.wraps(body)
        def of_a_new_brain(*given: Value) -> None:
            body(*given)
            given[0]["has_untraced"] = True

        if record is cast.brain and name in ("tick", *CONTROLS, *_SENDING, *_SIMPLE):
            return of_a_brain
        if record is cast.director and name in ("tick", "set_capacity"):
            return of_the_director
        return of_a_new_brain if record.base is cast.brain else body

    def _end_frame(self, director: Value) -> None:
        """The brain that began it may be gone by now, and so may all the others."""
        line = self.code.constant(TEXT, f"{Line.END}\n")
        self.code.perform(
            None, "hook", director, director["first"], line, detail=self.cast.hooks["write_trace"]
        )

    def around_hook(self, name: str, node: Any, brain: Value, *given: Value) -> Value:
        """`node` is the definition that the call is for."""
        cast, hook = self.cast, self.cast.hooks[name]
        if name in _UNTRACED:
            return cast.call_untraced(name, brain, *given)
        call = name.rpartition(" ")[2] if node is not None else ""
        if not call:
            result = cast.call_untraced(name, brain, *given)
            self._catch_up(brain)
            with self.code.when(~brain["director"]["has_thrown"]):
                self.line(brain, Line.ANSWER, name, *given, result)
            return result
        unit = next(each for each in cast.units if each.record is brain.type)
        self._begin_call(brain, list(unit.blueprint.by_id).index(node.id), CALLS.index(call))
        result = cast.call_untraced(name, brain, *given)
        self._end_call(brain, values.box(result) if hook.gives else self.code.constant(ANY, None))
        return result

    @routine
    def _begin_call(self, brain: Value, node: Value, call: Value) -> None:
        self._catch_up(brain)
        # Another brain may be stopping this one's claim, with no telling who last changed what.
        self._sync(brain, brain["trace_depth"].equals(0))
        self.line(brain, Line.CALL, node, call, brain["deliveries"])

    @routine
    def _end_call(self, brain: Value, result: Value) -> None:
        self._catch_up(brain)
        self._sync(brain, True)
        self.line(brain, Line.END, result)


@routine
def _is_identical(first: Value, second: Value) -> Value:
    return values.kind(first).equals(values.kind(second)) & values.is_same(first, second)


def _digest_of_places(unit: CompiledUnit) -> Value:
    total = unit.code.constant(FLOAT, 0)
    for number, column in enumerate(dict.fromkeys(column for column, _, _ in unit.places.values())):
        total += column.get().to(FLOAT) * (number + 1) ** 0.5 * (1 + number * 0.6180339887498949)
    return total
