"""Charts written in SCXML run on the ordinary runtime, and behave the same once converted."""

import logging
import math
from xml.sax.saxutils import quoteattr

import pytest
from click.testing import CliRunner

from cunning import Brain, StepLimitError, load
from cunning.cli import main


@pytest.fixture(params=["directly", "converted"])
def started(request, tmp_path):
    def start(body, options="", **brain_options):
        file = tmp_path / "guard.scxml"
        file.write_text(f'<scxml xmlns="http://www.w3.org/2005/07/scxml" {options}>{body}</scxml>', "utf-8")
        if request.param == "converted":
            result = CliRunner().invoke(
                main, ["convert", "--force", str(file), str(file := tmp_path / "a.yaml")]
            )
            assert result.exit_code == 0, result.output
        brain = Brain(load(file), **brain_options)
        brain.start()
        return brain

    return start


def hear(brain, *events):
    for event in events:
        brain.send(event)
        brain.tick(0)
    return brain.active


DATA = """<datamodel>
  <data id="hits" expr="3"/> <data id="word" expr="'7'"/> <data id="given"/> <data id="nobody" expr="null"/>
  <data id="result"/>
</datamodel>"""

# The expression, what the game puts in `given`, and what ECMAScript makes of it.
EXPRESSIONS = [
    ("-7 % hits", None, -1),
    ("7.5 % -2", None, 1.5),
    ("1 + 2 * hits - -1", None, 8),
    ("hits / 0", None, math.inf),
    ("2 ** hits ** 2", None, 512),
    ("0x10 + 010 + 1e2 + .5", None, 124.5),
    ("word + hits", None, "73"),
    ("word - hits", None, 4),
    ("hits + 1 + word + hits + 1", None, "4731"),
    ("given + 1 + 2", 4, 7),
    ("given + 1 + 2", "4", "412"),
    ("given + 1", True, 2),
    ("given + 1", None, math.nan),
    ("nobody + 1", None, 1),
    ("'' + given + ' ' + nobody", None, "undefined null"),
    ("'' + (hits / 3) + ' ' + given + ' ' + (hits > 1)", 1e21, "1 1e+21 true"),
    ("'' + given + ' ' + given / 100 + ' ' + -1 / 0", 0.00001, "0.00001 1.0000000000000001e-7 -Infinity"),
    ("word == 7", None, True),
    ("word === 7", None, False),
    ("given == 1", True, True),
    ("given === 1", True, False),
    ("given !== true", 1, True),
    ("given == 0", "", True),
    ("given == 0", None, False),
    ("given == null && given === undefined && nobody !== undefined", None, True),
    ("given < word", "10", True),
    ("given < word", 10, False),
    ("given < 1 || given >= 1", None, False),
    ("3 > 2 > 1", None, False),
    ("given || 'nobody'", math.nan, "nobody"),
    ("given && hits", 0, 0),
    ("given ?? hits", 0, 0),
    ("!given == false", "0", True),
    ("hits > 5 ? 'many' : hits > 1 ? 'some' : 'one'", None, "some"),
    ("typeof given + typeof word + typeof nobody", None, "undefinedstringobject"),
    ("Math.round(2.5) + ' ' + Math.round(-2.5) + ' ' + Math.floor(-0.5)", None, "3 -2 -1"),
    ("Math.ceil(1.2) + Math.trunc(-1.7) + Math.sign(-hits) + Math.abs(-4)", None, 4),
    ("Math.max(1, given)", None, math.nan),
    ("Math.min(hits, word, 5) + Math.max(2)", None, 5),
    ("Math.hypot(hits, 4) + Math.log10(1000) + Math.log2(8) + Math.sqrt(9)", None, 14),
    ("Math.cos(Math.PI) + Math.atan(1) * 4 / Math.PI + Math.sinh(0)", None, 0),
    ("1 / -0 + ' ' + 1 / (0 * -hits) + ' ' + 1 / Math.round(-0.2)", None, "-Infinity -Infinity -Infinity"),
    ("Math.hypot() + Math.hypot(-hits)", None, 3),
    ("Math.acos(2)", None, math.nan),
    ("Math.floor(0.5) /* always */;", None, 0),
    ("'=hits'", None, "=hits"),
    (r"'it\'s \u00e9\n\ud83d\ude00'", None, "it's é\n😀"),
    ("_name + In('Idle')", None, "Guardtrue"),
]


@pytest.mark.parametrize(("source", "given", "expected"), EXPRESSIONS)
def test_an_expression_means_what_it_does_in_ecmascript(started, source, given, expected):
    state = f"""<state id="Idle">
      <onentry><assign location="result" expr={quoteattr(source)}/></onentry>
      <transition cond={quoteattr(source)} target="Holds"/>
    </state> <state id="Holds"/>"""
    brain = started(DATA + state, 'name="Guard"', blackboard={"given": given})
    result = brain.blackboard["result"]
    assert result == pytest.approx(expected, nan_ok=True)
    assert isinstance(result, bool) == isinstance(expected, bool)
    assert brain.is_in("Holds") == (bool(expected) and expected == expected)


def test_all_data_is_set_in_order_before_any_state_is_entered(started):
    brain = started("""
      <datamodel><data id="base" expr="2"/><data id="spare"/><data id="shout"> Who  goes? </data></datamodel>
      <state id="Idle"><onentry><assign location="spare" expr="reach + 1"/></onentry></state>
      <state id="Never">
        <datamodel><data id="reach" expr="base * 3"/><data id="n">5</data></datamodel>
      </state>""")
    assert brain.blackboard == {"base": 2, "spare": 7, "shout": "Who goes?", "reach": 6, "n": 5}


def test_a_variable_may_change_its_type(started):
    brain = started("""
      <datamodel><data id="loot" expr="1"/></datamodel>
      <state id="Idle">
        <transition event="add"><assign location="loot" expr="loot + 1"/></transition>
        <transition event="name"><assign location="loot" expr="'gem'"/></transition>
      </state>""")
    hear(brain, "add")
    assert brain.blackboard["loot"] == 2
    hear(brain, "name", "add")
    assert brain.blackboard["loot"] == "gem1"


def test_data_may_be_named_like_anything_of_pythons_or_ours(started):
    names = [
        "pass",
        "pass_",
        "None",
        "none",
        "TRUE",
        "$gold",
        "now",
        "target",
        "text",
        "name",
        "use",
        "größe",
    ]
    data = "".join(f'<data id="{name}" expr="{2**index}"/>' for index, name in enumerate(names))
    brain = started(f"""<datamodel>{data}<data id="sum"/></datamodel>
      <state id="Idle">
        <onentry><assign location="sum" expr="'' + ({" + ".join(names)}) + null"/></onentry>
      </state>""")
    assert brain.blackboard["sum"] == "4095null"
    assert (brain.blackboard["pass__"], brain.blackboard["_gold"], brain.blackboard["now"]) == (1, 32, 64)


def test_states_and_events_may_be_named_like_yaml_values(started):
    names = ["true", "1", "null", "1.10", "007", "use", "states", "on", "~", "a:b"]
    states = "".join(
        f'<state id="{name}"><transition event="{after}" target="{after}"/></state>'
        for name, after in zip(names, [*names[1:], names[0]], strict=True)
    )
    brain = started(states)
    assert [hear(brain, name) for name in names[1:]] == [(name,) for name in names[1:]]


def test_each_brain_has_a_session_id_of_its_own_that_follows_its_seed(started):
    chart = '<datamodel><data id="me" expr="\'npc \' + _sessionid"/></datamodel><state id="Idle"/>'
    first, again, other = (started(chart, seed=seed).blackboard["me"] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("descriptor", ["door", "door.", "door.*", "bell door"])
def test_an_event_descriptor_matches_whole_tokens_from_the_front(started, descriptor):
    chart = f'<state id="Idle"><transition event="{descriptor}" target="Look"/></state><state id="Look"/>'
    heard = [
        event for event in ("door", "door.open", "doors", "a.door") if "Look" in hear(started(chart), event)
    ]
    assert heard == ["door", "door.open"]


@pytest.mark.parametrize(("health", "mood"), [(90, "proud"), (50, "wary"), (30, ""), (5, "afraid")])
def test_only_the_first_branch_that_holds_runs(started, health, mood):
    chart = """<datamodel><data id="health" expr="0"/><data id="mood" expr="''"/></datamodel>
      <state id="Idle"><onentry>
        <if cond="health > 80"><assign location="mood" expr="mood + 'proud'"/>
        <elseif cond="health > 40"/><assign location="mood" expr="mood + 'wary'"/>
        <elseif cond="health > 20"/>
        <else/><assign location="mood" expr="mood + 'afraid'"/></if>
        <if cond="health > 0"><else/></if>
      </onentry></state>"""
    assert started(chart, blackboard={"health": health}).blackboard["mood"] == mood


@pytest.mark.parametrize(
    "source",
    [
        "Math.max(Math.random() * n, Math.random() * n)",
        "n ** Math.random()",
        "n / Math.ceil(Math.random() * n)",
    ],
)
def test_a_random_number_may_be_part_of_a_sum(started, source):
    chart = f'<datamodel><data id="n" expr="6"/><data id="roll" expr="{source}"/></datamodel><state/>'
    assert 0 < started(chart, seed=1).blackboard["roll"] <= 6


def test_each_branch_draws_its_own_random_number(started):
    chart = """<datamodel><data id="moves" expr="''"/></datamodel>
      <state id="Fight"><transition event="act">
        <if cond="Math.random() > 0.5"><assign location="moves" expr="moves + 'a'"/>
        <elseif cond="Math.random() > 0.5"/><assign location="moves" expr="moves + 'b'"/></if>
      </transition></state>"""
    brain = started(chart, seed=1)
    hear(brain, *["act"] * 400)
    assert [brain.blackboard["moves"].count(move) for move in "ab"] == pytest.approx([200, 100], abs=35)


def test_an_error_skips_the_rest_of_its_block_but_not_the_next_block(started):
    errors = []
    chart = """<datamodel><data id="cry"/><data id="steps" expr="''"/></datamodel>
      <state id="Idle">
        <onentry>
          <assign location="steps" expr="steps + 'a'"/>
          <if cond="true"><assign location="cry" expr="cry + cry"/><raise event="skipped"/></if>
          <assign location="steps" expr="steps + 'b'"/>
        </onentry>
        <onentry><assign location="steps" expr="steps + 'c'"/></onentry>
        <transition event="skipped" target="Wrong"/>
      </state><state id="Wrong"/>"""
    brain = started(
        chart, blackboard={"cry": "a" * 6000}, on_error=lambda _, error: errors.append(str(error))
    )
    assert (brain.blackboard["steps"], brain.active) == ("ac", ("Idle",))
    assert errors == ["this text is longer than the limit of 10,000 characters"]


ALARM = """<state id="Wait">
    <onentry><send id="first" event="ring" delay="500ms"/><send event="ring" delayexpr="'1.5s'"/></onentry>
    <transition event="calm"><cancel sendid="first"/></transition>
    <transition event="ring" target="Alarm"/>
  </state><state id="Alarm"/>"""


@pytest.mark.parametrize(("events", "quarters"), [((), 2), (("calm",), 6)])
def test_a_delayed_event_comes_on_game_time_unless_it_is_canceled(started, events, quarters):
    brain = started(ALARM)
    hear(brain, *events)
    for _ in range(quarters):
        assert brain.active == ("Wait",)
        brain.tick(0.25)
    assert brain.active == ("Alarm",)


def test_an_internal_event_overtakes_one_that_was_sent_before_it(started):
    brain = started("""<state id="Idle">
        <onentry><send event="outer"/><send event="inner" target="#_internal"/></onentry>
        <transition event="inner" target="Quick"/><transition event="outer" target="Wrong"/>
      </state>
      <state id="Quick"><transition event="outer" target="Right"/></state>
      <state id="Right"/><state id="Wrong"/>""")
    assert brain.active == ("Quick",)
    brain.tick(0)
    assert brain.active == ("Right",)


def test_a_final_state_at_the_top_runs_its_exit_once_as_the_chart_ends(started):
    brain = started("""<datamodel><data id="drops" expr="0"/></datamodel>
      <final id="Dead"><onexit><assign location="drops" expr="drops + 1"/></onexit></final>""")
    assert (brain.active, brain.blackboard["drops"]) == (("Dead",), 1)
    brain.stop()
    assert brain.blackboard["drops"] == 1


def test_a_transition_on_the_chart_itself_is_tried_last(started):
    brain = started("""<transition event="*" target="Lost"/>
      <state id="Idle"><transition event="go" target="Walk"/></state><state id="Walk"/><state id="Lost"/>""")
    assert [hear(brain, "go"), hear(brain, "go")] == [("Walk",), ("Lost",)]


def test_a_state_with_no_id_gets_a_name_that_is_free(started):
    assert started('<state><state id="unnamed_1"/></state>').active == ("unnamed_2/unnamed_1",)


def test_the_null_data_model_asks_about_states(started):
    chart = """<parallel id="Body"><state id="Legs"/>
      <state id="Arms">
        <state id="Down"><transition cond="In(Legs)" target="Up"/></state><state id="Up"/>
      </state>
    </parallel>"""
    assert started(chart, 'datamodel="null"').active == ("Body/Legs", "Body/Arms/Up")


def test_a_log_joins_its_label_and_its_value(started, caplog):
    caplog.set_level(logging.INFO, "cunning")
    logs = '<log label="half" expr="1 / 2"/><log label="=plain"/><log expr="2 / 2"/><log/>'
    started(f'<state id="Idle"><onentry>{logs}</onentry></state>')
    assert [line.partition(": ")[2] for line in caplog.messages] == ["half: 0.5", "=plain", "1", ""]


def test_an_endless_eventless_loop_is_an_error_and_not_a_hang(started):
    with pytest.raises(StepLimitError, match="Spin"):
        started('<state id="Spin"><transition target="Spin"/></state>')
