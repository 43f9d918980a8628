from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from openbench.api import (
    Examples,
    Items,
    Outcome,
    Protocol,
    Round,
    Strategy,
    Trial,
    UsageError,
    option,
)


@dataclass
class Example(Protocol):
    """After a random draw, a pool method picks one batch. How many classes are there in all?"""

    version: ClassVar[int] = 1  # raise it whenever results change

    batch: int = option(10, "Labels in the draw, and in the method's batch.", at_least=1)

    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        """What runs must share to be ranked together, and digests of whatever else they read."""
        if not (isinstance(trial.method, Strategy) and trial.learner):
            raise UsageError("This protocol runs pool methods only.")
        if type(trial.method).recruit is not Strategy.recruit or trial.method.reads_images:
            raise UsageError("This protocol has neither detectors to recruit nor images to show.")
        if len(trial.benchmark.dataset.labels) < 2 * self.batch:
            raise UsageError("The pool is smaller than two batches. Lower --batch.")
        self._strategy, self._learner = trial.method, trial.learner
        return {"batch": self.batch}, {}

    def run(self, trial: Trial) -> Outcome:
        # Shuffled, since the order of class-sorted files would give the labels away.
        rows = np.random.default_rng(trial.seed).permutation(len(trial.benchmark.dataset.labels))
        labels, views = trial.benchmark.dataset.labels[rows], [(row, 0) for row in rows.tolist()]
        with trial.stage("embed"):
            inputs = trial.inputs(False)
            inputs.prepare(reused=[], once=views)
            pool = Items.of(inputs.read(views))
        drawn, rest = pool.ids[: self.batch], pool.ids[self.batch :]
        classes = np.unique(labels[: self.batch], return_inverse=True)[1]
        known = Examples(pool, drawn, torch.tensor(classes, device=trial.device))
        learn = torch.enable_grad()(lambda: self._learner.fit(known, None))
        state = Round(2, known, rest, False, learn)
        picked = self._strategy.select(state, self.batch)
        trace = {"labels": labels[[*drawn.tolist(), *picked.tolist()]]}
        return Outcome(trace, "head only" if state.trained else "frozen")

    @staticmethod
    def score(trace: Mapping[str, Any]) -> dict[str, float | None]:
        """From the trace alone. The leaderboard ranks by the first metric, highest first."""
        return {"classes_found": len(np.unique(trace["labels"]))}
