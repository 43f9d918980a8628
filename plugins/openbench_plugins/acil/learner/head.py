"""The latent and output layers."""

from torch import Tensor, nn

from openbench.api import linear


class Head(nn.Module):
    """Its gradients are written by hand, since autograd's own products are slower."""

    def __init__(self, width: int, latent: int, classes: int) -> None:
        super().__init__()
        self.latent, self.output = nn.Linear(width, latent), nn.Linear(latent, classes)
        self.requires_grad_(False)

    def inherit(self, smaller: "Head") -> None:
        """Take over a head's weights. The rows of the classes that it lacks stay random."""
        for mine, theirs in zip(self.parameters(), smaller.parameters(), strict=True):
            mine[: len(theirs)] = theirs

    def forward(self, features: Tensor) -> Tensor:
        return _apply(self.output, _apply(self.latent, features))

    def backward(self, features: Tensor, labels: Tensor) -> Tensor:
        """Set the gradients of the mean cross-entropy, and return that for the latent layer."""
        latent = _apply(self.latent, features)
        at_logits = _apply(self.output, latent).softmax(dim=1)
        at_logits.scatter_(1, labels[:, None], -1.0, reduce="add").div_(len(labels))
        at_latent = linear(at_logits, self.output.weight.T)
        _set_gradients(self.output, latent, at_logits)
        _set_gradients(self.latent, features, at_latent)
        return at_latent


def _apply(layer: nn.Linear, inputs: Tensor) -> Tensor:
    return linear(inputs, layer.weight, layer.bias)


def _set_gradients(layer: nn.Linear, inputs: Tensor, at_outputs: Tensor) -> None:
    layer.weight.grad = linear(at_outputs.T, inputs.T)
    layer.bias.grad = at_outputs.sum(dim=0)
