"""The arrays that hold a crowd's members."""

import numpy as np

from .llvm.storage import Column
from .lowering.kernel import ABSENT, IDLE
from .members import derive_seeds
from .program import PADDING, Array, Program, dtype_of
from .table import Table


class Population:
    """A member keeps its index for life. The index of one that was removed goes to a later one."""

    def __init__(self, program: Program, seed: int) -> None:
        self.program = program
        self.seed = seed
        self.size = 0
        self.ticks = 0
        self.dt = 0.0
        self.now = 0.0
        self.added = 0
        """How many members there have ever been."""
        self.inbox: list[tuple[str, Array]] = []
        self.seeds = np.zeros(0, np.uint64)
        self.arrays = {column: np.zeros(0, dtype_of(column)) for column in program.columns}
        self.table = Table(program, self.arrays)

    def __getitem__(self, column: Column) -> Array:
        return self.arrays[column][: self.size]

    @property
    def alive(self) -> Array:
        return np.not_equal(self[self.program.kernel.life], ABSENT)

    def grow(self, size: int) -> None:
        if size > len(self.seeds):
            # Growing by half keeps adding members one at a time linear.
            capacity = -(-max(size, len(self.seeds) * 3 // 2) // PADDING) * PADDING
            arrays = {column: _moved(array, capacity) for column, array in self.arrays.items()}
            self.seeds, self.arrays, self.table = (
                _moved(self.seeds, capacity),
                arrays,
                Table(self.program, arrays),
            )
        self.size = size

    def add(self, count: int) -> Array:
        unit, size = self.program.unit, self.size
        free = np.flatnonzero(~self.alive)[:count]
        self.grow(size + count - len(free))
        members = np.concatenate([free, np.arange(size, self.size)])
        self.seeds[members] = seeds = derive_seeds(self.seed, self.added, count)
        self.added += count
        begin_with: dict[Column, Array | int] = {
            self.program.kernel.life: IDLE,
            unit.rng: seeds.view(np.int64),
            unit.phase: members - self.ticks,
        }
        for column, array in self.arrays.items():
            array[members] = begin_with.get(column, 0)
        return members

    def remove(self, members: Array) -> None:
        unit = self.program.unit
        for running, stopped in zip(unit.running.words, unit.stopped.words, strict=True):
            self[stopped][members] |= self[running][members]
            self[running][members] = 0
        life = self[self.program.kernel.life]
        life[members] = ABSENT
        self.inbox = [(name, receivers[life[receivers] != ABSENT]) for name, receivers in self.inbox]


def _moved(array: Array, capacity: int) -> Array:
    """Return a longer copy that begins on a cache line, so that no vector lies across more than it must."""
    line = 64
    raw = np.zeros(capacity * array.itemsize + line, np.uint8)
    first = -raw.ctypes.data % line
    longer = raw[first : first + capacity * array.itemsize].view(array.dtype)
    longer[: len(array)] = array
    return longer
