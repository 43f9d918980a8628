import json
import os
import shutil
from pathlib import Path

import pytest
from torchvision.datasets import Food101

from openbench.data import food

DISHES = {
    name: [f"{name}/{number}" for number in (1004234, 101, 99)]
    for name in ("churros", "cheesecake", "apple_pie", "cheese_plate")
}


@pytest.fixture
def root(paint):
    root = Path("food-101").absolute()
    for name, stems in DISHES.items():
        for stem in [*stems, f"{name}/5"]:  # the last is a test image
            paint(root / "images" / f"{stem}.jpg", stem)
    (root / "meta").mkdir()
    (root / "meta/train.json").write_text(json.dumps(DISHES))
    (root / "meta/classes.txt").write_text("apple_pie\ncheesecake\ncheese_plate\nchurros\n")
    return root


def test_the_order_and_ids_are_torchvisions(root):
    dataset, theirs = food.read(root.parent), Food101(root.parent)
    assert (dataset.images, dataset.labels.tolist()) == (theirs._image_files, theirs._labels)
    assert dataset.class_names == ["apple pie", "cheese plate", "cheesecake", "churros"]


def test_an_archive_with_a_doubled_folder_is_the_same_data(root, cli):
    shown = cli("data", "show", "food101", "--data", root).stdout
    os.renames((root / "meta").rename("meta"), root / "meta/meta")
    archive = shutil.make_archive("food", "zip", ".", root.name)
    assert cli("data", "show", "food101", "--data", archive).stdout == shown


def test_what_is_missing_is_named_with_its_source(root, cli):
    def refusal():
        message = cli.refusal("data", "show", "food101", "--data", root)
        assert "food-101.tar.gz" in message
        return message

    (root / "images/churros/101.jpg").unlink()
    assert "churros/101.jpg" in refusal()
    for text in ('{"churros": ["chu', "[]", '{"churros": 1}'):
        (root / "meta/train.json").write_text(text)
        assert "is damaged" in refusal()
    (root / "meta/train.json").write_text("{}")
    assert "no images" in refusal()
    (root / "meta/train.json").unlink()
    assert "lacks Food-101's meta/train.json" in refusal()
