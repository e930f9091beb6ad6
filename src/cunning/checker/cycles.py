"""`flip-flop`: the solver is asked for a set of states of which each leads straight to another."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from ..model.chart import ResolvedTransition, Vertex
from ..recording.questions.wording import listed
from ..rules.transitions import domain_of, ranked, rate_of
from ..scenarios import Expect, Story, Ticks
from .firing import Chain, Config
from .formulas import Truth, both, either, implies, negated
from .guards import Guards, leaves_in, with_ancestors
from .inquiry import Inquiry
from .logic import UndecidedError
from .rehearsal import Rehearsal, Take
from .search import Search, effort_for
from .situation import Situation
from .stepping import Stepper
from .values import are_equal
from .witnesses import have_fired

_CODE = "flip-flop"
_MOST_CYCLES = 30


class _Hop(NamedTuple):
    leaf: Vertex
    edge: ResolvedTransition
    lands: Vertex
    condition: Truth


def check_cycles(inquiry: Inquiry, search: Search) -> None:
    guards, machine = search.guards, search.guards.chart.machine
    try:
        hops = [
            hop
            for leaf in leaves_in(guards.chart.root)
            if leaf in search.entries
            for hop in _hops(guards, leaf)
        ]
        for _ in range(_MOST_CYCLES):
            hops = _on_cycles(hops)
            cycle = _a_cycle(inquiry, hops)
            if cycle is None:
                return
            _report(inquiry, search, cycle)
            hops = [hop for hop in hops if hop.edge.original is not _blamed(cycle).original]
        why = f"only the first {_MOST_CYCLES} were looked at"
    except UndecidedError as error:
        why = str(error)
    inquiry.leave_open(_CODE, machine, f"whether its transitions can go round in a cycle: {why}")


def _hops(guards: Guards, leaf: Vertex) -> Iterator[_Hop]:
    active = with_ancestors(leaf)
    situation, stepper = Situation(guards, active, fresh=active), Stepper(guards, effort_for(guards))
    none_before: Truth = True
    for edge in ranked(leaf):
        takes = situation.takes(edge)
        if takes is False or domain_of(edge) is None:
            continue
        for config in _pasts(edge, active):
            for chain in stepper.fire(
                Chain(config, config, condition=both(none_before, takes), entered=active), [edge]
            ):
                for lands in (each for each in stepper.situation(chain).leaves if each in chain.entered):
                    yield _Hop(leaf, edge, lands, both(chain.condition, _changes_nothing(guards, chain)))
        none_before = both(none_before, negated(takes))


def _pasts(edge: ResolvedTransition, active: frozenset[Vertex]) -> list[Config]:
    """`$previous` may lead to any sibling."""
    layer, source = edge.source.parent, edge.source
    if not edge.returns or layer is None:
        return [Config(active)]
    siblings = (each for each in layer.children if each is not source)
    return [Config(active, frozenset([((layer, False), (each, source))])) for each in siblings]


def _changes_nothing(guards: Guards, chain: Chain) -> Truth:
    """Steps that change what the guards of a cycle read, such as a counter, make it a loop on purpose."""
    terms = guards.terms

    def matters(name: str) -> Truth:
        return guards.logic.flag(f"the cycle reads {name}")

    read = (each.key for each in guards.unknowns.among(chain.condition) if each.key in guards.survey.written)
    kept = (
        implies(matters(name), are_equal(new, terms.named(name).value)) for name, new in chain.written.items()
    )
    return both(*map(matters, read), *kept)


def _on_cycles(hops: list[_Hop]) -> list[_Hop]:
    while True:
        sources, ends = {hop.leaf for hop in hops}, {hop.lands for hop in hops}
        kept = [hop for hop in hops if hop.lands in sources and hop.leaf in ends]
        if len(kept) == len(hops):
            return kept
        hops = kept


def _a_cycle(inquiry: Inquiry, hops: list[_Hop]) -> list[_Hop] | None:
    by_leaf: dict[Vertex, list[_Hop]] = {}
    for hop in hops:
        by_leaf.setdefault(hop.leaf, []).append(hop)
    is_on = {leaf: inquiry.logic.flag(f"{leaf.definition.id} is on the cycle") for leaf in by_leaf}
    goes_on = (
        implies(is_on[leaf], either(*(both(h.condition, is_on[h.lands]) for h in ways)))
        for leaf, ways in by_leaf.items()
    )
    solution = inquiry.logic.solve(both(either(*is_on.values()), *goes_on))
    if solution is None:
        return None
    leaf, path = next(leaf for leaf in by_leaf if solution.of(is_on[leaf])), dict[Vertex, _Hop]()
    while leaf not in path:
        path[leaf] = next(hop for hop in by_leaf[leaf] if solution.of(both(hop.condition, is_on[hop.lands])))
        leaf = path[leaf].lands
    cycle = list(path.values())[list(path).index(leaf) :]
    start = min(range(len(cycle)), key=lambda at: cycle[at].leaf.first)
    return cycle[start:] + cycle[:start]


def _blamed(cycle: list[_Hop]) -> ResolvedTransition:
    """The last transition is the one that closes the cycle."""
    return cycle[-1].edge


def _report(inquiry: Inquiry, search: Search, cycle: list[_Hop]) -> None:
    edges, blamed = [hop.edge for hop in cycle], _blamed(cycle)
    if any(inquiry.is_ignored(_CODE, edge.definition) for edge in edges):
        return
    paths = [edge.source.definition.path for edge in edges]
    lines = [f" on line {line}" if (line := edge.definition._place.line) else "" for edge in edges]
    guards = listed([f'"{edge.triggers_in_words}"{line}' for edge, line in zip(edges, lines, strict=True)])
    claim = f"{' -> '.join([*paths, paths[0]])} goes round at every poll, since {guards} "
    claim += "can hold at once" if edges[1:] else "still holds after it has fired"
    condition = both(*(hop.condition for hop in cycle))
    doubt = inquiry.unknowns.doubt_about(condition)
    story = (
        None
        if doubt
        else next(
            filter(
                None,
                (_story(inquiry, search, cycle[at:] + cycle[:at], condition) for at in range(len(cycle))),
            ),
            None,
        )
    )
    if story is None:
        why = doubt or "no steps were found that show it"
        inquiry.leave_open(_CODE, blamed.definition, f"whether {claim}: {why}", edge=blamed)
    else:
        inquiry.find(_CODE, blamed.definition, claim, story=story, edge=blamed)


def _story(inquiry: Inquiry, search: Search, cycle: list[_Hop], condition: Truth) -> Story | None:
    edges = [hop.edge for hop in cycle]
    for way, _ in inquiry.ways_to(search, cycle[0].leaf):
        chain = dataclasses.replace(way.given(condition), fired=(*way.fired, edges[0]))
        rehearsal = (
            inquiry.witnesses.perform(search, chain) if inquiry.logic.may_hold(chain.condition) else None
        )
        if rehearsal is None:
            continue
        before = rehearsal.take
        if _goes_round(rehearsal, edges) and _goes_round(rehearsal, edges):
            return _as_story(inquiry, rehearsal, before, edges)
    return None


def _goes_round(rehearsal: Rehearsal, edges: list[ResolvedTransition]) -> bool:
    mark = len(rehearsal.harness.events)
    for _ in edges:
        rehearsal.tick()
        rehearsal.wait_for_polls(
            (rate_of(edge) for edge in edges), lambda: have_fired(rehearsal, mark, edges)
        )
        if have_fired(rehearsal, mark, edges):
            return True
    return False


def _as_story(
    inquiry: Inquiry, rehearsal: Rehearsal, before: Take, edges: list[ResolvedTransition]
) -> Story | None:
    """The story expects that, once the values have been acted on, nothing moves any more."""
    first = Expect(events=[f"enter {rehearsal.since(0, 'enter')[0].name}"])
    count = sum(step.count for step in rehearsal.steps if isinstance(step, Ticks))
    count -= sum(step.count for step in before.steps if isinstance(step, Ticks))
    last = rehearsal.steps[-1]
    exits = [f"exit {path}" for path in dict.fromkeys(edge.source.definition.path for edge in edges)]
    ending = first, Ticks(count, last.dt if isinstance(last, Ticks) else None), Expect(no_events=exits)
    return inquiry.story(f"{edges[0].source.definition.path} does not flip-flop", before, *ending)
