"""The multi-round protocol of active class-incremental learning."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from openbench.api.detector import Detector, highest, novelty
from openbench.api.options import option
from openbench.api.protocol import Curves, Outcome, Trace, Trial
from openbench.progress import progress
from openbench.protocols.pool.base import PoolProtocol
from openbench.protocols.pool.coverage import DIAGNOSTICS, pool_curves, pool_metrics
from openbench.protocols.pool.labelling import Labelling
from openbench.storage.digests import digest


@dataclass
class Pool(PoolProtocol):
    """The method picks batch after batch to be labelled. For most, the first is a random draw.

    The score is the number of labels that it takes to find the pool's classes.
    """

    version: ClassVar[int] = 1

    rounds: int | Literal["all"] = option(
        "all", "Rounds, counting the first draw; 'all' ends once every class is found.", at_least=1
    )
    rivals: str | None = option(
        None, "Detectors to ask in each round what they would have found: margin,rmd,knn k=5."
    )

    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        setting, digests = super().plan(trial)
        staff = self._staff(trial)
        self._rivals: dict[str, Detector] = staff.hire(self.rivals) if self.rivals else {}
        self._require_images(trial, staff.detectors)
        analysis = digest(self._test and self._test.digest, staff.digest)
        return setting | {"rounds": self.rounds}, digests | {"analysis": analysis}

    def run(self, trial: Trial) -> Outcome:
        self._shuffle(trial)
        labelling, oracle = self._labelling(trial), self._oracle
        sizes = np.unique(self._truth, return_counts=True)[1]
        ends, answers, diagnostics = [], [], []
        rival_classes = [[np.nan] * len(self._rivals)]
        ids, trained = labelling.ask(min(self._batch, oracle.remaining)), False
        by_classes = self.rounds == "all"
        with progress("Labelling", len(sizes) if self.rounds == "all" else self.rounds) as advance:
            while ids:
                before = len(labelling.classes)
                answers += [oracle.label(item) for item in ids]
                labelling.tell(ids, answers[-len(ids) :])
                ends.append(len(answers))
                advance(len(labelling.classes) - before if by_classes else 1)

                complete = len(labelling.classes) == len(sizes)
                ended = complete if by_classes else labelling.rounds == self.rounds
                count = 0 if ended else min(self._batch, oracle.remaining)
                ids = labelling.ask(count) if count else []
                trained |= labelling.state.trained
                with labelling.seeded("analyse", labelling.rounds):
                    if ids:
                        rival_classes.append(self._would_find(labelling, count))
                    diagnostics.append(self._diagnose(labelling, labelling.state))

        order = list(labelling.labels)
        trace = {
            "rows": self._rows[order].astype(np.int32),
            "labels": np.array(answers, dtype=np.int16),
            "wrong": np.array(answers) != self._truth[order],
            "ends": np.array(ends),
            "sizes": sizes,
            **{name: np.array([row[name] for row in diagnostics], float) for name in DIAGNOSTICS},
            "rivals": np.array(list(self._rivals), dtype=str),
            "rival_classes": np.array(rival_classes, dtype=float),
        }
        return Outcome(trace, self._training(trained))

    @staticmethod
    def score(trace: Trace) -> dict[str, float | None]:
        return pool_metrics(trace)

    @staticmethod
    def curves(trace: Trace) -> Curves:
        return pool_curves(trace)

    def _would_find(self, labelling: Labelling, count: int) -> list[float]:
        """The new classes in the batch that each rival would pick, from the method's own model."""
        if not self._rivals:
            return []
        state = labelling.state
        scores = novelty(list(self._rivals.values()), state)
        batches = [state.unlabelled[highest(row, count)].tolist() for row in scores]
        return [len(set(self._truth[ids].tolist()) - labelling.classes.keys()) for ids in batches]
