"""A crowd's save: a ZIP of `crowd.json` and of one file of little-endian numbers for each array."""

import hashlib
import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

from ..model.outline import kind_of
from ..runtime import SaveError
from ..runtime.tooling import checked_dt
from .members import indices_of, whole_number
from .population import Population
from .program import Array, Program

VERSION = 1
_HEADER = "crowd.json"
_INDEX = np.dtype("int64")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    LookupError,
    TypeError,
    ValueError,
)


def _shape_of(program: Program) -> str:
    """Digest what gives the saved numbers their meaning. Thresholds, weights and the like may change."""
    unit = program.unit
    nodes = [(id, kind_of(definition)) for id, definition in unit.blueprint.by_id.items()]
    texts = {name: [v for v in unit.declared[name].values if isinstance(v, str)] for name in unit.variables}
    return hashlib.sha256(json.dumps([nodes, texts], sort_keys=True).encode()).hexdigest()[:16]


def save(population: Population) -> bytes:
    program = population.program
    header = {
        "cunning_crowd": VERSION,
        "shape": _shape_of(program),
        **{name: getattr(population, name) for name in ("seed", "size", "ticks", "added", "dt", "now")},
        "columns": list(program.columns.values()),
        "messages": [name for name, _ in population.inbox],
    }
    arrays = {
        "seeds": population.seeds[: population.size],
        **{f"columns/{index}": population[column] for index, column in enumerate(program.columns)},
        **{f"messages/{index}": members for index, (_, members) in enumerate(population.inbox)},
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header))
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(name), array.astype(array.dtype.newbyteorder("<")).tobytes())
    return file.getvalue()


def restore(program: Program, saved: bytes) -> Population:
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise TypeError(f"a crowd's save is the bytes that save() gave, not {type(saved).__name__}")
    try:
        with zipfile.ZipFile(io.BytesIO(saved)) as archive:
            if any(entry.file_size > len(saved) for entry in archive.infolist()):
                raise ValueError("a part of it is larger than the whole")
            return _read(program, archive, json.loads(archive.read(_HEADER)))
    except SaveError:
        raise
    except _DAMAGE as error:
        raise SaveError(f"this is no crowd's save, or it is damaged: {error}") from None


def _read(program: Program, archive: zipfile.ZipFile, header: dict[str, Any]) -> Population:
    def array(name: str, dtype: np.dtype[Any]) -> Array:
        return np.frombuffer(archive.read(name), dtype.newbyteorder("<"))

    if (version := header["cunning_crowd"]) != VERSION:
        raise SaveError(f"this crowd's save has version {version!r}; update cunning to open it")
    columns = {column: name for column, name in program.columns.items() if name in header["columns"]}
    # These begin every tick at 0, so a save without them is whole.
    missing = program.columns.keys() - columns.keys() - set(program.unit.kept_for_finish)
    if header["shape"] != _shape_of(program) or missing:
        name = program.unit.blueprint.name
        raise SaveError(f"this crowd was not saved with the nodes, timers and variables that {name} has now")
    population = Population(program, whole_number(header["seed"], "the seed"))
    population.ticks, population.added = (whole_number(header[key], key) for key in ("ticks", "added"))
    population.dt, population.now = checked_dt(header["dt"]), checked_dt(header["now"])
    seeds = array("seeds", population.seeds.dtype)
    if not (0 <= population.ticks < 2**53 and header["size"] == len(seeds) <= population.added < 2**63):
        raise ValueError("its counts do not agree")
    population.grow(len(seeds))
    population.seeds[: len(seeds)] = seeds
    for column, name in columns.items():
        values = array(f"columns/{header['columns'].index(name)}", population[column].dtype)
        if column.field.most is not None and values.max(initial=0) > column.field.most:
            raise ValueError("it names a node that does not exist")
        population[column][:] = values.reshape(len(seeds))
    for index, name in enumerate(header["messages"]):
        population.inbox.append((str(name), indices_of(array(f"messages/{index}", _INDEX), len(seeds))))
    return population
