"""Where a run happened: no path, host name or user name, since records are shared."""

import platform
from importlib.metadata import version
from typing import Any

import torch

PACKAGES = ("openbench-discovery", "torch", "timm", "sentence-transformers", "numpy", "pillow")


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return str(torch.cpu.get_capabilities().get("cpu_name") or platform.machine())


def provenance(device: torch.device) -> dict[str, Any]:
    return {
        "device": device.type,
        "hardware": hardware(device),
        "threads": torch.get_num_threads(),
        "system": platform.system(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
    }
