"""The nodes that crowds and compiled code lower in the same way."""

from .. import model
from . import decorators, leaves, reactive, sequences
from .machine import Machine
from .node import Node

SHARED_NODES: dict[type, type[Node]] = {
    model.Machine: Machine,
    model.Selector: sequences.Selector,
    model.ReactiveSelector: reactive.ReactiveSelector,
    model.Random: decorators.Random,
    model.Invert: decorators.Invert,
    model.Repeat: decorators.Repeat,
    model.Retry: decorators.Retry,
    model.Timeout: decorators.Timeout,
    model.Cooldown: decorators.Cooldown,
    model.If: leaves.If,
    model.Condition: leaves.Condition,
    model.Wait: leaves.Wait,
    model.Set: leaves.Set,
}
