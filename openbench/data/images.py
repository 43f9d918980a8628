"""Any ordinary image file as upright 8-bit RGB."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from openbench.api.benchmark import ImageSource
from openbench.errors import UsageError

MOST_PIXELS = 500 * 10**6
MOST_BYTES = 4 * 10**9
TOO_MANY_PIXELS = f"it is over the limit of {MOST_PIXELS // 10**6} megapixels"
TOO_MANY_BYTES = f"it is over the limit of {MOST_BYTES // 10**9} GB"
DAMAGE = (EOFError, OSError, SyntaxError, TypeError, ValueError, struct.error)

# Pillow's own limit, which is the whole process's, would refuse a phone's 200 megapixels.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)


def decode(source: ImageSource, resolution: int) -> Image.Image:
    """Read an image. A large JPEG is decoded at a smaller scale, to twice `resolution` or more."""
    if not isinstance(source, Path):
        return Image.fromarray(source).convert("RGB")
    with opened(source) as file:
        file.draft("RGB", (2 * resolution, 2 * resolution))
        image = _eight_bits(ImageOps.exif_transpose(file), file.format)
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return image if image.mode == "RGB" else image.convert("RGB")


@contextmanager
def opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """With only its header read. A fault, then or later, is raised as "PATH (cause)"."""
    try:
        if not 0 < (size := path.stat().st_size) <= MOST_BYTES:
            raise ValueError(TOO_MANY_BYTES if size else "it is empty")
        with Image.open(path) as file:
            if file.width * file.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            yield file
    except Image.DecompressionBombError as error:
        raise UsageError(f"{path} ({TOO_MANY_PIXELS})") from error
    except UnidentifiedImageError as error:
        raise UsageError(f"{path} (it is in no known image format)") from error
    except DAMAGE as error:
        raise UsageError(f"{path} ({getattr(error, 'strerror', None) or error})") from error


def _eight_bits(image: Image.Image, form: str | None) -> Image.Image:
    """Pillow would clip deeper grey levels at 255, and so lose the picture."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.asarray(image)
    if image.mode.startswith("I;16") or (image.mode, form) == ("I", "PPM"):
        return Image.fromarray((levels >> 8).astype(np.uint8))
    if image.mode == "F" and 0 <= levels.min() <= levels.max() <= 1:
        return Image.fromarray((levels * 255).round().astype(np.uint8))
    raise ValueError("its grey levels have no fixed range; save it with 8 or 16 unsigned bits")
