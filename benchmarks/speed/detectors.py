"""One round of each detector, fitting and scoring, against its pytorch-ood counterpart.

Both sides start from the same pool of features and the same trained head.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from synthetic import features_of, listed_labels
from timing import Job, Row, measure, row
from torch import Tensor, nn

from openbench.api import Classifier, Examples, Items, Round, novelty
from openbench.features.device import open_device
from openbench.protocols.pool.recruiting import recruit
from openbench_plugins.acil.learner.incremental import Incremental

BATCH = 1024
SAMPLED = {"rmd": 512, "dice": 1024}  # too slow to score every item, so the time is extrapolated
ROUNDS = (
    (1_500, "rmd"),
    (10_000, "rmd dice knn vim klmatching she odin react ash-p ash-b ash-s"),
    (10_000, "uncertainty energy entropy maxlogit gen nci nnguide lts scale vra"),
)


def layer(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], len(weight), device="meta").requires_grad_(False)
    linear.load_state_dict({"weight": weight, "bias": bias}, assign=True)
    return linear


def counterpart(name: str, classifier: Classifier) -> tuple[Any, str]:
    """The library's detector, and what it reads."""
    from pytorch_ood import detector as ood

    w, b = classifier.weight, classifier.bias
    head = layer(w, b)
    flat = nn.Sequential(nn.Flatten(), head)
    make, reads = {
        "uncertainty": (lambda: ood.MaxSoftmax(None), "logits"),
        "energy": (lambda: ood.EnergyBased(None), "logits"),
        "entropy": (lambda: ood.Entropy(None), "logits"),
        "maxlogit": (lambda: ood.MaxLogit(None), "logits"),
        "gen": (lambda: ood.GEN(None), "logits"),
        "klmatching": (lambda: ood.KLMatching(None), "logits"),
        "knn": (lambda: ood.KNN(None, k=3, normalize=False), "latent"),
        "vim": (lambda: ood.ViM(None, 0, w, b), "features"),
        "dice": (lambda: ood.DICE(None, w, b, 0.7), "features"),
        "she": (lambda: ood.SHE(None, head), "features"),
        "rmd": (lambda: ood.RMD(None), "features"),
        "nci": (lambda: ood.NCI(None, head), "features"),
        "nnguide": (lambda: ood.NNGuide(None, head, k=10), "features"),
        "lts": (lambda: ood.LTS(None, head), "features"),
        "odin": (lambda: ood.ODIN(head, eps=0.015), "inputs"),
        "react": (lambda: ood.ReAct(None, flat, threshold=1), "feature_maps"),
        "scale": (lambda: ood.SCALE(None, flat), "feature_maps"),
        "vra": (lambda: ood.VRA(None, flat), "feature_maps"),
    }.get(name, (lambda: ood.ASH(None, flat, name), "feature_maps"))
    return make(), reads


def load(file: Path, device: str) -> Round:
    saved = torch.load(file, device)
    pool, labels = Items.of(saved["features"]), saved["labels"]
    known = Examples(pool, pool.ids[: len(labels)], labels)
    head = Classifier(layer(**saved["latent"]), layer(**saved["output"]))
    return Round(2, known, pool.ids[len(labels) :], False, lambda: head)


def theirs(name: str, file: Path, device: str) -> Job:
    state = load(file, device)
    counterpart(name, state.classifier)  # the import is not timed
    ids = state.unlabelled[: SAMPLED.get(name)]

    def job() -> tuple[Any, float]:
        """The scores, and the seconds that the items left out would add."""
        detector, reads = counterpart(name, state.classifier)
        family = "features" if reads == "latent" else reads
        view: Any = {
            "logits": layer(state.classifier.weight, state.classifier.bias),
            "latent": state.classifier.latent,
            "feature_maps": lambda features: features[:, :, None, None],
        }.get(reads, lambda features: features)

        def values(some: Tensor) -> Tensor:
            return view(state.pool.features[some])

        if detector.requires_fit and name != "react":  # fitting would replace its threshold
            getattr(detector, f"fit_{family}")(values(state.known.ids), state.known.labels)
        predict = detector.predict if reads == "inputs" else getattr(detector, f"predict_{family}")
        started, size = time.perf_counter(), 64 if name == "dice" else BATCH  # 3 MB an item
        scores = torch.cat([predict(values(part)).cpu() for part in ids.split(size)]).numpy()
        return scores, (time.perf_counter() - started) * (len(state.unlabelled) / len(ids) - 1)

    return job


def ours(name: str, file: Path, device: str) -> Job:
    open_device(device)
    state = load(file, device)
    return lambda: novelty(list(recruit(name).values()), state)[0].cpu().numpy()


def save_round(file: Path, features: Tensor, labels: Tensor) -> None:
    """The pool's first items are the labelled ones."""
    pool, labels = Items.of(features), labels.unique(return_inverse=True)[1]
    torch.manual_seed(0)
    # pytorch-ood's SHE raises unless every class has an item that is classified correctly.
    learner = Incremental(epochs=20, warmup=20, weight_decay=0)
    head = learner.fit(Examples(pool, pool.ids[: len(labels)], labels), None)
    layers = {"latent": head.latent.state_dict(), "output": head.output.state_dict()}
    torch.save({"features": features, "labels": labels, **layers}, file)


def rows(places: Path, device: str) -> Iterator[Row]:
    labels = np.random.default_rng(0).permutation(listed_labels(places))
    features = torch.from_numpy(features_of(labels, apart=0.8))
    for count, names in ROUNDS:
        novel = ~np.isin(labels[count:], labels[:count])
        with tempfile.TemporaryDirectory() as folder:
            save_round(file := Path(folder, "round.pt"), features, torch.tensor(labels[:count]))
            for name in names.split():
                quick = name not in SAMPLED
                slow, (reference, rest) = measure(
                    theirs, name, file, device, repeats=3 if quick else 1, warm=quick
                )
                fast, scores = measure(ours, name, file, device)
                sample = slice(len(reference))
                agreement = f"rank correlation {spearmanr(reference, scores[sample])[0]:.3f}"
                if count < features.shape[1]:
                    areas = (roc_auc_score(novel[sample], s[sample]) for s in (reference, scores))
                    agreement = "AUROC {:.2f} and {:.2f}".format(*areas)
                size = f"{count:,} labelled"
                yield row(f"`{name}`", size, "pytorch-ood", slow + rest, fast, agreement)
