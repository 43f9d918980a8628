"""Scout on a stream."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt

import numpy as np
import torch
from torch import Tensor

from openbench.api import Item, Needs, Network, StreamMethod, Support, best_partners, option
from openbench_plugins.scout.clusters import Clusters
from openbench_plugins.scout.memory import Memory
from openbench_plugins.scout.merging import Groups, merge
from openbench_plugins.scout.tuning import tuned

GROWTH, SOONEST = 0.25, 64  # a review is due when the stream has grown by this share, or number
HORIZON = 8  # windows; past it the tolerance stops growing, or no late class could be founded


@dataclass
class ScoutStream(StreamMethod):
    """Answers each image by the nearest running mean, and now and then clusters the recent images
    afresh, in a metric that it learns from the support set and from the stream's own neighbours.

    Past answers stand. A review only decides which id each cluster answers to from then on.
    """

    passes: int | None = option(
        None,
        "Epochs of tuning the last block; by default up to ten, and fewer on a large support set.",
        at_least=0,
        at_most=1000,
    )
    dimensions: int = option(192, "The metric's width.", at_least=1)
    adaptation: float = option(
        0.5, "The stream's share in the metric, beside the support set's.", at_least=0, at_most=1
    )
    coarseness: float = option(
        0.25, "How readily clusters merge.", at_least=0, tries=(0.1, 0.18, 0.25, 0.35, 0.5)
    )
    founding: float = option(
        0.45, "Of a member's usual likeness to its class: below it an image founds a cluster."
    )
    window: int = option(
        2048, "Recent images that are clustered afresh.", at_least=SOONEST, at_most=8192
    )
    regrouping: bool = option(True, "Without it, the clusters are plain running means.")
    reuse_ids: bool = option(True, "Give a new cluster an id that a review has left vacant.")

    def needs(self) -> Needs:
        return Needs(tail=self.passes != 0, views=1, head=False)

    def fit(self, support: Support) -> Network:
        network = tuned(support, self.passes)
        self.start(support.features(network), support.labels)
        return network

    def start(self, features: Tensor, labels: Tensor) -> None:
        """From features of unit length."""
        self.memory = Memory(features.cpu(), labels.cpu(), self.dimensions, self.adaptation)
        known = torch.arange(self.memory.known)
        self._given = Counter(dict.fromkeys(known.tolist(), 0))  # answers so far, by id
        self.seen = 0
        self.regroup(self.memory.settled, known, known)

    def assign(self, item: Item) -> int:
        features, ids = item.features.cpu().numpy(), self._clusters.ids
        point = self.memory.metric.one(features)
        cluster = self.place(item, self._clusters.likeness(point))
        self._clusters.add(cluster, point)
        if ids[cluster] < 0:
            ids[cluster] = self._vacant.pop() if self._vacant else len(self._given)
        self._given[ids[cluster]] += 1
        self.seen += 1
        self.memory.add(item.id, features, ids[cluster])
        if self.seen == self._due:
            self._review()
        return ids[cluster]

    def place(self, item: Item, likeness: np.ndarray) -> int:
        """The item's cluster, or their number if it founds one."""
        best = int(likeness.argmax())
        least = self.founding * sqrt(self.memory.cohesion)
        return best if likeness[best] >= least else len(likeness)

    def regroup(self, clusters: Groups, owners: Tensor, ids: Tensor) -> None:
        """Go on with these clusters of the memory's groups. One whose id is −1 gets one on use."""
        interval = min(max(SOONEST, int(GROWTH * self.seen)), self.window)
        self._due = self.seen + interval
        self._clusters = Clusters(clusters, ids, room=interval)
        self.memory.settle(owners, ids, keep=self.window)
        vacant = self._given.keys() - set(ids.tolist()) if self.reuse_ids else ()
        self._vacant = sorted(vacant, key=lambda i: (-self._given[i], i))  # the least used is last

    def gauges(self) -> dict[str, float]:
        return {"live_clusters": len(self._clusters.ids)}

    def _review(self) -> None:
        memory, known = self.memory, self.memory.known
        memory.refresh()
        # Classes are taken to be about as frequent in the stream as the known ones have been.
        usual = sum(self._given[label] for label in range(known)) / known
        usual *= min(1, HORIZON * self.window / self.seen)
        tolerance = (1 - memory.cohesion) * (1 + self.coarseness * usual)
        answers, weights = memory.votes()
        if self.regrouping:
            owners = merge(memory.groups, known, tolerance)
        else:
            owners = answers.unique(return_inverse=True)[1]
        new = (owners >= known) & (answers >= known)
        # Each cluster takes the id that agrees with the most answers given to its members.
        votes = owners[new].numpy(), answers[new].numpy(), weights[new].numpy()
        ids = torch.from_numpy(best_partners(*votes, count=int(owners.max()) + 1))
        ids[:known] = torch.arange(known)
        self.regroup(memory.groups.joined(owners), owners, ids)
