"""Tuning from Python."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..batches.errors import BatchError
from ..batches.match_code import MatchCode
from ..batches.plan import Request
from ..batches.processes import JOURNAL_VARIABLE
from ..batches.workers import workers_for
from ..formats.loading import FilePath
from .planning import plan_tuning
from .ranges import Bounds
from .results import TuningReport
from .running import run_tuning


def tune(
    match: Callable[..., object],
    vary: Mapping[str, tuple[float, float]],
    targets: Mapping[str, float | Bounds],
    *,
    matches: int = 3000,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    assets: Sequence[FilePath] = (),
    root: FilePath | None = None,
    out: FilePath = "tuned",
    fresh: bool = False,
    workers: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
) -> TuningReport:
    """Find the smallest change within `vary` that reaches the targets, as `cunning tune` does.

    Workers import the match's file, so a script calls this under `if __name__ == "__main__":`.
    It raises `ValueError` where the command would refuse.
    """
    if JOURNAL_VARIABLE in os.environ:
        raise RuntimeError(
            'a worker reached tune() in the match\'s file; put it under if __name__ == "__main__":'
        )
    module, name = sys.modules[match.__module__], getattr(match, "__name__", "")
    if getattr(module, name, None) is not match:
        raise ValueError("the match must be a function at the top level of a file, where workers can find it")
    grid = {key: [value] for key, value in (settings or {}).items()}
    files, folder = [os.fspath(each) for each in assets], None if root is None else Path(root)
    try:
        code = MatchCode.of(module, name)
        request = Request(f"{code.file}:{name}", grid, files, (), folder, timeout)
        plan = plan_tuning(code, request, _bounds(vary), _bounds(targets), matches, seed)
        return run_tuning(plan, Path(out), workers_for(workers, scheduler), fresh=fresh)
    except BatchError as error:
        raise ValueError(str(error)) from None


def _bounds(asked: Mapping[str, Any]) -> dict[str, Bounds]:
    pairs = {name: each if isinstance(each, tuple | list) else (each, each) for name, each in asked.items()}
    for name, each in pairs.items():
        if len(each) != 2 or not all(isinstance(end, int | float | None) for end in each):
            raise BatchError(f"{name}: give a number or a pair of numbers, not {asked[name]!r}")
    return {name: (low, high) for name, (low, high) in pairs.items()}
