"""The stream methods' decision rules, against each as it is written. Times are for a whole stream.

SynC and the active baselines spend their time in alignment, which has its own stage.
"""

import time
from collections.abc import Callable, Iterator
from math import lgamma, log, pi
from typing import Any

import torch
from sklearn.metrics import adjusted_rand_score
from synthetic import even_labels, features_of
from timing import Job, Row, measure, row
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import Exemplars, Item
from openbench.features.device import open_device
from openbench_plugins.clustering.posteriors import Posteriors
from openbench_plugins.scout.merging import Groups, merge
from openbench_plugins.scout.stream import ScoutStream

WIDTH = 768
STRENGTH, KAPPA, ALPHA = 7.5, 0.5, 1e-9  # DP-BOA's prior, about as on CUB

Rule = Callable[[Tensor], int]


def stream(items: int, classes: int) -> tuple[Tensor, Tensor]:
    labels = even_labels(items, classes)
    features = torch.from_numpy(features_of(labels, apart=1.5, width=WIDTH))
    return normalize(features - features.mean(dim=0)), torch.from_numpy(labels)


def leaders(first: Tensor) -> Rule:
    return Exemplars(first[None], first.new_full([1], 0.4)).lead


def literal_leaders(first: Tensor) -> Rule:
    rows = [first]

    def lead(z: Tensor) -> int:
        best, leader = (torch.stack(rows) @ z).max(dim=0)
        if best < 0.4:
            rows.append(z)
        return int(leader) if best >= 0.4 else len(rows) - 1

    return lead


def gaussians(first: Tensor) -> Rule:
    clusters = Posteriors(first, STRENGTH, KAPPA, ALPHA)

    def assign(z: Tensor) -> int:
        cluster = int(clusters.scores(x := 30 * z).argmax())
        clusters.add(cluster, x[None])
        return cluster

    return assign


def literal_gaussians(first: Tensor) -> Rule:
    """Only the winner's Ψ is factored anew."""
    identity = torch.eye(WIDTH, device=first.device)
    clusters = [prior := (0, 0 * first, identity, identity)]

    def score(x: Tensor, n: int, mean: Tensor, _: Tensor, root: Tensor) -> float:
        freedom, scale = STRENGTH + n + 2, (KAPPA + n) / (KAPPA + n + 1)
        squared = (
            torch.linalg.solve_triangular(root, (x - mean)[:, None], upper=False).square().sum()
        )
        volume = WIDTH * log(pi / scale) / 2 + root.diagonal().log().sum()
        power = (freedom + WIDTH) / 2
        density = lgamma(power) - lgamma(freedom / 2) - volume - power * (scale * squared).log1p()
        return log(n or ALPHA) + float(density)

    def assign(z: Tensor) -> int:
        scores = [score(x := 30 * z, *cluster) for cluster in clusters]
        n, mean, psi, _ = clusters[best := scores.index(max(scores))]
        psi = psi + (KAPPA + n) / (KAPPA + n + 1) * torch.outer(x - mean, x - mean)
        clusters[best] = (
            n + 1,
            mean + (x - mean) / (KAPPA + n + 1),
            psi,
            torch.linalg.cholesky(psi),
        )
        clusters.extend([] if n else [prior])
        return best

    return assign


def streamed(rule: Callable[[Tensor], Rule], device: str, items: int, classes: int) -> Job:
    features = stream(items, classes)[0].to(open_device(device))
    return lambda: list(map(rule(features[0]), features))


def review(ours: bool, items: int) -> Job:
    from scipy.cluster.hierarchy import fcluster, ward

    open_device("cpu")
    points, tolerance = normalize(stream(items, items // 20)[0][:, :192]), 2.0
    if ours:
        return lambda: merge(Groups.of(points), 0, tolerance).tolist()
    return lambda: fcluster(ward(points.numpy()), (2 * tolerance) ** 0.5, "distance").tolist()


def scout(items: int, classes: int) -> Job:
    """Half of the classes are known, by ten images each."""
    open_device("cpu")
    features, labels = stream(items + 10 * classes, classes)
    support = torch.cat([(labels == label).nonzero()[:10, 0] for label in range(classes // 2)])

    def job() -> tuple[list[float], float]:
        """The milliseconds an item in each third of the stream, and the last count of clusters."""
        (method := ScoutStream()).start(features[support], labels[support])
        spent = []
        for part in features[-items:].chunk(3):
            started = time.perf_counter()
            for z in part:
                method.assign(Item(0, z))
            spent.append(1000 * (time.perf_counter() - started) / len(part))
        return spent, method.gauges()["live_clusters"]

    return job


def rows(nothing: None, device: str) -> Iterator[Row]:
    def compared(stage: str, size: str, peer: str, *sides: tuple[float, Any]) -> Row:
        (slow, theirs), (fast, mine) = sides
        agreement = f"Rand index {adjusted_rand_score(theirs, mine):.3f}"
        return row(stage, size, peer, slow, fast, agreement)

    for stage, rules, sizes in (
        ("Leaders (`slc`, `phe`, SynC)", (literal_leaders, leaders), ((450, 20), (45_000, 200))),
        ("`dp-boa`", (literal_gaussians, gaussians), ((200, 10), (1_000, 50))),
    ):
        for size in sizes:
            sides = (
                measure(streamed, rule, device, *size, repeats=1, warm=False) for rule in rules
            )
            yield compared(stage, f"{size[0]:,} items", "literal", *sides)
    for items in (400, 4_000):
        sides = (measure(review, ours, items) for ours in (False, True))
        yield compared("Scout's merging", f"{items:,} items", "SciPy's Ward", *sides)
    seconds, (spent, clusters) = measure(scout, 45_000, 1_000, repeats=1, warm=False)
    thirds = ", ".join(f"{ms:.2f}" for ms in spent)
    reached = f"45,000 items, {clusters:,.0f} clusters"
    yield [
        "`scout-stream`",
        reached,
        "",
        "",
        f"{seconds:.3g}",
        "",
        f"{thirds} ms an item, by thirds",
    ]
