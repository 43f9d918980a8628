"""Picking options on the validation split, where no scored label is read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from openbench.api.record import Record
from openbench.api.stream import StreamMethod
from openbench.data.splits import parent_of, validation_of
from openbench.errors import UnknownNameError, UsageError
from openbench.progress import notify
from openbench.registry.lookup import lookup
from openbench.runs.names import Identity, label
from openbench.runs.planning import Run, plan
from openbench.runs.request import Request
from openbench.storage.digests import digest


class Tuning:
    """The validation runs to carry out, and every run that their scores might choose."""

    def __init__(self, request: Request) -> None:
        split = request.options.get("split")
        if "split" in request.sweep or split != parent_of(split):
            raise UsageError("--tune finds the validation split itself. Name one scored split.")
        self._names = list(request.tune)
        grid = replace(request, sweep={**request.sweep, **_candidates(request)}, tune={})
        self._choices = plan(grid)
        trials = plan(replace(grid, options={**grid.options, "split": validation_of(split)}))
        self.trials = [run for run in trials if self._values(run.identity)]

    def chosen(self, records: Sequence[Record]) -> list[Run]:
        """The runs with the best mean All over the trials' seeds. Of equals, the first listed."""
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for record in records:
            scores[self._rest(vars(record))][self._tried(vars(record))].append(
                record.metrics["all"] or 0
            )
        best = {rest: max(by, key=lambda name: fmean(by[name])) for rest, by in scores.items()}
        for rest, winner in best.items():
            notify(f"Picked {winner}: All is {fmean(scores[rest][winner]):.1f} in validation.")
        return [
            run
            for run in self._choices
            if best.get(self._rest(run.identity)) in (None, self._tried(run.identity))
        ]

    def _values(self, run: Identity) -> dict[str, Any]:
        return {k: v for k, v in run["options"]["method"].items() if k in self._names}

    def _tried(self, run: Identity) -> str:
        return f"{label(run['method'], self._values(run))} on {run['benchmark']}"

    def _rest(self, run: Identity) -> str:
        """Names all that a run shares with its trials and its rivals."""
        parts = {
            part: {k: v for k, v in values.items() if k not in (*self._names, "split")}
            for part, values in run["options"].items()
        }
        return digest(run["method"], run["digests"]["method"], run["setting"]["data"], parts)


def _candidates(request: Request) -> Mapping[str, Sequence[Any]]:
    methods = [lookup("method", name) for name in request.methods]
    if others := [found.name for found in methods if not issubclass(found.cls, StreamMethod)]:
        raise UsageError(f"--tune needs known classes, and so stream methods, unlike {others[0]}.")
    options = {name: option for found in methods for name, option in found.options.items()}
    candidates = {}
    for name, given in request.tune.items():
        if name not in options:
            raise UnknownNameError("method option", name, options)
        if not (given or options[name].tries):
            raise UsageError(f"{name} has no usual values to try. Write --tune {name}=A,B.")
        candidates[name] = given or options[name].tries
    return candidates
