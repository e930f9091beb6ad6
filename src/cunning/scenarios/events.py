"""What happened on a harness, in order."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..runtime import Brain
from ..runtime.tooling import state_of
from .things import label_of


class Event(NamedTuple):
    """One thing that happened.

    | `kind` | `name` | `detail` |
    |---|---|---|
    | `enter`, `exit` | The path of a state or behavior | |
    | `transition` | `Idle -> Combat` | Its key among those of the state `node` |
    | `start`, `stop` | The action's word | For `stop`: `succeeded`, `failed` or `interrupted` |
    | `message` | Its name | `unheard`, or `raised` |
    | `send`, `broadcast`, `invite` | The message's name | Its receiver, as in `to bob` |
    | `meet`, `invitation` | The invitation's name | The partner; what else came of it |
    | `log`, `error`, `command` | The text | |
    """

    tick: int
    kind: str
    name: str
    node: str = ""
    """The id of the state, behavior or node."""
    detail: str = ""
    sent: Mapping[str, Any] | None = None
    """The fields of what was sent or broadcast."""

    def __str__(self) -> str:
        has_detail = self.detail and self.kind != "transition"
        return f"{self.kind} {self.name}" + (f" ({self.detail})" if has_detail else "")


class EventLog:
    """Observes a brain."""

    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self.events: list[Event] = []
        self.chosen_targets: dict[str, Any] = {}
        """That of each behavior's latest choice."""
        self._latest_message = 0

    def add(self, kind: str, name: str, node: str = "", detail: str = "") -> None:
        self.events.append(Event(state_of(self.brain).tick_number, kind, name, node, detail))

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None:
        if kind in ("heard", "transition", "latched") and values["message"]:
            self._mark_handled(values["message"])
        if kind == "transition":
            fired = values["transition"]
            self.add(kind, f"{fired.source.definition.path} -> {fired.targets_in_words}", owner, fired.key)
        elif kind in ("enter", "exit"):
            # An id is the path, with a number if another has that path too.
            self.add(kind, re.sub(r"~\d+$", "", owner), owner)
        elif kind in ("start", "stop"):
            self.add(kind, values["action"], owner, values.get("status", "").lower())
        elif kind == "message":
            self._latest_message = self._latest_message if values.get("raised") else len(self.events)
            how = "raised" if values.get("raised") else "" if values.get("invitation") else "unheard"
            self.add(kind, values["name"], owner, how)
        elif kind == "invitation" and values["phase"] == "asked":
            self.note("invite", owner, {"name": values["name"], "to": values["partner"].agent})
        elif kind == "invitation" and values["phase"] == "together":
            self.add("meet", values["name"], owner, f"with {label_of(values['partner'].agent)}")
        elif kind == "invitation":
            self.add(kind, values["name"], owner, values["phase"].replace("_", " "))
        elif kind in ("send", "broadcast", "invite"):
            to = "" if values.get("to") is None else f"to {label_of(values['to'])}"
            self.events.append(
                Event(state_of(self.brain).tick_number, kind, values["name"], owner, to, values)
            )
        elif kind == "choice":
            self.chosen_targets[owner] = values["target"]
        elif kind == "log":
            self.add(kind, values["text"], owner)

    def read(self, text: str, value: object, is_input: bool) -> None:
        """Reads are the recorder's business."""

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        """So are guards."""

    def step_ended(self) -> None:
        """Nothing waits for it."""

    def _mark_handled(self, name: str) -> None:
        # The events may have been cleared since.
        for event in self.events[self._latest_message : self._latest_message + 1]:
            if (event.kind, event.name, event.detail) == ("message", name, "unheard"):
                self.events[self._latest_message] = event._replace(detail="")
