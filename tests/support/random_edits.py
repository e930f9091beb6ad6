"""Random edits of an asset, each with a check of its result that does not use the editing code."""

import copy
import functools
import io
import json
import re
from collections import Counter

from ruamel.yaml import YAML

from cunning import DefinitionError
from cunning.debugger.editor.view import View
from cunning.formats.yaml_text import parse_yaml
from cunning.formats.yaml_writing import write_yaml
from cunning.model.faults import Faults

COMMENT = re.compile(r"# note \d+\b")
VALUES = (0, 2.5, -1e-7, True, None, "", "word", "no", "1.10", "a: b", "x # y", "max(a, b) > 1", 'it == "é"')
VALUES += (
    "- a",
    "*a",
    "two\nlines",
    "敵",
    [],
    {},
    [1, "a, b"],
    {"on": ["A", "B"], "7": {"do": [{"wait": 1}]}},
)
NAMES = ("New", "Two words", "敵", "true", "a: b", "it's", "12", "x,y")


def in_some_style(data, chance):
    """Write data as one of the tools that people use would."""
    style = chance.choice(("mixed", "mixed", "blocks", "flow"))
    if style == "mixed":
        return write_yaml(json.loads(json.dumps(data)))
    if style == "flow":
        return json.dumps(data, indent=chance.choice((1, 2))) + "\n"
    yaml, text = YAML(pure=True), io.StringIO()
    mapping, offset = chance.choice(((2, 0), (4, 0), (4, 4)))
    yaml.indent(mapping=mapping, sequence=offset + 2, offset=offset)
    yaml.dump(json.loads(json.dumps(data)), text)
    return text.getvalue()


def with_comments(text, chance):
    """Scatter numbered comments and blank lines, leaving alone text that is wrapped over lines."""
    wrapped = {
        line
        for event in YAML(typ="safe", pure=True).parse(text)
        if hasattr(event, "value") and event.end_mark.line > event.start_mark.line and event.value
        for line in range(event.start_mark.line, event.end_mark.line + 1)
    }
    lines = []
    for number, line in enumerate(text.splitlines()):
        if number in wrapped or not line.strip() or "#" in line:
            lines.append(line)
            continue
        lines += [""] * (chance.random() < 0.05)
        margin = line[: len(line) - len(line.lstrip())] if chance.random() < 0.8 else ""
        lines += [f"{margin}# note {2 * number}"] * (chance.random() < 0.2)
        lines.append(line + f" # note {2 * number + 1}" * (chance.random() < 0.3))
    ending = chance.choice(("\n", "\r\n"))
    return chance.choice(("", "\ufeff")) + ending.join(lines) + chance.choice(("", ending, ending))


def at(data, address):
    for step in address:
        data = data[step]
    return data


def addresses(data, address=()):
    """Yield the address of every value, in written order."""
    for step in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield (*address, step)
        yield from addresses(data[step], (*address, step))


def within(address, prefix):
    return tuple(address[: len(prefix)]) == tuple(prefix)


class Edition:
    """A text, and what it loads as."""

    def __init__(self, file, text):
        self.text = text
        self.view = json.loads(json.dumps(View(file, text).as_json()))
        self.data = self.view["data"]
        self.comments = Counter(COMMENT.findall(text))
        self.faults = [fault["message"] for fault in self.view["faults"]]
        try:
            self.blueprint = file.load(text)._blueprint
        except DefinitionError:
            self.blueprint = None

    def parts(self, *kinds):
        """Those that the root runs once."""
        return [part for part in self.view["parts"] if part["kind"] in kinds and len(part["ids"]) == 1]

    def states(self):
        """There are none if paths do not tell them apart, as when a whole machine has been duplicated."""
        if any("~" in id for id in self.blueprint.by_id):
            return []
        return [part for part in self.parts("state") if part["slot"] == "states"]

    def vertices(self):
        return [vertex for chart in self.blueprint.charts.values() for vertex in chart.vertices]

    def arrows(self, renamed=str):
        """Each state's own transitions, in order, by the paths of their ends."""
        return {
            renamed(vertex.definition.path): [
                (sorted(renamed(target.definition.path) for target in route.targets), route.definition.on)
                for route in vertex.own
            ]
            for vertex in self.vertices()
            if vertex.parent
        }

    @functools.cached_property
    def _located(self):
        return parse_yaml(self.text, "", Faults())

    def comments_of(self, address):
        """Those on a value's lines, right above it, or indented under it."""
        located, lines = self._located, self.text.splitlines()

        def line_of(address):
            around = at(located, address[:-1])
            places = around.places if isinstance(around, list) else around.key_places
            return places[address[-1]].line - 1

        every = list(addresses(located))
        address = next(each for each in every if list(map(str, each)) == list(map(str, address)))
        after = [each for each in every[every.index(address) :] if not within(each, address)]
        first, end = line_of(address), line_of(after[0]) if after else len(lines)
        while first and re.match(r"[\s-]*(#|$)", lines[first - 1]) and lines[first - 1].strip():
            first -= 1
        margin = len(lines[line_of(address)]) - len(lines[line_of(address)].lstrip())
        while end > first + 1 and re.match(rf" {{0,{margin}}}#|\s*$", lines[end - 1]):
            end -= 1
        return set(COMMENT.findall("\n".join(lines[first : max(end, line_of(address) + 1)])))


# Each of these gives an edit, the addresses whose comments may go, and a check; or None if it has no place.


def _plain(before, edit, change, doomed=()):
    expected = copy.deepcopy(before.data)
    change(expected)

    def check(after):
        assert after.data == expected

    return edit, doomed, check


def set_a_value(before, chance):
    address, value = chance.choice(list(addresses(before.data))[1:]), chance.choice(VALUES)
    old = at(before.data, address)
    if isinstance(old, dict) and chance.random() < 0.5 and "extra" not in old:
        address, old = (*address, "extra"), None

    def change(data):
        at(data, address[:-1])[address[-1]] = value

    doomed = [address] if isinstance(old, list | dict) else []
    return _plain(before, {"do": "set", "at": address, "value": value}, change, doomed)


def change_a_number(before, chance):
    numbers = [each for each in addresses(before.data) if type(at(before.data, each)) in (int, float)]
    if not numbers[1:]:
        return None
    address = chance.choice(numbers[1:])
    value = at(before.data, address) + 1

    def check(after):
        assert at(after.data, address) == value
        pairs = zip(before.text.splitlines(True), after.text.splitlines(True), strict=True)
        assert sum(old != new for old, new in pairs) == 1

    return {"do": "set", "at": address, "value": value}, [], check


def remove_a_value(before, chance):
    address = chance.choice(list(addresses(before.data))[1:])
    edit = {"do": "remove", "at": address}
    return _plain(before, edit, lambda data: at(data, address[:-1]).pop(address[-1]), [address])


def insert_an_item(before, chance):
    lists = [each for each in addresses(before.data) if isinstance(at(before.data, each), list)]
    if not lists:
        return None
    address, value = chance.choice(lists), chance.choice(VALUES)
    index = chance.randint(0, len(at(before.data, address)))
    edit = {"do": "insert", "at": (*address, index), "value": value}
    return _plain(before, edit, lambda data: at(data, address).insert(index, value))


def _listed(before, chance):
    parts = before.parts("node", "transition")
    listed = [part["address"] for part in parts if isinstance(part["address"][-1], int)]
    # A child of `random` takes its weight along.
    listed = [address for address in listed if "random" not in address[-3:]]
    return chance.choice(listed) if listed else None


def reorder(before, chance):
    if (address := _listed(before, chance)) is None:
        return None
    index = chance.randrange(len(at(before.data, address[:-1])))

    def change(data):
        items = at(data, address[:-1])
        items.insert(index, items.pop(address[-1]))

    return _plain(before, {"do": "move", "at": address, "index": index}, change)


def duplicate_an_item(before, chance):
    if (address := _listed(before, chance)) is None:
        return None
    edit, item = {"do": "duplicate", "at": address}, at(before.data, address)
    return _plain(before, edit, lambda data: at(data, address[:-1]).insert(address[-1], item))


def move_a_node(before, chance):
    address = _listed(before, chance)
    idle = [
        part["address"] for part in before.states() if "exit" not in (at(before.data, part["address"]) or {})
    ]
    idle = [state for state in idle if address and not within(state, address[:-1])]
    if not idle or len(at(before.data, address[:-1])) < 2 or address[-2] in ("transitions", "any", "initial"):
        return None
    state = chance.choice(idle)

    def change(data):
        item = at(data, address[:-1]).pop(address[-1])
        at(data, state[:-1])[state[-1]] = {**(at(data, state) or {}), "exit": [item]}

    return _plain(before, {"do": "move", "at": address, "to": [*state, "exit"]}, change)


def wrap(before, chance):
    address = chance.choice(before.parts("node"))["address"]
    node = at(before.data, address)
    kind, more, wrapped = chance.choice(
        [("selector", {}, [node]), ("timeout", {"seconds": 2}, {"seconds": 2, "do": node})]
    )

    def change(data):
        at(data, address[:-1])[address[-1]] = {kind: wrapped}

    return _plain(before, {"do": "wrap", "at": address, "kind": kind, "with": more}, change)


def lift(before, chance):
    parts = [
        part for part in before.parts("node", "state", "behavior", "transition") if part["slot"] != "define"
    ]

    def check(after):
        assert after.faults == []
        assert after.view["definition"] == before.view["definition"]

    name = f"Lifted{chance.randrange(10**6)}"
    return {"do": "lift", "at": chance.choice(parts)["address"], "name": name}, [], check


def rename_a_variable(before, chance):
    if not before.data.get(word := chance.choice(("inputs", "blackboard"))):
        return None
    old, new = chance.choice(list(before.data[word])), f"renamed{chance.randrange(10**6)}"

    def check(after):
        assert after.faults == []
        assert list(after.data[word]) == [new if name == old else name for name in before.data[word]]
        assert json.dumps(after.data).replace(new, old) == json.dumps(before.data)

    return {"do": "rename", "at": [word, old], "name": new}, [], check


def _moving(moves):
    def renamed(path):
        found = (new + path[len(old) :] for old, new in moves.items() if f"{path}/".startswith(f"{old}/"))
        return next(found, path)

    return renamed


def _beside(path, *names):
    return "/".join([*path.split("/")[:-1], *names])


def _free_name(before, chance):
    taken = {part["name"] for part in before.view["parts"]}
    return chance.choice([name for name in NAMES if name not in taken] or [f"S{chance.randrange(10**6)}"])


def rename_a_state(before, chance):
    if not before.states():
        return None
    state, name = chance.choice(before.states()), _free_name(before, chance)

    def check(after):
        assert after.faults == []
        assert after.arrows() == before.arrows(_moving({state["ids"][0]: _beside(state["ids"][0], name)}))

    return {"do": "rename", "at": state["address"], "name": name}, [], check


def fold(before, chance):
    if not before.states():
        return None
    first, name = chance.choice(before.states()), _free_name(before, chance)
    siblings = [part for part in before.states() if part["address"][:-1] == first["address"][:-1]]
    chosen = chance.sample(siblings, chance.randint(1, len(siblings)))
    moves = {part["ids"][0]: _beside(part["ids"][0], name, part["name"]) for part in chosen}

    def check(after):
        assert after.faults == []
        assert after.arrows() == before.arrows(_moving(moves)) | {_beside(first["ids"][0], name): []}

    return {"do": "fold", "at": [part["address"] for part in chosen], "name": name}, [], check


def _two_of_a_machine(before, chance):
    charts = [{v.definition.id for v in chart.vertices} for chart in before.blueprint.charts.values()]
    if not charts:
        return None
    ids = chance.choice(charts)
    states = [part for part in before.states() if part["ids"][0] in ids]
    return chance.sample(states, 2) if len(states) > 1 else None


def nest(before, chance):
    if (pair := _two_of_a_machine(before, chance)) is None or within(pair[1]["address"], pair[0]["address"]):
        return None
    state, into = pair
    moves = {state["ids"][0]: f"{into['ids'][0]}/{state['name']}"}

    def check(after):
        # It may be a fault for the layers, as when one is final, but no name is lost.
        assert not any(fault.startswith("no state") for fault in after.faults)
        assert after.faults or after.arrows() == before.arrows(_moving(moves))

    starts = [p["address"] for p in before.view["parts"] if p["slot"] in ("initial", "histories")]
    return {"do": "nest", "at": [state["address"]], "into": into["address"]}, starts, check


def connect(before, chance):
    if (pair := _two_of_a_machine(before, chance)) is None or before.blueprint.by_id[pair[0]["ids"][0]].final:
        return None
    source, target = pair

    def check(after):
        expected = before.arrows()
        expected[source["ids"][0]].append((target["ids"], ("Poked",)))
        assert after.faults == []
        assert after.arrows() == expected

    edit = {"do": "connect", "from": source["address"], "to": target["address"], "with": {"on": "Poked"}}
    return edit, [], check


def delete_a_state(before, chance):
    states = [part for part in before.states() if len(at(before.data, part["address"][:-1])) > 1]
    if not states:
        return None
    state = chance.choice(states)

    def is_gone(path):
        return f"{path}/".startswith(f"{state['ids'][0]}/")

    def check(after):
        expected = {
            path: [
                (left, on) for ends, on in arrows if (left := [e for e in ends if not is_gone(e)]) or not ends
            ]
            for path, arrows in before.arrows().items()
            if not is_gone(path)
        }
        assert all(fault.startswith("no state or behavior") for fault in after.faults)
        assert after.faults or after.arrows() == expected

    incoming = [
        p["address"] for p in before.view["parts"] if any(within(t, state["address"]) for t in p["targets"])
    ]
    return {"do": "delete", "at": [state["address"]]}, [state["address"], *incoming], check


def duplicate_a_state(before, chance):
    # What a copy uses from `define` is shared, and goes on leading to the original.
    states = [part for part in before.states() if "Lifted" not in str(at(before.data, part["address"]))]
    if not states:
        return None
    state = chance.choice(states)

    def check(after):
        assert after.faults == []
        (name,) = at(after.data, state["address"][:-1]).keys() - at(before.data, state["address"][:-1]).keys()
        copies = before.arrows(_moving({state["ids"][0]: _beside(state["ids"][0], name)}))
        assert after.arrows() == copies | before.arrows()

    return {"do": "duplicate", "at": state["address"]}, [], check


EDITS = (
    set_a_value,
    change_a_number,
    remove_a_value,
    insert_an_item,
    reorder,
    duplicate_an_item,
    move_a_node,
)
EDITS += (
    wrap,
    lift,
    rename_a_variable,
    rename_a_state,
    fold,
    nest,
    connect,
    delete_a_state,
    duplicate_a_state,
)
