"""What a utility selector had chosen before a scoring pass, which `cooldown` and `no_repeat` go by."""

import bisect
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from ...model import Behavior, Utility
from ...rules.back_off import NO_FAILURES
from ...rules.picking import is_repeat, veto
from .moment import Moment
from .replay import NotRecorded

_MOST_RECENT = 64

Choice: TypeAlias = tuple[str, str]
"""A behavior's id, and the `repr` of its target."""


class Past(NamedTuple):
    endings: Mapping[Choice, list[tuple[int, float]]]
    """The count of scoring passes, and the clock, at each end. Later ones are added to it."""
    passes: int
    recent: tuple[Choice, ...]
    known_since: float
    """The clock from which those are complete."""

    def allows(self, behavior: Any, target: Any, now: float) -> bool:
        choice, seconds = (behavior.id, repr(target)), behavior.cooldown
        endings = self.endings.get(choice, [])
        earlier = bisect.bisect_right(endings, (self.passes, math.inf))
        if not earlier and self.known_since == -math.inf:
            return True
        if not isinstance(seconds, int | float) or (not earlier and now - self.known_since < seconds):
            raise NotRecorded(f"the cooldown of {behavior.name}")
        ready_at = endings[earlier - 1][1] + seconds if earlier else -math.inf
        repeats = is_repeat(behavior, choice, self.recent)
        if veto(now, ready_at, NO_FAILURES, is_at_work=False, repeats=repeats):
            return False
        if len(self.recent) < behavior.no_repeat and self.known_since > -math.inf:
            raise NotRecorded(f"what came before {behavior.name}")
        return True


class ChoiceHistory:
    """Is shown one agent's frames, in order."""

    def __init__(self) -> None:
        self._brain_tick = -math.inf
        self._passes = 0

    def see(self, moment: Moment) -> Iterator[tuple[int, Past]]:
        """Yield the index of each `scored` event, with its past."""
        frame, outline = moment.frame, moment.outline
        if frame.brain_tick - self._brain_tick not in (0, 1):
            self._forget(-math.inf if frame.brain_tick <= 1 else frame.now)
        self._brain_tick = frame.brain_tick
        for index, event in enumerate(frame.events):
            kind, id = event["kind"], event["node"]
            if kind == "scored" and isinstance(outline.nodes.get(id), Utility):
                if event["running"] is not None:
                    self._running[event["running"]] = repr(event["running_target"])
                yield index, Past(self._endings, self._passes, self._recent.get(id, ()), self._known_since)
                self._passes += 1
            elif kind == "control" and event["text"].startswith("stopped"):
                # Only a restart goes on from here, and that forgets everything.
                self._forget(-math.inf)
            elif kind == "choice" and isinstance(outline.nodes.get(id), Behavior):
                owner, self._running[id] = outline.parents[id].id, repr(event["target"])
                self._recent[owner] = (*self._recent.get(owner, ())[-_MOST_RECENT:], (id, self._running[id]))
            elif kind in ("exit", "stop", "end"):
                # A cooldown starts when a behavior is left, or before that when its `do` ends.
                behavior = id if kind == "exit" else getattr(outline.parents.get(id), "id", "")
                if (target := self._running.pop(behavior, None)) is not None:
                    self._endings.setdefault((behavior, target), []).append((self._passes, frame.now))

    def _forget(self, known_since: float) -> None:
        self._known_since = known_since
        self._endings: dict[Choice, list[tuple[int, float]]] = {}
        self._recent: dict[str, tuple[Choice, ...]] = {}
        self._running: dict[str, str] = {}
