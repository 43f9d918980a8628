import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from torchvision.datasets import OxfordIIITPet

from openbench import UsageError
from openbench.data import pets
from openbench.data.benchmarks import load_benchmark
from openbench.data.definitions import definition
from openbench.data.images import decode
from openbench.data.locations import whereabouts
from openbench.storage.digests import file_digest

LINES = {  # two sweeps over the classes, and the format that each .jpg really has
    "Abyssinian_100 1 1 1": "JPEG",
    "american_bulldog_100 2 2 1": "JPEG",
    "Egyptian_Mau_14 3 1 6": "PNG",
    "Abyssinian_34 1 1 1": "GIF",
    "american_bulldog_10 2 2 1": "JPEG",
    "Egyptian_Mau_139 3 1 6": "GIF",
}
PARTS = ("images", "annotations")


@pytest.fixture
def root(paint):
    root = Path("oxford-iiit-pet").absolute()
    for line, kind in {**LINES, "Abyssinian_201 1 1 1": "JPEG"}.items():  # the last is for testing
        paint(root / "images" / f"{line.split()[0]}.jpg", line, kind)
    (root / "images/Abyssinian_100.mat").write_bytes(b"MATLAB 5.0 MAT-file")
    paint(root / "annotations/trimaps/Abyssinian_100.png", 0, "PNG")
    (root / "annotations/trainval.txt").write_text("\n".join(LINES) + "\n")
    return root


@pytest.fixture
def archives(root):
    return [Path(shutil.make_archive(f"served/{part}", "gztar", root, part)) for part in PARTS]


def test_the_order_and_ids_are_torchvisions(root):
    dataset, theirs = pets.read(root.parent), OxfordIIITPet(root.parent)
    assert (dataset.images, dataset.labels.tolist()) == (theirs._images, theirs._labels)
    assert dataset.class_names == ["Abyssinian", "american bulldog", "Egyptian Mau"]
    assert {decode(image, 8).mode for image in dataset.images} == {"RGB"}


def test_packed_and_doubled_copies_are_the_same_data(root, archives):
    for archive, part in zip(archives, PARTS, strict=True):
        shutil.unpack_archive(archive, f"doubled/{part}")
    places = [root, Path("doubled"), Path("served"), *archives]
    assert len({load_benchmark(definition("pets"), place).dataset.digest for place in places}) == 1


def test_both_archives_are_downloaded_once(root, archives, home):
    httpd = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="served"))
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    site = f"http://127.0.0.1:{httpd.server_port}"
    parts = [
        {"url": f"{site}/{file.name}", "sha256": file_digest(file), "size": file.stat().st_size}
        for file in archives
    ]
    found = replace(definition("pets"), download=parts)
    try:
        annotations = archives[1].rename("elsewhere")
        with pytest.raises(UsageError, match=r"Could not download \S+annotations\.tar\.gz"):
            load_benchmark(found)
        assert "downloaded on first use" in whereabouts(found)
        annotations.rename(archives[1])
        archives[0].unlink()
        assert load_benchmark(found).dataset.digest == pets.read(root).digest
    finally:
        httpd.shutdown()
        httpd.server_close()
    assert len(load_benchmark(found).dataset.labels) == len(LINES)
    assert whereabouts(found) == str(home / "data/pets/images.tar.gz")


def test_what_is_missing_is_named_with_its_source(root, archives, cli):
    def refusal(data):
        message = cli.refusal("data", "show", "pets", "--data", data)
        assert "robots.ox.ac.uk" in message
        return message

    assert "lacks the pets' annotations/trainval.txt" in refusal(archives[0].rename("one.tar.gz"))
    assert "Abyssinian_100.jpg" in refusal(archives[1])
    for text, problem in {"Abyssinian_100 1 1 1\nAbyssin": "is damaged", "": "no images"}.items():
        (root / "annotations/trainval.txt").write_text(text)
        assert problem in refusal(root)
