"""Makes identifiers of any text. Nothing else of an asset's stands outside a string or a comment."""

import re
import unicodedata
from collections.abc import Callable, Container
from typing import TypeAlias

from ...model.definition import snake_case

Style: TypeAlias = Callable[[list[str]], str]
_LONGEST_NAME = 80


def snake(words: list[str]) -> str:
    return "_".join(words)


def upper(words: list[str]) -> str:
    return snake(words).upper()


def pascal(words: list[str]) -> str:
    """Numbers stay apart: `do.1.2` must not read as `do.12`."""
    return "".join(f"_{word}" if word[0].isdigit() else word.capitalize() for word in words).lstrip("_")


def camel(words: list[str]) -> str:
    name = pascal(words)
    return name[:1].lower() + name[1:]


def words_in(text: str) -> list[str]:
    """Accents are dropped, and any other letter that is not ASCII is spelled by its number."""
    plain = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    spelled = "".join(
        f" u{ord(each):04x} " if not each.isascii() and each.isalnum() else each for each in plain
    )
    return re.findall(r"[a-z0-9]+", snake_case(spelled.encode("ascii", "replace").decode()))


def is_usable(text: str) -> bool:
    """Tell whether it can be an identifier as it is. One in capitals might be a macro."""
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", text)) and not text.isupper()


def is_restyled(text: str, name: str) -> bool:
    """Tell whether a name differs from its text only in case and in what parts its words."""
    first, second = (re.sub(r"[\s_@-]", "", each).lower() for each in (text, name))
    return second in (first, f"{first}brain") and not name.endswith("_")


class Scope:
    """Names that must differ from each other, and from those of the scopes around."""

    def __init__(self, reserved: Container[str], *outer: "Scope") -> None:
        self._reserved, self._outer = reserved, outer
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._taken or any(name in each for each in self._outer)

    def add(self, text: str, style: Style, *, prefix: str = "", is_verbatim: bool = False) -> str:
        is_valid = is_verbatim and is_usable(text)
        name = text if is_valid else style(words_in(text) or ["unnamed"])[-_LONGEST_NAME:].lstrip("_")
        name = prefix + (name if name[0].isalpha() or prefix else f"n{name}")
        stem = name = f"{name}_" if name in self._reserved else name
        number = 1
        while name in self:
            number += 1
            name = f"{stem.removesuffix('_')}_{number}"
        self._taken.add(name)
        return name


def comment_text(text: str) -> str:
    """Keep text on its line, and out of what could end a comment, continue it, or be taken for markup."""
    text = "".join(each if " " <= each <= "~" and each != "\\" else f"U+{ord(each):04X}" for each in text)
    return re.sub(r"\?(?=\?)|\*(?=/)|/(?=\*)", r"\g<0> ", text).rstrip()
