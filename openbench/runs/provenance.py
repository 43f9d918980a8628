"""Where a run happened: no path, host name or user name, since records are shared."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from threading import Event, Thread
from typing import Any

import psutil
import torch

PACKAGES = ("openbench-discovery", "torch", "timm", "sentence-transformers", "numpy", "pillow")
SAMPLE_SECONDS = 0.1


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


@contextmanager
def peak_memory(device: torch.device) -> Iterator[dict[str, int]]:
    """Yields a dict that ends up with the peaks in bytes.

    Resident memory is sampled, since the system's own peak spans all the runs of a process.
    """
    process, ended = psutil.Process(), Event()
    peaks = {"peak_memory": 0}

    def sample() -> None:
        peaks["peak_memory"] = max(peaks["peak_memory"], process.memory_info().rss)

    def watch() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            sample()

    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    (watcher := Thread(target=watch, daemon=True)).start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
    sample()
    if device.type == "cuda":
        peaks["peak_gpu_memory"] = torch.cuda.max_memory_allocated(device)
