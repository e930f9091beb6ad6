"""Why a state, behavior or node did not run in a whole recording, or did not run more often."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .... import model
from ....model.chart import ResolvedTransition, Vertex
from ....model.outline import children_of, descendants
from ....rules.transitions import listens_for
from ...frames import Agent
from ...recording import Recording
from ..answers import Example, Explanation, said
from ..branches import SELECTORS
from ..choices import _names, explain_absence, find
from ..moment import Moment
from ..states import _leads_to
from ..wording import counted, listed, name_of
from .census import Census, Edition
from .outranking import in_words
from .places import at
from .tally import Tally, share, times

_MOST_REASONS = 5
_MOST_ANSWERS = 8
_DEEPEST = 3
"""How many states to follow back, when each was never entered because the one before it was not."""

_ENDS = {"SUCCEEDED": "succeeded", "FAILED": "failed", "interrupted": "was interrupted"}
_LOSSES = {
    "unscored": "had no target, or could not be scored",
    "veto": "was vetoed by {}",
    "invalid": "was skipped because {} was invalid",
    "zero": "scored 0",
    "draw": "was in the draw, and chance picked another",
    "outscored": "did not outscore {}",
    "locked": "outscored {}, but the running behavior was uninterruptible",
    "kept": "outscored {}, which stayed by the selector's `margin` or `pick`",
}


class _Reason(NamedTuple):
    text: str
    when: Tally
    blocker: Any = None
    """A state that was never entered, and whose absence is the reason."""


def explain_run(recording: Recording, agents: Sequence[Agent], name: str) -> Explanation:
    census, answer = Census(recording, _having(recording, agents, name)), Explanation()
    found = [(edition, node) for edition in census.editions for node in _named(edition.outline.nodes, name)]
    for edition, node in found[-_MOST_ANSWERS:]:
        label = name_of(node)
        if sum(other is edition for other, _ in found) > 1:
            label = f"{label} ({node.id})" if isinstance(node, model.Node) else node.path
        if which := census.which(edition):
            label += f", in {which}"
        _Account(census, edition, answer).explain(node, label)
    if found[_MOST_ANSWERS:]:
        answer.lines.append(f"Left out: {counted(len(found) - _MOST_ANSWERS, 'other')} of that name")
    if census.is_partial:
        answer.lines.append("Part of the run was not recorded, and what happened then is unknown")
    return answer if found else said(f"{name} is only in an edition that was not run in these ticks")


def _named(nodes: dict[str, Any], name: str) -> list[Any]:
    known = [node for node in nodes.values() if not isinstance(node, model.History)]
    return [node for node in known if node.id == name] or [node for node in known if name in _names(node)]


def _having(recording: Recording, agents: Sequence[Agent], name: str) -> list[Agent]:
    """Leave out the agents of other archetypes, which saves reading them."""
    rows = recording._rows("SELECT min(id), name FROM definitions GROUP BY description")
    kinds = {kind for id, kind in rows if _named(recording.outline(id).nodes, name)}
    frames = {agent: frame for agent in agents if (frame := recording.frame(agent.id, agent.last_tick))}
    last = [Moment(recording, agent, frame) for agent, frame in frames.items()]
    if having := [m.agent for m in last if kinds & {m.agent.archetype, m.outline.blueprint.name}]:
        return having
    errors = []
    for moment in {moment.agent.archetype: moment for moment in last}.values():
        try:
            find(moment, name)
        except LookupError as error:
            errors.append(str(error))
    raise LookupError(
        "\n".join([e for e in errors if "did you mean" in e] or errors) or "no agent was recorded"
    )


class _Account:
    """Adds the lines about one edition to an answer."""

    def __init__(self, census: Census, edition: Edition, answer: Explanation) -> None:
        self._census, self._edition, self._answer = census, edition, answer
        self._explained: set[str] = set()

    def explain(self, node: Any, label: str, depth: int = 0) -> None:
        edition, indent = self._edition, "  " * depth
        self._explained.add(node.id)
        lineage = edition.outline.lineage(node.id)
        missing = next((each for each in lineage if not self._was_reached(each)), node)
        self._say(f"{indent}{label}: {self._summary(node)}", edition.visits(node))
        if missing is not node and not isinstance(missing, model.Node):
            self._answer.lines[-1] += f"; it is inside {missing.path}"
            if missing.id not in self._explained:
                self.explain(missing, name_of(missing), depth + 1)
            return
        reasons = list(self._reasons(missing))
        reasons.sort(key=lambda reason: not reason.when)
        for reason in reasons[:_MOST_REASONS]:
            self._say(f"{indent}  {reason.text}", reason.when)
            if reason.when:
                self._show(reason.when, node, f"{indent}    ")
            is_dead_end = not edition.visits(node) and not any(each.when for each in reasons)
            if (
                reason.blocker
                and is_dead_end
                and reason.blocker.id not in self._explained
                and depth < _DEEPEST
            ):
                self.explain(reason.blocker, name_of(reason.blocker), depth + 2)
        if reasons[_MOST_REASONS:]:
            self._answer.lines.append(
                f"{indent}  and {counted(len(reasons) - _MOST_REASONS, 'other reason')}"
            )

    def _say(self, line: str, when: Tally) -> None:
        number = len(self._answer.lines)
        self._answer.examples += [Example(number, a.name, a.id, tick) for a, tick in when.examples()]
        self._answer.lines.append(line)

    def _show(self, when: Tally, node: Any, indent: str) -> None:
        """Add what the question gives on the tick of the best example."""
        agent, tick = when.example
        moment = self._census.moment(agent, tick)
        if node.id not in moment.running:
            there = explain_absence(moment, moment.outline.nodes[node.id])
            line = next((each for each in there.lines if ", which is not active" not in each), there.lines[0])
            self._answer.lines.append(f"{indent}{agent.name} at tick {tick}: {line}")

    def _was_reached(self, node: Any) -> bool:
        """A state that a tick only passes through, or a step of a transition, leaves fewer traces."""
        return any(self._edition.visits(each) for each in descendants(node))

    def _summary(self, node: Any) -> str:
        edition = self._edition
        visits, everyone = edition.visits(node), list(edition.agents)
        verb = {model.State: "entered", model.Behavior: "chosen"}.get(type(node), "run")
        group = f"the {len(everyone):,} {edition.name} agents"
        if not visits and isinstance(node, model.Node):
            # One that is cut off in the tick that it began leaves only the traces of what it ran.
            inner = (each for each in descendants(node) if not isinstance(each, model.Condition))
            visits = sum(map(edition.visits, inner), Tally())
        if not visits:
            return f"never {verb} by {f'any of {group}' if everyone[1:] else everyone[0].name}"
        who = f"{len(visits.spans):,} of {group}" if everyone[1:] else everyone[0].name
        if not isinstance(node, model.Node):
            entries = edition.tally("entered", node.id).count
            return f"{verb} {times(entries)} by {who}" if entries else f"already active for {who}"
        ends = edition.ends(node)
        how = [f"{_ENDS[status]} {times(each.count)}" for status, each in ends.items()]
        return f"run by {who}; it {listed(how or ['was not seen to end'])}"

    def _reasons(self, node: Any) -> Iterator[_Reason]:
        outline = self._edition.outline
        if isinstance(node, model.State):
            yield from self._of_a_state(outline.vertices[node.id])
        elif isinstance(node, model.Behavior):
            yield from self._of_a_behavior(node)
        elif failures := self._edition.ends(node).get("FAILED"):
            yield _Reason(f"it failed {times(failures.count)}{at(node)}", failures)
        elif node.id in outline.parents and not self._edition.visits(node):
            yield from self._of_a_node(outline.parents[node.id], node)

    def _of_a_state(self, state: Vertex) -> Iterator[_Reason]:
        edition, layer = self._edition, state.parent
        assert layer is not None
        leading = (each for each in edition.transitions if each.source.machine is state.machine)
        incoming = [each for each in leading if _leads_to(each, state) and not state.contains(each.source)]
        groups: dict[ResolvedTransition, list[ResolvedTransition]] = {}
        for each in incoming:
            groups.setdefault(each.original, []).append(each)
        for copies in groups.values():
            yield from self._of_a_transition(copies)
        is_initial = any(_leads_to(choice, state) for choice in layer.initial)
        if is_initial and not edition.visits(state.definition):
            starts = edition.tally("entered", layer.definition.id) or edition.visits(layer.definition)
            yield _Reason(f"`initial` of {name_of(layer.definition)} was not seen to choose it", starts)
        elif not incoming and not edition.visits(state.definition):
            defaults = (each for vertex in edition.outline.vertices.values() for each in vertex.default)
            history = ", except through a history" if any(map(state.contains, defaults)) else ""
            yield _Reason(f"no transition leads there{history}", Tally())

    def _of_a_transition(self, copies: list[ResolvedTransition]) -> Iterator[_Reason]:
        """A transition of `any` has a copy for each state."""
        edition, written = self._edition, copies[0].definition
        live = [each for each in copies if edition.visits(each.source.definition)]
        sources = listed((name_of(each.source.definition) for each in live or copies), "or")
        start = f"from {sources}{at(written)}"
        if not live:
            yield _Reason(
                f"it is reached {start}, which was never entered", Tally(), copies[0].source.definition
            )
            return

        def total(*key: Any) -> Tally:
            return sum((edition.total(key[0], each, *key[1:]) for each in live), Tally())

        def tests(part: str, *, value: bool) -> Tally:
            return sum((edition.tests(each, part, value=value) for each in live), Tally())

        others = total("fired") + total("held") + total("outranked")
        found = [*(reason for each in live for reason in self._defeats(each))]
        if refusals := tests("when", value=False):
            tried = refusals.count + tests("when", value=True).count
            guard = getattr(written.when, "source", written.when)
            found.append(
                _Reason(f"{start}, `{guard}` was false in {share(refusals.count, tried, 'test')}", refusals)
            )
        if found or others:
            yield from found
        elif written.on and not total("offered"):
            names = [name for (name,) in edition.under("message") if listens_for(live[0], name)]
            arrivals = sum((edition.tally("message", name) for name in names), Tally())
            fate = f"arrived {times(arrivals.count)}, but never then" if arrivals else "never arrived"
            yield _Reason(f"{start} it waits for {listed(written.on, 'or')}, which {fate}", arrivals)
        elif (early := tests("after", value=False)) and not tests("after", value=True):
            yield _Reason(
                f"{start}, its timer had not run out in {share(early.count, early.count, 'test')}", early
            )
        elif (busy := tests("done", value=False)) and not tests("done", value=True):
            ending = "finished" if written.done is True else written.done
            yield _Reason(
                f"{start} it needs the state to have {ending}, which it never had when tested", busy
            )
        else:
            stays = sum((edition.visits(each.source.definition) for each in live), Tally())
            yield _Reason(f"{start}, its transition never got its turn", total("offered") or stays)

    def _defeats(self, transition: ResolvedTransition) -> Iterator[_Reason]:
        edition = self._edition
        for (lock,), held in edition.under("held", transition).items():
            holder = name_of(edition.outline.nodes[lock]) if lock in edition.outline.nodes else "something"
            start = f"from {name_of(transition.source.definition)}{at(transition.definition)}"
            yield _Reason(
                f"{start}, it was held back {times(held.count)}: {holder} was uninterruptible", held
            )
        defeats = edition.under("outranked", transition)
        for winner in dict.fromkeys(winner for winner, _ in defeats):
            lost = edition.total("outranked", transition, winner)
            values = {holds for other, holds in defeats if other is winner}
            text = in_words(
                transition, winner, lost.count, edition.chances(transition), holds=values == {True}
            )
            note = "; its own guard was false too" if values == {False} else ""
            if None in values and True not in values:
                note = "; whether its own guard would have held is unknown"
            yield _Reason(f"{text}{at(winner.definition)}{note}", lost)

    def _of_a_behavior(self, behavior: Any) -> Iterator[_Reason]:
        edition, nodes = self._edition, self._edition.outline.nodes
        selector = edition.outline.parents[behavior.id]
        passes = edition.tally("scored", selector.id).count
        if not passes:
            yield _Reason("its selector never scored its behaviors", edition.visits(selector))
        for (reason, detail), lost in edition.under("lost", behavior.id).items():
            text = _LOSSES[reason].format(name_of(nodes[detail]) if detail in nodes else detail)
            yield _Reason(f"in {share(lost.count, passes, 'scoring pass', 'scoring passes')} it {text}", lost)

    def _of_a_node(self, parent: Any, node: Any) -> Iterator[_Reason]:
        edition = self._edition
        refusals = (edition.tally("guard", each.id, None, "condition", False) for each in descendants(node))
        if refused := sum(refusals, Tally()):
            yield _Reason(f"its condition was false {times(refused.count)}{at(node)}", refused)
            return
        ahead = itertools.takewhile(lambda child: child is not node, (c for _, c in children_of(parent)))
        last = next((child for child in reversed(list(ahead)) if edition.visits(child)), None)
        is_ordered = isinstance(parent, (*SELECTORS, model.Sequence, model.ReactiveSequence))
        needed = "FAILED" if isinstance(parent, SELECTORS) else "SUCCEEDED"
        if is_ordered and last is not None and needed not in edition.ends(last):
            text = f"{name_of(last)} comes before it{at(last)}, and never {_ENDS[needed]}"
            yield _Reason(
                text,
                edition.ends(last).get("FAILED") or edition.tally("running", last.id) or edition.visits(last),
            )
        else:
            yield _Reason(
                f"{name_of(parent)}{at(parent)} never got to {name_of(node)}", edition.visits(parent)
            )
