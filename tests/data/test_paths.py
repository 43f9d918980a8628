"""Class folders, manifests and .npz files."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from openbench import UsageError
from openbench.data.benchmarks import find_benchmark, load_benchmark


def load(path):
    return load_benchmark(find_benchmark(str(path))).dataset


def manifest(dataset, root):
    rows = zip(dataset.images, dataset.labels, strict=True)
    return "path,label\n" + "".join(
        f"{image.relative_to(root)},{dataset.class_names[label]}\n" for image, label in rows
    )


def test_folders_give_readable_names(photos):
    dataset = load(photos)
    assert dataset.class_names == ["Class a", "Class b", "Class c", "Class d"]
    assert dataset.labels.tolist() == np.repeat(range(4), 8).tolist()


def test_clutter_nesting_links_and_letter_case_change_nothing(photos, capsys):
    clean = load(photos).digest
    first, second, third, _ = sorted(photos.iterdir())
    for name in (".DS_Store", "._0.png", "Thumbs.db", "notes.txt"):
        (first / name).write_text("junk")
    shutil.copytree(first, photos / "__MACOSX")
    shutil.copytree(first, photos / ".thumbnails")
    (photos / "empty").mkdir()
    (first / "3.png").rename(first / "3.PNG")
    (second / "7 é").mkdir()
    (second / "7.png").rename(second / "7 é" / "7.png")
    (second / "loop").symlink_to(photos)
    third.symlink_to(third.rename(photos.parent / "elsewhere"))
    assert load(photos).digest == clean
    assert "notes.txt" in capsys.readouterr().err


def test_the_order_in_which_a_file_system_lists_names_changes_nothing(photos, monkeypatch):
    (photos / "002.Class_b").rename(photos / "002.Grey he\u0301ron")
    first, listed = load(photos), Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda folder: reversed([*listed(folder)]))
    assert (load(photos).images, load(photos).digest) == (first.images, first.digest)
    assert first.class_names[1] == "Grey h\u00e9ron"


def test_whatever_is_left_out_is_named(photos, capsys):
    (photos / "nothing yet").mkdir()
    (photos / "001.Class_a/phone.HEIC").touch()
    shutil.copy(photos / "001.Class_a/0.png", photos / "loose.png")
    assert len(load(photos).images) == 32
    told = capsys.readouterr().err
    assert all(name in told for name in ("nothing yet", "phone.HEIC", "loose.png"))


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_archive_of_folders_is_the_same_data(photos, form):
    archive = shutil.make_archive("packed", form, photos.parent, photos.name)
    assert load(archive).digest == load(photos).digest


def test_wrong_layouts_are_named(make_folders, tmp_path):
    for partition in ("train", "test"):
        make_folders(name=f"split/{partition}")
    (tmp_path / "empty").mkdir()
    shutil.copytree("split/train/001.Class_a", "split/val")
    shutil.copy("split/val/0.png", "split/preview.png")
    (tmp_path / "split/test/001.Class_a/9.png").symlink_to("moved.png")
    with pytest.raises(UsageError, match=r"lead nowhere.*9\.png"):
        load("split/test")
    (tmp_path / "split/test/001.Class_a/9.png").unlink()
    for path, message in [
        ("split", "holds partitions.*split/train"),
        ("split/train/001.Class_a", "fewer than two classes"),
        ("empty", "holds no images"),
        ("missing/folder", "no file or folder"),
        ("split/train/001.Class_a/0.png", "is not a folder"),
    ]:
        with pytest.raises(UsageError, match=message):
            load(path)


def test_a_folder_never_takes_an_official_name(make_folders):
    assert load_benchmark(make_folders(name="cub")).name == "cub-unofficial"
    assert find_benchmark("cub").name == "cub"


def test_a_manifest_is_the_same_data_however_it_is_saved(photos):
    text = manifest(load(photos), photos.parent)
    messy = text.replace("path,label", "My birds\n\nFilename,Class").replace("/", "\\")
    for variant in (text, messy.replace(",", ";").replace("1.png;Class a", "1.png; class  A")):
        Path("list.CSV").write_text(variant)
        assert load("list.CSV").digest == load(photos).digest


def test_a_manifest_names_its_bad_line(photos):
    text = manifest(load(photos), photos.parent)
    for row, message in [("no.png,x", "line 34: there is no"), (text.split("\n")[1], "line 2 too")]:
        Path("list.csv").write_text(text + row)
        with pytest.raises(UsageError, match=message):
            load("list.csv")


def test_npz_labels_may_be_numbers_or_text():
    for labels in ([10, 2, 10], [10.0, 2.0, 10.0], ["b", "a", "b"], [[b"b"], [b"a"], [b"b"]]):
        np.savez("f.npz", features=np.eye(3), labels=labels)
        assert load("f.npz").labels.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": [[0, 1], [np.nan, 0]], "labels": [0, 1]}, "NaN or infinite.*row 1"),
        ({"features": np.eye(2), "labels": [0, 1, 2]}, "as many labels"),
        ({"features": [1, 2], "labels": [0, 1]}, "must be a matrix"),
        ({"features": np.eye(2), "labels": [0, -1]}, "names no class"),
        ({"features": np.eye(2), "labels": np.array([{}, {}])}, "not objects"),
        ({"x": np.eye(2), "labels": [0, 1]}, "no array named features"),
    ],
)
def test_a_bad_npz_is_refused(arrays, message):
    np.savez("f.npz", **arrays)
    with pytest.raises(UsageError, match=message):
        load("f.npz")
