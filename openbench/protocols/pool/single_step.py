"""The single-step experiment: train once on a random share, and see what ranks as novel."""

import re
from dataclasses import dataclass
from statistics import fmean
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from numpy.typing import NDArray

from openbench.api.detector import Detector, novelty
from openbench.api.items import Items
from openbench.api.options import option
from openbench.api.protocol import Curves, Outcome, Trace, Trial
from openbench.data.held_out import Source, held_out
from openbench.errors import UsageError
from openbench.progress import track
from openbench.protocols.pool.base import PoolProtocol, items_of
from openbench.protocols.pool.coverage import DIAGNOSTICS
from openbench.protocols.pool.labelling import Labelling
from openbench.protocols.pool.ranking import areas, ranked
from openbench.storage.digests import digest

MOST_SHARES = 100


@dataclass
class SingleStep(PoolProtocol):
    """A random share of the pool is labelled, and the method ranks the rest, and an open set.

    Each share is an experiment of its own, and a metric is the mean over the shares.
    """

    version: ClassVar[int] = 1
    learner_defaults: ClassVar[dict[str, Any]] = {"epochs": 200, "warmup": 10, "patience": 15}

    validation: Literal["k-fold", "predefined"] = option(
        "predefined", "What training stops on: folds of the labelled set, or a set held out."
    )
    shares: str = option("2,5,10,20", "The labelled shares of the pool, in percent.")
    open_set: Source = option("own", "Images of classes that the pool does not have.")

    def __post_init__(self) -> None:
        parts = re.split(r"[\s,;+]+", self.shares.replace("%", "").strip(" ,"))
        numbers = all(re.fullmatch(r"\d{0,2}\.?\d*", p) and p.strip(".") for p in parts)
        self._shares = sorted(set(map(float, parts))) if numbers else []
        if not (
            0 < len(self._shares) <= MOST_SHARES and 0 < self._shares[0] <= self._shares[-1] < 100
        ):
            raise UsageError(
                f"The option shares must be up to {MOST_SHARES} percentages between 0 and 100, "
                f"such as 2,5,10, not '{self.shares}'."
            )

    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        setting, digests = super().plan(trial)
        if self._oracle.budget is not None:
            raise UsageError("The shares say how much is labelled. Leave out the budget.")
        self._counts = [round(len(self._rows) * share / 100) for share in self._shares]
        for share, count in zip(self._shares, self._counts, strict=True):
            if not 0 < count < len(self._rows):
                raise UsageError(
                    f"{share:g}% of this pool's {len(self._rows):,} items is {count:,}. Choose "
                    "shares that label some of it and leave some: -o shares=10,20."
                )
        self._open = held_out(trial.benchmark.dataset, "open", self.open_set)
        setting |= {"shares": self._shares, "open_data": self._open and self._open.digest}
        return setting, digests | {"analysis": digest(self._test and self._test.digest)}

    def run(self, trial: Trial) -> Outcome:
        self._shuffle(trial)
        open_set = [items_of(trial, self._open)] if self._open else []
        trace: dict[str, NDArray[Any]] = {"shares": np.array(self._shares)}
        trace["batch"] = np.array(self._batch)
        diagnostics, trained = [], False
        for step, count in enumerate(track(self._counts, "Shares")):
            labelling = self._labelling(trial)
            ids = labelling.draw(count)
            labelling.tell(ids, [self._oracle.label(item) for item in ids])
            with labelling.seeded("select", labelling.rounds):
                rankings = self._rankings(labelling, open_set)
            trace |= {f"{name}_{step}": values for name, values in rankings.items()}
            trained |= labelling.state.trained
            with trial.stage("analyse"):
                diagnostics.append(self._diagnose(labelling, labelling.state))
        trace |= {name: np.array([row[name] for row in diagnostics], float) for name in DIAGNOSTICS}
        return Outcome(trace, self._training(trained))

    @staticmethod
    def score(trace: Trace) -> dict[str, float | None]:
        curves = SingleStep.curves(trace)
        known = {name: [v for v in values if v is not None] for name, values in curves.items()}
        return {name: fmean(v) if v else None for name, v in known.items() if name != "share"}

    @staticmethod
    def curves(trace: Trace) -> Curves:
        rows = []
        for step, share in enumerate(trace["shares"].tolist()):
            picked, outside = trace[f"picked_{step}"], trace.get(f"open_{step}")
            row = {"share": share, **areas(trace.get(f"pool_{step}"))}
            row |= {"novel_items": len(picked), "novel_classes": len(set(picked.tolist()))}
            row |= {f"open_{name}": value for name, value in areas(outside).items()}
            row["open_items"] = None if outside is None else int(outside[0, : trace["batch"]].sum())
            rows.append(row | {name: trace[name][step].item() for name in DIAGNOSTICS})
        return {
            name: [None if r[name] is None or np.isnan(r[name]) else r[name] for r in rows]
            for name in rows[0]
        }

    def _rankings(self, labelling: Labelling, open_set: list[Items]) -> dict[str, NDArray[Any]]:
        """`picked` is the class of each novel item in the batch. Only a detector has the others."""
        state = labelling.state
        novel = np.array([label not in labelling.classes for label in self._truth.tolist()])
        if not isinstance(labelling.strategy, Detector):
            picked = np.array(labelling.ask(self._batch))
            return {"picked": self._truth[picked[novel[picked]]]}
        scores = novelty([labelling.strategy], state, *open_set)[0].cpu()
        unlabelled = state.unlabelled.cpu().numpy()
        inside, outside = scores[: len(unlabelled)], scores[len(unlabelled) :]
        order, ranking = ranked(inside, novel[unlabelled])
        picked = unlabelled[order[: self._batch]]
        rankings = {"picked": self._truth[picked[novel[picked]]], "pool": ranking}
        if open_set:
            # Against known classes' items that no detector was fitted on. Shuffled, for the ties.
            both = torch.cat([inside[~novel[unlabelled]], outside])
            mixed = np.random.default_rng(labelling.seed).permutation(len(both))
            rankings["open"] = ranked(both[mixed], mixed >= len(both) - len(outside))[1]
        return rankings
