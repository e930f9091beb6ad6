"""Crowds: an archetype compiled to machine code, which decides for many members over NumPy arrays."""

from ..extras import missing_extra
from ..model.calls import Callee

try:
    from .crowd import Crowd
except ModuleNotFoundError as error:
    raise missing_extra(error, "a crowd", "crowd") from None

__all__ = ["Crowd", "bulk_actions"]


def bulk_actions(*names: str) -> dict[str, object]:
    """Return a table of actions for `load`, with any arguments allowed: `bulk_actions("chase", "bite")`."""
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f'bulk_actions takes names, as in bulk_actions("chase", "bite"), not {name!r}')
    return {name: Callee(name, None) for name in names}
