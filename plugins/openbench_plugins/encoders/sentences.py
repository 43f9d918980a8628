"""Any sentence-transformers model as a text encoder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from torch import Tensor

from openbench.api import TextEncoder, UsageError, file_digests, option


@dataclass
class Sentences(TextEncoder):
    """A sentence-transformers model. For CLIP, such as clip-ViT-B-32, that is the text tower."""

    model: str = option("all-MiniLM-L6-v2", "A model on the Hugging Face hub, or its folder.")

    def __post_init__(self) -> None:
        if self.model.startswith("~"):
            self.model = str(Path(self.model).expanduser())

    def weights(self) -> str:
        if (folder := Path(self.model)).is_dir():
            files = sorted(p for p in folder.rglob("[!.]*") if p.is_file())
            return " ".join(file_digests(files))
        if not self._downloaded():
            self.encode(["Loading the model downloads it."])
        return self._downloaded() or self.model

    def encode(self, sentences: Sequence[str]) -> Tensor:
        return self._loaded.encode(list(sentences), convert_to_tensor=True, show_progress_bar=False)

    def _downloaded(self) -> str | None:
        """The hub's revision of the copy on this machine, found without importing the library."""
        repository = self.model if "/" in self.model else f"sentence-transformers/{self.model}"
        for name in ("modules.json", "config.json"):
            with suppress(ValueError):  # not the name of a repository
                if isinstance(file := try_to_load_from_cache(repository, name), str):
                    return Path(file).parent.name
        return None

    @cached_property
    def _loaded(self) -> Any:
        from sentence_transformers import SentenceTransformer  # seconds, and vectors are cached
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        try:
            return SentenceTransformer(self.model, device="cpu")
        except Exception as error:  # each loader and each HTTP client has its own
            raise UsageError.from_loader(
                f"the text encoder {self.model}",
                error,
                "Check the name and the network, or give a folder with -o text_encoder=FOLDER.",
            ) from error
