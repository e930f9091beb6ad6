"""What the user typed to choose a batch, kept so that one match of it can be asked for again."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .plan import EDITIONS, MatchKey, settings_of


@dataclass(frozen=True)
class Request:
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
