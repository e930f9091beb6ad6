"""Stretches of recordings, exported and played."""

from types import SimpleNamespace

import pytest

from cunning import RUNNING, Brain, Recorder, load
from cunning.analysis import export_scenario, run_scenarios
from cunning.arena import bot
from cunning.arena.cast import SHIPPED, load_cast
from cunning.arena.game import Game
from cunning.recording.recording import Recording
from support.random_brains import Npc, from_yaml, random_asset, random_frames

GUARDS_ACTIONS = {word: lambda ctx: RUNNING for word in ("patrol", "wind_up", "punch", "fire", "reel")}


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    """Twenty seconds of the bot against the wave that has all three enemies."""
    path, game = tmp_path_factory.mktemp("fight") / "fight.db", Game(load_cast(), seed=3)
    game.world.wave = 2
    with Recorder(path).attach(game.director):
        for _ in range(1200):
            game.step(bot.controls(game.world))
    with Recording.open(path) as recording:
        yield recording


@pytest.mark.parametrize("kind", ["Imp", "Soldier", "Warden"])
@pytest.mark.parametrize("share", [(0, 1), (0.3, 0.6), (0.7, 1)])
def test_a_stretch_of_a_real_fight_passes(fight, tmp_path, kind, share, caplog):
    agent = next(agent for agent in fight.agents() if agent.archetype == kind)
    first, last = (round(agent.first_tick + 1 + s * (agent.last_tick - agent.first_tick - 2)) for s in share)
    text = export_scenario(fight, agent.name, first, last, asset=SHIPPED / f"{kind.lower()}.yaml")
    (tmp_path / "fight.scenario.yaml").write_text(text, encoding="utf-8")
    report = run_scenarios(tmp_path)
    assert report.passed, str(report)
    assert "is the text" not in caplog.text
    assert f"ticks {first} to {last}" in text
    assert all(
        f"in: {path}" in text or f"expect: {path}" in text for path in paths(fight, agent, first, last)
    )


def paths(recording, agent, first, last):
    return {path for frame in recording.frames(agent.id, first, last) for path in frame.active}


def test_a_random_brains_export_passes_or_is_refused(folder):
    refusals = []
    for seed in range(30):
        archetype = from_yaml(random_asset(seed, depth=2))
        brain = Brain(archetype, Npc(), seed=seed)
        with Recorder("run.db").attach(brain):
            for frame in random_frames(seed, 15):
                frame.play(brain)
        try:
            folder.file.write_text(export_scenario("run.db", 1), encoding="utf-8")
        except ValueError as error:
            refusals.append(str(error))
        else:
            report = run_scenarios(folder.file, archetype=archetype)
            assert report.passed, f"seed {seed}: {report}"
    assert all(refusal.startswith("a story cannot reproduce tick") for refusal in refusals)
    assert len(refusals) <= 3


def record(folder, script, ticks=60, actions=GUARDS_ACTIONS, dt=lambda tick: 0.1, **inputs):
    agent = SimpleNamespace(**{"distance": 20, "armed": False, **inputs})
    brain = Brain(load(folder.path / "guard.yaml", actions=actions), agent, seed=5)
    with Recorder("run.db").attach(brain):
        for tick in range(1, ticks + 1):
            script(brain, tick)
            brain.tick(dt(tick))


def skirmish(brain, tick):
    brain.agent.distance = max(1, 20 - tick)
    if tick == 25:
        brain.send("Hit", SimpleNamespace(damage=3))


def export(folder, *options):
    return folder.run("export", "run.db", folder.file.name, "--asset", "guard.yaml", *options)


def test_an_exported_story_notices_an_edit(folder):
    record(folder, skirmish)
    assert export(folder).output == "Wrote guard.scenario.yaml, and its story passes.\n"
    folder.asset((folder.path / "guard.yaml").read_text().replace("after: 2", "after: 3"))
    assert "expected to be in Fight/Punch, but it is in Stagger" in folder.run("test").output
    assert export(folder, "--force").exit_code == 1


def test_a_stretch_that_begins_during_a_timer_is_led_up_to(folder):
    record(folder, skirmish)
    assert export(folder, "--from", 35, "--to", 50).exit_code == 0
    assert "start_in: Stagger" in folder.file.read_text()


def test_frames_of_uneven_length_are_kept(folder):
    record(folder, skirmish, dt=lambda tick: 0.05 + tick % 3 / 10)
    assert export(folder).exit_code == 0


def test_chance_and_the_brains_own_messages_are_reproduced(folder):
    folder.asset("""
        root:
          machine:
            states:
              A:
                do: [{wait: "=random(0.2, 1)"}, {random: [left, right, up]}, {send: {name: Go, delay: 0.3}}]
                transitions: [{to: B, on: Go}]
              B: {transitions: [{to: A, after: "=random(0.3, 0.9)"}]}
    """)
    actions = {word: lambda ctx: ctx.random.random() < 0.5 or RUNNING for word in ("left", "right", "up")}
    record(folder, lambda brain, tick: None, 150, actions)
    assert export(folder).exit_code == 0
    assert folder.file.read_text().count("expect: B") >= 5


def test_the_games_objects_keep_the_attributes_that_were_read(folder):
    folder.asset("""
        inputs: {foes: list}
        root:
          utility:
            behaviors:
              Chase:
                for_each: foes
                considerations: [{value: target.body.wounds, max: 10}]
                do: {chase: {toward: =target.position}}
    """)
    foes = [SimpleNamespace(name=name, body=SimpleNamespace(wounds=3), position=(0, 0)) for name in "AB"]

    def wound(brain, tick):
        foes[1].body.wounds = tick // 10

    record(folder, wound, actions={"chase": lambda ctx, toward: RUNNING}, foes=foes)
    assert export(folder).exit_code == 0
    assert "wounds: 4}" in folder.file.read_text()


def test_a_stretch_ends_where_the_asset_was_reloaded(folder):
    edition = load(folder.path / "guard.yaml", actions=GUARDS_ACTIONS)
    record(folder, lambda brain, tick: tick == 30 and brain.reload(edition))
    assert "# It ends before tick 30, where the asset was reloaded." in export_scenario("run.db", "Guard")
    assert export(folder, "--from", 40).exit_code == 0


def test_what_no_story_can_reproduce_is_refused_with_its_tick(folder):
    behaviors = "{A: {do: patrol}, B: {when: now > 1, weight: 2, do: punch}}"
    folder.asset(f"root: {{utility: {{every: never, behaviors: {behaviors}}}}}")
    record(folder, lambda brain, tick: tick == 20 and brain.replan())
    result = export(folder)
    assert result.exit_code == 2
    assert "cannot reproduce tick 19" in result.output
    assert not folder.file.exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--agent", "Gaurd"], 'did you mean "Guard"?'),
        (["--from", 900], "it was recorded from tick 0 to 60"),
        (["--from", 9, "--to", 3], "did not think in that stretch"),
    ],
)
def test_a_wrong_agent_or_stretch_is_named(folder, options, words):
    record(folder, skirmish)
    result = export(folder, *options)
    assert (result.exit_code, words in result.output) == (2, True), result.output


def test_export_replaces_no_file_unasked(folder):
    record(folder, skirmish)
    folder.file.write_text("mine")
    assert export(folder).exit_code == 2
    assert folder.file.read_text() == "mine"
    assert folder.run("export", "run.db", "guard.yaml", "--asset", "guard.yaml", "--force").exit_code == 2
