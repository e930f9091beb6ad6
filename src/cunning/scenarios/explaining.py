"""Says why a story went wrong, from a recording of it."""

import math
from collections.abc import Iterable

from ..expressions import did_you_mean
from ..model.calls import Call
from ..recording import questions
from ..recording.recorder import Recorder
from ..rules.transitions import matches
from .expecting import Miss
from .harness import Harness
from .names import messages_of
from .story import Set, Story
from .stubs import is_called
from .things import label_of

_LAST_EVENTS = 8


def recorder_for(harness: Harness, story: Story) -> Recorder:
    """Return a recorder in memory whose ticks are numbered as the story's."""
    recorder = Recorder(keep=math.inf)
    # Even an endless `keep` would forget the start, which comes before the first tick.
    recorder._keep, recorder._tick = None, story.tick
    return recorder.attach(harness.brain)


def explanation(recorder: Recorder, harness: Harness, story: Story, miss: Miss) -> list[str]:
    """`story` has the settings and steps of this harness alone."""
    lines = [] if harness.errors else _answer(recorder, harness, miss)
    if not harness._options.has_agent:
        given = {name for step in story.steps if isinstance(step, Set) for name in step.values}
        words = set(" ".join(lines).replace("(", " ").split())
        unset = [
            name for name in harness.archetype.inputs if name not in {*given, *story.given} and name in words
        ]
        lines += [f"The story never sets {name}, so it is {label_of(harness.agent[name])}." for name in unset]
    known = messages_of(harness.archetype)
    for name in dict.fromkeys(e.name for e in harness.events if (e.kind, e.detail) == ("message", "unheard")):
        if not any(matches(each, name) for each in known):
            lines.append(f"Nothing in the asset listens for {name}{did_you_mean(name, known) or '.'}")
    return lines


def last_events(harnesses: Iterable[Harness]) -> list[str]:
    events = [(event, harness.name) for harness in harnesses for event in harness.events]
    last = sorted((each for each in events if each[0].kind != "error"), key=lambda each: each[0].tick)
    lines = [f"  tick {event.tick}: {name and f'{name}: '}{event}" for event, name in last[-_LAST_EVENTS:]]
    return ["The last events:", *lines] if lines else []


def _answer(recorder: Recorder, harness: Harness, miss: Miss) -> list[str]:
    recorder.flush()
    recording = recorder._recording()
    tick = recorder.tick if miss.tick is None else miss.tick
    try:
        agent = recording.agents()[0].id
        if miss.subject is None:
            return questions.why(recording, agent, tick).lines
        return questions.why_not(recording, agent, tick, _as_recorded(harness, miss.subject)).lines
    except LookupError as error:
        return [f"There is no explanation: {error}"]


def _as_recorded(harness: Harness, name: str) -> str:
    """A recording does not know an action as `State/word`."""
    nodes = harness.archetype._blueprint.by_id.values()
    calls = (node.id for node in nodes if isinstance(node, Call) and is_called(node, name))
    return next(calls, name) if "/" in name else name
