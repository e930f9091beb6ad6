"""What a sandbox's user can set: inputs, the blackboard, and what the game's functions give."""

from collections.abc import Collection
from typing import Any

from ....expressions import Apply, Const, Invoke, Read, Source, Type
from ....model import Behavior
from ....model.definition import term_of
from ....model.leaves import GROUP_PREFIX
from ....model.outline import descendants
from ....runtime import Archetype
from .api import ValueControl
from .controls import Control, Controls

_ANSWERED = ("random", "invitations")
"""The harness answers these itself. The user invites with a message."""


def inputs_of(archetype: Archetype, functions: Collection[str]) -> list[ValueControl]:
    """An object begins as a mapping with the members that are read of it, and a list with one such."""
    blueprint, controls = archetype._blueprint, Controls(deep=True)
    for node in blueprint.by_id.values():
        controls.add_fields(node)

    def described(control: Control) -> ValueControl:
        return control.as_json(blueprint, starts_high=True)

    def stub(name: str, among: Controls, label: str) -> dict[str, Any]:
        members: dict[str, Any] = {"name": label}
        for control in among.values():
            match control.term:
                case Apply(".", (_, Const(member))) if control.name == f"{name}.{member}":
                    is_object = control.type is Type.OBJECT
                    members[member] = (
                        stub(control.name, among, member) if is_object else described(control)["value"]
                    )
        return members

    def element_of(name: str) -> dict[str, Any]:
        inside = Controls(deep=True)
        for node in blueprint.by_id.values():
            listed = term_of(node.for_each) if isinstance(node, Behavior) else None
            if getattr(listed, "name", getattr(listed, "operation", None)) == name:
                for each in descendants(node):
                    inside.add_fields(each)
        return stub("target", inside, "first")

    inputs: dict[str, ValueControl] = {}
    for name in (*blueprint.inputs, *blueprint.blackboard):
        each = inputs[name] = described(controls.get(name) or Control(name, Read(Source.INPUT, name)))
        if name in blueprint.inputs and not each["values"] and each["type"] in ("object", "list"):
            each["value"] = [element_of(name)] if each["type"] == "list" else stub(name, controls, name)
    for control in controls.values():
        term, text = control.term, control.name
        name = term.name if isinstance(term, Invoke) else getattr(term, "operation", "")
        if name == "." and text.startswith(GROUP_PREFIX) and text.count(".") == 1:
            inputs[text] = described(control)
            if control.type is Type.OBJECT:
                inputs[text]["value"] = stub(text, controls, text.removeprefix(GROUP_PREFIX))
        elif name in functions and name not in _ANSWERED and name not in inputs:
            each = inputs[name] = {**described(control), "name": name}
            if each["type"] == "float":
                each["value"] = each["min"] / 2 + each["max"] / 2
            elif each["type"] == "list":
                each["value"] = [element_of(name)]
            elif each["type"] == "object":
                each["value"] = stub(control.name, controls, name)
    return sorted(inputs.values(), key=lambda each: each["type"] in ("object", "list"))
