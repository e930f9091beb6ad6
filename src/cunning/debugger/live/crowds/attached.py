"""A crowd that is attached to a live debugger."""

from collections.abc import Callable, Sequence

from ....crowd import Crowd
from ....crowd.program import Array
from ...source import RefusalError
from ..errors import ErrorCatcher, ErrorSource
from .shadow import Shadow, StubArchetype


class AttachedCrowd:
    """The crowd's observer. The id of a member's agent is `first_id` plus its index."""

    def __init__(
        self, crowd: Crowd, first_id: int, may_tick: Callable[[], bool], errors: ErrorCatcher
    ) -> None:
        self.crowd = crowd
        self.first_id = first_id
        self.shadows: dict[int, Shadow] = {}
        """Of the watched members, by index."""
        self._may_tick, self._errors = may_tick, errors
        self._archetype = StubArchetype.like(crowd.archetype)

    def name_of(self, index: int) -> str:
        return f"{self._archetype.name} {index}"

    def watch(self, index: int) -> Shadow:
        self.shadows[index] = Shadow(self._archetype, self.crowd, index, self.name_of(index))
        return self.shadows[index]

    def send(self, index: int, name: str, data: object) -> None:
        if data is not None:
            raise RefusalError("A crowd's messages carry no data.")
        self.crowd.send(name, index)

    def set(self, index: int, key: str, value: object) -> None:
        entries = self.crowd.blackboard
        if key not in entries:
            raise RefusalError(f'A crowd does not keep "{key}": it is no number, bool or listed text.')
        try:
            entries[key][index] = entries._checked(key, value, 1)
        except (TypeError, ValueError) as error:
            raise RefusalError(str(error)) from None
        self.shadows[index].has_run()

    def tick_begins(self) -> bool:
        if not self._may_tick():
            # Otherwise a game that ticks on while paused would see the same starts in every frame.
            for column in (*self.crowd._unit.started.words, *self.crowd._unit.stopped.words):
                self.crowd._population[column][:] = 0
            return False
        for shadow in self.shadows.values():
            shadow.tick_begins()
        return True

    def finish_begins(self, actions: Sequence[int], endings: Sequence[tuple[int, Array]]) -> None:
        for shadow in self.shadows.values():
            shadow.finish_begins(actions, endings)

    def has_run(self) -> None:
        for shadow in self.shadows.values():
            shadow.has_run()

    def catches(self, error: Exception, member: int) -> bool:
        if self._errors.is_on:
            kind = self._archetype.name
            place = error.__notes__[-1].removeprefix(f"in {kind}, member {member} ")
            self._errors.note(error, ErrorSource(kind, self.first_id + member, self.name_of(member), place))
        return self._errors.is_on
