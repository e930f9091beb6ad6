"""Walks an asset's data by the model's declared fields, as the reader does, but past any fault."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..model import Behavior, Consideration, History, Machine, State, Transition, shapes
from ..model.calls import callee_of
from ..model.declarations import Input, Rule
from ..model.definition import BuiltIn, Field, fields_of, word_of
from ..model.leaves import Set
from ..model.reading import DEEPEST_NESTING, MOST_DEFINITIONS
from ..model.uses import ADDED_TO
from .data import Address, EditError, name_in
from .parts import Appearance, Instance, Link, Mention, Trail, WrittenPart

_KINDS = {Transition: "transition", Consideration: "consideration", Rule: "rule"}
_ANYTHING = shapes.Value()


class _Cursor(NamedTuple):
    """A value, and what surrounds it."""

    value: Any
    at: Address
    slot: str
    parent: Address | None = None
    arguments: "Mapping[str, _Cursor]" = {}
    trail: Trail = ()
    uses: tuple[str, ...] = ()
    instance: Instance | None = None
    path: str = ""
    is_running: bool = True

    def inside(self, step: str | int) -> "_Cursor":
        return self._replace(value=self.value[step], at=(*self.at, step))

    def entries(self) -> "Iterator[tuple[str, _Cursor]]":
        return ((key, self.inside(key)) for key in (self.value if isinstance(self.value, dict) else ()))

    def listed(self) -> "list[_Cursor]":
        if isinstance(self.value, list):
            return [self.inside(index) for index in range(len(self.value))]
        return [] if self.value is None else [self]

    def substituted(self, *, bare: bool = False) -> "_Cursor":
        here = self
        while isinstance(here.value, str) and (bare or here.value.startswith("=")):
            if (given := here.arguments.get(here.value.removeprefix("=").strip())) is None:
                break
            here = here._replace(value=given.value, at=given.at, arguments=given.arguments, uses=given.uses)
        return here


class Outline:
    def __init__(self, data: dict[str, Any], kinds: Mapping[str, object]) -> None:
        self.parts: dict[Address, WrittenPart] = {}
        self.instances: list[Instance] = []
        self.links: list[Link] = []
        self.expressions: dict[Address, set[str]] = defaultdict(set)
        """Each with the parameters that hide the asset's own names in it."""
        self.mentions: dict[str, set[Mention]] = defaultdict(set)
        """Of an "entry", a "definition", a "state" in a rule, or a "message"."""
        self._kinds = kinds
        self._steps = self._depth = 0
        top = _Cursor(data, (), "")
        sections = {key: here._replace(slot=key) for key, here in top.entries()}
        self._defined = dict(sections["define"].entries()) if "define" in sections else {}
        self._walk(sections)
        for link in self.links:
            targets = self.parts[link.holder].targets
            if (target := link.target) is not None and target.address not in targets:
                targets.append(target.address)

    def instances_at(self, at: Address) -> list[Instance]:
        """A machine is found by its node's address, or by that of its arguments."""
        return [
            s for s in self.instances if s.address == at or (s.kind == "machine" and s.address[:-1] == at)
        ]

    def _walk(self, sections: dict[str, _Cursor]) -> None:
        for word, kind in (("inputs", "input"), ("blackboard", "entry")):
            for name, here in sections[word].entries() if word in sections else ():
                self._part(here, kind, name)
                if kind == "input":
                    self._fields(fields_of(Input), list(here.entries()))
        for word, shape in (("root", shapes.Child()), ("rules", shapes.Many(shapes.Part(Rule)))):
            if word in sections:
                self._read(shape, sections[word])
        # Those that use others come first, so that the others are known by how they are used.
        used = repr([here.value for here in self._defined.values()])
        for name, here in sorted(self._defined.items(), key=lambda pair: repr(pair[0]) in used):
            if here.at not in self.parts:
                self._unused(name, here._replace(is_running=False, uses=(name,), arguments=_defaults(here)))

    def _unused(self, name: str, here: _Cursor) -> None:
        """With no `use` to tell what a definition is, its keys do."""
        keys = here.value.keys() - {"parameters", "name", "use"} if isinstance(here.value, dict) else {""}
        known = {"to", "value", *fields_of(State), *fields_of(Behavior)}
        if len(keys) == 1 and not keys <= known:
            self._node(here)
            return
        kinds = (State, Behavior, Transition, Consideration)
        kind = max(kinds, key=lambda each: len(keys & fields_of(each).keys()))
        if kind in _KINDS:
            self._read(shapes.Part(kind), here)
        else:
            self._named(
                kind, name, here._replace(instance=self._instance("machine", "", here._replace(at=())))
            )

    def _read(self, shape: shapes.Shape, here: _Cursor) -> None:
        self._steps += 1
        if self._steps > 10 * MOST_DEFINITIONS or self._depth > 2 * DEEPEST_NESTING:
            raise EditError('With every "use" expanded, this is too large or too deep to edit.')
        self._depth += 1
        here = here.substituted(bare=isinstance(shape, shapes.Expression))
        match shape:
            case shapes.Child():
                self._node(here)
            case shapes.Many():
                for item in here.listed():
                    self._read(shape.item, item)
            case shapes.Named():
                for name, item in here.entries():
                    self._named(shape.definition(), name, item)
            case shapes.Part():
                self._definition(shape.definition, here)
            case shapes.OneOf():
                for word, arguments in self._expanded(here, "curve", "")[0]:
                    if word in shape.kinds:
                        self._arguments(fields_of(shape.kinds[word]), arguments, here.at)
            case shapes.Expression() if isinstance(here.value, str):
                self.expressions[here.at] |= here.arguments.keys()
            case shapes.Key() if key := name_in(here.value):
                self.mentions["entry"].add(Mention(here.at, key))
            case shapes.Assignments():
                for name, item in here.entries():
                    self.mentions["entry"].add(Mention(item.at, name, is_key=True))
                    self._read(_ANYTHING, item)
            case shapes.Value() | shapes.Expression():
                self._marked(here)
        self._depth -= 1

    def _marked(self, here: _Cursor) -> None:
        if isinstance(here.value, str) and here.value.startswith("="):
            self.expressions[here.at] |= here.arguments.keys()
        for item in here.listed() if isinstance(here.value, list) else dict(here.entries()).values():
            self._marked(item)

    def _part(self, here: _Cursor, kind: str, name: str) -> WrittenPart:
        is_defined = len(here.at) == 2 and here.at[0] == "define"
        parent, slot = (None, "define") if is_defined else (here.parent, here.slot)
        new = WrittenPart(here.at, kind, name, parent, slot, parameters=tuple(here.arguments))
        return self.parts.setdefault(here.at, new)

    def _expanded(
        self, here: _Cursor, kind: str, name: str
    ) -> tuple[list[tuple[str, _Cursor]], list[_Cursor]]:
        """Follow `use`. Return the keys that hold in the end, and each body on the way there."""
        bodies, keys = [here], dict[str, list[_Cursor]]()
        while True:
            part = self._part(here, kind, name) if kind else None
            for key, item in here._replace(parent=here.at if kind else here.parent).entries():
                if key not in ("use", "parameters") and (key not in keys or key in ADDED_TO):
                    keys.setdefault(key, []).insert(0, item)
            used = self._used(here) if isinstance(here.value, dict) and "use" in here.value else None
            if part is not None and used is not None:
                part.use, name = used, used if kind in ("state", "behavior") else ""
            if used is None or used not in self._defined or used in here.uses:
                return [(key, item) for key, items in keys.items() for item in items], bodies
            here = self._body(here, used)
            bodies.append(here)

    def _used(self, here: _Cursor) -> str | None:
        written = here.inside("use").substituted()
        has_arguments = isinstance(written.value, dict) and len(written.value) == 1
        name = next(iter(written.value)) if has_arguments else name_in(written.value)
        if name is not None:
            at = (*written.at, name) if has_arguments else written.at
            self.mentions["definition"].add(Mention(at, name, has_arguments))
        return name

    def _body(self, use: _Cursor, name: str) -> _Cursor:
        body, written = self._defined[name], use.inside("use").substituted()
        given = dict(written.inside(name).entries()) if isinstance(written.value, dict) else {}
        for argument in (*given.values(), *_defaults(body).values()):
            self._marked(argument)
        arguments, trail = _defaults(body) | given, (*use.trail, use.at)
        return use._replace(
            value=body.value, at=body.at, arguments=arguments, trail=trail, uses=(*use.uses, name)
        )

    def _node(self, here: _Cursor) -> None:
        if here.value is None:
            return
        keys, bodies = self._expanded(here, "node", "")
        body = bodies[-1]
        keys = [(key, item) for key, item in keys if key != "name"] or keys
        word, arguments = keys[0] if keys else (name_in(body.value) or "", None)
        for each in bodies:
            part = self.parts[each.at]
            part.name = (
                "use" if part.use is not None else "sequence" if isinstance(each.value, list) else word
            )
            if here.is_running:
                has_word = arguments is not None and not isinstance(body.value, list)
                at = arguments.at if arguments is not None and has_word else body.at
                part.appearances.append(Appearance(here.path, at, is_key=has_word))
        if isinstance(body.value, list):
            self._read(shapes.Many(shapes.Child()), body._replace(parent=body.at, slot="do"))
        elif arguments is not None:
            kind = self._kinds.get(word)
            if kind is Machine:
                arguments = arguments._replace(
                    instance=self._instance("machine", "", arguments._replace(instance=None))
                )
            if kind is Set:
                self._read(shapes.Assignments(), arguments)
            elif isinstance(kind, type) and issubclass(kind, BuiltIn):
                self._arguments(fields_of(kind), arguments, body.at)
            else:
                self._arguments(callee.fields if (callee := callee_of(kind)) else {}, arguments, body.at)

    def _arguments(self, fields: Mapping[str, Field], here: _Cursor, parent: Address) -> None:
        here, first = here.substituted(), next(iter(fields.values()), None)
        is_by_key = isinstance(here.value, dict)
        if is_by_key and first is not None and isinstance(first.shape, shapes.Child) and len(here.value) == 1:
            is_by_key = bool(here.value.keys() & fields)
        given = list(here.entries()) if is_by_key else [(first.word if first else "", here)]
        self._fields(fields, [(key, item._replace(parent=parent)) for key, item in given])

    def _fields(self, fields: Mapping[str, Field], given: list[tuple[str, _Cursor]]) -> None:
        for key, here in given:
            self._read(fields[key].shape if key in fields else _ANYTHING, here._replace(slot=key))

    def _definition(self, kind: type, here: _Cursor) -> None:
        fields = fields_of(kind)
        name = name_in(here.value.get("name")) if isinstance(here.value, dict) else None
        keys, bodies = self._expanded(here, _KINDS.get(kind, ""), name or "")
        body = bodies[-1]
        if not isinstance(body.value, dict):
            positional = [word for word, declared in fields.items() if declared.positional]
            keys = [*zip(positional, body._replace(parent=body.at).listed(), strict=False), *keys]
        if kind in _KINDS and here.is_running:
            for each in bodies:
                self.parts[each.at].appearances.append(Appearance(here.path, body.at, is_key=False))
        for key, item in keys:
            if kind is Transition and key == "to" and here.instance is not None:
                self._link(item, here.instance, here.slot, here.at)
            elif kind is Rule and key in ("from", "reaches", "never"):
                self._mention("state", item)
            elif key == "on":
                self._mention("message", item)
        self._fields(fields, keys)

    def _named(self, kind: type, name: str, here: _Cursor) -> None:
        path = f"{here.path}/{name}" if here.path else name
        here = here._replace(path=path)
        instance = self._instance(
            word_of(kind), name, here._replace(instance=None) if kind is Behavior else here
        )
        keys, bodies = self._expanded(here._replace(instance=instance), instance.kind, name)
        for each in bodies if here.is_running else ():
            self.parts[each.at].appearances.append(Appearance(path, here.at, is_key=True))
        for key, item in keys:
            if kind is History and key == "to":
                self._link(item, instance, "histories", here.at)
        self._fields(fields_of(kind), keys)

    def _instance(self, kind: str, name: str, here: _Cursor) -> Instance:
        instance = Instance(kind, name, here.at, here.trail, here.path, here.instance, here.is_running)
        if here.instance is not None:
            here.instance.by_name.setdefault(name, instance)
        self.instances.append(instance)
        return instance

    def _link(self, to: _Cursor, owner: Instance, slot: str, holder: Address) -> None:
        for here in _names(to):
            self.links.append(Link(here.at, here.trail, name_in(here.value) or "", owner, slot, holder))

    def _mention(self, kind: str, names: _Cursor) -> None:
        self.mentions[kind] |= {Mention(here.at, name_in(here.value) or "") for here in _names(names)}


def _names(here: _Cursor) -> list[_Cursor]:
    listed = (item.substituted() for item in here.substituted().listed())
    return [item for item in listed if name_in(item.value)]


def _defaults(body: _Cursor) -> dict[str, _Cursor]:
    has_parameters = isinstance(body.value, dict) and "parameters" in body.value
    return dict(body._replace(arguments={}).inside("parameters").entries()) if has_parameters else {}
