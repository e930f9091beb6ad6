"""The hand-written parts of compiled code: each language's primitives, and the words that it reserves."""

import functools
import re
from importlib import resources

from ....lowering.form import Hook
from ...cast import Cast


@functools.cache
def sections(language: str) -> dict[str, str]:
    """A line such as `=== name` begins each section of a language's file."""
    text = resources.files(__name__).joinpath(f"{language}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^=== (.+)\n", text, flags=re.MULTILINE)
    return {name: body.strip("\n") for name, body in zip(parts[::2], parts[1::2], strict=True)}


def words(language: str, section: str = "reserved") -> frozenset[str]:
    return frozenset(sections(language)[section].split())


def functions(language: str) -> dict[str, str]:
    """Return the sections whose names end in `()`. Each comes after those that it calls."""
    return {name.removesuffix("()"): text for name, text in sections(language).items() if name.endswith("()")}


def hooks_to_stub(cast: Cast) -> list[Hook]:
    usual = {f"{word} {part}" for word in cast.actions for part in ("start", "stop")}
    return [hook for name, hook in cast.hooks.items() if hook.is_required or name in usual]
