"""The trainer that stream methods share: cached, resumable, and the same on any device."""

import math
import time
from dataclasses import dataclass, fields
from typing import Literal

import torch
from torch import Tensor, nn

from openbench.api.options import option
from openbench.api.stream import Network, Support
from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.digests import digest
from openbench.storage.home import cache
from openbench.storage.source import source_digest
from openbench.storage.tensors import load_tensors, save_tensors, tensors_digest

CHECKPOINT_EVERY_SECONDS = 30


class Objective(nn.Module):
    """A loss of a batch's outputs (2 × images, width) and labels (images,).

    Keep its state in buffers and show its settings in `extra_repr`: both go into the key under
    which the trained network is cached.
    """

    def start_epoch(self, epoch: int) -> None:
        """Called before each epoch, counted from 0."""


@dataclass
class Training:
    """The options of a method that trains on two views of each support image."""

    tune: Literal["last-block", "head"] = option(
        "last-block", "What trains. An encoder without a last block always trains the head."
    )
    views: int | Literal["fresh"] = option(
        2, "Cached augmented views of each support image, or fresh ones in every step.", at_least=1
    )
    epochs: int = option(100, "Passes over the support set.", at_least=1)
    batch_size: int = option(128, "Images in a step; fewer if the support set is.", at_least=2)
    lr: float = option(0.01, "SGD's rate, falling on a cosine to a thousandth.", at_least=0)
    momentum: float = option(0.9, "SGD's momentum.", at_least=0, at_most=1)
    weight_decay: float = option(5e-5, "SGD's weight decay.", at_least=0)

    def train(self, network: Network, loss: Objective, support: Support, index: Tensor) -> None:
        """Train on the support images at `index`, or take up what the same training has left."""
        model = nn.ModuleDict({"network": network, "loss": loss}).to(support.labels.device)
        weights = {name: p for name, p in model.named_parameters() if p.requires_grad}
        optimiser = torch.optim.SGD(
            weights.values(), self.lr, self.momentum, weight_decay=self.weight_decay, fused=True
        )
        key = digest(
            {field.name: getattr(self, field.name) for field in fields(Training)},
            [support.digest, support.seed, index.tolist()],
            [repr(model), list(weights), tensors_digest(model.state_dict())],
            source_digest(*{type(module) for module in model.modules()}, Training),
        )
        path = cache("training", f"{key}.safetensors")

        saved = load_tensors(path)
        done = int(saved["epochs"]) if saved else 0
        if saved:
            model.load_state_dict({name: saved[name] for name in model.state_dict()})
        for name, weight in weights.items():
            if f"momentum.{name}" in saved:
                optimiser.state[weight]["momentum_buffer"] = saved[f"momentum.{name}"].to(weight)

        saved_at = time.monotonic()
        for epoch in track(range(done, self.epochs), "Training"):
            # Each epoch has its own seed, so a resumed training equals an unbroken one.
            with torch.random.fork_rng([support.labels.device] if support.labels.is_cuda else []):
                torch.manual_seed(int(digest(support.seed, epoch)[:8], 16))
                self._epoch(epoch, network, loss, optimiser, support, index)
            finished = epoch + 1 == self.epochs
            if finished or time.monotonic() - saved_at > CHECKPOINT_EVERY_SECONDS:
                state = {**model.state_dict(), "epochs": torch.tensor(epoch + 1)}
                for name, weight in weights.items():
                    if not finished and "momentum_buffer" in optimiser.state[weight]:
                        state[f"momentum.{name}"] = optimiser.state[weight]["momentum_buffer"]
                save_tensors(path, state)
                saved_at = time.monotonic()
        network.eval().zero_grad()

    def _epoch(
        self,
        epoch: int,
        network: Network,
        loss: Objective,
        optimiser: torch.optim.Optimizer,
        support: Support,
        index: Tensor,
    ) -> None:
        cosine = (1 + math.cos(math.pi * epoch / self.epochs)) / 2
        optimiser.param_groups[0]["lr"] = self.lr * (0.001 + 0.999 * cosine)
        loss.start_epoch(epoch)
        network.train()
        size = min(self.batch_size, len(index))
        whole_batches = index[torch.randperm(len(index))][: len(index) // size * size]
        for batch in whole_batches.split(size):
            value = loss(network(support.augmented(batch, 2)), support.labels[batch])
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
        if not value.isfinite():
            raise UsageError(f"Training diverged in epoch {epoch + 1}. Lower the rate: -o lr=...")
