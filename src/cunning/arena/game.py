"""Joins the world to its brains. This is the part to read for how a game uses the library."""

import math
import random

from cunning import Archetype, Brain, DefinitionError, Director
from cunning.arena import physics, waves
from cunning.arena.geometry import Point, ahead, bearing, clamp, swing
from cunning.arena.things import KINDS, PLAYER_RADIUS, Controls, Npc
from cunning.arena.world import STEP, World
from cunning.navigation import GridNavigator, Senses

ATTACK_TOKENS = 2
CALM_CONE = 150.0
HEARING = 13.0
MEMORY = 8.0
STEPS_BETWEEN_SIGHT_CHECKS = 4


class Game:
    """A world, a director for its enemies' brains, and a navigator for their legs."""

    def __init__(
        self,
        archetypes: dict[str, Archetype],
        seed: int,
        *,
        attack_tokens: int = ATTACK_TOKENS,
        budget: float | None = None,
        has_radii: bool = True,
    ) -> None:
        self.archetypes = dict(archetypes)
        self.world = World(random.Random(seed))
        self.navigator = GridNavigator(
            self.world.level.grid,
            get_position=lambda thing: thing.position,
            set_position=self._walk,
            speed=_speed,
            radius=_radius if has_radii else None,
            priority=lambda npc: npc.kind == "Warden",
        )
        self.navigator.add_body(self.world.player, radius=PLAYER_RADIUS, priority=0)
        self.director = Director(
            seed=seed,
            tokens={"attack": attack_tokens},
            world=self.world,
            navigator=self.navigator,
            budget=budget,
            on_error=self.note_fault,
        )
        self.brains: dict[Npc, Brain] = {}
        self.faults: dict[str, str] = {}  # the latest that each kind of enemy ran into

    def step(self, controls: Controls) -> None:
        """Play one sixtieth of a second."""
        self.move(controls)
        self.sense()
        self.director.tick(STEP)
        self.navigator.update(STEP)

    def move(self, controls: Controls) -> None:
        """The part of a step that is not AI."""
        self.world.events.clear()
        physics.advance(self.world, controls)
        waves.advance(self.world)
        self._match_brains_to_bodies()

    def sense(self) -> None:
        """Tell each enemy what it feels, hears and sees."""
        player = self.world.player
        for event in self.world.events:
            if event.kind == "bolt fired":
                for npc in self.brains:
                    npc.senses.hear(player.position)
            elif event.npc is not None and event.kind in {"hit", "critical"}:
                event.npc.senses.hear(player.position, loudness=5)  # it knows where that came from
                self.brains[event.npc].send("Damaged", data={"damage": event.amount})
                if event.kind == "critical":
                    self.brains[event.npc].send("CriticalHit", data={"damage": event.amount})

        targets = [player] if player.health > 0 else []
        for npc in self.brains:
            npc.distance = math.dist(npc.position, player.position)
            if (self.world.frame + npc.number) % STEPS_BETWEEN_SIGHT_CHECKS == 0:
                wary = npc.senses.awareness > 0 or npc.kind == "Warden"
                npc.senses.cone = 360.0 if wary else CALM_CONE
                npc.senses.update(
                    STEP * STEPS_BETWEEN_SIGHT_CHECKS, targets, facing=ahead((0, 0), npc.facing, 1)
                )

    def reload(self, kind: str, archetype: Archetype) -> None:
        """Give a kind of enemy a new edition of its brain, in the middle of whatever it is doing."""
        old, self.archetypes[kind] = self.archetypes[kind], archetype
        self.faults.pop(kind, None)
        self.director.reload(archetype, replacing=old)

    def embody(self, npc: Npc) -> None:
        """Give an enemy eyes and ears, and have the others walk around it."""
        self.navigator.add_body(npc)
        npc.senses = Senses(self.navigator, npc, sight=KINDS[npc.kind].sight, hearing=HEARING, memory=MEMORY)

    def note_fault(self, brain: Brain, error: BaseException) -> None:
        """Keep an error for the screen: an edited asset that asks the impossible must not end the game."""
        self.faults[brain.agent.kind] = " ".join([str(error), *getattr(error, "__notes__", ())])

    def _match_brains_to_bodies(self) -> None:
        present = set(self.world.npcs)
        for npc in [npc for npc in self.brains if npc not in present]:
            self.director.remove(self.brains.pop(npc))
            self.navigator.remove_body(npc)
        for npc in self.world.npcs:
            if npc not in self.brains:
                self.embody(npc)
                self.brains[npc] = self._spawn(npc)

    def _spawn(self, npc: Npc) -> Brain:
        archetype = self.archetypes[npc.kind]
        try:
            return self.director.spawn(archetype, npc, name=npc.name, blackboard=waves.settings(npc))
        except DefinitionError as error:  # an edited asset may refuse the level's settings
            self.faults[npc.kind] = f"{npc.name} has the default settings, not the level's: {error}"
            return self.director.spawn(archetype, npc, name=npc.name)

    def _walk(self, npc: Npc, goal: Point) -> None:
        if goal != npc.position:
            npc.facing += clamp(swing(npc.facing, bearing(npc.position, goal)), -0.3, 0.3)
            npc.position, npc.moved_at = goal, self.world.now


def _radius(npc: Npc) -> float:
    return KINDS[npc.kind].radius if npc.health > 0 else 0.0


def _speed(npc: Npc) -> float:
    if npc.health <= 0:
        return 0.0
    return KINDS[npc.kind].speed * (1.0 if npc.senses.awareness > 0 else 0.45)
