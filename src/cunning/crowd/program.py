"""An archetype compiled for crowds."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..lowering.form import BOOL, BYTE, FLOAT, LONG, SHORT, WORD, Column
from ..model.blueprint import Blueprint
from ..model.faults import Faults
from ..rules.transitions import transitions_of
from .coverage import check_coverage
from .kernel import Kernel
from .llvm import native
from .llvm.emitter import llvm_text

Array: TypeAlias = NDArray[Any]

BREAK_EVEN_PARTS = 80
"""Vectors run each branch that any lane takes, so past about this size ordinary branches are faster."""
MOST_PARTS_IN_VECTORS = 250
"""Past this size vectors take too long to compile."""
PADDING = 64
"""Arrays are a multiple of this long, so that the last members have a whole vector."""

_DTYPES = {BOOL: "bool", BYTE: "uint8", SHORT: "uint16", WORD: "uint32", LONG: "int64", FLOAT: "float64"}
_END_OF_EVENTS = np.array([[-1, 0, 0]], np.int64)


def dtype_of(column: Column) -> np.dtype[Any]:
    return np.dtype(_DTYPES[str(column.type)])


def lanes_for(blueprint: Blueprint) -> int:
    """Return how many members to take at once, by the count of nodes and transitions."""
    vertices = (vertex for chart in blueprint.charts.values() for vertex in chart.vertices)
    transitions = sum(len(transitions_of(vertex)) for vertex in vertices)
    scores = sum(len(getattr(each, "considerations", ())) for each in blueprint.by_id.values())
    # Every member works out the scores either way, so what vectors gain on them pays for more parts.
    if len(blueprint.by_id) + transitions > min(BREAK_EVEN_PARTS + scores, MOST_PARTS_IN_VECTORS):
        return 1
    # Lifecycles are mostly bytes, and fill one register. Scores are floats, and get four.
    return native.vector_bytes() // 2 if scores else native.vector_bytes()


class Program:
    def __init__(self, blueprint: Blueprint, cache: Path | None) -> None:
        try:
            check_coverage(blueprint)
            self.kernel = Kernel(blueprint, lanes_for(blueprint))
            entry_points, unit = self.kernel.write(), self.kernel.unit
            text = llvm_text(entry_points, unit.record.kept_fields(), unit.code.lanes)
        except RecursionError:
            raise Faults().refusal(blueprint.root._place, "this nests too deeply for a crowd") from None
        self.unit = unit
        kept = (
            (name, each) for name, each in unit.record.fields.items() if each.is_read and not each.is_scratch
        )
        self.columns = {Column(unit.code, each): name for name, each in kept}
        """Each with its name in a save."""
        self._library = native.Library(text, cache)
        self.tick, self.finish = map(self._library.function, ("tick", "finish"))

    def events(self, events: list[tuple[int, Array]]) -> Array:
        """Lay out pairs of a number and its sorted members as `Shared.EVENTS` has them."""
        lanes, parts = self.unit.code.lanes, []
        for number, members in events:
            if len(members):
                lane = members & lanes - 1
                firsts = members - lane
                starts = np.flatnonzero(np.concatenate(([True], firsts[1:] != firsts[:-1])))
                part = np.empty((len(starts), 3), np.int64)
                bits = np.add.reduceat(1 << lane, starts)
                part[:, 0], part[:, 1], part[:, 2] = firsts[starts], bits, number
                parts.append(part)
        if len(parts) > 1:
            mixed = np.concatenate(parts)
            parts = [mixed[np.argsort(mixed[:, 0], kind="stable")]]
        return np.concatenate([*parts, _END_OF_EVENTS])
