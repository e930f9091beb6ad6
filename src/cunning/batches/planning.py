"""Makes a plan from what the user asked for, and refuses a mistake before any match runs."""

import inspect
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from ..expressions import did_you_mean
from ..formats.yaml_text import parse_value
from ..model import DefinitionError
from .assets import AssetText, build, document_of
from .errors import BatchError
from .match import Declared, declared_by
from .match_code import MatchCode
from .overrides import refuse_a_new_name, split_off, trail_to
from .plan import EDITIONS, Job, Plan, Request, settings_of
from .playing import edition_of

MOST_SETTINGS = 1_000
MOST_MATCHES = 1_000_000
LONGEST_TIMEOUT = 1_000_000
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def make_plan(code: MatchCode, request: Request) -> Plan:
    grid, root = request.grid, request.root
    if (count := math.prod(map(len, grid.values()))) > MOST_SETTINGS:
        raise BatchError(f"--set makes {count:,} combinations, more than the limit of {MOST_SETTINGS:,}")
    if request.timeout is not None and not 0 < request.timeout <= LONGEST_TIMEOUT:
        raise BatchError(f"--timeout is in seconds, above 0 and up to {LONGEST_TIMEOUT:,}")
    function = code.function()
    declared = declared_by(function)
    assets = _replaced(_own_assets(function, declared), request.replacements, root, declared)
    editions = {EDITIONS[0]: assets}
    if request.against:
        editions[EDITIONS[1]] = _replaced(assets, request.against, root, declared)
    parameters = parameters_of(function, code.name)
    _check_parameters(code.name, parameters, grid, assets)
    jobs = {}
    for index, setting in enumerate(settings_of(grid)):
        for edition, texts in editions.items():
            job = jobs[index, edition] = job_with(Job(code, texts, {}, {}, request.timeout), setting)
            for asset, changes in job.overrides.items():
                _check_overrides(asset, texts[asset], changes, declared)
    return Plan(code, grid, editions, jobs)


def job_with(job: Job, setting: Mapping[str, Any]) -> Job:
    """Return a job with more values set, whose names have been checked."""
    known = parameters_of(job.code.function(), job.code.name)
    parameters, overrides = dict(job.parameters), {name: dict(each) for name, each in job.overrides.items()}
    for name, value in setting.items():
        if name in known:
            parameters[name] = value
        else:
            asset, address = split_off(name, job.assets)
            overrides.setdefault(asset, {})[address] = value
    return replace(job, parameters=parameters, overrides=overrides)


def parse_grid(options: Sequence[str]) -> dict[str, list[Any]]:
    """Read each `NAME=VALUE,VALUE`. The values are YAML, as in an asset."""
    grid: dict[str, list[Any]] = {}
    for option in options:
        name, _, written = (part.strip() for part in option.partition("="))
        if not name or not written:
            raise BatchError(f"--set {option}: write NAME=VALUE, or NAME=VALUE,VALUE to try several")
        if name in grid:
            raise BatchError(f"--set {name} is given twice; put its values together, as in {name}=1,2")
        try:
            values = json.loads(json.dumps(parse_value(f"[{written}]", "--set"), allow_nan=False))
        except DefinitionError as error:
            raise BatchError(f"--set {option}: {error.faults[0].message}") from None
        except (TypeError, ValueError):
            raise BatchError(f"--set {option}: a value must be plain data, and a number finite") from None
        if not isinstance(values, list) or not values:
            raise BatchError(f"--set {option}: write NAME=VALUE, or NAME=VALUE,VALUE to try several")
        grid[name] = list({json.dumps(value): value for value in values}.values())
    return grid


def _own_assets(function: Callable[..., Any], declared: Declared) -> dict[str, AssetText]:
    folder, assets = Path(inspect.getfile(inspect.unwrap(function))).parent, dict[str, AssetText]()
    for path in declared.paths:
        name, text = AssetText.read(folder / path, declared.root and folder / declared.root, declared)
        if name in assets:
            raise BatchError(f'{assets[name].shown_as} and {text.shown_as} are both "{name}"; rename one')
        assets[name] = text
    return assets


def _replaced(
    assets: Mapping[str, AssetText], files: Sequence[str], root: Path | None, declared: Declared
) -> dict[str, AssetText]:
    replaced: dict[str, AssetText] = {}
    for option in files:
        if not assets:
            raise BatchError(f"{option}: this match has no assets to replace; name them in @with_assets")
        wanted, _, file = option.partition("=")
        if not file or Path(option).exists():
            wanted, file = "", option
        own_name, text = AssetText.read(Path(file), root, declared)
        name = wanted or _asset_replaced_by(own_name, text, assets)
        if name not in assets:
            hint = did_you_mean(name, assets, f"write NAME={file}, with one of {', '.join(assets)}")
            raise BatchError(f'{option}: this match has no asset "{name}" to replace{hint}')
        if name in replaced:
            raise BatchError(f'{replaced[name].shown_as} and {option} both replace "{name}"; give one')
        replaced[name] = replace(text, shown_as=file)
    return {**assets, **replaced}


def _asset_replaced_by(name: str, text: AssetText, assets: Mapping[str, AssetText]) -> str:
    """An edition replaces the asset of its name, else the one it extends, else the only one."""
    if name in assets:
        return name
    files = {PurePath(file).name for file, _ in text.files}
    related = [other for other, asset in assets.items() if PurePath(asset.shown_as).name in files]
    only, *others = related or assets
    return name if others else only


def parameters_of(function: Callable[..., Any], name: str) -> dict[str, inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].kind is inspect.Parameter.KEYWORD_ONLY:
        raise BatchError(f"{name} must take the match first: def {name}(match):")
    return {parameter.name: parameter for parameter in parameters[1:] if parameter.kind in _BY_NAME}


def _check_parameters(
    match: str,
    parameters: Mapping[str, inspect.Parameter],
    grid: Mapping[str, list[Any]],
    assets: Mapping[str, AssetText],
) -> None:
    for name, values in grid.items():
        first, address = split_off(name, assets)
        if name in parameters:
            kind = _kind_of(parameters[name].default)
            for value in values:
                if kind and value is not None and _kind_of(value) != kind:
                    raise BatchError(f"--set {name}: it must be {kind}, not {json.dumps(value)}")
        elif first in assets and not address:
            raise BatchError(f"--set {name}: say what to change in it, as in {first}.ENTRY")
        elif first not in assets:
            entries = [
                f"{a}.{name}" for a in assets if name in (document_of(assets[a]).get("blackboard") or ())
            ]
            known = [*parameters, *assets]
            hint = did_you_mean(first, known, f"it has {', '.join(known) or 'none'}")
            hint = f'; did you mean "{entries[0]}"?' if entries else hint
            raise BatchError(f'--set {name}: {match} has no parameter or asset "{first}"{hint}')
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in grid:
            raise BatchError(f'{match} has no default for "{name}"; add --set {name}=VALUE')


def _kind_of(value: object) -> str | None:
    kinds: dict[type, str] = {bool: "true or false", int: "a number", float: "a number", str: "text"}
    return kinds.get(type(value))


def _check_overrides(name: str, asset: AssetText, changes: Mapping[str, Any], declared: Declared) -> None:
    document, check = document_of(asset), partial(build, name=name, declared=declared)
    blamed = changes
    try:
        trails: dict[object, str] = {}
        for address, value in changes.items():
            blamed = {address: value}
            trail = trail_to(document, address)
            if trails.setdefault(trail, address) != address:
                raise BatchError(f"this is the same value as {name}.{trails[trail]}")
            refuse_a_new_name(document, trail, value, check)
        blamed = changes
        edition_of(name, asset, changes, declared)
    except (BatchError, DefinitionError) as error:
        faults = error.faults if isinstance(error, DefinitionError) else ()
        why = "; ".join(fault.message for fault in faults) or str(error)
        options = " ".join(f"--set {name}.{key}={json.dumps(value)}" for key, value in blamed.items())
        raise BatchError(f"{options}: in {asset.shown_as}, {why}") from None
