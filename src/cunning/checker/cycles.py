"""`flip-flop`: the solver is asked for a set of states of which each leads straight to another."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from ..model.chart import ResolvedTransition, Vertex
from ..recording.questions.wording import listed
from ..rules.history import Remembered, has_history
from ..rules.transitions import domain_of, ranked, rate_of
from ..scenarios import Expect, Story, Ticks
from .analysis import Analysis
from .formulas import Truth, both, either, implies, negated
from .guards import Guards, leaves_in, states_in, with_ancestors
from .interpreter import Config, SymbolicTick
from .logic import UndecidedError
from .search import Search
from .simulation import Checkpoint, Simulation
from .situation import Situation
from .stepping import Stepper
from .values import are_equal
from .witnesses import have_fired

_CODE = "flip-flop"
_MOST_CYCLES = 30


class _Step(NamedTuple):
    leaf: Vertex
    transition: ResolvedTransition
    target: Vertex
    condition: Truth


def check_cycles(analysis: Analysis, search: Search) -> None:
    guards, machine = search.guards, search.guards.chart.machine
    try:
        leaves = (leaf for leaf in leaves_in(guards.chart.root) if leaf in search.entries)
        steps = [step for leaf in leaves for step in _steps_from(guards, leaf)]
        for _ in range(_MOST_CYCLES):
            steps = _on_cycles(steps)
            cycle = _a_cycle(analysis, steps)
            if cycle is None:
                return
            _report(analysis, search, cycle)
            steps = [step for step in steps if step.transition.original is not cycle[-1].transition.original]
        why = f"only the first {_MOST_CYCLES} were looked at"
    except UndecidedError as error:
        why = str(error)
    analysis.add_unchecked(_CODE, machine, f"whether its transitions can go round in a cycle: {why}")


def _steps_from(guards: Guards, leaf: Vertex) -> Iterator[_Step]:
    active = with_ancestors(leaf)
    situation, stepper = Situation(guards, active, just_entered=active), Stepper(guards)
    none_before: Truth = True
    for transition in ranked(leaf):
        takes = situation.takes(transition)
        if takes is False or domain_of(transition) is None:
            continue
        for config in _configs_before(transition, active):
            start = SymbolicTick(config, config, condition=both(none_before, takes), entered=active)
            for tick in stepper.fire(start, [transition]):
                condition = both(tick.condition, _changes_nothing(guards, tick))
                targets = (each for each in stepper.situation(tick).leaves if each in tick.entered)
                yield from (_Step(leaf, transition, target, condition) for target in targets)
        none_before = both(none_before, negated(takes))


def _configs_before(transition: ResolvedTransition, active: frozenset[Vertex]) -> list[Config]:
    """`$previous` may lead to any sibling or to the initial state, and a history to any leaf."""
    layer, source = transition.source.parent, transition.source
    if not transition.returns or layer is None:
        goals = [(each.parent or each) if each.is_history else each for each in transition.targets]
        layers = (each for goal in goals for each in states_in(goal) if has_history(each))
        resumed = ((each, (leaf,)) for each in layers if each not in active for leaf in leaves_in(each))
        return [Config(active), *(Config(active, Remembered(frozenset([pair]))) for pair in resumed)]
    siblings = (each for each in layer.children if each is not source)
    memories = (Remembered(children=frozenset([(layer, (each, source))])) for each in siblings)
    return [*(Config(active, each) for each in memories), Config(active)]


def _changes_nothing(guards: Guards, tick: SymbolicTick) -> Truth:
    """Steps that change what the guards of a cycle read, such as a counter, make it a loop on purpose."""
    terms = guards.terms

    def matters(name: str) -> Truth:
        return guards.logic.flag(f"the cycle reads {name}")

    read = (each.key for each in guards.unknowns.among(tick.condition) if each.key in guards.index.written)
    kept = (
        implies(matters(name), are_equal(new, terms.named(name).value)) for name, new in tick.written.items()
    )
    return both(*map(matters, read), *kept)


def _on_cycles(steps: list[_Step]) -> list[_Step]:
    while True:
        sources, ends = {step.leaf for step in steps}, {step.target for step in steps}
        kept = [step for step in steps if step.target in sources and step.leaf in ends]
        if len(kept) == len(steps):
            return kept
        steps = kept


def _a_cycle(analysis: Analysis, steps: list[_Step]) -> list[_Step] | None:
    by_leaf: dict[Vertex, list[_Step]] = {}
    for step in steps:
        by_leaf.setdefault(step.leaf, []).append(step)
    is_on = {leaf: analysis.logic.flag(f"{leaf.definition.id} is on the cycle") for leaf in by_leaf}
    goes_on = (
        implies(is_on[leaf], either(*(both(step.condition, is_on[step.target]) for step in outgoing)))
        for leaf, outgoing in by_leaf.items()
    )
    solution = analysis.logic.solve(both(either(*is_on.values()), *goes_on))
    if solution is None:
        return None
    leaf, path = next(leaf for leaf in by_leaf if solution.of(is_on[leaf])), dict[Vertex, _Step]()
    while leaf not in path:
        path[leaf] = next(s for s in by_leaf[leaf] if solution.of(both(s.condition, is_on[s.target])))
        leaf = path[leaf].target
    cycle = list(path.values())[list(path).index(leaf) :]
    start = min(range(len(cycle)), key=lambda at: cycle[at].leaf.first)
    return cycle[start:] + cycle[:start]


def _report(analysis: Analysis, search: Search, cycle: list[_Step]) -> None:
    """The transition that closes the cycle is blamed."""
    transitions, blamed = [step.transition for step in cycle], cycle[-1].transition
    if any(analysis.is_ignored(_CODE, each.definition) for each in transitions):
        return
    paths = [each.source.definition.path for each in transitions]
    lines = [f" on line {line}" if (line := each.definition._place.line) else "" for each in transitions]
    guards = [f'"{each.triggers_in_words}"{line}' for each, line in zip(transitions, lines, strict=True)]
    claim = f"{' -> '.join([*paths, paths[0]])} goes round at every poll, since {listed(guards)} "
    claim += "can hold at once" if transitions[1:] else "still holds after it has fired"
    condition = both(*(step.condition for step in cycle))
    doubt = analysis.unknowns.doubt_about(condition)
    stories = (_story(analysis, search, cycle[at:] + cycle[:at], condition) for at in range(len(cycle)))
    story = None if doubt else next(filter(None, stories), None)
    if story is None:
        why = doubt or "no steps were found that show it"
        analysis.add_unchecked(_CODE, blamed.definition, f"whether {claim}: {why}", transition=blamed)
    else:
        analysis.add_finding(_CODE, blamed.definition, claim, story=story, transition=blamed)


def _story(analysis: Analysis, search: Search, cycle: list[_Step], condition: Truth) -> Story | None:
    transitions = [step.transition for step in cycle]
    for arrival, _ in analysis.ticks_in(search, cycle[0].leaf):
        tick = dataclasses.replace(arrival.given(condition), fired=(*arrival.fired, transitions[0]))
        simulation = analysis.logic.may_hold(tick.condition) and analysis.witnesses.replay(search, tick)
        if not simulation:
            continue
        before = simulation.checkpoint
        if _repeats(simulation, transitions) and _repeats(simulation, transitions):
            return _as_story(analysis, simulation, before, transitions)
    return None


def _repeats(simulation: Simulation, transitions: list[ResolvedTransition]) -> bool:
    mark, rates = len(simulation.harness.events), list(map(rate_of, transitions))
    for _ in transitions:
        simulation.tick()
        simulation.wait_for_polls(rates, lambda: have_fired(simulation, mark, transitions))
        if have_fired(simulation, mark, transitions):
            return True
    return False


def _as_story(
    analysis: Analysis, simulation: Simulation, before: Checkpoint, transitions: list[ResolvedTransition]
) -> Story | None:
    """The story expects that, once the values have been acted on, no state changes any more."""
    first = Expect(events=[f"enter {simulation.since(0, 'enter')[0].name}"])
    count = sum(step.count for step in simulation.steps if isinstance(step, Ticks))
    count -= sum(step.count for step in before.steps if isinstance(step, Ticks))
    last = simulation.steps[-1]
    exits = [f"exit {path}" for path in dict.fromkeys(each.source.definition.path for each in transitions)]
    ending = first, Ticks(count, last.dt if isinstance(last, Ticks) else None), Expect(no_events=exits)
    return analysis.story(f"{transitions[0].source.definition.path} does not flip-flop", before, *ending)
