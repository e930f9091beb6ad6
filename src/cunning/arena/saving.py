"""Save files: the world, the director and the navigator, through JSON."""

import dataclasses
import json
import zlib
from pathlib import Path
from typing import Any

from cunning import Archetype, Director
from cunning.arena.game import Game
from cunning.arena.things import Medkit, Meteor, Npc, Player, Shot
from cunning.arena.world import World

FORMAT = "cunning arena"
VERSION = 2  # version 1 lacks the navigator
COUNTERS = ("frame", "wave", "next_wave_at", "door_moved_at", "spawned", "kills", "deaths", "score")


class SaveFileError(Exception):
    """A file cannot be written or read, for the reason given."""


def write_save(game: Game, path: Path) -> None:
    """Replace the file in one move, so that a failure leaves the last save whole."""
    draft = path.with_name(path.name + ".tmp")
    try:
        state = snapshot(game)
        text = json.dumps(
            {"format": FORMAT, "version": VERSION, "checksum": _checksum(state), "state": state}
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise SaveFileError(f"cannot write {path}: {error.strerror}") from error
    except ValueError as error:
        raise SaveFileError(str(error)) from error


def read_save(archetypes: dict[str, Archetype], path: Path) -> Game:
    """Build a new game from a file. The game in play is not touched."""
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise SaveFileError(f"there is no save at {path} yet") from None
    except OSError as error:
        raise SaveFileError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise SaveFileError(f"{path} is damaged: it is not JSON") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SaveFileError(f"{path} is not a save of the arena")
    if document.get("version") not in range(1, VERSION + 1):
        raise SaveFileError(
            f"{path} has version {document.get('version')}; this arena reads up to version {VERSION}"
        )
    if document.get("checksum") != _checksum(document.get("state")):
        raise SaveFileError(f"{path} is damaged: its checksum is wrong")
    try:
        return _restore(archetypes, document["state"])
    except (ValueError, TypeError, LookupError) as error:
        raise SaveFileError(f"{path} does not fit this arena: {error}") from error


def snapshot(game: Game) -> dict[str, Any]:
    """The whole game as JSON data."""
    world = game.world
    names = {thing: name for name, thing in _things(world).items()}
    return {
        **{name: getattr(world, name) for name in COUNTERS},
        "chance": world.rng.getstate(),
        "door_open": world.level.door_open,
        "player": _fields(world.player),
        "npcs": [_fields(npc) for npc in game.brains],
        "senses": [npc.senses.save(encode=names.__getitem__) for npc in game.brains],
        "medkits": [_fields(medkit) for medkit in world.medkits],
        "shots": [_fields(shot) for shot in world.shots],
        "meteors": [_fields(meteor) for meteor in world.meteors],
        "director": game.director.save(encode=names.__getitem__),
        "navigator": game.navigator.save(encode=names.__getitem__),
    }


def _restore(archetypes: dict[str, Archetype], state: dict[str, Any]) -> Game:
    game = Game(archetypes, seed=0)
    world = game.world
    for name in COUNTERS:
        setattr(world, name, state[name])
    version, numbers, spare = state["chance"]
    world.rng.setstate((version, tuple(numbers), spare))
    world.level.set_door(state["door_open"])
    vars(world.player).update(vars(Player(**_with_points(state["player"]))))  # the navigator knows this one
    world.npcs = [Npc(**_with_points(npc)) for npc in state["npcs"]]
    world.medkits = [Medkit(**_with_points(medkit)) for medkit in state["medkits"]]
    world.shots = [Shot(**_with_points(shot)) for shot in state["shots"]]
    world.meteors = [Meteor(**_with_points(meteor)) for meteor in state["meteors"]]
    decode = _things(world).__getitem__
    for npc, memory in zip(world.npcs, state["senses"], strict=True):
        game.embody(npc)
        npc.senses.restore(memory, decode=decode)
    game.director = Director.restore(
        list(archetypes.values()),
        state["director"],
        decode=decode,
        world=world,
        navigator=game.navigator,
        on_error=game.note_fault,
    )
    if "navigator" in state:
        game.navigator.restore(state["navigator"], game.director.brains, decode=decode)
    game.brains = {brain.agent: brain for brain in game.director.brains}
    return game


def _things(world: World) -> dict[str, object]:
    """The game objects that a brain may hold, by names that outlast a save."""
    medkits = {f"Medkit {index}": medkit for index, medkit in enumerate(world.medkits)}
    return {"Player": world.player, **{npc.name: npc for npc in world.npcs}, **medkits}


def _fields(thing: Any) -> dict[str, Any]:
    return {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing) if field.init}


def _with_points(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _checksum(state: object) -> int:
    """Of the data, not of its layout: a file that an editor has indented still loads."""
    return zlib.crc32(json.dumps(state).encode())
