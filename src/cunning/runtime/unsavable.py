"""Which of an archetype's actions a save could not continue.

They are refused whether or not they are running, so that the programmer meets the error and no player does.
"""

import inspect
from functools import cached_property

from ..model.blueprint import Blueprint
from ..model.calls import Call, Callee
from .codec import SaveError

IS_A_GENERATOR = "is a generator"
DEFERS = "has deferred a clean-up"


class Unsavable:
    """What is known from the actions' code, and from what they have done so far."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint

    @cached_property
    def _at_risk(self) -> dict[int, Call]:
        """By the `id` of its code: each action that neither resumes nor may start over."""
        calls = (node for node in self._blueprint.by_id.values() if isinstance(node, Call))
        return {id(c.callee.code): c for c in calls if not (c.callee.restartable or c.callee.resumes)}

    @cached_property
    def _reasons(self) -> dict[int, str]:
        return {key: IS_A_GENERATOR for key, call in self._at_risk.items() if _yields(call.callee.code)}

    def note(self, callee: Callee, reason: str) -> None:
        if id(callee.code) in self._at_risk:
            self._reasons.setdefault(id(callee.code), reason)

    def learn_from(self, earlier: "Unsavable") -> None:
        """Take over what an earlier edition has seen of the same actions."""
        for key, reason in earlier._reasons.items():
            self.note(earlier._at_risk[key].callee, reason)

    def refuse_any(self) -> None:
        if self._reasons:
            actions = "; ".join(f'"{self._at_risk[key].word}" {why}' for key, why in self._reasons.items())
            raise SaveError(
                f"a {self._blueprint.name} cannot be saved, because a load could not continue these actions: "
                f"{actions}. Write each as an Action class with resume or, if it may start over after a "
                "load, declare it restartable: @action(restartable=True), or restartable = True in a class"
            )


def _yields(code: object) -> bool:
    """A decorator may stand around a generator function, and an object's `__call__` may be one."""
    forms = (code, inspect.unwrap(code), type(code).__call__) if callable(code) else ()
    return any(map(inspect.isgeneratorfunction, forms))
