"""Plays one story, and tells how it went."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from ..model.faults import Place
from ..runtime import Archetype
from .events import Event
from .explaining import explanation, last_events, recorder_for
from .player import MissedError, Player
from .story import SOLO, Cast, Step, Story


@dataclass(frozen=True)
class Failure:
    """The step at which a story went wrong, and the "why not" of it."""

    message: str
    tick: int
    place: Place | None
    explanation: list[str] = field(default_factory=list)
    member: str = SOLO
    """The member of a cast that it is about."""
    was_played: bool = True
    """False if the story needs something that compiled code does not have."""

    @property
    def heading(self) -> str:
        return f"tick {self.tick}: {self.member and f'{self.member}: '}{self.message}"

    def __str__(self) -> str:
        return "\n".join([self.heading, *self.explanation])


@dataclass(frozen=True)
class Outcome:
    """How a story went."""

    story: Story
    failure: Failure | None
    events: list[tuple[Archetype, list[Event]]] = field(default_factory=list)
    """Those of each brain."""
    active: tuple[str, ...] = ()
    """Where the story left its brain or, in a cast, the one that failed."""

    @property
    def passed(self) -> bool:
        return self.failure is None


def run_story(
    tested: Archetype | Cast,
    story: Story,
    *,
    explain: bool = True,
    new_player: Callable[[Archetype | Cast, Story], Player] = Player,
) -> Outcome:
    """Play a story up to its first failure. Without `explain` nothing is recorded, which is quicker."""
    try:
        player = new_player(tested, story)
    except MissedError as missed:
        return Outcome(story, Failure(missed.miss.sentence, story.tick, story.place))
    harnesses, failure = player.harnesses, None
    with contextlib.ExitStack() as stack:
        recorded = harnesses if explain else {}
        recorders = {name: stack.enter_context(recorder_for(each, story)) for name, each in recorded.items()}
        step: Step | Story = story
        try:
            player.begin()
            for step in story.steps:
                player.play(step)
            step = story
            player.check_endings()
        except MissedError as missed:
            miss, lines = missed.miss, []
            if (name := miss.member) in recorders:
                lines = explanation(recorders[name], harnesses[name], player.parts[name], miss)
            lines += last_events(harnesses.values())
            failure = Failure(miss.sentence, player.tick_number, step.place, lines, name, miss.was_played)
    events = [(harness.archetype, list(harness.events)) for harness in harnesses.values()]
    active = harnesses.get(failure.member if failure else SOLO, player.harness).active
    try:
        player.end()
    except MissedError as missed:
        sentence = f"as the story ended, {missed.miss.sentence}"
        failure = failure or Failure(
            sentence, player.tick_number, story.place, [], missed.miss.member, missed.miss.was_played
        )
    return Outcome(story, failure, events, active)
