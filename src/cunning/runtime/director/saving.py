"""Writes a director and all its brains as plain data, and reads them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..brain.brain import Brain
from ..core.archetype import Archetype, by_name
from ..core.ticking import raise_together
from ..saves.brains import SAVE_FORMAT, check_savable, read_brain, reading, take_tokens, wake, write_brain
from ..saves.contacts import ways_to_senses
from ..saves.references import BrainPacker, dicts_among
from ..saves.values import MUTABLE, Decode, Encode, Packer, SaveError, Unpacker, expect, expect_time, formed
from .members import Frame, Member, checked_rate

if TYPE_CHECKING:
    from .director import Director

_SCHEDULE = ("number", "every", "phase", "due_in")


def write_director(director: Director, encode: Encode | None, *, exact: bool) -> dict[str, Any]:
    if director._is_ticking:
        raise SaveError("the director is in the middle of a tick; save between ticks")
    brains = director.brains
    for brain in brains:
        check_savable(brain._state, exact=exact)
    for name, archetypes in by_name(brain.archetype for brain in brains).items():
        if len(archetypes) > 1:
            raise SaveError(f'two different archetypes are named "{name}"; a save tells them apart by name')
    members = director._members.values()
    numbers = {id(member.brain.agent): member.number for member in members}
    packer = BrainPacker(encode, [brain._state for brain in brains], numbers)
    pack = packer.pack
    boards = director._blackboards.items()
    return {
        "cunning_save": SAVE_FORMAT,
        "kind": "director",
        "seed": str(director.seed),
        "now": director.now,
        "frame": director._frame,
        "spawned": director._spawned,
        "turns_given": dict(director._turns_given),
        "agent_types": sorted(director._agent_types),
        "tokens": [[pack(token, "a token"), count] for token, count in director._tokens.capacities.items()],
        "groups": [
            [pack(group, "a group"), pack(dict(board), f"the blackboard of {group}")]
            for group, board in boards
        ],
        "members": [_record(member, packer) for member in members],
    }


def _record(member: Member, packer: BrainPacker) -> dict[str, Any]:
    brain, by_itself = member.brain, Packer(packer.encode)
    packer.turn_to(None)
    # Such an agent is plain data, but it is the game's own, and a copy would not do.
    things = [brain.agent] if type(brain.agent) in MUTABLE else dicts_among([brain.agent])
    by_itself.things = {id(thing): thing for thing in things}
    return {
        "agent": by_itself.pack(brain.agent, f"the agent of {brain.name}"),
        "group": packer.pack(member.group, f"the group of {brain.name}"),
        **{key: getattr(member, key) for key in _SCHEDULE},
        "ticked_in": member.ticked.number,
        "ticked_at": member.ticked.now,
        "brain": write_brain(brain._state, packer),
    }


def read_director(
    director: Director,
    archetypes: Archetype | Iterable[Archetype] | Mapping[str, Archetype],
    saved: Mapping[str, Any],
    decode: Decode | None,
) -> None:
    listed = archetypes.values() if isinstance(archetypes, Mapping) else archetypes
    given = [listed] if isinstance(listed, Archetype) else list(listed)
    named = by_name(given)
    unpacker = Unpacker(decode)
    unpacker.archetypes = given
    unpacker.find_contact = lambda copy: unpacker.contacts.live(copy, ways_to_senses(given), tuple)
    unpack = unpacker.unpack
    with reading(saved, "director"):
        director.seed = int(expect(saved["seed"], str, "the seed"))
        director.now = expect_time(saved["now"], "the clock")
        director._frame, director._spawned = (expect(saved[key], int, key) for key in ("frame", "spawned"))
        director._turns_given = {kind: expect(turn, int, kind) for kind, turn in saved["turns_given"].items()}
        director._agent_types = set(formed(saved.get("agent_types", []), [str], "the agents' types"))
        unpacker.members = {record["number"]: unpack(record["agent"]) for record in saved["members"]}
        capacities = {unpack(token): expect(count, int, "a capacity") for token, count in saved["tokens"]}
        director._tokens.capacities = capacities | director._tokens.capacities
        for group, board in saved["groups"]:
            director.blackboard(unpack(group)).update(expect(unpack(board), dict, "a blackboard"))
        for record in expect(saved["members"], list, "the members"):
            name = record["brain"]["archetype"]
            if name not in named:
                raise SaveError(f'this save has a "{name}", which is not among the archetypes given')
            if len(named[name]) > 1:
                raise SaveError(
                    f'this save has a "{name}", and two different archetypes given have that name'
                )
            brain = Brain(named[name][0], unpacker.members[record["number"]], **director._shared_options())
            read_brain(brain._state, record["brain"], unpacker)
            number, ticked_in, phase, due_in = (
                expect(record[key], int, key) for key in ("number", "ticked_in", "phase", "due_in")
            )
            ticked_at = min(director.now, expect_time(record["ticked_at"], "a member's clock"))
            group = unpack(record["group"])
            hash(group)
            every = checked_rate(record["every"])
            member = Member(director, brain, number, group, every, Frame(ticked_in, ticked_at), phase, due_in)
            director._admit(member)
    director._editions.update(dict.fromkeys(given))
    unpacker.contacts.settle_before_a_tick([brain._state for brain in director.brains])
    _wake_all(director.brains)


def _wake_all(brains: tuple[Brain, ...]) -> None:
    """Every saved claim is in place before a newer edition of any archetype makes a new one."""
    for brain in brains:
        take_tokens(brain._state)
    errors = []
    for brain in brains:
        try:
            wake(brain._state)
        except Exception as error:
            errors.append(error)
    raise_together(errors, "the director")
