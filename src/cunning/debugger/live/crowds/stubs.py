"""A crowd's archetype as a brain can run it: the same definitions, and none of the game's code."""

import dataclasses
from typing import TYPE_CHECKING, Any, cast

from ....crowd.lowering.terms import draws
from ....model.calls import Call
from ....runtime import RUNNING, SUCCEEDED, Archetype, Status
from ....runtime.tooling import ActionPlan, ActionRun, Plan, Program

if TYPE_CHECKING:
    from .shadow import Shadow


class StubRun(ActionRun):
    """An action that ends as the game has said that the member's did."""

    __slots__ = ()

    def update(self) -> Status:
        if self.plan.is_step:
            return self.conclude(SUCCEEDED, RUNNING)
        return self.conclude(cast("Shadow", self.brain.owner).outcome_of(self.plan.id), RUNNING)


class _StubProgram(Program):
    def plan(self, node: Any, *, is_step: bool = False) -> Plan:
        if not isinstance(node, Call):
            return super().plan(node, is_step=is_step)
        plan = ActionPlan(node, self, StubRun, is_step=is_step)
        # Like a crowd, it works out only the arguments that draw random numbers. Others may need objects.
        plan.expressions = {name: term for name, term in plan.expressions.items() if draws(term)}
        plan.plain_function = None
        return plan


class StubArchetype(Archetype):
    """Its agents are dicts of inputs."""

    __slots__ = ()

    @classmethod
    def like(cls, original: Archetype) -> Archetype:
        blueprint = original._blueprint
        names = dataclasses.replace(blueprint.names, functions={})
        # With no origin, the page does not offer to edit it: a crowd cannot be reloaded.
        archetype = cls._of(dataclasses.replace(blueprint, names=names, origin=None))
        # Inputs that are objects are missing on purpose.
        archetype._checked_agents.add(dict)
        return archetype

    def _program(self, agent: object, *, is_probed: bool = False) -> Program:
        if (True, is_probed) not in self._programs:
            self._programs[True, is_probed] = _StubProgram(self._blueprint, by_key=True, is_probed=is_probed)
        return self._programs[True, is_probed]
