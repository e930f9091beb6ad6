"""The recording that a trace was played into, and the doubt that a disagreement casts on its answers."""

from ...recording.questions import Finding
from ...recording.recording import Recording


class ReplayedTrace(Recording):
    disagreement: Finding | None = None
    """The first. It bears on every agent, since brains share messages and tokens."""


def disagreement_in(recording: Recording) -> Finding | None:
    return recording.disagreement if isinstance(recording, ReplayedTrace) else None


def doubt_about(recording: Recording) -> str | None:
    """Return the line that comes before any answer from this recording."""
    found = disagreement_in(recording)
    return found and f"On tick {found.first_tick}, for {found.agent}, {found.message}."
