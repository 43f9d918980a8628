import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from openbench import UsageError
from openbench.data.checking import check_images
from openbench.data.images import decode
from openbench.data.paths import read_path

BEST = {"JPEG": {"quality": 100}}
GREYS = np.tile(np.arange(0, 256, 8, dtype=np.uint8), (16, 1))


@pytest.mark.parametrize(
    ("mode", "form"),
    [
        *[("L", "PNG"), ("LA", "PNG"), ("P", "GIF"), ("P", "PNG"), ("RGBA", "PNG"), ("L", "BMP")],
        *[("CMYK", "TIFF"), ("RGB", "WEBP"), ("16", "PNG"), ("16", "TIFF"), ("16", "PPM")],
        *[("big-endian", "TIFF"), ("fractions", "TIFF")],
    ],
)
def test_every_mode_gives_the_same_pixels_whatever_the_extension(mode, form):
    deep = {"16": GREYS * np.uint16(257), "fractions": GREYS / np.float32(255)}
    deep["big-endian"] = (GREYS * np.uint16(256)).astype(">u2")
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(GREYS).convert(mode)
    image.save("a.jpg", form, lossless=1)
    assert (np.array(decode(Path("a.jpg"), 16)) == GREYS[..., None]).all()


def test_a_cmyk_jpeg_keeps_its_colours_and_transparency_is_white():
    Image.new("RGB", (16, 16), (200, 30, 90)).convert("CMYK").save("a.jpg", quality=100)
    assert decode(Path("a.jpg"), 16).getpixel((8, 8)) == pytest.approx((200, 30, 90), abs=2)
    Image.new("RGBA", (2, 2)).save("a.png")
    Image.new("P", (2, 2)).save("a.gif", transparency=0)
    assert {decode(Path(name), 1).getpixel((0, 0)) for name in ("a.png", "a.gif")} == {(255,) * 3}


@pytest.mark.parametrize("kind", [np.int32, np.float32])
def test_grey_levels_without_a_known_range_are_refused(kind):
    Image.fromarray(GREYS.astype(kind)).save("a.tif")
    with pytest.raises(UsageError, match=r"a\.tif .*no fixed range"):
        decode(Path("a.tif"), 16)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation_is_applied(form):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREYS)).save(
        "a.jpg", form, exif=exif, lossless=1, **BEST.get(form, {})
    )
    assert abs(np.array(decode(Path("a.jpg"), 16), int)[..., 0] - GREYS).max() <= 1


def test_a_large_jpeg_is_decoded_small_but_not_too_small():
    Image.new("RGB", (4000, 3000)).save("a.jpg")
    assert decode(Path("a.jpg"), 256).size == (1000, 750)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"])
@pytest.mark.parametrize(("keep", "cause"), [(0, "empty"), (0.001, ""), (0.7, "")])
def test_an_empty_or_truncated_file_is_named(form, keep, cause):
    Image.effect_noise((64, 64), 50).save(file := Path("cut.jpg"), form)
    check_images([file])
    os.truncate(file, int(file.stat().st_size * keep))
    with pytest.raises(UsageError, match=rf"cut\.jpg \(.*{cause}"):
        check_images([file])


def test_a_jpeg_may_have_more_after_its_end():
    Image.fromarray(GREYS).save(file := Path("moving.jpg"))
    picture = decode(file, 16)
    file.write_bytes(file.read_bytes() + b"a phone's video")
    check_images([file])
    assert decode(file, 16) == picture


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [25_000, 60_000])
def test_200_megapixels_are_taken_and_too_many_refused_by_the_header(side):
    def jpeg_that_claims(width, height):
        Image.new("L", (16, 24)).save(file := Path("a.jpg"))
        sizes = struct.pack(">HH", 24, 16), struct.pack(">HH", height, width)
        file.write_bytes(file.read_bytes().replace(*sizes))
        return file

    assert decode(jpeg_that_claims(16320, 12240), 256).size == (2040, 1530)
    with pytest.raises(UsageError, match=r"a\.jpg .*limit of 500 megapixels"):
        check_images([jpeg_that_claims(side, side)])


def test_a_huge_file_is_refused_unread(photos):
    os.truncate(photos / "001.Class_a/3.png", 4 * 10**9 + 1)  # sparse
    with pytest.raises(UsageError, match=r"3\.png .*limit of 4 GB"):
        read_path(photos)
