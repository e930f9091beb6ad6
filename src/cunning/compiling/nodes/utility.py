"""Utility selectors that skip hopeless candidates, and those whose behaviors have targets."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from ...decisions.form import Fact
from ...decisions.pruning import pruning_of, scoring_terms
from ...decisions.scoring import score_behaviors
from ...lowering import maths
from ...lowering.decisions import Emit, write_statements
from ...lowering.form import ANY, BOOL, FLOAT, WORD, Column, Record, Type, Value, Variable, routine
from ...lowering.node import Scope, Site
from ...lowering.picking import FixedOffers, Offers, push
from ...lowering.terms import Terms
from ...lowering.unit import FAILED
from ...lowering.utility import Utility
from ...model.definition import term_of
from ...model.outline import jobs_on_target
from ...rules import back_off
from ...rules.picking import is_cooling, too_recent
from ...rules.timers import TOLERANCE
from ..cast import Cast
from ..terms import CompiledTerms
from ..values import is_same
from .base import CompiledNode, list_record, shared_record
from .jobs import each_unfinished


@dataclass
class ListedOffers:
    """As many as there turn out to be, in an array."""

    scores: Column
    count: Column
    size: int
    type: Type = WORD

    def each(self) -> Iterator[tuple[Value, Value]]:
        code, count = self.count.code, self.count.get()
        for index in code.counting(maths.least(count, count.alike(self.size)).named("count")):
            yield index + 1, code.this[self.scores.field, index].named("score")

    def keep(self, is_kept: Callable[[Value, Value], Value]) -> None:
        for number, score in self.each():
            score.code.this[self.scores.field, number - 1] = is_kept(number, score).select(score, 0.0)


class PrunedUtility(CompiledNode, Utility):
    def is_arithmetic(self) -> bool:
        """Tell whether scoring calls nothing. The branches that prune it then cost more than they save."""
        return not any(
            each.for_each is not None
            or any(map(self.terms.has_effect, (term_of(each.weight), *scoring_terms(each))))
            for each in self.behaviors.values()
        )

    def write_scoring(self, emit: Emit) -> None:
        inputs = self.unit.blueprint.inputs
        # A trace must have the answers for every candidate, so that the debugger can show their scores.
        pruning = None if self.cast.tracer or self.is_arithmetic() else pruning_of(self.definition, inputs)
        scoring = score_behaviors(self.definition, inputs, self.behaviors, pruning)
        terms = dataclasses.replace(
            self.terms, locals={"floor": Variable(self.code, FLOAT, name="least to matter")}
        )
        count = len(self.behaviors)
        write_statements(scoring.body[:-count], terms, emit)
        for behavior, attempt in zip(self.behaviors.values(), scoring.body[-count:], strict=True):
            self.code.comment(self.unit.describe(behavior))
            write_statements((attempt,), terms, emit)

    def offers(self) -> Offers:
        scores = {
            n: Variable(self.code, FLOAT, name=f"{each.name} score") for n, each in self.behaviors.items()
        }
        self.write_scoring(lambda number, score, _: scores[number].set(score))
        return FixedOffers({number: each.get() for number, each in scores.items()}, self.type)


class TargetedUtility(PrunedUtility):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        unit, size = self.unit, self.cast.capacities.candidates
        self.recent_targets = [unit.memory(f"{each.field.name} target", ANY) for each in self.recent]
        # No scoring pass lasts while another begins, so all of a brain's selectors share these.
        self.scores, self.targets, self.numbers = (
            unit.column(f"offered {name}", type, is_scratch=True, count=size)
            for name, type in (("scores", FLOAT), ("targets", ANY), ("behaviors", WORD))
        )
        self.count = unit.column("offer count", WORD, is_scratch=True)
        self.notes = unit.memory("target notes", _notes_record(self.cast))
        self.terms.facts = {**self.terms.facts, Fact.WITH_KEPT: self.kept_targets}
        self.keys = {
            number: list(unit.blueprint.by_id).index(each.id) for number, each in self.behaviors.items()
        }

    @property
    def target(self) -> Column:
        return self.slot("target", ANY)

    def scope_of(self, number: int) -> Scope:
        scope, behavior = super().scope_of(number), self.behaviors[number]
        if behavior.for_each is None:
            return scope
        was_refused = self.slot("was refused", BOOL) if behavior._backs_off else None
        return dataclasses.replace(scope, target=self.target.get, was_refused=was_refused)

    def write_start(self) -> Value:
        self.target.set(None)
        return super().write_start()

    def target_in(self, number: int, terms: Terms) -> Value:
        has_own = self.behaviors[number].for_each is not None
        return cast(CompiledTerms, terms).target() if has_own else self.code.constant(ANY, None)

    def kept_targets(self, number: int, _: Terms) -> Value:
        """Return the targets that `keep_target` keeps for a behavior, each once."""
        record = list_record(self.cast, "kept targets", ANY, self.cast.capacities.jobs + 1)
        kept = self.unit.column("kept targets", record, is_scratch=True).get().named("kept")
        kept["count"] = 0
        with self.code.when(self.running.get().equals(number)):
            _add_once(kept, self.target.get())
        for sequence in jobs_on_target(self.behaviors[number]):
            for target in each_unfinished(self.unit, sequence):
                _add_once(kept, target)
        return kept

    def offers(self) -> Offers:
        def emit(number: int, score: Value, terms: Terms) -> None:
            self.call(
                "offer",
                self.offer,
                self.code.constant(self.type, number),
                self.target_in(number, terms),
                score,
            )

        self.count.set(0)
        self.write_scoring(emit)
        return ListedOffers(self.scores, self.count, self.scores.field.count)

    def offer(self, behavior: Value, target: Value, score: Value) -> None:
        code, brain, count = self.code, self.brain, self.count.get()
        with code.block() as block:
            with code.when(count >= self.scores.field.count):
                self.cast.report_overflow(
                    brain, "there are too many candidates, so one was left out", "candidates"
                )
                block.leave()
            for column, value in ((self.numbers, behavior), (self.targets, target), (self.scores, score)):
                brain[column.field, count] = value
            self.count.set(count + 1)

    def behavior_of(self, offer: Value) -> Value:
        return self.brain[self.numbers.field, offer - 1].to(self.type)

    def score_of_running(self, offers: Offers) -> Value:
        with self.code.block(FLOAT, name="held") as block:
            for offer, score in offers.each():
                with self.code.when(self.behavior_of(offer).equals(self.running.get())):
                    block.leave_if(
                        is_same(self.brain[self.targets.field, offer - 1], self.target.get()), score
                    )
        return block.result

    def take(self, offer: Value) -> None:
        super().take(offer)
        self.target.set(self.brain[self.targets.field, offer - 1])
        push(self.recent_targets, self.target.get())
        self.slot("was refused", BOOL).set(False)

    def may_choose(self, number: int, terms: Terms) -> Value:
        code, behavior, target = self.code, self.behaviors[number], self.target_in(number, terms)
        is_at_work = self.running.get().equals(number).named("is at work")
        with code.block(BOOL, name="may choose") as block:
            with code.when(is_at_work):
                block.leave_if(is_same(target, self.target.get()), True)
            for choice, of in too_recent(
                behavior, list(zip(self.recent, self.recent_targets, strict=True))[::-1]
            ):
                block.leave_if(choice.get().equals(number) & is_same(of.get(), target), False)
            block.leave(
                _is_rested(self.notes.get(), self.keys[number], target, self.unit.now.get(), is_at_work)
            )
        return block.result

    def note_of(self, number: int) -> Value:
        return _note_of(self.cast, self.brain, self.notes.get(), self.keys[number], self.target.get()).named(
            "note"
        )

    def cool_until(self, number: int, until: Value) -> None:
        self.note_of(number)["ready_at"] = until

    def conclude(self, status: Value) -> None:
        code, now = self.code, self.unit.now.get()
        backing_off = [(number, number) for number, each in self.behaviors.items() if each._backs_off]
        for number in code.numbered(self.running.get(), backing_off):
            with code.when(~(status.equals(FAILED) & self.slot("was refused", BOOL).get())):
                note = self.note_of(number)
                before = _failures(note, now).named("failures")
                is_quick = now - self.chosen_at.get() <= back_off.QUICK_FAILURE + TOLERANCE
                counts = status.equals(FAILED) & ((before >= back_off.FAILURES_BEFORE_REST) | is_quick)
                note["in_a_row"], note["last_at"] = (
                    counts.select(maths.least(before + 1, before.alike(1000)), 0),
                    now,
                )
        super().conclude(status)


@routine
def _add_once(kept: Value, target: Value) -> None:
    with kept.code.block() as block:
        for index in kept.code.counting(kept["count"]):
            block.leave_if(is_same(kept["items", index], target))
        kept["items", kept["count"]] = target
        kept["count"] += 1


def _notes_record(cast: Cast) -> Record:
    """Cooldowns and failures, by behavior and target."""
    fields = {"behavior": WORD, "target": ANY, "ready_at": FLOAT, "in_a_row": WORD, "last_at": FLOAT}
    note = shared_record(cast, "target note", **fields)
    # One more than is stated, for the note that is being made.
    return list_record(cast, "target notes", note, cast.capacities.targets + 1)


def _failures(note: Value, now: Value) -> Value:
    return (now < note["last_at"] + back_off.FORGOTTEN_AFTER - TOLERANCE).select(note["in_a_row"], 0)


@routine
def _is_rested(notes: Value, behavior: Value, target: Value, now: Value, is_at_work: Value) -> Value:
    """What `rules.picking.veto` says of cooldowns and back-off."""
    code = notes.code
    with code.block(BOOL, True) as block:
        for index in code.counting(notes["count"]):
            note = notes["items", index].named("note")
            with code.when(note["behavior"].equals(behavior) & is_same(note["target"], target)):
                past = (_failures(note, now) - back_off.FAILURES_BEFORE_REST).named("rests before")
                rest = now.alike(back_off.RESTS[-1])
                for number, seconds in enumerate(back_off.RESTS[:-1]):
                    rest = past.equals(number).select(seconds, rest)
                is_resting = maths.most(now + TOLERANCE, note["ready_at"]) < note["last_at"] + rest
                block.leave(~(is_cooling(now, note["ready_at"]) | ((past >= 0) & (is_resting | is_at_work))))
    return block.result


@routine
def _note_of(cast: Cast, brain: Value, notes: Value, behavior: Value, target: Value) -> Value:
    """Find a target's note, or make one, after dropping those that no longer matter."""
    code, now = cast.code, brain["now"]
    with code.block(notes["items", 0].type) as block:
        for index in code.counting(notes["count"]):
            note = notes["items", index].named("note")
            block.leave_if(note["behavior"].equals(behavior) & is_same(note["target"], target), note)
        kept = Variable(code, WORD, name="kept")
        for index in code.counting(notes["count"]):
            note = notes["items", index].named("note")
            with code.when((note["ready_at"] > now) | (_failures(note, now) > 0)):
                for name in ("behavior", "target", "ready_at", "in_a_row", "last_at"):
                    notes["items", kept.get()][name] = note[name]
                kept.set(kept.get() + 1)
        with code.when(kept.get() > cast.capacities.targets):
            cast.report_overflow(brain, "too many targets are resting, so one was forgotten", "targets")
            kept.set(cast.capacities.targets)
        notes["count"], note = kept.get() + 1, notes["items", kept.get()].named("note")
        note["behavior"], note["target"], note["ready_at"], note["in_a_row"] = behavior, target, 0.0, 0
        block.leave(note)
    return block.result
