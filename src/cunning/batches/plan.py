"""What a batch plays: a match function, the editions of its assets, and a grid of overrides."""

import itertools
import json
import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..version import VERSION
from .assets import AssetText
from .files.digests import text_digest
from .match_code import MatchCode

EDITIONS = ("A", "B")


class MatchKey(NamedTuple):
    """Which match of a batch. `setting` is an index into the combinations of its grid."""

    seed: int
    setting: int
    edition: str


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play the matches of one setting and edition."""

    code: MatchCode
    assets: Mapping[str, AssetText]
    parameters: Mapping[str, Any]
    overrides: Mapping[str, Mapping[str, Any]]
    """By asset, then by address inside it."""
    timeout: float | None


@dataclass(frozen=True)
class Plan:
    code: MatchCode
    grid: Mapping[str, list[Any]]
    editions: Mapping[str, Mapping[str, AssetText]]
    jobs: Mapping[tuple[int, str], Job]

    def keys(self, seeds: Iterable[int]) -> Iterator[MatchKey]:
        """Seed by seed, so that a batch cut short has every setting about equally often."""
        return (MatchKey(seed, *which) for seed in seeds for which in self.jobs)

    def description(self) -> dict[str, Any]:
        """What the results depend on, as a results file begins with it."""
        return {
            "cunning": VERSION,
            "match": self.code.name,
            "code": {Path(self.code.file).name: text_digest([self.code.source])},
            "grid": self.grid,
            "editions": {
                edition: {
                    name: {"file": asset.shown_as, "digest": text_digest(text for _, text in asset.files)}
                    for name, asset in assets.items()
                }
                for edition, assets in self.editions.items()
            },
        }


@dataclass(frozen=True)
class Request:
    """What the user typed to choose a batch, kept so that one match of it can be asked for again."""

    match: str | None
    grid: Mapping[str, list[Any]]
    replacements: Sequence[str] = ()
    """Files that take the place of the match's own assets."""
    against: Sequence[str] = ()
    """Files that make edition B of those."""
    root: Path | None = None
    timeout: float | None = None

    def command_for(self, key: MatchKey) -> str:
        words = ["cunning", "simulate", *filter(None, [self.match]), "--repeat", str(key.seed)]
        for name, value in settings_of(self.grid)[key.setting].items():
            words += ["--set", f"{name}={json.dumps(value, ensure_ascii=False)}"]
        for file in self.replacements:
            words += ["--asset", file]
        for file in self.against if key.edition == EDITIONS[1] else ():
            words += ["--against", file]
        if self.root is not None:
            words += ["--root", str(self.root)]
        if self.timeout is not None:
            words += ["--timeout", f"{self.timeout:g}"]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def settings_of(grid: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
