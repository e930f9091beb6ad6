"""Opens the recording that a command was given, and finds its agent."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from ...compiling.tracing.format import is_trace
from ...model.faults import printable
from ...recording import RecordingError
from ...recording.recording import Recording
from .files import EXISTING_FILE
from .terminal import RefusalError

recording_argument = click.argument("file", metavar="RECORDING", type=EXISTING_FILE)
agent_option = click.option(
    "--agent", metavar="NAME", help="Only this agent: its name, or #3 for the one with that id."
)


@contextlib.contextmanager
def open_recording(file: Path, *, warns_of_doubt: bool = True) -> Iterator[Recording]:
    """A trace of compiled code is played into a recording that lasts as long as the command.

    A command that begins its own answer with a disagreement needs no warning of it.
    """
    if not is_trace(file):
        with Recording.open(file) as recording:
            yield recording
        return
    from ...compiling.tracing.replay import replay
    from ...compiling.tracing.replayed import ReplayedTrace, doubt_about

    with tempfile.TemporaryDirectory() as folder:
        outcome = replay(file, played := Path(folder, f"{file.stem}.db"))
        with ReplayedTrace.open(played) as trace:
            trace.disagreement = outcome.first_disagreement()
            for warning in filter(None, [warns_of_doubt and doubt_about(trace), *outcome.warnings()]):
                click.echo(printable(f"{file}: {warning}"), err=True)
            yield trace


@contextlib.contextmanager
def opened(file: Path, *, warns_of_doubt: bool = True) -> Iterator[Recording]:
    """Open a recording, and turn a bad file, name or tick into a message."""
    try:
        with open_recording(file, warns_of_doubt=warns_of_doubt) as recording:
            yield recording
    except (RecordingError, LookupError) as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise RefusalError(str(error)) from None


def named_or_only(recording: Recording, agent: str | None) -> str | int:
    """Return the agent of `--agent`, which a recording of just one does not need."""
    if agent is not None:
        return agent
    agents = recording.agents()
    if len(agents) != 1:
        names = ", ".join(each.name for each in agents[:10]) + (", ..." if agents[10:] else "")
        raise LookupError(f"say which agent with --agent; there are: {names or 'none'}")
    return agents[0].id
