"""`define`, `use` and `include`."""

import pytest

from cunning import DefinitionError, load, loads
from decisions.stage import Act, Npc, faults_of, only_fault


def test_a_subtree_takes_literals_expressions_and_defaults_as_arguments():
    npc = Npc(
        """
        inputs: {foe: str}
        define:
          Volley:
            parameters: {at: sky, shots: 1}
            act: {label: =at, ticks: =shots * 2}
        root:
          parallel: [use: Volley, use: {Volley: {at: =foe, shots: 0.5}}]
        """,
        foe="elk",
    )
    assert npc.tick() == "+sky +elk sky elk -elk(finished)"


def test_an_argument_that_is_an_expression_stays_whole_and_live():
    npc = Npc(
        """
        inputs: {a: int}
        define:
          While: {reactive_sequence: [condition: level * 2 == 6, act: work]}
        root: {use: {While: {level: =a + 1}}}
        """,
        a=2,
    )
    assert [npc.tick(), npc.tick(a=4)] == ["+work work", "-work(preempted)"]


def test_an_argument_may_be_a_node_or_a_message_name():
    npc = Npc("""
        define:
          Upon: [wait_for: =signal, =reaction]
        root: {use: {Upon: {signal: Horn, reaction: {act: charge}}}}
        """)
    npc.tick()
    npc.brain.send("Horn")
    assert npc.tick() == "+charge charge"


def test_an_argument_is_read_with_the_names_of_the_place_that_wrote_it():
    npc = Npc("""
        blackboard: {word: own}
        define:
          Say: {act: =word}
          SayOwn: {act: =word}
          Pass: {parallel: [use: {Say: {word: =other}}, use: SayOwn, act: =word]}
        root: {use: {Pass: {word: given, other: =word}}}
        """)
    assert npc.tick() == "+own +own +given own own given"


def test_a_definition_may_be_given_itself_as_an_argument_without_being_a_cycle():
    npc = Npc("""
        define:
          Briefly: {timeout: {seconds: 9, do: =step}}
        root: {use: {Briefly: {step: {use: {Briefly: {step: {act: a}}}}}}}
        """)
    assert npc.tick() == "+a a"


def test_each_use_has_its_own_cooldown():
    npc = Npc("""
        define:
          Shout: {cooldown: {seconds: 9, do: {act: {label: shout, ticks: 1}}}}
        root: {selector: [use: Shout, use: Shout]}
        """)
    assert [bool(npc.tick()) for _ in range(3)] == [True, True, False]


def test_a_used_state_keeps_its_transitions_and_gains_those_beside_use():
    npc = Npc("""
        define:
          Watch:
            states: {Left: {transitions: [{to: Right, on: Turn}]}, Right: {}}
            transitions: [{to: =relief, on: Bell}]
        root:
          machine:
            states:
              Gate: {use: {Watch: {relief: Tower}}}
              Tower:
                use: {Watch: {relief: Gate}}
                transitions: [{to: Bed, on: Dusk}]
              Bed: {}
        """)
    paths = npc.choices(1)
    for message in ("Turn", "Dusk", "Bell", "Bell", "Bell", "Dusk"):
        npc.brain.send(message)
        paths += npc.choices(1)
    assert paths == ["Gate/Left", "Gate/Right", "Gate/Right", "Tower/Left", "Gate/Left", "Tower/Left", "Bed"]


def test_behaviors_considerations_and_curves_can_be_used_too():
    npc = Npc(
        """
        inputs: {fear: float}
        define:
          Falling: {linear: {slope: -1, y_shift: 1}}
          Calm: {value: fear, curve: {use: Falling}}
          Chore: {weight: 2, considerations: [use: Calm], do: {act: =job}}
        root:
          utility:
            combine: product
            behaviors:
              Sweep: {use: {Chore: {job: sweep}}}
              Cook: {use: {Chore: {job: cook}}, weight: 8, considerations: [value: 0.5]}
        """,
        fear=0.25,
    )
    assert (npc.tick(), npc.scores) == ("+cook cook", {"Cook": 3, "Sweep": 1.5})


@pytest.mark.parametrize(
    ("define", "root", "cause"),
    [
        ("{Rest: {wait: 1}}", "{use: Rset}", 'did you mean "Rest"'),
        ("{Rest: {wait: 1}}", "Rest", "{use: Rest}"),
        ("{A: {use: A}}", "{use: A}", "A -> A"),
        ("{A: [use: B], B: {invert: {use: A}}}", "{use: A}", "A -> B -> A"),
        ("{Rest: {parameters: {time: 1}, wait: =time}}", "{use: {Rest: {tiem: 2}}}", 'did you mean "time"'),
        ("{Rest: {wait: 1}}", "{use: {Rest: {time: 2}}}", 'no parameter "time"'),
        ("{Rest: {wait: =time}}", "{use: Rest}", "Rest"),
        ("{Rest: {wait: =time}}", "{use: {Rest: {time: long}}}", "a number"),
        ("{Rest: {wait: =time}}", "{use: Rest, time: 1}", "for an argument"),
        ("{Rest: {wiat: 1}}", "[use: Rest, use: Rest]", 'did you mean "wait"'),
        ("{Rest: {wiat: =time}}", "{use: {Rest: {time: 1}}}", 'did you mean "wait"'),
    ],
)
def test_a_typo_with_use_is_one_fault(define, root, cause):
    assert cause in only_fault(f"define: {define}\nroot: {root}").message


@pytest.fixture
def mod(tmp_path):
    """Writes files into a mod's folder, which has a file beside it that is not the mod's to read."""
    (tmp_path / "private.yaml").write_text("define: {Hidden: {act: hidden}}")

    def write(name, text):
        path = tmp_path / "mod" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def test_an_include_brings_definitions_inputs_and_blackboard_from_beside_the_file_that_names_it(mod):
    mod("lib/words.yaml", "inputs: {foe: str}\nblackboard: {cry: roar, pace: 1}")
    mod("lib/moves.yaml", "include: words.yaml\ndefine: {Attack: {parallel: [act: =foe, act: =cry]}}")
    imp = mod(
        "imp.yaml", "include: [lib/moves.yaml, lib/words.yaml]\nblackboard: {cry: hiss}\nroot: {use: Attack}"
    )
    npc = Npc(load(imp, actions=[Act]), foe="elk")
    assert (npc.tick(), npc.brain.blackboard) == ("+elk +hiss elk hiss", {"cry": "hiss", "pace": 1})


def test_an_assets_own_definition_wins_over_an_included_one(mod):
    mod("moves.yaml", "define: {Attack: {use: Strike}, Strike: {act: punch}}")
    imp = mod("imp.yaml", "include: moves.yaml\ndefine: {Strike: {act: claw}}\nroot: {use: Attack}")
    assert Npc(load(imp, actions=[Act])).tick() == "+claw claw"


def fault_in(path, **options):
    with pytest.raises(DefinitionError) as caught:
        load(path, actions=[Act], **options)
    (fault,) = caught.value.faults
    return fault


def test_a_fault_in_an_included_file_has_that_files_name_and_line(mod):
    moves = mod("moves.yaml", "define:\n  Rest:\n    wiat: 1")
    fault = fault_in(mod("imp.yaml", "include: moves.yaml\nroot: {use: Rest}"))
    assert (fault.file, fault.line, fault.column) == (str(moves), 3, 5)


@pytest.mark.parametrize(
    ("include", "cause"),
    [
        ("mvoes.yaml", 'did you mean "moves.yaml"'),
        ("moves", 'did you mean "moves.yaml"'),
        ("imp.yaml", "cycle"),
        ("loop.yaml", "cycle"),
        ("[moves.yaml, rival.yaml]", "both"),
        (".", "no file"),
        ("{file: moves.yaml}", "name of a file"),
    ],
)
def test_a_typo_with_include_is_one_fault(mod, include, cause):
    mod("moves.yaml", "define: {Rest: {wait: 1}}")
    mod("rival.yaml", "define: {Rest: {wait: 2}}")
    mod("loop.yaml", "include: imp.yaml")
    assert cause in fault_in(mod("imp.yaml", f"include: {include}\nroot: {{use: Rest}}")).message


@pytest.mark.parametrize("word", ["include", "extends"])
@pytest.mark.parametrize(
    "name", ["../private.yaml", "..\\private.yaml", "lib/../../private.yaml", "../privat.yaml", "{}"]
)
def test_an_asset_reads_nothing_outside_its_folder_nor_learns_what_is_there(mod, tmp_path, word, name):
    name = name.format(tmp_path / "private.yaml")
    fault = fault_in(mod("imp.yaml", f"{word}: '{name}'\nroot: {{use: Hidden}}"))
    assert "outside" in fault.message
    assert "did you mean" not in fault.message


def test_a_link_does_not_lead_out_of_the_folder(mod, tmp_path):
    imp = mod("imp.yaml", "include: link.yaml\nroot: {use: Hidden}")
    try:
        imp.with_name("link.yaml").symlink_to(tmp_path / "private.yaml")
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    assert "outside" in fault_in(imp).message


def test_the_game_may_widen_the_folder_with_root(mod, tmp_path):
    imp = mod("imp.yaml", "include: ../private.yaml\nroot: {use: Hidden}")
    assert Npc(load(imp, actions=[Act], root=tmp_path)).tick() == "+hidden hidden"


@pytest.mark.usefixtures("mod")
def test_text_includes_files_only_when_it_is_given_a_root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "include: private.yaml\nroot: {use: Hidden}"
    assert "root=" in faults_of(text)[0].message
    assert Npc(loads(text, actions=[Act], root=tmp_path)).tick() == "+hidden hidden"
