"""A local file of a timm model's weights."""

import inspect
from pathlib import Path
from typing import Any

import timm
from safetensors import safe_open


def pretraining_of(file: Path | None) -> dict[str, str]:
    """`openbench pretrain` notes its method in the file."""
    if not file or file.suffix != ".safetensors":
        return {}
    with safe_open(file, framework="pt") as opened:
        return {k: v for k, v in (opened.metadata() or {}).items() if k == "pretraining"}


def load_whole(model: Any, file: Path) -> None:
    """timm's own loading would leave at random whatever the file lacks, and say nothing."""
    state = timm.models.load_state_dict(str(file), weights_only=True)
    # A family's filter renames other libraries' keys, and resizes the position embedding.
    if adapt := getattr(inspect.getmodule(model), "checkpoint_filter_fn", None):
        state = adapt(state, model)
    missing, surplus = model.load_state_dict(state, strict=False)
    classifiers = model.pretrained_cfg.get("classifier") or ()
    prefixes = (classifiers,) if isinstance(classifiers, str) else tuple(classifiers)
    if odd := missing + [key for key in surplus if not key.startswith(prefixes)]:
        raise ValueError(f"{len(odd)} weights are missing or left over, such as {odd[0]}.")
