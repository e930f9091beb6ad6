"""`cunning debug`: open a recording in the debugger's page."""

import contextlib
from pathlib import Path

import click

from .shared.recordings import open_recording, recording_argument
from .shared.serving import serving_options, until_interrupted


@click.command()
@recording_argument
@serving_options
def debug(file: Path, port: int, no_browser: bool) -> None:
    """Open a recording in the debugger, until Ctrl-C."""
    with until_interrupted() as stack:
        recording = stack.enter_context(open_recording(file))
        from ..debugger.server import Server  # noqa: I001 - first, since it names a missing extra
        from ..debugger.routes import question_routes
        from ..debugger.trace_source import source_of

        source = source_of(recording, file.name)
        source.session()
        server = stack.enter_context(contextlib.closing(Server(question_routes(source), port)))
        server.announce(open_browser=not no_browser)
        server.wait()
