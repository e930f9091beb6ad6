"""`cunning check`: find faults in assets before anyone plays."""

import dataclasses
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..formats.documents import LARGEST_FILE
from ..formats.loading import load_for_a_tool
from ..model import DefinitionError, Fault
from ..model.ignoring import CODES
from .shared.assets import loading_options
from .shared.files import FOLDER, seen_from
from .shared.game_code import game_code
from .shared.terminal import RefusalError, refusing, say

if TYPE_CHECKING:
    from ..analysis import Finding

_HAS_A_ROOT = re.compile(r"""(?:^|[\r\n])["']?(?:root|extends)["']?\s*:""", re.IGNORECASE)


@click.command()
@click.argument("files", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.option(
    "--ignore",
    "ignored",
    metavar="CODE",
    multiple=True,
    type=click.Choice(CODES),
    help="Leave out one kind of finding. May be repeated.",
)
@click.option(
    "--scenarios",
    "folder",
    metavar="FOLDER",
    type=FOLDER,
    help="Write the steps that show the findings to this folder, as scenario tests.",
)
@loading_options
def check(
    files: tuple[Path, ...],
    as_json: bool,
    ignored: tuple[str, ...],
    folder: Path | None,
    modules: tuple[str, ...],
    root: Path | None,
) -> None:
    """Find faults in assets before anyone plays.

    A PATH is an asset, or a folder to search for YAML assets. It needs none of the game's code; with
    --actions, a name that the game does not supply is a fault. The exit code is 0 if all is well, 1 with
    findings, and 2 if a file does not load.
    """
    with refusing(ModuleNotFoundError):
        from .. import checker
    actions, functions = game_code(modules)
    findings, unchecked, faults = list["Finding"](), list["Finding"](), list[Fault]()
    loaded = {}
    for file in dict.fromkeys(_assets(files)):
        try:
            loaded[file] = load_for_a_tool(file, actions, functions, root, stand_ins=not modules)
        except DefinitionError as error:
            faults += error.faults
    for file, report in zip(loaded, checker.check_together(list(loaded.values())), strict=True):
        found = [each for each in report.findings if each.code not in ignored]
        findings += found
        unchecked += [each for each in report.unchecked if each.code not in ignored]
        if folder is not None:
            _write_scenario(folder, file, found)
    # Variants of one asset share its findings.
    findings, unchecked = (
        list({str(each): each for each in some}.values()) for some in (findings, unchecked)
    )
    for fault in faults:
        click.echo(fault, err=True)
    if as_json:
        data = checker.CheckReport(tuple(findings), tuple(unchecked)).as_data()
        data["faults"] = [dataclasses.asdict(fault) for fault in faults]
        click.echo(json.dumps(data, indent=2, default=str))
    else:
        for line in _lines(findings, unchecked, has_faults=bool(faults)):
            say(line)
    raise SystemExit(2 if faults else 1 if findings else 0)


def _assets(paths: tuple[Path, ...]) -> Iterator[Path]:
    """Leave out what lies beside assets, so that `*.yaml` and `.` both work."""
    from ..scenarios.suite import SUFFIXES, files_under

    others = [path for path in paths if not path.name.lower().endswith(SUFFIXES)]
    if not others:
        raise RefusalError(f"{paths[0]}: this is a scenario; play it with cunning test, or check its asset")
    for path in others:
        if not path.is_dir():
            yield path
        elif found := list(filter(_is_an_asset, files_under(path, (".yaml", ".yml")))):
            yield from found
        else:
            raise RefusalError(f"{path}: this folder has no YAML asset")


def _is_an_asset(file: Path) -> bool:
    """A file of definitions alone is checked where it is used. One that cannot be read is reported later."""
    try:
        with file.open("rb") as opened:
            data = opened.read(LARGEST_FILE)
    except OSError:
        return True
    return bool(_HAS_A_ROOT.search(data.decode(json.detect_encoding(data), "replace")))


def _lines(findings: "list[Finding]", unchecked: "list[Finding]", *, has_faults: bool) -> Iterator[str]:
    for finding in findings:
        yield str(finding)
        steps = [{"given": finding.given}] * bool(finding.given) + finding.steps
        yield from (f"    {word}: {_flow(value)}" for step in steps for word, value in step.items())
    for question in unchecked:
        yield str(dataclasses.replace(question, code=f"unchecked ({question.code})"))
    if findings or unchecked or not has_faults:
        count = f"{len(findings) or 'No'} finding{'s' * (len(findings) != 1)}"
        yield f"{count}, {len(unchecked)} unchecked." if unchecked else f"{count}."


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    is_a_word = isinstance(value, str) and value.isidentifier()
    return value if is_a_word else json.dumps(value, ensure_ascii=False, default=str)


def _write_scenario(folder: Path, asset: Path, findings: "list[Finding]") -> None:
    from ..scenarios import Scenario, write_scenario

    shown = [finding for finding in findings if finding._story is not None]
    if not shown:
        return
    names = (f"{asset.stem}{f'-{n}' if n > 1 else ''}.scenario.yaml" for n in itertools.count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # An earlier file may have been edited since, so none is replaced.
        file = next(folder / name for name in names if not (folder / name).exists())
        scenario = Scenario(
            seen_from(folder, asset).as_posix(), [each._story for each in shown if each._story]
        )
        file.write_text(write_scenario(scenario, (f"{f.code}: {f.message}" for f in shown)), encoding="utf-8")
    except OSError as error:
        raise RefusalError(f"{folder}: cannot be written: {error.strerror}") from None
    click.echo(f"Wrote {file}", err=True)
