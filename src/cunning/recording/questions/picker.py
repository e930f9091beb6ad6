"""Asks the runtime's own utility selector for its rules of margin and pick."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...runtime import Archetype, Brain
from ...runtime.utility import UtilityRun
from ...runtime.utility_plan import UtilityPlan


class Scored(NamedTuple):
    total: float
    behavior: str
    target: Any


class Picker:
    def __init__(self, archetype: Archetype, utility: Any) -> None:
        self._selector: Any = UtilityRun.__new__(UtilityRun)
        self._selector.plan = UtilityPlan(utility, archetype._program({}), UtilityRun, is_step=False)
        self._selector.brain = Brain(archetype, {}, seed=0)
        self._plans = {plan.id: plan for plan in self._selector.plan.children}

    def in_range(
        self,
        scores: Iterable[Scored],
        setting: Callable[[str], float],
        running: str | None = None,
        target: Any = None,
        *,
        is_locked: bool = False,
    ) -> list[Scored] | None:
        """Return those among which a new choice is drawn, or `None` if the running one stays.

        `setting` gives the `margin` and the `within`.
        """
        selector, plans = self._selector, self._plans
        selector.plan.get = lambda name, _: setting(name)
        if selector.plan.within is not None:
            selector.plan.within = lambda _: setting("within")
        candidates = [(each.total, plans[each.behavior], each.target) for each in scores if each.total > 0]
        # A recording has labels and copies in place of the game's targets, so these go by `==`.
        held = next((total for total, plan, at in candidates if (plan.id, at) == (running, target)), None)
        if held is not None:
            candidates = selector.challengers(held, candidates)
        if is_locked:
            candidates = [each for each in candidates or () if each[1].definition.force] or None  # type: ignore[assignment]
        if not candidates:
            return None if candidates is None else []
        return [Scored(total, plan.id, target) for total, plan, target in selector.pick(candidates)[1]]
