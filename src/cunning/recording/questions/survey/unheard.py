"""Finds the messages that were meant to be heard, and were not."""

from collections.abc import Iterator, Sequence
from typing import Any

from .... import model
from ....expressions import did_you_mean
from ....rules.transitions import listens_for, matches, transitions_of
from ...frames import Agent, Event
from ...outline import Outline
from ..answers import Finding
from ..moment import Moment
from ..wording import listed


class Unheard:
    def __init__(self, heard: set[str], outlines: Sequence[Outline]) -> None:
        self._heard = heard
        """The names that some agent heard at some time."""
        self._outlines = outlines
        self._ticks: dict[tuple[str, str], list[int]] = {}

    def see(self, moment: Moment) -> None:
        for event in moment.frame.events:
            is_unheard = event["kind"] == "message" and not event["heard_by"] and not event.get("raised")
            if is_unheard and (reason := self._reason(moment, event)):
                self._ticks.setdefault((event["name"], reason), []).append(moment.tick)

    def _reason(self, moment: Moment, event: Event) -> str | None:
        name, outline = event["name"], moment.outline
        if held := [e for e in moment.events("held") if e["message"] == name]:
            return f"{held[-1]['by']} was uninterruptible; `latch` would keep it, `force` would interrupt"
        if _was_turned_down(moment, name):
            return None
        listeners = [node for pattern, node in _listeners(outline) if matches(pattern, name)]
        if not listeners:
            # A game tells every kind of character the same news, and each listens for only some.
            known = [pattern for other in self._outlines for pattern, _ in _listeners(other)]
            if name in self._heard or any(matches(pattern, name) for pattern in known):
                return None
            return f"nothing listened for it{did_you_mean(name, known)}"
        if (event["sender"] is not None and name in self._heard) or _is_redundant(moment, name):
            return None
        places = dict.fromkeys(node.path or "the root" for node in listeners)
        return f"it is heard only in {listed(list(places)[:5])}, when that is waiting for it"

    def findings(self, agent: Agent) -> list[Finding]:
        found = []
        for (name, reason), ticks in self._ticks.items():
            times = f" {len(ticks):,} times" if ticks[1:] else ""
            text = f"{name} went unheard{times}: {reason}"
            found.append(Finding("unheard", agent.name, agent.id, ticks[0], ticks[-1], "", text))
        return found


def _listeners(outline: Outline) -> Iterator[tuple[str, Any]]:
    """Yield each message pattern in a definition, with what waits for it."""
    for vertex in outline.vertices.values():
        yield from ((on, vertex.definition) for each in transitions_of(vertex) for on in each.definition.on)
    for node in outline.nodes.values():
        if isinstance(node, model.WaitFor):
            yield node.name, node
        elif isinstance(node, model.Utility):
            yield from ((on, node) for on in node.reconsider_on)


def _was_turned_down(moment: Moment, name: str) -> bool:
    """A guard that says no has heard the message."""
    tested = filter(None, map(moment.outline.transition, moment.events("guard")))
    return any(listens_for(transition, name) for transition in tested)


def _is_redundant(moment: Moment, name: str) -> bool:
    """Tell whether it is in a final state, or where the message would have led."""
    active, vertices = {*moment.running, *moment.active_at_start}, moment.outline.vertices
    listening = (
        each for state in vertices.values() for each in transitions_of(state) if listens_for(each, name)
    )
    return any(getattr(moment.outline.nodes.get(id), "final", False) for id in active) or any(
        target.definition.id in active for each in listening for target in each.targets
    )
