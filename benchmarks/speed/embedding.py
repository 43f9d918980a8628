"""Image files to features, against a plain float32 timm loop and the fastest matrix product."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ceiling import operations, product_rate
from timing import Job, Row, empty_home, measure, row

MODELS = ("vit_base_patch16_224.dino", "resnet50.a1_in1k")
FEW, MANY = 16, 192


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
        with empty_home():
            inputs = Embedded(Dataset(np.zeros(len(images), int), [], images), embedder, False)
            inputs.prepare(views, [])
            return inputs.read(views).cpu().numpy(), embedder.facts["precision"]

    return job


def camera_sized(images: list[Path], folder: Path) -> list[Path]:
    """Enlarged to 12 megapixels, with the noise that gives a camera's files their size."""
    from PIL import Image, ImageChops

    noise = Image.effect_noise((4000, 3000), 6).convert("RGB")
    files = [folder / f"{number}.jpg" for number in range(len(images))]
    for image, file in zip(images, files, strict=True):
        enlarged = Image.open(image).convert("RGB").resize(noise.size)
        ImageChops.add(enlarged, noise, offset=-128).save(file, quality=92)
    return files


def rows(images: list[Path], device: str) -> Iterator[Row]:
    few, many = (images[:: max(len(images) // count, 1)][:count] for count in (FEW, MANY))
    with tempfile.TemporaryDirectory() as folder:
        large = camera_sized(few, Path(folder))
        megabytes = sum(file.stat().st_size for file in large) / len(large) / 1e6
        for model in MODELS:
            yield from _beside_timm(model, few, "images", device)
            yield from _beside_timm(model, many, "images", device)
            yield from _beside_timm(
                model, large, f"JPEGs of 12 MP, {megabytes:.1f} MB each", device
            )


def _beside_timm(model: str, images: list[Path], kind: str, device: str) -> Iterator[Row]:
    """The largest input is also set against the ceiling."""
    stage, size, short = f"Embed, {model}", f"{len(images)} {kind}", len(images) <= FEW
    (slow, exact), (fast, (features, precision)) = (
        measure(side, model, images, device, repeats=1, warm=short) for side in (plain, ours)
    )
    lengths = np.linalg.norm(exact, axis=1) * np.linalg.norm(features, axis=1)
    cosine = (exact * features).sum(axis=1) / lengths
    agreement = f"cosine: mean {cosine.mean():.4f}, least {cosine.min():.4f}"
    yield row(stage, size, "timm", slow, fast, agreement)
    if not short:
        work, best = len(images) * operations(model), product_rate(precision, device)
        share = f"{work / fast / best:.0%}: {work / fast / 1e9:.0f} of {best / 1e9:.0f} GFLOP/s"
        yield row(stage, size, f"{precision} ceiling", work / best, fast, share)
