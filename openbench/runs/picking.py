"""Picking options on the validation split, where no scored label is read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

from openbench.api.record import Record
from openbench.data.splits import parent_of, validation_of
from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.candidates import candidate_values
from openbench.runs.names import label
from openbench.runs.planning import Planner, Run, distinct
from openbench.runs.request import Request

Entry = list[tuple[Run, str]]


class Picking:
    """The validation runs to carry out, and every run that their scores might choose."""

    def __init__(self, request: Request) -> None:
        split = request.options.get("split")
        if "split" in request.sweep or split != parent_of(split):
            raise UsageError("--pick finds the validation split itself. Name one scored split.")
        self._names = list(request.pick)
        real = replace(request, sweep={**request.sweep, **candidate_values(request)}, pick={})
        validation = replace(real, options={**real.options, "split": validation_of(split)})
        # By contest and then by the values tried: each seed's run, with the id of its trial.
        self._contests: dict[str, dict[str, Entry]] = defaultdict(lambda: defaultdict(list))
        trials, planner = [], Planner(real)
        for run, trial in zip(planner.grid(real), planner.grid(validation), strict=True):
            given = run.job.given
            names = [run.identity[key] for key in ("method", "benchmark")]
            swept = [given[name] for name in request.sweep]
            tried = repr([given[name] for name in self._values(run)])
            contest = self._contests[repr([names, run.code_and_data, swept])]
            contest[tried].append((run, trial.identity["id"]))
            trials += [trial] if self._values(run) else []
        self.trials = distinct(trials)

    def chosen(self, records: Mapping[str, Record]) -> list[Run]:
        """The runs with the best mean All over the trials' seeds. Of equals, the first listed.

        The records go by their trials' planned ids, which a cluster's hardware may have changed.
        """
        scores, runs = {trial: record.metrics["all"] for trial, record in records.items()}, []

        def score(entry: Entry) -> float:
            return fmean(scores.get(trial) or 0 for _, trial in entry)

        for entries in self._contests.values():
            best = max(entries.values(), key=score)
            runs += [run for run, _ in best]
            if values := self._values(runs[-1]):
                name, where = (runs[-1].identity[key] for key in ("method", "benchmark"))
                notify(
                    f"Picked {label(name, values)} on {where}: All {score(best):.1f} in validation."
                )
        return distinct(runs)

    def _values(self, run: Run) -> dict[str, Any]:
        return {k: v for k, v in run.identity["options"]["method"].items() if k in self._names}
