"""The nodes with which two NPCs act together."""

from dataclasses import KW_ONLY, dataclass, field

from ..expressions import Apply, Const, walk
from .definition import Amount, BlackboardKey, Data, Word, term_of
from .outline import arguments_of
from .tree import Decorator
from .utility import Utility


@dataclass(frozen=True)
class JointAction(Decorator):
    """One NPC's half of something that two do together."""

    _waits = _interrupts = True
    name: Word = field()
    """The invitation's name, which is also that of its message."""
    _: KW_ONLY
    into: BlackboardKey | None = None
    """The blackboard entry that gets the partner."""


@dataclass(frozen=True)
class Invite(JointAction):
    """Asks another NPC, and runs its child while the two are together. It fails if it is not accepted."""

    _: KW_ONLY
    to: Data
    """The agent to ask."""
    timeout: Amount = 1.0
    """How many seconds to wait for an answer."""


@dataclass(frozen=True)
class Accept(JointAction):
    """Takes an invitation, and runs its child while the two are together. It fails if there is none."""

    _: KW_ONLY
    sender: Data = None
    """Whose invitation to take; by default the earliest."""


def invitations_read(value: object) -> list[str]:
    """Return the names that a field's expression gives to `invitations`. A computed one may be any: `*`."""
    calls = (term for term in walk(term_of(value)) if isinstance(term, Apply))
    names = (call.operands[0] for call in calls if call.operation == "invitations")
    return [name.value if isinstance(name, Const) else "*" for name in names]


def reconsiders_on(utility: Utility) -> tuple[str, ...]:
    """Return the messages that make a selector reconsider: those it names, and the invitations it reads."""
    parts = [part for behavior in utility.behaviors for part in (behavior, *behavior.considerations)]
    read = [
        name for part in parts for value in arguments_of(part).values() for name in invitations_read(value)
    ]
    return tuple(dict.fromkeys([*utility.reconsider_on, *read]))
