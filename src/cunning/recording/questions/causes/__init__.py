"""Finds likely mistakes in a recording, and names each cause once."""

from collections.abc import Callable, Hashable, Iterable

from ...frames import Agent
from ...recording import Recording
from ..answers import Finding
from ..survey.census import Census
from ..survey.places import place_of
from .cause import Cause, Detector
from .clamping import Clamping
from .endless_waits import EndlessWaits
from .failures import Failures
from .flip_flops import FlipFlops
from .margins import Margins
from .outranked import Outranked
from .starvation import Starvation
from .unheard import Unheard

_DETECTORS = (EndlessWaits, Outranked, Failures, Margins, Clamping, FlipFlops, Starvation, Unheard)
_LIKELIEST_FIRST = (
    *("deadlock", "held-token", "endless-wait", "outranked", "always-fails", "margin", "clamped"),
    *("flip-flop", "starvation", "unheard"),
)


def find_all(recording: Recording, agent: Agent | None) -> list[Finding]:
    # Everyone is read even for one agent, since what is usual for the others tells a mistake from a design.
    detectors: list[Detector] = [kind() for kind in _DETECTORS]
    census = Census(recording, recording.agents(), detectors)
    causes = [cause for detector in detectors for cause in detector.causes(census)]
    causes = [cause for cause in causes if agent is None or any(a.id == agent.id for a in cause.when.spans)]
    explained = {subject for cause in causes for subject in cause.explains}
    groups = [[cause] for cause in causes if explained.isdisjoint(cause.follows)]
    # Editions differ in their lines. Variants and uses of one `define` differ in their names.
    groups = _merged(groups, lambda cause: cause.subject or (cause.edition.name, cause.node))
    groups = _merged(groups, lambda cause: cause.part._place if place_of(cause.part)[0] else id(cause))
    groups.sort(key=lambda group: (not group[0].is_typo, _LIKELIEST_FIRST.index(group[0].code)))
    return [_finding(census, group, agent) for group in groups]


def _merged(groups: Iterable[list[Cause]], where: Callable[[Cause], Hashable]) -> list[list[Cause]]:
    merged: dict[Hashable, list[Cause]] = {}
    for group in groups:
        merged.setdefault((group[0].code, group[0].detail, where(group[0])), []).extend(group)
    return list(merged.values())


def _finding(census: Census, group: list[Cause], only: Agent | None) -> Finding:
    """The worst case, in the latest edition that has one, speaks for the group."""
    cause = max(group, key=lambda each: (census.editions.index(each.edition), each.when.size))
    agent = next((a for a in cause.when.spans if only and a.id == only.id), cause.when.example[0])
    everyone = sorted({each for other in group for each in other.when.spans})
    text = f"{cause.text} (in {which})" if (which := census.which(cause.edition)) else cause.text
    if cause.says_never and census.is_partial:
        text += "; part of the run was not recorded, and what happened then is unknown"
    first, last = cause.when.spans[agent]
    names, place = tuple(each.name for each in everyone), place_of(cause.part, cause.field)
    return Finding(cause.code, agent.name, agent.id, first, last, cause.node, text, names, *place)
