"""Many characters of one kind, decided for at once."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, Protocol, Self

import numpy as np
import platformdirs

from ..expressions import did_you_mean
from ..lowering.form import Flags
from ..lowering.unit import FAILED, SUCCEEDED
from ..model.outline import kind_of
from ..rules.transitions import matches
from ..runtime import Archetype, SaveError
from ..runtime.tooling import checked_dt, checked_seed, logger, milliseconds_warning, raise_together
from . import saving
from .members import checked_index, indices_of, whole_number
from .population import Population
from .program import Array, Program
from .variables import Variables

Cache = bool | str | os.PathLike[str]


class Observer(Protocol):
    """What a crowd tells a live debugger. It is called on the thread that ticks the crowd."""

    def tick_begins(self) -> bool:
        """Return whether the tick is to take place. The crowd's lock is free."""

    def finish_begins(self, actions: Sequence[int], endings: Sequence[tuple[int, Array]]) -> None:
        """Take the numbers of the actions, and each status with the sorted members that it is for."""

    def has_run(self) -> None:
        """A tick or a finish is over, and its errors are yet to be raised."""

    def catches(self, error: Exception, member: int) -> bool:
        """Return whether it has dealt with an error, which is then not raised."""


class Crowd:
    """`size` members of an archetype, compiled to machine code over NumPy arrays.

    Member `i` decides as `Brain(archetype, seed=crowd.seed_of(i), offset=i)` would. Actions are not called:
    the game asks who is `running` one, carries it out, and says who has come to `finish` it. `members` is
    always a mask of bools, an index or a list of indices.

    `blackboard` overrides defaults, with one value or one for each member. `cache` is the folder for
    compiled code: by default in the user's cache folder, and with `False` none. What a crowd does not cover
    is a `DefinitionError`.
    """

    def __init__(
        self,
        archetype: Archetype,
        size: int = 0,
        seed: int | None = None,
        *,
        blackboard: Mapping[str, Any] | None = None,
        cache: Cache = True,
    ) -> None:
        if not isinstance(archetype, Archetype):
            raise TypeError(f"a Crowd takes an Archetype first, as load() returns, not {archetype!r}")
        size, seed = _checked_count(size), checked_seed(seed)
        if cache is True:
            cache = platformdirs.user_cache_path("cunning", appauthor=False) / "crowds"
        self._archetype = archetype
        self._program = Program(archetype._blueprint, None if cache is False else Path(cache))
        self._unit = self._program.unit
        self._population = Population(self._program, seed)
        self._inputs = Variables("input", archetype.inputs)
        self._blackboard = Variables("blackboard entry", archetype.blackboard)
        self._actions: dict[str, list[int]] = {}
        for number, call in enumerate(self._unit.calls):
            self._actions[call.id] = [number]
            self._actions.setdefault(kind_of(call), []).append(number)
        # The machine code runs without the GIL, so no other thread may move the arrays meanwhile.
        self._lock = threading.Lock()
        self._observers: tuple[Observer, ...] = ()
        self._hand_out_arrays()
        self._texts = [(v, name) for v in (self._inputs, self._blackboard) for name in v if v._options(name)]
        self.add(size, blackboard=blackboard)

    @property
    def archetype(self) -> Archetype:
        """What kind of character the members are."""
        return self._archetype

    @property
    def inputs(self) -> Variables:
        """An array for each input that is a number, a bool, or text with declared `values`."""
        return self._inputs

    @property
    def blackboard(self) -> Variables:
        """An array for each such blackboard entry."""
        return self._blackboard

    @property
    def seed(self) -> int:
        """The seed that the members' own are derived from."""
        return self._population.seed

    @property
    def now(self) -> float:
        """The sum of every `dt` so far. A member that was added later has a clock of its own."""
        return self._population.now

    @property
    def alive(self) -> Array:
        """A mask of the indices that have a member."""
        return self._population.alive

    def __len__(self) -> int:
        """Return the length of every array and mask. It counts the places of removed members too."""
        return self._population.size

    def tick(self, dt: float) -> None:
        """Advance every member's clock by `dt` seconds, deliver its messages and update its root."""
        dt, population = checked_dt(dt), self._population
        if False in [observer.tick_begins() for observer in self._observers]:
            return
        if warning := milliseconds_warning(dt):
            self._warn_once("milliseconds", warning)
        with self._lock:
            self._check_codes()
            events = None
            if population.inbox:
                messages = [(self._number_of(name), members) for name, members in population.inbox]
                events = self._program.events([pair for pair in messages if pair[0] >= 0])
            population.inbox, population.dt = [], dt
            population.ticks += 1
            population.now += dt
            self._run(self._program.tick, events)

    def send(self, name: str, members: Any = None) -> None:
        """Queue a message, without data, for the next tick of some members, or of all."""
        if not isinstance(name, str):
            raise TypeError(f"a message's name is text, not {name!r}")
        with self._lock:
            indices = indices_of(self.alive if members is None else members, len(self))
            self._population.inbox.append((name, self._population.living(indices)))

    def running(self, action: str) -> Array:
        """Return a mask of who is running an action.

        `action` is an action's name or its id, or else any node, state or behavior for the actions in it.
        """
        return self._having(action, self._unit.running)

    def started(self, action: str) -> Array:
        """Return a mask of who has started an action since the latest tick began."""
        return self._having(action, self._unit.started)

    def stopped(self, action: str) -> Array:
        """Return a mask of whose action has ended, in any way, since the latest tick began."""
        return self._having(action, self._unit.stopped, self._unit.parked)

    def finish(self, action: str, members: Any = None, failed: Any = False) -> None:
        """End an action for those of `members`, or of all, who are running it, as if in the tick just past.

        What follows it in a sequence starts at once. `failed` is a bool, or a mask of who failed.
        """
        finishing = np.zeros(len(self._unit.calls), np.uint8)
        finishing[self._numbers_of(action)] = 1
        failures = np.asarray(failed)
        if failures.dtype != bool:
            raise TypeError(f"failed is a bool or a mask of bools, not {failures.dtype}")
        with self._lock:
            indices = indices_of(self.running(action) if members is None else members, len(self))
            if failures.shape not in ((), (len(self),)):
                raise ValueError(
                    f"failed has one element for each of {len(self):,} members, not {failures.shape}"
                )
            self._check_codes()
            if failures.shape:
                endings = [(SUCCEEDED, indices[~failures[indices]]), (FAILED, indices[failures[indices]])]
            else:
                endings = [(FAILED if failures else SUCCEEDED, indices)]
            for observer in self._observers:
                observer.finish_begins(self._numbers_of(action), endings)
            self._run(self._program.finish, self._program.events(endings), finishing)

    def active(self, member: int) -> tuple[str, ...]:
        """Return the paths of one member's innermost active states and behaviors, as `Brain.active` does."""
        index, arrays = checked_index(member, len(self)), self._population.arrays
        return self._program.kernel.paths(lambda column: int(arrays[column][index]))

    def seed_of(self, member: int) -> int:
        """Return the seed of the brain that would decide as this member does."""
        return int(self._population.seeds[checked_index(member, len(self))])

    def add(self, count: int = 1, *, blackboard: Mapping[str, Any] | None = None) -> Array:
        """Add members, who start in the next tick, and return their indices. Free places are used first.

        If the crowd grows, get the arrays of `inputs` and `blackboard` again: the old ones become read-only.
        """
        count = _checked_count(count)
        with self._lock:
            settings, size = self._blackboard._settings(blackboard or {}, count), len(self)
            members = self._population.add(count)
            if len(self) != size:
                self._hand_out_arrays()
            for name, values in settings.items():
                self._blackboard[name][members] = values
        return members

    def remove(self, members: Any) -> None:
        """Take members out. Their actions count as `stopped`, and the others keep their indices."""
        with self._lock:
            self._population.remove(indices_of(members, len(self)))

    def save(self) -> bytes:
        """Return everything about the crowd, its inputs and queued messages included."""
        with self._lock:
            self._check_codes_for_a_save("cannot save this crowd")
            return saving.save(self._population)

    @classmethod
    def restore(cls, archetype: Archetype, saved: bytes, *, cache: Cache = True) -> Self:
        """Return a crowd that continues as the saved one would, or raise a `SaveError`."""
        crowd = cls(archetype, cache=cache)
        crowd._population = saving.restore(crowd._program, saved)
        crowd._hand_out_arrays()
        crowd._check_codes_for_a_save("this crowd's save is damaged")
        return crowd

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Crowd cannot be copied or pickled; use crowd.save() and Crowd.restore(...)")

    def __repr__(self) -> str:
        return f"<Crowd of {np.count_nonzero(self.alive):,} {self._archetype.name}>"

    def _hand_out_arrays(self) -> None:
        for variables in (self._inputs, self._blackboard):
            for old in variables.values():
                old.flags.writeable = False
            columns = (pair for pair in self._unit.variables.items() if pair[0] in variables._declared)
            variables._arrays = {name: self._population[column] for name, column in columns}

    def _check_codes(self) -> None:
        for variables, name in self._texts:
            variables._check_range(name, variables[name])

    def _check_codes_for_a_save(self, trouble: str) -> None:
        try:
            self._check_codes()
        except ValueError as error:
            raise SaveError(f"{trouble}: {error}") from None

    def _number_of(self, message: str) -> int:
        """Return the index of the narrowest pattern that a message matches, or -1."""
        patterns = self._unit.patterns
        matching = [pattern for pattern in patterns if matches(pattern, message)]
        return patterns.index(max(matching, key=lambda p: (p == message, len(p)))) if matching else -1

    def _numbers_of(self, action: str) -> list[int]:
        if not isinstance(action, str):
            raise TypeError(f"an action is given by its name or its id, not as {action!r}")
        if action not in self._actions:
            try:
                self._actions[action] = self._unit.actions_in(self._archetype.find(action))
            except LookupError as error:
                words = sorted({kind_of(call) for call in self._unit.calls})
                hint = did_you_mean(action, words, f"its actions are {', '.join(words) or 'none'}")
                raise LookupError(f"{error}, and no such action{hint}") from None
        return self._actions[action]

    def _having(self, action: str, *flags: Flags) -> Array:
        population, found = self._population, None
        for each in flags:
            for index, mask in each.masks(self._numbers_of(action)):
                if each.words[index].field.is_read:
                    word = population[each.words[index]]
                    has = word & np.array(mask, np.uint64).astype(word.dtype) != 0
                    found = has if found is None else found | has
        return np.zeros(len(self), bool) if found is None else found

    def _run(
        self, function: Callable[[int], None], events: Array | None, finishing: Array | None = None
    ) -> None:
        population = self._population
        errors: list[tuple[Exception, int]] = []
        population.table.set_tick(population.ticks, population.dt, population.size)
        for report, member in population.table.run(function, events, finishing):
            where = f"member {member} at {report.owner}"
            if report.error is None:
                self._warn_once(report, f"{where}: {report.sentence}")
            else:
                error = report.error(report.sentence)
                error.add_note(f"in {self._archetype.name}, {where}")
                errors.append((error, member))
        for observer in self._observers:
            observer.has_run()
            errors = [each for each in errors if not observer.catches(*each)]
        if errors:
            raise_together([error for error, _ in errors], f"a crowd of {self._archetype.name}")

    def _warn_once(self, key: object, sentence: str) -> None:
        if key not in self._archetype._warned:
            self._archetype._warned.add(key)
            about = {"agent": self._archetype.name, "tick": self._population.ticks, "category": "warning"}
            logger.warning("%s, tick %d: %s", about["agent"], about["tick"], sentence, extra=about)


def _checked_count(count: Any) -> int:
    number = whole_number(count, "a number of members")
    if number < 0:
        raise ValueError(f"a number of members is 0 or more, not {number}")
    return number
