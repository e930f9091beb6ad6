"""`cunning compile`: write assets as source code for an engine."""

import dataclasses
import re
from pathlib import Path

import click

from ..compiling.emitters import EMITTERS
from ..compiling.emitters.base import SIGNATURE
from ..compiling.lowering import lower
from ..compiling.settings import Capacities, Settings
from ..expressions import did_you_mean
from ..model import DefinitionError
from .shared.assets import load_assets, loading_options
from .shared.files import EXISTING_FILE, FOLDER, replace_file
from .shared.terminal import RefusalError, refusing, say

_DEFAULTS = dataclasses.asdict(Capacities())
LARGEST_CAPACITY = 1_000_000


def read_capacities(given: tuple[str, ...]) -> Capacities:
    chosen = {}
    for each in given:
        name, size = (part.strip() for part in each.partition("=")[::2])
        if name not in _DEFAULTS:
            raise click.BadParameter(
                f'no capacity "{name}"{did_you_mean(name, _DEFAULTS, ", ".join(_DEFAULTS))}'
            )
        if not (size.isdecimal() and 1 <= int(size[:20]) <= LARGEST_CAPACITY):
            raise click.BadParameter(f"write {name}= and a whole number from 1 to {LARGEST_CAPACITY}")
        chosen[name] = int(size)
    return Capacities(**chosen)


def _name(_: click.Context, __: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name):
        raise click.BadParameter("a name is up to 31 ASCII letters, digits and _, and begins with a letter")
    return name


@click.command()
@click.argument("files", metavar="ASSET...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--to", "target", required=True, type=click.Choice(list(EMITTERS), case_sensitive=False))
@click.option("--out", metavar="FOLDER", required=True, type=FOLDER, help="Where to write the files.")
@click.option(
    "--name",
    default=Settings.name,
    show_default=True,
    callback=_name,
    help="Of the files, and their prefix or namespace.",
)
@click.option("--trace", is_flag=True, help="Have the code hand the game a trace, which the debugger opens.")
@click.option(
    "--stubs", is_flag=True, help="Also write a file of the game's to start from, unless it exists."
)
@click.option(
    "--capacity",
    "capacities",
    metavar="NAME=SIZE",
    multiple=True,
    callback=lambda _, __, given: read_capacities(given),
    help=f"May be repeated.  [default: {', '.join(f'{name}={size}' for name, size in _DEFAULTS.items())}]",
)
@loading_options
def compile(
    files: tuple[Path, ...],
    target: str,
    out: Path,
    name: str,
    trace: bool,
    stubs: bool,
    capacities: Capacities,
    modules: tuple[str, ...],
    root: Path | None,
) -> None:
    """Write assets as C, C#, JavaScript or GDScript that needs no library.

    Compile a game's assets together, so that they share messages, tokens and actions.
    """
    archetypes = load_assets(list({file.resolve(): file for file in files}.values()), modules, root)
    with refusing(DefinitionError):
        emitter = EMITTERS[target](
            lower([each._blueprint for each in archetypes], Settings(name, trace, capacities))
        )
    written = {out / file: text.encode() for file, text in emitter.files().items()}
    try:
        before = {file: file.read_bytes() for file in written if file.exists()}
        for file, old in before.items():
            if old.strip() and SIGNATURE.encode() not in old[:200]:
                raise RefusalError(
                    f"{file}: cunning did not write this file; move it, or choose another --name"
                )
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RefusalError(f"{error.filename}: cannot be written: {error.strerror}") from None
    for stub, text in emitter.stubs().items() if stubs else ():
        if (out / stub).exists():
            say(f"Kept {out / stub}")
        else:
            written[out / stub] = text.encode()
    for original, spelled in emitter.respelled():
        say(f'"{original}" is spelled {spelled}')
    for file, data in written.items():
        # An engine builds again whatever has been touched.
        if before.get(file) != data:
            replace_file(file, data)
        say(f"{'Wrote' if before.get(file) != data else 'Unchanged:'} {file}")
