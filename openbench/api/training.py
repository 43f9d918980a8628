"""The trainer that stream methods share: cached, resumable, and the same on any device."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn

from openbench.api.options import option
from openbench.api.stream import Network, Support
from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.digests import digest
from openbench.storage.home import cache
from openbench.storage.locks import exclusive
from openbench.storage.source import source_digest
from openbench.storage.tensors import load_tensors, save_tensors, tensors_digest

CHECKPOINT_EVERY_SECONDS = 30


class Objective(nn.Module):
    """A loss of a batch's outputs (views × images, width) and labels (images,).

    Keep its state in buffers and show its settings in `extra_repr`: both go into the key under
    which the trained network is cached.
    """

    views: ClassVar[int] = 2  # of each image in a step
    drops_last: ClassVar[bool] = True  # an epoch's incomplete batch; one of a single image always

    def start_epoch(self, epoch: int) -> None:
        """Called before each epoch, counted from 0."""

    def backward(self, network: Network, inputs: Tensor, labels: Tensor) -> Tensor:
        """Set one step's gradients, and return its loss."""
        value = self(network(inputs), labels)
        value.backward()
        return value


@dataclass
class Training:
    """The options of a method that trains on augmented views of the support images."""

    tune: Literal["last-block", "head"] = option(
        "last-block", "What trains. An encoder without a last block always trains the head."
    )
    views: int | Literal["fresh"] = option(
        2, "Cached augmented views of each support image, or fresh ones in every step.", at_least=1
    )
    epochs: int = option(100, "Passes over the support set.", at_least=1, at_most=100_000)
    batch_size: int = option(128, "Images in a step; fewer if the support set is.", at_least=2)
    lr: float = option(0.01, "SGD's rate, falling on a cosine to a thousandth.", at_least=0)
    momentum: float = option(0.9, "SGD's momentum.", at_least=0, at_most=1)
    weight_decay: float = option(5e-5, "SGD's weight decay.", at_least=0)

    def make_optimiser(self, network: Network, loss: Objective) -> torch.optim.Optimizer:
        """Each group's rate is its peak."""
        weights = [w for part in (network, loss) for w in part.parameters() if w.requires_grad]
        return torch.optim.SGD(
            weights, self.lr, self.momentum, weight_decay=self.weight_decay, fused=True
        )

    def rate_at(self, peak: float, epoch: int) -> float:
        return self.cosine_at(peak, peak / 1000, epoch)

    def cosine_at(self, start: float, end: float, epoch: int) -> float:
        return end + (start - end) * (1 + math.cos(math.pi * epoch / self.epochs)) / 2

    def train(self, network: Network, loss: Objective, support: Support, index: Tensor) -> None:
        """Train on the support images at `index`, or take up what the same training has left."""
        model = nn.ModuleDict({"network": network, "loss": loss}).to(support.labels.device)
        optimiser = self.make_optimiser(network, loss)
        groups = optimiser.param_groups
        rates = [
            [self.rate_at(group["lr"], epoch) for group in groups] for epoch in range(self.epochs)
        ]
        tuned = [name for name, weight in model.named_parameters() if weight.requires_grad]
        key = digest(
            {field.name: getattr(self, field.name) for field in fields(Training)},
            [support.digest, support.seed, index.tolist()],
            [repr(model), tuned, tensors_digest(model.state_dict()), repr(optimiser), rates],
            source_digest(*{type(module) for module in model.modules()}, Training),
        )
        asked = time.monotonic()
        with exclusive(key, "training the same network"):
            path = cache("training", f"{key}.safetensors")
            done, seconds = _resume(path, model, optimiser)
            started = saved_at = time.monotonic()
            support.spare(max(seconds - (started - asked), 0))
            for epoch in track(range(done, self.epochs), "Training"):
                for group, rate in zip(optimiser.param_groups, rates[epoch], strict=True):
                    group["lr"] = rate
                # Each epoch has its own seed, so a resumed training equals an unbroken one.
                device = support.labels.device
                with torch.random.fork_rng([device] if device.type == "cuda" else []):
                    torch.manual_seed(int(digest(support.seed, epoch)[:8], 16))
                    self._epoch(epoch, network, loss, optimiser, support, index)
                finished, now = epoch + 1 == self.epochs, time.monotonic()
                if finished or now - saved_at > CHECKPOINT_EVERY_SECONDS:
                    state = {**model.state_dict(), "epochs": torch.tensor(epoch + 1)}
                    state["seconds"] = torch.tensor(seconds + now - started)
                    save_tensors(path, state if finished else state | _moments(optimiser))
                    saved_at = time.monotonic()
        model.eval().zero_grad()

    def _epoch(
        self,
        epoch: int,
        network: Network,
        loss: Objective,
        optimiser: torch.optim.Optimizer,
        support: Support,
        index: Tensor,
    ) -> None:
        loss.start_epoch(epoch)
        network.train()
        loss.train()
        size = min(self.batch_size, len(index))
        for batch in index[torch.randperm(len(index))].split(size):
            if len(batch) == size or (len(batch) > 1 and not loss.drops_last):
                optimiser.zero_grad()
                inputs = support.augmented(batch, loss.views)
                value = loss.backward(network, inputs, support.labels[batch])
                optimiser.step()
        if not value.isfinite():
            raise UsageError(f"Training diverged in epoch {epoch + 1}. Lower the rate: -o lr=...")


def _moments(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    states = optimiser.state_dict()["state"].items()
    return {f"optimiser.{i}.{k}": v for i, state in states for k, v in state.items()}


def _resume(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[int, float]:
    """Load what was saved. Returns its epochs, and the seconds that they took."""
    if not (saved := load_tensors(path)):
        return 0, 0
    model.load_state_dict({name: saved[name] for name in model.state_dict()})
    states: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for name in (name for name in saved if name.startswith("optimiser.")):
        _, weight, key = name.split(".")
        states[int(weight)][key] = saved[name].clone()
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
    return int(saved["epochs"]), float(saved["seconds"])
