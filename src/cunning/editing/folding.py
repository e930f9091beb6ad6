"""Folds sibling states into a new layer, keeping what they do as far as a statechart allows."""

from collections.abc import Iterator

from ..model.machine import PREVIOUS
from .data import Address, EditError, is_within
from .draft import Draft
from .items import checked_name, free_name, put_listed
from .pieces import Piece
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
        _copy_any_into(draft, layer, new)
    draft.notes += _what_changes(draft, new)
    return new


def _copy_any_into(draft: Draft, layer: Address, new: Address) -> None:
    """`any` skips the child that contains its target, so the folded states need it on their new layer too."""
    holders = {
        link.holder: link.target.address
        for link in draft.outline.links
        if is_within(link.holder, (*layer, "any")) and link.target and is_within(link.target.address, new)
    }
    for holder, target in holders.items():
        written = draft.get(holder)
        if not (isinstance(written, dict) and written.get("reenter")):
            retarget(draft, put_listed(draft, (*new, "any"), Piece(written), None), target)
            draft.notes.append(
                f'The "any" transition to {target[-1]} was copied into {new[-1]}, to hold there too.'
            )


def _what_changes(draft: Draft, new: Address) -> Iterator[str]:
    name, children = new[-1], draft.get((*new, "states"))
    given = _keys_in(draft, (*new[:-2], "any"))
    own = {key for child in children for key in _keys_in(draft, (*new, "states", child, "transitions"))}
    if given & {"after", "done"}:
        yield f'"after" and "done" in the "any" around {name} now look at {name} as a whole.'
    if given and "priority" in own:
        yield f'Priorities no longer rank the transitions inside {name} against the "any" around it.'
    returning = (link.owner.address for link in draft.outline.links if link.name == PREVIOUS)
    if len(children) > 1 and any(owner[:-1] == new[:-1] for owner in returning):
        yield f'"{PREVIOUS}" now returns to the start of {name}, unless that has "history".'


def _keys_in(draft: Draft, transitions: Address) -> set[str]:
    written = draft.get(transitions)
    listed = written if isinstance(written, list) else [written]
    return {key for transition in listed if isinstance(transition, dict) for key in transition}
