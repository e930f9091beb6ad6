"""Whatever an asset calls things, and whatever text it holds, compiled code builds and gives it back."""

import json
import os

import pytest

from cunning.compiling.notation import CompiledMessage
from cunning.compiling.tracing.replay import replay
from support.game_builds import build_stubs
from support.plain_game import CONTINUED, cunning, playing

TEXTS = [
    *('"); exit(1); ("', "'", "\\", "a\\", "\\u000a", "*/ x /*", "??/", "??=??(", "${x} `y`", "{0} %s %n"),
    *("@ @@TEXT_SIZE", "</script>", "</summary> &", '"""', "# NAME MAIN", "Support.many(", "é 龍 🐉"),
    *("a\nb", "a\r\nb", "a\tb\x01\x1b\x7f", "a\u2028b\u2029c\x85d", "\u202egnp", "\ufeffa", "é1", "\x017"),
]
PRINTABLE = [each for each in TEXTS if each.isprintable()]
WORDS = [
    *("int", "this", "self", "func", "namespace", "function", "errno", "NULL", "L_tmpnam", "isinf", "name"),
    *("constructor", "ToString", "free", "Color", "brain", "Value", "ai", "ai_value", "ai_game"),
    *("report_error", "hp", "HP", "Hp", "hp_2", "größe", "速度", "x" * 90, "x" * 91),
]
ARCHETYPES = ["Brain", "Director", "AiGame", "Skeleton", "Imp", "imp", "Imp Inputs", "龍"]


def written(folder, file, **asset):
    (folder / file).write_text(json.dumps(asset, indent=1))
    return folder / file


def build_with_stubs(files, target, needs, folder, name="ai"):
    result = cunning("compile", *files, "--to", target, "--out", folder / "out", "--stubs", "--name", name)
    assert result.exit_code == 0, result.output
    build_stubs(target, needs(target), folder / "out", name)


def test_text_comes_back_as_it_was_written(target, needs, tmp_path):
    places = [each.replace("/", "|").replace("#", "+").replace(".", ",") for each in PRINTABLE]
    states = {
        place: {"transitions": [{"to": places[at - 1], "on": "Next", "when": f"said != {text!r}"}]}
        for at, (place, text) in enumerate(zip(places, TEXTS[::-1], strict=False))
    }
    states[places[0]]["enter"] = [{"log": each} for each in TEXTS]
    file = written(
        tmp_path,
        "a'${b}.json" if os.name == "nt" else 'a"*??\\\n\u2028@${b}\\.json',
        name="*/ \"' ??/ @ \\",
        blackboard={"said": "", **{f"text{at}": each for at, each in enumerate(TEXTS)}},
        root={"machine": {"states": states}},
    )
    build_with_stubs([file], target, needs, tmp_path)
    with playing([file], target, tmp_path, traces=True) as (game, remote):
        for place in places[::-1]:
            remote.command(0, "send", CompiledMessage("Next"))
            remote.command(0, "frame", 0.1)
            assert remote.show(0)[1] == [place]
        assert game.take("write_log") == TEXTS * 2
        (tmp_path / "run.trace").write_text("".join(game.take("write_trace")), encoding="utf-8")
        assert remote.command(0, "restore", remote.command(0, "save")) == CONTINUED
        assert list(remote.show(0)[0].values()) == ["", *TEXTS]
    assert list(replay(tmp_path / "run.trace", tmp_path / "run.db").warnings()) == []


def test_any_word_names_a_value_a_key_a_member_a_function_and_an_argument(target, needs, tmp_path):
    steps = [
        {"work": {f"{word}": f"={word}" for word in WORDS if word != "name"}},
        *({"log": f"={word} + {word}() + foe.{word}"} for word in WORDS),
        {"raise": {"name": "Told", "data": {word: f"={word}" for word in WORDS}}},
    ]
    told = {"on": "Told", "to": "Done", "do": [{"log": f"=message.data.{word}"} for word in WORDS]}
    file = written(
        tmp_path,
        "words.json",
        inputs={"foe": "object"},
        blackboard={word: at for at, word in enumerate(WORDS)},
        root={"machine": {"states": {"Say": {"do": steps, "transitions": [told]}, "Done": {}}}},
    )
    build_with_stubs([file], target, needs, tmp_path)
    with playing([file], target, tmp_path) as (game, remote):
        game.answers["work start"] = 1
        for at, word in enumerate(WORDS):
            game.answers |= {f"function {word}": at * 100, f"read {word}": at * 10_000}
        remote.command(0, "set", "foe", game.named("orc"))
        remote.command(0, "tick", 0.1)
        numbers = range(len(WORDS))
        assert game.take("report_error") == []
        assert game.take("write_log") == [*(at * 10_101 for at in numbers), *numbers]
        assert game.take("work start")[0]["args"] == {w: at for at, w in enumerate(WORDS) if w != "name"}


def test_any_word_names_an_archetype_an_action_a_state_and_a_message(target, needs, tmp_path):
    words = ["!", "int", "Brain", "go on", "go_on", "GoOn", "走", "1", "new", "?"]
    files = []
    for at, name in enumerate(ARCHETYPES):
        own = [words[at], words[at + 1], words[at + 2]]
        states = {
            word: {
                "do": word if word.isidentifier() else "work",
                "transitions": [{"on": to, "to": to} for to in own],
            }
            for word in own
        }
        files.append(
            written(
                tmp_path,
                f"{at}.json",
                name=name,
                inputs={"hp": "float"},
                root={"machine": {"states": states}},
            )
        )
    build_with_stubs(files, target, needs, tmp_path)
    with playing(files, target, tmp_path) as (game, remote):
        for at in range(len(files)):
            remote.command(at, "send", CompiledMessage(word := words[at + 1]))
            remote.command(at, "tick", 0.1)
            assert remote.show(at)[1] == [word]
            assert game.take(f"{word if word.isidentifier() else 'work'} update")[-1]["id"] == f"{word}#do"


@pytest.mark.parametrize("name", ["brain", "int"])
def test_any_word_names_the_files(target, name, needs, tmp_path):
    file = written(tmp_path, "imp.json", name="Imp", inputs={"hp": "float"}, root=[{"work": {"on": "=hp"}}])
    build_with_stubs([file], target, needs, tmp_path, name)


def test_a_godot_game_may_have_a_class_of_an_archetypes_name(needs, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "imp.gd").write_text("extends Node\nclass_name Imp\n")
    classes = [{"base": "Node", "class": "Imp", "language": "GDScript", "path": "res://imp.gd"}]
    (out / "project.godot").write_text(f"config_version=4\n_global_script_classes={json.dumps(classes)}\n")
    build_with_stubs([written(tmp_path, "imp.json", name="Imp", root="growl")], "gdscript", needs, tmp_path)
    assert "class ImpBrain extends Brain:" in (out / "ai.gd").read_text()
