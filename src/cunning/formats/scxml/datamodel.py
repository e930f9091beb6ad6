"""A chart's data as blackboard entries, and its expressions as native ones."""

import json
import keyword
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...expressions import did_you_mean
from ...expressions.parser import ExpressionError
from ...model.faults import Faults
from ...model.located import LocatedMapping, Placed, mapping
from .ecmascript import CONSTANTS, NAME, UNSUPPORTED_NAMES, names_in, translate
from .elements import Element
from .values import Kind, Value, as_test, call, constant, joined

SESSION = "_sessionid"
_NEW_SESSION = "=text(floor(random(0, 2 ** 53)))"
_SYSTEM_NAMES = {*CONSTANTS, *UNSUPPORTED_NAMES, "Math", "In", "typeof", "_name", SESSION}
_TYPES = {Kind.NUMERIC: "float", Kind.TEXT: "str", Kind.BOOLEAN: "bool"}
_ECMASCRIPT = ("", "ecmascript", "javascript", "js")
# What means the same in the language of any data model.
_PLAIN_TEXT = r"""'[^'"\\$#]*'|"[^'"\\$#]*\""""
_PLAIN_VALUE = re.compile(rf"{_PLAIN_TEXT}|-?(0|[1-9][0-9]{{0,14}})(\.[0-9]+)?|true|false")
_PLAIN_CONDITION = re.compile(rf"(In\s*\(\s*({_PLAIN_TEXT})\s*\)|true|false|&&|\|\||[!()\s])+")
_FAULTY = constant(None)
MOST_TYPING_ROUNDS = 8
MOST_TRANSLATED = 2_000_000


def written(value: Value) -> Any:
    """Return a value as an asset has it: literal, or else after `=`."""
    if value.is_literal and not (isinstance(value.literal, str) and value.literal.startswith("=")):
        return value.literal
    return f"={value.source}"


def draws(element: Element) -> bool:
    """Tell whether a `cond` calls `Math.random()`, which no native guard may do."""
    return {"Math", "random"} <= names_in(element.get("cond"))


class DataModel:
    def __init__(self, root: Element, states: Mapping[str, Element], faults: Faults) -> None:
        self.faults = faults
        self.states = states
        self.language = root.get("datamodel").lower()
        self.is_null = self.language == "null"
        self.names = {
            "_name": constant(root.get("name") or None, Kind.UNDEFINED),
            SESSION: Value(SESSION, Kind.TEXT),
        }
        self.declared: dict[str, Element] = {}
        self._root = root
        self._translated = 0
        self._check_model(root)
        elements = list(root.descendants("data"))
        self._keys = {element.get("id") for element in elements}
        for element in elements:
            self._declare(element)
        self.outcome = self._key_for("$outcome")
        """The blackboard key for the outcome of an `<if>` that draws."""
        self._find_kinds([*self.declared.values(), *root.descendants("assign")])

    def _check_model(self, root: Element) -> None:
        # Binding tells when the data of a state is set, so it matters only if a state has some.
        has_state_data = any(
            model.children and model.parent is not root for model in root.descendants("datamodel")
        )
        if root.get("binding") not in ("", "early") and has_state_data:
            self.faults.add(root.place, f'binding="{root.get("binding")}" is not supported; only early is')
        for element in root.descendants("data", "assign") if self.is_null else ():
            self.faults.add(element.place, f'<{element.tag}> needs datamodel="ecmascript", not "null"')

    def _declare(self, element: Element) -> None:
        name = element.get("id")
        if not NAME.fullmatch(name) or name in _SYSTEM_NAMES:
            self.faults.add(element.place, f'<data> needs an id that can name a variable, not "{name}"')
        elif name in self.declared:
            line = self.declared[name].place.line
            self.faults.add(element.place, f'there is already data "{name}", on line {line}')
        else:
            self.declared[name] = element
            self.names[name] = Value(self._key_for(name), Kind.NOTHING)

    def _key_for(self, name: str) -> str:
        """A name that native expressions cannot use, or use for something else, gains a `_`."""
        key = "".join(c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
        key = key if key.isidentifier() else f"_{key}"
        while keyword.iskeyword(key) or key == "none" or (key != name and key in self._keys):
            key += "_"
        self._keys.add(key)
        return key

    def _find_kinds(self, writers: list[Element]) -> None:
        """Widen what each variable may hold, until every `<data>` and `<assign>` fits."""
        readers: dict[str, list[Element]] = defaultdict(list)
        for element in writers:
            for name in names_in(element.get("expr")):
                readers[name].append(element)
        pending, waiting = deque(writers), set(writers)
        rounds: dict[Element, int] = defaultdict(int)
        while pending:
            element = pending.popleft()
            waiting.remove(element)
            rounds[element] += 1
            name = element.get("id") or element.get("location")
            if name not in self.declared or rounds[element] > MOST_TYPING_ROUNDS:
                continue
            kinds = self._kinds_written_by(element)
            if rounds[element] == MOST_TYPING_ROUNDS:
                kinds = Kind.ANY_GIVEN | Kind.NONE
            if kinds not in self.names[name].kinds:
                self.names[name] = replace(self.names[name], kinds=self.names[name].kinds | kinds)
                stale = [reader for reader in readers[name] if reader not in waiting]
                pending += stale
                waiting.update(stale)

    def _kinds_written_by(self, element: Element) -> Kind:
        try:
            value = self._content(element)
        except ExpressionError:
            # It is reported when it is translated for good.
            return Kind.ANY_GIVEN
        is_untyped = element.tag == "data" and value.is_always(Kind.NONE)
        return value.kinds | Kind.ANY_GIVEN if is_untyped else value.kinds

    def declarations(self) -> tuple[LocatedMapping, list[Placed]]:
        """Return the blackboard, and the steps that work out the data that is not literal."""
        blackboard, steps, unset = LocatedMapping(), [], set(self.declared)
        if self._reads_session():
            place = self._root.place
            blackboard.put(SESSION, "", place, place)
            steps.append((mapping(place, {"set": mapping(place, {SESSION: _NEW_SESSION})}), place))
        if any(map(draws, self._root.descendants("if", "elseif"))):
            blackboard.put(self.outcome, False, self._root.place, self._root.place)
        for name, element in self.declared.items():
            for early in sorted(names_in(element.get("expr")) & unset):
                self.faults.add(element.place, f'this reads "{early}" before its own <data> has set it')
            unset.remove(name)
            value, variable, place = self.value_in(element), self.names[name], element.place
            kind = next((word for kinds, word in _TYPES.items() if variable.is_always(kinds)), "object")
            entry: Any = value.literal
            if not value.is_literal:
                entry = mapping(place, {"type": kind})
                assignment = mapping(place, {variable.source: written(value)})
                steps.append((mapping(place, {"set": assignment}), place))
            elif kind == "object" and entry is not None:
                entry = mapping(place, {"default": entry, "type": kind})
            blackboard.put(variable.source, entry, place, place)
        return blackboard, steps

    def _reads_session(self) -> bool:
        elements = self._root.descendants("data", "assign", "log", "transition", "if", "elseif")
        sources = (element.get("expr") or element.get("cond") for element in elements)
        return any(SESSION in source and SESSION in names_in(source) for source in sources)

    def location(self, element: Element) -> str | None:
        """Return the blackboard key that an `<assign>` writes."""
        name = element.get("location")
        if name in self.declared:
            return self.names[name].source
        if NAME.fullmatch(name) and name not in _SYSTEM_NAMES:
            hint = did_you_mean(name, self.declared, "declare it with <data>")
            self.faults.add(element.place, f'there is no data "{name}"{hint}')
        else:
            self.faults.add(element.place, f'location="{name}" is not supported; give the id of a <data>')
        return None

    def value_in(self, element: Element) -> Value:
        """Return what a `<data>` or an `<assign>` writes."""
        try:
            return self._content(element)
        except ExpressionError as error:
            return self._fault(element, "expr", error)

    def expression(self, element: Element, attribute: str, *, label: str | None = None) -> Value:
        """Return an attribute's expression or, given a `label`, text that joins the two."""
        try:
            value = self._translate(element.get(attribute))
            return value if label is None else joined(*([constant(label)] if label else []), value)
        except ExpressionError as error:
            return self._fault(element, attribute, error)

    def guard(self, element: Element) -> str:
        source = element.get("cond")
        # The null data model may leave the quotes out.
        if self.is_null and (bare := re.fullmatch(r"In\(\s*([^\s'\"()]+)\s*\)", source)):
            return self._is_in(constant(bare[1])).source
        try:
            return as_test(self._translate(source, _PLAIN_CONDITION)).source
        except ExpressionError as error:
            return self._fault(element, "cond", error).source

    def _check_language(self, source: str, plain: re.Pattern[str]) -> None:
        if self.language not in (*_ECMASCRIPT, "null") and not plain.fullmatch(source):
            raise ExpressionError(
                f'the data model "{self._root.get("datamodel")}" is not supported, and this depends on it; '
                'write the chart for datamodel="ecmascript"'
            )

    def _translate(self, source: str, plain: re.Pattern[str] = _PLAIN_VALUE) -> Value:
        self._check_language(source, plain)
        value = translate(source, self.names, self._is_in)
        self._translated += len(value.source)
        if self._translated > MOST_TRANSLATED:
            sentence = f"this chart's expressions grow past the limit of {MOST_TRANSLATED:,} characters"
            raise self.faults.refusal(self._root.place, sentence)
        return value

    def _content(self, element: Element) -> Value:
        text = "".join(element.text).strip()
        if element.get("expr"):
            if text:
                raise ExpressionError('it has both "expr" and content; keep one')
            return self._translate(element.get("expr"))
        if not text:
            return CONSTANTS["undefined"]
        self._check_language(text, _PLAIN_VALUE)
        if text[0] in "[{":
            raise ExpressionError("an array or an object is not supported")
        try:
            return constant(json.loads(text, parse_int=lambda n: int(n) if len(n) < 16 else float(n)))
        except json.JSONDecodeError:
            return constant(" ".join(text.split()))

    def _is_in(self, state: Value) -> Value:
        name = joined(state)
        named = self.states.get(str(name.literal)) if name.is_literal else None
        return constant(False) if named and named.tag == "history" else call("is_in", Kind.BOOLEAN, name)

    def _fault(self, element: Element, attribute: str, error: ExpressionError) -> Value:
        source = element.get(attribute)
        where = f'{attribute}="{source[:60]}{"..." * (len(source) > 60)}"' if source else f"<{element.tag}>"
        self.faults.add(element.place, f"in {where}: {error}")
        return _FAULTY
