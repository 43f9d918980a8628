"""Image files to features, against a plain float32 timm loop."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from timing import Job, Row, measure, row

MODELS = ("vit_base_patch16_224.dino", "resnet50.a1_in1k")


def plain(model_name: str, images: list[Path], device: str) -> Job:
    import timm
    import torch
    from PIL import Image
    from torchvision import transforms

    model = timm.create_model(model_name, pretrained=True, num_classes=0).eval().to(device)
    steps = [
        transforms.Resize(256, Image.Resampling.BICUBIC),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(model.pretrained_cfg["mean"], model.pretrained_cfg["std"]),
    ]
    prepare = transforms.Compose(steps)

    @torch.inference_mode()
    def job() -> Any:
        batches = (images[start : start + 32] for start in range(0, len(images), 32))
        pixels = ([prepare(Image.open(file).convert("RGB")) for file in b] for b in batches)
        return torch.cat([model(torch.stack(p).to(device)) for p in pixels]).cpu().numpy()

    return job


def ours(model_name: str, images: list[Path], device: str) -> Job:
    """All that a run does with new images: fingerprint, check, embed and cache them."""
    from openbench.api import Dataset
    from openbench.features.device import open_device
    from openbench.features.embedder import Embedder
    from openbench.features.inputs import Embedded
    from openbench.registry.lookup import lookup

    embedder = Embedder(model_name, lookup("encoder", model_name).create({}), open_device(device))
    next(embedder.batches([(images[0], None)], trunk=False))  # part of loading the model
    views = [(number, 0) for number in range(len(images))]

    def job() -> Any:
        with tempfile.TemporaryDirectory() as os.environ["OPENBENCH_HOME"]:
            inputs = Embedded(Dataset(np.zeros(len(images), int), [], images), embedder, False)
            inputs.prepare(views, [])
            return inputs.read(views).cpu().numpy()

    return job


def rows(images: list[Path], device: str) -> Iterator[Row]:
    for model in MODELS:
        for count in (16, 192):
            some = images[:: max(len(images) // count, 1)][:count]
            (slow, exact), (fast, features) = (
                measure(side, model, some, device, repeats=1, warm=count < 100)
                for side in (plain, ours)
            )
            lengths = np.linalg.norm(exact, axis=1) * np.linalg.norm(features, axis=1)
            cosine = (exact * features).sum(axis=1) / lengths
            agreement = f"cosine: mean {cosine.mean():.4f}, least {cosine.min():.4f}"
            yield row(f"Embed, {model}", f"{len(some)} images", "timm", slow, fast, agreement)
