"""Folds sibling states into a new layer, keeping what they do as far as a statechart allows."""

import re
from collections.abc import Iterator
from typing import Any

from ..model.machine import PREVIOUS
from ..rules.transitions import matches
from .data import Address, EditError, is_within
from .draft import Draft
from .items import checked_name, free_name, put_listed
from .pieces import Piece
from .references import named_by, quoted
from .states import nest, outermost, retarget


def fold(draft: Draft, states: list[Address], name: str) -> Address:
    states = outermost(draft, states)
    siblings = states[0][:-1]
    if any(at[:-1] != siblings for at in states):
        raise EditError("Only states of one layer can be folded together.")
    name = checked_name(name, siblings)
    if free_name(draft, siblings, name) != name:
        raise EditError(f'There is already a state "{name}" here.')
    order, layer, new = list(draft.get(siblings)), siblings[:-1], (*siblings, name)
    states.sort(key=lambda at: order.index(at[-1]))
    # Neither of these is inherited, and the states would run otherwise without them.
    kept = {key: value for key, value in draft.get(layer).items() if key in ("every", "parallel", "history")}
    draft.insert(new, Piece(kept), order.index(states[0][-1]))
    nest(draft, states, new)
    if len(states) > 1:
        _keep_any(draft, layer, new)
    draft.notes += _what_changes(draft, new)
    return new


def _keep_any(draft: Draft, layer: Address, new: Address) -> None:
    """`any` skips the child that contains its target, which would now leave out all of the folded states.

    So it is copied to their new layer or, where it would be outranked there, made to enter that layer again.
    """
    targets = {
        link.holder: link.target.address
        for link in draft.outline.links
        if is_within(link.holder, (*layer, "any")) and link.target and is_within(link.target.address, new)
    }
    shared = {
        at: draft.get(at) for at in draft.outline.parts if at[:-1] == (*layer, "any") or at == (*layer, "any")
    }
    fields = {at: written if isinstance(written, dict) else {} for at, written in shared.items()}
    outer, copied = list[dict[str, Any]](), list[Address]()
    # From the last that is tried to the first.
    for at in sorted(shared, key=lambda at: -_priority(fields[at]))[::-1]:
        if at not in targets or fields[at].get("reenter"):
            outer.append(fields[at])
        elif not any(_compete(fields[at], later) for later in outer) or _is_inner_first(draft, new):
            copied.append(at)
        elif _takes_a_guard(fields[at]):
            _reenter(draft, at, new, str(targets[at][len(new) + 1]))
            outer.append(fields[at])
        else:
            copied.append(at)
            draft.notes.append(
                f'Inside {new[-1]}, the "any" to {targets[at][-1]} is now tried after the others.'
            )
    for at in sorted(copied):
        retarget(draft, put_listed(draft, (*new, "any"), Piece(shared[at]), None), targets[at])
        draft.notes.append(
            f'The "any" transition to {targets[at][-1]} was copied into {new[-1]}, to hold there too.'
        )


def _priority(transition: dict[str, Any]) -> float:
    return priority if isinstance(priority := transition.get("priority"), int | float) else 0


def _compete(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Two that wait for different messages never hold together."""
    if not (first.get("on") and second.get("on")) or first.get("latch") or second.get("latch"):
        return True
    ours, theirs = ([*map(str, on if isinstance(on, list) else [on])] for on in (first["on"], second["on"]))
    return any(matches(a, b) or matches(b, a) for a in ours for b in theirs)


def _takes_a_guard(transition: dict[str, Any]) -> bool:
    is_plain = transition.keys().isdisjoint({"use", "after", "done"}) and not transition.get("latch")
    return is_plain and "to" in transition and isinstance(transition.get("when", ""), str)


def _reenter(draft: Draft, at: Address, new: Address, child: str) -> None:
    name = child if len(named_by(child, draft.outline)) == 1 else f"{new[-1]}/{child}"
    guard, when = f"not is_in({quoted(name)})", str(draft.get(at).get("when", "")).removeprefix("=").strip()
    when = f"({when})" if re.search(r"\b(or|if)\b", when) else when
    draft.set((*at, "when"), f"{when} and {guard}" if when else guard)
    draft.set((*at, "reenter"), True)
    draft.notes.append(
        f'The "any" transition to {child} now reenters {new[-1]}, to hold there in its old order.'
    )


def _is_inner_first(draft: Draft, new: Address) -> bool:
    *_, machine = draft.outline.instances_at(new)[0].outward()
    return bool(machine.address and draft.get((*machine.address, "order")) == "inner_first")


def _what_changes(draft: Draft, new: Address) -> Iterator[str]:
    name, children = new[-1], draft.get((*new, "states"))
    given = _keys_in(draft, (*new[:-2], "any"))
    own = {key for child in children for key in _keys_in(draft, (*new, "states", child, "transitions"))}
    if given & {"after", "done"}:
        yield f'"after" and "done" in the "any" around {name} now look at {name} as a whole.'
    if given and "priority" in own:
        yield f'Priorities no longer rank the transitions inside {name} against the "any" around it.'
    if given and own and _is_inner_first(draft, new):
        yield f'The transitions inside {name} are now tried before the "any" around it.'
    returning = (link.owner.address for link in draft.outline.links if link.name == PREVIOUS)
    if len(children) > 1 and any(owner[:-1] == new[:-1] for owner in returning):
        yield f'"{PREVIOUS}" now returns to the start of {name}, unless that has "history".'


def _keys_in(draft: Draft, transitions: Address) -> set[str]:
    written = draft.get(transitions)
    listed = written if isinstance(written, list) else [written]
    return {key for transition in listed if isinstance(transition, dict) for key in transition}
