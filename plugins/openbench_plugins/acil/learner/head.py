"""The latent and output layers."""

import torch
from torch import Tensor, nn


class Head(nn.Module):
    """Its gradients are written by hand into fixed buffers, which autograd would allocate anew."""

    def __init__(self, width: int, latent: int, classes: int) -> None:
        super().__init__()
        self.latent, self.output = nn.Linear(width, latent), nn.Linear(latent, classes)
        self.requires_grad_(False)

    def inherit(self, smaller: "Head") -> None:
        """Take over a head's weights. The rows of the classes that it lacks stay random."""
        for mine, theirs in zip(self.parameters(), smaller.parameters(), strict=True):
            mine[: len(theirs)] = theirs

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.latent(features))

    def backward(self, features: Tensor, labels: Tensor) -> Tensor:
        """Set the gradients of the mean cross-entropy, and return that for the latent layer."""
        latent = self.latent(features)
        at_logits = self.output(latent).softmax(dim=1)
        at_logits.scatter_(1, labels[:, None], -1.0, reduce="add").div_(len(labels))
        at_latent = at_logits @ self.output.weight
        _set_gradients(self.output, latent, at_logits)
        _set_gradients(self.latent, features, at_latent)
        return at_latent


def _set_gradients(layer: nn.Linear, inputs: Tensor, at_outputs: Tensor) -> None:
    layer.weight.grad = torch.mm(at_outputs.T, inputs, out=layer.weight.grad)
    layer.bias.grad = at_outputs.sum(dim=0)
