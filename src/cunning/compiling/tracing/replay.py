"""Plays a trace through Python brains into a recording, and marks each tick on which the two disagree."""

import collections
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...recording import RecordingError
from ...recording.questions import Finding
from ...recording.recorder import Recorder
from ...runtime import (
    FAILED,
    RUNNING,
    SUCCEEDED,
    Action,
    Brain,
    Context,
    Director,
    Message,
    Status,
    StopReason,
)
from ...runtime.tooling import BUSY, add_hook, run_of, state_of
from ..notation import CompiledMessage
from .format import CALLS, CONTROLS, Line, open_trace, variables_of
from .game import ReplayedGame, Thing
from .reading import Entry, Trace

_STATUSES = (RUNNING, SUCCEEDED, FAILED)


class DisagreementError(Exception):
    """Compiled code did something that a brain would not have."""


@dataclass
class Outcome:
    disagreements: list[Finding] = field(default_factory=list)
    """One for each tick of a brain's that is marked."""
    restored: list[tuple[int, str]] = field(default_factory=list)
    """The brains that were restored from a save, and not followed from that tick on."""
    cut_off_after: int | None = None
    has_nameless_things: bool = False

    def first_disagreement(self) -> Finding | None:
        if not self.disagreements:
            return None
        first, count = self.disagreements[0], len({each.first_tick for each in self.disagreements})
        later = f" ({count:,} ticks are marked in all)" * (count > 1)
        message = f"{first.message}{later}, so what is said of this tick and later ones is not to be trusted"
        names = {each.agent_id: each.agent for each in self.disagreements}
        return first._replace(message=message, agents=tuple(names.values()))

    def warnings(self) -> Iterator[str]:
        """Say what the recording lacks."""
        if self.has_nameless_things:
            yield "the game's name_of gave empty text, so things cannot be told apart; give each a name"
        for tick, name in self.restored[:1]:
            others = f", nor {len(self.restored) - 1:,} more" * (len(self.restored) > 1)
            yield f"{name} is not followed after tick {tick}{others}: a trace cannot follow a restore"
        if self.cut_off_after is not None:
            yield f"the trace is cut off, and ends with its last whole tick, {self.cut_off_after}"


def replay(path: Path, recording: Path) -> Outcome:
    """Raise `RecordingError` if the file is no whole trace, unless it only ends early."""
    with open_trace(path) as file, Recorder(recording) as recorder:
        player = _Player(Trace(file, str(path), game := ReplayedGame()), game, recorder)
        with player.trace.reading():
            for entry in player.trace:
                player.do(entry)
                player.mark()
        if not recorder.tick:
            raise RecordingError(f"{path} ends before its first whole tick")
        player.outcome.cut_off_after = recorder.tick if player.trace.is_cut_off else None
        player.outcome.has_nameless_things = "" in game.things
    return player.outcome


class _Director(Director):
    player: "_Player"

    def _broadcast(self, *given: Any, **named: Any) -> int:
        """A game that forwards a broadcast itself has left those messages in the trace."""
        is_handled = self.player.call(named["but"].brain, None, "broadcast")
        return 0 if is_handled else super()._broadcast(*given, **named)


class _Replayed(Action):
    """Stands for each of the game's actions."""

    def __init__(self, /, **arguments: Any) -> None:
        pass

    def call(self, ctx: Context[Any], name: str) -> Status:
        player: _Player = ctx.world
        result = player.call(ctx.brain, run_of(ctx).plan.id, name) or 0
        if result >= len(_STATUSES):
            raise RuntimeError("the game's callback threw an exception, or gave no status")
        return _STATUSES[result]

    def start(self, ctx: Context[Any]) -> Status:
        ctx.world.running[ctx.brain, run_of(ctx).plan.id] = ctx
        ctx.world.listen_ahead()
        return self.call(ctx, "start")

    def update(self, ctx: Context[Any]) -> Status:
        return self.call(ctx, "update")

    def on_message(self, ctx: Context[Any], message: Message) -> Status:
        return self.call(ctx, "message") if ctx.world.is_answered(ctx) else RUNNING

    def stop(self, ctx: Context[Any], reason: StopReason) -> None:
        ctx.world.running.pop((ctx.brain, run_of(ctx).plan.id), None)
        self.call(ctx, "stop")


class _Player:
    def __init__(self, trace: Trace, game: ReplayedGame, recorder: Recorder) -> None:
        self.trace, self.game, self.recorder, self.outcome = trace, game, recorder, Outcome()
        with trace.reading():
            functions = {name: functools.partial(game.function, name) for name in trace.functions}
            self.archetypes = trace.archetypes(dict.fromkeys(trace.actions, _Replayed), functions)
        self.director = _Director(world=self, navigator=game, on_error=lambda *_: None)
        self.director.player, game.call = self, self.call
        recorder.attach(self.director)
        self.brains: list[Brain] = []
        self.ids: dict[Brain, list[str]] = {}
        self.lost: set[Brain] = set()
        self.ahead: collections.deque[Entry] = collections.deque()
        """What is left of the innermost scope."""
        self.ticks: dict[Brain, Entry] = {}
        """Those of the frame that have yet to begin."""
        self.running: dict[tuple[Brain, str], Context[Any]] = {}
        self.expected: dict[Brain, list[str]] = {}
        self.ticking: Brain | None = None
        self.unmarked: dict[Brain, str] = {}

    def do(self, entry: Entry) -> None:
        """Do what the game did, or hold a brain to what the compiled one did."""
        director = self.director
        match entry.kind, entry.values:
            case Line.SPAWN, [archetype, agent, high, low, offset]:
                self.spawn(archetype, agent, high << 32 | low, offset)
            case Line.CAPACITY, [token, capacity]:
                director._tokens.capacities[token] = capacity
            case Line.Y_IS_UP, [is_up]:
                self.game.up_axis = 1 if is_up else 2
            case Line.FRAME, [dt]:
                ticks = (each for each in entry.inside if each.kind is Line.TICK)
                self.ticks = {self.brains[each.values[0]]: each for each in ticks}
                for each in entry.inside:
                    self.game.note_positions(each, self.brains)
                director.tick(dt)
                self.end_tick()
            case kind, [number, *values]:
                if (brain := self.brains[number]) not in self.lost:
                    self.do_to(brain, kind, values, entry)

    def spawn(self, archetype: int, agent: Thing | None, seed: int, offset: int) -> None:
        own = self.game.agent(agent)
        brain = self.director.spawn(
            self.archetypes[archetype],
            own,
            None if agent is None else self.game.name_of(agent) or None,
            seed=seed,
            offset=offset,
        )
        self.brains.append(brain)
        self.ids[brain] = list(brain.archetype._blueprint.by_id)
        add_hook(brain, functools.partial(self.begin_tick, brain), is_first=True)

    def do_to(self, brain: Brain, kind: Line, values: list[Any], entry: Entry) -> None:
        match kind, values:
            case Line.TICK | Line.CONTROL, [value]:
                self.game.note_positions(entry, self.brains)
                outer, self.ahead = self.ahead, entry.inside
                self.pass_over()
                self.listen_ahead()
                if kind is Line.TICK:
                    brain.tick(value)
                else:
                    name = CONTROLS[value]
                    self.director.remove(brain) if name == "remove" else getattr(brain, name)()
                self.end_scope(brain)
                self.ahead = outer
            case Line.SET | Line.HAS, [variable, value]:
                self.set(brain, variable, value, is_the_games=kind is Line.SET)
            case Line.VERIFY, [low, *paths]:
                self.expected[brain], rng = paths, state_of(brain).random()
                if rng._state % 2**32 != low:
                    self.disagree(brain, "it drew other random numbers")
            case Line.SEND, [CompiledMessage() as sent]:
                data = dict(sent.keys) if sent.is_mapping else sent.data
                delay = sent.delay if 0 < sent.delay < math.inf else 0.0
                brain.send(sent.name, data, sent.sender, sent.request, sent.failed, sent.flags, delay)
            case Line.CANCEL, [name, request]:
                brain.cancel(name, request=request)
            case Line.DRAW, _:
                state_of(brain).random().random()
            case Line.REQUEST, _:
                state_of(brain).requests += 1
            case Line.RESTORE, _:
                self.outcome.restored.append((self.recorder.tick, brain.name))
                self.lost.add(brain)
                self.director.remove(brain)
            case Line.CALL, [node, call, _] if not _is_idle_message(entry):
                self.disagree(
                    brain, f"it called {CALLS[call]} of {self.ids[brain][node]}, and a brain did not"
                )
                self.inside(entry)

    def set(self, brain: Brain, variable: int, value: Any, *, is_the_games: bool) -> None:
        names = variables_of(brain.archetype._blueprint)
        if variable == len(names):
            self.director.set_group(brain, value)
        elif (name := names[variable]) in brain.archetype.inputs:
            vars(brain.agent)[name] = value
        else:
            if not (is_the_games or _is_close(brain.blackboard[name], value)):
                self.disagree(brain, f"it set {name} to {value!r}, and a brain to {brain.blackboard[name]!r}")
            brain.blackboard[name] = value

    def begin_tick(self, brain: Brain) -> None:
        if (entry := self.ticks.pop(brain, None)) is not None:
            self.end_tick()
            self.ticking, self.ahead = brain, entry.inside
            self.pass_over()
            self.listen_ahead()

    def end_tick(self) -> None:
        if self.ticking is not None:
            brain, self.ticking = self.ticking, None
            self.end_scope(brain)

    def end_scope(self, brain: Brain) -> None:
        while self.ahead:
            self.do(self.ahead.popleft())
        self.game.forget_answers()
        paths = self.expected.get(brain, [])
        if (
            not state_of(brain).mode & BUSY
            and brain not in self.lost
            and sorted(paths) != sorted(brain.active)
        ):
            compiled, own = (", ".join(each) or "no state" for each in (paths, brain.active))
            self.disagree(brain, f"it is in {compiled}, and a brain in {own}")

    def pass_over(self) -> None:
        """Do what the game did before the brain went on, and learn the answers that it then got."""
        while self.ahead and self.ahead[0].kind not in (Line.CALL, Line.HAS, Line.VERIFY, Line.ANSWER):
            self.do(self.ahead.popleft())
        for entry in self.ahead:
            if entry.kind is Line.ANSWER:
                self.game.learn(self.brains[entry.values[0]], *entry.values[1:])
            elif entry.kind is Line.CALL and not _is_idle_message(entry):
                break

    def calls_ahead(self) -> Iterator[tuple[Entry, Brain, str, str]]:
        for entry in self.ahead:
            if entry.kind is Line.CALL and not _is_idle_message(entry):
                brain = self.brains[entry.values[0]]
                yield entry, brain, self.ids[brain][entry.values[1]], CALLS[entry.values[2]]

    def listen_ahead(self) -> None:
        """A callback gets every message, but only one that it did something about counts as heard."""
        for _, brain, id, name in self.calls_ahead():
            if name == "message" and (ctx := self.running.get((brain, id))) is not None:
                ctx.listen("*")

    def is_answered(self, ctx: Context[Any]) -> bool:
        ours = [
            each for each, *call in self.calls_ahead() if call == [ctx.brain, run_of(ctx).plan.id, "message"]
        ]
        is_now = bool(ours) and ours[0].values[3] == state_of(ctx.brain).deliveries
        if len(ours) <= is_now:
            ctx.unlisten()
        return is_now

    def call(self, brain: Any, id: str | None, name: str) -> Any:
        """Return the result that the compiled brain got for this call, and do what the game did in it."""
        if brain in self.lost:
            return None
        calls = (
            each
            for each, whose, node, call in self.calls_ahead()
            if (whose, call) == (brain, name) and id in (node, None)
        )
        if (entry := next(calls, None)) is None:
            self.disagree(brain, f"it did not call {name}{f' of {id}' if id else ''}, and a brain did")
            return None
        while (earlier := self.ahead.popleft()) is not entry:
            self.do(earlier)
        self.inside(entry)
        self.pass_over()
        return entry.result

    def inside(self, call: Entry) -> None:
        for each in call.inside:
            self.do(each)

    def disagree(self, brain: Brain, sentence: str) -> None:
        self.unmarked.setdefault(brain, f"the compiled code disagrees: {sentence}")

    def mark(self) -> None:
        """An error in a step of its own shows on the timeline, in the log and in the page."""
        for brain, sentence in self.unmarked.items():
            state, tick = state_of(brain), self.recorder.tick
            # A recorder numbers its agents from 1, as they are attached.
            id, root = self.brains.index(brain) + 1, state.program.root.id
            found = Finding("disagreement", brain.name, id, tick, tick, root, sentence)
            self.outcome.disagreements.append(found)
            state.control(functools.partial(state.report, DisagreementError(sentence), root))
        self.unmarked.clear()


def _is_idle_message(call: Entry) -> bool:
    return CALLS[call.values[2]] == "message" and not (call.result or call.inside)


def _is_close(first: Any, second: Any) -> bool:
    """The last bits of `sin` and the like differ between languages."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-12) or (
            math.isnan(first) and math.isnan(second)
        )
    return bool(first == second)
