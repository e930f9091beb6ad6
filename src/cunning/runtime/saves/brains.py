"""Writes a brain's run as plain data, and reads it back."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from ..core.blackboard import at_default, complete, is_no_number, settings_at_default
from ..core.messages import Message, is_echo
from ..core.plan import Plan
from ..core.reloading import Signature, match_nodes, repair
from ..core.rng import Rng
from ..core.run import Finished, RootScope, Run, Scope, walk
from ..core.status import RUNNING, Status
from ..core.ticking import BUSY, HOOKED, PAUSED, ROOTLESS, STOPPED, Runner
from .memory import read_memory, write_memory
from .references import BrainPacker, point_at
from .values import SaveError, Unpacker, damage_as_error, expect, expect_time, formed

SAVE_FORMAT = 1


def check_savable(brain: Runner, *, exact: bool) -> None:
    if brain.mode & BUSY:
        raise SaveError(f"{brain.name} is in the middle of a step; save between ticks")
    if exact and (objection := brain.archetype._unsavable.objection()):
        raise SaveError(objection)


def write_brain(brain: Runner, packer: BrainPacker) -> dict[str, Any]:
    packer.turn_to(brain)
    pack, blueprint = packer.pack, brain.program.blueprint
    defaults = at_default(brain.blackboard, blueprint, brain.settings)
    blackboard = {**brain.blackboard, **dict.fromkeys(defaults)}
    no_numbers = [
        key for key, entry in blueprint.blackboard.items() if is_no_number(blackboard.get(key), entry)
    ]
    queued, delayed = (
        [message for message in queue if not is_echo(message) or brain.awaits(message)]
        for queue in (brain.inbox, brain.delayed or ())
    )
    return {
        "cunning_save": SAVE_FORMAT,
        "kind": "brain",
        "archetype": brain.archetype.name,
        "name": pack(brain.name, "the brain's name"),
        # As text, since other languages' JSON readers round whole numbers past 2**53.
        "seed": str(brain.seed),
        "random": None if brain.rng is None else str(brain.rng._state),
        "offset": brain.offset,
        "now": brain.now,
        "dt": brain.dt,
        "ticks": brain.tick_number,
        "passes": brain.passes,
        "requests": brain.requests,
        "mode": "stopped" if brain.mode & STOPPED else "paused" if brain.mode & PAUSED else "running",
        "status": None if brain.status is None else brain.status.value,
        "blackboard": pack(blackboard, f"{brain.name}'s blackboard"),
        "at_default": defaults,
        **({"no_numbers": no_numbers} if no_numbers else {}),
        "queued": pack(queued, f"{brain.name}'s queued messages"),
        "delayed": pack(delayed, f"{brain.name}'s delayed messages"),
        "commands": pack(brain.commands or [], f"{brain.name}'s commands"),
        **write_memory(brain, packer),
        "root_began": 0.0 if brain.root is None else brain.root.scope.began,
        "root": None if brain.root is None else _record(brain.root, pack),
    }


def _record(run: Run[Any], pack: Any) -> dict[str, Any]:
    place = f"{run.brain.name} at {run.plan.id}"
    state = run.snapshot()
    return {
        **Signature.of(run.plan)._asdict(),
        "began": run.began,
        "state": {name: pack(value, f"{place}: {name}") for name, value in state.items()},
        "children": [_record(child, pack) for child in run.saved_children()],
    }


@contextlib.contextmanager
def reading(saved: Any, kind: str) -> Iterator[None]:
    """Check a save's header, and turn whatever its damage leads to into a `SaveError`."""
    version = saved.get("cunning_save") if isinstance(saved, Mapping) else None
    if type(version) is not int or version < 1:
        hint = "; parse the JSON text first" if isinstance(saved, str | bytes) else ""
        raise SaveError(f'this is not a cunning save: it has no "cunning_save" version{hint}')
    if version > SAVE_FORMAT:
        raise SaveError(
            f"this save has format {version}, newer than this cunning reads ({SAVE_FORMAT}); upgrade it"
        )
    if saved.get("kind") != kind:
        raise SaveError(f"this is not the save of a {kind}, but of {saved.get('kind')!r:.40}")
    with damage_as_error():
        yield


def read_brain(brain: Runner, saved: Mapping[str, Any], unpacker: Unpacker) -> None:
    """Fill a new brain from a save. Until `wake`, no action of the game's has been told."""
    with reading(saved, "brain"):
        if saved["archetype"] != brain.archetype.name:
            raise SaveError(f'this save is of a "{saved["archetype"]}", not of a "{brain.archetype.name}"')
        point_at(brain, unpacker)
        unpack = unpacker.unpack
        _read_counters(brain, saved)
        brain.name = unpack(saved["name"])
        _read_blackboard(brain, saved, expect(unpack(saved["blackboard"]), dict, "the blackboard"))
        brain.inbox = formed(unpack(saved["queued"]), [Message], "the queue")
        brain.delayed = formed(unpack(saved["delayed"]), [Message], "the queue") or None
        brain.commands = expect(unpack(saved["commands"]), list, "the commands") or None
        read_memory(brain, saved, unpack)
        if saved["root"] is not None:
            root = brain.program.root
            origin = RootScope(brain)
            origin.began = expect_time(saved["root_began"], "the start of the root")
            runs = _rebuild([saved["root"]], None, [root], origin, unpack)
            brain.root = runs[0] if runs else None
            brain.status = brain.status if runs else None


def _read_counters(brain: Runner, saved: Mapping[str, Any]) -> None:
    brain.seed = int(expect(saved["seed"], str, "the seed"))
    brain.rng = (
        None if saved["random"] is None else Rng(int(expect(saved["random"], str, "the random state")))
    )
    brain.now, brain.dt = expect_time(saved["now"], "the clock"), expect_time(saved["dt"], "dt")
    brain.offset, brain.passes, brain.requests, ticks = (
        expect(saved[key], int, key) for key in ("offset", "passes", "requests", "ticks")
    )
    brain.phase = ticks + brain.offset - brain.passes
    mode = {"running": 0, "paused": PAUSED, "stopped": STOPPED}[saved["mode"]]
    brain.mode = brain.mode & HOOKED | ROOTLESS | mode
    brain.status = None if saved["status"] is None else Status(saved["status"])


def _read_blackboard(brain: Runner, saved: Mapping[str, Any], values: dict[str, Any]) -> None:
    """Entries that were at their defaults keep those of the new brain, and so follow a patch."""
    blueprint, defaults = brain.program.blueprint, formed(saved["at_default"], [str], "the defaults")
    brain.settings = settings_at_default(blueprint, {k: v for k, v in values.items() if k not in defaults})
    for key in defaults:
        if key in blueprint.blackboard:
            values[key] = brain.blackboard[key]
        else:
            del values[key]
    complete(values, blueprint, formed(saved.get("no_numbers", []), [str], "the blackboard"))
    brain.blackboard = values


def _rebuild(records: Any, parent: Plan | None, plans: Any, scope: Scope[Any], unpack: Any) -> list[Run[Any]]:
    signatures = [Signature(*(expect(r[key], str, key) for key in Signature._fields)) for r in records]
    runs: list[Run[Any]] = []
    for record, plan in zip(records, match_nodes(signatures, parent, plans), strict=True):
        if plan is None:
            continue
        state = expect(unpack(record["state"]), dict, f"the state of {plan.id}")
        if parent is None and "finished" in state:
            return [Finished.of(plan, scope, succeeded=expect(state["finished"], bool, "a status"))]
        run = plan.new_run(scope)
        run.began = expect_time(record["began"], f"the start of {plan.id}")
        for key, attribute, kind in run.saved:
            setattr(run, attribute, expect(state[key], kind, f"{key} of {plan.id}"))
        inside = expect(record["children"], list, f"the children of {plan.id}")
        inner = run if isinstance(run, Scope) else scope
        run.load(state, _rebuild(inside, plan, plan.possible_children() if inside else (), inner, unpack))
        runs.append(run)
    return runs


def take_tokens(brain: Runner) -> None:
    for run in walk(brain.root):
        run.retake_token()


def wake(brain: Runner) -> None:
    """Let actions resume, and start whatever a newer edition of the archetype needs running."""

    def carry_on() -> None:
        for run in list(walk(brain.root)):
            run.resume()
        status = brain.status
        repair(brain)
        brain.status = status if status is not RUNNING else brain.status

    take_tokens(brain)
    brain.reported = brain.active()
    brain.control(carry_on)
