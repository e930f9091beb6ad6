"""Builds each asset or cast once, and plays its stories on that."""

import functools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.faults import Faults
from ...runtime import Archetype
from ...scenarios.runner import Failure, Outcome, run_story
from ...scenarios.story import Cast, Story, cast_of
from ..remote import ToolError, build_lowered, programs_for, running
from ..settings import Settings
from .edition import Edition
from .player import ComparingPlayer
from .values import Handles, UnplayableError

_FLAGS = {"c": ("-std=c99", "-ffp-contract=off")}


class CompiledStage:
    """Raises a `ToolError` at once if the target's compiler is missing."""

    def __init__(self, target: str, settings: Settings) -> None:
        programs_for(target)
        self.target, self._settings = target, settings

    def play(
        self, archetypes: Sequence[Archetype], stories: Sequence[tuple[Archetype | Cast, Story]]
    ) -> Iterator[Outcome]:
        """Raise a `DefinitionError` with whatever compiled code refuses."""
        edition = Edition(archetypes, [(cast_of(tested), story) for tested, story in stories], self._settings)
        with tempfile.TemporaryDirectory(prefix="cunning-") as folder:
            try:
                command = build_lowered(edition.cast, self.target, Path(folder), *_FLAGS.get(self.target, ()))
            except ToolError as error:
                raise Faults().refusal(archetypes[0]._blueprint.root._place, str(error)) from None
            for tested, story in stories:
                # A story that fails on a brain is best explained by the brain's own recording.
                outcome = run_story(tested, story)
                if outcome.passed and (failure := _compare(edition, command, tested, story)):
                    outcome = Outcome(story, failure)
                yield outcome


def _compare(edition: Edition, command: list[str], tested: Archetype | Cast, story: Story) -> Failure | None:
    if story.takes_turns:
        return Failure("compiled code takes no turns", story.tick, story.place, was_played=False)
    try:
        with running(command, Handles()) as remote:
            player = functools.partial(ComparingPlayer, edition=edition, remote=remote)
            return run_story(tested, story, explain=False, new_player=player).failure
    except UnplayableError as error:
        return Failure(str(error), story.tick, story.place, was_played=False)
    except ToolError as error:
        message, *rest = str(error).splitlines()
        return Failure(message, story.tick, story.place, rest)
