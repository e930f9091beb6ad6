"""Random assets of all that compiled code covers. A seed fixes each."""

import random

from support.random_actions import MESSAGES
from support.random_brains import GUARDS, INPUTS, Author

TOKENS = ("hands", "attack", "=foe")
MORE_GUARDS = (
    *("is_free('attack')", "not is_free('hands')", "is_free(foe)", "foe is none", "spot", "mood == 'calm'"),
    *(
        "distance_to(foe) < 4",
        "foe and foe.health > 0.5",
        "line_of_sight(foe)",
        "sees(foe, near)",
        "1 in things",
    ),
    *(
        "message and message.data == 7",
        "len(things) > 1",
        "note == 3",
        "path_length(spot) > 2",
        "costly > 0.5",
    ),
)
ODD_GUARDS = (
    "foe.health < 0.5",
    "message.data > 40",
    "message.data.damage > 2",
    "things[1] == 2",
    "note > 1",
)
"""Each of these may fail."""
ORDERED_GUARDS = ("probe(1)", "probe(2)", "costly > 0.5", "probe(3) and foe.health < 0.5")
"""Conditions for which it shows when, and how often, they are evaluated."""
LISTS_OF_TOKENS = (["hands", "attack"], ["attack", "=foe", "hands"], ["hands", "=foe"], "=foes", "=things")
VALUES = ("=near", "=foe", "=spot", "=[near, 2]", "=random(0, 1)", "=count", "=mood", "=foe or spot", 7, None)
SEATS = ("=seat('attack')", "=seat('hands')", "=seat(foe)")


def random_cast(seed):
    chance = random.Random(seed)
    return [_CastAuthor(chance).asset(f"Kind{number}") for number in range(chance.choice((1, 1, 2)))]


class _CastAuthor(Author):
    has_regions = False

    def __init__(self, chance):
        super().__init__(chance, True, {})
        self.places, self.has_target = [], False

    def asset(self, name):
        kind = self.random.choice((self.machine, self.machine, self.utility, self.composite, self.decorator))
        inputs = INPUTS | {
            "foe": "object",
            "foes": "list",
            "costly": {"type": "float", "every": {"ticks": 3}},
        }
        blackboard = {
            "count": 0,
            "spot": None,
            "note": None,
            "mood": "calm",
            "steps": {"type": "int", "default": 0},
        }
        return {"name": name, "inputs": inputs, "blackboard": blackboard, "root": kind("r", 3)}

    def guard(self):
        if self.places and self.maybe(0.1):
            return f"is_in('{self.random.choice(self.places)}')"
        return self.random.choice(
            ODD_GUARDS if self.maybe(0.04) else MORE_GUARDS if self.maybe(0.3) else GUARDS
        )

    def value(self):
        return self.random.choice(
            (*VALUES, *SEATS, *["=target"] * 3 * self.has_target, "=message and message.name")
        )

    def game_action(self, label):
        given = self.some(amount=(0.3, 2, "=near * 2", "=elapsed"))
        return {self.random.choice(("work", "play")): {"label": label, **given, "about": self.value()}}

    def instant(self):
        name = self.random.choice(MESSAGES)
        others = (
            {"set": {"note": self.value(), "steps": "=(steps + 1) % 5"}},
            {"set": {"mood": self.random.choice(("calm", "wild"))}},
            {
                "send": {
                    "name": name,
                    "data": self.value(),
                    **self.some(failed=(0.2, True), request=(0.2, 1, 2)),
                }
            },
            {"send": {"name": "Hurt", "data": {"damage": "=near * 5"}}},
            {"send": {"name": name, "to": "=foe"}},
            {
                "broadcast": {
                    "name": name,
                    "data": 7,
                    **self.some(radius=(0.5, 5), delay=(0.3, 0.25), group=(0.3, "a")),
                }
            },
            {"if": {"when": self.guard(), "then": self.game_action("if")}},
        )
        return self.random.choice(others) if self.maybe(0.5) else super().instant()

    def steps(self, label):
        steps = super().steps(label)
        return [{"claim": {"token": "attack", "do": steps}}] if steps and self.maybe(0.1) else steps

    def leaf(self, label, depth=0):
        if self.maybe(0.75):
            return super().leaf(label, depth)
        listening = {"name": self.random.choice(MESSAGES), **self.some(into=(0.7, "note"), request=(0.3, 1))}
        moving = {"target": self.random.choice(("=foe", "=spot", [1, 2])), **self.some(radius=(0.5, 1))}
        finding = {"into": "spot", "radius": 2} | self.some(
            shape=(0.5, "ring", "grid"),
            spacing=(1, 1),
            count=(1, 3, 5),
            per_tick=(0.4, 2),
            points=(0.25, "=foes", [[1, 2], [3, 1.5]]),
            pick=(0.4, "weighted", {"within": 0.2}),
            considerations=(
                0.6,
                [{"value": "distance_to(target)", "max": 9}],
                [{"value": "line_of_sight(target)"}],
            ),
        )
        return self.random.choice(({"wait_for": listening}, {"move_to": moving}, {"find_position": finding}))

    def priorities(self, label, depth):
        """The usual shape of a reactive tree, for which compiled code has a fast path."""

        usual = GUARDS + ORDERED_GUARDS * self.maybe(0.4)

        def branch(name):
            guards = [self.guard() if self.maybe(0.1) else self.random.choice(usual) for _ in range(2)]
            tests = [{"condition": each} for each in guards]
            if self.maybe(0.1):
                return tests[0]
            tests = self.random.choice((tests[:1], tests[:1], tests, [{"selector": tests}], []))
            work = self.node(name, depth - 1) if self.maybe(0.4) else self.game_action(name)
            kind = "reactive_sequence" if self.maybe(0.8) else "sequence"
            return {kind: [*tests, work]}

        return {"reactive_selector": [branch(f"{label}.{at}") for at in range(self.random.randint(2, 4))]}

    def composite(self, label, depth):
        if self.maybe(0.25):
            return self.priorities(label, depth)
        ((kind, written),) = super().composite(label, depth).items()
        if kind == "sequence" and self.maybe(0.6):
            return {kind: {"do": written["do"] if isinstance(written, dict) else written, "resume": True}}
        return {"reactive_selector": written["do"]} if kind == "juggle" else {kind: written}

    def led_by(self, condition, first):
        """The child stays, since guards may already name a state in it."""
        return [condition, first]

    def decorator(self, label, depth):
        if self.maybe(0.5):
            return super().decorator(label, depth)
        options = self.some(priority=(0.6, 1, 2, "=near * 3"), wait=(0.4, True), per_agent=(0.2, True))
        options |= self.some(capacity=(0.4, 2, 2, 3, "=len(things)"))
        word, choices = ("token", TOKENS) if self.maybe(0.6) else ("tokens", LISTS_OF_TOKENS)
        child = self.node(f"{label}.0", depth - 1)
        seated = {"work": {"label": f"{label}.seated", "about": self.random.choice(SEATS)}}
        child = [seated, child] if self.maybe(0.5) else child
        return {"claim": {word: self.random.choice(choices), **options, "do": child}}

    def utility(self, label, depth):
        written = super().utility(label, depth)
        for name, behavior in written["utility"]["behaviors"].items():
            self.places.append(name)
            if "for_each" in behavior and self.maybe(0.6):
                outer, self.has_target = self.has_target, True
                behavior["for_each"] = "foes"
                behavior["considerations"].append({"value": "target.health"})
                behavior["do"] = [self.game_action(f"{name}.aim"), behavior["do"]]
                self.has_target = outer
                if self.maybe(0.6):
                    behavior["do"] = {"sequence": {"do": behavior["do"], "resume": True}}
            if "for_each" in behavior and self.maybe(0.5):
                behavior["keep_target"] = True
        return written

    def fill_layer(self, layer, label, path, depth, layers):
        super().fill_layer(layer, label, path, depth, layers)
        for name, state in layer["states"].items():
            self.places.append(name)
            for word in ("enter", "exit"):
                if word in state:
                    state[word][0] = self.game_action(f"{name}.{word}")

    def transition(self, label, near, paths):
        transition = super().transition(label, near, paths)
        if "on" in transition and self.maybe(0.15):
            return transition | {
                "on": "Hurt",
                "when": "message.data.damage > 2",
                "do": [{"work": {"label": label}}],
            }
        return transition | ({"on": "done.*"} if "on" in transition and self.maybe(0.1) else {})
