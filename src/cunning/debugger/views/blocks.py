"""What takes every frame to work out is read a block of ticks at a time, and remembered."""

import functools
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

TICKS_IN_A_BLOCK = 128

Item = TypeVar("Item")


class Blocks(Generic[Item]):
    """`read(*key, first, last)` gives the items of some ticks. At `most` so many blocks are kept."""

    def __init__(self, read: Callable[..., list[Item]], *, most: int) -> None:
        self._read = read
        self._read_finished = functools.lru_cache(maxsize=most)(read)

    def covering(self, first: int, last: int, *key: object, ticks: range) -> Iterator[Item]:
        """Yield all the items of the blocks that these ticks are in. The recording holds `ticks`."""
        first, last = max(first, ticks.start), min(last, ticks.stop - 1)
        for start in range(first - first % TICKS_IN_A_BLOCK, last + 1, TICKS_IN_A_BLOCK):
            read = self._read_finished if start + TICKS_IN_A_BLOCK in ticks else self._read
            yield from read(*key, start, start + TICKS_IN_A_BLOCK - 1)
