"""The TOML file that defines a named benchmark. docs/plugins.md lists its keys."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from openbench.api.benchmark import Dataset
from openbench.registry.plugins import registry
from openbench.storage.digests import digest, file_digest

DEFAULT_ENCODER = "vit_base_patch16_224.dino"
DEFAULT_PROMPTS = (
    "Describe what a(n) {} looks like.",
    "Describe a(n) {}:",
    "What are the identifying characteristics of a(n) {}?",
)


@dataclass(frozen=True)
class Definition:
    name: str
    summary: str
    reader: str
    credit: str = ""
    source: str = ""
    bundled: bool = False
    variant_of: str | None = None
    encoder: str = DEFAULT_ENCODER
    descriptions: Path | None = None
    prompts: tuple[str, ...] = DEFAULT_PROMPTS
    download: list[dict[str, Any]] = field(default_factory=list)
    content: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    splits: dict[str, list[int]] = field(default_factory=dict)

    def matches(self, dataset: Dataset) -> bool:
        """Whether this is the data that the name stands for."""
        if "digest" in self.content:
            return dataset.digest == self.content["digest"]
        if "unordered" in self.content:
            return unordered_digest(dataset) == self.content["unordered"]
        if "items" in self.content:
            counts = len(dataset.labels), len(dataset.class_names)
            return counts == (self.content["items"], self.content["classes"])
        if "listing" not in self.content:
            return True
        files = {image.name: image for image in dataset.images if isinstance(image, Path)}
        return listing_digest(dataset) == self.content["listing"] and all(
            file_digest(files[name], "md5") == md5
            for name, md5 in self.content.get("md5", {}).items()
        )


def listing_digest(dataset: Dataset) -> str:
    """Names the files' names, labels and order, but not their content."""
    names = [image.name for image in dataset.images if isinstance(image, Path)]
    return digest(names, dataset.labels.tolist())


def unordered_digest(dataset: Dataset) -> str:
    """Names the images' content and labels, but not their order."""
    return digest(sorted(zip(dataset.keys, dataset.labels.tolist(), strict=True)))


def definition(name: str) -> Definition:
    file = Path(registry().find("benchmark", name).target)
    values = tomllib.loads(file.read_text("utf-8"))
    if "descriptions" in values:
        values["descriptions"] = file.parent / values["descriptions"]
    if isinstance(values.get("download"), dict):
        values["download"] = [values["download"]]
    for split, known in values.get("splits", {}).items():
        values["splits"][split] = list(range(known)) if isinstance(known, int) else known
    if base := values.get("variant_of"):
        return replace(definition(base), **{"name": name, "download": [], "content": {}, **values})
    return Definition(name, **values)


def definitions() -> list[Definition]:
    return [definition(name) for name in sorted(c.name for c in registry().of_kind("benchmark"))]
