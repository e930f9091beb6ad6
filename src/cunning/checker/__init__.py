"""Finds faults without the game: z3 proves what cannot happen, and the real brain shows what can."""

from collections.abc import Iterator, Sequence

from ..extras import missing_extra

try:
    import z3  # type: ignore[import-untyped]  # noqa: F401
except ModuleNotFoundError as error:
    raise missing_extra(error, "the checker", "check") from None

from ..runtime import Archetype
from .analysis import Analysis
from .asset_rules import check_rules
from .conditions import check_conditions
from .cycles import check_cycles
from .drops import check_drops
from .gaps import check_gaps
from .names import check_names
from .priorities import check_priorities
from .report import CheckReport, Finding
from .scores import check_scores
from .spelling import check_spelling, names_sent_by
from .states import check_states

__all__ = ["CheckReport", "Finding", "check", "check_together"]


def check(archetype: Archetype) -> CheckReport:
    """Return what is wrong with an archetype, and what could not be decided. It needs the extra `check`."""
    if not isinstance(archetype, Archetype):
        raise TypeError(
            f"check takes an Archetype, not {type(archetype).__name__}; for a file, pass load(path)"
        )
    return next(check_together([archetype]))


def check_together(archetypes: Sequence[Archetype]) -> Iterator[CheckReport]:
    """Check the archetypes of one game, each of which may listen for what another sends."""
    sent = [name for each in archetypes for name in names_sent_by(each)]
    return (_report(Analysis(each), sent) for each in archetypes)


def _report(analysis: Analysis, sent: list[str]) -> CheckReport:
    check_names(analysis)
    check_spelling(analysis, sent)
    check_conditions(analysis)
    check_scores(analysis)
    for search in analysis.searches.values():
        search.run(to_the_end=False)
        for check_machine in (check_priorities, check_states, check_cycles, check_gaps, check_drops):
            check_machine(analysis, search)
    check_rules(analysis)
    return analysis.report()
