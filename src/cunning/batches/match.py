"""What a game's match function sees of a batch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from ..expressions import did_you_mean
from ..formats.loading import FilePath
from ..model.declarations import own_copy
from ..recording.recorder import Recorder
from ..runtime import Archetype, Brain, Director
from ..runtime.tooling import Table, on_membership
from .tally import Tally

DECLARED = "_declared_assets"
Function = TypeVar("Function", bound=Callable[..., object])
Attached = TypeVar("Attached", Brain, Director)


@dataclass(frozen=True)
class Declared:
    """The arguments of `with_assets`."""

    paths: tuple[Path, ...] = ()
    actions: Table = None
    functions: Table = None
    root: Path | None = None


def with_assets(
    *paths: FilePath, actions: Table = None, functions: Table = None, root: FilePath | None = None
) -> Callable[[Function], Function]:
    """Name the assets that a match function plays with, relative to its file. The rest is as for `load`."""
    declared = Declared(tuple(map(Path, paths)), actions, functions, None if root is None else Path(root))

    def declare(function: Function) -> Function:
        vars(function)[DECLARED] = declared
        return function

    return declare


def declared_by(function: object) -> Declared:
    return getattr(function, DECLARED, Declared())


class _Archetypes(dict[str, Archetype]):
    def __missing__(self, name: str) -> Archetype:
        hint = did_you_mean(name, self, f"it has {', '.join(self) or 'none'}")
        raise LookupError(f'with_assets gave this match no archetype "{name}"{hint}')


class Match:
    """One match of a batch. `cunning simulate` makes it, and passes it to the match function."""

    def __init__(
        self,
        seed: int,
        archetypes: Mapping[str, Archetype],
        entries: Mapping[str, Mapping[str, Any]],
        recorder: Recorder | None,
    ) -> None:
        self.seed = seed
        """Where all the game's randomness should come from."""
        self.archetypes: Mapping[str, Archetype] = _Archetypes(archetypes)
        """The assets by name, in this match's edition and with its overrides."""
        self._entries = entries
        self._replaced: set[str] = set()
        self._recorder = recorder
        self._tally = Tally(archetypes.values())

    def attach(self, target: Attached) -> Attached:
        """Measure a brain, or every brain that a director has or will have, and return it."""
        if isinstance(target, Director):
            on_membership(target, self._membership_changed, is_on=True)
            for brain in target.brains:
                self._follow(brain)
        elif isinstance(target, Brain):
            self._follow(target)
        else:
            raise TypeError(f"attach takes a Brain or a Director, not {target!r}")
        if self._recorder is not None:
            self._recorder.attach(target)
        return target

    def _membership_changed(self, director: Director, brain: Brain, has_joined: bool) -> None:
        if has_joined:
            self._follow(brain)
        else:
            self._tally.release(brain)

    def _follow(self, brain: Brain) -> None:
        if brain not in self._tally.clocks:
            name = brain.archetype.name
            # A level's own settings for an NPC would otherwise hide the value that is being tried.
            for key, value in own_copy(self._entries.get(name, {})).items():
                if isinstance(own := brain.blackboard.get(key), Real) and own != value:
                    self._replaced.add(f"{name}.{key}")
                brain.blackboard[key] = value
            self._tally.follow(brain)
