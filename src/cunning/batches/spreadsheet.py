"""Writes a batch as a CSV, one row for each match."""

import csv
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .plan import MatchKey
from .playing import Result

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def write_csv(
    path: Path, results: Mapping[MatchKey, Result], setting_of: Callable[[MatchKey], Mapping[str, Any]]
) -> None:
    rows = [_row(key, setting_of(key), results[key]) for key in sorted(results)]
    columns = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key[0])
    titles: dict[str, None] = {}
    for _, name in columns:
        title = name
        while title in titles:  # An outcome may share its name with a parameter.
            title += "_"
        titles[title] = None
    # Without the byte order mark, Excel misreads names that are not Latin.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, titles))
        writer.writerows([_cell(row.get(key)) for key in columns] for row in rows)


def _row(key: MatchKey, setting: Mapping[str, Any], result: Result) -> dict[tuple[int, str], Any]:
    """Cells by the number of their group of columns, and their name."""
    measures: dict[str, Any] = {}
    for name, usage in result.usage.items():
        rate = usage.switches_per_minute
        measures[f"{name} brains"] = usage.brains
        measures[f"{name} seconds"] = usage.lived
        measures[f"{name} switches per minute"] = rate and round(rate, 4)
        measures |= {f"{name} seconds in {path}": spent for path, spent in usage.seconds.items()}
    own = {"seed": key.seed, "edition": key.edition, "crash": result.crash}
    groups = enumerate((own, setting, result.outcomes, measures))
    return {(number, name): value for number, group in groups for name, value in group.items()}


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return int(value)
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
    is_formula = isinstance(text, str) and (
        text.lstrip().startswith(_FORMULA_STARTS) or text[:1] in ("\t", "\r")
    )
    return f"'{text}" if is_formula else text
