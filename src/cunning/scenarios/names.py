"""The names that a story may use about an archetype. A misspelled one could let it pass by mistake."""

import unicodedata
from collections.abc import Iterable

from ..expressions import did_you_mean
from ..model import Node, State
from ..model.calls import Call
from ..model.definition import word_of
from ..model.invitations import Invite
from ..model.leaves import Outgoing
from ..model.listening import patterns_in
from ..model.outline import endings, is_on_path
from ..runtime import Archetype
from .stubs import is_called


def messages_of(archetype: Archetype) -> list[str]:
    """Return the messages that the asset itself listens for. The game's actions may listen for more."""
    return patterns_in(archetype._blueprint.by_id.values())


def state_named(archetype: Archetype, name: str) -> State:
    found = archetype.find(name)
    if not isinstance(found, State):
        raise LookupError(f'"{name}" is not a state; a behavior is chosen by its score, so set its inputs')
    return found


def _normalized(name: str) -> str:
    """Ignore case, Unicode forms, and the invisible characters and quotes of pasted text."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" \u200b\ufeff\u2018\u2019\u201c\u201d\u201e")


class Vocabulary:
    """Each method says why a name is wrong, or gives `None`."""

    def __init__(self, archetype: Archetype) -> None:
        self._archetype = archetype
        everything = archetype._blueprint.by_id.values()
        self._places = dict.fromkeys(endings(*(e.path for e in everything if not isinstance(e, Node))))
        self._calls = [each for each in everything if isinstance(each, Call)]
        self.messages = dict.fromkeys(messages_of(archetype))
        self._messages_by_normalized = {_normalized(name): name for name in self.messages}

    def place(self, name: str) -> str | None:
        return None if name in self._places else self._lacks("state or behavior", name, self._places)

    def start(self, name: str) -> str | None:
        try:
            state_named(self._archetype, name)
        except LookupError as error:
            return self.place(name) or str(error)
        return None

    def action(self, name: str) -> str | None:
        if any(is_called(call, name) for call in self._calls):
            return None
        if name in self._places:
            inside = [call.word for call in self._calls if is_on_path(name, call.path)]
            return f'"{name}" is not an action' + (f'; did you mean "{name}/{inside[0]}"?' if inside else "")
        return self._lacks("action", name, dict.fromkeys(call.word for call in self._calls))

    def message(self, name: str) -> str | None:
        """A story may send a message that nothing listens for, but a near miss is a typo."""
        meant = self._messages_by_normalized.get(_normalized(name))
        if meant is None or name in self.messages:
            return None
        question = f'did you mean "{meant}"?'
        return f'nothing listens for "{name}"{did_you_mean(name, [meant], question)}'

    def sent(self, name: str, *kinds: type[Node]) -> str | None:
        nodes = self._archetype._blueprint.by_id.values()
        known = dict.fromkeys(vars(n)["name"] for n in nodes if isinstance(n, kinds or (Outgoing, Invite)))
        noun = " or ".join(map(word_of, kinds)) or "message to send"
        return None if name in known else self._lacks(noun, name, known)

    def _lacks(self, noun: str, name: str, known: Iterable[str]) -> str:
        short = [each for each in known if "/" not in each]
        listed = f"it has {', '.join(short[:20]) or 'none'}{', ...' if short[20:] else ''}"
        return f'{self._archetype.name} has no {noun} "{name[:80]}"{did_you_mean(name, known, listed)}'
