"""`cunning edit`: open an asset in the visual editor."""

import contextlib
from pathlib import Path

import click

from ..editing import AssetFile, EditError, storing
from ..formats.documents import PARSERS
from .shared.assets import loading_options
from .shared.files import EXISTING_FILE, FILE
from .shared.game_code import game_code
from .shared.recordings import open_recording
from .shared.serving import serving_options, until_interrupted
from .shared.terminal import RefusalError, refusing


@click.command()
@click.argument("file", type=FILE)
@loading_options
@click.option(
    "--recording", type=EXISTING_FILE, help="A recorded game, to see what an edit would have changed in it."
)
@serving_options
def edit(
    file: Path,
    modules: tuple[str, ...],
    root: Path | None,
    recording: Path | None,
    port: int,
    no_browser: bool,
) -> None:
    """Open an asset in the visual editor, until Ctrl-C.

    If there is no such FILE, it opens empty, and the first save creates it.
    """
    asset = _asset(file, modules, root)
    with until_interrupted() as stack:
        from ..debugger.server import Server  # noqa: I001 - first, since it names a missing extra
        from ..debugger.editor.answers import Editor
        from ..debugger.editor.routes import editor_routes
        from ..debugger.routes import question_routes
        from ..debugger.source import Source

        source, routes = None, []
        if recording is not None:
            source = Source(stack.enter_context(open_recording(recording)), recording.name)
            source.session()
            routes = question_routes(source)
        routes += editor_routes(Editor(lambda: [(asset, None)], source))
        server = stack.enter_context(contextlib.closing(Server(routes, port, page="editor")))
        server.announce(open_browser=not no_browser)
        if not file.exists():
            click.echo(f"There is no {file} yet; saving creates it.")
        server.wait()


def _asset(file: Path, modules: tuple[str, ...], root: Path | None) -> AssetFile:
    if file.suffix.lower() not in PARSERS:
        raise RefusalError(f"{file}: an asset's name ends in one of {', '.join(PARSERS)}")
    if not file.parent.is_dir():
        raise RefusalError(f"{file}: there is no folder {file.parent}")
    if root is not None and not file.parent.resolve().is_relative_to(root.resolve()):
        raise RefusalError(f"{file}: this is outside the folder of --root")
    # The game's code may change the current folder as it is imported.
    path, folder = file.absolute(), (root or file.parent).resolve()
    asset = AssetFile(path, folder, *game_code(modules), stand_ins=not modules)
    with refusing(EditError):
        storing.read(asset)
    return asset
