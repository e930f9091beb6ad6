"""Counts what the agents of each edition of an archetype did, in one pass over a recording."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from .... import model
from ....model.chart import ResolvedTransition
from ....rules.transitions import listens_for, transitions_of
from ...frames import Agent, Event
from ...outline import Outline
from ...recording import Recording
from ..moment import Moment
from ..scoring_passes import Option, ScoringPass
from ..waits import token_text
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
    | `refused`, token in words | Claims that did not get it |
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


class Watcher:
    """Is shown each stretch of an agent's frames that has no gap and one edition."""

    def begin(self, edition: Edition) -> None:
        self.edition = edition

    def see(self, moment: Moment) -> None:
        """See a frame, unless nothing but guards and drawing happened in it."""

    def see_scores(self, scoring: ScoringPass) -> None:
        pass

    def end(self, last: Moment) -> None:
        pass


class Census:
    def __init__(
        self, recording: Recording, agents: Iterable[Agent], watchers: Sequence[Watcher] = ()
    ) -> None:
        self.recording = recording
        self._watchers = watchers
        self._by_definition: dict[int, Edition] = {}
        self._by_description: dict[str, Edition] = {}
        for agent in agents:
            self._follow(agent)
        self.editions = list(dict.fromkeys(edition for _, edition in sorted(self._by_definition.items())))
        """Those that any agent ran, oldest first."""
        self.is_partial = bool(recording.gaps()) or any(edition.is_partial for edition in self.editions)

    def moment(self, agent: Agent, tick: int) -> Moment:
        frame = self.recording.frame(agent.id, tick)
        assert frame is not None
        return Moment(self.recording, agent, frame)

    def which(self, edition: Edition) -> str:
        """Say `edition 1 of 2 of Imp`, or nothing if it is the only one."""
        alike = [other for other in self.editions if other.name == edition.name]
        return f"edition {alike.index(edition) + 1} of {len(alike)} of {edition.name}" if alike[1:] else ""

    def _follow(self, agent: Agent) -> None:
        last: Moment | None = None
        for frame in self.recording.frames(agent.id):
            moment = Moment(self.recording, agent, frame)
            is_after_a_gap = frame.brain_tick - (last.frame.brain_tick if last else 0) > 1
            if last is None or is_after_a_gap or frame.definition != last.frame.definition:
                self._end(last)
                edition, outranking, last = self._edition(frame.definition), Outranking(), None
                edition.agents[agent] = None
                edition.is_partial |= is_after_a_gap
                for watcher in self._watchers:
                    watcher.begin(edition)
            moment.outline, moment.previous = edition.outline, last.frame if last else None
            has_news = _count_guards(edition, moment)
            if last is None or frame.running is not last.running:
                _count_runs(edition, moment, last.running if last else {})
                has_news = True
            if has_news:
                _count_events(edition, moment, outranking, self._watchers)
            last = moment
        self._end(last)

    def _end(self, last: Moment | None) -> None:
        if last is not None:
            for watcher in self._watchers:
                watcher.end(last)

    def _edition(self, id: int) -> Edition:
        """A game that loads a file once for each agent has many definitions that are one edition."""
        if id not in self._by_definition:
            ((text,),) = self.recording._rows("SELECT description FROM definitions WHERE id = ?", id)
            if text not in self._by_description:
                self._by_description[text] = Edition(self.recording.outline(id))
            self._by_definition[id] = self._by_description[text]
        return self._by_definition[id]


def _count_guards(edition: Edition, moment: Moment) -> bool:
    """Return whether anything else happened, besides drawing."""
    has_news = False
    for event in moment.frame.events:
        if (kind := event["kind"]) == "guard":
            if event["part"] != "due":
                key = kind, event["node"], event.get("transition"), event["part"], event["value"]
                edition.tallies[key].add(moment)
        elif kind != "draw":
            has_news = True
    return has_news


def _count_runs(edition: Edition, moment: Moment, before: dict[str, float]) -> None:
    for id, _ in moment.running.items() - before.items():
        edition.tallies["running", id].add(moment)
    for id, _ in before.items() - moment.running.items():
        if not moment.events("end", "stop", node=id):
            edition.tallies["ended", id, "interrupted"].add(moment)


def _count_events(
    edition: Edition, moment: Moment, outranking: Outranking, watchers: Sequence[Watcher]
) -> None:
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
        elif kind == "refused":
            tallies[kind, token_text(event["token"])].add(moment)
        elif kind == "held" and (transition := outline.transition(event)):
            tallies[kind, transition, event["by"]].add(moment)
        elif kind == "transition" and (transition := outline.transition(event)):
            tallies["fired", transition].add(moment)
            for loser, holds in outranking.losers(moment, index, transition, active):
                tallies["outranked", loser, transition, holds].add(moment)
        elif kind == "scored" and isinstance(utility := outline.nodes.get(id), model.Utility):
            _count_scores(edition, scoring := ScoringPass(moment, utility, index))
            for watcher in watchers:
                watcher.see_scores(scoring)
    for watcher in watchers:
        watcher.see(moment)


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
