"""What the checker says about an asset."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from ..editing.data import finite_or_text, with_scalars
from ..model.faults import Place
from ..scenarios import Expect, Set, Story
from ..scenarios.writer import step_as_data


@dataclass(frozen=True, eq=False)
class Finding:
    """One thing that is wrong or, among the `unchecked`, one question that was left open."""

    code: str
    file: str
    line: int | None
    column: int | None
    message: str
    node: str = ""
    """The id of the state, behavior or node that it is about; empty for a name."""
    transition: str | None = None
    """Which of that node's transitions, by the key that recordings use."""
    cause: "Finding | None" = None
    """The finding that this one only follows from."""
    _story: Story | None = field(default=None, repr=False)

    @property
    def given(self) -> dict[str, Any]:
        """The values that a brain starts with, to show it."""
        return dict(self._story.given) if self._story else {}

    @property
    def steps(self) -> list[dict[str, Any]]:
        """The steps that show it, as a scenario has them. The real brain has been through them."""
        steps = self._story.steps if self._story else ()
        shown = itertools.takewhile(lambda step: not isinstance(step, Expect), steps)
        return [step_as_data(step) for step in shown]

    @property
    def inputs(self) -> dict[str, Any]:
        """The values that the steps end with."""
        values = self.given
        for step in self._story.steps if self._story else ():
            values |= step.values if isinstance(step, Set) else {}
        return values

    def as_data(self) -> dict[str, Any]:
        """Return it as plain data."""
        data: dict[str, Any] = {**self._address(), "column": self.column, "message": self.message}
        data |= {"node": self.node, "transition": self.transition}
        if self._story is not None:
            shown = {"given": self.given, "steps": self.steps, "inputs": self.inputs}
            data |= with_scalars(shown, finite_or_text)
        if self.cause is not None:
            data["cause"] = self.cause._address()
        return data

    def _address(self) -> dict[str, Any]:
        return {"code": self.code, "file": self.file, "line": self.line}

    def __str__(self) -> str:
        return f"{Place(self.file, self.line)}: {self.code}: {self.message}"


@dataclass(frozen=True)
class CheckReport:
    """The `findings` in an asset, and what could not be decided, which is `unchecked`."""

    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Finding, ...] = ()

    def as_data(self) -> dict[str, Any]:
        """Return it as plain data."""
        return {
            "findings": [finding.as_data() for finding in self.findings],
            "unchecked": [question.as_data() for question in self.unchecked],
        }
