"""The stream protocol of on-the-fly category discovery."""

import operator
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from openbench.api.options import option
from openbench.api.protocol import Curves, Inputs, Outcome, Protocol, Trace, Trial, View
from openbench.api.stream import BATCH, Item, Network, StreamMethod, Support
from openbench.data.splits import Rows, make_split
from openbench.errors import UsageError
from openbench.progress import track
from openbench.protocols.metrics import stream_metrics
from openbench.protocols.stream_curves import GAUGE, checkpoints, gauges, stream_curves
from openbench.protocols.support import check_views, make_support, support_views
from openbench.storage.digests import digest


@dataclass
class Stream(Protocol):
    """A method fits on the support set, then gives each query image a cluster as it arrives.

    Half of the known classes' images are the support set, and all others are the stream.
    """

    version: ClassVar[int] = 1

    split: str | None = option(
        None, "One of the benchmark's splits, by default its first; or 'validation'."
    )
    known: int | None = option(None, "Take the first N classes as known instead.", at_least=2)
    order: Literal["shuffled", "file"] = option(
        "shuffled", "Class-sorted files give the labels away; 'file' is for comparing with papers."
    )

    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        if not isinstance(trial.method, StreamMethod):
            raise UsageError(f"The stream protocol cannot run {type(trial.method).__name__}.")
        self._method, self._needs = trial.method, trial.method.needs()
        if trial.oracle and self._needs.labels and not trial.oracle.names_classes:
            raise UsageError("This oracle cannot say 'which class?'. Use --oracle which-class.")
        if trial.oracle and not self._needs.labels and not trial.oracle.compares:
            raise UsageError("This oracle cannot say 'same class?'. Use --oracle same-class.")
        check_views(self._needs)
        self._split = split = make_split(trial.benchmark, self.split, self.known)
        self._names = [trial.benchmark.dataset.class_names[label] for label in split.known]
        self._text = None
        self._spared: list[float] = []
        self._digests: dict[str, str] = {}
        if self._needs.text:
            self._text, self._digests["text"] = trial.text(self._needs.text, self._names)
        setting: dict[str, Any] = {
            "split": split.name,
            "support": digest(split.support.tolist()),
            "order": self.order,
            "budget": trial.oracle.allowance(len(split.known)) if trial.oracle else 0,
        }
        if self._needs.labels:  # one oracle may answer either question, and this one is worth more
            setting["question"] = "which-class"
        return setting, dict(self._digests)

    def uncached(self, trial: Trial) -> int:
        inputs = trial.inputs(self._needs.tail)
        return inputs.uncached([view for some in self._views(inputs) for view in some])

    def run(self, trial: Trial) -> Outcome:
        split, method, oracle = self._split, self._method, trial.oracle
        query = split.query
        if self.order == "shuffled":
            query = np.random.default_rng(trial.seed).permutation(query)
        # Known classes become 0 to L - 1, as methods number them.
        labels = trial.benchmark.dataset.labels
        novel = np.setdiff1d(np.arange(labels.max() + 1), split.known)
        labels = np.argsort(np.concatenate([split.known, novel]))[labels]
        arrived = dict(enumerate(labels[split.support].tolist()))

        with trial.stage("embed"):
            inputs = trial.inputs(self._needs.tail)
            support = self._support(trial, inputs, labels[split.support])
            inputs.prepare(*self._views(inputs))

        with trial.stage("fit"):
            if oracle:
                oracle.start(_anonymous(arrived, len(split.known)), len(split.known), trial.seed)
                method.oracle = oracle
            network = method.fit(support)

        with trial.stage("stream"):
            ahead = _outputs(network or support.network(torch.nn.Identity()), inputs, query)
            predictions, readings, stops = [], [], checkpoints(len(query))
            for row, features in zip(track(query.tolist(), "Streaming"), ahead, strict=True):
                item = Item(len(arrived), features)
                arrived[item.id] = int(labels[row])
                predictions.append(operator.index(method.assign(item)))
                if len(predictions) in stops:
                    readings.append({**method.gauges(), "queries": oracle.queries if oracle else 0})

        trace = {
            "rows": query,
            "labels": labels[query],
            "known": labels[query] < len(split.known),
            "predictions": np.array(predictions, dtype=np.int64),
            "spent": np.array([oracle.queries, oracle.comparisons] if oracle else [0, 0]),
            **{GAUGE + k: np.array([r.get(k, np.nan) for r in readings]) for k in readings[-1]},
        }
        return Outcome(trace, _training(network), sum(self._spared))

    @staticmethod
    def score(trace: Trace) -> dict[str, float | None]:
        spent = trace["spent"].tolist()
        metrics = stream_metrics(trace["labels"], trace["predictions"], trace["known"], *spent)
        # Ours come last, so that no gauge can stand in for a score.
        return metrics | {name: values[-1] for name, values in gauges(trace).items()} | metrics

    @staticmethod
    def curves(trace: Trace) -> Curves:
        return stream_curves(trace)

    def _views(self, inputs: Inputs) -> tuple[list[View], list[View]]:
        """Those to cache for the support set, and for the stream."""
        reused = support_views(self._needs, inputs, self._split.support.tolist())
        return reused, [(row, 0) for row in self._split.query.tolist()]

    def _support(self, trial: Trial, inputs: Inputs, labels: Rows) -> Support:
        return make_support(
            self._needs,
            inputs,
            self._split.support.tolist(),
            torch.tensor(labels, device=trial.device),
            names=self._names,
            text=self._text,
            seed=trial.seed,
            digests=(trial.benchmark.dataset.digest, self._digests),
            spare=self._spared.append,
        )


def _anonymous(classes: Mapping[int, int], known: int) -> Callable[[int], int]:
    """Novel classes are numbered as they are asked about, so a label hints at no other class."""
    numbers = {label: label for label in range(known)}
    return lambda item: numbers.setdefault(classes[item], len(numbers))


def _outputs(network: Network, inputs: Inputs, rows: Rows) -> Iterator[Tensor]:
    """Computed in batches by a copy, and handed out as copies: neither can reveal what follows."""
    network = deepcopy(network).eval().requires_grad_(False)
    for start in range(0, len(rows), BATCH):
        batch = network(inputs.read([(row, 0) for row in rows[start : start + BATCH].tolist()]))
        yield from (features.clone() for features in batch)


def _training(network: Network | None) -> str:
    if network is None:
        return "frozen"
    if network.tail and any(weight.requires_grad for weight in network.tail.parameters()):
        return "last block"
    return "head only" if any(w.requires_grad for w in network.parameters()) else "frozen"
