"""`misspelled-message`."""

from collections.abc import Sequence

from ..expressions.suggestions import closest
from ..model import Behavior, Consideration, Invite, Raise
from ..model.invitations import invitations_read
from ..model.leaves import Outgoing
from ..model.listening import patterns_of
from ..rules.done import DONE_PREFIX
from ..rules.transitions import matches
from ..runtime import Archetype
from .analysis import Analysis
from .index import everything_in, fields_in
from .names import words_in_code


def names_sent_by(archetype: Archetype) -> list[str]:
    nodes = everything_in(archetype._blueprint.root)
    return [each.name for each in nodes if isinstance(each, Outgoing | Invite)]


def check_spelling(analysis: Analysis, sent: Sequence[str]) -> None:
    """The game may send any name, so only one that is near a name of the assets' own is suspect."""
    index = analysis.index
    sent = [*sent, *(each.name for each in index.definitions if isinstance(each, Raise))]
    done = [DONE_PREFIX + each.name for each in index.places if getattr(each, "states", ())]
    known = {*sent, *done, *words_in_code(index)}
    for listener in index.definitions:
        read = (name for each in fields_in(listener) for name in invitations_read(each))
        # A selector's own patterns include what its behaviors read.
        is_scored = isinstance(listener, Behavior | Consideration)
        patterns = [*patterns_of(listener), *(() if is_scored else dict.fromkeys(read))]
        for pattern in patterns:
            if any(matches(pattern, name) for name in known):
                continue
            names = done if pattern.startswith("done.") else sent
            # Whoever lists both `Lock` and `Unlock` means two messages.
            others = [name for name in names if not any(matches(each, name) for each in patterns)]
            if meant := _nearest(pattern, others):
                sentence = f'nothing that was checked sends "{pattern}"; did you mean "{meant}"?'
                analysis.add_finding("misspelled-message", listener, sentence)


def _nearest(pattern: str, names: list[str]) -> str | None:
    if not pattern.endswith(".*"):
        return closest(pattern, dict.fromkeys(names))
    prefixes = (".".join(name.split(".")[: pattern.count(".")]) for name in names)
    meant = closest(pattern.removesuffix(".*"), dict.fromkeys(prefixes))
    return meant and f"{meant}.*"
