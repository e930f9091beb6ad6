"""How an `invite` or an `accept` stands, in words."""

from collections.abc import Mapping
from typing import Any

from ...model.invitations import Invite, JointAction
from .moment import Moment

GOING_ON = {
    "asked": "waiting for {partner} to accept {name}",
    "accepted": "waiting for {partner} to begin {name}, which it has accepted",
    "committed": "about to begin {name} with {partner}",
    "together": "together with {partner} for {name}",
}
_ENDINGS = {
    "nobody_asks": "there was no invitation to {name}",
    "timed_out": "{partner} did not accept {name} in time",
    "refused": "{partner} met another for {name}, or was stopped",
    "absent": "the one to invite to {name} was null, itself, stopped or removed",
    "withdrawn": "{partner} left or was paused before {name} began",
    "partner_left": "{partner} left {name}",
    "partner_failed": "{partner} failed at {name}",
    "partner_succeeded": "{partner} finished {name}",
}


def invitation_text(name: str, phase: str, partner: Mapping[str, Any] | None) -> str:
    """Say `together with bob for Chat`."""
    sentence = (GOING_ON | _ENDINGS)[phase]
    return sentence.format(name=name, partner=partner["agent"] if partner else "its partner")


def standing(moment: Moment, node: Any, *, only_endings: bool = False) -> str | None:
    """Say how a node stands with its partner at the end of a tick, or how that ended in it."""
    if not isinstance(node, JointAction):
        return None
    events, wait = moment.events("invitation", node=node.id), (moment.frame.waits or {}).get(node.id)
    facts = wait or (events[-1] if events else None)
    if facts is None or (only_endings and facts["phase"] not in _ENDINGS):
        return None
    text = invitation_text(node.name, facts["phase"], facts["partner"])
    is_picky = not isinstance(node, Invite) and getattr(node, "sender", None) is not None
    return f"{text} from its sender" if is_picky and facts["phase"] == "nobody_asks" else text
