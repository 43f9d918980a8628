"""What the pool protocols share: a shuffled pool, the sets held out from it, and their checks."""

from abc import ABC
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from openbench.api.benchmark import Dataset
from openbench.api.detector import Batch
from openbench.api.items import Items, Pictures
from openbench.api.options import option
from openbench.api.pool import Round, Strategy
from openbench.api.protocol import Protocol, Trial
from openbench.data.held_out import Source, held_out, pool_and_validation
from openbench.errors import UsageError
from openbench.protocols.pool.labelling import Labelling
from openbench.protocols.pool.recruiting import Staff

MOST_CLASSES = 20_000


@dataclass
class PoolProtocol(Protocol, ABC):
    default_encoder: ClassVar[str | None] = "resnet50.a1_in1k"

    batch: int | None = option(None, "Labels in a round; by default 1% of the pool.", at_least=1)
    validation: Literal["k-fold", "predefined"] = option(
        "k-fold", "What training stops on: folds of the labelled set, or a set held out."
    )
    test_set: Source = option("own", "Labelled images to measure accuracy on.")

    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        strategy, oracle, dataset = trial.method, trial.oracle, trial.benchmark.dataset
        if not (isinstance(strategy, Strategy) and trial.learner and oracle):
            raise UsageError(f"The pool protocols cannot run {type(strategy).__name__}.")
        if not oracle.names_classes:
            raise UsageError("This oracle cannot say 'which class?'. Use --oracle which-class.")
        if oracle.budget == 0:
            raise UsageError("A pool cannot be labelled with a budget of 0. Raise it.")
        if len(dataset.class_names) > MOST_CLASSES:
            raise UsageError(
                f"{trial.benchmark.name} has {len(dataset.class_names):,} classes, over the limit "
                f"of {MOST_CLASSES:,} for a pool. Check that its labels are classes and not ids."
            )
        self._strategy, self._learner, self._oracle = strategy, trial.learner, oracle
        self._rows, self._validation = np.arange(len(dataset.labels)), None
        if self.validation == "predefined":
            self._rows, self._validation = pool_and_validation(dataset)
        self._test = held_out(dataset, "test", self.test_set)
        self._batch = self.batch or max(1, round(len(dataset.labels) / 100))

        staff = self._staff(trial)
        strategy.recruit(staff.recruiter)
        self._require_images(trial, {type(strategy).__name__: strategy, **staff.detectors})
        setting: dict[str, Any] = {"batch": self._batch, "budget": oracle.budget}
        setting["validation"] = self.validation
        if self._validation:
            setting["validation_data"] = self._validation.digest
        return setting, {"members": staff.digest} if staff.detectors else {}

    def uncached(self, trial: Trial) -> int | None:
        if self._learner.tunes_backbone:
            return None
        sets = filter(None, (trial.benchmark.dataset, self._test, self._validation))
        return sum(trial.embed(s).uncached([(i, 0) for i in range(len(s.labels))]) for s in sets)

    def _staff(self, trial: Trial) -> Staff:
        return Staff(trial.embed(trial.benchmark.dataset).pretraining, self._learner.setting)

    def _require_images(self, trial: Trial, strategies: Mapping[str, Strategy]) -> None:
        readers = [name for name, strategy in strategies.items() if strategy.reads_images]
        readers += [f"The setting {self._learner.setting}"] * self._learner.tunes_backbone
        if readers and not trial.embed(trial.benchmark.dataset).has_backbone:
            raise UsageError(
                f"{readers[0]} needs images and the whole model that reads them. Give images, not "
                "an .npz, with a timm model as --encoder; or keep to -o variant=features and "
                "-o setting=frozen."
            )

    def _shuffle(self, trial: Trial) -> None:
        """Ids are places in a shuffle, since the order of class-sorted files is their labels."""
        dataset = trial.benchmark.dataset
        self._rows = np.random.default_rng(trial.seed).permutation(self._rows)
        self._truth = dataset.labels[self._rows]
        self._pool = items_of(trial, dataset, self._rows.tolist())
        self._test_items = self._test and items_of(trial, self._test)
        held = self._validation
        self._validating = (items_of(trial, held), held.labels.tolist()) if held else None

    def _labelling(self, trial: Trial) -> Labelling:
        """A new start, with nothing labelled or learned."""
        self._oracle.start_pool(lambda item: int(self._truth[item]), len(self._pool), trial.seed)
        strategy, learner = deepcopy(self._strategy), deepcopy(self._learner)
        return Labelling(strategy, learner, self._pool, trial.seed, self._validating, trial.stage)

    def _diagnose(self, labelling: Labelling, state: Round) -> dict[str, float]:
        """How good the round's classifier is. Undiscovered classes' test images count as errors."""
        result = dict.fromkeys(("test_accuracy", "train_accuracy", "epochs"), np.nan)
        if self._test and self._test_items:
            truth = [labelling.classes.get(label, -1) for label in self._test.labels.tolist()]
            items = self._test_items
            result["test_accuracy"] = _accuracy(state, items, items.ids, torch.tensor(truth))
        if state.trained:
            known = state.known
            result["train_accuracy"] = _accuracy(state, state.pool, known.ids, known.labels)
            result["epochs"] = state.classifier.epochs
        return result

    def _training(self, trained: bool) -> str:
        return ("whole" if self._learner.tunes_backbone else "head only") if trained else "frozen"


def items_of(trial: Trial, dataset: Dataset, rows: Sequence[int] = ()) -> Items:
    """Some rows of a dataset, or all, behind functions that give away neither labels nor paths."""
    inputs, rows = trial.embed(dataset), rows or range(len(dataset.labels))

    def embed() -> Tensor:
        with trial.stage("embed"):
            views = [(row, 0) for row in rows]
            inputs.prepare(reused=[], once=views)
            return inputs.read(views)

    pictures = Pictures(
        lambda ids: inputs.images([rows[i] for i in ids]),
        lambda ids: inputs.pixels([rows[i] for i in ids]),
        lambda: inputs.backbone(),
        batch_size=16 if trial.device.type == "cpu" else 64,
    )
    return Items(len(rows), trial.device, embed, pictures if inputs.has_backbone else None)


@torch.no_grad()
def _accuracy(state: Round, items: Items, ids: Tensor, labels: Tensor) -> float:
    predicted = torch.cat([Batch(state, items, part).logits.argmax(1) for part in ids.split(1024)])
    return 100 * float((predicted.cpu() == labels.cpu()).double().mean())
