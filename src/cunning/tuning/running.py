"""Plays a tuning run: today's values, the rounds of the search, and the answer on fresh seeds."""

import itertools
import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..batches.errors import BatchError
from ..batches.files.digests import text_digest
from ..batches.measures import Measure
from ..batches.plan import EDITIONS, Job, MatchKey
from ..batches.planning import MOST_MATCHES, job_with
from ..batches.playing import Result
from ..batches.processes import Batch
from ..batches.progress import ProgressBar
from ..batches.running import Runner
from ..batches.spreadsheet import write_csv
from ..batches.store import Store
from ..batches.summary import crash_lines
from ..batches.workers import Workers
from .page import write_tuning_page
from .planning import TuningPlan
from .ranges import FIRST_LOOK, ROUNDS, Values
from .results import CONFIRM, EXPLORE, REFINE, TODAY, Round, TuningReport, describe
from .search import Outcomes, Search, TooFewError
from .targets import target_for
from .variants import Folder, files_for


def run_tuning(
    plan: TuningPlan,
    out: Path,
    place: AbstractContextManager[Workers],
    *,
    fresh: bool,
    say: Callable[[str], None] = lambda _: None,
) -> TuningReport:
    """The search depends on nothing but its matches, so it resumes by running again on the stored ones."""
    outputs = [out / name for name in ("results.jsonl", "results.csv", "report.html", "tuning.json")]
    lines, sheet, page, summary = outputs
    written = TuningReport._read(summary).as_data()["files"] if summary.exists() else {}
    folder, bar = Folder(out, written, plan.today), ProgressBar()
    # A file that is in the way should not come to light only after the last match.
    for each in plan.ranges:
        folder.check(files_for(job_with(plan.today, {each.name: each.low})))
    batch = Batch(tuple(str(file.resolve()) for file in outputs))
    with place as workers:
        try:
            store = Store.open(lines, plan.batch.description() | {"command": "tune"}, fresh=fresh)
            player = _Player(plan, Runner(plan.batch.jobs, batch, workers, bar.show_workers), store, bar)
            player.runner.check_files(store)
            if store.results:
                say(f"Resuming: {len(store.results):,} matches are in {lines}.")
            with bar.showing(plan.budget.total):
                search, measures = play_rounds(plan, player)
        except TooFewError as error:
            raise BatchError("\n".join([str(error), *player.crash_lines()])) from None
        finally:
            workers.end_batch(batch)
    results = player.results
    data = describe(plan, search, measures, player.rounds)
    data["crashes"] = player.crash_lines()
    data["files"] = folder.write(files_for(job_with(plan.today, search.answer)))
    report = TuningReport(data, out)
    report._write(summary)
    write_csv(sheet, results, player.columns)
    write_tuning_page(page, report, player.rounds, results, player.command_for)
    return report


def play_rounds(plan: TuningPlan, player: "_Player") -> tuple[Search, list[Measure]]:
    budget = plan.budget
    first = player.play([{}] * FIRST_LOOK)
    if not (whole := [each for each in first if each.crash is None]):
        raise TooFewError("every match crashes with today's values")
    found = [target_for(name, *ends, whole) for name, ends in plan.targets.items()]
    measures = [measure for _, measure in found]

    def outcomes(results: Sequence[Result]) -> list[Outcomes]:
        return [
            [None if each.crash is not None else measure.of(each) for measure in measures] for each in results
        ]

    search = Search(plan.ranges, [target for target, _ in found], budget, plan.seed)
    today = first + player.play([{}] * (budget.today - FIRST_LOOK))
    search.observe_today(outcomes(today))
    player.end_round(TODAY, today, {})
    for _ in range(ROUNDS):
        stage, played = EXPLORE if search.is_exploring else REFINE, search.propose()
        results = player.play(played)
        search.observe(played, outcomes(results))
        player.end_round(stage, results, search.answer)
    player.end_round(CONFIRM, player.play([search.answer] * budget.confirm), search.answer)
    return search, measures


class _Player:
    """Gives each match a seed that no other has."""

    def __init__(self, plan: TuningPlan, runner: Runner, store: Store, bar: ProgressBar) -> None:
        self._plan, self.runner, self._store, self._bar = plan, runner, store, bar
        self._seeds = itertools.count(plan.seed * MOST_MATCHES + 1)
        self._stages: dict[MatchKey, str] = {}
        self.settings: dict[MatchKey, Values] = {}
        self.rounds: list[Round] = []

    def play(self, settings: Sequence[Values]) -> list[Result]:
        keys, jobs = [], dict[tuple[int, str], Job]()
        for values in settings:
            # A stored result is found by its values, so a search that takes another path cannot misuse it.
            digest = int(text_digest([json.dumps(values, sort_keys=True).encode()])[:13], 16)
            keys.append(key := MatchKey(next(self._seeds), digest, EDITIONS[0]))
            self.settings[key] = values
            jobs[key.setting, key.edition] = job_with(self._plan.today, values)
        waiting = self._store.unplayed(keys)
        for key in set(keys).difference(waiting):
            self._bar.count(self._store.results[key])
        for result in replace(self.runner, jobs=jobs).play(waiting, self._store):
            self._bar.count(result)
        return [self._store.results[key] for key in keys]

    @property
    def results(self) -> dict[MatchKey, Result]:
        return {key: self._store.results[key] for key in self.settings}

    def crash_lines(self) -> list[str]:
        return list(crash_lines(self.results, self.command_for))

    def end_round(self, stage: str, results: list[Result], answer: Values) -> None:
        self._stages = dict.fromkeys(self.settings, stage) | self._stages
        self.rounds.append(Round(stage, results, answer))

    def columns(self, key: MatchKey) -> dict[str, Any]:
        today = {each.name: each.today for each in self._plan.ranges}
        return {"stage": self._stages[key], **today, **self.settings[key]}

    def command_for(self, key: MatchKey) -> str:
        request = self._plan.request
        grid = {**request.grid, **{name: [value] for name, value in self.settings[key].items()}}
        return replace(request, grid=grid).command_for(key._replace(setting=0))
