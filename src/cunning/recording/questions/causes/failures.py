"""Finds a behavior, or a state's activity, that fails every time."""

from collections.abc import Hashable, Iterator
from typing import Any, cast

from .... import model
from ....expressions import did_you_mean
from ....model.outline import children_of, descendants, kind_of
from ..branches import has_failed, why_it_failed
from ..moment import Moment
from ..survey.census import Census, Edition
from ..survey.places import at
from ..survey.tally import times
from ..waits import token_text
from .cause import Cause, Detector
from .messages import Messages

FEWEST_FAILURES = 3
FEWEST_LOST_CHASES = 8


class Failures(Detector):
    def causes(self, census: Census) -> Iterator[Cause]:
        for edition in census.editions:
            for node in edition.outline.nodes.values():
                if isinstance(node, model.Behavior | model.State) and node.do is not None:
                    yield from _always_failing(census, edition, node)


def _always_failing(census: Census, edition: Edition, owner: Any) -> Iterator[Cause]:
    failed, succeeded, cut_off = (
        edition.tally("ended", owner.do.id, status) for status in ("FAILED", "SUCCEEDED", "interrupted")
    )
    # One that is meant to run until it is replaced never succeeds either, but is mostly interrupted.
    if failed.count < FEWEST_FAILURES or succeeded or cut_off.count > failed.count:
        return
    moment = census.moment(*failed.example)
    culprit = _culprit(moment, moment.outline.nodes[owner.do.id])
    if _is_expected(moment, owner, culprit, failed.count):
        return
    text = f"{owner.path} failed all {times(failed.count)} that it ran"
    if cut_off:
        stops = f"was interrupted {times(cut_off.count)}"
        text = f"{owner.path} failed {times(failed.count)}, {stops} and never succeeded"
    reason = why_it_failed(moment, moment.outline.nodes[owner.do.id]).text
    text += f"; for {moment.agent.name} at tick {moment.tick}, {reason}{at(culprit)}"
    follows: list[Hashable] = [
        ("token", token_text(event["token"])) for event in moment.events("refused", node=culprit.id)
    ]
    for node in descendants(culprit):
        if (
            isinstance(node, model.WaitFor)
            and edition.visits(node)
            and not Messages(census).has_arrived(node.name)
        ):
            text += f"; it waits for {node.name}, which never reached any recorded agent"
            follows.append(("message", node.name))
    if isinstance(culprit, model.Invite | model.Accept):
        follows.append(("invitation", culprit.name))
    if isinstance(culprit, model.Invite):
        nodes = [node for each in census.editions for node in each.outline.nodes.values()]
        accepted = [node.name for node in nodes if isinstance(node, model.Accept)]
        if culprit.name not in accepted:
            text += f"; no recorded asset accepts {culprit.name}{did_you_mean(culprit.name, accepted)}"
    follows.append((edition, "failed", owner.id))
    around: list[Any] = [n for n in edition.outline.lineage(owner.id)[:-1] if not isinstance(n, model.Node)]
    explains = [(edition, "failed", node.id) for node in around if node.do and has_failed(moment, node.do)]
    explains.append((edition, "score", owner.id))
    yield Cause(
        "always-fails", edition, owner.id, text, failed, explains=explains, follows=follows, says_never=True
    )


def _culprit(moment: Moment, node: Any) -> Any:
    failed = [child for _, child in children_of(node) if has_failed(moment, child)]
    return _culprit(moment, failed[-1]) if failed else node


def _is_expected(moment: Moment, owner: Any, culprit: Any, failures: int) -> bool:
    """Tell whether failing is how it is meant to end, or may well be bad luck."""
    around = moment.outline.lineage(culprit.id)[len(moment.outline.lineage(owner.id)) :]
    is_handled = any(each.done == "failed" for each in getattr(owner, "transitions", ()))
    is_optional = isinstance(culprit, model.Condition | model.Claim | model.Cooldown | model.Accept)
    if isinstance(owner, model.State) and (is_handled or is_optional):
        return True
    # "Do this while that holds", and "repeat while that holds", once they have done some work.
    has_lasted = moment.previous is not None and owner.do.id in moment.previous.running
    goes_on = (
        isinstance(n, model.ReactiveSequence) or (isinstance(n, model.Repeat) and n.times is None)
        for n in around
    )
    if has_lasted and isinstance(culprit, model.Condition) and any(goes_on):
        return True
    if not isinstance(culprit, model.Timeout) or kind_of(cast(Any, culprit.do)) != "move_to":
        return False
    # "Move for so long", with nothing left to do afterward; or a chase that the quarry may escape.
    is_last = all(node.do[-1] in around for node in around if isinstance(node, model.Sequence))
    is_brief = isinstance(culprit.seconds, int | float) and culprit.seconds < 1
    return is_last or (failures < FEWEST_LOST_CHASES and not is_brief)
