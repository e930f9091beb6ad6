"""The game's names, as an expression sees them."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .terms import Read


@dataclass(frozen=True)
class Names:
    """The game's names, which win over built-in ones."""

    variables: Mapping[str, Read]
    functions: Mapping[str, Callable[..., object]]
    stand_ins: bool = False
    """Whether a function that was not supplied gets a stub, for tools that run no game code."""
    is_incomplete: bool = False
    """Whether declarations were too faulty to read, so that an unknown name is likely no further fault."""
    labels: dict[str, object] = field(default_factory=dict)

    def label(self, function: object) -> str:
        """Give a function that Python passed in place of an expression a name of its own."""
        stem = getattr(function, "__name__", "")
        stem = stem if stem.isidentifier() and stem not in self.variables else "function"
        label = stem if stem != "function" else f"function_{len(self.labels) + 1}"
        if self.functions.get(label, self.labels.get(label, function)) != function:
            label = f"{stem}_{len(self.labels) + 1}"
        self.labels[label] = function
        return label

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Python's parser normalizes identifiers, so declared names are looked up the same way."""
        return {unicodedata.normalize("NFKC", name): name for name in (*self.functions, *self.variables)}


def missing_function(name: str) -> Callable[..., object]:
    """Return a stub for a function of the game's that is known by name alone."""

    def stub(*_: object) -> object:
        raise LookupError(f'the function "{name}" was not supplied')

    stub.__name__ = stub.__qualname__ = name
    return stub
