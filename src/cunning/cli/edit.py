"""`cunning edit`: open a project, or one of its files, in the visual editor."""

import contextlib
from pathlib import Path

import click

from ..editing import AssetFile, EditError, storing
from ..formats.documents import PARSERS
from .shared.assets import loading_options
from .shared.files import EXISTING_FILE
from .shared.game_code import game_code
from .shared.recordings import open_recording
from .shared.serving import serving_options, until_interrupted
from .shared.terminal import RefusalError, refusing


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@loading_options
@click.option(
    "--recording", type=EXISTING_FILE, help="A recorded game, to see what an edit would have changed in it."
)
@serving_options
def edit(
    path: Path,
    modules: tuple[str, ...],
    root: Path | None,
    recording: Path | None,
    port: int,
    no_browser: bool,
) -> None:
    """Open a project in the visual editor, until Ctrl-C.

    PATH is the project's folder, or a file to open in its folder. If there is no such file, it opens empty,
    and the first save creates it.
    """
    asset = _asset(path, modules, root)
    with until_interrupted() as stack:
        from ..debugger.server import Server  # noqa: I001 - first, since it names a missing extra
        from ..debugger.editor.answers import Editor
        from ..debugger.editor.routes import editor_routes
        from ..debugger.routes import question_routes
        from ..debugger.trace_source import source_of

        source, routes = None, []
        if recording is not None:
            source = source_of(stack.enter_context(open_recording(recording)), recording.name)
            source.session()
            routes = question_routes(source)
        routes += editor_routes(Editor(lambda: [(asset, None)], source))
        server = stack.enter_context(contextlib.closing(Server(routes, port, page="editor")))
        server.announce(open_browser=not no_browser)
        if not path.exists():
            click.echo(f"There is no {path} yet; saving creates it.")
        server.wait()


def _asset(path: Path, modules: tuple[str, ...], root: Path | None) -> AssetFile:
    is_folder = path.is_dir()
    folder = path if is_folder else path.parent
    if not is_folder and path.suffix.lower() not in PARSERS:
        raise RefusalError(
            f"{path}: this is no folder, and an asset's name ends in one of {', '.join(PARSERS)}"
        )
    if not folder.is_dir():
        raise RefusalError(f"{path}: there is no folder {folder}")
    if root is not None and not folder.resolve().is_relative_to(root.resolve()):
        raise RefusalError(f"{path}: this is outside the folder of --root")
    # The game's code may change the current folder as it is imported.
    root = (root or folder).resolve()
    asset = AssetFile(
        root if is_folder else path.absolute(), root, *game_code(modules), stand_ins=not modules
    )
    if not is_folder:
        with refusing(EditError):
            storing.read(asset)
    return asset
