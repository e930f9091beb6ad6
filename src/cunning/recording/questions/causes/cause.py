"""What a detector finds, before those of one cause are merged."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..survey.census import Census, Edition, Watcher
from ..survey.tally import Tally


@dataclass(eq=False)
class Cause:
    code: str
    edition: Edition
    node: str
    text: str
    when: Tally
    _: KW_ONLY
    part: Any = None
    """The definition to look at; by default that of `node`."""
    field: str | None = None
    detail: Hashable = None
    """What tells it from another cause at the same node."""
    subject: Hashable = None
    """What makes causes at different nodes the same."""
    explains: Collection[Hashable] = ()
    follows: Collection[Hashable] = ()
    """It is left out if another cause explains any of these. Each is one of these tuples:

    `("token", text)`, `("message", name)`, `("invitation", name)`, or `(edition, what, id)`, where `what` is
    `stuck`, `score`, `unreached` or `failed`.
    """
    says_never: bool = False
    """Whether a tick that was not recorded could prove it wrong."""
    is_typo: bool = False

    def __post_init__(self) -> None:
        self.part = self.part or self.edition.outline.nodes.get(self.node)


class Detector(Watcher):
    def causes(self, census: Census) -> Iterable[Cause]:
        raise NotImplementedError


def is_ignored(code: str, *definitions: Any) -> bool:
    """What an author has told the checker is intended, is intended."""
    return any(code in (getattr(each, "ignore", None) or ()) for each in definitions)


def path_of(edition: Edition, id: str) -> str:
    """Return the nearest state or behavior, also for a node that a generator yielded."""
    return getattr(edition.outline.nodes.get(id.partition(".yield")[0]), "path", "") or "the tree"
