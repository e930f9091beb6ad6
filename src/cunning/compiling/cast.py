"""What the archetypes that are compiled together share: their records, and the game's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ..lowering.form import (
    ANY,
    BOOL,
    BYTE,
    FLOAT,
    LONG,
    TEXT,
    THING,
    WORD,
    Code,
    Field,
    Function,
    Hook,
    Numbering,
    Operand,
    Record,
    Type,
    Value,
    Variable,
    routine,
)
from ..lowering.unit import REASON, STATUS
from ..model.blueprint import Blueprint
from ..model.listening import patterns_in
from ..navigation.navigator import MOVE_FINISHED, QUERY_FINISHED, REPATH_FAILED
from .inference import Signature, Types
from .settings import Settings
from .values import BUFFER, GAME, RNG

if TYPE_CHECKING:
    from .tracing.tracer import Tracer
    from .unit import CompiledUnit

_Item = TypeVar("_Item")
MOST_CONTROLS_WAITING = 32
FREE, HOLD_STARTS, HOLD_ALL = range(3)
HOLD = Numbering(BYTE, "hold", {FREE: "nothing", HOLD_STARTS: "starts", HOLD_ALL: "all"})
NEW, LIVE, FINISHED_AT_ONCE, ENDED = range(4)
LIFE = Numbering(BYTE, "root", dict(enumerate(("is new", "is live", "finished at once", "has ended"))))


def owned(name: str, record: Record, count: int = 0, doc: str | None = None) -> Field:
    return Field(name, record, count, is_owned=True, doc=doc)


def fill(record: Record, *fields: Field, **private: Type) -> None:
    for each in (*fields, *(Field(name, type) for name, type in private.items())):
        record.add(each)


def _plain_first(named: Mapping[str, _Item]) -> list[tuple[str, _Item]]:
    """`run` keeps the names of its hooks when `Run` is added, since the later of two gets a number."""
    return sorted(named.items(), key=lambda pair: (not (pair[0].isascii() and pair[0].islower()), pair[0]))


class Cast:
    def __init__(self, blueprints: Sequence[Blueprint], types: Types, settings: Settings) -> None:
        self.code, self.types, self.settings = Code(), types, settings
        self.capacities = settings.capacities
        self.records: list[Record] = []
        self.hooks: dict[str, Hook] = {}
        self.tracer: Tracer | None = None
        self.warnings: dict[str, int] = {}
        self.exported: list[Function] = []
        self.units: list[CompiledUnit] = []
        heard = patterns_in(each for blueprint in blueprints for each in blueprint.by_id.values())
        self.patterns = sorted({*heard, MOVE_FINISHED, REPATH_FAILED, QUERY_FINISHED})
        self.pattern_type = Numbering(WORD, "heard as", dict(enumerate(["nothing", *self.patterns])))
        """A message is numbered from 1 here, so that 0 can mean one that nothing listens for."""
        self.archetype_type = Numbering(
            WORD, "archetype", {n: each.name for n, each in enumerate(blueprints)}
        )
        self.director = self.record("director", "What a game's brains share: its hooks, and the tokens.")
        self.brain = self.record("brain", "One character's run of an archetype.")
        self.message = self.record("message", "Something that happened.")
        self.queue, self.claim, self.seat, self.pool = map(self.record, ("queue", "claim", "seat", "pool"))
        self.writer, self.reader = map(self.record, ("writer", "reader"))
        self._fill_messages()
        self._fill_brains()
        self._declare_hooks()
        self.actions = {word: self._action(word, each) for word, each in _plain_first(types.actions)}

    def record(self, name: str, doc: str | None = None, base: Record | None = None) -> Record:
        self.records.append(Record(name, doc, base))
        return self.records[-1]

    def _fill_messages(self) -> None:
        if payload := self.types.payload:
            keys = self.record("payload", "The keys of the mappings that messages carry.")
            fill(keys, *(Field(name, type, doc="", is_verbatim=True) for name, type in payload.items()))
            fill(self.message, owned("payload", keys, doc="Set a key with its function, not here."))
            fill(self.message, *(Field(f"has key {name}", BOOL) for name in payload))
        fill(
            self.message,
            Field("name", TEXT, doc="Read only."),
            Field("data", ANY, doc=""),
            Field("sender", ANY, doc=""),
            Field("request", ANY, doc="The id of the request that it answers."),
            Field("failed", BOOL, doc=""),
            Field("flags", LONG, doc="A number for the game's own use."),
            Field("delay", FLOAT, doc="Seconds before it arrives."),
            is_set=BOOL,
            outlasts_stop=BOOL,
            is_mapping=BOOL,
            heard_as=self.pattern_type,
            sent_at=FLOAT,
            sent_in=LONG,
        )
        fill(self.queue, Field("count", WORD), owned("items", self.message, self.capacities.queue))

    def _fill_brains(self) -> None:
        brain, claim, tokens = self.brain, self.claim, self.capacities.tokens
        fill(claim, priority=FLOAT, ticket=LONG, number=WORD, holds=BOOL, is_robbed=BOOL)
        fill(claim, brain=brain, victims=WORD, thief=self.seat)
        fill(self.seat, token=ANY, capacity=FLOAT, number=WORD, claim=claim, next=self.seat, victim=claim)
        fill(self.pool, first=self.seat)
        fill(self.writer, owned("buffer", BUFFER), has_failed=BOOL)
        fill(self.reader, owned("buffer", BUFFER), source=TEXT, at=WORD, is_damaged=BOOL)
        fill(
            self.director,
            Field("data", THING, doc="For the game's own use."),
            Field("y_is_up", BOOL, doc="Whether a 3D game's ground lies along x and z, not x and y."),
            Field("game", GAME, is_read=True),
            Field("has_thrown", BOOL, is_read=True),
            first=brain,
            last=brain,
            next=brain,
            frame=LONG,
            dt=FLOAT,
            is_ticking=BOOL,
            tickets=LONG,
            last_error=TEXT,
        )
        fill(
            self.director,
            Field("count", WORD),
            Field("tokens", ANY, tokens),
            Field("capacities", WORD, tokens),
        )
        fill(
            self.director, owned("pool", self.pool), owned("no_message", self.message), owned("texts", BUFFER)
        )
        fill(self.director, owned("writer", self.writer), owned("reader", self.reader))
        fill(
            brain,
            Field("agent", THING, doc="The game's own thing that it decides for."),
            Field("director", self.director, doc="Read only."),
            Field("now", FLOAT, doc="Its clock: the sum of its `dt`s. Read only."),
            Field("dt", FLOAT, doc="The seconds of the latest tick. Read only."),
            archetype=self.archetype_type,
            life=LIFE,
            status=STATUS,
            hold=HOLD,
            control_count=WORD,
            is_busy=BOOL,
            is_stopped=BOOL,
            is_removed=BOOL,
            is_between_ticks=BOOL,
            is_ahead=BOOL,
            passes=LONG,
            offset=LONG,
            deliveries=LONG,
            requests=LONG,
            ticked_in=LONG,
            events_taken=WORD,
            previous=brain,
            next=brain,
        )
        fill(brain, Field("group", ANY, doc="Which broadcasts to a group reach it."), owned("rng", RNG))
        fill(brain, owned("pool", self.pool), owned("queue", self.queue))
        fill(brain, *(owned(name, self.message) for name in ("hearing", "outgoing", "dropped")))
        brain["archetype"].keep()
        fill(brain, Field("controls", WORD, MOST_CONTROLS_WAITING))

    def _declare_hooks(self) -> None:
        """These keep their names whatever the assets call theirs. One that is never called is left out."""
        add = self.add_hook
        add("report_error", None, "Something went wrong. The brain goes on without it.", text=TEXT)
        add("write_log", None, "A `log` node ran.", level=TEXT, category=TEXT, text=ANY)
        add("name_of", TEXT, "Name a thing, for a save.", thing=THING)
        add("thing_named", THING, "Find the thing that `name_of()` gave this name.", name=TEXT)
        add("position_of", ANY, "Give the point where a thing is.", True, "position", thing=THING)
        doc = "Take the agent to within `radius` of a thing or a point, and then call `finish_move()`."
        add("begin_move", None, doc, True, request=LONG, target=ANY, radius=FLOAT)
        add("cancel_move", None, "Drop a move. It may have finished already.", True, request=LONG)
        add(
            "reachable",
            ANY,
            "Give this point or one near it, or none if it cannot be reached.",
            True,
            point=ANY,
        )
        add("line_of_sight", BOOL, "Tell whether nothing blocks the view.", True, first=ANY, second=ANY)
        add("path_length", ANY, "Give the length of the agent's path, or none.", True, target=ANY)
        doc = "To `forward()` a broadcast yourself, as with a spatial index, give true. No radius is -1."
        add("broadcast", BOOL, doc, message=self.message, group=ANY, radius=FLOAT)
        for name, type in _plain_first(self.types.members):
            is_of_things = name in self.types.read_of_things
            doc = f"Give a thing's `{name}`."
            add(f"read {name}", type if is_of_things else ANY, doc, is_of_things, name, thing=THING)
        for name, types in _plain_first(self.types.parameters):
            given = {f"argument {number}": type for number, type in enumerate(types, 1)}
            is_taken = name in ("report_error", "name_of", "thing_named", "write_trace")
            self.hooks[f"function {name}"] = Hook(
                f"{name} function" if is_taken else name,
                {"brain": self.brain, **given},
                self.types.results[name],
                f"The function `{name}`.",
                True,
            )

    def add_hook(
        self,
        name: str,
        gives: Type | None,
        doc: str,
        is_required: bool = False,
        member: str | None = None,
        /,
        **parameters: Type,
    ) -> None:
        self.hooks[name] = Hook(name, {"brain": self.brain, **parameters}, gives, doc, is_required, member)

    def _action(self, word: str, signature: Signature) -> Record:
        record = self.record(f"{word} action", f"One run of the action `{word}`.")
        parts = {
            "args": ("Its arguments.", signature.arguments),
            "state": (
                "Its run state, which is saved.",
                {name: pair[0] for name, pair in signature.state.items()},
            ),
        }
        for part, (doc, types) in parts.items():
            if types:
                inside = self.record(f"{word} {part}", doc)
                fill(inside, *(Field(name, type, doc="", is_verbatim=True) for name, type in types.items()))
                fill(record, owned(part, inside, doc=doc))
        for name in sorted(signature.optional):
            fill(record, Field(f"has {name}", BOOL, doc=f"Whether the asset gives `{name}` here."))
        fill(
            record,
            Field("elapsed", FLOAT, doc="Seconds since it started."),
            Field("target", ANY, doc="The element of `for_each` that was chosen, or none."),
            Field("id", TEXT, doc="The id of its node."),
            Field("data", THING, doc="For the game's own use. It begins as null, and is not saved."),
        )
        add = self.add_hook
        add(f"{word} start", STATUS, f"Begin `{word}`.", action=record)
        add(f"{word} update", STATUS, f"Do one tick's work of `{word}`.", True, action=record)
        add(
            f"{word} message",
            STATUS,
            f"A message came while `{word}` runs.",
            action=record,
            message=self.message,
        )
        add(
            f"{word} stop",
            None,
            f"Clean up `{word}`. Every start gets one stop.",
            action=record,
            reason=REASON,
        )
        add(
            f"{word} resume",
            None,
            f"Carry on with `{word}` after a restore, in place of a start.",
            action=record,
        )
        return record

    def call(self, name: str, brain: Value, *given: Operand, node: Any = None) -> Value:
        """Call one of the game's hooks. One that may change things has the `node` that it is for."""
        types = list(self.hooks[name].parameters.values())[1:]
        operands = [
            self.code.constant(t, None).alike(each).to(t) for each, t in zip(given, types, strict=True)
        ]
        if self.tracer is None:
            return self.call_untraced(name, brain, *operands)
        return self.tracer.around_hook(name, node, brain, *operands)

    def call_untraced(self, name: str, brain: Value, *given: Value) -> Value:
        hook = self.hooks[name]
        return self.code.perform(
            hook.gives, "hook", brain["director"], brain.to(self.brain), *given, detail=hook
        )

    def ask(self, name: str, brain: Value, *given: Operand, node: Any = None) -> Value:
        """Call a hook from an expression, which fails if the hook throws."""
        brain["director"]["has_thrown"] = False
        result = self.call(name, brain, *given, node=node).named(name.split()[-1])
        self.code.fail_if(brain["director"]["has_thrown"], f"the game's {self.hooks[name].name} failed")
        return result

    @routine
    def report(self, brain: Value, text: Value) -> None:
        self.call("report_error", brain, text)

    def tell(self, director: Value, text: Operand) -> None:
        """Report an error that is no one brain's."""
        nobody, said = self.code.constant(self.brain, None), self.code.constant(TEXT, "").alike(text)
        director["last_error"] = said  # Only `driver.py` reads this, so a game's code does not have it.
        self.code.perform(None, "hook", director, nobody, said, detail=self.hooks["report_error"])

    def report_overflow(self, brain: Value, what: str, capacity: str) -> None:
        size = getattr(self.capacities, capacity)
        self.report(brain, f"{what}; compile with a higher --capacity {capacity}={size}")

    def export(
        self,
        record: Record,
        name: str,
        body: Callable[..., Value | None],
        doc: str,
        *types: Type,
        optional: int = 0,
    ) -> Function:
        """Add a method that the game calls."""
        body = body if self.tracer is None else self.tracer.around_export(record, name, body)
        function = self.code.functions[record, name] = self.code.function(name, body, record, *types)
        function.doc, function.is_public, function.optional = doc, True, optional
        self.exported.append(function)
        return function

    def invoke(self, record: Record, name: str, this: Value, *given: Value) -> Value:
        """Call a method that has been exported."""
        return self.code.call((record, name), name, lambda: None, this, *given)

    def each_unit(self, brain: Value) -> Iterator[tuple[CompiledUnit, Value]]:
        """Yield each archetype, and the brain as one of that, while writing what happens if it is."""
        number = brain["archetype"] if self.units[1:] else self.code.constant(WORD, 0)
        for unit in self.code.numbered(number, enumerate(self.units)):
            yield unit, brain.to(unit.record)

    def each_linked(self, first: Value) -> Iterator[Value]:
        """Yield a brain or a seat once, while writing what is done for each in a list."""
        assert isinstance(first.type, Record)
        at = Variable(self.code, first.type, first, f"other {first.type.name}")
        with self.code.loop() as loop:
            loop.leave_if(at.get().equals(None))
            yield at.get()
            at.set(at.get()["next"])
