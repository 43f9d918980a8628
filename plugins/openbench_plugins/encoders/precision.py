"""Which number format a device multiplies fastest in."""

import torch


def int8_available(device: torch.device) -> bool:
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and x86 and torch.backends.mkldnn.is_available()


def fastest(device: torch.device, transformer: bool) -> str:
    """bfloat16 where the hardware has it, since emulating it is slower than float32."""
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bfloat16"
    return "int8" if transformer and int8_available(device) else "float32"
