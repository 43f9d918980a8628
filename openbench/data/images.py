"""Any ordinary image file as upright 8-bit RGB."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from openbench.api.benchmark import ImageSource
from openbench.errors import UsageError


def decode(source: ImageSource, resolution: int) -> Image.Image:
    """Read an image. A large JPEG is decoded at a smaller scale, to twice `resolution` or more."""
    if not isinstance(source, Path):
        return Image.fromarray(source).convert("RGB")
    try:
        with Image.open(source) as file:
            file.draft("RGB", (2 * resolution, 2 * resolution))
            image = ImageOps.exif_transpose(file)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"{source} ({str(error).partition(' ' + chr(39))[0]})") from error
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey levels at 255
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
