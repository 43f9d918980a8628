"""`init` follows the files wherever they go, and the labels follow them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import openbench
from openbench.discover.pool.images import all_photos
from openbench.discover.pool.vectors import vectors
from openbench.discover.project import Project
from openbench.features.store import Store
from openbench_plugins.encoders.pixels import Pixels


def noise(path, seed):
    pixels = np.random.default_rng(seed).integers(0, 255, (20, 20, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(path)


def assert_features_are_the_images(pool, side=16):
    encoder = Pixels(side)
    with Project(pool.folder) as project:
        for photo in all_photos(project):
            expected = encoder.encode(encoder.prepare(Image.open(photo.path), None)[None])[0]
            np.testing.assert_allclose(vectors(project)[photo.id], expected, atol=1e-5)


@pytest.mark.parametrize(("method", "seed"), [("scout", 0), ("k-center", 3)])
def test_sheets_find_the_classes_at_the_benchmarks_label_counts(
    make_folders, make_pool, home, method, seed
):
    classes = make_folders((40, 25, 12, 8, 5, 3, 2, 1, 1, 1, 1, 1))
    options = {"image_size": 2}  # too coarse to find a class with every label
    (record,) = openbench.run(method, classes, encoder="pixels", batch=7, seeds=[seed], **options)
    pool = make_pool(classes, "--method", method, "--seed", seed, "-o", "image_size=2")
    answers = [label for _ in range(record.metrics["rounds"]) for label in pool.answer(7)]
    trace = np.load(next(home.glob("runs/*/*.npz")))
    assert [ord(label) - ord("a") for label in answers] == trace["labels"].tolist()
    found_at = pool.status()["found_at"]
    assert (found_at[10], found_at[11]) == (
        record.metrics["labels_90"],
        record.metrics["labels_100"],
    )
    assert record.metrics["rounds"] > 2


def test_running_it_again_embeds_only_the_new_photos(pool, home):
    assert "32 images to embed, in about 0:00:0" in pool.said
    pool.answer(5)
    labels, originals = pool.labels(), {f: f.read_bytes() for f in pool.images.iterdir()}
    shutil.rmtree(home)
    (pool.images / "later").mkdir()
    noise(pool.images / "later/a.jpg", 1)
    assert "1 images to embed" in pool("init").stderr
    Path("card").mkdir()
    noise("card/0.png", 2)
    assert "1 added" in pool("init", "--images", "card").stderr
    assert "no change" in pool("init").stderr
    assert (pool.status()["images"], pool.labels()) == (34, labels)
    assert all(file.read_bytes() == content for file, content in originals.items())
    assert_features_are_the_images(pool)


def test_an_interrupted_start_resumes(cli, photos, monkeypatch):
    real, stored = Store.extend, []

    def failing(self, batches):
        if len(stored) >= 8:
            raise KeyboardInterrupt
        real(self, done := list(batches))
        stored.extend(key for keys, _ in done for key in keys)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "extend", failing)
        cli("discover", "init", "p", "--images", photos, "--encoder", "pixels", status=1)
    assert "not embedded yet" in cli.refusal("discover", "next", "p")
    assert f"{32 - len(stored)} images to embed" in cli("discover", "init", "p").stderr


def test_labels_follow_a_moved_folder_and_renamed_or_tagged_files(pool):
    pool.add([("0.png", "a"), ("8.png", "b"), ("16.png", "c")])
    old_path = pool.images / "24.png"
    moved = pool.images.rename("moved")
    assert "--images DIR" in pool("next", status=2).stderr
    assert "--images DIR" in pool("init", status=2).stderr
    assert len(pool.labels()) == 3
    (moved / "0.png").rename(moved / "renamed.png")
    (tags := PngImagePlugin.PngInfo()).add_text("Site", "north")
    Image.open(moved / "8.png").copy().save(moved / "8.png", pnginfo=tags)
    said = pool("init", "--images", moved).stderr
    assert "32 found at a new path." in said
    assert "embed" not in said
    pool.add([(old_path, "d")])
    assert pool.labels() == {"renamed.png": "a", "8.png": "b", "16.png": "c", "24.png": "d"}


def test_another_photo_under_an_old_name_does_not_inherit_its_label(pool):
    pool.add([("0.png", "a")])
    (pool.images / "0.png").rename("away.png")
    (pool.images / "1.png").unlink()
    noise(pool.images / "0.png", 1)
    assert "1 added; 2 gone" in pool("init").stderr
    rows = {(row["label"], row["status"]) for row in pool.rows("export") if "/0.png" in row["path"]}
    assert rows == {("a", "missing"), ("", "suggested")}
    assert len(pool.rows("next", "--count", 99)) == pool.status()["unanswered"] == 31
    Path("away.png").rename(pool.images / "back.png")
    pool("init")
    assert pool.labels() == {"back.png": "a"}


def test_copies_of_one_file_keep_their_own_labels_through_a_move(pool):
    for name in "xy":
        (pool.images / name).mkdir()
        shutil.copy(pool.images / "0.png", pool.images / name)
    pool("init")
    pool.add([("x/0.png", "first"), ("y/0.png", "second")])
    pool("init", "--images", pool.images.rename("moved"))
    labelled = {row["label"]: Path(row["path"]).parent.name for row in pool.rows("export")}
    assert (labelled["first"], labelled["second"]) == ("x", "y")


def test_a_copied_project_needs_no_cache(pool, home):
    pool.answer(6)
    before = [pool(command).stdout for command in ("export", "next")]
    pool.folder = pool.folder.rename("elsewhere")
    shutil.rmtree(home)
    assert [pool(command).stdout for command in ("export", "next")] == before


def test_lost_features_and_another_encoder_cost_no_labels(pool):
    pool.answer(6)
    labels = pool.labels()
    next(pool.folder.glob("*.npy")).write_bytes(b"damaged")
    assert pool.labels() == labels
    pool("init")
    assert_features_are_the_images(pool)
    pool("init", "-o", "image_size=4")
    assert_features_are_the_images(pool, 4)
    assert (pool.labels(), len(list(pool.folder.glob("*.npy")))) == (labels, 1)


def test_unreadable_photos_are_listed_and_skipped(pool):
    (pool.images / "cut.png").write_bytes((pool.images / "0.png").read_bytes()[:200])
    (pool.images / "empty.jpg").touch()
    (pool.images / "link.jpg").symlink_to("nowhere")
    noise(pool.images / os.fsdecode(b"caf\xe9.png"), 1)
    assert "Skipped 4 unreadable" in pool("init").stderr
    assert pool("status").stdout.count("Unreadable: ") == 4
    assert [row["status"] for row in pool.rows("export")].count("unreadable") == 4
    assert "is unreadable" in pool.add([("cut.png", "a")], status=2)
    noise(pool.images / "cut.png", 2)
    pool("init")
    assert (pool.status()["images"], len(pool.status()["unreadable"])) == (33, 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("status p", "no project in p"),
        ("label p", "no project in p"),
        ("init p", "--images DIR"),
        ("init p --images empty --encoder pixels", "no readable images"),
        ("init p --images photos --method slc", "not a pool method"),
        ("init p --images photos --method scuot", "Did you mean 'scout'?"),
        ("init p --images photos --encoder pixels -o epoch=1", "Unknown option"),
        ("init p --images photos --encoder pixels -o setting=finetune", "setting"),
        ("init p --images photos --encoder pixels --labels bad.csv", "line 2"),
        ("stream p --images photos", "--known DIR"),
        ("stream p --known photos --method scout", "not a stream method"),
        ("stream p --known photos/001.Class_a --encoder pixels", "fewer than two classes"),
    ],
)
def test_a_mistake_starts_no_project(cli, photos, words, message):
    Path("empty").mkdir()
    Path("bad.csv").write_text("path,label\nabsent.png,a\n")
    assert message in cli.refusal("discover", *words.split())
    assert not Path("p").exists()


def test_a_version_1_project_opens(cli):
    Path("old").mkdir()
    with closing(sqlite3.connect("old/project.sqlite")) as db:
        db.executescript(Path(__file__).with_name("version-1.sql").read_text("utf-8"))
    status = cli.json("discover", "status", "old", "--json")
    assert (status["classes"], status["unsure"]) == ({"red fox": 2, "badger": 1}, 1)
    Path("sheet.csv").write_text("path,label\n4.png,Badger\n")
    cli("discover", "add", "old", "sheet.csv")
    assert "/photos/4.png,badger,,,labelled" in cli("discover", "export", "old").stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 2", "Upgrade"), ("application_id = 1", "not an openbench project")],
)
def test_a_newer_or_foreign_file_is_left_alone(pool, change, message):
    with closing(sqlite3.connect(file := pool.folder / "project.sqlite")) as db:
        db.execute(f"PRAGMA {change}")
    content = file.read_bytes()
    assert message in pool("init", "--images", pool.images, status=2).stderr
    assert file.read_bytes() == content
    file.write_bytes(content[100:])
    assert "Restore a copy" in pool("status", status=2).stderr


def test_status_and_the_page_need_no_torch(pool):
    script = """
import sys
import openbench.discover.pool.background, openbench.discover.web.labelling
from openbench.cli.main import main
for words in ("--help", "status project", "export project", "next project --audit"):
    main(["discover", *words.split()], standalone_mode=False)
assert "torch" not in sys.modules
"""
    assert "Images: 32" in subprocess.check_output([sys.executable, "-c", script], text=True)
