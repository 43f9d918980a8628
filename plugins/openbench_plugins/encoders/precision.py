"""Which number format a device multiplies fastest in."""

import torch


def has_onednn(device: torch.device) -> bool:
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and x86 and torch.backends.mkldnn.is_available()


def native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fastest(device: torch.device, transformer: bool) -> str:
    """bfloat16 where the hardware has it, since emulating it is slower than float32."""
    if native_bfloat16(device):
        return "bfloat16"
    return "int8" if transformer and has_onednn(device) else "float32"
