"""Moves a running brain to a new edition of its archetype, by finding what each running node has become."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from .archetype import Archetype
from .blackboard import follow_new_edition
from .plan import Plan
from .run import Finished, Run, walk
from .status import REPLANNING, RUNNING, StopReason

if TYPE_CHECKING:
    from .ticking import Runner


def reload(brain: Runner, archetype: Archetype) -> None:
    """Stop what is gone under the old edition, then start what is missing under the new."""
    program = archetype._program(brain.agent, is_probed=brain.observer is not None)
    root, old = brain.root, brain.program.blueprint
    if archetype is not brain.archetype:
        brain.note("control", program.root.id, text=f"reloading {archetype.name}")
    kept: list[_Kept] = []
    if root is not None:
        (counterpart,) = match_nodes([Signature.of(root.plan)], None, [program.root])
        if counterpart and isinstance(root, Finished) and counterpart.fingerprint != root.plan.fingerprint:
            counterpart = None
        if not _keep(root, counterpart, kept):
            brain.drop_root()

    # A generator that runs on may have yielded a lock.
    program.has_locks |= brain.program.has_locks
    if archetype is not brain.archetype:
        archetype._unsavable.learn_from(brain.archetype._unsavable)
        follow_new_edition(brain.blackboard, old, program.blueprint, brain.settings)
    brain.archetype, brain.program = archetype, program
    for run, plan, _, _ in kept:
        run.plan = plan
        if not isinstance(run, Finished):
            # A recorder may have come or gone.
            run.__class__ = plan.run_type
    for run, _, state, children in kept:
        run.restore(state, children)
    if root is not None and brain.root is None:
        brain.start_afresh()
    else:
        repair(brain)


_Kept = tuple[Run[Any], Plan, dict[str, Any], list[Run[Any]]]


def _keep(run: Run[Any], plan: Plan | None, kept: list[_Kept]) -> bool:
    """Stop a run that is gone or was cut in two, or else do the same for its children. Tell if it stays."""
    if plan is None or not run.is_whole():
        run.stop(REPLANNING if plan is None else StopReason.ERROR)
        return False
    state, children = run.snapshot(), list(run.reloaded_children())
    counterparts = match_nodes(
        [Signature.of(child.plan) for child in children], plan, plan.possible_children() if children else ()
    )
    pairs = reversed(list(zip(children, counterparts, strict=True)))
    staying = [child for child, counterpart in pairs if _keep(child, counterpart, kept)]
    kept.append((run, plan, state, staying[::-1]))
    return True


def repair(brain: Runner) -> None:
    """Outer nodes go first, and what their decisions stop is left alone."""
    survivors = set(walk(brain.root))

    def visit(run: Run[Any]) -> None:
        run.repair()
        for child in run.reloaded_children():
            if child in survivors:
                visit(child)

    if brain.root is not None:
        visit(brain.root)
        brain.status = getattr(brain.root, "status", RUNNING)


class Signature(NamedTuple):
    """What is known of a running node. A state or a behavior is known by its name."""

    id: str
    kind: str
    fingerprint: str

    @staticmethod
    def of(plan: Plan) -> Signature:
        if plan.is_place:
            return Signature(plan.definition.name, plan.kind, "")
        return Signature(plan.id, plan.kind, plan.fingerprint)


def match_nodes(
    running: Sequence[Signature], parent: Plan | None, plans: Sequence[Plan]
) -> list[Plan | None]:
    """Return, for each running child, its plan among the new ones, or `None` if it is gone.

    A node that only moved among its siblings is kept. An action must be unchanged; a node with children
    may have been edited, since its children are judged for themselves.
    """
    counterparts: list[Plan | None] = [None] * len(running)
    has_one_state = parent is not None and parent.keeps_one_place()
    for key_of, may_match in _MATCHES:
        if None not in counterparts:
            break
        taken, free = set(counterparts), defaultdict[object, list[Plan]](list)
        for plan in reversed(plans):
            if plan not in taken:
                free[key_of(Signature.of(plan))].append(plan)
        for at, signature in enumerate(running):
            alike = free[key_of(signature)]
            if counterparts[at] is None and alike and may_match(alike[-1], signature):
                counterparts[at] = alike.pop()
    states = [
        at for at, counterpart in enumerate(counterparts) if counterpart is not None and counterpart.is_place
    ]
    for at in states[1:] if has_one_state else ():
        # The layer was parallel, and no longer is.
        counterparts[at] = None
    return counterparts


def _was_edited(plan: Plan, signature: Signature) -> bool:
    keeps_its_settings = plan.fingerprint.partition("-")[0] == signature.fingerprint.partition("-")[0]
    return not (plan.is_place or plan.is_atomic) and (keeps_its_settings or not plan.keeps_settings)


_MATCHES: tuple[tuple[Callable[[Signature], object], Callable[[Plan, Signature], bool]], ...] = (
    (lambda signature: signature, lambda *_: True),
    (attrgetter("kind", "fingerprint"), lambda plan, _: not plan.is_place),
    (attrgetter("kind", "id"), _was_edited),
)
"""For a node that is the same, moved or edited: what its counterpart shares, and what else must hold."""
