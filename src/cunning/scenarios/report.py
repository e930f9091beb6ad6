"""How some scenarios went, as text and as data."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..model.faults import Fault, printable
from ..runtime import Archetype
from .coverage import Coverage, Part, coverage_lines
from .runner import Outcome


@dataclass
class ScenarioReport:
    """How some scenarios went. It prints as `cunning test` does."""

    faults: list[Fault] = field(default_factory=list)
    """Why files did not load."""
    _outcomes: list[Outcome] = field(default_factory=list, repr=False)
    _coverage: dict[Archetype, Coverage] = field(default_factory=dict, repr=False)
    _target: str | None = field(default=None, repr=False)
    """The language of the compiled code that the stories were played on."""

    @property
    def passed(self) -> bool:
        """Whether every file loaded and every story passed."""
        return not self.faults and all(outcome.passed for outcome in self._outcomes)

    @property
    def unreached(self) -> list[Part]:
        """The states, transitions and behaviors that no story reached: `kind`, `name`, `file`, `line`."""
        return [part for coverage in self._coverage.values() for part in coverage.unreached]

    def as_data(self) -> dict[str, Any]:
        """Return what `cunning test --json` prints."""
        return {
            "passed": self.passed,
            "on": self._target,
            "stories": [_as_data(outcome) for outcome in self._outcomes],
            "coverage": [coverage.as_data() for coverage in self._coverage.values()],
            "faults": [asdict(fault) for fault in self.faults],
        }

    def __str__(self) -> str:
        failed = [outcome for outcome in self._outcomes if not outcome.passed]
        blocks = [
            *(coverage_lines(each.name, each.parts, each.unreached) for each in self._coverage.values()),
            *map(failure_lines, failed),
            [str(fault) for fault in self.faults],
        ]
        unplayed = sum(not each.failure.was_played for each in failed if each.failure)
        on = f" on {self._target}" if self._target else ""
        counts = [f"{len(self._outcomes) - len(failed)} passed{on}", f"{len(failed) - unplayed} failed"]
        counts += [f"{unplayed} not played"] if unplayed else []
        if self.faults:
            counts.append(f"{len(self.faults)} {'faults' if self.faults[1:] else 'fault'} in files")
        blocks.append([", ".join(counts)])
        return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def failure_lines(outcome: Outcome) -> list[str]:
    failure = outcome.failure
    assert failure is not None
    heading = f"{failure.place}: {'FAILED' if failure.was_played else 'NOT PLAYED'} {outcome.story.name}"
    return [heading, f"  {failure.heading}", *(f"  {s}" for s in failure.explanation)]


def _as_data(outcome: Outcome) -> dict[str, Any]:
    place, failure = outcome.story.place, outcome.failure
    assert place is not None
    data = {"name": outcome.story.name, "file": place.file, "line": place.line, "passed": outcome.passed}
    data["played"] = failure is None or failure.was_played
    if failure is None:
        return {**data, "failure": None}
    where = {"line": (failure.place or place).line, "tick": failure.tick, "member": failure.member or None}
    return {**data, "failure": {**where, "message": failure.message, "explanation": failure.explanation}}
