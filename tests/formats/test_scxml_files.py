"""SCXML files as editors save them load; what is not covered is refused by name and line."""

import pytest
from click.testing import CliRunner

from cunning import Brain, DefinitionError, load, watch
from cunning.cli import main
from cunning.editing import AssetFile

CHART = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE scxml>
<s:scxml xmlns:s="http://www.w3.org/2005/07/scxml" xmlns:qt="http://www.qt.io/2015/02/scxml-ext"
         version="1.0" binding="early" qt:editorversion="12">
  <qt:editorinfo><s:script>not the chart's</s:script></qt:editorinfo>
  <s:state id="Müde">
    <!-- a comment --><?editor folded?>
    <s:transition event="wecken" cond="" type="external" target=" Wach "><qt:editorinfo/></s:transition>
  </s:state>
  <s:state id="Wach"/>
</s:scxml>"""


@pytest.fixture
def faults_in(tmp_path):
    def read(text):
        (file := tmp_path / "guard.scxml").write_bytes(text if isinstance(text, bytes) else text.encode())
        with pytest.raises(DefinitionError) as caught:
            load(file)
        assert {fault.file for fault in caught.value.faults} == {str(file)}
        return caught.value.faults

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["UTF-8", "utf-8-sig", "UTF-16", "ISO-8859-1", "windows-1252"])
def test_a_chart_from_an_editor_loads_in_any_encoding_that_it_declares(encoding, newline, tmp_path):
    file = tmp_path / "Guard.SCXML"
    file.write_text(CHART.format(encoding=encoding.removesuffix("-sig")), encoding, newline=newline)
    brain = Brain(load(file))
    brain.start()
    assert (brain.archetype.name, brain.active) == ("Guard", ("Müde",))
    brain.send("wecken")
    brain.tick(0)
    assert brain.active == ("Wach",)


def door(options="", inside="", cond=""):
    return f"""<scxml xmlns="http://www.w3.org/2005/07/scxml" xmlns:ed="urn:some-tool" {options}>
      <state id="Shut"><transition event="push" cond="{cond}" target="Ajar">{inside}</transition></state>
      <state id="Ajar"/>
    </scxml>"""


def pushed(brain):
    brain.send("push")
    brain.tick(0)
    return brain.active


@pytest.mark.parametrize(
    "text",
    [
        *(door(f'version="{version}"') for version in ("0.9", "1", "1.1", "1.0.0")),
        *(door(f'datamodel="{label}"') for label in ("jexl", "xpath", "cplusplus:Door:door.h")),
        *(door(f'datamodel="{label}"', cond="1 + 1 === 2") for label in ("ECMAScript", "javascript")),
        door('datamodel="lua"', """<log label="Door" expr="'ajar'"/>""", "In('Shut') &amp;&amp; !In('Ajar')"),
        door('profile="ecmascript" exmode="lax" binding="late"'),
        door(inside='<ed:waypoints><ed:point x="1"/></ed:waypoints><ed:layoutInfo/>'),
        door(inside='<send event="creak" namelist="" targetexpr="" delay=""/>'),
    ],
)
def test_a_label_or_a_note_that_changes_nothing_is_no_fault(text, tmp_path):
    (file := tmp_path / "door.scxml").write_text(text)
    assert pushed(Brain(load(file))) == ("Ajar",)


def test_a_drafts_initialstate_is_the_initial_state(tmp_path):
    (file := tmp_path / "door.scxml").write_text(door('initialstate="Ajar"'))
    brain = Brain(load(file))
    brain.start()
    assert brain.active == ("Ajar",)


@pytest.mark.parametrize("attribute", ["datamodel", "profile"])
@pytest.mark.parametrize(
    ("inside", "cond"),
    [("", "0"), ("", "1 == '1'"), ('<log expr="7 / 2"/>', ""), ("""<log expr="'${who}'"/>""", "")],
)
def test_what_depends_on_a_foreign_data_model_is_refused(faults_in, attribute, inside, cond):
    (fault,) = faults_in(door(f'{attribute}="lua"', inside, cond))
    assert fault.line == 2
    assert 'the data model "lua" is not supported' in fault.message


def test_a_chart_may_be_named_xml_wherever_a_chart_is_named(tmp_path):
    (file := tmp_path / "door.XML").write_text(door(cond="false"))
    brain = Brain(load(file))
    watch(brain, interval=0)
    assert pushed(brain) == ("Shut",)
    file.write_text(door())
    brain.tick(0)
    assert pushed(brain) == ("Ajar",)

    for arguments in (
        ["show", file],
        ["check", file, "--ignore=dead-end"],
        ["convert", file, tmp_path / "door.yaml"],
    ):
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert result.exit_code == 0, result.output
    assert pushed(Brain(load(tmp_path / "door.yaml"))) == ("Ajar",)
    edited = AssetFile(file, tmp_path)
    assert "cunning convert" in edited.why_read_only
    assert pushed(Brain(edited.load(door()))) == ("Ajar",)


def test_a_delay_may_have_an_exponent(tmp_path):
    (file := tmp_path / "fuse.scxml").write_text(
        '<scxml><state><onentry><send event="go" delay="1e3ms"/></onentry>'
        '<transition event="go" target="Off"/></state><state id="Off"/></scxml>'
    )
    brain = Brain(load(file))
    assert [brain.tick(0.5) is not None and brain.is_in("Off") for _ in range(2)] == [False, True]


IN_A_STATE = {
    '<invoke type="scxml"/>': "<invoke> is not supported",
    '<final id="End"><donedata/></final>': "<donedata> is not supported",
    '<datamodel><data id="map" src="map.json"/></datamodel>': '"src" on <data> is not supported',
    '<datamodel><data id="map">[1, 2]</data></datamodel>': "an array or an object is not supported",
    '<datamodel><data id="map"><rooms/></data></datamodel>': "<rooms>",
    '<datamodel><data id="hp"/></datamodel>': 'there is already data "hp", on line 1',
    '<datamodel><data id="a" expr="b"/><data id="b"/></datamodel>': 'reads "b" before',
    '<datamodel><data id="_event"/></datamodel>': "an id that can name a variable",
    '<transtion target="Idle"/>': 'did you mean "transition"?',
    '<transition evnt="go"/>': 'did you mean "event"?',
    '<transition event="go" target="Idel"/>': 'no state "Idel"; did you mean "Idle"?',
    '<transition event="go" type="local"/>': "internal or external",
    """<transition cond="In('Idel')"/>""": 'did you mean "Idle"?',
    '<state id="Idle"/>': 'there is already a state "Idle", on line 2',
    '<transition cond="Math.random() > 0.5"/>': "Math.random() is not supported in this cond",
    '<state id="$previous"/>': "cannot be the id",
    '<raise event="go"/>': "<raise> cannot be inside <state>",
    '<state id="A"/><history id="H" type="wide"/>': '"wide"',
    '<state id="A"/><initial><transition event="go" target="A"/></initial>': 'no "event" or "cond"',
    '<state id="A"/><initial><transition target="Idle"/></initial>': "not inside",
    '<transition event="go, run"/>': "remove the commas",
    '<transition target="Big Fight"/><state id="Big Fight"/>': "cannot hold a space",
    '<state id="A">onentry/></state>': "cannot hold text",
    '<include xmlns="http://www.w3.org/2001/XInclude" href="more.xml"/>': "XInclude",
}
STEPS = {
    "<script>hp = 1</script>": "<script> is not supported",
    '<foreach array="hp" item="x"/>': "<foreach> is not supported",
    '<play xmlns="urn:game"/>': "the custom action <play>",
    '<setPosition xmlns="urn:game"/>': "the custom action <setPosition>",
    '<send event="go"><param name="a" expr="1"/></send>': "<param> is not supported",
    '<send event="go" namelist="hp"/>': '"namelist" on <send>',
    '<send event="go" target="#_parent"/>': "#_parent",
    '<send event="go" type="http"/>': 'type="http"',
    '<send event="go" delay="300"/>': '"300ms"',
    '<send event="go" delayexpr="hp + \'s\'"/>': '"delayexpr" is not supported',
    "<raise/>": 'one "event"',
    '<cancel sendid="timer"/>': '"timer"',
    '<assign location="hq" expr="1"/>': 'there is no data "hq"',
    '<assign location="hp.max" expr="1"/>': 'location="hp.max" is not supported',
    '<if cond="hp"><else/><elseif cond="hp"/></if>': "cannot come after <else>",
}
EXPRESSIONS = {
    "_event.data": '"_event" is not supported',
    "hp.length": '".length", is not supported',
    "hp = 1": "assignment",
    "hp++": '"++" is not supported',
    "hp | 1": '"|" is not supported',
    "[1]": "an array",
    "parseInt(hp)": "parseInt() is not supported",
    "Math.flor(hp)": 'did you mean "floor"?',
    "hp and hp": '"and" is out of place',
    "(hp > 1,5)": "decimal comma",
    "(hp": "ends too early",
    "'hp": "never closed",
    "mana": 'there is no data "mana"',
    "Math.sign(Math.random())": "drawn twice",
    "typeof (hp ? null : undefined)": "null or undefined",
    "(" * 500: "nests deeper than the limit",
    "Math.sign(" * 20 + "hp" + ")" * 20: "grows past the limit",
}
REFUSED = {
    **IN_A_STATE,
    **{f"<onentry>{step}</onentry>": words for step, words in STEPS.items()},
    **{f'<onexit><log expr="{source}"/></onexit>': words for source, words in EXPRESSIONS.items()},
}


@pytest.mark.parametrize(("line", "words"), REFUSED.items(), ids=REFUSED.values())
def test_what_is_not_covered_is_refused_by_name_and_line(faults_in, line, words):
    head = '<scxml><datamodel><data id="hp" expr="1"/></datamodel>\n<state id="Idle">'
    (fault,) = faults_in(f"{head}\n{line}\n</state></scxml>")
    assert fault.line == 3
    assert words in fault.message


def test_every_fault_is_listed_at_once_with_its_column(faults_in):
    faults = faults_in('<scxml version="2.0">\n  <script/>\n<state id="A">  <invoke/></state></scxml>')
    assert [(fault.line, fault.column) for fault in faults] == [(1, 1), (2, 3), (3, 17)]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
GROWING = f'<log expr="{"Math.sign(" * 4}1{")" * 4}"/>'
FILES = {
    "empty": "",
    "not even a blank line": '\n<?xml version="1.0"?><scxml/>',
    "```": "```xml\n<scxml/>\n```",
    "straight quotes": "<scxml name=\u201cImp\u201d/>",
    "no-break": '<scxml\u00a0name="Imp"/>',
    'a comment cannot hold "--"': "<!-- a -- b --><scxml/>",
    'write encoding="UTF-8"': '<?xml version="1.0" encoding="utf8"?><scxml name="Müde"/>',
    "<state> on line 2 is still open": "<scxml>\n<state>\n</scxml>",
    "&lt;": '<scxml><state><transition cond="1 < 2"/></state></scxml>',
    "save the file as plain UTF-8": '<scxml><state id="Müde"/></scxml>'.encode("latin-1"),
    "save it as UTF-8": '<?xml version="1.0" encoding="Shift_JIS"?><scxml/>',
    "encoding": '<?xml version="1.0" encoding="elvish"?><scxml/>',
    "entity expansion": f'<!DOCTYPE scxml [<!ENTITY e0 "ha">{LAUGHS}]><scxml name="&e12;"/>',
    "remove the DOCTYPE": '<!DOCTYPE scxml SYSTEM "entities.dtd"><scxml name="&secret;"/>',
    "undefined entity": '<scxml name="&nbsp;"/>',
    "not <html>": "<html/>",
    "namespace": '<scxml xmlns="https://www.w3.org/2005/07/scxml"/>',
    "no states": "<scxml/>",
    "only early": '<scxml binding="late"><state><datamodel><data id="a"/></datamodel></state></scxml>',
    'not "null"': '<scxml datamodel="null"><datamodel><data id="a"/></datamodel><state/></scxml>',
    "expressions grow past": f"<scxml><state><onentry>{GROWING * 2000}</onentry></state></scxml>",
    "limit of 100 levels": "<scxml>" + "<state>" * 5000,
    "limit of 100,000 elements": "<scxml>" + "<state/>" * 100_001,
}


@pytest.mark.parametrize(("words", "text"), FILES.items(), ids=list(FILES))
def test_a_file_that_is_no_chart_is_refused_with_the_cause(faults_in, words, text):
    (fault,) = faults_in(text)
    assert words in fault.message
