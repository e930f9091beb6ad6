"""When a layer is done, and the events that tell of it."""

from collections.abc import Container, Iterator

from ..model.chart import Vertex

DONE_PREFIX = "done.state."


def finishers(layer: Vertex) -> list[Vertex]:
    """Return the children that a layer is done with: all its regions, or any one final state."""
    return [child for child in layer.children if layer.definition.parallel or child.definition.final]


def is_in_final_state(layer: Vertex, ended: Container[Vertex]) -> bool:
    """As SCXML means it, where only final states count. `ended` has those that are active and done."""
    if layer.definition.parallel:
        return all(is_in_final_state(region, ended) for region in layer.children)
    return any(final in ended for final in finishers(layer))


def done_events(final: Vertex, ended: Container[Vertex]) -> Iterator[str]:
    """Name what a final state raises as it is done: for its layer, and each parallel one that this ends."""
    for layer in final.ancestors():
        is_done = layer is final.parent or (layer.definition.parallel and is_in_final_state(layer, ended))
        if layer.parent is None or not is_done:
            return
        yield DONE_PREFIX + layer.definition.name
