"""One check of one archetype: what its parts share, and what they have found."""

from collections.abc import Iterator
from typing import Any

from ..model import Utility
from ..model.chart import ResolvedTransition, Vertex
from ..model.faults import Place
from ..runtime import Archetype
from ..scenarios import Step, Story, run_story
from .guards import Guards
from .index import AssetIndex
from .interpreter import SymbolicTick
from .leeway import leeway_of_names
from .logic import Logic
from .report import CheckReport, Finding
from .search import Search
from .simulation import Checkpoint, Simulation
from .situation import Situation
from .terms import Terms
from .unknowns import Unknowns
from .utility import UtilityModel
from .witnesses import Witnesses

_MOST_TRIES = 4


class Analysis:
    def __init__(self, archetype: Archetype) -> None:
        self.archetype = archetype
        self.index = index = AssetIndex(archetype._blueprint)
        self.logic = Logic()
        self.unknowns = Unknowns(self.logic)
        self.terms = terms = Terms(index, self.unknowns, leeway_of_names(index))
        charts = index.blueprint.charts
        self.searches = {id: Search(Guards(chart, index, terms)) for id, chart in charts.items()}
        utilities = (each for each in index.definitions if isinstance(each, Utility))
        self.selectors = {utility.id: UtilityModel(utility, index, terms) for utility in utilities}
        self.witnesses = Witnesses(archetype, index, terms, self.searches, self.selectors)
        self.causes: dict[int, Finding | None] = {}
        """By the identity of a transition that never fires, the finding about it; `None` if it is ignored."""
        self.never_entered: set[str] = set()
        self._findings: dict[str, Finding] = {}
        self._unchecked: dict[str, Finding] = {}

    def add_finding(self, code: str, about: Any, message: str, **details: Any) -> Finding | None:
        """Report a finding about a definition, unless the asset ignores it there."""
        if self.is_ignored(code, about):
            return None
        finding = self._finding(code, about, message, **details)
        return self._findings.setdefault(str(finding), finding)

    def add_unchecked(self, code: str, about: Any, message: str, **details: Any) -> None:
        if not self.is_ignored(code, about):
            question = self._finding(code, about, message, **details)
            self._unchecked.setdefault(str(question), question)

    def is_ignored(self, code: str, about: Any) -> bool:
        holders = (about, *self.index.ancestors(about))
        return any(code in (getattr(each, "ignore", None) or ()) for each in holders)

    def _finding(
        self,
        code: str,
        about: Any,
        message: str,
        *,
        place: Place | None = None,
        transition: ResolvedTransition | None = None,
        node: str | None = None,
        story: Story | None = None,
        cause: Finding | None = None,
    ) -> Finding:
        if node is None:
            owners = (transition.source.definition,) if transition else (about, *self.index.ancestors(about))
            node = next((each.id for each in owners if hasattr(each, "id")), "")
        key = transition.key if transition else None
        file, line, column = place or about._place
        return Finding(code, file, line, column, message, node, key, cause=cause, _story=story)

    def report(self) -> CheckReport:
        def in_order(found: dict[str, Finding]) -> tuple[Finding, ...]:
            return tuple(sorted(found.values(), key=lambda f: (f.file, f.line or 0, f.column or 0)))

        return CheckReport(in_order(self._findings), in_order(self._unchecked))

    def story(
        self, name: str, simulation: Simulation | Checkpoint, *ending: Step, passes: bool = False
    ) -> Story | None:
        """Return a simulation as a story, if a new brain gets through its steps and then does as foreseen."""
        story = Story(name, (*simulation.steps, *ending), simulation.given)
        outcome = run_story(self.archetype, story, explain=False)
        return story if outcome.passed == passes else None

    def ticks_in(self, search: Search, vertex: Vertex) -> Iterator[tuple[SymbolicTick, Situation]]:
        """Yield ticks in which a state is active: those that begin in it, then those that enter it."""
        for config in search.stable_by_state.get(vertex, [])[:_MOST_TRIES]:
            yield SymbolicTick(config, config), Situation(search.guards, *config)
        for tick in search.entries.get(vertex, ()):
            if vertex in tick.config.active:
                yield tick, search.stepper.situation(tick)


def name_of(transition: ResolvedTransition) -> str:
    """Return a transition as a sentence names it."""
    is_given = transition.source.parent is not None and transition.original in transition.source.parent.given
    source = "any state" if is_given else transition.source.definition.path
    ends = f"from {source} to {transition.targets_in_words}" if transition.definition.to else f"of {source}"
    return f"the transition {ends} ({transition.triggers_in_words})"


def line_of(definition: Any, seen_from: Any) -> str:
    """Return where a definition is, for a sentence about another."""
    place = definition._place
    if place.line is None:
        return ""
    return f" on line {place.line}" + (f" of {place.file}" if place.file != seen_from._place.file else "")
