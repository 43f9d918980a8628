import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from openbench import UsageError
from openbench.data import digits, inaturalist, oltr
from openbench.data.long_tails import exponential_tail, places_in_class

PLACES = {
    "train": ["train/airfield/01.jpg 0", "train/airfield/02.jpg 0", "train/arena-hockey/01.jpg 1"],
    "val": ["train/airfield/03.jpg 0"],
    "test": ["val/airfield/Places365_val_1.jpg 0", "val/arena-hockey/Places365_val_2.jpg 1"],
    "open": ["barn/9.jpg -1"],
}
ARCHIVES = {
    "train/airfield": "data_256/a/airfield",
    "train/arena-hockey": "data_256/a/arena/hockey",
    "val/airfield": "val_256",
    "val/arena-hockey": "val_256",
}


def lay_out(paint, prefix, lists, images, moved):
    Path("data", prefix).mkdir(parents=True)
    for part, lines in lists.items():
        Path("data", prefix, f"{prefix}_{part}.txt").write_text("\n".join(lines) + "\n")
        for line in lines:
            folder, name = line.split()[0].rsplit("/", 1)
            root = f"{prefix}/{prefix}_open" if part == "open" else images
            paint(Path("data", root, moved.get(folder, folder), name))
    return Path("data").absolute()


@pytest.fixture
def places(paint):
    return lay_out(paint, "Places_LT", PLACES, "places365_standard", {})


@given(st.lists(st.integers(0, 5), min_size=1))
def test_places_in_class(labels):
    literal = [labels[:row].count(label) for row, label in enumerate(labels)]
    assert places_in_class(np.array(labels)).tolist() == literal


def test_the_long_tails_have_their_usual_sizes():
    sizes = np.bincount((labels := np.arange(50_000) % 100)[exponential_tail(labels, 500, 100)])
    assert (sizes[0], sizes[-1], sizes.sum()) == (500, 5, 10_847)
    pool = digits.read_long_tailed()
    test = pool.held_out["test"]()
    assert (len(pool.labels), np.bincount(test.labels).tolist()) == (417, [20] * 10)
    assert not set(pool.keys) & set(test.keys)


@pytest.mark.parametrize(("images", "moved"), [("places365_standard", {}), ("", ARCHIVES)])
def test_places_in_both_official_layouts(cli, paint, images, moved):
    data = lay_out(paint, "Places_LT", PLACES, images, moved)
    pool = oltr.read_places(data)
    assert (pool.labels.tolist(), pool.class_names) == ([0, 0, 1], ["airfield", "arena-hockey"])
    sizes = {name: len(read().images) for name, read in pool.held_out.items()}
    assert sizes == {"validation": 1, "test": 2, "open": 1}
    run = ("run", "committee-t", "places365-lt", "--data", data, "--encoder", "pixels", "--json")
    (record,) = cli.json(*run)
    assert record["benchmark"] == "places365-lt-unofficial"
    assert (record["setting"]["batch"], record["setting"]["rounds"]) == (1500, 15)
    assert record["metrics"]["test_accuracy"] is not None


@pytest.mark.parametrize("moved", [{}, {"val/n01": "val", "val/n02": "val"}])
def test_imagenet_with_sorted_or_flat_validation_images(paint, moved):
    lists = {
        "train": ["train/n01/n01_1.JPEG 0", "train/n02/n02_1.JPEG 1"],
        "test": ["val/n02/ILSVRC2012_val_1.JPEG 1", "val/n01/ILSVRC2012_val_2.JPEG 0"],
    }
    pool = oltr.read_imagenet(lay_out(paint, "ImageNet_LT", lists, "ILSVRC/Data/CLS-LOC", moved))
    assert pool.held_out["test"]().labels.tolist() == [1, 0]


def test_what_is_missing_is_named_with_its_source(cli, places):
    def refusal(*flags):
        return cli.refusal("run", "rmd", "places365-lt", "--encoder", "pixels", *flags)

    assert "places2.csail.mit.edu" in refusal()
    (places / "Places_LT/Places_LT_test.txt").unlink()
    assert all(w in refusal("--data", places) for w in ("Places_LT_test.txt", "OLTR", "test_set"))
    cli(
        "run", "rmd", "places365-lt", "--encoder", "pixels", "--data", places, "-o", "test_set=none"
    )
    (places / "places365_standard/train/airfield/02.jpg").unlink()
    assert all(w in refusal("--data", places) for w in ("1 of the 3", "airfield/02.jpg", "mit.edu"))


def test_a_list_as_people_save_it(places):
    clean, file = oltr.read_places(places).digest, places / "Places_LT/Places_LT_train.txt"
    lines = [line.replace("/", "\\").replace(" ", "\t") for line in PLACES["train"]]
    file.unlink()
    text = "\r\n".join(["My list", "path\tlabel", "", *lines, "\t"])
    (places / "places_lt_train.txt.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert oltr.read_places(places).digest == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train/airfield/03.jpg", "line 4: expected"),
        ("train/airfield/01.jpg 1", "listed twice"),
        ("train/airfield/03.jpg 3", "no image with the label 2"),
    ],
)
def test_a_damaged_list_is_refused(places, line, message):
    (places / "Places_LT/Places_LT_train.txt").write_text("\n".join([*PLACES["train"], line]))
    with pytest.raises(UsageError, match=message):
        oltr.read_places(places)


def test_plantae_is_divided_by_file_name(paint):
    for species, count in {"Plantae/900": 8, "Plantae/1000": 10, "Aves/7": 2, "Fungi/3": 1}.items():
        for number in range(count):
            paint(Path("train_val2018", species, f"{number}.jpg"))
    for folder in (".", "train_val2018", "train_val2018/Plantae"):
        pool = inaturalist.read_plantae(Path(folder).absolute())
        assert pool.class_names == ["1000", "900"]
        assert "".join(image.stem for image in pool.images) == "01289012"
    assert "".join(image.stem for image in pool.held_out["test"]().images) == "3456734567"
    assert len(pool.held_out["open"]().images) == 3
    with pytest.raises(UsageError, match=r"train_val2018\.tar\.gz"):
        inaturalist.read_plantae(Path("train_val2018/Aves"))
