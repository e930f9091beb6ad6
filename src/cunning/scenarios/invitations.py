"""Invitations from those who are outside a story's cast."""

from typing import Any

from ..model import Invite, Wait
from ..model.invitations import JointAction
from ..runtime import Archetype, Brain
from ..runtime.tooling import add_hook, director_of, runs_of
from .stubs import StubDirector, stand_in_archetype
from .things import Thing


def invite(director: StubDirector, brain: Brain, name: str, sender: Any) -> bool:
    """Have a stand-in invite a brain, if that is what a message means. Asking one that asks it is a yes."""
    nodes = brain.archetype._blueprint.by_id.values()
    if not any(isinstance(node, JointAction) and node.name == name for node in nodes):
        return False
    asker = _asked(brain, name) if sender is None else director.brain_of(sender)
    asker = asker or director.brain_of(Thing({"name": "someone"}))
    if asker is None or director_of(asker) is not None:
        return False

    def keep_time() -> None:
        asker.now = brain.now

    keep_time()
    # A restart would refuse the brain's own invitation.
    asker.reload(stand_in_archetype())
    asker.reload(Archetype("Stand-in", Invite(name, Wait(0), to=lambda _: brain)))
    # This is its only tick, so its `do` never starts or ends.
    asker.tick(0.0)
    add_hook(brain, keep_time)
    return True


def _asked(brain: Brain, name: str) -> Brain | None:
    waits = (run.waits_for() or {} for run in runs_of(brain))
    return next((w["partner"] for w in waits if (w.get("name"), w.get("phase")) == (name, "asked")), None)
