"""Reads from a recording what the game told a brain: values, messages, and the ends of its actions."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ...decisions.python_terms import recorded_as
from ...expressions import Apply, Const, Invoke, Read
from ...model import Invite, leaves, tree
from ...model.calls import Call
from ...model.definition import term_of
from ...model.outline import descendants
from ...recording.frames import Event, Frame
from ...runtime import Archetype
from ..story import Finish, Moment, Send
from ..stubbing import StubOptions, with_stubs
from ..stubs import call_key
from .objects import Objects

_NOTABLE = ("transition", "start", "stop", "message", "enter", "token", "latched")
_UNKNOWN = object()


class Facts:
    """Each method is about one of the `frames`, by its index. Only `blackboard` takes -1, for `before`."""

    def __init__(self, archetype: Archetype, frames: Sequence[Frame], before: Frame) -> None:
        self.archetype, self.frames = archetype, frames
        self._before = before
        everything = archetype._blueprint.by_id
        calls = [node for node in everything.values() if isinstance(node, Call)]
        # A stub runs none of the children that the game's action ran.
        hidden = {inner.id for call in calls for inner in descendants(call) if inner is not call}
        self.nodes: dict[str, Any] = {id: node for id, node in everything.items() if id not in hidden}
        edition = with_stubs(archetype, StubOptions())
        self._calls = {recorded_as(term): term for term in edition.calls}
        self._story_value = Objects(
            frames, (recorded_as(term) or "" for term in edition.attributes)
        ).story_value
        sends = (node for node in self.nodes.values() if isinstance(node, leaves.Send))
        self._own_messages = {node.name for node in sends if node.to is None}
        self._chosen: list[dict[str, Any]] = []
        for index in range(len(frames)):
            latest = {
                event["node"]: self._story_value(event["target"]) for event in self.events(index, "choice")
            }
            self._chosen.append((self._chosen[-1] if index else {}) | latest)

    def running(self, index: int) -> set[str]:
        return self.frames[index].running.keys() & self.nodes.keys()

    def targets(self, index: int) -> dict[str, Any]:
        """Return the target of each running behavior that has one."""
        running = self.frames[index].running
        return {id: each for id, each in self._chosen[index].items() if each is not None and id in running}

    def events(self, index: int, *kinds: str) -> list[Event]:
        return [e for e in self.frames[index].events if e["kind"] in kinds and e["node"] in self.nodes]

    def is_eventful(self, index: int) -> bool:
        frame, before = self.frames[index], self.frames[max(0, index - 1)]
        return frame.running != before.running or bool(self.events(index, *_NOTABLE))

    def may_draw(self, index: int) -> bool:
        """Tell whether a random draw may have been made."""
        ids = [*self._begun(index), *(event["node"] for event in self.events(index, "end"))]
        is_drawn = any(event["in_range"] > 1 for event in self.events(index, "choice"))
        return is_drawn or any(isinstance(self.nodes[id], tree.Random) for id in ids)

    def values(self, index: int) -> dict[str, Any]:
        """Return the inputs, and what functions gave."""
        frame = self.frames[index]
        found = {name: self._story_value(value, index) for name, value in frame.inputs.items()}
        for event in frame.events:
            for text, value in event.get("reads", {}).items():
                if text in self._calls:
                    found[self._key(self._calls[text], event, frame)] = self._story_value(value, index)
                elif text.startswith(leaves.GROUP_PREFIX) and text.count(".") == 1:
                    found[text] = self._story_value(value, index)
        return found | dict(self._tokens(index)) | dict(self._random_times(index))

    def blackboard(self, index: int, as_read_in: int) -> dict[str, Any]:
        entries = (self._before if index < 0 else self.frames[index]).blackboard
        return {
            key: self._story_value(entries[key], as_read_in)
            for key in self.archetype.blackboard
            if key in entries
        }

    def ambiguous_ends(self, index: int) -> list[str]:
        """Return the actions that may have ended as they started or on a message, or else in an update."""
        ambiguous = {event["node"] for event in self.events(index, "start")}
        ambiguous.update(id for event in self.events(index, "message") for id in event["heard_by"])
        ended = (event["node"] for event in self.events(index, "stop") if event["status"] != "INTERRUPTED")
        return list(dict.fromkeys(id for id in ended if id in ambiguous))

    def ends_and_messages(self, index: int, unusual: Collection[str]) -> list[Finish | Send]:
        """Return the ends of actions, and then the messages.

        An action ends on the message that it has just heard, or else in its update. One that is `unusual`
        ends in its update despite the message, or else as it starts.
        """
        events = self.events(index, "message", "start", "stop")
        starts = [event["node"] for event in events if event["kind"] == "start"]
        ends: list[Finish] = []
        sends: list[Event] = []
        started: set[str] = set()
        message: Event | None = None
        for event in events:
            id = event["node"]
            if event["kind"] == "start":
                started.add(id)
            elif event["kind"] == "message" and not event.get("raised"):
                message = event
                sends += [event] if self._concerns_the_asset(event) else []
            elif event["kind"] == "stop" and event["status"] != "INTERRUPTED":
                on, has_heard = None, message is not None and id in message["heard_by"]
                if message is not None and has_heard and id not in unusual:
                    on = message["name"]
                    sends += [] if sends and sends[-1] is message else [message]
                rivals = starts if id in started else self.running(index - 1)
                moment: Moment = "start" if id in unusual and not has_heard else "update"
                ahead = moment if id in started else None
                ends.append(Finish(self._name_among(id, rivals), event["status"] == "FAILED", on, ahead))
        met = (self.nodes[e["node"]] for e in self.events(index, "invitation") if e["phase"] == "together")
        answers = [Send(node.name) for node in met if isinstance(node, Invite)]
        return [*ends, *answers, *(self._send(event, index) for event in sends)]

    def _send(self, event: Event, index: int) -> Send:
        if all(isinstance(self.nodes.get(id), Call | None) for id in event["heard_by"]) and event["heard_by"]:
            return Send(event["name"])
        data, sender = (self._story_value(event[key], index) for key in ("data", "sender"))
        return Send(event["name"], data, sender, event["failed"])

    def _concerns_the_asset(self, message: Event) -> bool:
        """Answers to an action's requests do not, and the brain will send its own messages again."""
        if message["name"] in self._own_messages and message["sender"] is not None:
            return False
        listeners = (self.nodes.get(id) for id in message["heard_by"])
        return message["request"] is None or not all(isinstance(each, Call | None) for each in listeners)

    def _name_among(self, id: str, rivals: Sequence[str] | set[str]) -> str:
        word = self.nodes[id].word
        is_shared = any(other != id and getattr(self.nodes[other], "word", "") == word for other in rivals)
        return id if is_shared else str(word)

    def _begun(self, index: int) -> list[str]:
        before = self.frames[index - 1].running if index else {}
        now = self.frames[index].running
        return [id for id, began in now.items() if before.get(id) != began and id in self.nodes]

    def _key(self, call: Invoke | Apply, event: Event, frame: Frame) -> str:
        """Return a call with its arguments or, if one of them is unknown, the function's bare name."""
        known = {**frame.blackboard, **frame.inputs, **event["reads"]}
        arguments = [
            term.value
            if isinstance(term, Const)
            else self._story_value(event.get("target", _UNKNOWN))
            if isinstance(term, Read) and term.name == "target"
            else self._story_value(known.get(recorded_as(term), _UNKNOWN))
            for term in call.operands
        ]
        name = call.name if isinstance(call, Invoke) else call.operation
        return str(name) if not arguments or _UNKNOWN in arguments else call_key(name, tuple(arguments))

    def _tokens(self, index: int) -> Iterator[tuple[str, bool]]:
        """A claim that got nothing found its token held by others."""
        taken = {e["node"] for e in self.events(index, "token") if e["change"] != "lost"}
        ended = [event["node"] for event in self.events(index, "end")]
        for id in (*ended, *self._begun(index), *sorted(taken)):
            claim = self.nodes[id]
            if isinstance(claim, tree.Claim) and not claim.per_agent and isinstance(claim.token, str):
                yield f"is_free({claim.token})", id in taken
        for event in (*self.events(index, "refused"), *self.events(index, "token")):
            claim, change = self.nodes[event["node"]], event.get("change", "refused")
            if change in ("took", "refused") and not claim.per_agent and not isinstance(claim.token, str):
                yield call_key("is_free", (self._story_value(event["token"]),)), change == "took"

    def _random_times(self, index: int) -> Iterator[tuple[str, float]]:
        """What `random(a, b)` gave a `wait` or an `after` shows only later."""
        for id in self._begun(index):
            node = self.nodes[id]
            if isinstance(node, leaves.Wait) and (key := _random_call(node.seconds)):
                began = self.frames[index].running[id]
                later = itertools.islice(self.frames, index, None)
                end = next((frame for frame in later if frame.running.get(id) != began), self.frames[-1])
                is_over = any(event["kind"] == "end" and event["node"] == id for event in end.events)
                yield key, end.now - began + (-end.dt / 2 if is_over else end.dt)
            for transition in getattr(node, "transitions", ()):
                if key := _random_call(transition.after):
                    guards = (e for frame in itertools.islice(self.frames, index, None) for e in frame.events)
                    reads = (e["reads"] for e in guards if e["node"] == id and e.get("part") == "after")
                    yield from ((key, r["after"]) for r in itertools.islice(reads, 1) if "after" in r)


def _random_call(value: object) -> str | None:
    term = term_of(value)
    if isinstance(term, Apply) and term.operation == "random":
        ends = tuple(end.value for end in term.operands if isinstance(end, Const))
        return call_key("random", ends) if len(ends) == len(term.operands) else "random"
    return None
