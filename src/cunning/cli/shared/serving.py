"""What the commands that serve the page share."""

import contextlib
from collections.abc import Iterator

import click

from ...recording import RecordingError
from .assets import Command
from .terminal import refusing


def serving_options(command: Command) -> Command:
    """Give a command `--port` and `--no-browser`."""
    port = click.option(
        "--port",
        metavar="N",
        type=click.IntRange(0, 65535),
        default=0,
        help="The page's port.  [default: a free one]",
    )
    no_browser = click.option("--no-browser", is_flag=True, help="Only print the page's address.")
    return port(no_browser(command))


@contextlib.contextmanager
def until_interrupted() -> Iterator[contextlib.ExitStack]:
    """Ctrl-C is the way to end. A missing extra, a bad recording or a taken port is a message."""
    failures = refusing(RecordingError, ModuleNotFoundError, OSError)
    with failures, contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        yield stack
