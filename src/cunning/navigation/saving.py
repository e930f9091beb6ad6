"""Writes a navigator's moves, searches and bodies as plain data, and reads them back.

The tables below are part of the format. Each gives a key, which is also the attribute's name, and its form.
"""

import zlib
from collections import deque
from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any
from weakref import ref

from cunning.navigation.bodies import LARGEST_RADIUS, Body, is_stopped, key_for
from cunning.navigation.moves import Move, Moves, Traveler
from cunning.navigation.planner import Planner
from cunning.navigation.saved_senses import Things, read_things
from cunning.navigation.search import EXPANDED, Search
from cunning.navigation.steering import Steering
from cunning.navigation.walker import Walker
from cunning.runtime import Brain, SaveError
from cunning.runtime.tooling import Decode, Encode, are_newly_restored, damage_as_error

FORMAT = 1

# A form is a type, `_NODE`, a tuple of forms, a list of one form, or what `_or_none` gives.
_NODE = "node"


def _or_none(form: Any) -> dict[str, Any]:
    return {"or none": form}


def _keys(*groups: tuple[str, Any]) -> dict[str, Any]:
    return {key: form for keys, form in groups for key in keys.split()}


_SPOT = (float, float)
_EDITS = _or_none([(_NODE, bool)])
_TRAVELER = _keys(("answered", _or_none(int)), ("began_at", float))
_REMAINDER = _keys(("is_needed is_prompt", bool), ("shown", _or_none(_SPOT)), ("written", _SPOT))
_MOVE = _keys(
    ("written marked", _or_none(_SPOT)),
    ("spot before", _SPOT),
    ("is_doubted", bool),
    ("delay waited asked gained", float),
)
_WALKER = _keys(
    ("target waypoint", _or_none(_SPOT)),
    ("destination", _SPOT),
    ("route", [_NODE]),
    ("start", _NODE),
    ("opened", [(int,) * 4]),
    ("place detour_end cell", int),
    ("is_outdated is_pushed", bool),
    ("reach until_aim", float),
)
_STEERING = _keys(
    ("ux uy left travel elapsed remaining gain stalled held squeeze", float),
    ("side detours", int),
    ("is_jostled is_wedged is_safe", bool),
)
_GATHERING = _keys(("extent circled", float))
_BODY = _keys(
    ("radius priority x y speed vx vy", float),
    ("own_radius own_priority", _or_none(float)),
    ("number", int),
    ("is_added is_agent", bool),
    ("filed", _SPOT),
    ("rank", (float, float, int)),
    ("arrived_at", _or_none((float,) * 5)),
)
_SEARCH = _keys(
    ("goal", _NODE),
    ("wanted", [_NODE]),
    ("aim", _or_none(int)),
    ("work", int),
    ("idle", float),
    ("is_guided is_flood", bool),
    ("edits", _EDITS),
)


def write_moves(moves: Moves, encode: Encode | None) -> dict[str, Any]:
    """Save all that a navigator's next frames depend on, but for the grid and the game's own things."""
    if moves.is_updating:
        raise SaveError("the navigator is in the middle of an update; save between updates")
    planner, packed = moves.planner, Things(encode)
    planner.refresh()
    pack = packed.number
    under_way = [(brain, move) for move in moves.by_brain.values() if (brain := move.brain()) is not None]
    held = (
        *planner.shared.values(),
        *planner.queue,
        planner.measure,
        *(m.walker.search for _, m in under_way),
    )
    searches = {search: place for place, search in enumerate(dict.fromkeys(filter(None, held)))}
    owners = {body: body.living_brain() for body in moves.bodies.by_key.values()}
    things = {b: b.thing if b.is_added else o and o.agent for b, o in owners.items() if b.is_added or o}
    bodies = {body: place for place, body in enumerate(things)}
    return {
        "cunning_navigator": FORMAT,
        "size": [moves.grid.width, moves.grid.height],
        "digest": _digest(planner),
        "clock": [moves.dt, moves.now, moves.begun],
        "edits": _plain(planner.unseen_edits()),
        "landmarks": {
            "nodes": list(planner.landmarks.nodes or ()),
            "usual_cost": planner.landmarks.usual_cost,
            "basis": planner.landmarks.basis(),
            "owed": planner.landmarks.owed,
        },
        "searches": [_write_search(search) for search in searches],
        "shared": [searches[search] for search in planner.shared.values()],
        "queue": [searches[search] for search in planner.queue],
        "pace": [planner.waited, planner.spent, planner.served],
        "measure": planner.measure and searches[planner.measure],
        "last_ends": list(planner.last_ends),
        "body_count": moves.bodies.count,
        "body_turn": moves.bodies.turn,
        "bodies": [{"thing": pack(thing), **_dump(body, _BODY)} for body, thing in things.items()],
        "travelers": [
            {"agent": pack(brain.agent), **_dump(each, _TRAVELER), **_dump(each.remainder, _REMAINDER)}
            for brain, each in moves.travelers.items()
            if not is_stopped(brain)
        ],
        "moves": [
            {
                "agent": pack(brain.agent),
                "request": move.request,
                **_dump(move, _MOVE),
                "walker": _dump(move.walker, _WALKER),
                "radius": move.walker.ground.radius,
                "search": move.walker.search and searches[move.walker.search],
                "body": move.body and bodies.get(move.body),
                "steering": move.steering and _write_steering(move.steering, bodies),
            }
            for brain, move in under_way
        ],
        "things": packed.packed,
    }


def _write_search(search: Search) -> dict[str, Any]:
    return {
        **_dump(search, _SEARCH),
        "radius": search.graph.radius,
        "nodes": list(search.costs),
        "toward": [search.toward[node] - node for node in search.costs],
        "open": [[node, cost] for node, cost in search.costs.items() if cost != EXPANDED],
    }


def _write_steering(steering: Steering, bodies: dict[Body, int]) -> dict[str, Any]:
    return {
        **_dump(steering, _STEERING),
        **_dump(steering.gathering, _GATHERING),
        "close": [[bodies[other], keep] for other, keep in steering.close if other in bodies],
    }


def _dump(owner: object, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain(getattr(owner, key)) for key in fields}


def _plain(value: Any) -> Any:
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _digest(planner: Planner) -> int:
    return zlib.crc32(planner.points.graph.moves, zlib.crc32(planner.terrain.costs))


def read_moves(moves: Moves, saved: Any, brains: Iterable[Brain], decode: Decode | None) -> None:
    """Put a save in place of what a navigator has, once all of it has been read."""
    version = saved.get("cunning_navigator") if isinstance(saved, Mapping) else None
    if type(version) is not int or version < 1:
        raise SaveError('this is not what GridNavigator.save gives: it has no "cunning_navigator" version')
    if version > FORMAT:
        raise SaveError(f"this navigator was saved in format {version}, by a newer release of cunning")
    if moves.is_updating:
        raise SaveError("the navigator is in the middle of an update; restore between updates")
    by_agent = {key_for(brain.agent): brain for brain in brains}
    with damage_as_error():
        reader = _Reader(moves, saved, by_agent, things := read_things(saved, decode))
        agents = [agent for each in saved["travelers"] if (agent := things[each["agent"]]) is not None]
    if agents and not are_newly_restored(by_agent[key] for key in map(key_for, agents) if key in by_agent):
        raise SaveError("restore the brains first, and give the navigator those before any of them ticks")
    reader.install()


class _Reader:
    """Reads a save into new objects. Until `install`, the navigator knows nothing of them."""

    def __init__(
        self, moves: Moves, saved: Any, brains: dict[Any, Brain], things: Mapping[int | None, Any]
    ) -> None:
        self._moves, self._planner, self._brains, self._things = moves, moves.planner, brains, things
        grid, read = moves.grid, self._read
        if (size := read(saved["size"], (int, int))) != (grid.width, grid.height):
            raise SaveError(
                f"this save is of a {size[0]} by {size[1]} grid, not {grid.width} by {grid.height}"
            )
        self._planner.refresh()
        self._is_same_map = saved["digest"] == _digest(self._planner)
        self._clock, self._edits = read(saved["clock"], (float, float, int)), read(saved["edits"], _EDITS)
        marks = saved["landmarks"]
        self._landmarks = (
            read(marks["nodes"], [_NODE]),
            read(marks["usual_cost"], float),
            read(marks["basis"], [(_NODE, float, int)]),
        )
        self._owed = read(marks["owed"], int)
        if (
            len(marks["nodes"]) > 8
            or marks["usual_cost"] <= 0
            or not all(self._is_basis(*each) for each in self._landmarks[2])
        ):
            raise ValueError("its landmarks do not fit a map")
        self._searches = searches = [self._read_search(record) for record in saved["searches"]]
        self._shared = [searches[place] for place in saved["shared"]]
        self._queue = deque(dict.fromkeys(searches[place] for place in saved["queue"]))
        if any(bool(search.wanted) != (search in self._queue) for search in searches):
            raise ValueError("its queue is not that of its searches")
        self._measure = None if saved["measure"] is None else searches[saved["measure"]]
        self._pace = read(saved["pace"], (float, int, int))
        if min(self._pace) < 0:
            raise ValueError("its pace is negative")
        self._last_ends = tuple(read(saved["last_ends"], [_NODE]))
        self._body_counts = read([saved["body_count"], saved["body_turn"]], (int, int))
        self._bodies = [self._read_body(record) for record in saved["bodies"]]
        self._travelers: dict[Brain, Traveler] = {}
        for record in saved["travelers"]:
            if (brain := self._brain_of(record)) is not None:
                traveler = self._travelers[brain] = Traveler()
                self._load(traveler, _TRAVELER, record)
                self._load(traveler.remainder, _REMAINDER, record)
        self._under_way: dict[Brain, Move] = {}
        for record in saved["moves"]:
            brain = self._brain_of(record)
            if brain and (asked := moves.of(brain)) and asked.request == record["request"]:
                self._under_way[brain] = self._read_move(brain, asked, record)

    def install(self) -> None:
        moves, planner, bodies = self._moves, self._planner, self._moves.bodies
        # A patched asset may have begun a move of its own.
        others = [
            (brain, move)
            for brain in self._brains.values()
            if (move := moves.of(brain))
            and brain not in self._under_way
            and move.request != self._travelers.get(brain, Traveler()).answered
        ]
        moves.clear()
        moves.dt, moves.now, moves.begun = self._clock
        moves.travelers.update(self._travelers)
        bodies.count, bodies.turn = self._body_counts
        for body in self._bodies:
            if body.key is not None and bodies.by_key.setdefault(body.key, body) is body:
                bodies.file(body, *body.filed)
                bodies.largest = max(bodies.largest, body.radius)
        walked = {move.body for move in self._under_way.values()}
        for body in set(self._bodies) - walked:
            body.stand()
        moves.by_brain.update({id(brain): move for brain, move in self._under_way.items()})
        if self._is_same_map:
            planner.landmarks.build(*self._landmarks)
            planner.landmarks.owed = self._owed
            planner.backlog, planner.queue = self._edits, self._queue
            planner.shared = {(search.goal, search.graph.radius): search for search in self._shared}
            planner.waited, planner.spent, planner.served = self._pace
            planner.measure, planner.last_ends = self._measure, self._last_ends
        else:
            for move in self._under_way.values():
                move.walker.search = None
                move.walker.stop()
                if move.steering is not None:
                    move.steering.halt()
                    move.steering.is_wedged = True
        for brain, move in others:
            moves.begin(brain, move.request, move.target, move.radius * moves.grid.tile_size)

    def _brain_of(self, record: Any) -> Brain | None:
        return self._brains.get(key_for(self._things[record["agent"]]))

    def _is_basis(self, node: int, cost: float, bits: int) -> bool:
        graph = self._planner.points.graph
        is_on_map = all(0 <= node + change < len(graph.moves) for change, _ in graph.steps[bits])
        return cost > 0 and bits >= 0 and is_on_map

    def _read_search(self, record: Any) -> Search:
        graph = self._planner.graph(self._read_radius(record["radius"]))[0]
        search = Search(graph, self._planner.landmarks, 0)
        self._load(search, _SEARCH, record)
        nodes = self._read(record["nodes"], [_NODE])
        search.toward = {
            n: n + change for n, change in zip(nodes, self._read(record["toward"], [int]), strict=True)
        }
        search.costs = dict.fromkeys(nodes, EXPANDED) | dict(self._read(record["open"], [(_NODE, float)]))
        # Every way must lead to the goal, or walking it would never end.
        leading = {search.goal}
        for node in search.costs:
            way = [node]
            while way[-1] not in leading:
                way.append(search.toward[way[-1]])
                if len(way) > len(nodes):
                    raise ValueError("a search leads in a circle")
            leading.update(way)
        return search

    def _read_body(self, record: Any) -> Body:
        thing = self._things[record["thing"]]
        body = Body(self._read(record["number"], int), key_for(thing))
        self._load(body, _BODY, record)
        self._read_radius(body.radius)
        self._read_radius(body.own_radius or 0.0)
        if (brain := self._brains.get(body.key)) is not None:
            body.brain = ref(brain)
        if thing is None or not (brain or body.is_added):  # it has left the game
            body.key, body.radius = None, 0.0
        elif body.is_added:
            body.thing = thing
        return body

    def _read_move(self, brain: Brain, asked: Move, record: Any) -> Move:
        move = self._moves.new_move(brain, self._travelers[brain], asked.request, asked.target, asked.radius)
        # One whose body was removed has yet to notice.
        move.body = Body(0, None) if record["body"] is None else self._bodies[record["body"]]
        if radius := self._read_radius(record["radius"]):
            move.walker.ground = self._planner.ground(radius)
            move.steering = steering = self._moves.new_steering(move, move.body)
            own = record["steering"]
            self._load(steering, _STEERING, own)
            self._load(steering.gathering, _GATHERING, own)
            steering.close = [
                (self._bodies[place], keep) for place, keep in self._read(own["close"], [(int, float)])
            ]
        self._load(move, _MOVE, record)
        self._read_walker(move.walker, record)
        return move

    def _read_walker(self, walker: Walker, record: Any) -> None:
        self._load(walker, _WALKER, record["walker"])
        if not 0 <= walker.place <= len(walker.route) or (walker.waypoint and not walker.route):
            raise ValueError("a waypoint is not on its route")
        grid = self._moves.grid
        if not all(0 <= box[0] < grid.width and 0 <= box[1] < grid.height for box in walker.opened):
            raise ValueError("an edit is not on the map")
        if record["search"] is not None:
            walker.search = search = self._searches[record["search"]]
            if not (walker.start in search.wanted or search.knows(walker.start) or search.is_exhausted):
                raise ValueError("a walker waits for a search that does not know of it")

    def _read_radius(self, value: Any) -> float:
        if not 0 <= self._read(value, float) <= LARGEST_RADIUS:
            raise ValueError(f"a radius cannot be {value}")
        return float(value)

    def _load(self, owner: object, fields: Mapping[str, Any], record: Any) -> None:
        for key, form in fields.items():
            setattr(owner, key, self._read(record[key], form))

    def _read(self, value: Any, form: Any) -> Any:
        if form is _NODE:
            if type(value) is int and 0 <= value < len(self._planner.terrain.costs):
                return value
        elif form is float:
            if type(value) in (int, float) and isfinite(value):
                return float(value)
        elif type(form) is dict:
            return None if value is None else self._read(value, form["or none"])
        elif type(form) is tuple:
            return tuple(self._read(each, part) for each, part in zip(value, form, strict=True))
        elif type(form) is list:
            if type(value) is list:
                return [self._read(each, form[0]) for each in value]
        elif type(value) is form:
            return value
        raise ValueError(f"{value!r:.60} is out of place")
