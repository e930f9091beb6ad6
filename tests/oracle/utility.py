"""Utility selectors, as in docs/utility.md. Scores are weights times plain considerations."""

import math
from collections import defaultdict

from oracle.core import FAILED, RUNNING, SUCCEEDED, Run, matches


class Record:
    """What is remembered of one choice: a behavior and a target."""

    eligible_at = failed_at = -math.inf
    failures = 0


class Utility(Run):
    choice = activity = None
    is_held = False  # whether a lock held its last reconsideration back

    def start(self):
        self.behaviors = self.data["behaviors"]
        self.records, self.recent = self.brain.memory.setdefault(id(self.data), (defaultdict(Record), []))
        self.reconsider()

    def score(self, name, target):
        behavior, choice, now = self.behaviors[name], (name, target), self.brain.now
        is_running = choice == self.choice and self.is_busy()
        scope = self.scope.inside(
            target=target or self.scope.target, since=self.chosen_at if is_running else now
        )
        if not is_running:
            last = self.recent[::-1][: behavior.get("no_repeat", 0)]
            if choice in last or now < self.records[choice].eligible_at:
                return 0
            if self.failures(choice) >= 3 and self.is_busy() and self.choice[0] == name:
                return 0
        if not scope.evaluate(behavior.get("when", True)):
            return 0
        scores = [min(scope.evaluate(each["value"]), 1) for each in behavior.get("considerations", [])]
        combined = {
            "compensated": math.prod(s + (1 - s) * (1 - 1 / len(scores)) * s for s in scores),
            "product": math.prod(scores),
            "mean": sum(scores) / len(scores) if scores else 1,
            "min": min(scores, default=1),
        }[self.data.get("combine", "compensated")]
        return scope.evaluate(behavior.get("weight", 1)) * combined

    def eligible(self):
        return {
            (name, target): score
            for name, behavior in self.behaviors.items()
            for target in self.scope.evaluate(behavior.get("for_each", [None]))
            if (score := self.score(name, target)) > 0
        }

    def reconsider(self):
        scores, pick = self.eligible(), self.data.get("pick", "best")
        within = pick["within"] if isinstance(pick, dict) else 0
        self.is_held = self.is_locked()
        if not self.is_held:
            self.scored_in = self.brain.ticks
        else:  # Only those with `force` compete with it.
            scores = {
                c: s for c, s in scores.items() if c == self.choice or self.behaviors[c[0]].get("force")
            }
            if not scores:
                return
        if self.is_busy() and self.choice in scores:
            needed = scores[self.choice] + max(self.data.get("margin", 0), within)
            if pick == "weighted" or max(scores.values()) <= needed:
                return
        self.end_behavior("REPLANNING")
        self.is_held, self.scored_in = False, self.brain.ticks
        if not scores:
            if self.data.get("once"):
                self.status = FAILED
            return
        best = max(scores, key=scores.get)
        if pick != "best":
            near = {choice: 1 for choice, score in scores.items() if score >= scores[best] - within}
            best = self.brain.draw(scores if pick == "weighted" else near)
        self.start_behavior(best)

    def start_behavior(self, choice):
        (name, target), self.choice, self.chosen_at = choice, choice, self.brain.now
        self.recent.append(choice)
        self.inner = self.scope.inside(
            path=f"{self.scope.path}{name}/", since=self.brain.now, target=target or self.scope.target
        )
        self.activity = self.inner.new_run(self.behaviors[name]["do"])
        self.activity.start()
        self.notice_end()

    def end_behavior(self, reason):
        if self.activity:
            self.activity.stop(reason)
            self.notice_end()
        self.choice = None

    def failures(self, choice):
        record = self.records[choice]
        return record.failures if self.brain.now - record.failed_at < 30 else 0

    def notice_end(self):
        if self.activity is None or self.activity.status == RUNNING:
            return
        status, self.activity, self.ended_in = self.activity.status, None, self.brain.ticks
        behavior, record, now = self.behaviors[self.choice[0]], self.records[self.choice], self.brain.now
        rest = behavior.get("cooldown", 0)
        if status == SUCCEEDED:
            record.failures = 0
        elif status == FAILED and "for_each" in behavior and behavior.get("back_off", True):
            failures = self.failures(self.choice)
            record.failures = failures + 1 if now - self.chosen_at <= 2 or failures >= 3 else 0
            record.failed_at = now
            if record.failures >= 3:
                rest = max(rest, min(2 ** (record.failures - 3), 8))
        record.eligible_at = now + rest
        if self.data.get("once") and status in (SUCCEEDED, FAILED):
            self.status = status

    def is_busy(self):
        return self.activity is not None

    def on_update(self):
        if self.is_busy():
            is_due = self.brain.is_due(self.data.get("every")) or (self.is_held and not self.is_locked())
        else:
            is_due = self.choice is None or self.ended_in < self.brain.ticks
        if is_due and self.scored_in < self.brain.ticks:
            self.reconsider()
        if self.activity:
            self.activity.update()
            self.notice_end()

    def on_message(self, message):
        if matches(self.data.get("reconsider_on", []), message):
            self.reconsider()
        if self.activity:
            self.activity.deliver(message)
            self.notice_end()

    def on_stop(self, reason):
        self.end_behavior(reason)

    def children(self):
        return [self.activity] if self.activity else []

    def is_locked(self):
        if not self.is_busy():
            return False
        return (
            self.inner.evaluate(self.behaviors[self.choice[0]].get("uninterruptible")) or super().is_locked()
        )

    def paths(self):
        return [self.inner.path, *super().paths()] if self.choice else []
