"""What commands print, and how they refuse."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from ...model.faults import printable


class RefusalError(click.ClickException):
    """A command cannot do its job. Its lines begin with their places, where editors look for them."""

    exit_code = 2

    def show(self, file: Any = None) -> None:
        click.echo("\n".join(map(printable, self.message.split("\n"))), file=file, err=True)


@contextlib.contextmanager
def refusing(*kinds: type[Exception]) -> Iterator[None]:
    """Turn errors whose text is for the user into a refusal."""
    try:
        yield
    except kinds as error:
        raise RefusalError(str(error)) from None


def say(line: str) -> None:
    """Print a line as UTF-8. A game's names and log lines must not send escape codes to the terminal."""
    try:
        click.echo(printable(line).encode())
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        # This is how Windows says that the reader has gone. What is still buffered must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise BrokenPipeError(errno.EPIPE, error.strerror) from None


def printing_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Send prints to stderr, where a game's own, or pygame's greeting, cannot spoil JSON or a diagram."""
    return contextlib.redirect_stdout(sys.stderr)
