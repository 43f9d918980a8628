"""SynC's contrastive losses."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from openbench.api import Network, Objective


def supervised_contrastive(vectors: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Eq. 1: each vector's positives are the others of its class."""
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    logits = vectors @ vectors.T / temperature
    positive = (labels[:, None] == labels) & ~itself
    pull = (logits * positive).sum(dim=1) / positive.sum(dim=1)
    return (logits.masked_fill(itself, -torch.inf).logsumexp(dim=1) - pull).mean()


def anchored_contrastive(z: Tensor, labels: Tensor, anchors: Tensor, temperature: float) -> Tensor:
    """Eq. 2 and 3: the class's anchor, against the anchors of the batch's other views."""
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    logits = z @ anchors[labels].T / temperature
    return (logits.masked_fill(itself, -torch.inf).logsumexp(dim=1) - logits.diagonal()).mean()


def class_means(features: Tensor, labels: Tensor) -> Tensor:
    """(classes, width), for labels that leave no class out."""
    members = one_hot(labels).to(features.dtype)
    return members.T @ features / members.sum(dim=0)[:, None]


class SynCLoss(Objective):
    """Eq. 4, or with `joint` one Eq. 1 over the views, text vectors and prototypes together."""

    text: Tensor | None

    def __init__(
        self,
        *,
        images: bool,
        text: Tensor | None,
        prototypes_from: int | None,
        joint: bool,
        temperature: float,
        find_prototypes: Callable[[Network], Tensor],
    ) -> None:
        super().__init__()
        self.images, self.prototypes_from = images, prototypes_from
        self.joint, self.temperature = joint, temperature
        self.find_prototypes = find_prototypes
        self.register_buffer("text", text)
        self.prototypes: Tensor | None = None

    def extra_repr(self) -> str:
        return repr((self.images, self.prototypes_from, self.joint, self.temperature))

    def start_epoch(self, epoch: int, network: Network) -> None:
        if self.prototypes_from is not None and epoch >= self.prototypes_from:
            self.prototypes = self.find_prototypes(network)

    def forward(self, z: Tensor, labels: Tensor) -> Tensor:
        anchors = [vectors for vectors in (self.text, self.prototypes) if vectors is not None]
        if self.joint and self.images:
            vectors = torch.cat([z, *(vectors[labels] for vectors in anchors)])
            everyone = labels.repeat(2 + len(anchors))
            return supervised_contrastive(vectors, everyone, self.temperature)
        labels = labels.repeat(2)
        terms = [anchored_contrastive(z, labels, vectors, self.temperature) for vectors in anchors]
        if self.images:
            terms.append(supervised_contrastive(z, labels, self.temperature))
        return torch.stack(terms).sum()
