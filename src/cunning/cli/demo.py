"""`cunning demo`: play the arena, or let a bot play it."""

import contextlib
import json
import math
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from ..extras import missing_extra
from ..model import DefinitionError
from ..recording import RecordingError
from ..recording.recorder import Recorder
from .shared.files import FILE, FOLDER
from .shared.serving import serving_options
from .shared.terminal import RefusalError, printing_to_stderr, say

HEADLESS_SECONDS = 120.0
LARGEST_HORDE = 1_000_000
NOT_FOR_A_HORDE = {
    "assets": "a crowd is compiled once, and cannot be reloaded",
    "save_file": "a horde is not saved",
    "record": "a crowd is not recorded; watch its members with --debug",
}
NO_LLVM = (
    "--horde needs llvmlite, which the demo leaves out where it has no wheel, as on Intel Macs; the rest of "
    'the demo works without it. To try installing it, run pip install ".[crowd]" in the folder of cunning'
)


class _HordeSize(click.IntRange):
    name = "number of Imps; use digits only, as in 50000"


@click.command()
@click.option(
    "--horde",
    type=_HordeSize(1, LARGEST_HORDE),
    metavar="N",
    help="Fight this many Imps at once, run as a crowd. Try 50000.",
)
@click.option("--headless", is_flag=True, help="Let a bot play, with no window, as fast as it can.")
@click.option(
    "--seconds",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    help=f"Stop after this much game time.  [default: {HEADLESS_SECONDS:.0f} if headless, without --debug]",
)
@click.option(
    "--seed",
    metavar="SEED",
    type=int,
    default=1,
    show_default=True,
    help="The same seed gives the same game.",
)
@click.option("--json", "as_json", is_flag=True, help="Play headless and print only a JSON report.")
@click.option("--screenshot", type=FILE, help="Save the last frame.")
@click.option(
    "--assets",
    metavar="FOLDER",
    type=FOLDER,
    help="Take the brains from this folder, and reload them as you edit. Missing ones are copied in.",
)
@click.option(
    "--save-file",
    type=FILE,
    default=lambda: Path(click.get_app_dir("cunning"), "arena.json"),
    help="Where F5 saves and F9 loads.  [default: in your settings folder]",
)
@click.option("--record", type=FILE, help="Record every brain to this file.")
@click.option("--debug", is_flag=True, help="Serve the debugger live. A bot then plays in real time.")
@serving_options
def demo(
    horde: int | None,
    headless: bool,
    seconds: float | None,
    seed: int,
    as_json: bool,
    screenshot: Path | None,
    assets: Path | None,
    save_file: Path,
    record: Path | None,
    debug: bool,
    port: int,
    no_browser: bool,
) -> None:
    """Fight enemies whose brains are YAML files."""
    if seconds is not None and not math.isfinite(seconds):
        raise click.BadParameter(f"{seconds} is not a length of time.", param_hint="'--seconds'")
    for option, file in (("--screenshot", screenshot), ("--record", record)):
        if file is not None and not file.parent.is_dir():
            raise click.BadParameter(f"there is no folder {file.parent}.", param_hint=f"'{option}'")
    if port and not debug:
        raise click.BadParameter("it is the debugger's, so add --debug.", param_hint="'--port'")
    if horde is not None:
        _refuse_what_a_horde_lacks()
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    _exit_on_sigterm()
    try:
        from ..arena.playing import new_session, play_headless, play_in_window
        from ..arena.session import Session
        from ..debugger import serve

        session = new_session(seed, assets, horde)
        has_window = not (headless or as_json) and _has_display()
        with contextlib.ExitStack() as tools:
            if debug:
                with printing_to_stderr() if as_json else contextlib.nullcontext():
                    session.show_to(tools.enter_context(serve(port=port, open_browser=not no_browser)))
            if record is not None and isinstance(session, Session):
                session.show_to(tools.enter_context(Recorder(record)))
            if has_window:
                play_in_window(session, seconds, screenshot, save_file)
                return
            limit = HEADLESS_SECONDS if seconds is None and not debug else seconds
            if limit is None:
                # Ctrl-C is then the only way to end, so it is no failure.
                tools.enter_context(contextlib.suppress(KeyboardInterrupt))
            play_headless(session, limit, screenshot, in_real_time=debug)
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] == "llvmlite":
            raise RefusalError(NO_LLVM) from None
        raise RefusalError(str(missing_extra(error, "the arena", "demo"))) from None
    except (DefinitionError, RecordingError, OSError) as error:
        raise RefusalError(str(error)) from None
    if as_json:
        click.echo(json.dumps(session.report(), indent=2))
    else:
        for line in _summary(session.report()):
            say(line)
    if isinstance(session, Session) and session.faults():
        raise click.ClickException("\n".join(session.faults()))


def _refuse_what_a_horde_lacks() -> None:
    for name, reason in NOT_FOR_A_HORDE.items():
        if click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with --horde: {reason}.")


def _exit_on_sigterm() -> None:
    """Exiting closes the recording. Left alone, SDL makes the signal an event, which only a window reads."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))


def _has_display() -> bool:
    from ..arena.view.window import has_display

    if has_display():
        return True
    click.echo("There is no display, so a bot plays headless.", err=True)
    return False


def _summary(report: dict[str, Any]) -> list[str]:
    against = "{horde:,} Imps" if "horde" in report else "wave {wave}"
    lines = ["The bot played {seconds:g} s of seed {seed}: " + against + ", kills {kills}, deaths {deaths}."]
    if "horde" in report:
        lines.append("The AI took {ai_milliseconds:.2f} ms a frame.")
    lines = [line.format_map(report) for line in lines]
    for kind, paths in report["visited"].items():
        lines += ["", f"{kind:<34}seconds", *(f"  {path:<28}{spent:11.1f}" for path, spent in paths.items())]
    return lines
