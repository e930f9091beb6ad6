"""Any key or value can be recorded, labels are true, and being recorded keeps nothing alive."""

import decimal
import enum
import fractions
import gc
import itertools
import json
import math
import uuid
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from cunning import RUNNING, Archetype, Brain, Director, Recorder, Wait
from cunning.cli.log import log
from cunning.recording import labels
from cunning.recording.recording import Recording

WATCHER = Archetype("Watcher", Wait(1e9), inputs={"foe": object})


class Plain:
    pass


@dataclass(slots=True)
class Slotted:
    foe: object = None
    brain: object = None
    soul: object = None


def refuse(*_):
    raise RuntimeError("do not look")


class Touchy:
    name = id = __class__ = property(refuse)
    __repr__ = __str__ = __len__ = __iter__ = __getitem__ = __bool__ = refuse


class TouchyList(list):
    __iter__ = __getitem__ = refuse


class Endless(Mapping):
    __len__, __hash__ = refuse, object.__hash__

    def __iter__(self):
        return itertools.repeat(self)

    def __getitem__(self, key):
        return 0


class Unhashable(type):
    __hash__ = None


def seen(tmp_path, foes):
    """Show a brain each foe in turn. The last is dead before the next is made."""
    brain = Brain(WATCHER, {})
    with Recorder(tmp_path / "run.db").attach(brain):
        for make in foes:
            brain.agent["foe"] = None
            brain.agent["foe"] = make()
            brain.tick(0.1)
    with Recording.open(tmp_path / "run.db") as recording:
        return [frame.inputs["foe"] for frame in recording.frames(1, 1)]


@pytest.mark.parametrize("kind", [Plain, Slotted, SimpleNamespace, object])
def test_a_new_object_at_a_dead_ones_address_gets_a_label_of_its_own(tmp_path, kind):
    assert seen(tmp_path, [kind] * 30) == [f"<{kind.__name__} {n}>" for n in range(1, 31)]


@pytest.mark.parametrize("kind", [Plain, Slotted, SimpleNamespace])
def test_a_living_object_keeps_its_label(tmp_path, kind):
    first, second = kind(), kind()
    kept = seen(tmp_path, [lambda: first, *[lambda: second] * 100, lambda: first])
    assert kept[0] == kept[-1] != kept[1] == kept[-2]


def test_an_object_that_is_reused_or_rebuilt_goes_by_its_present_name_or_id(tmp_path):
    pooled = Plain()

    def reuse(name):
        pooled.name = name
        return pooled

    foes = [lambda: reuse("Ann"), lambda: reuse("Bob"), *[lambda: SimpleNamespace(id=7)] * 2]
    assert seen(tmp_path, foes) == ["<Plain Ann>", "<Plain Bob>", *["<SimpleNamespace #7>"] * 2]


def ring():
    value = {}
    value["self"] = value
    return value


ODD = [
    (lambda: (math.inf, math.nan), ["Infinity", "NaN"]),
    (lambda: 2**64 + 1, 2**64 + 1),
    (lambda: 10**5000, "<int>"),
    (lambda: np.uint64(2**63 + 1), 2**63 + 1),
    (lambda: np.float32("nan"), "NaN"),
    (lambda: fractions.Fraction(10**400), "<Fraction>"),
    (lambda: decimal.Decimal("sNaN"), "<Decimal 1>"),
    (lambda: "a\ud800", "a?"),
    (lambda: SimpleNamespace(name="\udc80"), "<SimpleNamespace ?>"),
    (lambda: enum.Enum("Odd", {"\ud800": 1})(1), "?"),
    (lambda: {1: "a", "1": "b", None: "c"}, {"1": "a", "1~2": "b", "None": "c"}),
    (lambda: {(1, 2): "a", (3, 4): "b", "\ud800": "c"}, {"[1, 2]": "a", "[3, 4]": "b", "?": "c"}),
    (ring, {"self": {"self": {"self": "{...}"}}}),
    (Touchy, "<Touchy>"),
    (lambda: {Touchy(): Touchy()}, {"<Touchy>": "<Touchy>"}),
    (TouchyList, "<TouchyList>"),
    (lambda: weakref.proxy(Plain()), "<ProxyType>"),
    (Unhashable("Strange", (), {}), "<Strange>"),
]


@pytest.mark.parametrize(("make", "kept"), ODD)
def test_an_odd_value_is_kept_as_plain_data(tmp_path, make, kept):
    assert seen(tmp_path, [make, lambda: 1]) == [kept, 1]


def test_no_odd_key_or_value_stops_a_recording_wherever_it_appears(tmp_path, caplog):
    odd = [*(make() for make, _ in ODD), Endless()]

    def spread(ctx):
        value = ctx.agent["foe"]
        ctx.blackboard["value"] = value
        ctx.draw("path", [value, value], label=value, **{"\ud800": 1})
        ctx.draw("point", value)
        return RUNNING

    brain = Brain(
        Archetype("Odd", spread, inputs={"foe": object}, blackboard={"value": None}), {}, name=Touchy()
    )
    brain.blackboard.update({"\ud800": 1, 10**5000: 2, Touchy(): 3, (1, 2): 4})
    with Recorder(tmp_path / "run.db").attach(brain) as recorder:
        for value in odd:
            brain.agent.update(foe=value, position=value)
            brain.send("\ud800", data=value, sender=value)
            recorder.draw("point", value, label=value)
            brain.tick(0.1)
    assert CliRunner().invoke(log, [str(tmp_path / "run.db")], catch_exceptions=False).exit_code == 0
    lines = CliRunner().invoke(log, [str(tmp_path / "run.db"), "--json"], catch_exceptions=False).output
    entries = [json.loads(line, parse_constant=refuse) for line in lines.splitlines()]
    assert sum(entry["kind"] == "message" for entry in entries) == len(odd)
    assert "has stopped" not in caplog.text


class Aloof:
    shape = property(refuse)


@pytest.mark.parametrize(
    "make",
    [
        Aloof,
        lambda: 10**5000,
        lambda: np.datetime64("2020-01-01"),
        lambda: np.complex64(1),
        fractions.Fraction,
        decimal.Decimal,
    ],
)
def test_an_odd_default_does_not_stop_a_recording(tmp_path, make):
    brain = Brain(Archetype("Odd", Wait(9), blackboard={"thing": make()}))
    with Recorder(tmp_path / "run.db").attach(brain):
        brain.tick(0.1)
    with Recording.open(tmp_path / "run.db") as recording:
        assert recording.archetype(recording.frame(1, 1).definition).name == "Odd"


def test_a_brain_goes_by_the_text_of_a_name_that_is_no_text(tmp_path):
    name = uuid.UUID(int=5)
    with Recorder(tmp_path / "run.db").attach(Brain(WATCHER, name=name)):
        pass
    assert Recording.open(tmp_path / "run.db").agents()[0].name == str(name)


def mortal(kind):
    """Return an agent, and a weak reference to something that only it refers to."""
    agent = kind()
    agent.foe, agent.soul = None, Plain()
    return agent, weakref.ref(agent.soul)


def is_dead(soul):
    gc.collect()
    return soul() is None


@pytest.mark.parametrize("kind", [Plain, Slotted])
@pytest.mark.parametrize("has_company", [False, True])
def test_a_stopped_agent_is_not_kept_alive(tmp_path, kind, has_company):
    agent, soul = mortal(kind)
    agent.brain, agent.foe = Brain(WATCHER, agent, name="gone"), agent
    other = Brain(WATCHER, {"foe": agent})
    with Recorder(keep=30).attach(agent.brain) as recorder:
        agent.brain.tick(0.1)
        if has_company:
            recorder.attach(other)
            other.tick(0.1)
        agent.brain.stop()
        agent = other.agent["foe"] = None
        for _ in range(2 * has_company):
            other.tick(0.1)
        assert is_dead(soul)
        assert Recording.open(recorder.dump(tmp_path / "last.db")).agent("gone").last_tick == 1


@pytest.mark.parametrize("kind", [Plain, Slotted])
def test_a_removed_agent_is_not_kept_alive_by_a_message_that_told_of_it(kind):
    (agent, soul), director = mortal(kind), Director()
    director.spawn(WATCHER, agent)
    director.spawn(WATCHER, {"foe": None})
    with Recorder(keep=30).attach(director):
        director.broadcast("Died", data=SimpleNamespace(who=agent), sender=agent)
        director.tick(0.1)
        director.remove(director.brain_of(agent))
        del agent
        for _ in range(2):
            director.tick(0.1)
        assert is_dead(soul)


def test_a_director_that_the_game_has_dropped_is_not_kept_alive():
    (agent, soul), director = mortal(Plain), Director()
    director.spawn(WATCHER, agent)
    with Recorder(keep=30).attach(director):
        director.tick(0.1)
        del director, agent
        assert is_dead(soul)


def test_an_object_in_a_cycle_that_allows_no_weak_reference_is_let_go_once_it_is_long_unseen(monkeypatch):
    monkeypatch.setattr(labels, "TICKS_HELD", 10)
    thing, soul = mortal(Slotted)
    thing.foe, brain = thing, Brain(WATCHER, {"foe": thing})
    with Recorder(keep=30).attach(brain):
        thing = brain.agent["foe"] = None
        for _ in range(11):
            brain.tick(0.1)
        assert is_dead(soul)


def test_a_stopped_brain_that_is_restarted_is_still_recorded(tmp_path):
    brain = Brain(WATCHER, {"foe": None})
    with Recorder(tmp_path / "run.db").attach(brain):
        brain.stop()
        brain.restart()
        for _ in range(3):
            brain.tick(0.1)
    assert Recording.open(tmp_path / "run.db").last_tick == 3
