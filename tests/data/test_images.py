from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from openbench import UsageError
from openbench.data.images import decode

GREYS = np.tile(np.arange(0, 256, 8, dtype=np.uint8), (16, 1))


@pytest.mark.parametrize(
    ("mode", "form"),
    [("L", "PNG"), ("P", "GIF"), ("RGBA", "PNG"), ("CMYK", "TIFF"), ("RGB", "WEBP"), ("16", "PNG")],
)
def test_every_mode_gives_the_same_pixels_whatever_the_extension(mode, form):
    deep = Image.fromarray(GREYS.astype(np.uint16) * 257)
    (deep if mode == "16" else Image.fromarray(GREYS).convert(mode)).save("a.jpg", form, lossless=1)
    assert (np.array(decode(Path("a.jpg"), 16)) == GREYS[..., None]).all()


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREYS)).save("a.png", exif=exif)
    assert (np.array(decode(Path("a.png"), 16))[..., 0] == GREYS).all()


def test_a_large_jpeg_is_decoded_small_but_not_too_small():
    Image.new("RGB", (4000, 3000)).save("a.jpg")
    assert decode(Path("a.jpg"), 256).size == (1000, 750)


@pytest.mark.parametrize("keep", [0, 0.7])
def test_an_empty_or_truncated_file_is_named(keep):
    Image.effect_noise((64, 64), 50).save("cut.jpg")
    whole = Path("cut.jpg").read_bytes()
    Path("cut.jpg").write_bytes(whole[: int(len(whole) * keep)])
    with pytest.raises(UsageError, match=r"cut\.jpg"):
        decode(Path("cut.jpg"), 1)
