"""`move_to` and `find_position`, as `navigation/` has them, over the game's hooks."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

from ...decisions.scoring import score_target
from ...expressions import Const, Term
from ...lowering import maths
from ...lowering.decisions import write_statements
from ...lowering.form import ANY, FLOAT, LONG, WORD, Column, Value, Variable, routine
from ...lowering.node import Event, Site, subroutine
from ...lowering.picking import Picker
from ...lowering.terms import is_written_out
from ...lowering.unit import FAILED, IDLE, RUNNING, STATUS, SUCCEEDED
from ...lowering.utility import pick
from ...navigation import find_position
from ...navigation.navigator import MOVE_FINISHED, QUERY_FINISHED, REPATH_FAILED
from .. import values
from ..messages import answers, enqueue, new_message
from ..values import box, is_none
from .actions import Action
from .utility import ListedOffers


class _Navigating(Action):
    kinds: dict[str, str]
    """The types of the arguments that it keeps."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        declared = dataclasses.fields(definition.callee.code)
        self.given: dict[str, Any] = {each.name: each.default for each in declared if each.init} | dict(
            definition.arguments
        )
        self.request = self.slot("request", LONG)
        self.kept = {name: self.slot(name, type) for name, type in self.kinds.items()}

    def term(self, field: str) -> Term:
        return super().term(field) if field in self.definition.arguments else Const(self.given[field])

    def take_arguments(self) -> None:
        self.request.set(0)
        for name in dict.fromkeys((*self.definition.arguments, *self.kinds)):
            self.take_argument(name)

    def take_argument(self, name: str) -> None:
        if name in self.kinds:
            self.kept[name].set(self.get(name, self.kinds[name]))

    def new_request(self) -> Value:
        self.brain["requests"] += 1
        self.request.set(self.brain["requests"])
        self.is_new.set()
        return self.request.get()

    def is_answer(self, message: Value, *names: str) -> Value:
        is_named = ~self.is_new.holds() & self.unit.is_among(message, names)
        return is_named & answers(box(self.request.get()), message)


class MoveTo(_Navigating):
    kinds = {"target": ANY, "radius": FLOAT}

    def begin(self) -> Value:
        with self.code.block(STATUS, RUNNING) as block, self.attempt(block, IDLE):
            self.code.fail_if(~(self.kept["radius"].get() >= 0.0), "the radius of move_to must be 0 or more")
            block.leave_if(is_none(self.kept["target"].get()), FAILED)
            self.new_request()
            self.begin_move()
        return block.result

    def begin_move(self) -> None:
        given = (each.get() for each in (self.request, *self.kept.values()))
        self.cast.ask("begin_move", self.brain, *given, node=self.definition)

    def write_event(self, event: Event) -> Value:
        message = event.value
        has_arrived = self.unit.is_among(message, [MOVE_FINISHED]) & ~message["failed"]
        status = has_arrived.select(SUCCEEDED, FAILED, STATUS)
        return self.conclude(self.is_answer(message, MOVE_FINISHED, REPATH_FAILED).select(status, RUNNING))

    def end(self, reason: Value) -> None:
        with self.code.when(self.request.get().differs(0)):
            self.cast.call("cancel_move", self.brain, self.request.get(), node=self.definition)

    def resume(self) -> None:
        with self.code.block() as block, self.attempt(block, None):
            self.begin_move()


@routine
def _polar(radius: Value, turns: Value) -> Value:
    return values.point(*(radius * (turns * math.tau).apply(name) for name in ("cos", "sin")))


class FindPosition(_Navigating):
    """A spot's score is 1 while it is known only to be reachable, and 0 once it is out of the running."""

    kinds = {
        **dict.fromkeys(("radius", "min_radius", "count", "per_tick"), FLOAT),
        **dict.fromkeys(("around", "spacing"), ANY),
    }

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.is_listed = self.given["points"] is not None
        self.size = self._known_size() or self.cast.capacities.candidates
        self.count, self.tried, self.asked = (
            self.slot(name, WORD) for name in ("spot count", "tried", "asked")
        )
        self.spots, self.scores = self.array("spots", ANY), self.array("scores", FLOAT)

    def array(self, name: str, type: str) -> Column:
        column = self.unit.column(f"{self.site.position} {name}", type, count=self.size)
        self.slots[column.field] = self.count
        return column

    def _known_size(self) -> int:
        given = self.given
        if self.is_listed:
            return (
                len(getattr(self.term("points"), "operands", ()))
                if is_written_out(self.term("points"))
                else 0
            )
        if given["shape"] != "grid":
            return min(given["count"], find_position.MAX_CANDIDATES) if isinstance(given["count"], int) else 0
        radius, spacing = given["radius"], given["spacing"]
        if not (isinstance(radius, int | float) and isinstance(spacing, int | float | None) and radius >= 0):
            return 0
        across = 2 * min(radius / (spacing or radius / 4 or 1.0), find_position.MAX_CANDIDATES) + 1
        return min(math.ceil(math.pi / 4 * (across + 1) ** 2), find_position.MAX_CANDIDATES)

    def take_argument(self, name: str) -> None:
        super().take_argument(name)
        if name == "points" and self.is_listed:
            self.count.set(0)
            for spot in self.terms.each_item(self.term("points")):
                self.add(spot)

    def add(self, spot: Value) -> None:
        count = self.count.get()
        advice = f"compile with a higher --capacity candidates={self.size}"
        self.code.fail_if(count >= self.size, f"find_position has too many candidates; {advice}")
        self.brain[self.spots.field, count], self.brain[self.scores.field, count] = spot, 0.0
        self.count.set(count + 1)

    def begin(self) -> Value:
        with self.code.block(STATUS) as block, self.attempt(block, IDLE):
            radius, inner, count, per_tick, _, spacing = (each.get() for each in self.kept.values())
            step = Variable(self.code, FLOAT, (radius > 0.0).select(radius / 4.0, 1.0), "spacing")
            with self.code.when(~is_none(spacing)):
                step.set(self.terms.as_number(spacing))
            for holds, rule in (
                ((radius >= 0.0) & (radius < math.inf), "radius must be 0 or more"),
                ((inner >= 0.0) & (inner <= radius), "min_radius must be from 0 to radius"),
                ((step.get() > 0.0) & (step.get() < math.inf), "spacing must be over 0"),
                ((count >= 1.0) & (per_tick >= 1.0), "count and per_tick must be 1 or more"),
            ):
                self.code.fail_if(~holds, f"find_position: {rule}")
            if not self.is_listed:
                self.count.set(0)
                self.lay_out(inner, radius, count, step.get())
                self.shuffle_and_place()
            self.tried.set(0)
            block.leave(self.query_or_choose())
        return block.result

    def lay_out(self, inner: Value, outer: Value, count: Value, spacing: Value) -> None:
        code, random, shape = self.code, self.unit.random, self.given["shape"]
        across = (outer / spacing).named("across")
        many = across * math.pi * across if shape == "grid" else count
        code.fail_if(many > find_position.MAX_CANDIDATES, "find_position would try too many candidates")
        if shape == "ring":
            turn = random()
            for place in code.counting(count.to(WORD)):
                self.add(_polar(outer, turn + place.to(FLOAT) / count))
        elif shape == "disc":
            band = ((outer * outer - inner * inner) / count).named("band")
            for place in code.counting(count.to(WORD)):
                self.add(
                    _polar((inner * inner + band * (place.to(FLOAT) + random())).apply("sqrt"), random())
                )
        else:
            steps = (across + 1e-9).to(WORD).named("steps")
            for row in code.counting(steps + 1, steps.alike(0) - steps, "row"):
                for column in code.counting(steps + 1, steps.alike(0) - steps, "column"):
                    x, y = column.to(FLOAT) * spacing, row.to(FLOAT) * spacing
                    reach = values.length_of(x, y, 0.0).named("reach")
                    with code.when((inner - 1e-9 <= reach) & (reach <= outer + 1e-9)):
                        self.add(values.point(x, y))

    def shuffle_and_place(self) -> None:
        code, brain, spots, count = self.code, self.brain, self.spots.field, self.count.get()
        for passed in code.counting(count - 1):
            last = (count - 1 - passed).named("last")
            other = self.unit.randrange(last + 1).named("other")
            brain[spots, last], brain[spots, other] = brain[spots, other], brain[spots, last]
        around = self.kept["around"].get()
        center = self.terms.position_of(is_none(around).select(box(brain["agent"]), around))
        x, y, z = map(center.apply, "xyz")
        for index in code.counting(count):
            right, ahead = (brain[spots, index].apply(axis) for axis in "xy")
            upright = brain["director"]["y_is_up"].select(
                values.point(x + right, y, z + ahead), values.point(x + right, y + ahead, z)
            )
            is_flat = values.kind(center).equals(values.IS_POINT2)
            brain[spots, index] = is_flat.select(values.point(x + right, y + ahead), upright)

    def each_asked(self) -> Iterator[Value]:
        return self.code.counting(maths.least(self.asked.get(), self.count.get()), self.tried.get())

    @subroutine
    def query_or_choose(self) -> Value:
        """Ask about the next batch or, when no other candidate could win, choose."""
        code, brain, rule = self.code, self.brain, self.given["pick"]
        offers = ListedOffers(self.scores, self.tried, self.size)
        with code.block(STATUS, SUCCEEDED) as block, self.attempt(block, IDLE):
            has_any = Picker(self.unit, offers).has_any()
            takes_any = not self.given["considerations"] and (not self.is_listed or rule == "best")
            with code.when((self.tried.get() < self.count.get()) & ~(has_any & takes_any)):
                self.ask()
                block.leave(RUNNING)
            block.leave_if(~has_any, FAILED)
            chosen = pick(self.terms, self.definition, rule, offers)
            self.terms.store_result(self.given["into"], brain[self.spots.field, chosen - 1])
        return block.result

    def ask(self) -> None:
        """The game answers at once, and the answer arrives in the next tick, as that of a navigator does."""
        brain, request = self.brain, self.new_request()
        batch = maths.least(self.kept["per_tick"].get(), self.count.get().to(FLOAT))
        self.asked.set(maths.least(self.tried.get() + batch.to(WORD), self.count.get()))
        for index in self.each_asked():
            reached = self.cast.ask(
                "reachable", brain, self.terms.position_of(brain[self.spots.field, index])
            )
            brain[self.scores.field, index] = (~is_none(reached)).to(FLOAT)
            if not self.is_listed:
                brain[self.spots.field, index] = reached
        answer = new_message(self.cast, brain, brain["outgoing"], QUERY_FINISHED)
        answer["request"] = box(request)
        enqueue(self.cast, brain, answer)

    def write_event(self, event: Event) -> Value:
        code, brain = self.code, self.brain
        with code.block(STATUS, RUNNING) as block:
            block.leave_if(~self.is_answer(event.value, QUERY_FINISHED))
            with code.when(event.value["failed"]):
                block.leave(self.conclude(self.status(FAILED)))
            for index in self.each_asked():
                with code.when(brain[self.scores.field, index] > 0.0):
                    brain[self.scores.field, index] = self.score(brain[self.spots.field, index])
            self.tried.set(self.asked.get())
            block.leave(self.conclude(self.query_or_choose()))
        return block.result

    @subroutine
    def score(self, target: Value) -> Value:
        given, total = self.given, Variable(self.code, FLOAT, name="score")
        scoring = score_target(
            self.definition.id, given["considerations"], given["combine"], self.unit.blueprint.inputs
        )
        scope = self.site.scope.inner(self.definition, self.site.scope.began, target=lambda: target)
        write_statements(scoring.body[:1], self.unit.terms(scope), lambda _, score, __: total.set(score))
        return (total.get() > 0.0).select(total.get(), 0.0)
