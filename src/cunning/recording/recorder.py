"""Records brains as they run."""

import atexit
import collections
import functools
import json
import os
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..formats.loading import BUILT_IN_NODES
from ..model.writer import describe
from ..runtime import Archetype, Brain, Director
from ..runtime.tooling import (
    ShapeName,
    add_hook,
    check_shape,
    director_of,
    is_ticking,
    logger,
    on_membership,
    remove_hook,
    state_of,
)
from . import schema, store
from .chunks import Track
from .errors import ErrorHistory
from .frames import Event, Step
from .observer import BrainObserver
from .rows import events_in
from .schema import RecordingError
from .values import Copier

if TYPE_CHECKING:
    from .recording import Recording

MOST_SCENERY = 100_000
MOST_ERROR_DUMPS = 100
_MOST_FRAMES_A_SECOND = 1_000
"""Bounds memory when ticks take no game time."""

Hook = Callable[[], None]
Predicate = Callable[[Brain], object]
Choice = Predicate | Iterable[str] | str | None


class Recorder:
    """Records what brains read, decide and do, to one SQLite file that opens without the game.

    With `keep`, only the last so many seconds of game time are held, in memory; they are written to `path`
    when game code raises, or by `dump`. Earlier recordings at `path` are kept, as `run.1.db` and so on.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, keep: float | None = None) -> None:
        if path is None and keep is None:
            raise TypeError('a Recorder needs a file, as in Recorder("run.db"), or keep=seconds')
        if keep is not None and not keep > 0:
            raise ValueError(f"keep is a number of seconds above 0, not {keep!r}")
        self._path = None if path is None else Path(path).absolute()
        self._keep = keep
        self._store: store.Store
        if self._path is not None and keep is None:
            from .file_store import FileStore

            self._store = FileStore(self._path)
            self._path = self._store.path
        else:
            self._store = store.MemoryStore()
        self._copier = Copier()
        self._tick = 0
        self._ticked: set[int] = set()
        """The ids of the directors and lone brains that have ticked in this frame."""
        self._seconds = 0.0
        self._frame_dt = 0.0
        self._recent: collections.deque[tuple[float, int]] = collections.deque()
        self._errors = ErrorHistory()
        self._dump_count = 0
        self._gap: tuple[int, int] | None = None
        self._observers: weakref.WeakKeyDictionary[Brain, BrainObserver] = weakref.WeakKeyDictionary()
        self._ids: weakref.WeakKeyDictionary[Brain, int] = weakref.WeakKeyDictionary()
        self._agent_count = 0
        self._left_at: dict[int, tuple[int, int]] = {}
        """For each agent that was detached: its last recorded tick, and its count of passes then."""
        self._definitions: weakref.WeakKeyDictionary[Archetype, int] = weakref.WeakKeyDictionary()
        self._definition_count = 0
        self._choices: weakref.WeakKeyDictionary[Director, Predicate] = weakref.WeakKeyDictionary()
        self._hooks: weakref.WeakKeyDictionary[Brain | Director, Hook] = weakref.WeakKeyDictionary()
        self._listeners: list[Callable[[Brain, Step], None]] = []
        self._scenery: set[str] = set()
        self._is_closed = False
        if path is not None:
            atexit.register(self.close)

    @property
    def path(self) -> Path | None:
        """The file. It has another name than the one asked for if another game was writing to that."""
        return self._path

    @property
    def tick(self) -> int:
        """The recorder's own frame count, which only grows."""
        return self._tick

    def attach(self, target: Brain | Director, *, only: Choice = None) -> Self:
        """Begin to record a brain, or a director's brains and those it spawns later.

        `only` chooses among a director's brains: their names, or a function of the brain.
        """
        if self._is_closed:
            raise RuntimeError("this recorder is closed")
        if isinstance(target, Brain):
            self._attach_brain(target)
        elif isinstance(target, Director):
            self._choices[target] = _as_predicate(only)
            self._count_frames_of(target)
            for brain in filter(self._choices[target], target.brains):
                self._attach_brain(brain)
        else:
            raise TypeError(f"a recorder attaches to a Brain or a Director, not {target!r}")
        return self

    def detach(self, target: Brain | Director) -> None:
        """Stop recording a brain, or all those of a director."""
        if isinstance(target, Director):
            self._choices.pop(target, None)
            for brain in target.brains:
                self.detach(brain)
        elif observer := self._observers.pop(target, None):
            if observer.is_in_a_step:
                # An exception may have cut the step short, and then it is the one that matters most.
                observer.step_ended()
            state_of(target).observe(observer, is_added=False)
            self._release(target)
            self._left_at[observer.track.id] = observer.last_tick, state_of(target).passes
        if hook := self._hooks.pop(target, None):
            remove_hook(target, hook)
            if isinstance(target, Director):
                on_membership(target, self._membership_changed, is_on=False)

    def draw(self, shape: ShapeName, *where: object, **style: object) -> None:
        """Add scenery, such as a wall, to the world view of every tick. The arguments are `ctx.draw`'s."""
        check_shape(shape)
        drawn = {"shape": shape, "where": self._copier.places(where, None), "style": self._copier.copy(style)}
        if len(self._scenery) >= MOST_SCENERY:
            raise ValueError(
                f"a recording holds {MOST_SCENERY:,} shapes of scenery; use ctx.draw for what moves"
            )
        if (text := schema.to_json(drawn)) not in self._scenery:
            self._scenery.add(text)
            self._store.rows.append(("scenery", (text,)))

    def flush(self) -> None:
        """Write everything recorded so far to the file, as happens by itself four times a second."""
        if not self._is_closed and self._keep is None:
            self._store.write_batch()

    def dump(self, path: str | os.PathLike[str]) -> Path:
        """Write what the recorder holds to another file, and return that file's path."""
        if self._is_closed and self._keep is None:
            raise RuntimeError(f"this recorder is closed; its recording is {self._path}")
        path = Path(path).absolute()
        if path == self._path and self._keep is None:
            raise ValueError(f"{path} is the file that this recorder is writing; use flush")
        return self._store.dump(path, keeps_all=path == self._path)

    def close(self) -> None:
        """Detach from everything and finish the file. This also happens when Python exits."""
        if self._is_closed:
            return
        for target in list(self._hooks):
            self.detach(target)
        self._end_gap()
        self._is_closed = True
        self._store.close()
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recording(self) -> "Recording":
        from .recording import Recording

        self._store.write_batch()
        return Recording(self._store.read, str(self._path or "the recorder"))

    def _attach_brain(self, brain: Brain) -> None:
        if brain in self._observers:
            return
        if brain not in self._ids:
            self._agent_count += 1
            self._ids[brain] = self._agent_count
        track = Track(
            self._ids[brain], self._copier.name(brain.name), self._copier.name(brain.archetype.name)
        )
        observer = BrainObserver(brain, track, self._copier, self._take, self._definition_of, self._ids)
        self._observers[brain] = observer
        self._label_agent_of(brain)

        def step_begins() -> None:
            # A hook refers to its brain weakly, or `_hooks` would never let go of either.
            own = observer.brain
            if (director := director_of(own)) is None or not is_ticking(director):
                self._count_frame(id(own))
            observer.step_begins()

        self._hook(brain, step_begins)
        if (director := director_of(brain)) is not None:
            self._count_frames_of(director)
        if track.id in self._left_at:
            self._resume(observer, *self._left_at.pop(track.id))
        observer.step_begins()
        state_of(brain).observe(observer, is_added=True)

    def _resume(self, observer: BrainObserver, last_seen: int, passes: int) -> None:
        """Nothing may seem to follow from what was recorded before the gap."""
        brain = state_of(observer.brain)
        if brain.passes == passes:
            return
        if self._tick == last_seen:
            # No other brain has counted the frames, and the one before the gap must stay as it was.
            self._ticked.clear()
            self._count_frame(id(self))
        if last_seen + 1 < self._tick:
            # Otherwise the timeline would claim that the brain stayed as it was while nobody looked.
            self._store.rows.append(("marks", (observer.track.id, last_seen + 1, "active", "[]")))
        observer.note("resumed", brain.program.root.id, {"last_seen": last_seen})

    def _label_agent_of(self, brain: Brain) -> None:
        self._copier.labels.add_agent(brain, self._copier.name(brain.name), self._ids.get(brain))

    def _count_frames_of(self, director: Director) -> None:
        if director not in self._hooks:
            self._hook(director, functools.partial(self._count_frame, id(director)))
            on_membership(director, self._membership_changed, is_on=True)
            for brain in director.brains:
                self._label_agent_of(brain)

    def _hook(self, target: Brain | Director, hook: Hook) -> None:
        self._hooks[target] = hook
        add_hook(target, hook)

    def _membership_changed(self, director: Director, brain: Brain, has_joined: bool) -> None:
        if has_joined and director in self._choices and self._choices[director](brain):
            self._attach_brain(brain)
        elif has_joined:
            self._label_agent_of(brain)
        elif brain in self._observers:
            self._observers[brain].step_ended()
            self.detach(brain)
            self._left_at.pop(self._ids[brain], None)

    def _count_frame(self, ticker: int) -> None:
        """A new frame begins when something ticks that has already ticked in this one."""
        if ticker in self._ticked or not self._ticked:
            self._ticked.clear()
            self._tick += 1
            self._copier.labels.next_tick()
            if self._keep is not None:
                self._forget_the_past(self._keep)
        self._ticked.add(ticker)

    def _forget_the_past(self, keep: float) -> None:
        self._seconds, self._frame_dt = self._seconds + self._frame_dt, 0.0
        self._recent.append((self._seconds, self._tick))
        while (
            self._recent[0][0] < self._seconds - keep or len(self._recent) > keep * _MOST_FRAMES_A_SECOND + 1
        ):
            self._recent.popleft()
        self._store.keep_from = self._recent[0][1]

    def _definition_of(self, archetype: Archetype) -> int:
        if archetype not in self._definitions:
            self._definition_count += 1
            self._definitions[archetype] = self._definition_count
            description = json.dumps(describe(archetype._blueprint, BUILT_IN_NODES))
            row = (self._definition_count, self._copier.name(archetype.name), description)
            self._store.rows.append(("definitions", row))
        return self._definitions[archetype]

    def _take(self, observer: BrainObserver, step: Step, events: list[Any], marked: list[Event]) -> None:
        step["tick"], brain = self._tick, observer.brain
        if self._store.has_failed:
            self.detach(brain)
            return
        if self._store.waiting >= store.MOST_WAITING:
            self._gap = (self._tick if self._gap is None else self._gap[0], self._tick)
        else:
            self._end_gap()
            self._store.add_step(observer.track, step, events, marked)
        for listener in self._listeners:
            listener(brain, {**step, "events": list(events_in(events))})
        if state_of(brain).is_stopped:
            self._release(brain)
        if self._keep is not None:
            # A brain that is ticked less often gets several frames' time at once.
            self._frame_dt = min(self._frame_dt or state_of(brain).dt, state_of(brain).dt or self._frame_dt)
            if self._path is not None and self._errors.has_a_new_one(
                observer.track.archetype, marked, self._seconds, self._keep
            ):
                self._dump_for_an_error(self._path, self._keep)

    def _release(self, brain: Brain) -> None:
        """With no brain left to tick, there may be no later chance to let go of its agent."""
        labels = self._copier.labels
        labels.release_soon(brain.agent)
        if labels.is_holding and all(state_of(each).is_stopped for each in self._observers):
            labels.release_all()

    def _end_gap(self) -> None:
        if self._gap is not None:
            self._store.rows.append(("gaps", self._gap))
            self._gap = None

    def _dump_for_an_error(self, path: Path, keep: float) -> None:
        self._dump_count += 1
        if self._dump_count == MOST_ERROR_DUMPS + 1:
            logger.warning("%d errors have been written to %s; no more will be", MOST_ERROR_DUMPS, path)
        elif self._dump_count <= MOST_ERROR_DUMPS:
            try:
                path = self.dump(path)
                logger.warning("after an error, the last %g seconds were written to %s", keep, path)
            except (RecordingError, OSError, ImportError) as error:
                logger.warning("the recording could not be written, and the game goes on: %s", error)


def _as_predicate(only: Choice) -> Predicate:
    if only is None or callable(only):
        return only or (lambda _: True)
    names = {only} if isinstance(only, str) else set(only)
    return lambda brain: brain.name in names
