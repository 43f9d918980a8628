import hashlib
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture
def paint():
    """Writes a small image, of a colour that `key` or else the path decides."""

    def paint(path, key=None, kind="JPEG"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        colour = tuple(hashlib.md5(str(path if key is None else key).encode()).digest()[:3])
        Image.new("RGB", (8, 8), colour).save(path, kind)

    return paint
