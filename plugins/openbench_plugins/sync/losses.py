"""SynC's contrastive losses."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from openbench.api import Objective, supervised_contrastive


def anchored_contrastive(z: Tensor, labels: Tensor, anchors: Tensor, temperature: float) -> Tensor:
    """Eq. 2 and 3: the class's anchor, against the anchors of the batch's other views."""
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    logits = z @ anchors[labels].T / temperature
    return (logits.masked_fill(itself, -torch.inf).logsumexp(dim=1) - logits.diagonal()).mean()


class SynCLoss(Objective):
    """Eq. 4, or with `joint` one Eq. 1 over the views, text vectors and prototypes together.

    A prototype is its class's mean output over the epoch before, which costs no further pass.
    """

    text: Tensor | None
    prototypes: Tensor
    sums: Tensor
    counts: Tensor

    def __init__(
        self,
        shape: tuple[int, int],  # classes, width
        *,
        images: bool,
        text: Tensor | None,
        prototypes_from: int | None,
        joint: bool,
        temperature: float,
    ) -> None:
        super().__init__()
        self.images, self.prototypes_from = images, prototypes_from
        self.joint, self.temperature = joint, temperature
        self.register_buffer("text", text)
        self.register_buffer("prototypes", torch.zeros(shape))
        self.register_buffer("sums", torch.zeros(shape))
        self.register_buffer("counts", torch.zeros(shape[0], 1))

    def extra_repr(self) -> str:
        return repr((self.images, self.prototypes_from, self.joint, self.temperature))

    def start_epoch(self, epoch: int) -> None:
        self.prototypes = (self.sums / self.counts).where(self.counts > 0, self.prototypes)
        self.sums.zero_()
        self.counts.zero_()
        self.anchors = [] if self.text is None else [self.text]
        if self.prototypes_from is not None and epoch >= self.prototypes_from:
            self.anchors.append(self.prototypes)

    def forward(self, z: Tensor, labels: Tensor) -> Tensor:
        twice = labels.repeat(2)
        members = one_hot(twice, len(self.sums)).T.to(z.dtype)
        self.sums += members @ z.detach()
        self.counts += members.sum(dim=1, keepdim=True)
        if self.joint and self.images:
            vectors = torch.cat([z, *(anchors[labels] for anchors in self.anchors)])
            everyone = labels.repeat(2 + len(self.anchors))
            return supervised_contrastive(vectors, everyone, self.temperature)
        terms = [anchored_contrastive(z, twice, some, self.temperature) for some in self.anchors]
        if self.images:
            terms.append(supervised_contrastive(z, twice, self.temperature))
        return torch.stack(terms).sum()
