"""Finds the messages that were meant to be heard, and were not."""

from collections import defaultdict
from collections.abc import Iterator

from .... import model
from ....expressions import did_you_mean
from ....rules.transitions import listens_for, matches
from ..moment import Moment
from ..survey.census import Census, Edition
from ..survey.places import at
from ..survey.tally import Tally, times
from ..wording import listed
from .cause import Cause, Detector
from .messages import Messages, Use


class Unheard(Detector):
    kinds = frozenset({"message"})

    def __init__(self) -> None:
        self._heard: set[str] = set()
        self._lost: dict[str, dict[tuple[Edition, str, str], Tally]] = defaultdict(lambda: defaultdict(Tally))
        """By name, then by edition, how it was lost, and the id of any lock."""

    def see(self, moment: Moment) -> None:
        for event in moment.events("message"):
            name = event["name"]
            if event["heard_by"] or event.get("invitation"):
                self._heard.add(name)
            elif event.get("raised"):
                self._lost[name][self.edition, "harmless", ""].add(moment)
            elif held := [each for each in moment.events("held") if each["message"] == name]:
                self._lost[name][self.edition, "lock", held[-1]["by"]].add(moment)
            elif not _was_turned_down(moment, name):
                how = "missed" if event["sender"] is None else "news"
                how = "harmless" if _is_redundant(self.edition, moment, name) else how
                self._lost[name][self.edition, how, ""].add(moment)

    def causes(self, census: Census) -> Iterator[Cause]:
        messages = Messages(census)
        for name, losses in self._lost.items():
            # A game tells every kind of character the same news, and each listens for only some.
            is_known = name in self._heard or messages.is_listened_for(name)
            editions = {edition for edition, _, _ in losses}
            uses = [use for use in messages.in_vain if use.edition in editions or not is_known]
            if use := messages.meant_for(name, uses):
                own = [each for key, each in losses.items() if key[0] is use.edition] or losses.values()
                yield _misspelled(messages, name, use, sum(own, Tally()), is_known=is_known)
            elif not is_known and any(how != "harmless" for _, how, _ in losses):
                yield _stray(messages, name, next(iter(losses))[0], sum(losses.values(), Tally()))
            if is_known:
                yield from self._missed(messages, name)
        for sender in messages.senders:
            name, runs = sender.name, sender.edition.visits(sender.node)
            is_stray = runs and name not in messages.arrived and not messages.is_listened_for(name)
            if is_stray and (use := messages.meant_for(name, messages.in_vain)):
                yield _misspelled(messages, name, use, runs, is_known=False)
            failures = isinstance(sender.node, model.Invite) and sender.edition.ends(sender.node).get(
                "FAILED"
            )
            if failures and (use := messages.meant_to_accept(name)):
                yield _misspelled_invitation(sender, use, failures)

    def _missed(self, messages: Messages, name: str) -> Iterator[Cause]:
        losses = self._lost[name]
        # A broadcast is for whoever is in the state to act on it, unless a node stops to wait for it.
        sender = messages.sender_of(name)
        is_awaited = any(
            isinstance(use.node, model.WaitFor) and matches(use.name, name) for use in messages.listeners
        )
        is_optional = sender is not None and isinstance(sender.node, model.Broadcast) and not is_awaited
        kinds = ("missed",) if name in self._heard or is_optional else ("missed", "news")
        for (edition, how, lock), lost in losses.items():
            if how == "lock":
                reason = f"{lock} was uninterruptible; `latch` would keep it, `force` would interrupt"
                text, follows = f"{_went_unheard(name, lost)}: {reason}", [(edition, "stuck", lock)]
                yield Cause("unheard", edition, lock, text, lost, detail=name, follows=follows)
        for edition in dict.fromkeys(edition for edition, _, _ in losses):
            lost = sum((losses.get((edition, how, ""), Tally()) for how in kinds), Tally())
            uses = [use for use in messages.listeners if use.edition is edition and matches(use.name, name)]
            if lost and uses:
                places = list(dict.fromkeys(use.node.path or "the root" for use in uses))
                reason = f"it is heard only in {listed(places[:5])}{', among others' if places[5:] else ''}"
                text = f"{_went_unheard(name, lost)}: {reason}, when that is waiting for it"
                around = [node.id for use in uses for node in edition.outline.lineage(use.node.id)]
                follows = [(edition, "unreached", id) for id in around]
                follows.append((edition, "stuck", edition.outline.blueprint.root.id))
                yield Cause(
                    "unheard", edition, "", text, lost, part=uses[0].part, detail=name, follows=follows
                )


def _misspelled(messages: Messages, name: str, use: Use, lost: Tally, *, is_known: bool) -> Cause:
    sender = messages.sender_of(name)
    listener = f"{use.edition.name} listens for {use.name}{at(use.part)}, which never came"
    fate = _went_unheard(name, lost) if name in messages.arrived else f"{name} was sent in vain"
    if is_known:
        text = f"{fate}, and {listener}{did_you_mean(use.name, [name])}"
    elif sender:
        text = (
            f"{fate}: nothing listened for it{at(sender.node)}, but {listener}; one of the two is misspelled"
        )
    else:
        text = f"{fate}: nothing listened for it{did_you_mean(name, [use.name])}"
        text += f" Or the typo is in the asset: {listener}"
    edition, node, part = (sender if sender and not is_known else use)[1:]
    return Cause(
        *("unheard", edition, node.id, text, lost),
        part=part,
        detail=name,
        explains=[("message", use.name)],
        follows=[("message", name)],
        says_never=True,
        is_typo=True,
    )


def _misspelled_invitation(invite: Use, use: Use, failures: Tally) -> Cause:
    text = (
        f"the invitation to {invite.name} failed {times(failures.count)}{at(invite.part)}, and "
        f"{use.edition.name} looks for one to {use.name}{at(use.part)}, which never came; "
        "one of the two is misspelled"
    )
    return Cause(
        *("unheard", use.edition, use.node.id, text, failures),
        detail=invite.name,
        explains=[("invitation", use.name), ("invitation", invite.name)],
        says_never=True,
        is_typo=True,
    )


def _stray(messages: Messages, name: str, edition: Edition, lost: Tally) -> Cause:
    use, sender = messages.meant_for(name, messages.listeners), messages.sender_of(name)
    hint = did_you_mean(name, [use.name]) if use else ""
    text, part = f"{_went_unheard(name, lost)}: nothing listened for it{hint}", sender and sender.node
    follows = [("message", name)]
    return Cause(
        "unheard", edition, "", text, lost, part=part, detail=name, follows=follows, is_typo=bool(use)
    )


def _went_unheard(name: str, lost: Tally) -> str:
    return f"{name} went unheard" + (f" {lost.count:,} times" if lost.count > 1 else "")


def _was_turned_down(moment: Moment, name: str) -> bool:
    """A guard that says no has heard the message."""
    tested = filter(None, map(moment.outline.transition, moment.events("guard")))
    return any(listens_for(transition, name) for transition in tested)


def _is_redundant(edition: Edition, moment: Moment, name: str) -> bool:
    """Tell whether it is in a final state, or where the message would have led."""
    active, listening = {*moment.running, *moment.active_at_start}, edition.listeners(name)
    return any(getattr(moment.outline.nodes.get(id), "final", False) for id in active) or any(
        target.definition.id in active for each in listening for target in each.targets
    )
