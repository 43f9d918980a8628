import hashlib
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from torchvision.datasets import CIFAR10, CIFAR100

from openbench import UsageError
from openbench.data import cifar
from openbench.data.definitions import definition, unordered_digest

NAMES = ["apple", "aquarium_fish", "baby"]
LABELS = [2, 0, 1, 1, 0, 2, 0, 1] * 3
LAYOUTS = {
    "cifar10": (CIFAR10, "labels", [f"data_batch_{n}" for n in (1, 2, 3)], "test_batch"),
    "cifar100": (CIFAR100, "fine_labels", ["train"], "test"),
}


@pytest.fixture
def lay_out(monkeypatch):
    """The same images under `official` and `png`. Gives the training pixels in archive order."""

    def lay_out(name):
        kind, key, batches, test = LAYOUTS[name]
        root = Path("official", kind.base_folder)
        root.mkdir(parents=True)
        pixels = np.random.default_rng(0).integers(0, 256, (30, 3, 32, 32), np.uint8)
        labels = np.array([*LABELS, 0, 1, 2, 2, 1, 0])

        def save(file, content):
            (root / file).write_bytes(raw := pickle.dumps(content))
            return [file, hashlib.md5(raw).hexdigest()]

        def batch(file, rows):
            return save(file, {"data": pixels[rows].reshape(-1, 3072), key: labels[rows].tolist()})

        parts = np.split(np.arange(24), len(batches))
        monkeypatch.setattr(kind, "train_list", list(map(batch, batches, parts)))
        monkeypatch.setattr(kind, "test_list", [batch(test, np.arange(24, 30))])
        _, md5 = save(kind.meta["filename"], {kind.meta["key"]: NAMES})
        monkeypatch.setitem(kind.meta, "md5", md5)
        for row, image in enumerate(images := pixels.transpose(0, 2, 3, 1)):
            folder = Path("png", "train" if row < 24 else "test", NAMES[labels[row]])
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / f"{99 - row}.png")
        return images[:24]

    return lay_out


@pytest.mark.parametrize(
    ("name", "read"), [("cifar10", cifar.read_10), ("cifar100", cifar.read_100)]
)
def test_the_archive_keeps_its_order(lay_out, name, read):
    pixels = lay_out(name)
    for folder in (Path("official"), *Path("official").iterdir()):
        dataset = read(folder.absolute())
        assert (dataset.labels.tolist(), dataset.class_names[1]) == (LABELS, "aquarium fish")
        assert np.array_equal(dataset.images, pixels)


def test_files_are_the_same_benchmark_under_another_support(lay_out, cli, leader, monkeypatch):
    lay_out("cifar100")
    content = {"unordered": unordered_digest(cifar.read_100(Path("official")))}
    small = replace(definition("cifar100"), content=content, splits={"first-80": [0, 1]})
    monkeypatch.setattr("openbench.data.benchmarks.definition", lambda name: small)

    def run(data):
        return cli.json("run", leader, "cifar100", "--data", data, "--encoder", "pixels", "--json")

    (official,), (files,) = run(shutil.make_archive("cifar", "gztar", "official")), run("png")
    assert official["benchmark"] == files["benchmark"] == "cifar100"
    assert all(official["setting"][key] != files["setting"][key] for key in ("data", "support"))
    assert "official file order" in cli("data", "show", "cifar100", "--data", "png").stderr
    assert "official file order" not in cli("data", "show", "cifar100", "--data", "official").stderr

    next(Path("png/train/apple").iterdir()).rename("png/train/baby/moved.png")
    assert run("png")[0]["benchmark"] == "cifar100-unofficial"


def test_the_order_of_files_does_not_depend_on_their_names(lay_out):
    lay_out("cifar10")
    before = cifar.read_10(Path("png")).digest
    max(Path("png/train/apple").iterdir()).rename("png/train/apple/0.png")
    assert cifar.read_10(Path("png")).digest == before


def test_the_two_layouts_give_one_pool(lay_out):
    lay_out("cifar100")
    official, files = (cifar.read_long_tailed(Path(folder)) for folder in ("official", "png"))
    assert np.bincount(official.labels).tolist() == [9, 9, 5]
    assert (official.digest, official.class_names) == (files.digest, files.class_names)
    assert official.held_out["test"]().digest == files.held_out["test"]().digest


def test_other_files_are_refused_and_never_unpickled(lay_out, monkeypatch):
    lay_out("cifar10")
    with pytest.raises(UsageError, match="neither cifar-100-python nor train/CLASS"):
        cifar.read_100(Path("official"))
    Path("official/cifar-10-batches-py/data_batch_2").write_bytes(pickle.dumps({}))
    monkeypatch.delattr(pickle, "load")
    with pytest.raises(UsageError, match="not the official ones"):
        cifar.read_10(Path("official"))
