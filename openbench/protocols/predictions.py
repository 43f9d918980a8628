"""Scoring predictions that were made elsewhere."""

from pathlib import Path

import numpy as np

from openbench.data.tables import folded, read_table, tidied
from openbench.protocols.metrics import stream_metrics

COLUMNS = {"label": ["class"], "prediction": ["pred", "cluster"], "known": ["old", "is_known"]}


def score_file(path: Path) -> dict[str, float | None]:
    """The stream metrics of a CSV file with the columns label, prediction and known."""
    table = read_table(path, COLUMNS)
    labels = [folded(cell) for cell in table.columns["label"]]
    known = table.flags("known")
    first_row: dict[str, int] = {}
    for row, label in enumerate(labels):
        if known[first := first_row.setdefault(label, row)] != known[row]:
            raise table.error(
                row,
                f"known differs from line {table.lines[first]} for the class '{label}'. "
                "It must say whether the true class was in the support set.",
            )
    # Cluster ids may be codes in which case matters, so only class names are folded safely.
    clusters = []
    spelling: dict[str, str] = {}
    for row, cell in enumerate(map(tidied, table.columns["prediction"])):
        clusters.append(cluster := folded(cell))
        if spelling.setdefault(cluster, cell) != cell and cluster not in first_row:
            raise table.error(
                row,
                f"'{cell}' and '{spelling[cluster]}' may be one cluster or two. "
                "Spell them alike, or make them differ in more than case.",
            )
    ids = {name: number for number, name in enumerate({*labels, *clusters})}
    label_ids, cluster_ids = (np.array([ids[n] for n in names]) for names in (labels, clusters))
    return stream_metrics(label_ids, cluster_ids, np.array(known))
