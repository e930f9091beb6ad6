"""The decision form: the one small language that guards, priorities and scores are lowered to.

A decision is a list of statements over the terms of `expressions`. It changes nothing, and it asks the
runtime only for the facts named here, so any back end can read it.
"""

from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from ..expressions import Apply, Compare, Const, Read, Source, Term, Type


class Fact(Enum):
    """What a decision can ask about the run that it is made for."""

    TICK = "tick"
    """The tick number plus the brain's offset."""
    SHARE = "share"
    """The share of a period, from 0 to 1, by which the brain's offset shifts its clock."""
    OUTCOME = "outcome"
    """How a leaf state ended: true, false, or none while it has not."""
    LAYER_OUTCOME = "layer_outcome"
    IS_URGENT = "is_urgent"
    """Whether a transition is polled whatever its rate says."""
    DRAWN_DELAY = "drawn_delay"
    """A transition's random `after`, drawn once for each stay in its source."""
    ADMIT = "admit"
    """A transition made ready to fire, or none if a lock or `refire` holds it back."""
    RELEASE = "release"
    """A transition made ready to fire with the message that it has latched, if it can now."""
    MAY_CHOOSE = "may_choose"
    """Whether `cooldown`, `no_repeat` and `back_off` allow a behavior and a target."""
    WITH_KEPT = "with_kept"
    """A behavior's list of targets, after those that `keep_target` keeps although they have left it."""
    SET_ASIDE = "set_aside"
    """A mark from which to take back draws and errors. Only a traced decision that prunes asks for it."""
    TAKE_BACK = "take_back"


def fact(which: Fact, *operands: Term, type: Type = Type.OBJECT) -> Term:
    return Apply(f"fact:{which.value}", operands, type)


def watched(guard: Term, node: str, part: str, **more: str) -> Term:
    """Mark a guard whose value a recorder keeps. To any other back end it is just the guard."""
    return Apply("watch", (guard, Const({"node": node, "part": part, **more})), guard.type)


def local(name: str) -> Term:
    return Read(Source.LOCAL, name, Type.FLOAT)


def compare(left: Term, operator: str, right: Term) -> Term:
    return Compare((operator,), (left, right))


def all_of(*terms: Term) -> Term:
    return Apply("and", terms, Type.BOOL) if len(terms) > 1 else terms[0] if terms else Const(True)


def any_of(*terms: Term) -> Term:
    return Apply("or", terms, Type.BOOL) if len(terms) > 1 else terms[0] if terms else Const(False)


def choose(condition: Term, then: Term, otherwise: Term) -> Term:
    return Apply("if", (condition, then, otherwise), Type.FLOAT)


def negation(term: Term) -> Term:
    return Apply("not", (term,), Type.BOOL)


@dataclass(frozen=True, slots=True)
class Let:
    name: str
    value: Term


@dataclass(frozen=True, slots=True)
class When:
    condition: Term
    then: "Body"
    otherwise: "Body" = ()


@dataclass(frozen=True, slots=True)
class Attempt:
    """Statements that `Skip` or an exception abandons.

    The exception is reported as a fault of `owner`, unless `on_error` says what to do instead.
    The statements are about the state that lies `outward` layers outside the one being asked.
    """

    owner: str
    body: "Body"
    outward: int = 0
    on_error: "Body" = ()


@dataclass(frozen=True, slots=True)
class Skip:
    pass


@dataclass(frozen=True, slots=True)
class ForEachTarget:
    targets: Term
    body: "Body"


@dataclass(frozen=True, slots=True)
class Offer:
    """Adds a candidate to the decision's answer."""

    score: Term
    choice: object
    target: Term


@dataclass(frozen=True, slots=True)
class Answer:
    value: Term


@dataclass(frozen=True, slots=True)
class Note:
    """Values for whoever is watching. Only a traced decision keeps these, unless it is a warning."""

    kind: str
    owner: str
    values: dict[str, Term]
    is_warning: bool = False


Statement: TypeAlias = Let | When | Attempt | Skip | ForEachTarget | Offer | Answer | Note
Body: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Decision:
    """Ends with an `Answer` or, if it `offers`, gives the list of its offers. Otherwise it gives none."""

    name: str
    body: Body
    parameters: tuple[str, ...] = ()
    offers: bool = False
    is_watched: bool = True
    """Whether a recorder keeps what it reads. It does not for an action's arguments."""
