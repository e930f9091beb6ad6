"""Workload N: the NPCs and actions of T, in a tree whose reactive selectors nest two and three deep."""

from benchmarks import brains
from benchmarks.harness import Implementation, Workload
from benchmarks.tree import Npc, Work, inputs, run_action


def hand_written() -> Implementation:
    """The tree's conditions, in the tree's order."""

    def tick(npcs: list[Npc]) -> None:
        for npc in npcs:
            if npc.health < 12:
                run_action(npc, 1)
            elif npc.sees_player:
                if npc.distance < 4:
                    run_action(npc, 2)
                elif npc.distance < 17:
                    run_action(npc, 3 if npc.ammo == 0 else 4)
                else:
                    run_action(npc, 5)
            elif npc.health > 0:
                if npc.heard_noise:
                    run_action(npc, 6)
                else:
                    run_action(npc, 7 if npc.hunger > 0.5 else 8)

    return Implementation(lambda npc: npc, tick, lambda npc: str(npc.running))


WORKLOAD = Workload(
    "N: nested reactive behavior tree",
    Npc,
    inputs,
    hand_written,
    cunning=lambda: brains.brains("nested_tree.yaml", [Work], state=lambda brain: str(brain.agent.running)),
    peers={},
)
