"""Features as a file, for use elsewhere or as a benchmark."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from openbench.api.benchmark import Benchmark
from openbench.data.npz import write_npz
from openbench.errors import UsageError
from openbench.features.embedder import Embedder
from openbench.features.inputs import Embedded
from openbench.registry.lookup import check_options, lookup
from openbench.storage.files import require_space


def export_features(
    benchmark: Benchmark, encoder: str, options: Mapping[str, Any], device: torch.device, out: Path
) -> None:
    dataset, found = benchmark.dataset, lookup("encoder", encoder)
    if dataset.features is not None:
        raise UsageError(f"{benchmark.name} holds features already. Give images.")
    check_options(options, [found])
    embedder = Embedder(found.name, found.create({**benchmark.options, **options}), device)
    inputs = Embedded(dataset, embedder, trunk=False)
    views = [(row, 0) for row in range(len(dataset.images))]
    embedder.check(dataset.images[:1])
    require_space(out.parent, inputs.read(views[:1]).nbytes * len(views), out.name)
    inputs.prepare(views, once=[])
    write_npz(out, dataset, inputs.read(views).cpu().numpy())
