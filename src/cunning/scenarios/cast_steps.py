"""Reads the steps of a story with a cast, where what concerns one member goes under its name."""

from collections.abc import Callable, Mapping
from typing import Any

from ..expressions import did_you_mean
from ..model.faults import Place
from ..model.located import entries
from ..model.reading import INVALID, brief
from .steps import StepReader
from .story import Broadcast, ByMember, Cast, Expect
from .values import Read, Values

EVERYONE = "all"
RESERVED = (EVERYONE, "within", "for", "holders")
"""The words that stand beside the names of a cast."""


class CastReader(StepReader):
    def __init__(self, cast: Cast, members: Mapping[str, Values]) -> None:
        values = next(iter(members.values()))
        super().__init__(values)
        self._cast, self._members = cast, members
        self._readers = {name: StepReader(each) for name, each in members.items()}
        self._names = values.many(values.checked(self._why_no_member))
        self.token = values.noted("token", values.name)
        self._simple["remove"] = self._names
        audience = {
            "group": values.checked(self._why_no_group),
            "around": values.plain,
            "radius": values.seconds,
        }
        heard = {"name": values.checked(self._why_unheard)}
        self._keyed["broadcast"] = (Broadcast, self._keyed["send"][1] | heard | audience)

    def by_member(self, reader_of: Callable[[str], Read]) -> Read:
        """Return a reader that gives each member's name with what was read for it, in written order."""

        def read(word: str, value: Any, place: Place) -> Any:
            if not isinstance(value, Mapping) or not value:
                form = f"{word}: {{{next(iter(self._cast))}: ...}}"
                return self._values.fault(place, f'with a cast, write "{form}", not {brief(value)}')
            found = []
            for key, given, key_place, at in entries(value, place):
                names = self._cast if key == EVERYONE else self._names(word, key, key_place)
                for name in () if names is INVALID else names:
                    found.append((name, reader_of(name)(word, given, at)))
            return [each for each in found if each[1] is not INVALID]

        return read

    def step(self, word: str, value: Any, place: Place, at: Place) -> Any:
        if word == "expect":
            return self._expect(value, place, at)
        if word in ("set", "send", "finish", "fail"):
            steps = self.by_member(self._step_of)(word, value, at)
            return steps if steps is INVALID else ByMember(steps, place=place)
        step = super().step(word, value, place, at)
        if isinstance(step, Broadcast) and step.radius is None and step.around is not None:
            return self._values.fault(place, 'nothing reads "around" without a "radius"')
        if isinstance(step, Broadcast) and step.radius is not None and step.around is step.sender is None:
            return self._values.fault(place, 'a "radius" needs a center: give "around" or "sender"')
        return step

    def _step_of(self, member: str) -> Read:
        return lambda word, value, at: self._readers[member].step(word, value, at, at)

    def _expect(self, value: Any, place: Place, at: Place) -> Any:
        values = self._values
        if not isinstance(value, Mapping):
            return self.by_member(self._step_of)("expect", value, at)
        shared: dict[str, Read] = {"within": values.seconds, "for": values.seconds}
        shared["holders"] = values.by_name(self.token, self._names)
        fields: dict[str, Any] = {}
        members: dict[str, Expect] = {}
        faults_before = values.reading.faults.count
        for key, given, key_place, where in entries(value, at):
            if key in shared:
                fields["for_" if key == "for" else key] = shared[key](key, given, where)
                continue
            names = self._cast if key == EVERYONE else self._names("expect", key, key_place)
            for name in () if names is INVALID else names:
                own = self._readers[name].step("expect", given, where, where)
                if own is not INVALID and (own.within is not None or own.for_ is not None):
                    values.fault(
                        where, 'time passes for the whole cast; put "within" and "for" beside its names'
                    )
                if name in members:
                    values.fault(
                        key_place, f'this expects two things of {name}; give "{EVERYONE}" its own step'
                    )
                members[name] = own
        if values.reading.faults.count > faults_before or INVALID in (*members.values(), *fields.values()):
            return INVALID
        if not members and not fields.get("holders"):
            return values.fault(place, 'this expects nothing; name a member of the cast, or give "holders"')
        return Expect(members=members, place=place, **fields)

    def _why_no_member(self, name: str) -> str | None:
        listed = f"what concerns one of {', '.join(list(self._cast)[:20])} goes under its name"
        return (
            None
            if name in self._cast
            else f'the cast has no "{name}"{did_you_mean(name, self._cast, listed)}'
        )

    def _why_no_group(self, name: str) -> str | None:
        groups = [role.group for role in self._cast.values() if role.group is not None]
        return None if name in groups else f'nobody is in a group "{name}"{did_you_mean(name, groups)}'

    def _why_unheard(self, name: str) -> str | None:
        known = [each.known for each in self._members.values()]
        is_heard = any(name in each.messages for each in known)
        return None if is_heard else next(filter(None, (each.message(name) for each in known)), None)
