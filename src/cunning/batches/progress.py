"""A batch's progress bar, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..recording.questions.wording import counted
from .playing import Result


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Any = None
        self._crashes = 0
        self._workers: int | None = None

    @contextmanager
    def showing(self, matches: int) -> Iterator[None]:
        """Only a terminal gets the bar."""
        with click.progressbar(
            length=matches,
            show_pos=True,
            item_show_func=self._status,
            bar_template="[%(bar)s] %(info)s",
            width=24,
            file=sys.stderr,
            hidden=not (matches and sys.stderr.isatty()),
        ) as self._bar:
            yield

    def count(self, result: Result) -> None:
        self._crashes += result.crash is not None
        self._bar.update(1)

    def show_workers(self, count: int) -> None:
        if count == 0 != self._workers:
            below_the_bar = "\n" if self._bar and not self._bar.hidden else ""
            click.echo(f"{below_the_bar}The scheduler has no workers. Waiting for one to join.", err=True)
        self._workers = count
        if self._bar:
            self._bar.render_progress()

    def _status(self, _: object) -> str:
        workers = "" if self._workers is None else counted(self._workers, "worker")
        return workers + (click.style(f"  {self._crashes:,} crashed", fg="red") if self._crashes else "")
