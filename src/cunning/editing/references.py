"""Keeps names pointing at the same things when those are renamed or moved."""

import contextlib
import functools
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..model.chart import look_up
from ..model.outline import endings
from .data import Address, EditError, is_within, name_in
from .draft import Draft
from .items import free_name
from .outline import Outline
from .parts import Instance, Link, Mention, Trail

_TEXT = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"{_TEXT}|\d[\w.]*|\.\s*\w+|(?P<name>\w+)(?P<call>\s*\()?")
_IS_IN = re.compile(rf"{_TEXT}|(?<![\w.])is_in\(\s*(?P<name>{_TEXT})\s*\)")
_DONE = "done.state."
WORDS = ("elapsed", "now", "dt", "target", "message", "group")

Moves = Mapping[Address, Address]
Counterparts = dict[Instance, Instance]


def moved(address: Address, moves: Moves) -> Address:
    for old, new in moves.items():
        if is_within(address, old):
            return new + address[len(old) :]
    return address


@contextlib.contextmanager
def updating_references(draft: Draft, moves: Moves) -> Iterator[None]:
    """After the block has moved states, histories or behaviors, point every name at its old target."""
    before = draft.outline
    yield
    after = draft.outline
    draft.moves += [move for move in moves.items() if move[0] != move[1] and move not in draft.moves]
    counterparts = match_instances(before.instances, after, moves)
    texts = _link_names(before.links, counterparts, moves)
    texts |= _queried_names(draft, before, counterparts)
    rewrite(draft, texts)


def rewrite(draft: Draft, texts: Mapping[Address, str]) -> None:
    """`texts` must include the unchanged ones, since one may share an anchor with one that changes."""
    draft.document.rewrite({at: text for at, text in texts.items() if draft.is_own(at)})
    for at, text in texts.items():
        if name_in(draft.get(at)) != text:
            draft.set(at, text)


def name_reaching(ends: list[tuple[list[Instance], Instance]], like: str = "") -> str:
    """Return one name that reaches each target from its scopes, if possible as long a path as `like`."""
    target = ends[0][1]
    names = sorted(target.names(), key=lambda name: name.count("/") != like.count("/"))
    for name in (like, *names):
        if all(look_up(name, scopes) is wanted for scopes, wanted in ends):
            return name
    if any([*wanted.outward()][-1] not in scopes for scopes, wanted in ends):
        raise EditError(f'A transition stays inside its own machine, so it could not reach "{target.name}".')
    if len(ends) > 1:
        raise EditError(
            f'A definition that is used in several places could not reach "{target.name}" from all.'
        )
    raise EditError(f'A nearer state of the same name would hide "{target.path}"; rename one of them first.')


def match_instances(instances: list[Instance], after: Outline, moves: Moves) -> Counterparts:
    """Return what each instance has become. Its trail changes if it moves into or out of a definition."""
    by_address = defaultdict[Address, dict[Trail, Instance]](dict)
    for instance in after.instances:
        by_address[instance.address][instance.trail] = instance
    return {
        instance: copies.get(tuple(moved(use, moves) for use in instance.trail))
        or next(iter(copies.values()))
        for instance in instances
        if (copies := by_address[moved(instance.address, moves)])
    }


def _link_names(links: list[Link], counterparts: Counterparts, moves: Moves) -> dict[Address, str]:
    ends = defaultdict[Address, list[tuple[list[Instance], Instance]]](list)
    names: dict[Address, str] = {}
    for link in links:
        if link.target in counterparts and link.owner in counterparts:
            at = moved(link.address, moves)
            ends[at].append((counterparts[link.owner].scopes(link.slot), counterparts[link.target]))
            names[at] = link.name
    return {at: name_reaching(ends[at], name) for at, name in names.items()}


def _queried_names(draft: Draft, before: Outline, counterparts: Counterparts) -> dict[Address, str]:
    """`is_in`, rules and `done.state` events name a state by the end of its path, in any machine."""
    after = draft.outline
    new_names = functools.partial(names_after, before, after, counterparts)

    def new_call(found: re.Match[str]) -> str:
        if found["name"] is None or (names := new_names(found["name"][1:-1])) == [found["name"][1:-1]]:
            return found[0]
        calls = [f"is_in({quoted(name, found['name'][0])})" for name in names]
        return calls[0] if len(calls) == 1 else f"({' or '.join(calls)})"

    texts = {at: _IS_IN.sub(new_call, draft.get(at)) for at in after.expressions}
    for at, name, _ in after.mentions["state"]:
        texts[at], *others = new_names(name)
        if others:
            texts[at] = name
            draft.notes.append(f'A rule names "{name}", which meant several states; check it.')
    for at, name, _ in after.mentions["message"]:
        if name.startswith(_DONE):
            texts[at] = message_after(before, counterparts, name)
    return texts


def names_after(before: Outline, after: Outline, counterparts: Counterparts, name: str) -> list[str]:
    """Return the names that together mean what the end of a path did."""
    wanted = [counterparts[instance] for instance in named_by(name, before) if instance in counterparts]
    return list(dict.fromkeys(_ending_for(instance, name, wanted, after) for instance in wanted)) or [name]


def message_after(before: Outline, counterparts: Counterparts, name: str) -> str:
    states = named_by(name.removeprefix(_DONE), before) if name.startswith(_DONE) else []
    renamed = {counterparts[instance].name for instance in states if instance in counterparts}
    return _DONE + renamed.pop() if len(renamed) == 1 else name


def named_by(name: str, outline: Outline) -> list[Instance]:
    return [
        instance
        for instance in outline.instances
        if instance.kind != "machine" and f"/{instance.path}".endswith(f"/{name}")
    ]


def queried_names(draft: Draft) -> set[str]:
    """Return the names in `is_in` and in rules."""
    calls = (found for at in draft.outline.expressions for found in _IS_IN.finditer(draft.get(at)))
    in_rules = {mention.name for mention in draft.outline.mentions["state"]}
    return in_rules | {found["name"][1:-1] for found in calls if found["name"]}


def _ending_for(instance: Instance, like: str, wanted: list[Instance], outline: Outline) -> str:
    names = sorted(
        endings(instance.path), key=lambda name: (name != like, name.count("/") != like.count("/"))
    )
    return next((name for name in names if set(named_by(name, outline)) <= set(wanted)), names[0])


def quoted(text: str, quote: str = '"') -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote


def rename_variable(draft: Draft, at: Address, name: str) -> None:
    """Rename an input or a blackboard entry."""
    old, outline = str(at[1]), draft.outline
    if not name.isidentifier() or keyword.iskeyword(name) or name.lower() in ("true", "false", "none"):
        raise EditError(
            f'Expressions could not name "{name}"; use letters, digits and "_", as in "is_alert".'
        )
    if free_name(draft, at[:1], name) != name:
        raise EditError(f'There is already an input or blackboard entry "{name}".')
    texts: dict[Address, str] = {}
    for where, hidden in outline.expressions.items():
        text = draft.get(where)
        texts[where] = text if old in hidden else _renamed(text, old, name)
        if (name in hidden and texts[where] != text) or (name in WORDS and name in names_in(text)):
            raise EditError(f'"{name}" already means something else in "{text}"; choose another name.')
    is_read = any(text != draft.get(where) for where, text in texts.items())
    rewrite(draft, texts)
    if at[0] == "blackboard":
        rename_mentions(draft, outline.mentions["entry"], old, name)
    elif is_read:
        draft.notes.append(f'The game must now supply "{name}" in place of "{old}".')
    draft.rename_key(at, name)


def rename_mentions(draft: Draft, mentions: set[Mention], old: str, name: str) -> None:
    rewrite(draft, {at: name if now == old else now for at, now, is_key in mentions if not is_key})
    # Innermost first, since a key is part of the addresses under it.
    for at, now, is_key in sorted(mentions, key=lambda each: (-len(each.address), str(each.address))):
        if is_key and now == old and old in draft.get(at[:-1]):
            if draft.is_own(at):
                draft.rename_key(at, name)
            else:
                draft.set(at[:-1], {name if key == old else key: v for key, v in draft.get(at[:-1]).items()})


def names_in(expression: str) -> set[str]:
    return {found["name"] for found in _TOKEN.finditer(expression) if found["name"] and not found["call"]}


def _renamed(expression: str, old: str, new: str) -> str:
    """This goes by tokens, so that an expression which is half typed is no obstacle."""
    return _TOKEN.sub(lambda found: new if found[0] == old else found[0], expression)
