"""Seeded random assets, as plain data, and the ticks to play them for."""

from itertools import count
from random import Random

MESSAGES = ["a", "b", "c", "a.x"]
PATTERNS = [*MESSAGES, *MESSAGES, "a.*", "*"]
FLAGS, NUMBERS = ["p", "q", "r"], ["x", "y"]
INPUTS = dict.fromkeys(FLAGS, "bool") | dict.fromkeys(NUMBERS, "float") | {"things": "list"}
# All numbers are exact in binary, so that no result turns on rounding.
FRACTIONS = [0, 0.25, 0.5, 0.75, 1]
SECONDS = [0.25, 0.5, 1, 2]
KINDS = {"machines": ["machine"], "utility": ["utility"], "trees": ["tree"]}
KINDS["mixed"] = ["machine", "machine", "utility", "tree", "tree"]
# Two shapes that chance alone makes too seldom
KINDS |= {"finishing": ["finishing_machine"], "jobs": ["jobs"]}


class Generator:
    def __init__(self, seed, kinds):
        self.random, self.kinds, self.numbers = Random(seed), KINDS[kinds], count()
        self.pick = self.random.choice
        self.offset = self.pick([0, 0, 1, 2])
        # Each asset leans on other features, so that rare ones meet.
        self.leanings, self.names = {}, []

    def maybe(self, chance, feature=None):
        leaning = self.leanings.setdefault(feature, self.pick([0, 1, 1, 2.5])) if feature else 1
        return self.random.random() < chance * leaning

    def options(self, **options):
        """Some of the keys, each given as its chance and a function that makes its value."""
        return {key: make() for key, (chance, make) in options.items() if self.maybe(chance, key)}

    def several(self, low, high, make):
        return [make() for _ in range(self.random.randint(low, high))]

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def guard(self):
        if self.names and self.maybe(0.1, "is_in"):
            return f"{self.pick(['', 'not '])}is_in('{self.pick(self.names)}')"
        return self.pick([*FLAGS, *FLAGS, "not p", "not q", "p and q", "x > y", "n == 1", "n != 0"])

    def rate(self):
        return self.pick([{"ticks": 2}, {"ticks": 3}, *[{"seconds": 1}] * (self.offset == 0)])

    def lock(self):
        return self.pick([True, True, "p", "not r", "elapsed < 1"])

    def effect(self, in_machine):
        send = {"send": {"name": self.pick(MESSAGES), "delay": self.pick([0, 0, 0.5])}}
        raises = [{"raise": self.pick(MESSAGES)}] * in_machine
        return self.pick([{"set": {"n": "=(n + 1) % 3"}}, send, *raises])

    def steps(self, text):
        return [{"note": text}] + [self.effect(True)] * self.maybe(0.12, "effects")

    def act(self):
        return {
            "act": {
                "id": self.name("A"),
                "updates": self.pick([0, 1, 1, 2, 2, 3, 5, 99, 99]),
                "succeeds": self.pick([True, True, False]),
                **self.options(until=(0.25, lambda: self.pick(PATTERNS))),
            }
        }

    def node(self, depth, in_machine):
        if depth == 0 or (depth < 3 and self.maybe(0.6 / depth)):
            return getattr(self, self.pick(self.kinds))(depth + 1, in_machine)
        others = [{"wait": self.pick(SECONDS)}, {"wait_for": self.pick(PATTERNS)}, {"note": self.name("N")}]
        return self.act() if self.maybe(0.7) else self.pick([*others, self.effect(in_machine)])

    def tree(self, depth, in_machine):
        kind = self.pick(["", "reactive_"]) + self.pick(["sequence", "selector"])

        def child():
            condition = {"condition": self.guard()}
            if kind.endswith("selector") and self.maybe(0.6):
                return {
                    self.pick(["sequence", "reactive_sequence"]): [condition, self.node(depth, in_machine)]
                }
            return condition if self.maybe(0.25) else self.node(depth, in_machine)

        return {kind: self.several(2, 3, child)}

    def utility(self, depth, in_machine):
        selector = self.options(
            pick=(0.3, lambda: self.pick(["weighted", {"within": 0.25}])),
            combine=(0.6, lambda: self.pick(["product", "min", "mean"])),
            margin=(0.4, lambda: self.pick([0.125, 0.25, 0.5])),
            every=(0.3, lambda: self.pick([self.rate(), self.rate(), "never"])),
            reconsider_on=(0.3, lambda: [self.pick(PATTERNS)]),
            once=(0.2, lambda: True),
        )
        selector["behaviors"] = {}
        for name in self.several(1, 4, lambda: self.name("B")):
            behavior = selector["behaviors"][name] = self.options(
                for_each=(0.3, lambda: "things"),
                weight=(0.5, lambda: self.pick([0.25, 0.5, 2, "=x + 0.5"])),
                when=(0.3, self.guard),
                cooldown=(0.2, lambda: self.pick(SECONDS)),
                no_repeat=(0.15, lambda: self.pick([1, 2])),
                uninterruptible=(0.2, self.lock),
                force=(0.2, lambda: True),
                back_off=(0.1, lambda: False),
            )
            values = [*NUMBERS, "1 - x", *["target / 4", "1 - target * y / 4"] * ("for_each" in behavior)]
            behavior["considerations"] = [
                {"value": v} for v in self.random.sample(values, self.pick([0, 1, 2]))
            ]
            behavior["do"] = self.node(depth, in_machine)
            if "pick" in selector:  # This tells the interpreter what was drawn.
                drawn = {"act": {"id": name, "updates": 0, "succeeds": True}}
                behavior["do"] = {"sequence": [drawn, behavior["do"]]}
            self.names.append(name)
        return {"utility": selector}

    def jobs(self, depth, in_machine):
        """A worker most of whose targets fail, some quickly and some slowly."""
        work = {"act": {"id": "work", "updates": self.pick([1, 1, 2, 3]), "succeeds": True}}
        can_be_done = {"condition": self.pick(["target == 1", "target < 3", "p and target == 1", "p and q"])}
        job = {"for_each": "things", "considerations": [{"value": "target / 4"}]}
        job |= {"cooldown": self.pick([0, 0, 0, 0.25, 2]), "do": {"sequence": [work, can_be_done]}}
        return {"utility": {"behaviors": {"Work": job}}}

    def finishing_machine(self, depth, in_machine):
        """Nested parallel layers, whose regions all come to a final state."""

        def layer(level):
            if level == 0 or (level < 3 and self.maybe(0.4)):
                regions = {self.name("S"): layer(level + 1) for _ in range(2)}
                return {"parallel": True, "states": regions}
            busy, final = self.name("S"), self.name("S")
            transition = {"to": [final], "on": self.pick(PATTERNS)}
            ending = {"final": True} | self.options(do=(0.4, self.act))
            return {"states": {busy: {"transitions": [transition]}, final: ending}}

        name = self.name("S")
        again = {"to": [name], "done": self.pick([True, "succeeded"]), "when": "p", "reenter": True}
        transitions = [{"on": "done.*", "do": [{"note": "done"}]}, again]
        return {"machine": {"any": transitions, "states": {name: layer(0)}}}

    def machine(self, depth, in_machine):
        machine = self.options(order=(0.4, lambda: "inner_first"), refire=(0.2, lambda: self.pick([2, 3])))
        states = {"": machine}  # by path, with named histories
        self.add_states(states, "", depth)
        for path, state in states.items():
            if "type" not in state:
                self.add_transitions(states, path, state)
        return {"machine": machine}

    def add_states(self, states, path, depth):
        layer, level = states[path], path.count("/")
        layer |= self.options(
            parallel=(0.25, lambda: True),
            history=(0.25, lambda: self.pick(["shallow", "deep"])),
            every=(0.2, self.rate),
        )
        layer["states"] = {}
        for index, name in enumerate(self.several(2, 3, lambda: self.name("S"))):
            state = {"enter": self.steps(f"enter {name}"), "exit": self.steps(f"exit {name}")}
            states[f"{path}{name}/"] = layer["states"][name] = state
            self.names.append(name)
            if index and "parallel" not in layer and self.maybe(0.2, "final"):
                state["final"] = True
            elif level + depth < 4 and len(states) < 16 and self.maybe(0.8 if "parallel" in layer else 0.3):
                self.add_states(states, f"{path}{name}/", depth)
            if self.maybe(0.15 if "states" in state else 0.5, "do"):
                state["do"] = self.node(depth + 1, True)
            if "final" not in state and self.maybe(0.12, "lock"):
                lock = self.lock()
                state["uninterruptible"] = lock if "do" in state or lock is not True else "p"
        if path and self.maybe(0.25, "histories"):
            name, kind = self.name("H"), self.pick(["shallow", "deep"])
            below = [p for p, s in states.items() if p.startswith(path) and p != path and "type" not in s]
            to = self.targets(states, below, path) if kind == "deep" else [self.pick(list(layer["states"]))]
            history = {"type": kind, "to": to, "do": self.steps(f"default {name}")}
            layer["histories"], states[f"{path}{name}/"] = {name: history}, history

    def targets(self, states, paths, relative_to=""):
        """One of the paths or, if two drawn lie in different regions of a parallel layer, both."""
        chosen = [self.pick(paths), self.pick(paths)]
        shared = max((path for path in states if all(each.startswith(path) for each in chosen)), key=len)
        is_history = any(
            each.count("/") == shared.count("/") + 1 and "type" in states[each] for each in chosen
        )
        is_apart = states[shared].get("parallel") and shared not in chosen and not is_history
        return [each.removeprefix(relative_to)[:-1] for each in chosen[: 2 if is_apart else 1]]

    def add_transitions(self, states, path, state):
        def transition(near):
            paths = [each for each in states if each]
            if self.maybe(0.6):
                paths = [each for each in paths if each.startswith(near)]
            events = PATTERNS + [f"done.state.{p.split('/')[-2]}" for p in paths if "states" in states[p]][:3]
            data = self.options(
                after=(0.15, lambda: self.pick(SECONDS)),
                done=(0.15, lambda: self.pick([True, True, "succeeded", "failed"])),
                priority=(0.25, lambda: self.pick([-1, 1, 2])),
                force=(0.1, lambda: True),
                internal=(0.2, lambda: True),
            )
            if self.maybe(0.5):
                data |= {"on": self.pick(events)} | self.options(latch=(0.25, lambda: True))
            if self.maybe(0.3 if data.keys() & {"on", "after", "done"} else 0.97):
                data["when"] = self.guard()
            if self.maybe(0.1, "previous") and not states[near].get("parallel"):
                data["to"] = "$previous"
            elif self.maybe(0.9):
                data["to"] = self.targets(states, paths)
            return data | {"do": self.steps(self.name("T"))}

        def shared():
            return transition(path) | self.options(reenter=(0.3, lambda: True))

        def choice():
            below = [each for each in states if each.startswith(path) and each != path]
            return {"to": self.targets(states, below, path), "do": self.steps(self.name("I"))}

        if path and "final" not in state:
            parent = path[: path.rfind("/", 0, -1) + 1]
            state["transitions"] = self.several(0, 3, lambda: transition(parent))
        if "states" in state and self.maybe(0.3, "any"):
            state["any"] = self.several(1, 2, shared)
        if "states" in state and "parallel" not in state and self.maybe(0.4, "initial"):
            state["initial"] = [*self.several(0, 2, lambda: choice() | {"when": self.guard()}), choice()]

    def ticks(self, number):
        """For each tick: the inputs, the messages sent before it, and its dt."""
        inputs, ticks, change = {}, [], self.pick([0.02, 0.2, 0.4])
        dts = [0, 0.25, 0.25, 0.25, 0.5, 0.5, 1, 1, *self.pick([[4], [2, 4, 8, 24]])]
        for _ in range(number):
            drawn = {name: self.maybe(0.4) for name in FLAGS} | {
                name: self.pick(FRACTIONS) for name in NUMBERS
            }
            drawn["things"] = self.random.sample([1, 2, 3], self.pick([0, 1, 2, 3, 3]))
            inputs = drawn | {name: value for name, value in inputs.items() if not self.maybe(change)}
            messages = [self.pick(MESSAGES) for _ in range(self.pick([0, 0, 0, 1, 1, 2]))]
            ticks.append((inputs, messages, self.pick(dts)))
        return ticks


def random_case(seed, kinds):
    """An asset, a brain's offset, and ticks."""
    generator = Generator(seed, kinds)
    asset = {"inputs": INPUTS, "blackboard": {"n": 0}, "root": generator.node(0, False)}
    return asset, generator.offset, generator.ticks(40)
