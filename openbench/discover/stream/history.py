"""A fitted method that has seen a project's arrivals, in their order.

No method's state is ever saved, so none is unpickled. It is rebuilt by replaying the stored
features and answers.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from openbench.discover.photos import still_holds
from openbench.discover.project import Project
from openbench.discover.stream.fitted import Fitted
from openbench.discover.stream.person import Arrival
from openbench.progress import notify, track

STORED = "<f4"


class History:
    def __init__(self, project: Project, fitted: Fitted) -> None:
        self._project, self._fitted = project, fitted
        self._next = project.setting("labelled")
        # From the method's ids to the project's, which hold even if a replay differs.
        self._clusters = {label: label for label in range(len(project.setting("classes")))}
        self._spent = 0

    def catch_up(self) -> None:
        """Replay what has arrived that this method has not seen."""
        query = "SELECT id FROM items WHERE id >= ? AND features IS NOT NULL ORDER BY id"
        items = self._project.column(query, self._next)
        if differing := sum(not self._replay(item) for item in track(items, "Replaying")):
            notify(
                f"Fitted again here, the method does not repeat the clusters of {differing:,} of "
                f"{len(items):,} earlier images. They keep the clusters that they were given."
            )

    def extend(self, path: Path, key: str) -> int:
        """Place a new image, and save that."""
        project, fitted = self._project, self._fitted
        item = project.value("SELECT max(id) + 1 FROM items")
        features = fitted.features(project.folder / path)
        allowance = max(fitted.budget - self._spent, 0)
        own = fitted.assign(Arrival(item, project.folder / path, key), features, allowance)
        unused = project.value("SELECT max(cluster) + 1 FROM items")
        cluster, spent = self._clusters.setdefault(own, unused), allowance - fitted.person.remaining
        with project.writing():
            project.db.execute(
                "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (item, str(path), key, cluster, allowance, spent, _bytes(features), fitted.digest),
            )
        self._next, self._spent = item + 1, self._spent + spent
        return cluster

    def _replay(self, item: int) -> bool:
        """Whether the method gave the image the cluster that it has."""
        project, fitted = self._project, self._fitted
        ((_, path, key, cluster, allowance, spent, stored, network),) = project.rows(
            "SELECT * FROM items WHERE id = ?", item
        )
        self._next, self._spent = item + 1, self._spent + spent
        path = project.folder / path
        if network != fitted.digest:  # another network's features would mean nothing to this one
            if not still_holds(path, key):
                return False
            stored = _bytes(fitted.features(path))
            with project.writing():
                query = "UPDATE items SET features = ?, network = ? WHERE id = ?"
                project.db.execute(query, (stored, fitted.digest, item))
        features = torch.from_numpy(np.frombuffer(stored, STORED).astype(np.float32))
        own = fitted.assign(Arrival(item, path, key, cluster), features, allowance)
        return self._clusters.setdefault(own, cluster) == cluster


def _bytes(features: Tensor) -> bytes:
    return features.cpu().numpy().astype(STORED).tobytes()
