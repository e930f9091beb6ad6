"""Reads the ways in which a game names members, and derives their seeds."""

import operator
from typing import Any

import numpy as np

from ..runtime.tooling import GOLDEN_GAMMA
from .program import Array


def indices_of(members: Any, size: int) -> Array:
    """Return the sorted indices, each once, that a mask, an index or a list of indices names."""
    given = np.asarray(members)
    if given.dtype == bool:
        if given.shape != (size,):
            raise ValueError(
                f"a mask has one element for each of {size:,} members, not the shape {given.shape}"
            )
        return np.flatnonzero(given)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"members are a mask of bools, an index or a list of indices, not {given.dtype}")
    if given.ndim > 1:
        raise ValueError(f"a list of indices has one dimension, not the shape {given.shape}")
    for end in (given.min(), given.max()) if given.size else ():
        checked_index(end, size)
    indices = given.astype(np.int64).reshape(-1)
    return indices if (indices[1:] > indices[:-1]).all() else np.unique(indices)


def checked_index(member: Any, size: int) -> int:
    index = whole_number(member, "a member's index")
    if not 0 <= index < size:
        raise IndexError(f"there is no member {index}: indices are at least 0 and below {size}")
    return index


def whole_number(value: Any, noun: str) -> int:
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise TypeError(f"{noun} is a whole number, not {value!r}")
    return operator.index(value)


def derive_seeds(seed: int, first: int, count: int) -> Array:
    """`runtime.rng.derive_seed` for many numbers in a row."""
    state: Array = np.arange(first + 1, first + count + 1, dtype=np.uint64)
    state *= np.uint64(GOLDEN_GAMMA)
    state += np.uint64(seed % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        np.multiply(state ^ state >> np.uint64(shift), np.uint64(factor), out=state)
    return state
