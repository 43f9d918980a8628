import shutil
from pathlib import Path

import numpy as np
import pytest
from timm.data import ImageNetInfo
from torchvision.datasets import ImageFolder

from openbench.data import imagenet

WNIDS = list(imagenet.NAMES)


@pytest.fixture
def train(paint):
    """Kaggle's layout, with sorted validation images and one class from outside the hundred."""
    root = Path("imagenet/ILSVRC/Data/CLS-LOC").absolute()
    for wnid in ["n01440764", *WNIDS]:
        for number in (9, 10):
            paint(root / f"train/{wnid}/{wnid}_{number}.JPEG", (wnid, number))
    paint(f"imagenet/val/{WNIDS[0]}/ILSVRC2012_val_00000236.JPEG", 0)
    boxes = Path(f"imagenet/ILSVRC/Annotations/CLS-LOC/train/{WNIDS[0]}")
    boxes.mkdir(parents=True)
    (boxes / f"{WNIDS[0]}_9.xml").touch()
    return root / "train"


def test_the_classes_are_the_papers_draw_under_wordnets_names():
    info, drawn = ImageNetInfo(), np.sort(np.random.RandomState(0).permutation(1000)[:100])
    expected = [
        (info.index_to_label_name(i), info.index_to_description(i).split(",")[0]) for i in drawn
    ]
    assert list(imagenet.NAMES.items()) == expected


def test_the_order_is_torchvisions(train):
    theirs = [(Path(file), label - 1) for file, label in ImageFolder(train).samples if label]
    for folder in (train, train.parent, train.parents[3]):
        dataset = imagenet.read(folder)
        assert list(zip(dataset.images, dataset.labels.tolist(), strict=True)) == theirs
    assert dataset.class_names[:2] == ["goldfish", "indigo bunting"]


def test_classes_may_stay_packed(train):
    unpacked = imagenet.read(train).digest
    for wnid in WNIDS[:3]:
        shutil.make_archive(train / wnid, "tar", train / wnid)
        shutil.rmtree(train / wnid)
    assert imagenet.read(train.parent).digest == unpacked


def test_what_is_missing_is_named_with_its_source(train, cli):
    assert "200 items, 100 classes" in cli("data", "show", "imagenet100", "--data", train).stdout
    shutil.rmtree(train / WNIDS[3])
    message = cli.refusal("data", "show", "imagenet100", "--data", "imagenet")
    assert all(words in message for words in ("n01644373 (tree frog).", "image-net.org"))
    assert "97 more" in cli.refusal("data", "show", "imagenet100", "--data", "imagenet/val")
