"""Random assets in which NPCs compete for seats and tools, and are often called away. A seed fixes each."""

import random

TOOLS = (
    ["hands", "attack"],
    ["attack", "anvil"],
    ["anvil", "hands"],
    ["=target", "anvil"],
    "=things",
    "=foes",
)


def random_workshop(seed):
    chance = random.Random(seed)

    def some(**options):
        return {
            word: chance.choice(each) for word, (odds, *each) in options.items() if chance.random() < odds
        }

    def work(label):
        token = chance.choice(("target", "target", "'anvil'", "'attack'", "'hands'"))
        return {"work": {"label": label, "about": f"=seat({token})"}}

    def claim(label, child):
        asked = {"token": chance.choice(("=target", "anvil", "hands"))}
        asked = asked if chance.random() < 0.4 else {"tokens": chance.choice(TOOLS)}
        options = some(
            wait=(0.7, True),
            priority=(0.3, 1, "=near * 3"),
            capacity=(0.4, 2, "=len(things)"),
            per_agent=(0.1, True),
        )
        return {"claim": {**asked, **options, "do": [work(label), child]}}

    def step(label):
        lasting = {"wait": chance.choice((0.1, 0.3))}
        return chance.choice((work(label), [work(label), lasting], claim(label, lasting)))

    def job(label):
        steps = {"sequence": {"resume": True, "do": [step(f"{label}.{n}") for n in range(3)]}}
        if chance.random() < 0.3:
            urgent = {"reactive_sequence": [{"condition": "alert"}, claim(f"{label}.urgent", {"wait": 0.2})]}
            return {"reactive_selector": [urgent, claim(label, steps)]}
        return claim(label, steps) if chance.random() < 0.7 else steps

    behaviors = {
        name: {
            "for_each": targets,
            "considerations": [{"value": value}],
            "do": job(name),
            **some(keep_target=(0.7, True), when=(0.4, "is_free(target)", "is_free('anvil')")),
        }
        for name, targets, value in (("Forge", "things", "near"), ("Visit", "foes", "hurt"))
    }
    chores = {"sequence": {"resume": True, "do": [{"play": {"label": f"chore {n}"}} for n in range(3)]}}
    behaviors["Rest"] = {"weight": 0.2, "do": chores}
    inputs = {"near": "float", "hurt": "float", "alert": "bool", "things": "list", "foes": "list"}
    inputs |= {"costly": "float", "foe": "object"}
    root = {"utility": {"behaviors": behaviors, **some(margin=(0.7, 0.3))}}
    return [{"name": "Smith", "inputs": inputs, "blackboard": {"count": 0}, "root": root}]
