"""Finds faults without the game: z3 proves what cannot happen, and the real brain shows what can."""

from ..extras import missing_extra

try:
    import z3  # type: ignore[import-untyped]  # noqa: F401
except ModuleNotFoundError as error:
    raise missing_extra(error, "the checker", "check") from None

from ..runtime import Archetype
from .conditions import check_conditions
from .cycles import check_cycles
from .gaps import check_gaps
from .inquiry import Inquiry
from .names import check_names
from .priorities import check_priorities
from .report import CheckReport, Finding
from .rules import check_rules
from .scores import check_scores
from .states import check_states

__all__ = ["CheckReport", "Finding", "check"]


def check(archetype: Archetype) -> CheckReport:
    """Return what is wrong with an archetype, and what could not be decided. It needs the extra `check`."""
    if not isinstance(archetype, Archetype):
        raise TypeError(
            f"check takes an Archetype, not {type(archetype).__name__}; for a file, pass load(path)"
        )
    inquiry = Inquiry(archetype)
    check_names(inquiry)
    check_conditions(inquiry)
    check_scores(inquiry)
    for search in inquiry.searches.values():
        search.run(to_the_end=False)
        for check_machine in (check_priorities, check_states, check_cycles, check_gaps):
            check_machine(inquiry, search)
    check_rules(inquiry)
    return inquiry.report()
