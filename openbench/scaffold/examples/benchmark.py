import numpy as np

from openbench.api import Dataset

SIZES = (120, 60, 30, 15, 8, 4)


def read() -> Dataset:
    """Images may be arrays, as here, or paths. Their order must be the same every time."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(SIZES)), SIZES)
    y, x = np.mgrid[:32, :32]
    images = []
    for angle in labels * np.pi / len(SIZES):
        stripes = np.sin((x * np.cos(angle) + y * np.sin(angle)) / 2 + random.normal(0, 0.5))
        images.append((128 + 80 * stripes + random.uniform(-40, 40, x.shape)).astype(np.uint8))
    return Dataset(labels, [f"stripes at {30 * label}°" for label in range(len(SIZES))], images)
