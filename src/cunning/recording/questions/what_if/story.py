"""Finds the decisions in an agent's frames. Finding them is slow, and need not be repeated for each edit."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ....model import Behavior, Condition, Utility
from ...frames import Agent, Frame
from ...recording import Recording
from ..moment import Moment, Outline
from ..scoring_passes import ScoringPass
from .choosing import Choosing, Past
from .conditions import Entering, Testing
from .editions import Decision
from .machines import Machines

_MOST_RECENT = 64


class Made(NamedTuple):
    """A decision, and whose it was."""

    agent: int
    tick: int
    outline: Outline
    decision: Decision


def decisions_of(recording: Recording, agents: Iterable[Agent], first: int, last: int) -> Iterator[Made]:
    outlines: dict[int, Outline] = {}
    for agent in agents:
        previous: Frame | None = None
        machines, choices = Machines(), _Choices(0.0)
        for whole in recording.frames(agent.id, first, last):
            if whole.definition not in outlines:
                outlines[whole.definition] = Outline(recording.archetype(whole.definition))
            frame = dataclasses.replace(whole, events=[e for e in whole.events if e["kind"] != "draw"])
            moment = Moment(recording, agent, frame, outlines[frame.definition])
            if previous is None or frame.brain_tick - previous.brain_tick not in (0, 1):
                previous, machines = None, Machines()
                choices = _Choices(-math.inf if frame.brain_tick <= 1 else frame.now)
            moment.previous = previous
            # A reload or a restart changes what is running, with no transition.
            is_cut = previous is None or previous.definition != frame.definition or moment.events("control")
            found = [
                *machines.see(moment, None if is_cut else previous),
                *choices.see(moment),
                *_tests(moment),
            ]
            yield from (Made(agent.id, frame.tick, moment.outline, decision) for decision in found)
            previous = frame


def _tests(moment: Moment) -> Iterator[Decision]:
    entering: Entering | None = None
    for event in moment.frame.events:
        node = moment.outline.nodes.get(event["node"]) if event["kind"] == "guard" else None
        if node is not None and event["part"] == "initial":
            if entering is None or entering.node != node.id or entering.guards[-1]["value"]:
                entering = Entering(node.id, moment, [event])
                yield entering
            else:
                entering.guards.append(event)
        else:
            entering = None
            if isinstance(node, Condition):
                yield Testing(node.id, moment, event)


class _Choices:
    """Keeps what `cooldown` and `no_repeat` go by."""

    def __init__(self, known_since: float) -> None:
        self._known_since = known_since
        self._ended: dict[tuple[str, str], list[tuple[int, float]]] = {}
        self._looks = 0
        self._recent: dict[str, tuple[tuple[str, Any], ...]] = {}
        self._live: dict[str, tuple[Behavior, Any]] = {}

    def see(self, moment: Moment) -> Iterator[Decision]:
        frame, outline = moment.frame, moment.outline
        for index, event in enumerate(frame.events):
            node = outline.nodes.get(event["node"])
            if event["kind"] == "scored" and isinstance(node, Utility):
                if event["running"] is None:
                    self._end(node.id, frame.now)
                past = Past(self._ended, self._looks, self._recent.get(node.id, ()), self._known_since)
                self._looks += 1
                yield Choosing(node.id, ScoringPass(_until_the_next_look(moment, index), node), past)
            elif event["kind"] == "control" and event["text"].startswith("stopped"):
                # Only a restart goes on from here, and that forgets everything.
                self._known_since, self._ended, self._recent, self._live = -math.inf, {}, {}, {}
            elif event["kind"] == "choice" and isinstance(node, Behavior):
                selector = outline.parents[node.id].id
                self._end(selector, frame.now)
                self._live[selector] = (node, event["target"])
                recent = self._recent.get(selector, ())[-_MOST_RECENT:]
                self._recent[selector] = (*recent, (node.id, event["target"]))
        for selector, (behavior, _) in list(self._live.items()):
            if getattr(behavior.do, "id", None) not in frame.running:
                self._end(selector, frame.now)

    def _end(self, selector: str, now: float) -> None:
        if selector in self._live:
            behavior, target = self._live.pop(selector)
            self._ended.setdefault((behavior.id, repr(target)), []).append((self._looks, now))


def _until_the_next_look(moment: Moment, index: int) -> Moment:
    events, selector = moment.frame.events, moment.frame.events[index]["node"]
    looks = (
        at for at, e in enumerate(events) if at > index and (e["kind"], e["node"]) == ("scored", selector)
    )
    if (end := next(looks, None)) is None:
        return moment
    shorter = moment.at(dataclasses.replace(moment.frame, events=events[:end]))
    shorter.previous = moment.previous
    return shorter
