"""Choosing a device, and setting the process up to compute on it."""

import ctypes
import platform

import torch

from openbench.errors import UsageError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def open_device(name: str | None) -> torch.device:
    """The named device, or else CUDA where there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        device = torch.empty(0, device=device).device
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(f"Cannot use the device '{name}' ({reason}). Try --device cpu.") from error
    if platform.libc_ver()[0] == "glibc":
        # Left alone, glibc maps every large tensor afresh, and each batch pays for the page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(M_TRIM_THRESHOLD, 2**30)
    return device
