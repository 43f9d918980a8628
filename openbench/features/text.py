"""One text vector for each class."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api.benchmark import Benchmark
from openbench.api.text import ClassText
from openbench.data.descriptions import read_descriptions
from openbench.progress import notify
from openbench.registry.lookup import lookup
from openbench.storage.digests import digest
from openbench.storage.source import source_digest
from openbench.storage.tensors import remembered
from openbench.storage.watching import depends_on


def class_vectors(
    benchmark: Benchmark, text: ClassText, names: Sequence[str]
) -> tuple[Tensor, str]:
    """The direction of each class's mean description, and a digest of what it came from."""
    files = {"shipped": benchmark.descriptions, "names": None}
    file = files.get(text.descriptions, Path(text.descriptions).expanduser())
    described = read_descriptions(file, names) if file else [[name] for name in names]
    if not file and all(name.isdecimal() for name in names):
        notify("The classes have numbers for names. Name them, or consider -o text_loss=false.")
    described = [sentences[: text.prompts] for sentences in described]
    depends_on([Path(text.text_encoder)])  # a folder of that name would win over the hub
    encoder = lookup("text-encoder", text.text_encoder).create({})

    def compute() -> Tensor:
        vectors = normalize(encoder.encode([s for some in described for s in some]).float(), dim=1)
        parts = vectors.split([len(sentences) for sentences in described])
        return normalize(torch.stack([part.mean(dim=0) for part in parts]), dim=1)

    key = digest(described, encoder.weights(), source_digest(type(encoder)))
    return remembered("text", key, compute), key
