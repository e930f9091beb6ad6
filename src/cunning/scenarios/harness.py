"""Runs a real brain with no game."""

from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any, NamedTuple

from ..expressions import did_you_mean
from ..model.calls import Call
from ..model.leaves import GROUP_PREFIX
from ..runtime import Archetype, Status
from ..runtime.tooling import Rng, runs_of, state_of
from .events import Event, EventLog
from .invitations import invite
from .names import state_named
from .story import DEFAULT_DT, SOLO, Finish, Moment
from .stubbing import Stubbed, StubOptions, with_stubs
from .stubs import Script, StubDirector, is_called
from .things import OpenGround, Thing, as_things, resting_value, spelling_of


class Running(NamedTuple):
    """One of the game's actions that is running."""

    id: str
    action: str
    path: str
    arguments: Mapping[str, Any]
    """As evaluated; empty unless it is a stub."""


class Harness:
    """A real `brain`, with stubs in place of the game. It starts on `start`, or on its first tick.

    `given` is a first `set`. `start_in` names states to start in. With `real_actions`, the only stubs are the
    actions that have no code or are listed in `stand_ins` and, with no `navigator`, `move_to` and
    `find_position`. A tick raises none of the game's exceptions: each is an event, and is kept in `errors`.
    The members of a cast share a `director`, and each has a `name`.
    """

    def __init__(
        self,
        archetype: Archetype,
        given: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        offset: int = 0,
        start_in: Iterable[str] = (),
        real_actions: bool = False,
        stand_ins: Iterable[str] = (),
        agent: Any = None,
        world: Any = None,
        navigator: Any = None,
        director: StubDirector | None = None,
        name: str = SOLO,
        group: str | None = None,
        stubbing: type[Stubbed] | None = None,
    ) -> None:
        paths = tuple(state_named(archetype, name).path for name in start_in)
        self._options = StubOptions(
            real_actions, tuple(stand_ins), agent is not None, navigator is not None, paths, stubbing
        )
        self._director, self.script = director or StubDirector(), Script()
        self._director.world = world
        self._director.navigator = OpenGround() if navigator is None else navigator
        self.agent: Any = Thing({"name": name} if name else ()) if agent is None else agent
        self.errors: list[Exception] = []
        self.durations = self.script.durations
        """Seconds after which stubs succeed by themselves, by action."""
        self.name, self.group_name = name, group
        self.command: Any = None
        """What the last turn gave."""
        if name != SOLO:
            self._director.agents[name] = self.agent
        self.brain = self._director.spawn(
            self._use(archetype),
            self.agent,
            name or archetype.name,
            group=group,
            seed=seed,
            offset=offset,
            on_error=self._note_error,
        )
        self._director.scripts[self.brain] = self.script
        self._log = EventLog(self.brain)
        state_of(self.brain).observe(self._log, is_added=True)
        self.set(given or {})

    @property
    def events(self) -> list[Event]:
        """All that has happened, in order. A caller that runs for long may clear it."""
        return self._log.events

    @property
    def active(self) -> tuple[str, ...]:
        """The paths of the innermost active states and behaviors."""
        return self.brain.active

    @property
    def running(self) -> list[Running]:
        """The game's actions that are running, outermost first."""
        arguments = {each.call.id: each.arguments for each in self.script.stubs}
        return [Running(c.id, c.word, c.path, arguments.get(c.id, {})) for c in self.calls]

    @property
    def calls(self) -> list[Call]:
        """The definitions of what is `running`."""
        running = (run.plan.definition for run in runs_of(self.brain))
        return [definition for definition in running if isinstance(definition, Call)]

    @property
    def group(self) -> dict[str, Any]:
        """The blackboard of the brain's group."""
        return self._director.blackboard(self.group_name)

    @property
    def targets(self) -> list[Any]:
        """What the active behaviors with `for_each` were chosen for."""
        return [target for run in runs_of(self.brain) for target in run.chosen_targets()]

    def set(self, values: Mapping[str, Any]) -> None:
        """Set inputs, blackboard entries, `group.` entries, and what functions give.

        A function goes by its name, or by a call: `distance_to(near kit)`. A name that the archetype lacks,
        or a value that it does not allow, is a `ValueError`, and nothing is set.
        """
        for name, value in values.items():
            if why := objection(self.archetype, name, value):
                raise ValueError(why)
        for name, written in values.items():
            value = self.as_things(written)
            if name in self.archetype.inputs:
                self._set_input(name, value)
            elif name in self.archetype.blackboard:
                self.brain.blackboard[name] = value
            elif name.startswith(GROUP_PREFIX):
                self.group[name.removeprefix(GROUP_PREFIX)] = value
            elif (token := token_in(name)) is not None:
                for script in self._director.scripts.values():
                    script.results[spelling_of(name)] = value
                # A token that others hold cannot be claimed either.
                closed = self._director.capacities.closed
                (closed.discard if value else closed.add)(token)
            else:
                self.script.results[spelling_of(name)] = value

    def as_things(self, written: Any) -> Any:
        return as_things(written, self._director.agents)

    def send(self, name: str, data: Any = None, **fields: Any) -> None:
        """Queue a message for the next tick. `fields` are the other arguments of `Brain.send`."""
        fields = {key: self.as_things(value) for key, value in fields.items()}
        is_bare = data is None and not any(value for key, value in fields.items() if key != "sender")
        if not (is_bare and invite(self._director, self.brain, name, fields.get("sender"))):
            self.brain.send(name, self.as_things(data), **fields)

    def finish(
        self,
        action: str | None = None,
        *,
        failed: bool = False,
        on: str | None = None,
        ahead: Moment | None = None,
        command: Any = None,
    ) -> None:
        """Make a running stub end in its next update, or `on` a message; a `LookupError` if none runs.

        `action` is a word, a node's name or id, `State/word`, or `None` for the first that runs. With
        `ahead`, it is the next to start that ends, in its `start` or first `update`.
        """
        ending = Finish(action, failed, on, ahead, command)
        if ahead is not None:
            self.script.endings_ahead.append(ending)
            return
        waiting = [each for each in self.script.stubs if each.ending is None]
        found = next((each for each in waiting if is_called(each.call, action)), None)
        if found is not None:
            found.end_with(ending)
        elif any(is_called(each.call, action) for each in self.script.stubs):
            raise LookupError(f"{action or 'the action'} has been told to finish already; let a tick pass")
        elif any(is_called(call, action) for call in self.calls):
            raise LookupError(f"{action or 'what runs'} is the game's own, and only a stub can be finished")
        else:
            raise LookupError(f"{action} is not running; {what_runs(self)}" if action else what_runs(self))

    def set_clock(self, now: float, tick: int) -> None:
        """Before the start: set the clock and the tick number, as if the brain had been running."""
        state = state_of(self.brain)
        state.now = now
        state.phase += tick - state.tick_number

    def reseed(self, seed: int) -> None:
        """Draw from another seed from here on."""
        state_of(self.brain).rng = Rng(seed)

    def start(self) -> None:
        """Start the brain, if it has not started."""
        if self.script.is_starting:
            self.brain.start()
            self.script.is_starting = False

    def tick(self, dt: float = DEFAULT_DT) -> Status:
        """Run one tick."""
        self.start()
        return self.brain.tick(dt)

    def turn(self) -> Any:
        """Take one turn, and return its command."""
        self.start()
        command = self.command = self.brain.turn()
        if command is not None:
            self._log.add("command", str(command))
        return command

    def reload(self, archetype: Archetype) -> None:
        """Reload, as `Brain.reload` does. What was set stays, and new inputs start at zero."""
        self.brain.reload(self._use(archetype))

    def _use(self, archetype: Archetype) -> Archetype:
        stubbed = with_stubs(archetype, self._options)
        self.archetype, self.functions = archetype, frozenset(stubbed.functions)
        # Its caller reads `errors`. In the log, a checker's made-up values would look like the game's faults.
        stubbed.archetype._logs_errors = False
        for name, declared in archetype.inputs.items() if not self._options.has_agent else ():
            if name not in self.agent or declared._objection(self.agent[name]):
                self.agent[name] = resting_value(declared)
        return stubbed.archetype

    def _set_input(self, name: str, value: Any) -> None:
        if name in self.brain.archetype._blueprint.names.functions:
            self.script.results[name] = value
        elif isinstance(self.agent, MutableMapping):
            self.agent[name] = value
        else:
            setattr(self.agent, name, value)

    def _note_error(self, _: object, error: Exception) -> None:
        self.errors.append(error)
        where = "".join(f" {note}" for note in getattr(error, "__notes__", ())[-1:])
        self._log.add("error", f"{type(error).__name__}: {error}{f' ({where.strip()})' if where else ''}")


def token_in(name: str) -> str | None:
    """Return the spelling of the token, if a name is a call of `is_free`."""
    function, _, rest = spelling_of(name).partition("[")
    return rest[:-1] if function == "is_free" and rest else None


def what_runs(harness: Harness) -> str:
    words = [call.word for call in harness.calls]
    return f"{', '.join(words) or 'no action'} {'are' if words[1:] else 'is'} running"


def objection(archetype: Archetype, name: str, value: Any) -> str | None:
    """Say why a harness cannot set a name to a value."""
    declared = archetype.inputs.get(name) or archetype.blackboard.get(name)
    if declared is not None:
        why = declared._objection(value)
        return why and f'"{name}" {why}'
    functions = with_stubs(archetype, StubOptions()).functions
    if name.startswith(GROUP_PREFIX) or name in functions:
        return None
    if name.endswith(")") and name.partition("(")[0].strip() in (*functions, "is_free"):
        return None
    known = [*archetype.inputs, *archetype.blackboard, *sorted(functions)]
    hint = did_you_mean(name.partition("(")[0], known, f"it has {', '.join(known[:20]) or 'none'}")
    return f'{archetype.name} has no input, blackboard entry or function "{name}"{hint}'
