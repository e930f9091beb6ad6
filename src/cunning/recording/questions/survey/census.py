"""Counts what the agents of each edition of an archetype did, in one pass over a recording."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from .... import model
from ....model.chart import ResolvedTransition
from ....rules.transitions import listens_for, transitions_of
from ...frames import Agent, Event, Frame
from ...outline import Outline
from ...recording import Recording
from ..moment import Moment
from ..scoring_passes import Option, ScoringPass
from .outranking import Outranking
from .tally import Tally

_NEVER = Tally()


class Edition:
    """One version of an archetype, with a tally for each of these keys.

    | Key | Counts |
    |---|---|
    | `entered`, id | Entries of a state or behavior |
    | `ended`, id, status | Ends of a node: `SUCCEEDED`, `FAILED` or `interrupted` |
    | `running`, id | Starts of anything that was still running at the end of its tick |
    | `guard`, id, transition key, part, value | Tests of a guard |
    | `fired`, transition | |
    | `held`, transition, id of the lock | |
    | `outranked`, transition, winner, whether its own guard held | See `Outranking` |
    | `message`, name | Arrivals |
    | `offered`, transition | Arrivals of its message while its state was active |
    | `scored`, id | Scoring passes of a selector |
    | `lost`, id, reason, detail | Scoring passes after which a behavior did not run |
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.name = outline.blueprint.name
        self.agents: dict[Agent, None] = {}
        self.is_partial = False
        """Whether any of its agents has ticks that were not recorded, before its last."""
        self.transitions = [each for vertex in outline.vertices.values() for each in transitions_of(vertex)]
        self.tallies: dict[tuple[Any, ...], Tally] = defaultdict(Tally)
        self._listeners: dict[str, list[ResolvedTransition]] = {}

    def tally(self, *key: Any) -> Tally:
        return self.tallies.get(key, _NEVER)

    def under(self, *start: Any) -> dict[tuple[Any, ...], Tally]:
        """Return the tallies whose keys begin so, by the rest of their keys, the most frequent first."""
        found = [
            (key[len(start) :], each) for key, each in self.tallies.items() if key[: len(start)] == start
        ]
        return dict(sorted(found, key=lambda item: -item[1].count))

    def total(self, *start: Any) -> Tally:
        return sum(self.under(*start).values(), Tally())

    def tests(self, transition: ResolvedTransition, part: str, *, value: bool) -> Tally:
        return self.tally("guard", transition.source.definition.id, transition.key, part, value)

    def chances(self, transition: ResolvedTransition) -> int:
        """Count the arrivals or the endings that a transition waits for, or return 0 if that is unknown."""
        written, state = transition.definition, transition.source
        if written.after is not None or bool(written.on) == bool(written.done):
            return 0
        if written.on:
            return self.tally("offered", transition).count
        if state.children or state.definition.do is None:
            return 0
        wanted = ("succeeded", "failed") if written.done is True else (str(written.done),)
        return sum(self.tally("ended", state.definition.do.id, each.upper()).count for each in wanted)

    def visits(self, node: Any) -> Tally:
        """Return when a state, behavior or node was active. Only those of the first two count it exactly."""
        return (
            self.tally("entered", node.id) or self.total("ended", node.id) or self.tally("running", node.id)
        )

    def listeners(self, name: str) -> list[ResolvedTransition]:
        if name not in self._listeners:
            self._listeners[name] = [each for each in self.transitions if listens_for(each, name)]
        return self._listeners[name]


class Census:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._by_definition: dict[int, Edition] = {}
        self._by_description: dict[str, Edition] = {}

    @property
    def editions(self) -> list[Edition]:
        """Those that any agent has run, oldest first."""
        return list(dict.fromkeys(edition for _, edition in sorted(self._by_definition.items())))

    def count(self, agents: Iterable[Agent]) -> Iterator[tuple[Edition, Iterator[Moment]]]:
        """Yield each stretch that an agent spent in one edition. Taking its moments counts them."""
        for agent in agents:
            counter = _Counter()
            for id, frames in itertools.groupby(
                self.recording.frames(agent.id), lambda each: each.definition
            ):
                edition = self._edition(id)
                edition.agents[agent] = None
                yield edition, counter.count(edition, (Moment(self.recording, agent, f) for f in frames))

    def moment(self, agent: Agent, tick: int) -> Moment:
        frame = self.recording.frame(agent.id, tick)
        assert frame is not None
        return Moment(self.recording, agent, frame)

    def _edition(self, id: int) -> Edition:
        """A game that loads a file once for each agent has many definitions that are one edition."""
        if id not in self._by_definition:
            ((text,),) = self.recording._rows("SELECT description FROM definitions WHERE id = ?", id)
            if text not in self._by_description:
                self._by_description[text] = Edition(self.recording.outline(id))
            self._by_definition[id] = self._by_description[text]
        return self._by_definition[id]


class _Counter:
    """Follows one agent."""

    def __init__(self) -> None:
        self._previous: Frame | None = None

    def count(self, edition: Edition, moments: Iterable[Moment]) -> Iterator[Moment]:
        tallies, outranking = edition.tallies, Outranking()
        running: dict[str, float] = {}
        for moment in moments:
            frame, previous, has_news = moment.frame, self._previous, False
            moment.outline, moment.previous = edition.outline, previous
            if frame.brain_tick - (previous.brain_tick if previous else 0) > 1:
                edition.is_partial, outranking = True, Outranking()
            for event in frame.events:
                if (kind := event["kind"]) == "guard":
                    key = kind, event["node"], event.get("transition"), event["part"], event["value"]
                    tallies[key].add(moment)
                elif kind != "draw":
                    has_news = True
            if has_news:
                _count_events(edition, moment, outranking)
            if frame.running is not running:
                _count_runs(edition, moment, running)
            self._previous, running = frame, frame.running
            yield moment


def _count_runs(edition: Edition, moment: Moment, before: dict[str, float]) -> None:
    for id, _ in moment.running.items() - before.items():
        edition.tallies["running", id].add(moment)
    for id, _ in before.items() - moment.running.items():
        if not moment.events("end", "stop", node=id):
            edition.tallies["ended", id, "interrupted"].add(moment)


def _count_events(edition: Edition, moment: Moment, outranking: Outranking) -> None:
    tallies, outline = edition.tallies, edition.outline
    active = set(moment.active_at_start) if moment.events("message", "transition") else set()
    for index, event in enumerate(moment.frame.events):
        kind, id = event["kind"], event["node"]
        if kind == "enter":
            active.add(id)
            outranking.entered(id)
            tallies["entered", id].add(moment)
        elif kind == "exit":
            active.discard(id)
        elif kind in ("end", "stop"):
            status = event["status"] if event["status"] in ("SUCCEEDED", "FAILED") else "interrupted"
            outranking.ended(outline.parents.get(id), id, status)
            tallies["ended", id, status].add(moment)
        elif kind == "message":
            tallies[kind, event["name"]].add(moment)
            for listener in edition.listeners(event["name"]):
                if listener.source.definition.id in active:
                    tallies["offered", listener].add(moment)
        elif kind == "held" and (transition := outline.transition(event)):
            tallies[kind, transition, event["by"]].add(moment)
        elif kind == "transition" and (transition := outline.transition(event)):
            tallies["fired", transition].add(moment)
            for loser, holds in outranking.losers(moment, index, transition, active):
                tallies["outranked", loser, transition, holds].add(moment)
        elif kind == "scored" and isinstance(utility := outline.nodes.get(id), model.Utility):
            _count_scores(edition, ScoringPass(moment, utility, index))


def _count_scores(edition: Edition, scoring: ScoringPass) -> None:
    moment, winner = scoring.moment, scoring.winner
    edition.tallies["scored", scoring.utility.id].add(moment)
    options = sorted(scoring.options, key=lambda each: (each.total, len(each.events), each.is_unavailable))
    best = {option.behavior.id: option for option in options}
    for behavior in scoring.utility.behaviors:
        if winner is None or winner.behavior is not behavior:
            option = best.get(behavior.id)
            gap = option.total - winner.total if option and option.total and winner else 0.0
            edition.tallies["lost", behavior.id, *_loss(scoring, option, winner)].add(moment, gap)


def _loss(scoring: ScoringPass, option: Option | None, winner: Option | None) -> tuple[str, Any]:
    if option is None or option.verdict["kind"] == "consideration":
        return "unscored", None
    verdict: Event = option.verdict
    if verdict["kind"] != "score":
        return verdict["kind"], verdict.get("by", verdict.get("name"))
    if not option.total or winner is None:
        return "zero", None
    if scoring.choice and any(each[0] == option.behavior.id for each in scoring.choice["candidates"]):
        return "draw", None
    if option.total <= winner.total:
        return "outscored", winner.behavior.id
    return "locked" if scoring.scored["locked"] else "kept", winner.behavior.id
