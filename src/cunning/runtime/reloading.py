"""Moves a running brain to a new edition of its archetype."""

from typing import TYPE_CHECKING, Any

from . import trace
from .archetype import Archetype
from .blackboard import follow_new_edition
from .heirs import Signature, find_heirs
from .leaves import Finished
from .plan import Plan
from .run import Run, walk
from .status import REPLANNING, RUNNING, StopReason
from .trace import DEBUG

if TYPE_CHECKING:
    from .brain import Brain


def reload(brain: "Brain", archetype: Archetype) -> None:
    """Stop what is gone under the old edition, then start what is missing under the new."""
    program = archetype._program(brain.agent, is_probed=brain._observer is not None)
    root, old = brain._root, brain._program.blueprint
    if archetype is not brain.archetype and brain._traces(DEBUG):
        trace.event(brain, "control", program.root.id, text=f"reloading {archetype.name}")
    kept: list[_Kept] = []
    if root is not None:
        (heir,) = find_heirs([Signature.of(root.plan)], None, [program.root])
        if heir is not None and isinstance(root, Finished) and heir.fingerprint != root.plan.fingerprint:
            heir = None
        if not _keep(root, heir, kept):
            brain._root = None

    # A generator that runs on may have yielded a lock.
    program.has_locks |= brain._program.has_locks
    if archetype is not brain.archetype:
        archetype._unsavable.learn_from(brain.archetype._unsavable)
        follow_new_edition(brain.blackboard, old, program.blueprint, brain._settings)
    brain.archetype, brain._program = archetype, program
    for run, plan, _, _ in kept:
        run.plan = plan
        if not isinstance(run, Finished):
            # A machine may have gained parallel states, and a recorder may have come or gone.
            run.__class__ = plan.run_type
    for run, _, state, children in kept:
        run.revive(state, children)
    if root is not None and brain._root is None:
        brain._start_afresh()
    else:
        mend(brain)


_Kept = tuple[Run[Any], Plan, dict[str, Any], list[Run[Any]]]


def _keep(run: Run[Any], plan: Plan | None, kept: list[_Kept]) -> bool:
    """Stop a run that is gone or was cut in two, or else do the same for its children. Tell if it stays."""
    if plan is None or not run.is_whole():
        run.stop(REPLANNING if plan is None else StopReason.ERROR)
        return False
    state, children = run.snapshot(), list(run.lasting_children())
    heirs = find_heirs(
        [Signature.of(child.plan) for child in children], plan, plan.heirs() if children else ()
    )
    pairs = reversed(list(zip(children, heirs, strict=True)))
    staying = [child for child, heir in pairs if _keep(child, heir, kept)]
    kept.append((run, plan, state, staying[::-1]))
    return True


def mend(brain: "Brain") -> None:
    """Outer nodes go first, and what their decisions stop is left alone."""
    survivors = set(walk(brain._root))

    def visit(run: Run[Any]) -> None:
        run.mend()
        for child in run.lasting_children():
            if child in survivors:
                visit(child)

    if brain._root is not None:
        visit(brain._root)
        brain._status = getattr(brain._root, "status", RUNNING)
