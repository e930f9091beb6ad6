"""Reads the facts that an answer states, and checks each against what a real brain did."""

import re

from cunning import Behavior, State
from cunning.rules.transitions import matches

CLAIMS = {}
WHEN = r"(?:on this tick|at tick \d+)"


def claim(pattern):
    return lambda check: CLAIMS.setdefault(re.compile(pattern), check)


def check_claims(world, asked, answer, counts):
    """Yield the claims that are false. Each is about the tick that its line last named."""
    for line in answer.lines:
        for pattern, check in CLAIMS.items():
            for found in pattern.finditer(line):
                named = re.findall(r"(?<!came )(?<!next )[Aa]t tick (\d+)", line[: found.end()])
                if not named and line.startswith("  ") and re.search(r"[Aa]t tick", str(answer)):
                    continue
                counts[f"claims: {check.__name__}"] += 1
                if not check(Scene(world, int(named[-1]) if named else asked, asked), *found.groups()):
                    yield f"false claim {found[0]!r}"


class Scene:
    def __init__(self, world, tick, asked):
        self.world, self.tick, self.asked = world, tick, asked
        self.real = world.ticks[tick]
        self.before = world.ticks[tick - 1].runs if tick > 1 else {}

    def place(self, name):
        places = (n for n in self.world.outline.nodes.values() if isinstance(n, State | Behavior))
        return next(place for place in places if place.name == name.rpartition("/")[2])

    def notes(self, kind, node=None, tick=None):
        notes = self.world.ticks[tick or self.tick].notes
        return [values for k, id, values in notes if k == kind and (node is None or id == node.id)]

    def was_active(self, place):
        return place.id in self.before or self.notes("enter", place)

    def last_entered(self, place):
        return max(tick for tick in range(1, self.asked + 1) if self.notes("enter", place, tick))


@claim(r"`([^`]+)` was (true|false)(?: \(([^`]*?)\))?(?=[;,]| and |$)")
def guard(scene, text, value, listed):
    values = {name: eval(v.title()) for name, v in re.findall(r"(\w+) = ([\w.-]+)", listed or "")}
    is_as_played = all(scene.real.inputs.get(name, v) == v for name, v in values.items())
    try:
        return is_as_played and bool(eval(text, {**scene.real.inputs, **values})) is (value == "true")
    except NameError:
        return is_as_played


@claim(rf"^([\w/]+): entered {WHEN} from (\w+)")
def entered_from(scene, name, source):
    place = scene.place(name)
    return scene.last_entered(place) == scene.tick and scene.notes("transition", scene.place(source))


@claim(rf"^([\w/]+): entered {WHEN}, as the initial state")
def entered_first(scene, name):
    vertex = scene.world.outline.vertices[scene.place(name).id]
    targets = [
        target for layer in vertex.ancestors() for choice in layer.initial for target in choice.targets
    ]
    is_initial = vertex is vertex.parent.children[0] or any(map(vertex.contains, targets))
    return is_initial and scene.last_entered(vertex.definition) == scene.tick


@claim(rf"^([\w/]+): chosen(?: for \d)? {WHEN} with ([\d.]+)")
def chosen(scene, name, total):
    choices = scene.notes("choice", scene.place(name))
    return (
        scene.last_entered(scene.place(name)) == scene.tick
        and abs(choices[-1]["total"] - float(total)) < 0.006
    )


@claim(r"(\w+)(?: for \d)?(?: \(the best of \d targets\))? lost ([\d.]+) to ([\d.]+) \((\w+)")
def lost(scene, loser, low, high, winner):
    def scored(name, total):
        return any(
            abs(each["total"] - float(total)) < 0.006 for each in scene.notes("score", scene.place(name))
        )

    return (
        float(low) < float(high)
        and scored(loser, low)
        and scored(winner, high)
        and scene.was_active(scene.place(winner))
    )


@claim(r"(\w+) had not (finished|succeeded|failed)")
def unfinished(scene, name, how):
    state = scene.place(name)
    outcome = scene.before[state.id].outcome if state.id in scene.before else None
    return outcome is None or (how != "finished" and outcome is not (how == "succeeded"))


@claim(r"([\w.]+) arrived")
def arrived(scene, name):
    return name == "not" or any(message["name"] == name for message in scene.notes("message"))


@claim(r"waits for (\S+), which has not arrived")
def never_arrived(scene, pattern):
    messages = (m for tick in range(1, scene.tick + 1) for m in scene.notes("message", tick=tick))
    return not any(matches(pattern, message["name"]) for message in messages if not message.get("raised"))


@claim(r"(\w+) was uninterruptible")
def locked(scene, name):
    return scene.place(name).uninterruptible and scene.was_active(scene.place(name))


@claim(r"outranked by (\w+) -> ")
def outranked(scene, source):
    return scene.notes("transition", scene.place(source))


@claim(r"^(\w+): left on this tick")
def left(scene, name):
    return scene.notes("exit", scene.place(name)) and scene.place(name).id not in scene.real.runs


@claim(r"(\w+) had been active for only ([\d.]+) s")
def timer(scene, name, seconds):
    id = scene.place(name).id
    starts = [runs[id].began for runs in (scene.before, scene.real.runs) if id in runs]
    return float(seconds) in (0, *(scene.real.now - began for began in starts)) or scene.tick == 1


@claim(r"^Waiting ([\d.]+) s")
def waiting(scene, seconds):
    return any(scene.real.now - run.began == float(seconds) for run in scene.real.runs.values())


@claim(r"(did not get to it|did not try it|was not running at the end|choice was put off|it was cut off$)")
def no_reason(scene, words):
    """These are true of anything, and are for what random brains never do, such as a control call."""
    return False
