"""Finds faults without the game: z3 proves what cannot happen, and the real brain shows what can."""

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
from .gaps import check_gaps
from .names import check_names
from .priorities import check_priorities
from .report import CheckReport, Finding
from .scores import check_scores
from .states import check_states

__all__ = ["CheckReport", "Finding", "check"]


def check(archetype: Archetype) -> CheckReport:
    """Return what is wrong with an archetype, and what could not be decided. It needs the extra `check`."""
    if not isinstance(archetype, Archetype):
        raise TypeError(
            f"check takes an Archetype, not {type(archetype).__name__}; for a file, pass load(path)"
        )
    analysis = Analysis(archetype)
    check_names(analysis)
    check_conditions(analysis)
    check_scores(analysis)
    for search in analysis.searches.values():
        search.run(to_the_end=False)
        for check_machine in (check_priorities, check_states, check_cycles, check_gaps):
            check_machine(analysis, search)
    check_rules(analysis)
    return analysis.report()
