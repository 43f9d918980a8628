import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from openbench.api import Benchmark, Dataset
from openbench.data import benchmarks, cub
from openbench.data.definitions import definition, listing_digest
from openbench.data.splits import make_split
from openbench.storage.digests import file_digest

# The classes of CUB's training partition that have 29 images; the others have 30.
SHORT = [106, 125, 134, 140, 189, 195]


@pytest.fixture
def layout(make_folders):
    """Eight classes in the official layout. Every fourth image is a test image, and absent."""
    images = make_folders([8] * 8, "data/CUB_200_2011/images", ".jpg")
    classes, files = sorted(images.iterdir()), sorted(images.glob("*/*"))
    lists = {
        "classes.txt": [folder.name for folder in classes],
        "images.txt": [file.relative_to(images) for file in files],
        "image_class_labels.txt": [classes.index(file.parent) + 1 for file in files],
        "train_test_split.txt": [int(i % 4 > 0) for i in range(len(files))],
    }
    for name, values in lists.items():
        (images.parent / name).write_text("".join(f"{i} {v}\n" for i, v in enumerate(values, 1)))
    for file in files[::4]:
        file.unlink()
    return images.parent


def test_the_splits_are_the_papers():
    labels = np.repeat(range(200), [29 if label in SHORT else 30 for label in range(200)])
    official = Benchmark("cub", Dataset(labels, ["bird"] * 200), "", definition("cub").splits)
    ssb, first_half = make_split(official), make_split(official, "first-half")
    assert (len(ssb.support), ssb.support.sum(), len(ssb.query)) == (1498, 4_561_112, 4496)
    assert (len(first_half.support), len(first_half.query)) == (1500, 4494)


@given(st.lists(st.integers(1, 9), min_size=3, max_size=12))
def test_a_paths_split_gives_every_known_class_half_its_images(sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    split = make_split(Benchmark("mine", Dataset(labels, ["c"] * len(sizes)), ""))
    assert sorted([*split.support, *split.query]) == list(range(len(labels)))
    assert len(split.known) == (len(sizes) + 1) // 2
    for label, size in enumerate(sizes):
        assert (labels[split.support] == label).sum() == (size + 1) // 2 * (label in split.known)


def test_a_folder_its_parent_and_its_archive_are_the_same_data(layout):
    archive = shutil.make_archive("cub", "gztar", layout.parent, layout.name)
    places = [layout, layout.parent, layout.parents[1] / archive]
    datasets = [benchmarks.load_benchmark(definition("cub"), place).dataset for place in places]
    assert len({dataset.digest for dataset in datasets}) == 1
    assert np.bincount(datasets[0].labels).tolist() == [6] * 8
    assert datasets[0].class_names[0] == "Class a"


def test_data_is_named_by_its_content(layout, monkeypatch):
    dataset = cub.read(layout)
    checked = dataset.images[-1]
    content = {
        "listing": listing_digest(dataset),
        "md5": {checked.name: file_digest(checked, "md5")},
    }
    whole = replace(definition("cub"), content=content)
    assert benchmarks.load_benchmark(whole, layout).name == "cub"

    checked.write_bytes(dataset.images[0].read_bytes())
    assert benchmarks.load_benchmark(whole, layout).name == "cub-unofficial"

    crops = replace(definition("cub-crops"), content={"digest": cub.read(layout).digest})
    monkeypatch.setattr(benchmarks, "definitions", lambda: [whole, crops])
    assert benchmarks.load_benchmark(whole, layout).name == "cub-crops"


def test_a_run_on_other_data_is_not_recorded_as_cub(layout, cli, quick, flags):
    cli("data", "get", "cub", "--data", layout)
    assert str(layout) in cli("data", "list").stdout
    assert "48 items, 8 classes" in cli("data", "show", "cub").stdout
    (record,) = cli.json("run", "sync", "cub", "--encoder", "pixels", "--json", *flags(quick))
    assert (record["benchmark"], record["options"]["method"]["g"]) == ("cub-unofficial", 2.5)


def test_a_wrong_or_missing_layout_is_refused(layout, photos, cli):
    def refusal(*data):
        return cli.refusal("data", "show", "cub-crops", *data)

    assert "--data PATH" in refusal()
    assert "nothing at nowhere" in refusal("--data", "nowhere")
    assert "lacks images.txt" in refusal("--data", photos)
    assert "Cannot unpack" in refusal("--data", layout / "images.txt")
    (layout / "images" / "002.Class_b" / "1.jpg").unlink()
    assert "002.Class_b/1.jpg" in refusal("--data", layout)
    (layout / "classes.txt").write_text("1 one\n")
    assert "damaged or disagree" in refusal("--data", layout)
