"""Every brain of a live game, and the little that is known of those that nobody watches."""

import math
import time
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...model.blueprint import Origin
from ...recording.values import Copier
from ...runtime import Brain
from ..api import AgentSummary, Point
from ..views.branches import TREE, is_tree

SECONDS_OF_A_FRAME = 0.001
"""What keeping the rows fresh may cost the game. With many brains, a round is spread over frames."""


class Roster:
    """The game's thread replaces whole entries of `rows` and `origins`, so other threads may copy them."""

    def __init__(self) -> None:
        self.rows: dict[int, tuple[AgentSummary, Point | None]] = {}
        self.brains: weakref.WeakValueDictionary[int, Brain] = weakref.WeakValueDictionary()
        self.origins: dict[Path, tuple[str, Origin]] = {}
        """By its file, the name and origin of each archetype that has been seen."""
        self._copier = Copier()
        self._round: Iterator[int] | None = None
        self._began = -math.inf

    def add(self, id: int, brain: Brain) -> None:
        self.brains[id] = brain
        self.refresh(id)

    def remove(self, id: int) -> None:
        self.brains.pop(id, None)
        self.rows.pop(id, None)

    def refresh(self, id: int) -> None:
        if (brain := self.brains.get(id)) is None:
            self.remove(id)
            return
        active = brain.active or ([TREE] if is_tree(brain.archetype._blueprint) else [])
        row = AgentSummary(id=id, name=str(brain.name), archetype=brain.archetype.name, active=active)
        self.rows[id] = row, self._position(brain)
        if (origin := brain.archetype._blueprint.origin) is not None:
            self.origins[origin.files[0]] = brain.archetype.name, origin

    def refresh_all(self) -> None:
        for id in list(self.rows):
            self.refresh(id)

    def refresh_some(self, seconds_between_rounds: float) -> None:
        now = time.perf_counter()
        if self._round is None:
            if now < self._began + seconds_between_rounds:
                return
            self._round, self._began = iter(list(self.rows)), now
        for id in self._round:
            self.refresh(id)
            if time.perf_counter() > now + SECONDS_OF_A_FRAME:
                return
        self._round = None

    def _position(self, brain: Brain) -> Point | None:
        agent = brain.agent
        try:
            if brain.navigator is not None:
                return self._copier.point(brain.navigator.position_of(agent))
            return self._copier.point(agent.get("position") if isinstance(agent, Mapping) else agent.position)
        except Exception:
            # Many agents have no place in the world.
            return None
