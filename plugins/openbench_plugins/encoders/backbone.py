"""Any timm model as an encoder."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Literal

import timm
import torch
from PIL import Image
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torchvision.transforms.functional import pil_to_tensor

from openbench.api import (
    Backbone,
    Encoder,
    UnknownNameError,
    UsageError,
    notify,
    option,
    remembered,
    source_digest,
    tensors_digest,
)
from openbench_plugins.encoders.converting import converted
from openbench_plugins.encoders.folded import cut, foldable
from openbench_plugins.encoders.precision import fastest, has_onednn
from openbench_plugins.encoders.weights import load_whole, pretraining_of
from openbench_plugins.encoders.whole import TimmBackbone

CROP_SHARE = 224 / 256
IMAGES_A_THREAD = 8  # whose activations stay in the processor's cache
LEAST_COSINE = 0.997  # on the probe images, to leave room for harder ones above 0.995


@dataclass
class TimmEncoder(Encoder):
    """A timm model's pooled features. Standard vision transformers offer their last block to tune.

    The short side is resized to 256/224 of the input, bicubically. The plain view is the centre
    crop; an augmented one is a random crop, mirrored half the time.
    """

    model: str = option("vit_base_patch16_224.dino", "A timm model name, or hf-hub:OWNER/MODEL.")
    weights: Path | None = option(None, "A local weights file, in place of the hub's.")
    image_size: int | None = option(
        None, "The input's side; by default the model's own, or 224 for a ViT.", at_least=16
    )
    framing: Literal["crop", "whole"] = option("crop", "Crop to a square, or squash into one.")
    precision: Literal["auto", "float32", "bfloat16", "int8"] = option(
        "auto", "By default the fastest that keeps the features on this device."
    )

    def __post_init__(self) -> None:
        self.model = self.model.removeprefix("timm/")
        if ":" not in self.model and not _is_timms(self.model):
            raise UnknownNameError("encoder", self.model, timm.list_pretrained())
        if self.weights and not self.weights.is_file():
            raise UsageError(f"There is no weights file at {self.weights}.")

    def load(self, device: torch.device) -> Mapping[str, str]:
        self._device = device
        model = self._sized_model().eval()
        weights = tensors_digest(model.state_dict())
        parts: tuple[nn.Module, nn.Module | None] = cut(model) if foldable(model) else (model, None)
        self._body, self._tail = parts
        self._body.requires_grad_(False).to(device)
        if self._tail:
            self._tail.to(device)
        self._precision = self._choose_precision(weights)
        return {"weights": weights, "precision": self._precision, **pretraining_of(self.weights)}

    def prepare(self, image: Image.Image, augment: Random | None) -> Tensor:
        side, sides = self._side, [self.resolution if augment else self._side] * 2
        if self.framing == "crop":
            sides = [length * self.resolution // min(image.size) for length in image.size]
        left, top = (
            augment.randint(0, s - side) if augment else round((s - side) / 2) for s in sides
        )
        # Resampling only the crop gives the pixels of resizing and then cropping.
        x, y = image.width / sides[0], image.height / sides[1]
        right, bottom = min((left + side) * x, image.width), min((top + side) * y, image.height)
        box = (left * x, top * y, right, bottom)
        pixels = pil_to_tensor(image.resize((side, side), Image.Resampling.BICUBIC, box))
        return pixels.flip(2) if augment and augment.random() < 0.5 else pixels

    def encode(self, pixels: Tensor) -> Tensor:
        return self._features(self._fast, pixels)

    def trunk(self, pixels: Tensor) -> Tensor:
        return self._forward(self._fast, pixels).half()

    def tail(self) -> nn.Module | None:
        return deepcopy(self._tail)

    def backbone(self) -> Backbone:
        return deepcopy(self._whole)

    @cached_property
    def _whole(self) -> Backbone:
        """Loaded again, since the first copy has been cut or converted."""
        with torch.random.fork_rng([]):  # the first caller's seed must not go on initial weights
            return TimmBackbone(self._sized_model(), self._side, self._mean, self._std)

    def _sized_model(self) -> Any:
        """The model at its input size, with the preprocessing set to match."""
        model = self._create()
        config = model.pretrained_cfg
        native = config["input_size"][1]
        self._side = self.image_size or (224 if isinstance(model, VisionTransformer) else native)
        self.resolution = int(self._side / CROP_SHARE)
        self._mean, self._std = (
            255 * torch.tensor(config[name], device=self._device)[:, None, None]
            for name in ("mean", "std")
        )
        if config.get("fixed_input_size") and self._side != native:
            return self._create(img_size=self._side)
        return model

    def _create(self, **extra: Any) -> Any:
        try:
            model = timm.create_model(self.model, not self.weights, num_classes=0, **extra)
            if self.weights:
                load_whole(model, self.weights)
        except Exception as error:  # each loader and each HTTP client has its own
            raise UsageError.from_loader(
                f"{self.model} from {self.weights or 'the Hugging Face hub'}",
                error,
                "Name the model with --encoder, and a file of its weights with -o weights=FILE.",
            ) from error
        return model

    def _choose_precision(self, weights: str) -> str:
        if self.precision == "int8" and not (self._tail and has_onednn(self._device)):
            raise UsageError("int8 needs a standard ViT on an x86 CPU. Use -o precision=auto.")
        if self.precision != "auto":
            return self.precision
        precision = fastest(self._device, transformer=self._tail is not None)
        if precision == "float32":
            return precision

        def least_cosine() -> Tensor:
            probe = self._photos(seed=1)
            exact = self._features(self._body, probe)
            fast = self._features(self._converted(deepcopy(self._body), precision), probe)
            return torch.cosine_similarity(exact, fast).min()

        key = [weights, precision, self._side, self._device.type, source_digest(type(self))]
        if (cosine := float(remembered("precision", key, least_cosine))) >= LEAST_COSINE:
            return precision
        notify(f"{self.model} loses too much in {precision} (cosine {cosine:.3f}); using float32.")
        return "float32"

    @cached_property
    def _fast(self) -> nn.Module:
        """Converted on first use, which a run on cached features never reaches."""
        return self._converted(self._body, self._precision)

    def _converted(self, body: nn.Module, precision: str) -> nn.Module:
        return converted(body, precision, self._device, lambda: self._inputs(self._photos(seed=0)))

    def _photos(self, seed: int) -> Tensor:
        """Crops of scikit-learn's two photographs, so that no feature depends on other images."""
        from sklearn.datasets import load_sample_images  # slow to import, and rarely needed

        random, crops = Random(seed), []
        for side in (60, 120, 240, 420):
            for photo in load_sample_images().images:
                top, left = (random.randint(0, length - side) for length in photo.shape[:2])
                crop = Image.fromarray(photo[top : top + side, left : left + side])
                crops.append(self.prepare(crop, None))
        return torch.stack(crops).to(self._device)

    def _inputs(self, pixels: Tensor) -> Tensor:
        return ((pixels - self._mean) / self._std).contiguous(memory_format=torch.channels_last)

    @torch.no_grad()
    def _forward(self, body: nn.Module, pixels: Tensor) -> Tensor:
        size = IMAGES_A_THREAD * torch.get_num_threads() if pixels.is_cpu else len(pixels)
        return torch.cat([body(self._inputs(part)) for part in pixels.split(size)])

    @torch.no_grad()
    def _features(self, body: nn.Module, pixels: Tensor) -> Tensor:
        output = self._forward(body, pixels)
        return self._tail(output.half()) if self._tail else output.float()


def _is_timms(name: str) -> bool:
    """An architecture, with or without the tag of some weights."""
    architecture, dot, _ = name.partition(".")
    return (
        name in timm.models.get_arch_pretrained_cfgs(architecture) if dot else timm.is_model(name)
    )
