"""How often an audit's bound on the unseen share holds: `python benchmarks/calibration.py -h`."""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from openbench.discover.pool.unseen import estimate_unseen

EFFORTS = (1, 3, 10)  # percent of the pool that is labelled before the audit
HEADER = ["Pool", "Labelled", "Audit", "Truth", "Estimate", "Without audit", "Bound", "Holds"]

Ids = NDArray[np.int64]
Labelling = tuple[Ids, Ids]  # the classes' sizes, and each label's class in order


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("pools", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--audits", default=2000, help="Simulated audits for each row.")
@click.option("--sample", "samples", default=(100, 300), multiple=True, help="Images in an audit.")
def main(pools: tuple[Path, ...], audits: int, samples: tuple[int, ...]) -> None:
    """Stop a labelling early, audit the rest, and compare with the truth.

    Each of POOLS is a folder of pool records, whose traces give the orders of labelling, or a list
    such as Places_LT_train.txt, which is labelled in random orders.
    """
    click.echo(f"| {' | '.join(HEADER)} |\n|---|{'--:|' * (len(HEADER) - 1)}")
    for pool in pools:
        random = np.random.default_rng(0)
        labellings = list(traces(pool) if pool.is_dir() else shuffles(pool, random))
        for effort in EFFORTS:
            count = int(labellings[0][0].sum() * effort / 100)
            begun = [(sizes, order[:count]) for sizes, order in labellings if len(order) >= count]
            for sample in samples if begun else ():
                trials = np.array(
                    [audit(*begun[n % len(begun)], sample, random) for n in range(audits)]
                )
                means = [f"{mean:.2%}" for mean in trials.mean(axis=0)]
                holds = f"{(trials[:, 0] <= trials[:, 3]).mean():.1%}"
                cells = [pool.stem, f"{count:,}", str(sample), *means, holds]
                click.echo(f"| {' | '.join(cells)} |")


def traces(folder: Path) -> Iterator[Labelling]:
    for file in sorted(folder.glob("*.npz")):
        with np.load(file) as trace:
            if {"sizes", "labels", "ends"} <= trace.keys() and not trace["wrong"].any():
                yield trace["sizes"], trace["labels"].astype(np.int64)


def shuffles(listing: Path, random: np.random.Generator) -> Iterator[Labelling]:
    labels = np.loadtxt(listing, dtype=np.int64, usecols=1)
    for _ in range(100):
        yield np.bincount(labels), random.permutation(labels)


def audit(sizes: Ids, labels: Ids, sample: int, random: np.random.Generator) -> list[float]:
    """The true share after an audit, its estimate, Good–Turing's from `labels`, and the bound."""
    labelled = np.bincount(labels, minlength=len(sizes))
    drawn = random.multivariate_hypergeometric(sizes - labelled, sample)
    classes = np.arange(len(sizes)).repeat(drawn).tolist()
    unseen = estimate_unseen(classes, set(labels.tolist()), 1 - len(labels) / sizes.sum())
    truth = sizes[labelled + drawn == 0].sum() / sizes.sum()
    return [truth, unseen.share, (labelled == 1).sum() / len(labels), unseen.at_most]


if __name__ == "__main__":
    main()
