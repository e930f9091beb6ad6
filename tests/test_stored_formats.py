"""What one release stored opens in every later one. A new version of a format gets a new file."""

import hashlib
import json
import math
import shutil
from collections import deque
from pathlib import Path

import pytest
from click.testing import CliRunner

from cunning import RUNNING, Brain, Director, SaveError, load, loads
from cunning.analysis import TuningReport, run_scenarios
from cunning.arena.session import Session
from cunning.batches.plan import MatchKey
from cunning.batches.report import write_report
from cunning.batches.store import Store
from cunning.cli import main
from cunning.crowd import Crowd, bulk_actions
from cunning.editing import AssetFile
from cunning.editing.projects import Project, unsaved
from cunning.navigation import Grid, GridNavigator, Perception, Senses
from cunning.recording import findings, why, why_not
from cunning.recording.recording import Recording
from fixtures.cast import Npc, Work, count_frames, hooks, note
from support.plain_game import CONTINUED, Thing, cunning, playing

FOLDER = Path(__file__).with_name("fixtures")
RECORDING = FOLDER / "recording_1.db"
SECOND_RECORDING = FOLDER / "recording_2.db"
DIGESTS = {
    "arena_1.json": "3afbdb3db1ce",
    "arena_2.json": "47fd02f509ad",
    "asset_1.yaml": "37ab4e076c4e",
    "asset_1_base.yaml": "39b47cda1b0d",
    "asset_1_moves.yaml": "815ff8d080ac",
    "batch_1.jsonl": "9fef22d1d1fe",
    "brain_1.json": "ceeef0a60759",
    "compiled_1.save": "298f4630b8c2",
    "compiled_1.trace": "8be931b24975",
    "compiled_1_asset.yaml": "d151917db7a3",
    "crowd_1.zip": "e9afa76ca71b",
    "crowd_1_reactive.zip": "095e8c6993a2",
    "director_1.json": "ec7dd4c5d191",
    "navigator_1.json": "dcd33853cbad",
    "perception_1.json": "8f4efe7d813b",
    "raider.yaml": "7b09cdcc7a20",
    "recording_1.db": "45c2a5a5b784",
    "recording_2.db": "5d190df2845a",
    "scenario_1.yaml": "ea11a7b6014c",
    "scenario_1_asset.yaml": "572306bf268c",
    "senses_1.json": "a27619b8b1fb",
    "swarmer.yaml": "ff8487a0e5cc",
    "unsaved_1.json": "2922a563416d",
    "tuning_1.json": "700be3bfda27",
    "tuning_1.jsonl": "b7438c180c6b",
}


def test_no_stored_file_was_written_again():
    files = [file for file in FOLDER.glob("[!.]*.*") if file.suffix not in (".py", ".db-shm", ".db-wal")]
    assert {file.name: hashlib.sha256(file.read_bytes()).hexdigest()[:12] for file in files} == DIGESTS, (
        "These files stand for those that users keep. If one no longer opens, mend the reader and restore "
        "the file. Give a new file its digest and a test here."
    )


def test_the_first_asset_loads_and_decides_as_it_did():
    npc = Npc(distance=15, mood="calm", foes=[])
    brain = Brain(load(FOLDER / "asset_1.yaml", actions=[note]), npc, seed=1)

    def tick(*messages, **inputs):
        vars(npc).update(inputs)
        for name in messages:
            brain.send(name, "figs")
        brain.tick(0.5)
        return [*brain.active, *npc.news()]

    assert tick() == ["Home/Sweep", "sweep"]
    assert tick("door.knock", "door.bell") == ["Home/Answer"]
    assert tick("Gift", distance=4) == ["Home/Answer", "thanks for figs"]
    assert tick(foes=[Npc("rat", threat=0.25), Npc("ogre", threat=0.75)]) == ["Fight/Strike", "ogre"]
    assert [each.score for each in brain.scores] == pytest.approx([0.77, 0.32, 0.5 / (1 + math.e**2)])
    assert tick(distance=11) == ["Fight/Strike"]
    assert [tick(), tick()][-1] == ["Home/Answer"]
    assert tick("Slain") == ["Dead"]
    assert brain.blackboard == {"reach": 5, "knocks": 2, "gift": "figs", "pause": 1}


class Raid:
    """The game's side of the saves."""

    def __init__(self):
        self.archetype = load(FOLDER / "raider.yaml", actions=[Work, note, count_frames])
        self.diary = []
        self.chests = [Npc("gold", worth=0.9), Npc("wool", worth=0.5)]
        self.hero = Npc("hero")
        names = ("ann", "bob", "cy", "dee", "ed")
        self.raiders = [Npc(name, self.diary, chests=self.chests, nerve=0.8) for name in names]
        _, self.decode = hooks(self.hero, *self.chests, *self.raiders)

    def play(self, host, ticks):
        """Return the diary's lines, by the number of the tick that wrote them. Loading is tick 0."""
        story = {}
        for tick in range(ticks + 1):
            if tick:
                host.tick(0.5)
            if lines := self.raiders[0].news():
                story[tick] = lines
        return story


def read(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def test_the_first_save_of_a_brain_opens_and_goes_on_as_its_original_did():
    raid = Raid()
    ann = raid.raiders[0]
    brain = Brain.restore(raid.archetype, ann, read("brain_1.json"), decode=raid.decode)
    assert (brain.name, brain.seed, brain.now) == ("ann", 7, 3.5)
    assert brain.active == ("Body/Duty/Raid/Loot", "Voice", "Hands")
    assert brain.blackboard["keepsakes"] == {
        "cell": (1, 2),
        "seen": {3},
        "best": math.inf,
        "by_cell": {(0, 1): "trap"},
        "foe": raid.hero,
        "self": ann,
        "trail": deque([1]),
    }
    assert raid.play(brain, 20) == {
        0: ["ann: resume wool", "ann: resume juggle"],
        1: ["ann: stop wool FINISHED"],
        2: ["ann: start brawl", "ann: stop juggle FINISHED", "ann: start clap"],
        3: ["ann: stop brawl TRANSITION"],
        5: ["ann: cough"],
        6: ["ann: hero", "ann: oi"],
        8: ["ann: stop clap PREEMPTED", "ann: bored"],
        9: ["ann: start gold"],
        11: ["ann: roar"],
        12: ["ann: stop gold FINISHED"],
        13: ["ann: start wool"],
        16: ["ann: stop wool FINISHED"],
        17: ["ann: start brawl"],
    }
    assert (brain.blackboard["loot"], brain.blackboard["pace"]) == (4, 2)


def test_the_first_save_of_a_director_opens_and_goes_on_as_its_original_did():
    raid = Raid()
    director = Director.restore([raid.archetype], read("director_1.json"), decode=raid.decode)
    assert [brain.agent for brain in director.brains] == raid.raiders
    holders = [director.holders(token) for token in (*raid.chests, "attack")]
    assert holders == [(brain,) for brain in director.brains[:3]]
    assert director.blackboard("red") == {"chief": raid.raiders[1], "foe": raid.hero}
    assert raid.play(director, 10) == {
        0: [
            "ann: resume gold",
            "ann: resume juggle",
            "bob: resume wool",
            "bob: resume juggle",
            "cy: resume brawl",
            "cy: resume juggle",
            "dee: resume juggle",
            "ed: resume juggle",
        ],
        1: [
            "ann: stop gold FINISHED",
            "bob: stop wool FINISHED",
            "cy: stop brawl REPLANNING",
            "cy: start gold",
        ],
        2: ["ann: start wool", "dee: start brawl"],
        3: ["ann: roar", "bob: roar", "cy: roar", "ed: roar", "ed: hero"],
        4: ["ann: grr", "bob: oi", "cy: stop gold FINISHED", "cy: oi", "ed: hah"],
        5: [
            "ann: stop wool FINISHED",
            "cy: start wool",
            "dee: roar",
            "dee: stop brawl REPLANNING",
            "dee: start gold",
        ],
        6: [
            "ann: stop juggle FINISHED",
            "ann: start clap",
            "bob: start brawl",
            "bob: stop juggle FINISHED",
            "bob: start clap",
            "cy: stop juggle FINISHED",
            "cy: start clap",
            "ed: stop juggle FINISHED",
            "ed: start clap",
        ],
        8: ["cy: stop wool FINISHED", "dee: hah", "ed: start wool"],
        9: ["ann: cough", "bob: cough", "cy: cough", "ed: cough"],
        10: ["ann: oi", "bob: grr", "cy: hah", "ed: grr"],
    }
    assert [brain.now for brain in director.brains] == [6.5, 6.5, 6.5, 5.5, 6.5]
    assert [director.broadcast("Count", group=group) for group in ("red", ("blue", 2))] == [3, 1]
    assert director.spawn(raid.archetype, Npc()).seed == 4601199455465548305


def test_the_first_save_of_senses_opens_and_a_newer_one_is_refused_as_such():
    senses = Senses(GridNavigator(Grid([[True]]), speed=1), (0.5, 0.5))
    senses.restore(read("senses_1.json"))
    assert (senses.heard_noise, senses.last_known_position, senses.awareness) == (True, (4.5, 2.5), 0.6)
    with pytest.raises(SaveError, match="format 99, by a newer release"):
        senses.restore(read("senses_1.json") | {"cunning_senses": 99})


def test_the_first_save_of_a_perception_opens_with_a_brain_that_holds_a_contact():
    places = {"ann": (0.5, 0.5), "bob": (20.5, 0.5), "cy": (3.5, 0.5), "orc": (9.5, 0.5)}
    things = {name: Npc(name, position=at) for name, at in places.items()}
    saved, perception = read("perception_1.json"), Perception(GridNavigator(Grid([[True] * 30]), speed=1))
    perception.restore(saved["perception"], decode=things.get)
    keeper = loads(saved["asset"], functions=Senses.inputs(perception.senses_of))
    foe = Brain.restore(keeper, things["bob"], saved["brain"], decode=things.get).blackboard["foe"]
    ann, bob, cy = (perception.senses_of(things[name]) for name in ("ann", "bob", "cy"))
    assert (ann.sight, ann.hearing, ann.seen_target, cy.last_known_position) == (
        5,
        math.inf,
        things["cy"],
        (4.5, 0.5),
    )
    assert [contact.thing.name for contact in bob.contacts] == ["cy", "orc"]
    assert (foe.thing, foe.visible, foe.position, foe.age) == (things["orc"], False, (4.5, 0.5), 0.5)
    things["orc"].position = (2.5, 0.5)
    perception.update(0.5)
    assert (foe.position, foe.age) == ((2.5, 0.5), 0)


def test_the_first_save_of_a_crowd_opens_and_goes_on_as_its_original_did():
    swarmer = load(FOLDER / "swarmer.yaml", actions=bulk_actions("sniff", "drift", "bite"))
    crowd = Crowd.restore(swarmer, (FOLDER / "crowd_1.zip").read_bytes(), cache=False)
    assert (len(crowd), crowd.alive.sum(), crowd.seed) == (20, 19, 5)
    assert [crowd.active(i)[0] for i in range(4)] == ["Stunned", "Roam/Drift", "Stunned", "Roam/Rest"]
    for _ in range(10):
        crowd.tick(0.1)
        crowd.finish("bite")
    assert [crowd.active(i)[0] for i in range(4)] == ["Fight/Circle", "Roam/Rest", "Roam/Rest", "Roam/Rest"]
    assert crowd.blackboard["bites"][:8].tolist() == [5, 1, 1, 0, 1, 5, 3, 2]


def test_the_first_save_of_the_arena_opens_and_plays_on():
    session = Session(seed=2)
    session.load(FOLDER / "arena_1.json")
    game = session.game
    assert {npc.name: brain.active for npc, brain in game.brains.items()} == {
        "Imp 1": ("Idle/Stand",),
        "Imp 3": ("Idle/Wander",),
        "Soldier 4": ("Heal",),
        "Imp 5": ("Idle/Feed",),
    }
    assert (game.world.wave, game.world.kills, game.world.score) == (1, 1, 100)
    for _ in range(60):
        session.step()
    assert (game.world.frame, session.faults()) == (540, [])


def test_the_second_save_of_the_arena_opens_with_its_routes_and_plays_on():
    session = Session(seed=2)
    session.load(FOLDER / "arena_2.json")
    game = session.game
    assert [npc.name for npc, brain in game.brains.items() if game.navigator.route(brain)] == [
        "Imp 2",
        "Imp 3",
        "Soldier 4",
    ]
    for _ in range(60):
        session.step()
    assert (game.world.frame, session.faults()) == (360, [])


def test_the_first_save_of_a_navigator_opens_with_its_routes_bodies_and_searches():
    saved = read("navigator_1.json")
    things = {name: Npc(name, position=tuple(at)) for name, at in saved["positions"].items()}
    grid = Grid([[y != 16 or x > 29 for x in range(32)] for y in range(32)])
    grid.set_cost((31, 0), 0.5)
    navigator = GridNavigator(grid, speed=4, radius=0.4)
    director = Director.restore(
        [loads(saved["asset"])], saved["director"], decode=things.get, navigator=navigator
    )
    navigator.restore(saved["navigator"], director.brains, decode=things.get)
    assert navigator.save(encode=lambda thing: thing.name)["searches"] == saved["navigator"]["searches"]
    assert [bool(navigator.route(brain)) for brain in director.brains] == [True, False, False]
    nearest, walking = math.inf, list(director.brains)
    while walking := [brain for brain in walking if brain.tick(0.05) is RUNNING]:
        navigator.update(0.05)
        nearest = min(nearest, math.dist(things["bob"].position, things["hero"].position))
    assert nearest > 0.75
    assert math.dist(things["ann"].position, things["hero"].position) == pytest.approx(0.8, abs=0.03)
    assert [*things["bob"].position, *things["cy"].position] == pytest.approx([20.5, 2.5, 1.5, 30.5])


def test_the_first_recordings_agents_frames_and_scenery_are_there():
    with Recording.open(RECORDING) as recording:
        assert [(agent.name, agent.archetype, agent.last_tick) for agent in recording.agents()] == [
            ("Ann", "Raider", 12),
            ("Bob", "Raider", 12),
        ]
        frame = recording.frame(recording.agent("Ann").id, 8)
        assert (frame.active, frame.blackboard, frame.position) == (["Fight/Strike"], {"fights": 1}, [1, 2])
        assert frame.inputs == {"distance": 0.4, "health": 100, "loot": ["<Chest gold>"]}
        assert [shape["shape"] for shape in recording.scenery()] == ["box"]


@pytest.mark.parametrize(
    ("agent", "tick", "name", "words"),
    [
        ("Ann", 2, "flee", "it holds at health < 30"),
        ("Ann", 3, "Fight", "it holds at distance < 10"),
        ("Bob", 10, "Fight", "next at 11"),
        ("Ann", 7, "Strike", "lost 0.31 to 0.62 (Shoot); it wins at distance < 1.12"),
        ("Ann", 7, "Plunder", "it wins at worth(target) > 0.72"),
        ("Ann", 9, "Stagger", "CriticalHit arrived, but Strike was uninterruptible"),
    ],
)
def test_the_first_recording_says_why_not(agent, tick, name, words):
    assert words in str(why_not(RECORDING, agent, tick, name))


def test_the_first_recording_says_why_after_a_reload_and_has_its_finding():
    assert "raised ValueError: no such animation" in str(why(RECORDING, "Bob", 11))
    assert [(each.code, each.agent, each.first_tick) for each in findings(RECORDING)] == [
        ("unheard", "Ann", 9)
    ]


def test_the_first_recordings_log_has_every_kind_of_entry_that_was_recorded():
    lines = (
        CliRunner()
        .invoke(main, ["log", "--json", str(RECORDING)], catch_exceptions=False)
        .output.splitlines()
    )
    assert {json.loads(line)["kind"] for line in lines} >= {
        *("input", "blackboard", "active", "reload", "guard", "transition", "held", "message", "token"),
        *("consideration", "score", "choice", "start", "stop", "log", "draw", "error"),
    }


def entries_and_exits(file, agent, tick):
    with Recording.open(file) as recording:
        events = recording.frame(recording.agent(agent).id, tick).events
    return [f"{each['kind']} {each['node']}" for each in events if each["kind"] in ("enter", "exit")]


def test_the_first_recording_is_given_its_entries_and_exits():
    assert [entries_and_exits(RECORDING, "Ann", tick) for tick in (1, 2, 4, 8)] == [
        ["enter Roam"],
        [],
        ["exit Roam", "enter Fight", "enter Fight/Shoot"],
        ["exit Fight/Shoot", "enter Fight/Strike"],
    ]


def test_the_second_recording_has_its_frames_entries_and_exits():
    with Recording.open(SECOND_RECORDING) as recording:
        frame = recording.frame(recording.agent("Ann").id, 4)
        assert (frame.active, frame.position, frame.now) == (["Fight/Strike"], [4, 0.1], 1)
        assert (frame.inputs, frame.blackboard) == ({"distance": 1}, {"fights": 1})
        assert [shape["shape"] for shape in recording.scenery()] == ["box"]
    assert [entries_and_exits(SECOND_RECORDING, "Ann", tick) for tick in (1, 3, 4, 5)] == [
        ["enter Patrol", "enter Patrol/Walk"],
        ["exit Patrol/Watch", "exit Patrol", "enter Fight", "enter Fight/Shoot"],
        ["exit Fight/Shoot", "enter Fight/Strike"],
        ["exit Fight/Strike", "exit Fight", "enter Patrol", "enter Patrol/Watch"],
    ]


def test_the_second_recording_has_its_drawings():
    with Recording.open(SECOND_RECORDING) as recording:
        drawn = [each for each in recording.frame(1, 1).events if each["kind"] == "draw"]
    assert [(each["shape"], each["where"], each["style"]) for each in drawn] == [
        ("line", [[1, 0.1], [-2.5, "Infinity"]], {"color": "red"}),
        ("path", [[[1, 0.1], [2, 3], [4, 5]]], {}),
        ("circle", [[1, 0.1], 3], {"label": "ré"}),
    ]


def test_the_second_recording_answers_questions():
    assert why(SECOND_RECORDING, "Ann", 4).lines[0].startswith("Fight: entered at tick 3 from Patrol")
    assert "it wins at distance < 2" in str(why_not(SECOND_RECORDING, "Ann", 3, "Strike"))
    assert [(each.code, each.first_tick) for each in findings(SECOND_RECORDING)] == [("unheard", 6)]


def test_the_first_scenario_passes():
    report = run_scenarios(FOLDER / "scenario_1.yaml")
    assert report.passed, str(report)
    assert len(report.as_data()["stories"]) == 4


def test_the_first_results_of_a_batch_open_and_make_a_report(tmp_path):
    store = Store.read(FOLDER / "batch_1.jsonl")
    assert (len(store.results), store.description["grid"]) == (12, {"raises_on": [3], "start": [10, 30]})
    first = store.results[MatchKey(1, 0, "A")]
    assert (first.outcomes["fought"], first.usage["Guard"].seconds["Fight/Swing"]) == (True, 2)
    assert first.usage["Guard"].switches[0] == ("Idle", "Fight/Draw", 1)
    assert store.results[MatchKey(3, 1, "B")].crash == "ValueError: the sword is <missing>"
    write_report(tmp_path / "report.html", store.description, store.results, 12, str)
    assert "12 matches over 3 seeds" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_first_unsaved_changes_are_offered(tmp_path):
    folder = tmp_path.resolve()
    (folder / "bat.yaml").write_bytes(b"root: flap\r\n")
    (folder / ".cunning-unsaved").mkdir()
    (folder / ".cunning-unsaved" / "page.json").write_bytes((FOLDER / "unsaved_1.json").read_bytes())
    project = Project([AssetFile(folder, folder)])
    (found,), _ = unsaved.leftovers(project)
    assert found.texts == {folder / "bat.yaml": ("root: dive\r\n", project.stored(folder / "bat.yaml"))}


def test_the_first_results_of_tuning_open_whole():
    report = TuningReport._read(FOLDER / "tuning_1.json")
    assert (report.changes, report.reached, report.crashed) == ({"ogre_damage": 8.39}, True, 0)
    assert "won 80% 30% (10.8% to 60.3%) 89.1% (77% to 95.3%) reached" in " ".join(str(report).split())
    store = Store.read(FOLDER / "tuning_1.jsonl")
    assert store.description["command"] == "tune"
    assert store.results[MatchKey(1000002, 1197604288682806, "A")].outcomes == {"won": False, "seconds": 74}


def test_the_first_trace_opens_with_no_disagreement():
    result = cunning("why", FOLDER / "compiled_1.trace", "--tick", 3)
    assert result.stderr == ""
    assert "from Watch, because `noise > limit` was true (noise = 0.75, limit = 0.5)" in result.stdout


def test_the_first_compiled_save_opens_and_goes_on_as_its_original_did(lacking, tmp_path):
    if not shutil.which("node"):
        lacking("there is no Node on the PATH")
    with playing([FOLDER / "compiled_1_asset.yaml"], "js", tmp_path) as (game, remote):
        assert remote.command(0, "restore", (FOLDER / "compiled_1.save").read_text("utf-8")) == CONTINUED
        story = []
        for _ in range(5):
            remote.command(0, "frame", 0.25)
            blackboard, (active,) = remote.show(0)
            story.append((active, blackboard["foe"].name))
    assert story == [*[("Alarm", "thief")] * 3, ("Watch", "thief"), ("Watch", "cat")]
    assert list(blackboard.values()) == [0.5, 2, 'très "vif"', Thing("cat"), (1.5, -2)]
    assert game.take("write_log") == [0.7457817572627011]
