"""What firing does: turns active states and their transitions into a step, which is plain data.

A step is exits, then actions, then entries. Where the entries depend on a guard or on history, they hold an
explicit branch, since that must see what the operations before it did. Taking a branch gives an `Entrance`,
whose operations are `entries(entrance)`.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..model.chart import ResolvedTransition, Vertex
from .done import is_done_at_once
from .history import Memory, child_toward, has_history, remembered_states, resolve_histories, tracks_previous
from .transitions import Enabled, looks_back


class Entrance(NamedTuple):
    """A way into the children of a layer, which is itself active."""

    layer: Vertex
    targets: tuple[Vertex, ...] = ()
    """The states to reach. Wherever they leave the way open, history or `initial` decides."""
    defaulted: tuple[Vertex, ...] = ()
    """Named histories that had no memory. Their `do` runs once their layer has been entered."""
    resumes: bool = True
    """Whether the layer's own `history` counts. It does not if the layer was never left."""
    choice: ResolvedTransition | None = None
    """The choice of its `initial` that has been taken."""


@dataclass(frozen=True, slots=True)
class Cause:
    """The operations that follow are due to this transition."""

    transition: ResolvedTransition


@dataclass(frozen=True, slots=True)
class Remember:
    """Note the `leaves` that a layer is left in. If it `forgets_when_done`, and is done, note none."""

    layer: Vertex
    leaves: tuple[Vertex, ...]
    forgets_when_done: bool


@dataclass(frozen=True, slots=True)
class ForgetPrevious:
    layer: Vertex


@dataclass(frozen=True, slots=True)
class Exit:
    """Stop a state's activity, run its `exit`, and make it inactive."""

    state: Vertex


@dataclass(frozen=True, slots=True)
class Do:
    """Run the `do` of a transition or of a named history, in the scope of a state."""

    owner: ResolvedTransition | Vertex
    scope: Vertex


@dataclass(frozen=True, slots=True)
class Enter:
    """Make a state active and run its `enter`. Its activity starts only once the machine has settled."""

    state: Vertex
    is_noted: bool
    """Whether its layer notes it for `$previous`."""
    is_done: bool
    """Whether it is a final state that is done at once, and so raises `done_events`."""


@dataclass(frozen=True, slots=True)
class Initial:
    """A branch: take the first entrance whose `choice` has a `when` that holds, or else the last."""

    choices: tuple[Entrance, ...]


@dataclass(frozen=True, slots=True)
class Resume:
    """A branch on what layers remember: `resume` gives the entrance to take."""

    entrance: Entrance
    by: Literal["history", "previous", "transition", "initial"]


Operation: TypeAlias = Cause | Remember | ForgetPrevious | Exit | Do | Enter | Initial | Resume


class Step(NamedTuple):
    exits: tuple[Operation, ...]
    actions: tuple[Operation, ...]
    entries: tuple[Operation, ...]

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.exits + self.actions + self.entries


def step(active: Collection[Vertex], enabled: Sequence[Enabled]) -> Step:
    """Return what some transitions do that fire together. They must be `without_conflicts`."""
    moving = [(transition, domain) for transition, domain in enabled if domain is not None]
    moving.sort(key=lambda pair: pair[1].first)
    acting = [transition for transition, _ in enabled if transition.definition.do]
    return Step(
        tuple(each for t, domain in reversed(moving) for each in (Cause(t), *_exit_children(domain, active))),
        tuple(each for t in acting for each in (Cause(t), Do(t, t.source))),
        tuple(each for t, domain in moving for each in (Cause(t), *_enter_targets(t, domain))),
    )


def exits(state: Vertex, active: Collection[Vertex]) -> Iterator[Operation]:
    """Leave a state, or a whole machine: innermost first, and regions in reverse."""
    inside = list(_exit_children(state, active))
    if inside and has_history(state):
        left = [each.state for each in reversed(inside) if isinstance(each, Exit)]
        layers = {each.parent for each in left}
        leaves = tuple(each for each in left if each not in layers)
        # Resuming in a final state would end every later visit at once.
        yield Remember(state, leaves, forgets_when_done=not state.definition.histories)
    elif inside and tracks_previous(state):
        yield ForgetPrevious(state)
    yield from inside
    if state.parent is not None:
        yield Exit(state)


def _exit_children(layer: Vertex, active: Collection[Vertex]) -> Iterator[Operation]:
    for child in reversed(layer.children):
        if child in active:
            yield from exits(child, active)


def _enter_targets(transition: ResolvedTransition, domain: Vertex) -> Iterator[Operation]:
    entrance = Entrance(domain, transition.targets, resumes=False)
    if transition.returns or looks_back(transition):
        return iter([Resume(entrance, "previous" if transition.returns else "transition")])
    return entries(entrance)


def entries(entrance: Entrance) -> Iterator[Operation]:
    """Enter a layer's children, outermost first. A target skips the history and `initial` above it."""
    layer, _, defaulted, resumes, choice = entrance
    targets = tuple(
        t for t in entrance.targets if t is not layer and not (t.is_history and t.parent is layer)
    )
    if choice is not None:
        if choice.definition.do:
            yield Do(choice, layer)
        chosen = Entrance(layer, choice.targets, defaulted, resumes=False)
        yield from [Resume(chosen, "initial")] if looks_back(choice) else entries(chosen)
    elif not targets and resumes and layer.definition.history:
        yield Resume(Entrance(layer, (), defaulted, resumes=False), "history")
    elif not targets and layer.children and not layer.definition.parallel:
        choices = initial_choices(layer, defaulted)
        yield from [Initial(choices)] if choices[1:] else entries(choices[0])
    else:
        yield from (Do(history, layer) for history in defaulted if history.parent is layer)
        is_one_child = layer.children and not layer.definition.parallel
        for child in [child_toward(layer, targets[0])] if is_one_child else layer.children:
            inside, pending = (tuple(filter(child.contains, each)) for each in (targets, defaulted))
            yield from enter(Entrance(child, inside, pending))


def enter(entrance: Entrance) -> Iterator[Operation]:
    """Enter the entrance's layer itself, and then its children."""
    state, layer = entrance.layer, entrance.layer.parent
    is_done = state.definition.final and is_done_at_once(state)
    yield Enter(state, layer is not None and tracks_previous(layer), is_done)
    yield from entries(entrance)


def initial_choices(layer: Vertex, defaulted: tuple[Vertex, ...] = ()) -> tuple[Entrance, ...]:
    """A layer enters the first choice of its `initial` that holds, or else its first child."""
    choices = []
    for choice in layer.initial:
        choices.append(Entrance(layer, (), defaulted, choice=choice))
        if not choice.definition.when:
            return tuple(choices)
    return (*choices, Entrance(layer, (layer.children[0],), defaulted))


def resume(branch: Resume, memory: Memory) -> Entrance:
    """Return the entrance that a branch takes. With nothing remembered, a layer enters as it usually does."""
    entrance, layer = branch.entrance, branch.entrance.layer
    if branch.by == "history":
        return entrance._replace(targets=remembered_states(layer, layer.definition.history, memory))
    if branch.by == "previous":
        return entrance._replace(targets=tuple(filter(None, [memory.previous(layer)])))
    targets, defaulted = resolve_histories(entrance.targets, memory)
    if branch.by == "transition":
        # As in SCXML, a history's `do` runs only if its layer is being entered.
        defaulted = tuple(history for history in defaulted if history.parent is not layer)
    elif targets[0].is_history and targets[0].parent is layer:
        targets = (layer.children[0],)
    return entrance._replace(targets=targets, defaulted=entrance.defaulted + defaulted)
