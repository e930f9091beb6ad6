"""The runs of `invite` and `accept`.

In its own tick, a run changes only itself. What its partner is to see waits for the end of the director's
frame, so that the order of ticking makes no difference: first those who left part, then those who accepted
meet, then new invitations arrive, and then those who asked each other meet.

A brain's `invitations` holds the runs that are asking it. Once it has accepted, its own run takes the
asker's place there, so that the asker stays listed until that run has ended.
"""

from __future__ import annotations

import contextlib
from functools import cached_property
from typing import Any, ClassVar

from ...expressions.contacts import thing_behind
from ...expressions.identity import is_same
from ...model.fingerprint import fingerprint
from ...rules.timers import TOLERANCE
from ..core.blackboard import store
from ..core.messages import Message, withdraw
from ..core.plan import Plan
from ..core.rest import Rest
from ..core.run import Run, Saved, walk
from ..core.state import HAD_EFFECT
from ..core.status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from .composites import OneChildRun
from .leaves import seconds_of

PARTINGS, ACCEPTANCES, ARRIVALS, MUTUAL_INVITATIONS = range(4)

# A run's phases, and then its endings. Saves and recordings hold these words.
NEW, ASKED, ACCEPTED, COMMITTED, TOGETHER = _PHASES = "new", "asked", "accepted", "committed", "together"
NOBODY_ASKS, REFUSED, TIMED_OUT, WITHDRAWN = _REFUSALS = "nobody_asks", "refused", "timed_out", "withdrawn"
ABSENT = "absent"
PARTNER_LEFT, PARTNER_FAILED, PARTNER_SUCCEEDED = "partner_left", "partner_failed", "partner_succeeded"
_ENDINGS = (*_REFUSALS, ABSENT, PARTNER_LEFT, PARTNER_FAILED, PARTNER_SUCCEEDED)


class JointPlan(Plan):
    keeps_settings = True

    @cached_property
    def fingerprint(self) -> str:
        """Only another name makes it another action. Tuning `timeout` ends no conversation."""
        return f"{self.definition.name.encode().hex()}-{fingerprint(self.definition)}"


class JointRun(OneChildRun[JointPlan]):
    __slots__ = (
        *("has_ended", "has_last_update", "host", "is_unlinked", "other", "partner", "partner_brain"),
        *("partner_ticket", "phase", "place", "ticket"),
    )
    plan_type = JointPlan
    saved: ClassVar[tuple[Saved, ...]] = (
        Saved("phase", "phase", str),
        Saved("partner", "partner", object),
        Saved("ticket", "ticket", int),
        Saved("partner_ticket", "partner_ticket", int),
        Saved("place", "place", int),
        Saved("has_last_update", "has_last_update", bool),
    )

    def set_up(self) -> None:
        super().set_up()
        self.phase = NEW
        self.partner: Any = None
        """The other agent."""
        self.partner_brain: Any = None
        self.other: JointRun | None = None
        """The other agent's run."""
        self.ticket = self.partner_ticket = 0
        """By these, two runs find each other after a save."""
        self.host: Any = None
        self.place = 0
        """Its rank among the `invitations` of the brain `host`; 0 while it is not there."""
        self.has_ended = self.has_last_update = self.is_unlinked = False

    @property
    def name(self) -> str:
        return self.plan.definition.name  # type: ignore[no-any-return]

    def start(self) -> Status:
        """It asks or accepts in its first update, when all the messages of the tick have been taken."""
        return RUNNING

    def approach(self) -> None:
        raise NotImplementedError

    def update(self) -> Status:
        if self.phase == TOGETHER and not self.is_unlinked:
            return super().update()
        try:
            self.advance()
        except Exception as error:
            self.report(error, self.plan.id)
            super().stop(StopReason.ERROR)
            return self.child_ended(FAILED)
        if self.phase in _PHASES:
            return super().update() if self.phase == TOGETHER else RUNNING
        if self.has_last_update and (status := super().update()) is not RUNNING:
            return status
        self.cut_off()
        self.scope.note_failure(is_refusal=self.phase in _REFUSALS)
        return self.child_ended(SUCCEEDED if self.phase == PARTNER_SUCCEEDED else FAILED)

    def can_rest(self, rest: Rest) -> bool:
        return self.phase == TOGETHER and not self.is_unlinked and super().can_rest(rest)

    def advance(self) -> None:
        if self.is_unlinked and not self.find_partner():
            self.is_unlinked, self.phase = False, PARTNER_LEFT
        if self.phase == NEW and self.may_start():
            self.brain.requests += 1
            self.ticket = self.brain.requests
            self.approach()
        elif self.phase == COMMITTED and self.may_start():
            other = self.partner_brain
            if other.is_stopped or (other.owner.paused and self.other and self.other.phase == COMMITTED):
                self.phase = WITHDRAWN
                return
            self.phase = TOGETHER
            self.greet()
        elif self.has_last_update and self.child is None:
            self.greet()

    def greet(self) -> None:
        self.note(TOGETHER)
        self.scope.note_failure(is_refusal=False)
        if (key := self.plan.definition.into) is not None:
            store(self.scope, key, self.partner)

    def note(self, phase: str) -> None:
        partner = self.partner_brain and self.partner_brain.owner
        self.brain.note("invitation", self.plan.id, name=self.name, phase=phase, partner=partner)

    def waits_for(self) -> dict[str, Any] | None:
        partner = self.partner_brain and self.partner_brain.owner
        return None if self.phase == NEW else {"name": self.name, "phase": self.phase, "partner": partner}

    def tick_soon(self) -> None:
        self.brain.end_rest()
        if self.brain.member is not None:
            self.brain.member.tick_soon()

    # Meeting.

    def meet(self, other: JointRun) -> None:
        for one, two in ((self, other), (other, self)):
            one.phase, one.other, one.partner_ticket = COMMITTED, two, two.ticket
            one.tick_soon()

    def refuse_the_rest(self) -> None:
        for run in self.brain.invitations:
            if run.name == self.name and run.is_open():
                run.refuse()

    def is_open(self) -> bool:
        """Tell whether it is an invitation that nobody has taken."""
        return False

    def enlist(self, host: Any, place: int) -> None:
        self.host, self.place = host, place
        host.invitations = tuple(sorted((*host.invitations, self), key=lambda run: run.place))

    def unlist(self) -> None:
        if self.place and self.host is not None:
            self.host.invitations = tuple(run for run in self.host.invitations if run is not self)
        self.place = 0

    def is_listed(self) -> bool:
        return True

    @property
    def asker(self) -> Any:
        return self.partner if self.host is self.brain else self.brain.agent

    # Parting.

    def child_ended(self, status: Status) -> Status:
        self.leave(PARTNER_SUCCEEDED if status is SUCCEEDED else PARTNER_FAILED)
        return status

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        self.leave(PARTNER_LEFT, is_gone=reason is StopReason.STOP_AI)

    def cut_off(self) -> None:
        self.note(self.phase)
        OneChildRun.stop(self, PREEMPTED)

    def leave(self, ending: str, *, is_gone: bool = False) -> None:
        if self.has_ended:
            return
        if self.is_unlinked:
            self.find_partner()
        self.has_ended = True
        if self.host is self.brain:
            self.unlist()
        if self.place or self.other is not None:
            # With no frame to finish, the partner would lose the last update of a child as long as this one.
            has_last_update = ending == PARTNER_SUCCEEDED and not self.brain.is_in_frame()
            self.brain.after_frame(PARTINGS, lambda: self.part(ending, has_last_update, is_gone))

    def part(self, ending: str, has_last_update: bool, is_gone: bool) -> None:
        other, self.other = self.other, None
        self.withdraw()
        if other is None or other.other is not self:
            return
        other.other = None
        if other.has_ended or other.phase not in (COMMITTED, TOGETHER):
            return
        if is_gone:
            # The game may already have deleted the agent, so nothing must read it or save it.
            other.unlist()
        other.has_last_update = has_last_update and not other.brain.owner.paused
        other.phase = WITHDRAWN if other.phase == COMMITTED and self.phase != TOGETHER else ending
        other.tick_soon()
        if other.child is not None and not other.has_last_update:
            other.brain.owner._state.control(other.cut_off, is_a_stop=True)

    def withdraw(self) -> bool:
        """Take back an invitation, and tell whether its message had yet to arrive."""
        if not self.place:
            return False
        self.unlist()
        return bool(withdraw(self.host, self.is_announced_by))

    def is_announced_by(self, message: Message) -> bool:
        return message.name == self.name and message.data is None and is_same(message.sender, self.asker)

    def refuse(self) -> None:
        """The brain that lists it has stopped, or has met another."""
        if self.phase == ASKED and self.place:
            self.withdraw()
            self.phase = REFUSED
            self.tick_soon()

    # Saving and reloading.

    def is_whole(self) -> bool:
        return not self.has_ended

    def game_objects(self) -> tuple[object, ...]:
        return (self.partner,) if self.phase in _PHASES or self.place or self.has_last_update else ()

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | {"partner": next(iter(self.game_objects()), None)}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """Its partner may have changed it since the snapshot, so it keeps what it has."""
        super().restore({each.key: getattr(self, each.attribute) for each in self.saved}, children)

    def load(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        self.restore(state, children)
        if self.phase not in (NEW, ASKED, COMMITTED, TOGETHER, *_ENDINGS):
            raise ValueError(f"{self.plan.id} cannot be saved in the phase {self.phase!r}")
        self.is_unlinked = self.phase in (ASKED, COMMITTED, TOGETHER)
        if self.place and self.phase != ASKED:
            self.enlist(self.brain, self.place)

    def retake_token(self) -> None:
        """A director has read all its brains by now. Those restored one by one must wait for a tick."""
        member = self.brain.member
        if self.is_unlinked and member is not None:
            for brain in member.receivers(self.partner) or ():
                self.link_to(brain._state)

    def find_partner(self) -> bool:
        with contextlib.suppress(LookupError):
            if self.brain.member is None and (brain := self.brain_of(self.partner)) is not None:
                if self.phase == ASKED:
                    # That brain may have had the message while nobody was listed, so ask anew.
                    withdraw(brain, self.is_announced_by)
                    self.place = 0
                self.link_to(brain)
        return not self.is_unlinked

    def link_to(self, brain: Any) -> None:
        for run in walk(brain.root):
            if (
                isinstance(run, JointRun)
                and run.is_unlinked
                and (run.ticket, run.partner_ticket) == (self.partner_ticket, self.ticket)
                and is_same(run.partner, self.brain.agent)
            ):
                self.other, run.other = run, self
                self.partner_brain, run.partner_brain = brain, self.brain
                self.is_unlinked = run.is_unlinked = False

    def brain_of(self, agent: object) -> Any:
        found = () if agent is None else self.brain.owner._receivers(agent)
        return next((brain._state for brain in found if not brain._state.is_stopped), None)

    def repair(self) -> None:
        if self.is_unlinked and self.brain.member is not None:
            self.is_unlinked, self.phase = False, PARTNER_LEFT
            self.cut_off()
            self.tick_soon()
        elif self.phase == TOGETHER and self.child is None:
            self.tick_soon()


class InviteRun(JointRun):
    __slots__ = ("deadline", "taker")
    saved = (*JointRun.saved, Saved("deadline", "deadline", int | float))

    def set_up(self) -> None:
        super().set_up()
        self.deadline = 0.0
        self.taker: JointRun | None = None

    def approach(self) -> None:
        brain = self.brain
        to, timeout = self.plan.get("to", self.scope), seconds_of(self.plan, "timeout", self.scope)
        # A root starts before its tick's time is added, which must not use up a timeout of one tick.
        self.deadline = max(self.began + timeout, brain.now + min(brain.dt, timeout))
        self.partner, host = thing_behind(to), self.brain_of(to)
        if host is None or host is brain:
            self.phase = ABSENT
            return
        self.phase = ASKED
        self.host = self.partner_brain = host
        if self.partner is host.owner:
            self.partner = host.agent
        self.note(ASKED)
        self.send(may_wait=brain.is_in_frame())

    def advance(self) -> None:
        if self.phase == ASKED and not self.is_unlinked and (not self.place or self.brain.invitations):
            # It was held back for a ring, or a pause kept it from meeting one who asks it.
            self.send(may_wait=False)
        super().advance()
        if self.phase == ASKED and self.has_expired():
            self.phase = TIMED_OUT

    def send(self, *, may_wait: bool) -> None:
        self.brain.after_frame(ARRIVALS, lambda: self.arrive(may_wait=may_wait))
        self.brain.after_frame(MUTUAL_INVITATIONS, self.meet_if_mutual)

    def arrive(self, *, may_wait: bool) -> None:
        host = self.host
        if self.has_ended or self.phase != ASKED or self.place or self.has_expired():
            return
        if may_wait and self.closes_a_ring():
            return
        if host.is_stopped:
            self.phase = ABSENT
            return
        self.enlist(host, 1 + max((run.place for run in host.invitations), default=0))
        host.owner.send(self.name, sender=self.brain.agent)

    def closes_a_ring(self) -> bool:
        """In a ring of three or more, each would drop its own invitation to accept one, and none would meet.

        So the last one arrives a tick late.
        """
        brains = [self.brain]
        for brain in brains:
            askers = [run.brain for run in brain.invitations if run.name == self.name and run.is_open()]
            if self.host in askers:
                return brain is not self.brain
            brains += [asker for asker in askers if asker not in brains]
        return False

    def meet_if_mutual(self) -> None:
        if self.has_ended or not (self.place and self.is_open()):
            return
        for other in self.brain.invitations:
            if other.brain is self.host and other.name == self.name and other.is_open():
                # Listing an asker anew would make a selector drop its own invitation to accept that one.
                places = [(self, other.place, other.withdraw()), (other, self.place, self.withdraw())]
                for run, place, is_new in places:
                    if not is_new:
                        run.enlist(run.brain, place)
                self.meet(other)
                self.refuse_the_rest()
                other.refuse_the_rest()
                return

    def has_expired(self) -> bool:
        """Go by the director's clock, whether or not this brain has had its tick."""
        brain = self.brain
        return brain.now + (brain.member.lag() if brain.member else 0.0) > self.deadline + TOLERANCE

    def is_listed(self) -> bool:
        brain: Any = self.brain
        return self.host is brain or not (brain.is_stopped or brain.owner.paused or self.has_expired())

    def is_open(self) -> bool:
        return self.phase == ASKED and (self.taker is None or self.taker.has_ended) and self.is_listed()

    def link_to(self, brain: Any) -> None:
        if self.phase != ASKED:
            super().link_to(brain)
            return
        self.host, self.partner_brain, self.is_unlinked = brain, brain, False
        if self.place:
            self.enlist(brain, self.place)


class AcceptRun(JointRun):
    __slots__ = ()

    def approach(self) -> None:
        askers = [run for run in self.brain.invitations if run.name == self.name and run.is_open()]
        if self.plan.definition.sender is not None:
            self.partner = thing_behind(self.plan.get("sender", self.scope))
            askers = [run for run in askers if is_same(run.asker, self.partner)]
        if not askers:
            self.phase = NOBODY_ASKS
            return
        asker = askers[0]
        self.phase, self.partner, asker.taker = ACCEPTED, asker.asker, self
        self.partner_brain = asker.brain
        self.brain.progress = HAD_EFFECT
        self.note(ACCEPTED)
        self.brain.after_frame(ACCEPTANCES, lambda: self.commit(asker))

    def commit(self, asker: InviteRun) -> None:
        if self.has_ended:
            return
        asker.taker = None
        if asker.has_ended or asker.phase != ASKED:
            self.phase = WITHDRAWN
            self.tick_soon()
            return
        self.enlist(self.brain, asker.place)
        asker.unlist()
        self.meet(asker)
        self.refuse_the_rest()
