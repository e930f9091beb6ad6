"""What can be chosen about compiled code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Capacities:
    """Compiled code allocates nothing as it runs, so each of these is fixed. Passing one is reported."""

    queue: int = 32
    """Messages waiting for one brain, and events raised in one machine."""
    candidates: int = 128
    """Eligible targets in a scoring pass, and the points of a `find_position` that does not fix them."""
    targets: int = 64
    """Targets of one brain that are cooling down or being backed off from."""
    tokens: int = 16
    """Tokens that are given a capacity."""
    claimed: int = 8
    """Tokens in a list that an expression gives to one `claim`."""
    jobs: int = 64
    """Targets on which one brain's resumable sequences are unfinished."""
    text: int = 32_768
    """In C: the bytes of a save, and of all the text that the game hands over."""


@dataclass(frozen=True)
class Settings:
    name: str = "ai"
    """Of the files, and of the prefix or namespace in them."""
    traces: bool = False
    capacities: Capacities = Capacities()
