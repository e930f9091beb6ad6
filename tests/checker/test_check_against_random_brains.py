"""Random brains are played against every kind of verdict: no run may contradict one, nor break what is fine.

For more than CI tries, set `CUNNING_RANDOM_BRAINS` to a range of seeds, such as `100:2000`.
"""

import json
import math
import os
import re
from collections import Counter
from random import Random
from unittest import mock

import pytest

from cunning import Brain, loads
from cunning.analysis import check
from cunning.checker import interpreter
from cunning.rules.transitions import matches, transitions_of
from cunning.runtime.tooling import state_of
from oracle.comparison import Act, note
from oracle.random_assets import FRACTIONS, INPUTS, MESSAGES, Generator

SEEDS = range(*map(int, os.environ.get("CUNNING_RANDOM_BRAINS", "0:30").split(":")))
SHARE = {"type": "float", "min": 0, "max": 1}
PLAIN = ["p", "q", "r", "not p", "not q", "p and q", "x > y", "x > 0.5", "x < 0.25"]
ODD = [
    *("n > 2", "n == 3", "n < 0", "not ratio <= 1", "ratio != ratio", "x > 1", "p and not p"),
    *("y == 0 and max(0, x / y) < 0.5", "y == 0 and 1 / (x / y) == 0", "min(1, x / y) >= 1"),
    *("x / y >= 0", "not x / y >= 0", "far - far != 0", "far * y >= 0", "x / -y < -9"),
]


class Assets(Generator):
    """Smaller than the oracle's, with ranges, rules, odd arithmetic, and guards that often overlap."""

    def __init__(self, seed):
        super().__init__(seed, ("machines", "machines", "mixed", "machines", "utility", "mixed")[seed % 6])
        self.favorites = self.random.sample(PLAIN, 3)

    def guard(self):
        if self.maybe(0.2, "odd"):
            return self.pick(ODD)
        return self.pick(self.favorites) if self.maybe(0.6) else super().guard()

    def effect(self, in_machine):
        sets = [{"n": "=n + 1"}, {"n": "=n - 1"}, {"ratio": "=x / y"}]
        return {"set": self.pick(sets)} if self.maybe(0.5) else super().effect(False)

    def add_transitions(self, states, path, state):
        """Raised events must not go round without end, which is slow to play."""
        super().add_transitions(states, path, state)
        for each in (*state.get("transitions", ()), *state.get("any", ())):
            if each.get("on", "").startswith(("done.", "*")):
                each |= {"after": 0.25, "internal": False}
            elif each.get("on", "b") in ("b", "c") and self.maybe(0.1, "raises"):
                each["do"].append({"raise": "a.x"})

    def steps(self, text):
        return [{"note": text}] * self.maybe(0.1, "notes") + [self.effect(True)] * self.maybe(0.12, "effects")

    def node(self, depth, in_machine):
        return (
            super().node(depth + 2 * (len(self.names) > 7), in_machine)
            if len(self.names) < 12
            else self.act()
        )

    def add_states(self, states, path, depth):
        super().add_states(states, path, depth + 2 + len(states) // 5)

    def utility(self, depth, in_machine):
        made = super().utility(depth, in_machine)
        for behavior in made["utility"]["behaviors"].values():
            if self.maybe(0.3):
                values = [
                    "n - 2",
                    "ratio",
                    "x + 1",
                    "max(1, x / y)",
                    "min(0, x / y)",
                    "1 / (x / y)",
                    "far * 0",
                ]
                behavior["considerations"].append({"value": self.pick(values)})
        return made

    def rule(self, number):
        rule, name = {"name": f"rule {number}"}, lambda: self.pick(self.names)
        if self.maybe(0.3):
            return rule | {"never": [name(), name()]}
        rule |= self.options(on=(0.6, lambda: self.pick(MESSAGES)))
        rule["when"] = self.pick([*self.favorites * 3, *ODD[5:]])
        return rule | ({"never": [name()]} if self.maybe(0.2) else {"from": name(), "reaches": name()})

    def likely_rules(self, root):
        """Rules that repeat a transition, since few of those that are drawn blindly hold."""
        for name, state in root.get("machine", {}).get("states", {}).items():
            for each in state.get("transitions", ()):
                goal, when = each.get("to", "$")[0].split("/")[-1], each.get("when", "true")
                if goal[0] == "S" and when in (*PLAIN, *ODD[5:], "true") and each.get("on", "a") in MESSAGES:
                    on = {"on": each["on"]} if "on" in each else {}
                    yield {"from": name, "when": when, "reaches": goal} | on
                elif goal[0] == "S":
                    yield {"from": name, "on": self.pick(MESSAGES), "when": "p", "reaches": goal}

    def asset(self):
        root = self.node(0, False)
        rules = [*map(self.rule, range(2 * bool(self.names))), *list(self.likely_rules(root))[:3]]
        return {
            "inputs": INPUTS | {"x": SHARE, "y": SHARE, "far": {"type": "float", "min": 0}},
            "blackboard": {"n": {"default": 0, "min": 0, "max": 2}, "ratio": SHARE | {"default": 0}},
            "root": root,
            "rules": [rule | {"name": f"rule {number}"} for number, rule in enumerate(rules)],
        }


class World(dict):
    log = property(lambda self: [])


class Runs:
    """Plays an asset, and keeps all that a verdict could be wrong about."""

    def __init__(self, asset, archetype):
        self.asset, self.archetype, self.text = asset, archetype, json.dumps(asset)
        self.entered, self.left, self.held, self.reads = set(), set(), set(), set()
        self.firings, self.scores, self.broken, self.ties, self.flips = [], set(), set(), set(), False
        guards = {rule["when"] for rule in asset["rules"] if "when" in rule}
        head = {"inputs": asset["inputs"]}
        self.judges = {g: loads(json.dumps(head | {"root": {"condition": g}})) for g in (*guards, *PLAIN)}
        sent, raised = (
            set(re.findall(f'"{word}": (?:{{"name": )?"(.*?)"', self.text)) for word in ("send", "raise")
        )
        self.messages = [name for name in MESSAGES if name in sent or name not in raised] or ["other"]

    def holds(self, guard):
        return Brain(self.judges[guard], self.world).tick(0).name == "SUCCEEDED"

    def play(self, random):
        self.world = World()
        self.brain = Brain(self.archetype, self.world, seed=0, on_error=lambda *_: None)
        state_of(self.brain).observe(self, is_added=True)
        before, change = set(), random.choice([0.1, 0.5, 1])
        for number in range(25):
            drawn = {name: random.random() < 0.5 for name in "pqr"} | {
                "far": random.choice([0.0, 2.0, math.inf])
            }
            drawn |= {name: float(random.choice([0, *FRACTIONS])) for name in "xy"}
            drawn["things"] = random.sample([1, 2, 3], random.randint(0, 3))
            self.world.update({k: v for k, v in drawn.items() if not number or random.random() < change})
            for _ in range(random.choice([0, 0, 1, 1, 2, 4])):
                self.brain.send(random.choice(self.messages))
            self.tick(random.choice([0, 0.25, 0.25, 1, 2]), is_first=not number)
            now = {name for name in self.entered if self.brain.is_in(name)}
            self.left |= before - now
            before = now
            if len(state_of(self.brain).inbox) > 12:
                return  # Its messages breed.
        self.hold_still()

    def tick(self, dt, *, is_first=False):
        self.fired, self.promised = [], []
        if not is_first and '"every"' not in self.text:
            self.promise(None)
        self.brain.tick(dt)
        always = [rule for rule in self.asset["rules"] if "when" not in rule]
        for rule in (*always, *self.promised):
            if (
                all(map(self.brain.is_in, rule["never"]))
                if "never" in rule
                else not self.brain.is_in(rule["reaches"])
            ):
                self.broken.add(rule["name"])

    def promise(self, message):
        """A rule is about its own message, so only the last of a tick is judged, whatever came before it."""
        rules = (rule for rule in self.asset["rules"] if "when" in rule and rule.get("on") == message)
        active = (rule for rule in rules if "from" not in rule or self.brain.is_in(rule["from"]))
        self.promised = [rule for rule in active if self.holds(rule["when"])]

    def hold_still(self):
        """Note whether plain guards alone keep the root machine moving."""
        moves = []
        for _ in range(8):
            if len(state_of(self.brain).inbox) > 12:
                return
            self.tick(0)
            moves.append([each for each in self.fired if each.definition.to])
        root = self.archetype._blueprint.root
        written = [each.definition for some in moves[3:] for each in some if each.source.machine is root]
        is_plain = all(not (t.on or t.done or t.after) and t.when and t.when.source in PLAIN for t in written)
        self.flips |= is_plain and all(any(t.source.machine is root for t in some) for some in moves[3:])

    def note(self, kind, owner, values):
        if kind == "enter":
            self.entered.add(owner)
            self.promised = [rule for rule in self.promised if rule.get("reaches") != owner.split("/")[-1]]
        elif kind == "message" and not values.get("raised"):
            self.promise(values["name"])
        elif kind == "transition":
            fired = values["transition"]
            self.firings.append((fired, values["message"], tuple(self.fired)))
            self.fired.append(fired)
            self.note_ties(fired)
        elif kind == "consideration":
            self.scores.add((owner, values["name"], round(values["score"], 6)))

    def note_ties(self, fired):
        """Only the first of a tick, with no lock about, is sure to have won by its place in the list."""
        ranked, one = transitions_of(fired.source), fired.definition
        if (
            len(self.fired) > 1
            or one.priority is None
            or "uninterruptible" in self.text
            or fired not in ranked
        ):
            return
        for other in (each.definition for each in ranked[ranked.index(fired) + 1 :]):
            is_plain = (
                not (other.on or other.done or other.after) and other.when and other.when.source in PLAIN
            )
            if (
                is_plain
                and other.priority == one.priority
                and other.to != one.to
                and self.holds(other.when.source)
            ):
                self.ties.add(other._place.column)

    def saw(self, about, holds):
        if holds:
            self.held.add((about["node"], about.get("transition")))

    def read(self, text, value, is_input):
        self.reads.add(text)

    def step_ended(self):
        pass

    def contradicts(self, finding):
        firings = [each for each in self.firings if each[0].definition._place.column == finding.column]
        match finding.code:
            case "unreachable-state" | "never-wins":
                return finding.node in self.entered
            case "dead-end":
                return finding.node in self.left
            case "shadowed-transition" if "only after" in finding.message:
                return any(all(each.definition.on for each in earlier) for _, _, earlier in firings)
            case "shadowed-transition" | "impossible-guard":
                return bool(firings) or self.has_held(finding)
            case "saturated-consideration":
                name, score = re.search(r'"(.*?)" of \S+ (?:scores (\S+))?', finding.message).groups()
                seen = {each for owner, known, each in self.scores if (owner, known) == (finding.node, name)}
                return bool(seen - {score and float(score)})
            case "message-gap":
                name = re.search(r"the message (\S+),", finding.message)[1]
                sources = (fired.source.definition.path for fired, on, _ in self.firings if on == name)
                return any(f"{path}/".startswith(f"{finding.node}/") for path in sources)
            case "unused-name":
                return finding.message.split('"')[1] in self.reads
            case "misspelled-message":
                sent = re.findall(r'"(?:send|raise)": (?:{"name": )?"(.*?)"', self.text)
                return any(matches(finding.message.split('"')[1], name) for name in sent)
        return False

    def has_held(self, finding):
        """For a condition or an initial choice."""
        if "the condition" in finding.message:
            return (finding.node, None) in self.held
        choices = (
            t for c in self.archetype._blueprint.charts.values() for v in c.vertices for t in v.initial
        )
        keys = {
            (t.source.definition.id, t.key) for t in choices if t.definition._place.column == finding.column
        }
        return not self.held.isdisjoint(keys)

    def unreported(self, report):
        """Yield what went wrong in a run, though the checker called it fine."""
        said = [*report.findings, *report.unchecked]

        def about(code):
            return [each for each in said if each.code == code]

        yield from self.broken - {each.message.split('"')[1] for each in about("broken-rule")}
        yield from (
            f"a tie at {at}" for at in self.ties - {each.column for each in about("ambiguous-priority")}
        )
        if self.flips and not about("flip-flop"):
            yield "a flip-flop"
        explained = {each.column for each in said if each.transition}
        for chart in self.archetype._blueprint.charts.values():
            for each in (t for vertex in chart.vertices for t in (*vertex.own, *vertex.given)):
                is_dropped = ("dropped", each.source.definition.id, each.key) in self.archetype._warned
                if is_dropped and each.definition._place.column not in explained:
                    yield f"a message dropped by {each.source.definition.id} {each.key}"


def judge(seed):
    """Return what the checker got wrong about one asset, and how many verdicts of each kind were tried."""
    asset = Assets(seed).asset()
    archetype = loads(json.dumps(asset), actions={"note": note, "act": Act})
    # A few tangles would take most of the time. What the checker says before it gives up must be true too.
    with mock.patch.multiple(interpreter, MOST_QUESTIONS=200, QUESTIONS_PER_STATE=0):
        report = check(archetype)
    runs, random = Runs(asset, archetype), Random(seed)
    for _ in range(12):
        runs.play(random)
    wrong = [*map(str, filter(runs.contradicts, report.findings)), *runs.unreported(report)]
    doubted = {
        f.message.split('"')[1] for f in (*report.findings, *report.unchecked) if f.code == "broken-rule"
    }
    tried = Counter(each.code for each in report.findings)
    tried["rules called fine"] = len(asset["rules"]) - len(doubted)
    tried["rules broken by a run"] = len(runs.broken)
    return wrong, tried


@pytest.mark.parametrize("seed", SEEDS)
def test_no_run_contradicts_a_verdict(seed):
    assert judge(seed)[0] == []
