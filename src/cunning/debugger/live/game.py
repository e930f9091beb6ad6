"""The part of a live debugger that runs on the game's thread, between the game's frames."""

import collections
import functools
import math
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...recording.frames import Step
from ...runtime import Brain, Director
from ...runtime.tooling import add_hook, director_of, on_membership, remove_hook
from ..api import Hit, Live
from ..source import RefusalError
from .breakpoints import Breakpoint, Events
from .crowds.registry import CrowdRegistry
from .errors import ErrorCatcher
from .recorder import LiveRecorder
from .restarts import Restarts
from .roster import Roster

if TYPE_CHECKING:
    from ...crowd import Crowd

SECONDS_TO_RELOAD_A_PAGE = 3.0
MOST_WAITING_JOBS = 1_000
MOST_MESSAGE_NAMES = 500

Host: TypeAlias = "Brain | Director | Crowd"


class Report(NamedTuple):
    """How things stood at the end of a frame."""

    tick: int
    jobs_done: int
    live: Live


class Game:
    """Other threads may `submit`, `note_page_activity`, replace `pages`, and read `report` and the roster.

    Nothing here waits for them, and that is why no browser can stall the game.
    """

    def __init__(self, keep: float) -> None:
        self.recorder = LiveRecorder(keep)
        self.recorder._listeners.append(self._step_ended)
        self.roster = Roster()
        self.crowds = CrowdRegistry(self.roster, self.recorder)
        self.errors = ErrorCatcher(self.recorder)
        self.breakpoints: dict[int, Breakpoint] = {}
        self.messages_seen: set[str] = set()
        """The names of those that watched agents have had."""
        self.pages: dict[object, frozenset[int]] = {}
        """The agents that each connected page watches."""
        self._page_active_at = -math.inf
        self._thread = threading.get_ident()
        self._jobs: collections.deque[tuple[Callable[[], object], Future[None]]] = collections.deque()
        self._hooks: weakref.WeakKeyDictionary[Host, Callable[[], None]] = weakref.WeakKeyDictionary()
        self._ticked: set[int] = set()
        self._traced: weakref.WeakValueDictionary[int, Brain] = weakref.WeakValueDictionary()
        self._held: weakref.WeakSet[Brain] = weakref.WeakSet()
        self._hit: Hit | None = None
        self._restarts = Restarts()
        self._has_new_hosts = False
        self._departed: list[int] = []
        self._is_paused = False
        self._pending_steps = 0
        self._jobs_done = 0
        self._is_holding = False
        self._has_moved = False
        self._has_asked = False
        self._publish()

    def submit(self, job: Callable[[], object]) -> "Future[None]":
        if len(self._jobs) >= MOST_WAITING_JOBS:
            raise RefusalError("The game is not ticking, and too many commands are waiting for it.")
        done: Future[None] = Future()
        self._jobs.append((job, done))
        return done

    def note_page_activity(self) -> None:
        self._page_active_at = time.monotonic()

    def attach(self, host: Host) -> None:
        if host in self._hooks:
            return
        self._has_new_hosts = True
        hook = self._hooks[host] = functools.partial(self._tick_begins, weakref.ref(host))
        if not isinstance(host, Brain | Director):
            self.crowds.attach(host, functools.partial(self._may_tick, hook), self.errors)
            return
        add_hook(host, hook, is_first=True)
        if isinstance(host, Director):
            on_membership(host, self._membership_changed, is_on=True)
        for brain in _brains_of(host):
            self._admit(brain)
            self._prime_breakpoints(brain)

    def detach(self, host: Host) -> None:
        if (hook := self._hooks.pop(host, None)) is None:
            return
        if not isinstance(host, Brain | Director):
            self.crowds.detach(host)
            self._trace_watched()
            return
        remove_hook(host, hook)
        if isinstance(host, Director):
            on_membership(host, self._membership_changed, is_on=False)
        for brain in _brains_of(host):
            self._forget(brain)
            self.errors.release(brain)
        self._trace_watched()
        self.recorder.detach(host)

    def close(self) -> None:
        for host in list(self._hooks):
            self.detach(host)
        self._jobs.clear()
        self.resume()
        self.recorder.close()

    def reloadable_hosts(self) -> list[Brain | Director]:
        hosts = [host for host in self._hooks if isinstance(host, Brain | Director)]
        return [h for h in hosts if isinstance(h, Director) or h.archetype._blueprint.origin is not None]

    def ask_if_paused(self) -> bool:
        """A game that obeys the answer does not tick while paused, so commands are carried out here too."""
        if threading.get_ident() == self._thread:
            self._between_frames()
            self._has_asked = True
        return self._is_paused and not self._pending_steps

    def pause(self) -> None:
        self._is_paused = True
        self.roster.refresh_all()

    def resume(self) -> None:
        self._is_paused, self._pending_steps, self._hit = False, 0, None

    def step(self) -> None:
        self._is_paused, self._pending_steps, self._hit = True, self._pending_steps + 1, None

    def _membership_changed(self, director: Director, brain: Brain, has_joined: bool) -> None:
        if has_joined:
            self._admit(brain)
        else:
            self._forget(brain)

    def _admit(self, brain: Brain) -> None:
        self.roster.add(self.recorder.id_of(brain), brain)
        self.errors.cover(brain)

    def _prime_breakpoints(self, brain: Brain) -> None:
        for each in self.breakpoints.values():
            each.prime(brain)

    def _forget(self, brain: Brain) -> None:
        self.roster.remove(self.recorder.id_of(brain))
        if brain in self._held:
            self._held.remove(brain)
            brain.resume()

    def _tick_begins(self, reference: "weakref.ref[Host]") -> None:
        """A frame begins when something ticks that has already ticked in this one."""
        host = reference()
        assert host is not None
        if isinstance(host, Brain) and director_of(host) in self._hooks:
            return
        if id(host) in self._ticked or not self._ticked:
            self._ticked.clear()
            self._frame_begins()
        self._ticked.add(id(host))
        if self._is_holding:
            # The game ticks on regardless, so its brains are paused for this frame.
            for brain in _brains_of(host):
                if not brain.paused:
                    self._held.add(brain)
                    brain.pause()

    def _may_tick(self, tick_begins: Callable[[], None]) -> bool:
        tick_begins()
        return not self._is_holding

    def _frame_begins(self) -> None:
        self._thread = threading.get_ident()
        if not self._has_asked:
            self._between_frames()
        # The answer that the game was given stands for its frame.
        self._has_asked = False
        self._is_holding = self._is_paused and not self._pending_steps
        if not self._is_holding:
            self._pending_steps = max(0, self._pending_steps - 1)
            while self._held:
                self._held.pop().resume()
            self._has_moved = True
            self.recorder.begin_frame()

    def _between_frames(self) -> None:
        self.crowds.catch_up()
        if self._has_new_hosts:
            self._has_new_hosts, recorder = False, self.recorder
            hosts = [host for host in self._hooks if not isinstance(host, Brain)]
            self._restarts.look(hosts, self.roster.rows, recorder.tick, recorder._agent_count)
        if self._has_moved:
            self._has_moved = False
            self._test_unwatched()
            if self._is_paused:
                self.roster.refresh_all()
        self.roster.refresh_some(0.1 if self.pages else 1.0)
        finished = [self._run(*self._jobs.popleft()) for _ in range(len(self._jobs))]
        if self._is_paused and not self._has_a_page():
            self.resume()
        self._trace_watched()
        self._publish()
        for tell in finished:
            tell()

    def _run(self, job: Callable[[], object], done: "Future[None]") -> Callable[[], None]:
        """Return what tells the page, which must wait until the report shows the job's effect."""
        self._jobs_done += 1
        try:
            job()
        except Exception as error:
            return functools.partial(done.set_exception, error)
        return functools.partial(done.set_result, None)

    def _has_a_page(self) -> bool:
        return bool(self.pages) or time.monotonic() < self._page_active_at + SECONDS_TO_RELOAD_A_PAGE

    def _trace_watched(self) -> None:
        wanted: set[int | None] = set()
        if self._has_a_page():
            wanted.update(*self.pages.values(), (each.agent for each in self.breakpoints.values()))
            wanted.add(self._hit["agent"] if self._hit else None)
        self.crowds.follow(wanted)
        brains = self.roster.brains
        self._departed = sorted(id for id in wanted if id is not None and id not in brains)
        for id, traced in list(self._traced.items()):
            if id not in wanted or id not in brains:
                del self._traced[id]
                self.recorder.detach(traced)
        for new in wanted.difference(self._traced):
            if new is not None and (brain := brains.get(new)) is not None:
                self._traced[new] = brain
                if self.crowds.place_of(new):
                    self._prime_breakpoints(brain)
                self.recorder.attach(brain)

    def _step_ended(self, brain: Brain, step: Step) -> None:
        if len(self.messages_seen) < MOST_MESSAGE_NAMES:
            self.messages_seen.update(event["name"] for event in step["events"] if event["kind"] == "message")
        # A step between frames comes from the debugger itself, as when it begins to watch.
        if self.breakpoints and (self._has_moved or not self._is_paused):
            self._test(self.recorder.id_of(brain), brain, step["events"])

    def _test_unwatched(self) -> None:
        if any(each.agent is None and each.kind != "message" for each in self.breakpoints.values()):
            for id, brain in list(self.roster.brains.items()):
                if id not in self._traced:
                    self._test(id, brain, ())

    def _test(self, agent: int, brain: Brain, events: Events) -> None:
        for each in self.breakpoints.values():
            what = each.agent in (None, agent) and each.what_happened(brain, events)
            if what and self._has_a_page():
                each.hits += 1
                self._is_paused, self._pending_steps = True, 0
                text, tick = f"{brain.name} {what}", self.recorder.tick
                self._hit = self._hit or Hit(breakpoint=each.id, agent=agent, tick=tick, text=text)

    def _publish(self) -> None:
        live: Live = {
            "paused": self._is_paused,
            "watched": sorted(self._traced),
            "breakpoints": [each.describe() for each in self.breakpoints.values()],
            "hit": self._hit,
            "errors": list(self.errors.caught.values()),
            "departed": list(map(self._restarts.departure_of, self._departed)),
        }
        self.report = Report(self.recorder.tick, self._jobs_done, live)


def _brains_of(host: Host) -> tuple[Brain, ...]:
    return host.brains if isinstance(host, Director) else (host,) if isinstance(host, Brain) else ()
