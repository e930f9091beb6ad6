"""A story's player that takes compiled code along."""

from collections.abc import Mapping
from typing import Any

from ...runtime import Archetype
from ...runtime.tooling import state_of
from ...scenarios import Harness
from ...scenarios.expecting import Miss
from ...scenarios.player import MissedError, Player
from ...scenarios.story import Cast, Send, Story
from ..remote import Remote
from .edition import Edition
from .lockstep import DisagreementError, Lockstep
from .spying import Spied, Spy
from .values import UnplayableError


class ComparingPlayer(Player):
    def __init__(self, tested: Archetype | Cast, story: Story, *, edition: Edition, remote: Remote) -> None:
        super().__init__(tested, story)
        has_game_code = story.real_actions or story.setup is not None
        self._lockstep = Lockstep(edition, remote, self.director, has_game_code=has_game_code)
        self._mirrors = {harness: self._lockstep.add(harness) for harness in self.harnesses.values()}
        for harness, mirror in self._mirrors.items():
            harness.script.spy = spy = Spy(self._lockstep, mirror)
            state_of(harness.brain).observe(spy, is_added=True)

    def _harness(self, name: str, **made: Any) -> Harness:
        return super()._harness(name, stubbing=Spied, **made)

    def _set(self, harness: Harness, values: Mapping[str, Any]) -> None:
        with self._lockstep.changing():
            super()._set(harness, values)

    def _send(self, harness: Harness, step: Send) -> None:
        with self._lockstep.changing():
            super()._send(harness, step)

    def _reseed(self, seed: int) -> None:
        with self._lockstep.changing():
            super()._reseed(seed)

    def _start(self, harness: Harness) -> None:
        mirror = self._mirrors[harness]
        mirror.answers.is_starting = True
        with self._lockstep.doing(mirror, "start"):
            super()._start(harness)
        mirror.answers.is_starting = False

    def _tick(self, dt: float | None) -> None:
        with self._lockstep.doing(self._mirrors[self.harness], "frame" if self.story.members else "tick", dt):
            super()._tick(dt)

    def _remove(self, harness: Harness) -> None:
        with self._lockstep.doing(self._mirrors[harness], "remove"):
            super()._remove(harness)

    def _stop(self, harness: Harness) -> None:
        with self._lockstep.doing(self._mirrors[harness], "stop"):
            super()._stop(harness)

    def _check_errors(self) -> None:
        problem = self._lockstep.problem
        if isinstance(problem, DisagreementError):
            raise MissedError(Miss(str(problem), member=problem.member))
        if isinstance(problem, UnplayableError):
            raise MissedError(Miss(str(problem), was_played=False))
        if problem is not None:
            raise problem
        super()._check_errors()
