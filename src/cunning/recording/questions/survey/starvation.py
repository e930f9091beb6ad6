"""Finds what was ready for a long time and never got its turn."""

from dataclasses import dataclass
from typing import Any

from .... import model
from ....model.outline import is_on_path
from ...frames import Agent, Event
from ..answers import Finding
from ..moment import Moment
from ..replay import restored
from ..wording import scores

SHORTEST_WAIT = 10.0
"""In seconds of game time."""
FEWEST_TRIES = 10


@dataclass
class _Wait:
    text: str
    first_tick: int
    began: float
    last_tick: int = 0
    seconds: float = 0.0
    tries: int = 0
    best: float = 0.0


class Starvation:
    def __init__(self, visited: set[str]) -> None:
        self._visited = visited
        """The paths that any agent of this archetype was ever in."""
        self._chosen: set[str] = set()
        self._eligible: dict[str, float] = {}
        self._waits: dict[tuple[str, str, str], _Wait] = {}
        self._long: list[tuple[str, str, _Wait]] = []

    def see(self, moment: Moment) -> None:
        held = set()
        for event in moment.frame.events:
            kind, node = event["kind"], event["node"]
            if kind == "score" and (total := restored(event["total"])) > 0:
                self._eligible[node] = max(total, self._eligible.get(node, 0))
            elif kind == "choice":
                self._chosen.add(node)
            elif kind == "scored" and isinstance(moment.outline.nodes.get(node), model.Utility):
                self._see_scoring_pass(moment, moment.outline.nodes[node])
            elif kind == "held" and (transition := moment.outline.transition(event)):
                held.add(key := ("lock", node, transition.key))
                text = f"{node} -> {transition.targets_in_words} was held by the lock of {event['by']}"
                self._wait(moment, key, text)
            elif kind in ("token", "end"):
                self._see_claim(moment, event)
        for id in moment.running:
            claim = moment.outline.nodes.get(id)
            if isinstance(claim, model.Claim) and getattr(claim.do, "id", None) not in moment.running:
                self._wait(moment, ("token", id, ""), _token_text(claim))
        for key in [key for key in self._waits if _is_over(moment, key, held)]:
            del self._waits[key]

    def _see_scoring_pass(self, moment: Moment, utility: Any) -> None:
        for behavior in utility.behaviors:
            key, total = ("score", behavior.id, utility.id), self._eligible.pop(behavior.id, 0)
            if total:
                wait = self._wait(moment, key, f"{behavior.path} was eligible")
                wait.best = max(wait.best, total)
            else:
                self._waits.pop(key, None)

    def _see_claim(self, moment: Moment, event: Event) -> None:
        claim, key = moment.outline.nodes.get(event["node"]), ("token", event["node"], "")
        if event["kind"] == "token":
            self._waits.pop(key, None)
        elif isinstance(claim, model.Claim) and not moment.events("token", node=claim.id):
            self._wait(moment, key, _token_text(claim))

    def _wait(self, moment: Moment, key: tuple[str, str, str], text: str) -> _Wait:
        wait = self._waits.setdefault(key, _Wait(text, moment.tick, moment.frame.now))
        was_long = _is_long(wait)
        wait.last_tick, wait.seconds, wait.tries = moment.tick, moment.frame.now - wait.began, wait.tries + 1
        if _is_long(wait) and not was_long:
            self._long.append((key[0], key[1], wait))
        return wait

    def findings(self, agent: Agent) -> list[Finding]:
        found = []
        for cause, node, wait in self._long:
            text = f"{wait.text} for {wait.seconds:.0f} s"
            if cause == "score":
                if node in self._chosen or any(is_on_path(node, path) for path in self._visited):
                    continue
                text += f", and was never chosen; its best score was {scores(wait.best)[0]}"
            found.append(
                Finding("starvation", agent.name, agent.id, wait.first_tick, wait.last_tick, node, text)
            )
        return found


def _is_long(wait: _Wait) -> bool:
    return wait.seconds >= SHORTEST_WAIT and wait.tries >= FEWEST_TRIES


def _is_over(moment: Moment, key: tuple[str, str, str], held: set[tuple[str, str, str]]) -> bool:
    """A held transition is polled on every tick. A claim or a behavior may be tried only now and then."""
    cause, node, selector = key
    if cause == "lock":
        return key not in held and bool(moment.frame.events)
    if cause == "score":
        return selector not in moment.running and selector != moment.outline.blueprint.root.id
    places = [around for around in moment.outline.lineage(node) if not isinstance(around, model.Node)]
    return bool(places) and places[0].id not in moment.running


def _token_text(claim: Any) -> str:
    return f"{claim.path or 'the tree'} could not get the token {getattr(claim.token, 'source', claim.token)}"
