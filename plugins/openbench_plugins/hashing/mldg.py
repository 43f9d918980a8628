"""Meta-learning for domain generalisation (Li et al., 2018), with classes for domains."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.func import functional_call

from openbench.api import Network, Objective, option
from openbench_plugins.hashing.embedding import Contrast
from openbench_plugins.hashing.signs import Hash


class MetaContrast(Contrast):
    def __init__(self, temperature: float, alpha: float, beta: float) -> None:
        super().__init__(temperature)
        self.alpha, self.beta = alpha, beta

    def extra_repr(self) -> str:
        return repr((self.temperature, self.alpha, self.beta))

    def backward(self, network: Network, inputs: Tensor, labels: Tensor) -> Tensor:
        classes = labels.unique()
        if len(classes) < 4:  # a half with one class has nothing to contrast
            return super().backward(network, inputs, labels)
        first = torch.isin(labels, classes[torch.randperm(len(classes))[: len(classes) // 2]])
        value = super().backward(network, inputs[first.repeat(2)], labels[first])
        # The inner step's gradient is a constant here, which drops the second derivatives.
        stepped = {
            name: weight.sub(weight.grad, alpha=self.alpha)
            for name, weight in network.named_parameters()
            if weight.grad is not None
        }
        outputs = functional_call(network, stepped, inputs[~first.repeat(2)])
        later = self.beta * self(outputs, labels[~first])
        later.backward()
        return value + later


@dataclass
class MLDG(Hash):
    """`hash`, trained so that a step on half of a batch's classes, A, also helps the others, B.

    It minimises loss_A(w) + β loss_B(w − α ∇loss_A(w)). Its form for this task is unpublished. We
    chose random halves, β = 1, SGD's peak rate for α, and the first-order gradient.
    """

    inner_lr: float = option(0.01, "α, the rate of the trial step.", at_least=0)
    meta_weight: float = option(1.0, "β, the weight of the loss after it.", at_least=0)

    def objective(self) -> Objective:
        return MetaContrast(self.temperature, self.inner_lr, self.meta_weight)
