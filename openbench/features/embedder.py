"""An encoder at work: decoding in threads, encoding in batches."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import torch
from PIL.Image import Image
from torch import Tensor

from openbench.api.benchmark import ImageSource
from openbench.api.encoder import Encoder
from openbench.data.checking import check_images, unreadable
from openbench.data.images import decode
from openbench.errors import UsageError
from openbench.registry.options import paths_of, values_of
from openbench.storage.digests import digest, paths_digest
from openbench.storage.source import is_built_in, source_digest

Job = tuple[ImageSource, str | None]  # an image, and the seed of its augmentation


class Embedder:
    """A loaded encoder, with a digest of all that its features depend on."""

    def __init__(self, name: str, encoder: Encoder, device: torch.device) -> None:
        self.encoder, self.device = encoder, device
        self.facts = dict(encoder.load(device))
        # A fact settles the option of its name: a weights file counts by content, not by path.
        self.options = {k: v for k, v in values_of(encoder).items() if k not in self.facts}
        paths = [p for name, p in paths_of(encoder).items() if name in self.options and p.is_file()]
        files = {"encoder_files": paths_digest(paths)} if paths else {}
        code = source_digest(type(encoder), decode)
        self.digest = digest(self.facts | files, self.options, code)
        self.setting = {
            "encoder": self.options.get("model", name),
            "weights": self.facts.get("weights"),
            **{k: v for k, v in self.facts.items() if k == "pretraining"},
            **{k: v for k, v in self.options.items() if k != "model"},
            **files,
        }
        # A built-in's changes are kept within rounding, but anybody else's may be of any size.
        if not is_built_in(type(encoder).__module__):
            self.setting["encoder_code"] = source_digest(type(encoder))
        self.batch_size = 16 if device.type == "cpu" else 128
        self._threads = ThreadPoolExecutor(torch.get_num_threads())

    def check(self, images: Sequence[ImageSource]) -> None:
        check_images(images, torch.get_num_threads())

    def batches(self, jobs: Sequence[Job], trunk: bool) -> Iterator[Tensor]:
        """Features, or the trunk's output, `batch_size` at a time. Decoding runs a batch ahead."""
        size = self.batch_size
        ahead = self._threads.map(self._pixels, jobs[:size])
        for start in range(0, len(jobs), size):
            pixels = torch.stack(list(ahead)).to(self.device)
            ahead = self._threads.map(self._pixels, jobs[start + size : start + 2 * size])
            with torch.no_grad():
                output = self.encoder.trunk(pixels) if trunk else self.encoder.encode(pixels)
            if not (finite := output.flatten(1).sum(dim=1, dtype=torch.float32).isfinite()).all():
                image = jobs[start + int(finite.int().argmin())][0]
                raise UsageError(
                    "The encoder gave NaN or infinite features"
                    f"{f' for {image}' if isinstance(image, Path) else ''}. "
                    "Check its weights, or choose another with --encoder."
                )
            yield output if trunk else output.float()

    def images(self, sources: Sequence[ImageSource]) -> list[Image]:
        return list(self._threads.map(self._image, sources))

    def pixels(self, sources: Sequence[ImageSource]) -> Tensor:
        prepared = self._threads.map(self._pixels, [(source, None) for source in sources])
        return torch.stack(list(prepared)).to(self.device)

    def _pixels(self, job: Job) -> Tensor:
        image, seed = job
        augment = None if seed is None else Random(seed)
        return self.encoder.prepare(self._image(image), augment)

    def _image(self, source: ImageSource) -> Image:
        try:
            return decode(source, self.encoder.resolution)
        except UsageError as error:  # a fault that the check could not see
            raise unreadable([str(error)]) from error
