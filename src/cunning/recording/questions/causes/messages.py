"""Who sends and who listens for each message of a recording, and which names look misspelled."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .... import model
from ....expressions.suggestions import closest
from ....model.invitations import invitations_read
from ....model.leaves import Outgoing
from ....model.listening import patterns_of
from ....rules.transitions import matches
from ..survey.census import Census, Edition
from .cause import is_ignored

_VERY_CLOSE = 0.8


class Use(NamedTuple):
    """A place in a definition that sends a message, or listens for a pattern."""

    name: str
    edition: Edition
    node: Any
    part: Any
    """The node, or its transition."""


class Messages:
    def __init__(self, census: Census) -> None:
        self.arrived = {name: None for edition in census.editions for (name,) in edition.under("message")}
        self.listeners = [use for edition in census.editions for use in listeners_of(edition)]
        self.senders = [
            Use(node.name, edition, node, node)
            for edition in census.editions
            for node in edition.outline.nodes.values()
            if isinstance(node, Outgoing | model.Raise | model.Invite)
        ]
        self._invitations = {use.name for use in self.senders if isinstance(use.node, model.Invite)}
        self.sent = [*self.arrived, *(use.name for use in self.senders)]
        """The names that arrived, or that an asset may send."""
        self.in_vain = [
            use
            for use in self.listeners
            if not any(matches(use.name, name) for name in self.sent)
            and not is_ignored("message-gap", use.part, use.node)
        ]
        """Those that listen for something else."""

    def has_arrived(self, pattern: str) -> bool:
        return any(matches(pattern, name) for name in self.arrived)

    def is_listened_for(self, name: str) -> bool:
        """An invitation needs no listener."""
        return name in self._invitations or any(matches(use.name, name) for use in self.listeners)

    def sender_of(self, pattern: str) -> Use | None:
        return next((use for use in self.senders if matches(pattern, use.name)), None)

    def meant_for(self, name: str, uses: Iterable[Use]) -> Use | None:
        """Return the listener whose name is nearly this. A name that has listeners must be nearer still."""
        by_name = {use.name: use for use in uses if not _are_siblings(name, use.name)}
        near = closest(name, by_name, _VERY_CLOSE) if self.is_listened_for(name) else closest(name, by_name)
        return None if near is None else by_name[near]

    def meant_to_accept(self, name: str) -> Use | None:
        """Return what waits in vain for an invitation whose name is nearly this."""
        by_name = {}
        for use in self.in_vain:
            behaviors = getattr(use.node, "behaviors", ())
            readers = (b for b in behaviors if use.name in invitations_read(b.for_each or b.when))
            part = use.node if isinstance(use.node, model.Accept) else next(readers, None)
            if part is not None and not _are_siblings(name, use.name):
                by_name[use.name] = use._replace(node=part, part=part)
        return by_name.get(closest(name, by_name) or "")


def listeners_of(edition: Edition) -> Iterator[Use]:
    parts = [(each.source.definition, each.definition) for each in edition.transitions]
    for node, part in [*parts, *((node, node) for node in edition.outline.nodes.values())]:
        yield from (Use(pattern, edition, node, part) for pattern in patterns_of(part))


def _are_siblings(one: str, other: str) -> bool:
    """`Wave1` and `Wave2`, `Lock` and `Unlock`, or `Attack` and `AttackEnd` are meant to differ."""
    ours, theirs = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]+", name) for name in (one, other))
    if len(ours) != len(theirs):
        return set(ours) < set(theirs) or set(theirs) < set(ours)
    pairs = [sorted((a.lower(), b.lower()), key=len) for a, b in zip(ours, theirs, strict=True)]
    return any(a != b and (a.isdigit() or len(b) == 1 or b[2:] == a or not closest(a, [b])) for a, b in pairs)
