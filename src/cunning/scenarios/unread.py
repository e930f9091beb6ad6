"""Finds what stories set and nothing can read. Such a story would not test what it seems to."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..expressions import Apply, Const, Invoke, Read, Source, Term, Type, did_you_mean
from ..expressions.suggestions import closest
from ..expressions.terms import walk
from ..model import Behavior, Machine, Node
from ..model.calls import Call
from ..model.definition import Identified, term_of
from ..model.leaves import GROUP_PREFIX, Broadcast
from ..model.outline import children_of, descendants
from ..model.tree import Claim, If
from ..runtime import Archetype
from .harness import token_in
from .story import SOLO, Cast, Expect, Set, Story, cast_of
from .stubbing import StubOptions, is_missing, with_stubs
from .stubs import is_called
from .things import label_of, resting_value, spelling_of

_GROUP = Read(Source.CONTEXT, "group")
_SPATIAL = {"distance_to", "distance_between", "path_length", "line_of_sight", "nearby"}
_NUMBER = re.compile(r"-?[\d.]+(e[-+]?\d+)?|-?inf|nan|true|false|none|")


class Reads:
    """All that one archetype can read."""

    def __init__(self, archetype: Archetype) -> None:
        blueprint, stubbed = archetype._blueprint, with_stubs(archetype, StubOptions())
        self.nodes = nodes = list(blueprint.by_id.values())
        wholes = [*stubbed.terms, *(term_of(rule.when) for rule in blueprint.rules)]
        terms = [term for whole in wholes for term in walk(whole)]
        self.names = {term.name for term in terms if isinstance(term, Read)}
        # An argument such as `into` names an entry.
        arguments = (each for node in nodes if isinstance(node, Call) for each in node.arguments.values())
        self.names |= {each for each in arguments if isinstance(each, str) and each in blueprint.blackboard}
        lookups = [t.operands for t in terms if isinstance(t, Apply) and t.operation in (".", "[]")]
        keys = [(owner, key.value) for owner, key, *_ in lookups if isinstance(key, Const)]
        self.attributes = {str(key) for owner, key in keys if owner != _GROUP}
        self.group_keys = [str(key) for owner, key in keys if owner == _GROUP]
        self.reads_any_group_key = terms.count(_GROUP) > len(self.group_keys)
        self.calls = [(c.name if isinstance(c, Invoke) else c.operation, c.operands) for c in stubbed.calls]
        self.tokens = [operands[0] for name, operands in self.calls if name == "is_free"]
        self.tokens += [t for n in nodes if isinstance(n, Claim) and not n.per_agent for t in _claimed_by(n)]
        if stubbed.functions & _SPATIAL or any(
            isinstance(n, Broadcast) and n.radius is not None for n in nodes
        ):
            self.attributes.add("position")
        self.values = [*stubbed.literals, *(term.value for term in terms if isinstance(term, Const))]
        self.values += [entry.default for entry in blueprint.blackboard.values()]
        self.values += [[resting_value(each), *each.values] for each in blueprint.inputs.values()]
        code = [term.function for term in terms if isinstance(term, Invoke)]
        code += [each for each in stubbed.literals if callable(each) and not isinstance(each, type)]
        self.runs_game_code = not all(map(is_missing, code))
        self.makes_text = any(isinstance(t, Apply) and t.type is Type.STR for t in terms)
        lists = (term_of(node.for_each) for node in nodes if isinstance(node, Behavior))
        self.makes_targets = not all(map(_is_passed_on, lists))


class Spelled(NamedTuple):
    """What the stories of a file and their assets spell out."""

    labels: set[str]
    words: set[str]
    """Those in the labels."""
    expected: set[str]
    """The entries that a story asks about."""


def unread_by_member(cast: Cast, stories: Sequence[Story]) -> "dict[str, Unread]":
    """`stories` are all those of a file, since they may share their settings and steps."""
    reads = {archetype: Reads(archetype) for archetype in {role.archetype for role in cast.values()}}
    values = list(_inside([stories, list(cast), *(each.values for each in reads.values())]))
    labels = {spelling_of(label_of(each)) for each in values if _is_data(each)}
    expected = {key for each in values if isinstance(each, Expect) for key in each.blackboard}
    spelled = Spelled(
        labels, {word for label in labels if "{" not in label for word in _words(label)}, expected
    )
    return {member: Unread(cast, member, reads, spelled) for member in cast}


def without_unread(archetype: Archetype, story: Story) -> Story:
    """Return a story that a tool has made, less the values that nothing in it can read."""
    unread = unread_by_member(cast_of(archetype), [story])[SOLO]

    def read(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if not unread.setting(name, [story])}

    steps = (Set(read(step.values)) if isinstance(step, Set) else step for step in story.steps)
    return dataclasses.replace(story, given=read(story.given), steps=[s for s in steps if s != Set({})])


class Unread:
    """Each method says why nothing can read a setting of one member's `stories`, or gives `None`."""

    def __init__(self, cast: Cast, member: str, reads: Mapping[Archetype, Reads], spelled: Spelled) -> None:
        self._cast, self._member = cast, member
        self._labels, self._known_words, self._expected = spelled
        self._archetype = cast[member].archetype
        self._own, self._all = reads[self._archetype], list(reads.values())
        self._group = {reads[role.archetype] for role in cast.values() if role.group == cast[member].group}
        self._attributes = {name for each in self._all for name in each.attributes}

    def setting(self, name: str, stories: Sequence[Story]) -> str | None:
        archetype = self._archetype
        if name.endswith(")") and name not in archetype.blackboard and not name.startswith(GROUP_PREFIX):
            return self._call(name, stories)
        if self._member and name == "name":
            return f'the "name" of a member of the cast is its key, "{self._member}"'
        if self._runs_game_code(stories) or name in self._expected:
            return None
        if name.startswith(GROUP_PREFIX):
            known = [GROUP_PREFIX + key for each in self._group for key in each.group_keys]
            is_read = name in known or any(each.reads_any_group_key for each in self._group)
            return None if is_read else f'nothing reads "{name}"{did_you_mean(name, known)}'
        is_declared = name in archetype.inputs or name in archetype.blackboard
        is_read_by_others = bool(self._member) and name in archetype.inputs and name in self._attributes
        if not is_declared or name in self._own.names or is_read_by_others:
            return None
        return f'nothing reads "{name}": {archetype.name} declares it, but uses it in no expression'

    def attribute(self, name: str, stories: Sequence[Story]) -> str | None:
        if name in self._archetype.inputs or (self._member and name == "name"):
            return self.setting(name, stories)
        if name in ("name", "id", *self._attributes) or self._runs_game_code(stories):
            return None
        known = [*self._archetype.inputs, *sorted(self._attributes)]
        hint = did_you_mean(name, known, 'the game\'s actions would, with "real_actions: true"')
        return f'nothing reads the agent\'s "{name}"{hint}'

    def duration(self, name: str, stories: Sequence[Story]) -> str | None:
        calls = [node for node in self._own.nodes if isinstance(node, Call) and is_called(node, name)]
        for story in stories:
            part = story.members.get(self._member, story)
            options = StubOptions(part.real_actions, tuple(part.stand_ins))
            is_stub = with_stubs(self._archetype, options).needs_stub
            hidden = {each.id for each in _never_waiting(self._own.nodes, is_stub)}
            if any(is_stub(call) and call.id not in hidden for call in calls):
                return None
        if any(story.real_actions for story in stories):
            return (
                f'nothing reads the duration of {name}, which is no waiting stub; list it under "stand_ins"'
            )
        return f"nothing reads the duration of {name}: it is only a step, or inside an action that is a stub"

    def stand_in(self, name: str, stories: Sequence[Story]) -> str | None:
        if any(story.real_actions for story in stories):
            return None
        return f'nothing reads the stand-in {name}: without "real_actions: true", every action is a stub'

    def token(self, label: str, stories: Sequence[Story]) -> str | None:
        terms = [term for each in self._all for term in each.tokens]
        return self._why_no_match(f'the token "{label}"', spelling_of(label), [(t,) for t in terms], stories)

    def value(self, value: Any, stories: Sequence[Story]) -> str | None:
        for thing in (each for each in _inside(value) if isinstance(each, dict)):
            if (
                self._member
                and isinstance(name := thing.get("name"), str)
                and name in self._cast
                and len(thing) > 1
            ):
                return f'{name} is in the cast, so write {{name: {name}}}, and give the rest under "agent"'
            is_placed = "position" in thing or "position" not in self._attributes
            for key in () if is_placed or self._runs_game_code(stories) else thing.keys() - self._attributes:
                if closest(key, ["position"], 0.8):
                    return f'nothing reads "{key}"; did you mean "position"?'
        return None

    def _call(self, name: str, stories: Sequence[Story]) -> str | None:
        if (token := token_in(name)) is not None:
            sites: list[Sequence[Term]] = [(term,) for each in self._all for term in each.tokens]
            return self._why_no_match(f'"{name}"', token, sites, stories)
        function, _, arguments = spelling_of(name).partition("[")
        sites = [operands for called, operands in self._own.calls if called == function]
        return self._why_no_match(f'"{name}"', arguments[:-1], sites, stories)

    def _why_no_match(
        self, subject: str, arguments: str, sites: Sequence[Sequence[Term]], stories: Sequence[Story]
    ) -> str | None:
        is_open = self._runs_game_code(stories)
        # A comma in a name cannot be told from one between arguments.
        has_comma = any("," in label and label[0] != "[" and label in arguments for label in self._labels)
        if any(has_comma or self._all_match(operands, arguments, is_open) for operands in sites):
            return None
        if subject.startswith("the token") and any(story.real_actions for story in stories):
            return None
        for word in _words(arguments):
            if word not in self._known_words and not _NUMBER.fullmatch(word):
                hint = did_you_mean(word, sorted(self._known_words), "name a thing as the story does")
                return f'nothing reads {subject}, since nothing is called "{word}"{hint}'
        shapes = dict.fromkeys(", ".join(map(_shape, operands)) for operands in sites)
        return f"nothing reads {subject}; the asset asks about {' or '.join(shapes) or 'nothing of the kind'}"

    def _all_match(self, terms: Sequence[Term], spelled: str, is_open: bool) -> bool:
        parts = _split(spelled)
        return len(parts) == len(terms) and all(
            self._matches(*pair, is_open) for pair in zip(terms, parts, strict=True)
        )

    def _matches(self, term: Term, spelled: str, is_open: bool) -> bool:
        """Tell whether a term may have a value that is spelled so."""
        if isinstance(term, Const):
            return spelling_of(label_of(term.value)) == spelled
        if isinstance(term, Apply) and term.operation in ("tuple", "list"):
            return spelled.startswith("[") and self._all_match(term.operands, spelled[1:-1], is_open)
        if term.type.is_number and not _NUMBER.fullmatch(spelled):
            return False
        if is_open or spelled in self._labels:
            return True
        makes_text = any(each.makes_text for each in self._all)
        if _is_passed_on(term) and not any(each.makes_targets for each in self._all):
            return False
        return makes_text or all(w in self._known_words or _NUMBER.fullmatch(w) for w in _words(spelled))

    def _runs_game_code(self, stories: Sequence[Story]) -> bool:
        """The game's code may read anything."""
        is_supplied = any(each.runs_game_code for each in self._all)
        return is_supplied or any(story.real_actions or story.setup for story in stories)


def _claimed_by(claim: Claim) -> Sequence[Term]:
    if claim.tokens is None:
        return [term_of(claim.token)]
    listed = term_of(claim.tokens)
    if isinstance(listed, Apply) and listed.operation in ("tuple", "list"):
        return listed.operands
    return [Apply("[]", (listed, Const(0)), Type.OBJECT)]


def _never_waiting(nodes: Iterable[Identified], is_stub: Any) -> Iterator[Identified]:
    """Yield the steps, which end at once, and the children of stubs, which never start."""
    for node in nodes:
        has_steps = isinstance(node, Machine | If) or not isinstance(node, Node)
        for trail, child in children_of(node):
            is_step = has_steps and isinstance(child, Node) and trail.partition(".")[0] != "do"
            if is_step or (isinstance(node, Call) and is_stub(node)):
                yield from descendants(child)


def _is_passed_on(term: Term) -> bool:
    """Tell whether its value can only be one that a story gave, or a part of one."""
    return all(
        isinstance(part, Const)
        or (isinstance(part, Read) and (part.source is Source.INPUT or part.name == "target"))
        or (isinstance(part, Apply) and part.operation in (".", "[]"))
        for part in walk(term)
    )


def _inside(value: Any) -> Iterator[Any]:
    """Yield a value and all that it holds, through stories and their steps too."""
    yield value
    if dataclasses.is_dataclass(value) and hasattr(value, "place"):
        value = [each for key, each in vars(value).items() if key != "place"]
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _inside(item)


def _is_data(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_data, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, str | int | float | None)


def _words(spelled: str) -> list[str]:
    return re.split(r"[][,]", spelled)


def _split(spelled: str) -> list[str]:
    """Split at the commas that are in no brackets."""
    parts, depth = [""], 0
    for letter in spelled:
        depth += (letter in "[{") - (letter in "]}")
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return parts if spelled else []


def _shape(term: Term) -> str:
    if isinstance(term, Apply) and term.operation in ("tuple", "list"):
        return f"[{', '.join(map(_shape, term.operands))}]"
    return label_of(term.value) if isinstance(term, Const) else f"<{getattr(term, 'name', '') or 'a value'}>"
