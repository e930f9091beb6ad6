"""The order of a tick, and the functions that a game calls."""

import functools
import math
from collections.abc import Callable

from ..expressions import Const
from ..lowering.form import ANY, BOOL, FLOAT, LONG, TEXT, THING, WORD, Type, Value, Variable, routine
from ..lowering.form.pruning import reached_from
from ..lowering.form.statements import walk
from ..lowering.node import Event
from ..lowering.unit import IDLE, STATUS
from ..model.outline import endings
from ..navigation.navigator import MOVE_FINISHED
from . import controls, saving, tokens
from .cast import ENDED, FINISHED_AT_ONCE, LIVE, Cast
from .controls import control, note_status, run_controls
from .messages import copy_from, enqueue, give_name, new_message, take_next, withdraw
from .unit import CompiledUnit
from .values import GAME, box


def _is_a_duration(dt: Value) -> Value:
    return (dt >= 0.0) & (dt < math.inf)


@routine
def _refuses_tick(cast: Cast, brain: Value, dt: Value) -> Value:
    with cast.code.when(is_refused := brain["is_busy"] | ~_is_a_duration(dt)):
        sentences = ("a brain cannot tick inside its own step", "dt is a finite number of seconds, 0 or more")
        cast.report(brain, brain["is_busy"].select(*sentences, TEXT))
    return is_refused


@routine
def _end_tick(cast: Cast, brain: Value) -> Value:
    run_controls(cast, brain)
    brain["is_busy"] = False
    return brain["is_stopped"].select(IDLE, brain["status"])


class Interface:
    """Each method writes the one of its name that the game calls, on `code.this`."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.code = cast, cast.code

    def export_all(self) -> None:
        cast, brain, director, export = self.cast, self.cast.brain, self.cast.director, self.cast.export
        # Expressions call this, so it comes first.
        export(brain, "is_in", self.is_in, "Tell whether a path, or a name on one, is active.", TEXT)
        doc = (
            "Give the path of one of the innermost active states and behaviors, or empty text past the last."
        )
        export(brain, "active", self.active, doc, WORD, optional=1)
        doc = "Advance the clock by `dt` seconds, deliver messages and update the root."
        export(brain, "tick", self.tick, doc, FLOAT)
        doc = "Queue a message for the next tick. Set its other fields at once, on what this gives."
        export(brain, "send", self.send, doc, TEXT, ANY, optional=1)
        export(brain, "forward", self.forward, "Queue a copy of a message.", cast.message)
        doc = "Withdraw the queued messages of a name, or only those of one request."
        export(brain, "cancel", self.cancel, doc, TEXT, ANY, optional=1)
        export(brain, "finish_move", self.finish_move, "Answer `begin_move()`.", LONG, BOOL)
        export(brain, "start", self.start, "Start the root now. This is optional: the first tick does it.")
        export(
            brain, "stop", self.stop, "Stop everything that runs. The brain then ignores ticks and messages."
        )
        export(
            brain, "restart", self.restart, "Clear the run, keep the blackboard, and start the root again."
        )
        export(brain, "replan", self.replan, "Stop the running behavior, locked or not, and choose afresh.")
        export(
            brain, "remove", self.remove, "Stop it for good, and take it off its director. Call this last."
        )
        export(brain, "random", self.random, "Draw from the brain's own generator, from 0 up to 1.")
        export(brain, "request", self.request, "Give an id that this brain has not used before.")
        export(director, "tick", self.tick_all, "Tick every brain, in the order they were made.", FLOAT)
        doc = "Let so many brains hold a token at once, in place of one."
        export(director, "set_capacity", functools.partial(tokens.set_capacity, cast), doc, ANY, WORD)
        export(director, "remove_all", self.remove_all, "Remove every brain, as when a level ends.")
        for key, type in cast.types.payload.items():
            doc = f"Give the data a key, which assets read as `message.data.{key}`."
            export(cast.message, f"set {key}", functools.partial(self.set_key, key), doc, type)
        for unit in cast.units:
            doc = (
                "Make a brain. Give each its own `seed`, and an `offset` that spreads slow layers over ticks."
            )
            create = functools.partial(self.create_brain, unit)
            export(
                unit.record, "init", create, doc, director, THING, LONG, LONG, optional=1
            ).is_constructor = True
        self.code.finish()
        # A save has the fields that all that code reads.
        saving.export(cast)
        self.code.finish()
        # Only now is it known which hooks the code calls.
        called = (each for f in reached_from(cast.exported) for each in walk(f.body))
        used = {each.detail for each in called if isinstance(each, Value) and each.operation == "hook"}
        cast.hooks = {name: hook for name, hook in cast.hooks.items() if hook in used}
        export(
            director, "init", self.create_director, "Make a director for a game's hooks.", GAME
        ).is_constructor = True
        self.code.finish()

    def create_director(self, game: Value) -> None:
        code, director = self.code, self.code.this
        code.perform(None, "take game", director, game)
        for hook in self.cast.hooks.values():
            if hook.is_required:
                with code.when(~code.compute(BOOL, "has hook", director, detail=hook)):
                    self.cast.tell(director, code.compute(TEXT, "hook missing", detail=hook))

    def create_brain(
        self, unit: CompiledUnit, director: Value, agent: Value, seed: Value, offset: Value
    ) -> None:
        code, brain = self.code, self.code.this
        brain["director"], brain["agent"], brain["offset"] = director, agent, offset
        brain["archetype"], brain["ticked_in"] = self.cast.units.index(unit), director["frame"]
        code.perform(None, "seed", brain["rng"], seed)
        with code.block() as block, unit.root.terms.attempt(None, block.leave):
            for name, entry in unit.blueprint.blackboard.items():
                brain["blackboard"][name] = unit.terms(unit.root.site.scope).typed(
                    Const(entry.default), unit.types[name]
                )
        brain["previous"] = last = director["last"].named("last")
        with code.when(is_first := last.equals(None)):
            director["first"] = brain
        with code.when(~is_first):
            last["next"] = brain
        director["last"] = brain

    def tick(self, dt: Value) -> Value:
        return self._ask_unit("run tick", self.run_tick, dt, STATUS)

    def run_waiting_controls(self) -> None:
        with self.code.when(self.code.this["control_count"] > 0):
            run_controls(self.cast, self.code.this)

    def run_tick(self, unit: CompiledUnit, dt: Value) -> Value:
        """The usual tick only moves the clock and updates the root. All else is in functions apart."""
        code, brain = self.code, self.code.this
        code.writing.function.is_kept_apart = len(self.cast.units) > 1
        with code.block(STATUS) as block:
            # A brain that is live is not stopped.
            is_usual = ~brain["is_busy"] & brain["life"].equals(LIVE) & brain["queue"]["count"].equals(0)
            with code.when(is_usual := is_usual & _is_a_duration(dt), usually=True):
                self.begin_tick(unit, dt)
                brain["now"] += dt
            with code.when(~is_usual):
                block.leave_if(_refuses_tick(self.cast, brain, dt), brain["status"])
                block.leave_if(brain["is_stopped"], IDLE)
                prepare = functools.partial(self.prepare_tick, unit)
                unit.method("prepare tick", prepare, brain, dt).detail.is_kept_apart = True
                with code.when(brain["life"].differs(LIVE)):
                    brain["life"] = ENDED
                    block.leave(_end_tick(self.cast, brain))
            note_status(unit, status := unit.root.update())
            with code.when(brain["control_count"] > 0, usually=False):
                block.leave(_end_tick(self.cast, brain))
            brain["is_busy"] = False
            block.leave(status)
        return block.result

    def begin_tick(self, unit: CompiledUnit, dt: Value) -> None:
        brain = self.code.this
        brain["is_busy"], brain["dt"] = True, dt
        brain["passes"] += 1
        controls.open_tick(unit)

    def prepare_tick(self, unit: CompiledUnit, dt: Value) -> None:
        code, brain = self.code, self.code.this
        self.begin_tick(unit, dt)
        with code.when(brain["life"].differs(LIVE) & brain["life"].differs(FINISHED_AT_ONCE)):
            controls.start_root(unit)
            self.run_waiting_controls()
        brain["now"] += dt
        self.deliver(unit)

    def deliver(self, unit: CompiledUnit) -> None:
        code, brain = self.code, self.code.this
        with code.loop() as loop:
            loop.leave_if(~take_next(self.cast, brain))
            brain["deliveries"] += 1
            if unit.root.listens:
                with code.when(brain["life"].equals(LIVE)):
                    note_status(unit, unit.root.on_event(Event(True, brain["hearing"])))
            self.run_waiting_controls()

    def tick_all(self, dt: Value) -> None:
        code, cast, director = self.code, self.cast, self.code.this
        with code.block() as block:
            with code.when(director["is_ticking"]):
                cast.tell(director, "the director cannot tick inside its own tick")
                block.leave()
            director["is_ticking"], director["dt"], director["next"] = True, dt, director["first"]
            director["frame"] += 1
            with code.loop() as loop:
                # A brain that is removed moves `next` on, and one that is made waits for the next frame.
                loop.leave_if((brain := director["next"].named("brain")).equals(None))
                director["next"] = brain["next"]
                with code.when(brain["ticked_in"] < director["frame"]):
                    brain["ticked_in"] = director["frame"]
                    cast.invoke(cast.brain, "tick", brain, dt)
            director["is_ticking"] = False

    def send(self, name: Value, data: Value) -> Value:
        brain = self.code.this
        # Not `outgoing`, since a hook may send while a node is still handing that one out.
        copy_from(message := brain["dropped"], brain["director"]["no_message"])
        give_name(self.cast, brain, message, name)
        message["data"] = data
        return enqueue(self.cast, brain, message)

    def forward(self, message: Value) -> None:
        enqueue(self.cast, self.code.this, message)

    def cancel(self, name: Value, request: Value) -> None:
        withdraw(self.code.this, name, request)

    def finish_move(self, request: Value, has_arrived: Value) -> None:
        brain = self.code.this
        message = new_message(self.cast, brain, brain["dropped"], MOVE_FINISHED)
        message["request"], message["failed"] = box(request), ~has_arrived
        enqueue(self.cast, brain, message)

    def set_key(self, key: str, value: Value) -> None:
        message = self.code.this
        message["payload"][key], message[f"has key {key}"], message["is_mapping"] = value, True, True

    def start(self) -> None:
        with self.code.when(is_stopped := self.code.this["is_stopped"]):
            self.restart()
        with self.code.when(~is_stopped):
            control(self.cast, self.code.this, controls.START)

    def stop(self) -> None:
        control(self.cast, self.code.this, controls.STOP)

    def restart(self) -> None:
        self.code.this["queue"]["count"] = 0
        control(self.cast, self.code.this, controls.RESTART)

    def replan(self) -> None:
        control(self.cast, self.code.this, controls.REPLAN)

    def remove(self) -> None:
        with self.code.when(~self.code.this["is_removed"]):
            self.code.this["is_removed"] = True
            control(self.cast, self.code.this, controls.REMOVE)

    def remove_all(self) -> None:
        code, cast = self.code, self.cast
        # A hook may remove others, and a brain in the middle of a step stays in the list until that ends.
        with code.loop() as loop, code.block(name="one") as block:
            for brain in cast.each_linked(code.this["first"]):
                with code.when(~brain["is_removed"]):
                    cast.invoke(cast.brain, "remove", brain)
                    block.leave()
            loop.leave()

    def random(self) -> Value:
        return self.code.perform(FLOAT, "random", self.code.this["rng"])

    def request(self) -> Value:
        self.code.this["requests"] += 1
        return self.code.this["requests"]

    def _ask_unit(
        self, name: str, write: Callable[[CompiledUnit, Value], Value], given: Value, gives: Type
    ) -> Value:
        with self.code.block(gives) as block:
            for unit, own in self.cast.each_unit(self.code.this):
                block.leave(unit.method(name, functools.partial(write, unit), own, given))
        return block.result

    def is_in(self, name: Value) -> Value:
        def write(unit: CompiledUnit, name: Value) -> Value:
            with self.code.block(BOOL) as block:
                for id in unit.places:
                    with self.code.when(unit.is_active(id)):
                        for ending in endings(unit.path_of(id)):
                            block.leave_if(name.equals(ending), True)
            return block.result

        return self._ask_unit("is in place", write, name, BOOL)

    def active(self, index: Value) -> Value:
        def write(unit: CompiledUnit, index: Value) -> Value:
            code, to_skip = self.code, Variable(self.code, WORD, index, "to skip")
            with code.block(TEXT) as block:
                for id, inside in unit.places_inside().items():
                    is_innermost = unit.is_active(id)
                    for inner in inside:
                        is_innermost &= ~unit.is_active(inner)
                    with code.when(is_innermost):
                        block.leave_if(to_skip.get().equals(0), unit.path_of(id))
                        to_skip.set(to_skip.get() - 1)
            return block.result

        return self._ask_unit("active path", write, index, TEXT)
