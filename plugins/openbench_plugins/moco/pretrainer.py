"""MoCo v2 (Chen et al., 2020), with the ACIL paper's settings."""

import math
import time
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from statistics import fmean
from typing import Any

import timm
import torch

from openbench.api import (
    Pretrained,
    Pretrainer,
    UnknownNameError,
    Unlabelled,
    UsageError,
    cache,
    digest,
    load_tensors,
    notify,
    option,
    save_tensors,
    source_digest,
    track,
)

CHECKPOINT_EVERY_SECONDS = 30


@dataclass
class MoCo(Pretrainer):
    """Trains a timm architecture from scratch to match two views of an image against a queue."""

    model: str = option("resnet50", "A timm architecture.")
    image_size: int = option(224, "The input's side.", at_least=16)
    epochs: int = option(600, "Passes over the images.", at_least=1)
    batch_size: int = option(256, "Images in a step; fewer if there are fewer.", at_least=2)
    lr: float = option(0.015, "SGD's rate, falling on a cosine.", at_least=0)
    queue: int = option(65_536, "Keys kept as negatives; at most one an image.", at_least=2)
    key_momentum: float = option(
        0.999, "How slowly the keys' encoder follows.", at_least=0, at_most=1
    )
    temperature: float = option(0.2, "Of the contrastive loss.", at_least=1e-3)

    def __post_init__(self) -> None:
        if not find_spec("lightly"):
            raise UsageError("MoCo needs the extra 'moco'. Run: pip install 'lightly>=1.6'")
        if self.model not in (known := [*timm.list_models(), *timm.list_pretrained()]):
            raise UnknownNameError("architecture", self.model, known)

    def train(self, data: Unlabelled) -> Pretrained:
        from openbench_plugins.moco.contrast import Contrast

        if data.size < 2:
            raise UsageError("MoCo needs at least two images.")
        torch.manual_seed(data.seed)
        backbone = self._architecture()
        queue = max(min(self.queue, data.size), min(self.batch_size, data.size))
        model = Contrast(backbone, queue, self.temperature, self.key_momentum).to(data.device)
        weights = dict(model.query.named_parameters())
        optimiser = torch.optim.SGD(weights.values(), self.lr, 0.9, weight_decay=1e-4, fused=True)
        state = model.tensors()
        for name, weight in weights.items():
            state[f"momentum.{name}"] = torch.zeros_like(weight)
            optimiser.state[weight]["momentum_buffer"] = state[f"momentum.{name}"]

        key = digest(asdict(self), data.digest, source_digest(MoCo))
        saved = load_tensors(path := cache("training", f"{key}.safetensors"))
        losses = saved.pop("losses").tolist() if saved else []
        for name, tensor in saved.items():
            state[name].data.copy_(tensor)
        saved_at = time.monotonic()
        for epoch in track(range(len(losses), self.epochs), "Pretraining"):
            rate = self.lr * (1 + math.cos(math.pi * epoch / self.epochs)) / 2
            optimiser.param_groups[0]["lr"] = rate
            losses.append(self._epoch(epoch, model, optimiser, data))
            if not math.isfinite(losses[-1]):
                raise UsageError(f"MoCo diverged in epoch {epoch + 1}. Lower the rate: -o lr=...")
            if epoch + 1 == self.epochs or time.monotonic() - saved_at > CHECKPOINT_EVERY_SECONDS:
                notify(f"Epoch {epoch + 1}: loss {losses[-1]:.3f}")
                save_tensors(path, state | model.tensors() | {"losses": torch.tensor(losses)})
                saved_at = time.monotonic()
        return Pretrained(
            backbone.state_dict(), self.model, {"image_size": self.image_size}, losses
        )

    def _architecture(self) -> Any:
        fixed = timm.get_pretrained_cfg_value(self.model, "fixed_input_size")
        size = {"img_size": self.image_size} if fixed else {}
        return timm.create_model(self.model, num_classes=0, **size)

    def _epoch(self, epoch: int, model: Any, optimiser: Any, data: Unlabelled) -> float:
        from openbench_plugins.moco.views import Views

        config, losses = model.query[0].pretrained_cfg, []
        views = Views(data, epoch, self.batch_size, self.image_size, config["mean"], config["std"])
        for step, (first, second) in enumerate(views.batches()):
            views.seed("groups", step)
            loss = model(first.to(data.device), second.to(data.device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        return fmean(losses)
