"""The field that silences a finding of the checker, where it is and with a reason."""

from collections.abc import Iterator, Mapping
from typing import Annotated, TypeAlias

from ..expressions import did_you_mean
from .shapes import Raw

CODES = (
    "unreachable-state",
    "dead-end",
    "impossible-guard",
    "shadowed-transition",
    "ambiguous-priority",
    "flip-flop",
    "never-wins",
    "saturated-consideration",
    "clamped-consideration",
    "unused-name",
    "message-gap",
    "dropped-message",
    "misspelled-message",
    "broken-rule",
)

Ignore: TypeAlias = Annotated[Mapping[str, str] | None, Raw()]
IGNORE_HELP = "Findings of `cunning check` that are intended here: each code, with the reason."


def problems_of_ignore(ignore: object) -> Iterator[str]:
    if not isinstance(ignore, Mapping | None):
        yield '"ignore" gives each code a reason, as in {dead-end: the game removes the body}'
        return
    for code, reason in (ignore or {}).items():
        if code not in CODES:
            yield f'no finding "{code}"{did_you_mean(code, CODES, "the codes are " + ", ".join(CODES))}'
        elif not (isinstance(reason, str) and reason.strip()):
            yield f"say in words why {code} is ignored here"
