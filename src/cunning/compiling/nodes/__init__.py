"""The nodes that compiled code runs. Those that involve the game are lowered here."""

from collections.abc import Callable
from typing import Any

from ... import model
from ...lowering import parallel, reactive, sequences
from ...lowering.node import Node, Site
from ...lowering.nodes import SHARED_NODES
from ...model.calls import Call
from ...navigation.find_position import FindPosition
from ...navigation.move_to import MoveTo
from ..inference import built_in_action
from . import actions, claims, jobs, messaging, navigation, utility

_BUILT_IN: dict[Any, type[Node]] = {MoveTo: navigation.MoveTo, FindPosition: navigation.FindPosition}


def _action(definition: Any, site: Site) -> Node:
    return _BUILT_IN.get(built_in_action(definition), actions.GameAction)(definition, site)


def _sequence(definition: Any, site: Site) -> Node:
    return (jobs.ResumableSequence if definition.resume else sequences.Sequence)(definition, site)


def _utility(definition: Any, site: Site) -> Node:
    has_targets = any(behavior.for_each is not None for behavior in definition.behaviors)
    return (utility.TargetedUtility if has_targets else utility.PrunedUtility)(definition, site)


NODES: dict[type, Callable[[Any, Site], Node]] = {
    **SHARED_NODES,
    Call: _action,
    model.Utility: _utility,
    model.Sequence: _sequence,
    model.ReactiveSequence: reactive.ReactiveSequence,
    model.Parallel: parallel.Parallel,
    model.Race: parallel.Race,
    model.Claim: claims.Claim,
    model.WaitFor: messaging.WaitFor,
    model.Send: messaging.Send,
    model.Broadcast: messaging.Broadcast,
    model.Cancel: messaging.Cancel,
    model.Raise: messaging.Raise,
    model.Log: messaging.Log,
}
