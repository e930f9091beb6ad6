"""Turns declared fields into JSON Schema, as `model/reader.py` turns them into checks."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..model import Claim, Set
from ..model.calls import Callee, callee_of
from ..model.declarations import Variable
from ..model.definition import BuiltIn, Field, fields_of
from ..model.ignoring import CODES, IGNORE_HELP
from ..model.shapes import Assignments, Child, Expression, Key, Many, Name, Named, OneOf, Part, Shape, Value
from .schema_forms import Json, choices_of, control_of, default_of, is_ignore, is_three_way, layout_of
from .schema_help import description_of, field_description
from .schema_values import (
    MARKED,
    NAME,
    NOTHING,
    TYPE_NAMES,
    WRITTEN_NAME,
    any_of,
    expression_schema,
    value_schema,
)

_NODE_NAME = Field("name", Name(), False)
_TYPE = Value(dynamic=False, choices=TYPE_NAMES)
_USE: Json = {
    "description": "Inserts something from `define`: `Name`, or `{Name: arguments}`.",
    "type": ["string", "number", "object"],
    "minProperties": 1,
    "maxProperties": 1,
    "additionalProperties": {"type": ["object", "null"]},
}
_PARAMETERS: Json = {
    "description": "In `define`: the arguments that a `use` may give, with their defaults.",
    "type": ["object", "null"],
}
_REMOVE: Json = {"description": "In a variant: takes this out of the base.", "const": True}
REMOVAL: Json = {"type": "object", "properties": {"remove": _REMOVE}, "required": ["remove"]}


class Shapes:
    """Gathers the `definitions` of one schema.

    What is `partial` stands in `define` or in a variant. There a key may be left to the `use` or the base,
    and any value may be a parameter's `=name` or a removal.
    """

    def __init__(
        self, kinds: Mapping[str, object], functions: Collection[str] | None, *, is_open: bool, partial: bool
    ) -> None:
        self.kinds = kinds
        self.functions = functions
        """`None` if they are unknown, so that any name may be one."""
        self.is_open = is_open
        """Whether an unknown word may be an action."""
        self.partial = partial
        self.definitions: dict[str, Json] = {}

    def of(self, shape: Shape) -> Json:
        match shape:
            case Value():
                return value_schema(shape)
            case Expression():
                return expression_schema(shape)
            case Name() | Key():
                return WRITTEN_NAME
            case Assignments():
                return {"type": "object", "minProperties": 1}
            case Child() | Many(item=Child()):
                return self._defined("Node", self._node)
            case Many():
                item = self.of(shape.item)
                lone = [option for option in item.get("anyOf", [item]) if option.get("type") != "array"]
                return any_of({"type": "array", "items": self.or_partial(item)}, *lone)
            case Part():
                return self._part(shape)
            case Named():
                return self.by_name(any_of(self.mapping(shape.definition(), is_named=True), NOTHING))
            case OneOf():
                return self._one_of(shape)
        return {}

    def or_partial(self, schema: Json) -> Json:
        if not self.partial:
            return schema
        return any_of(schema, self._defined("Other", lambda: any_of(MARKED, REMOVAL)))

    def by_name(self, body: Json) -> Json:
        return {"type": "object", "additionalProperties": self.or_partial(body)}

    def mapping(self, kind: type, *, is_named: bool = False) -> Json:
        """Refer to a definition that is no node, written key by key."""

        def build() -> Json:
            fields = {
                word: field for word, field in fields_of(kind).items() if not is_named or word != "name"
            }
            schema = self._arguments(kind, fields)
            schema["properties"] |= {"use": _USE} | self._partial_keys()
            if is_named:
                schema["properties"]["name"] = {
                    "doNotSuggest": True,
                    "description": "Ignored: its key names it.",
                }
            if required := schema.pop("required", None):
                schema |= {"if": {"required": ["use"]}, "else": {"required": required}}
            return {"description": description_of(kind)} | schema

        return self._defined(kind.__name__, build)

    def _defined(self, name: str, build: Callable[[], Json]) -> Json:
        key = f"Partial{name}" if self.partial else name
        if key not in self.definitions:
            # Entered before it is built, because a state holds states.
            self.definitions[key] = {}
            self.definitions[key] = build()
        return {"$ref": f"#/definitions/{key}"}

    def _partial_keys(self) -> Json:
        return {"parameters": _PARAMETERS, "remove": _REMOVE} if self.partial else {}

    def _arguments(self, owner: Any, fields: Mapping[str, Field]) -> Json:
        """The mapping of a definition's keys or, if `owner` is a `Callee`, of an action's arguments."""
        is_action = isinstance(owner, Callee)
        code = owner.code if is_action else owner
        defaults = _defaults(code) if is_action else {word: field.default for word, field in fields.items()}
        properties = {}
        for word, field in fields.items():
            shape = _TYPE if word == "type" and not is_action and issubclass(owner, Variable) else field.shape
            may_be_empty = not field.required and not isinstance(shape, Value if is_action else Expression)
            schema = self._reasons() if is_ignore(shape, word) else self.of(shape)
            schema = self.or_partial(any_of(schema, NOTHING) if may_be_empty else schema)
            help_text = field_description(BuiltIn if field is _NODE_NAME else code, field.name)
            help_text = IGNORE_HELP if is_ignore(shape, word) else help_text
            default = None if is_three_way(code, word) else defaults.get(word)
            notes = ({"description": help_text} if help_text else {}) | default_of(default)
            properties[word] = notes | schema | self._form(control_of(shape, code, word))
        required = [word for word, field in fields.items() if field.required]
        takes_any = is_action and owner.takes_any
        whole = {"type": "object", "properties": properties, "additionalProperties": takes_any}
        if required and not self.partial:
            whole["required"] = required
        return whole | self._form(layout_of(code, fields))

    def _reasons(self) -> Json:
        reason = {"description": "Why this finding is intended."} | self.or_partial({"type": "string"})
        codes = {"type": "object", "properties": dict.fromkeys(CODES, reason), "additionalProperties": False}
        return self._defined("Reasons", lambda: codes)

    def _form(self, note: Json) -> Json:
        return {} if self.partial else {"x-form": note}

    def _part(self, shape: Part) -> Json:
        options = [self.mapping(shape.definition), *([{"enum": list(shape.words)}] if shape.words else [])]
        fields = [field for field in fields_of(shape.definition).values() if field.positional]
        if fields and not any(field.required for field in fields[1:]):
            first = fields[0].shape
            options.append(self.of(first.item if isinstance(first, Many) else first))
        if len(fields) > 1:
            items = [self.or_partial(any_of(self.of(f.shape), *[NOTHING] * (not f.required))) for f in fields]
            options.append({"type": "array", "items": items, "minItems": 2, "maxItems": len(fields)})
        return any_of(*options)

    def _kind(self, kind: object) -> Json:
        """What follows a node's or a curve's word: its arguments by key, or just the first of them."""
        owner, fields, description = _described(kind)
        if kind is Set:
            whole = self._form({"whole": control_of(Assignments())})
            return {"description": description} | self.of(Assignments()) | whole
        is_action = isinstance(owner, Callee)
        takes_any = is_action and owner.takes_any
        first = next(iter(fields.values()), None)
        is_nameless = is_action and "name" not in fields and not takes_any
        schema = self._arguments(owner, {**fields, "name": _NODE_NAME} if is_nameless else fields)
        schema = {"description": description} | schema
        if not self.partial:
            waits = owner.waits if isinstance(owner, Callee) else getattr(owner, "_waits", False)
            schema["x-form"] |= {"first": first and first.word, "waits": waits}
        # A node's `name` may also stand beside its word.
        required = [word for word in schema.pop("required", ()) if word != "name"]
        by_key: Json = {"required": required} if required else {}
        if kind is Claim and required:
            return schema | by_key | {"anyOf": [{"required": ["token"]}, {"required": ["tokens"]}]}
        short = [] if required else [NOTHING]
        if first is None:
            short += [{}] if takes_any else []
        elif set(required) <= {first.word}:
            short.append(self.or_partial(self.of(first.shape)))
            if isinstance(first.shape, Value) and (choices := choices_of(first.shape)):
                schema["examples"] = choices
        if not short:
            return schema | by_key
        is_by_key: Json = {"type": schema.pop("type")}
        if first is None or not isinstance(first.shape, Child):
            return schema | by_key | {"if": is_by_key, "else": any_of(*short)}
        # A mapping with one key that is not among the fields is the child itself.
        is_by_key["anyOf"] = [
            {"maxProperties": 0},
            {"minProperties": 2},
            *({"required": [w]} for w in fields),
        ]
        if not schema.pop("additionalProperties"):
            by_key["propertyNames"] = {"enum": list(schema["properties"])}
        return schema | {"if": is_by_key, "then": by_key, "else": any_of(*short)}

    def _choice(
        self, kinds: Mapping[str, object], beside: Json, *, is_open: bool, others: Json
    ) -> list[Json]:
        """`{word: arguments}`, or the word alone unless it needs arguments."""
        beside = beside | self._partial_keys()
        mapping = {
            "type": "object",
            "properties": {"use": _USE} | beside | {word: self._kind(kind) for word, kind in kinds.items()},
            "additionalProperties": is_open and others,
            "minProperties": 0 if self.partial else 1,
        }
        options = [mapping | _at_most(1, list(beside))]
        for word, kind in kinds.items():
            _, fields, description = _described(kind)
            if self.partial or not any(field.required for field in fields.values()):
                options.append({"type": "string", "const": word, "description": description})
        if is_open:
            options.append({"type": "string"} | ({"not": {"enum": list(kinds)}} if kinds else {}))
        return options

    def _node(self) -> Json:
        name = {"name": {"description": field_description(BuiltIn, "name")} | any_of(NAME, NOTHING)}
        options = self._choice(self.kinds, name, is_open=self.is_open, others={})
        return any_of(*options, {"type": "array", "items": self.or_partial(self.of(Child()))})

    def _one_of(self, shape: OneOf) -> Json:
        def build() -> Json:
            options = self._choice(shape.kinds, {}, is_open=self.functions is None, others=NOTHING)
            return any_of(*options, *({"const": name} for name in self.functions or ()))

        return self._defined(shape.noun.title(), build)


def _described(kind: Any) -> tuple[Any, Mapping[str, Field], str]:
    """Return what declares a kind's fields, those fields, and its help."""
    if callee := callee_of(kind):
        return callee, callee.fields, description_of(callee.code)
    return kind, fields_of(kind), description_of(kind)


def _at_most(count: int, extras: list[str]) -> Json:
    """Allow so many keys, and one more for each of the `extras` that is there."""
    if not extras:
        return {"maxProperties": count}
    return {
        "if": {"required": extras[:1]},
        "then": _at_most(count + 1, extras[1:]),
        "else": _at_most(count, extras[1:]),
    }


def _defaults(code: Any) -> dict[str, Any]:
    takes_arguments = code.__init__ if isinstance(code, type) else code  # type: ignore[misc]
    return {name: each.default for name, each in inspect.signature(takes_arguments).parameters.items()}
