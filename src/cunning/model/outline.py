"""Walks an archetype's nodes, states and behaviors, and gives each its id and path."""

from collections.abc import Iterator
from typing import Any

from .calls import Call
from .definition import BuiltIn, Identified, Node, assign, fields_of, word_of
from .faults import Faults
from .machine import Transition
from .tree import Sequence
from .utility import Behavior

LONGEST_ID = 2_000
"""Each id holds the names around it, so a long name would be copied for every node inside."""


def arguments_of(definition: Any) -> dict[str, Any]:
    """Return the values of a definition's fields, or a call's arguments, by their keys in an asset."""
    if isinstance(definition, Call):
        return dict(definition.arguments)
    fields = fields_of(type(definition))
    return {word: getattr(definition, declared.name) for word, declared in fields.items()}


def given_arguments(definition: Any) -> dict[str, Any]:
    """Return those of `arguments_of` that differ from their defaults."""
    fields = {} if isinstance(definition, Call) else fields_of(type(definition))
    return {w: v for w, v in arguments_of(definition).items() if w not in fields or v != fields[w].default}


def kind_of(definition: Identified) -> str:
    """Return the word that an asset uses for a node, or `state`, `history` or `behavior`."""
    return definition.word if isinstance(definition, Call) else word_of(type(definition))


def children_of(definition: Any) -> Iterator[tuple[str, Identified]]:
    """Yield the nodes, states and behaviors directly inside a definition, each with its trail of keys."""
    for word, value in arguments_of(definition).items():
        if isinstance(value, Identified):
            yield word, value
        elif isinstance(value, tuple):
            for index, item in enumerate(value):
                if isinstance(item, Identified):
                    yield f"{word}.{index}", item
                elif isinstance(item, Transition):
                    label = item.name or index
                    yield from ((f"{word}.{label}.{trail}", step) for trail, step in children_of(item))


def descendants(root: Identified) -> Iterator[Identified]:
    """Yield a definition and everything inside it, in written order."""
    pending = [root]
    while pending:
        definition = pending.pop()
        yield definition
        pending.extend(reversed([child for _, child in children_of(definition)]))


def jobs_on_target(behavior: Any) -> list[Any]:
    """Return the resumable sequences that work on a behavior's target, in written order."""
    found, pending = [], [behavior.do]
    while pending:
        node = pending.pop()
        if isinstance(node, Sequence) and node.resume:
            found.append(node)
        if not (isinstance(node, Behavior) and node.for_each is not None):
            pending += reversed([child for _, child in children_of(node)])
    return found


def identify(root: Node, faults: Faults, path: str = "", id: str = "#root") -> dict[str, Identified]:
    """Give everything its `id` and `path`, and return it by id.

    A state's or behavior's id is its path. A node's is its nearest path, `#`, and then its name or the
    keys and indices that lead to it: `Combat/Melee#do.1`. A repeated id gets `~2`, `~3` and so on.
    """
    found: dict[str, Identified] = {}
    repeats: dict[str, int] = {}

    def visit(definition: Identified, path: str, wanted: str) -> None:
        name = getattr(definition, "name", None)
        if not isinstance(definition, Node):
            wanted = path = f"{path}/{name}" if path else str(name)
        elif name and not _name_is_an_argument(definition):
            wanted = f"{path}#{name}"
        if len(wanted) > LONGEST_ID:
            limit = f"the limit of {LONGEST_ID:,} characters"
            raise faults.refusal(definition._place, f"the names that lead here are longer than {limit}")
        unique = wanted
        while unique in found:
            repeats[wanted] = repeats.get(wanted, 1) + 1
            unique = f"{wanted}~{repeats[wanted]}"
        found[unique] = definition
        assign(definition, id=unique, path=path)
        for trail, child in children_of(definition):
            if isinstance(definition, Node):
                visit(child, path, f"{unique}.{'0' if trail == 'do' else trail.removeprefix('do.')}")
            else:
                visit(child, path, f"{unique}#{trail}")

    visit(root, path, id)
    return found


def _name_is_an_argument(node: Node) -> bool:
    return isinstance(node, BuiltIn) and fields_of(type(node))["name"].positional


def endings(*paths: str) -> Iterator[str]:
    """Yield the names that mean these states, shortest first: `Melee`, then `Combat/Melee`."""
    for path in paths:
        names = path.split("/")
        yield from ("/".join(names[start:]) for start in reversed(range(len(names))))


def is_on_path(wanted: str, path: str) -> bool:
    """Tell whether a name, or several joined by `/`, lies on a path."""
    return f"/{wanted}/" in f"/{path}/"
