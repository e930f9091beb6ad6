"""Plays one story, and tells how it went."""

import contextlib
from dataclasses import dataclass, field

from ..model.faults import Place
from ..runtime import Archetype
from ..runtime.tooling import state_of
from .events import Event
from .explaining import explanation, recorder_for
from .player import MissedError, Player, first_error
from .story import Step, Story


@dataclass(frozen=True)
class Failure:
    """The step at which a story went wrong, and the "why not" of it."""

    message: str
    tick: int
    place: Place | None
    explanation: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([f"tick {self.tick}: {self.message}", *self.explanation])


@dataclass(frozen=True)
class Outcome:
    """How a story went."""

    story: Story
    failure: Failure | None
    events: list[Event]
    active: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.failure is None


def run_story(archetype: Archetype, story: Story, *, explain: bool = True) -> Outcome:
    """Play a story up to its first failure. Without `explain` nothing is recorded, which is quicker."""
    try:
        player = Player(archetype, story)
    except MissedError as missed:
        return Outcome(story, Failure(missed.miss.sentence, story.tick, story.place), [], ())
    harness, failure = player.harness, None
    with recorder_for(harness, story) if explain else contextlib.nullcontext() as recorder:
        step: Step | Story = story
        try:
            player.begin()
            for step in story.steps:
                player.play(step)
        except MissedError as missed:
            lines = explanation(recorder, harness, story, missed.miss) if recorder else []
            failure = Failure(missed.miss.sentence, state_of(harness.brain).tick_number, step.place, lines)
    events, active = list(harness.events), harness.active
    # The game's actions get their stop, and their clean-up.
    harness.brain.stop()
    if failure is None and harness.errors:
        failure = Failure(
            f"as the story ended, {first_error(harness)}", state_of(harness.brain).tick_number, story.place
        )
    return Outcome(story, failure, events, active)
