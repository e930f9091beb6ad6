"""The arrays that hold a crowd's members, and the table that tells the machine code where they are."""

import ctypes
from collections.abc import Callable, Mapping

import numpy as np

from ..lowering.form import Column
from ..lowering.unit import Report
from .kernel import ABSENT, IDLE
from .llvm.code import Code
from .llvm.emitter import Shared
from .members import derive_seeds
from .program import PADDING, Array, Program, dtype_of


class Table:
    """It is made of `ctypes` arrays, which cost a small crowd's tick much less than NumPy's would."""

    def __init__(self, program: Program, arrays: Mapping[Column, Array]) -> None:
        self._reports = list(program.unit.reports)
        self._reported = (ctypes.c_int64 * len(self._reports))()
        self._entries = (ctypes.c_uint64 * (Code.FIRST_COLUMN + len(arrays)))()
        self._floats = (ctypes.c_double * Code.FIRST_COLUMN).from_buffer(self._entries)
        self._no_events = (ctypes.c_int64 * 1)(-1)
        self._entries[Shared.REPORTS] = ctypes.addressof(self._reported)
        for entry, array in enumerate(arrays.values(), Code.FIRST_COLUMN):
            self._entries[entry] = array.ctypes.data

    def set_tick(self, number: int, dt: float, size: int) -> None:
        self._floats[Shared.TICK], self._floats[Shared.DT], self._entries[Shared.SIZE] = number, dt, size

    def run(
        self, function: Callable[[int], None], events: Array | None, finishing: Array | None = None
    ) -> list[tuple[Report, int]]:
        """Call `tick` or `finish`. Return what there is to report, each with a member that it happened to."""
        entries = self._entries
        entries[Shared.EVENTS] = ctypes.addressof(self._no_events) if events is None else events.ctypes.data
        if finishing is not None:
            entries[Shared.FINISHING] = finishing.ctypes.data
        function(ctypes.addressof(entries))
        if not any(members := self._reported[:]):
            return []
        ctypes.memset(self._reported, 0, ctypes.sizeof(self._reported))
        return [(report, member - 1) for report, member in zip(self._reports, members, strict=True) if member]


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

    def living(self, members: Array) -> Array:
        return np.compress(self[self.program.kernel.life][members] != ABSENT, members)

    def grow(self, size: int) -> None:
        if size > len(self.seeds):
            # Growing by half keeps adding members one at a time linear.
            capacity = -(-max(size, len(self.seeds) * 3 // 2) // PADDING) * PADDING
            arrays = {column: _moved(array, capacity) for column, array in self.arrays.items()}
            seeds, table = _moved(self.seeds, capacity), Table(self.program, arrays)
            self.seeds, self.arrays, self.table = seeds, arrays, table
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
        self[self.program.kernel.life][members] = ABSENT
        self.inbox = [(name, self.living(receivers)) for name, receivers in self.inbox]


def _moved(array: Array, capacity: int) -> Array:
    """Return a longer copy that begins on a cache line, so that no vector lies across more than it must."""
    line = 64
    raw = np.zeros(capacity * array.itemsize + line, np.uint8)
    first = -raw.ctypes.data % line
    longer = raw[first : first + capacity * array.itemsize].view(array.dtype)
    longer[: len(array)] = array
    return longer
