"""Lists and searches a crowd's members on the server's threads, making rows only for those in view."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from ....crowd.program import Array
from ....lowering.form import Column
from ...api import Agent
from .attached import AttachedCrowd


class Listing:
    """The members that match the words of a search. A number is an index, and other words are text."""

    def __init__(self, attached: AttachedCrowd, words: Sequence[str]) -> None:
        self._attached, crowd = attached, attached.crowd
        self._kernel = crowd._program.kernel
        # A tick must not be half done. The game waits for no more than copying a few bytes a member.
        with crowd._lock:
            population = crowd._population
            self._columns = {
                column: population[column].copy()
                for column, array in population.arrays.items()
                if array.dtype.kind == "u" and column not in crowd._unit.variables.values()
            }
        self.members: Array = np.flatnonzero(self._columns[self._kernel.life])
        self.first_id, self.size = attached.first_id, len(self._columns[self._kernel.life])
        self.total = len(self.members)
        for word in words:
            if word.isascii() and word.isdigit() and len(word) < 10:
                self.members = self.members[self.members == int(word)]
            elif word not in crowd.archetype.name.casefold():
                found = [some for paths, some in self._by_paths() if word in "\n".join(paths).casefold()]
                self.members = np.sort(np.concatenate([self.members[:0], *found]))

    def row(self, index: int) -> Agent:
        attached = self._attached
        return {
            "id": attached.first_id + index,
            "name": attached.name_of(index),
            "archetype": attached.crowd.archetype.name,
            "active": self._kernel.paths(functools.partial(self._peek, index, {})),
            "first_tick": None,
            "last_tick": None,
            "is_present": False,
        }

    def place_of(self, agent: int) -> int | None:
        places = np.flatnonzero(self.members == agent - self.first_id)
        return int(places[0]) if len(places) else None

    def _by_paths(self) -> Iterator[tuple[tuple[str, ...], Array]]:
        """Group members by their paths: read one's, and take all that are equal in the columns read."""
        left = self.members
        while len(left):
            read: dict[Column, int] = {}
            paths = self._kernel.paths(functools.partial(self._peek, left[0], read))
            alike = np.all([self._columns[column][left] == value for column, value in read.items()], axis=0)
            yield paths, left[alike]
            left = left[~alike]

    def _peek(self, index: int, read: dict[Column, int], column: Column) -> int:
        read[column] = int(self._columns[column][index])
        return read[column]
