"""Counts and groups the decisions that an edit would have changed."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from ....expressions import did_you_mean
from ....runtime import Archetype
from ...frames import Agent
from ...outline import Outline
from ...recording import Recording
from ..replay import NotRecorded
from ..wording import counted
from .decisions import RecordedDecision
from .editions import Editions, Unknown

CAVEAT = (
    "Each decision is judged alone, on what was recorded at that moment. "
    "After the first difference the game would have gone another way."
)
KINDS = ("different", "chance", "unknown")


@dataclasses.dataclass
class Group:
    """Decisions that came out alike."""

    kind: str
    """`different`; `chance` if only a random draw has other odds; or `unknown`."""
    node: str
    where: str
    text: str
    """`Shoot to Heal`, or why it is unknown."""
    count: int = 0
    spans: list[list[int]] = dataclasses.field(default_factory=list)
    """An agent's id, and the first and last of some ticks in a row."""

    def add(self, agent: int, tick: int) -> None:
        self.count += 1
        if self.spans and self.spans[-1][0] == agent and tick - self.spans[-1][2] <= 1:
            self.spans[-1][2] = tick
        else:
            self.spans.append([agent, tick, tick])


@dataclasses.dataclass
class Report:
    decisions: int
    groups: list[Group]
    not_judged: list[str]

    def count(self, kind: str) -> int:
        return sum(group.count for group in self.groups if group.kind == kind)

    @property
    def summary(self) -> str:
        different, chance, unknown = map(self.count, KINDS)
        if not self.decisions:
            return "No decision was recorded."
        words = f"{different:,} of {self.decisions:,}" if different else f"None of {self.decisions:,}"
        edits = len(self.not_judged)
        return " ".join(
            [
                f"{words} recorded decisions would have differed.",
                *[f"{chance:,} might have, by chance."] * bool(chance),
                *[f"{unknown:,} {'is' if unknown == 1 else 'are'} unknown."] * bool(unknown),
                *[f"{counted(edits, 'edit')} cannot be judged, and may make a difference."] * bool(edits),
            ]
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "caveat": CAVEAT,
            "decisions": self.decisions,
            **{kind: self.count(kind) for kind in KINDS},
            "groups": [vars(group) for group in self.groups],
            "not_judged": self.not_judged,
        }


def agents_of(recording: Recording, name: str) -> list[Agent]:
    """Return the agents of an archetype. Where the recording has only one, its name does not matter."""
    agents = recording.agents()
    names = list(dict.fromkeys(agent.archetype for agent in agents))
    if name not in names and names[1:]:
        hint = did_you_mean(name, names, f"it has {', '.join(names[:10])}")
        raise LookupError(f'the recording has no agent of the archetype "{name}"{hint}')
    return [agent for agent in agents if agent.archetype == name or not names[1:]]


def judge(decisions: Iterable[RecordedDecision], edited: Archetype) -> Report:
    """`edited` is as `without_the_game` gives it."""
    new = Outline(edited)
    pairs: dict[Outline, Editions] = {}
    groups: dict[tuple[str, str, str], Group] = {}
    count = 0
    for agent, tick, outline, decision in decisions:
        count += 1
        if outline not in pairs:
            pairs[outline] = Editions(outline, new)
        try:
            if (difference := decision.judge(pairs[outline])) is None:
                continue
            kind = "different" if difference.is_certain else "chance"
            text = f"{difference.before} to {difference.after}"
        except NotRecorded as error:
            kind, text = "unknown", str(error) if isinstance(error, Unknown) else f"{error} was not recorded"
        key = (kind, decision.node, text)
        if key not in groups:
            groups[key] = Group(kind, decision.node, pairs[outline].label(decision.node), text)
        groups[key].add(agent, tick)
    ranked = sorted(groups.values(), key=lambda group: (KINDS.index(group.kind), -group.count))
    return Report(count, ranked, list(dict.fromkeys(w for pair in pairs.values() for w in pair.not_judged())))
