"""Lowers archetypes that are compiled together."""

from collections.abc import Sequence

from ..lowering.form import FLOAT, TEXT
from ..lowering.node import Scope, Site
from ..model.blueprint import Blueprint
from ..model.faults import Faults
from .brains import Interface
from .cast import Cast
from .coverage import CompiledCoverage
from .inference import Types
from .nodes import NODES
from .settings import Settings
from .tracing.tracer import Tracer
from .unit import CompiledUnit


def lower(blueprints: Sequence[Blueprint], settings: Settings) -> Cast:
    """Raise one `DefinitionError` with every conflict of types, and everything that is not covered."""
    faults, names = Faults(), dict[str, Blueprint]()
    for blueprint in blueprints:
        if (first := names.setdefault(blueprint.name, blueprint)) is not blueprint:
            sentence = (
                f'{first.root._place.file} is named "{first.name}" too; give one of them another "name"'
            )
            faults.add(blueprint.root._place, sentence)
    try:
        types = Types(blueprints, faults)
        faults.raise_any()
        trial = _new_cast(blueprints, types, settings)
        trial.export(trial.brain, "is_in", Interface(trial).is_in, "", TEXT)
        for unit in trial.units:
            CompiledCoverage(unit, faults).check_all()
        faults.raise_any()
        cast = _new_cast(blueprints, types, settings)
        cast.tracer = Tracer(cast) if settings.traces else None
        for unit in cast.units:
            root = unit.blueprint.root
            unit.root = Site(unit, Scope(root, unit.column("began", FLOAT))).build(root)
        Interface(cast).export_all()
    except RecursionError:
        raise faults.refusal(blueprints[0].root._place, "this nests too deeply to be compiled") from None
    return cast


def _new_cast(blueprints: Sequence[Blueprint], types: Types, settings: Settings) -> Cast:
    cast = Cast(blueprints, types, settings)
    cast.units = [CompiledUnit(blueprint, cast, NODES) for blueprint in blueprints]
    return cast
