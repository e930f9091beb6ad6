"""How far each resumable sequence has come with each target."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from .plan import Plan
from .state import BrainState

MOST_JOBS = 256
"""For one sequence. Nothing tells a target that is gone for good from one that may return."""


class Job(NamedTuple):
    """The child at which an unfinished sequence begins again."""

    target: Any
    step: int
    fingerprint: str
    """That child's, by which it is found after an edit."""
    kinds: str
    """Those of all the children."""

    @staticmethod
    def at(target: object, step: int, plans: Sequence[Plan]) -> "Job":
        return Job(target, step, plans[step].fingerprint, _kinds(plans))

    def step_among(self, plans: Sequence[Plan]) -> int:
        """Follow a step that has moved. If it was edited and the list was too, the job begins again."""
        same = [plan.index for plan in plans if plan.fingerprint == self.fingerprint]
        if self.step in same:
            return self.step
        if len(same) == 1:
            return same[0]
        return self.step if self.kinds == _kinds(plans) and self.step in range(len(plans)) else 0


def _kinds(plans: Sequence[Plan]) -> str:
    return " ".join(plan.kind for plan in plans)


def jobs_of(brain: BrainState, sequence: str) -> dict[Hashable, Job]:
    """Return a sequence's unfinished jobs by the keys of their targets, oldest first."""
    jobs: dict[Hashable, Job] = brain.recall("jobs", sequence, {})
    return jobs


def keep_job(brain: BrainState, sequence: str, key: Hashable, job: Job) -> None:
    jobs = brain.remember("jobs", sequence, jobs_of(brain, sequence))
    jobs[key] = job
    if len(jobs) > MOST_JOBS:
        del jobs[next(iter(jobs))]


def drop_job(brain: BrainState, sequence: str, key: Hashable) -> None:
    jobs = jobs_of(brain, sequence)
    jobs.pop(key, None)
    if not jobs:
        brain.forget("jobs", sequence)
