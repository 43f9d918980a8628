import shutil

import numpy as np
import pytest
import torch

import openbench
from openbench import UsageError
from openbench.data.folders import read_folder
from openbench.features import inputs as inputs_module
from openbench.features.embedder import Embedder
from openbench.features.inputs import Embedded
from openbench.storage import files
from openbench_plugins.encoders.pixels import Pixels

VIEWS = [(row, view) for row in range(32) for view in (0, 1)]


class Counting(Pixels):
    encoded, fail_at = 0, None

    def encode(self, pixels):
        if self.fail_at and self.encoded >= self.fail_at:
            raise KeyboardInterrupt
        self.encoded += len(pixels)
        return super().encode(pixels)


def embed(folder, encoder=None):
    """The features of VIEWS, and the number computed besides the one that measures their size."""
    encoder = encoder or Counting()
    inputs = Embedded(read_folder(folder), Embedder("x", encoder, torch.device("cpu")), False)
    inputs.prepare(VIEWS, [])
    return inputs.read(VIEWS), max(encoder.encoded - 1, 0)


def test_an_image_is_embedded_once_wherever_it_lies(photos):
    first, computed = embed(photos)
    again, recomputed = embed(shutil.copytree(photos, photos.with_name("copy")))
    assert (computed, recomputed) == (64, 0)
    assert torch.equal(first, again)
    assert not torch.equal(first[0], first[1])


def test_an_edited_image_or_another_encoder_is_never_stale(photos):
    first, _ = embed(photos)
    image = photos / "001.Class_a" / "0.png"
    image.write_bytes((photos / "002.Class_b" / "0.png").read_bytes() + b"\0")
    edited, computed = embed(photos)
    assert computed == 2
    assert torch.equal(edited[0], first[16])
    assert embed(photos, Counting(image_size=8))[0].shape == (64, 64)


def test_an_image_edited_during_a_run_is_not_cached_as_the_old_one(photos, home):
    whole, _ = embed(photos)
    shutil.rmtree(home)
    image, encoder = photos / "004.Class_d/7.png", Counting()
    original = image.read_bytes()

    def edit_and_encode(pixels):
        shutil.copy(photos / "001.Class_a/0.png", image)
        return Counting.encode(encoder, pixels)

    encoder.encode = edit_and_encode
    with pytest.raises(UsageError, match=r"7\.png was edited"):
        embed(photos, encoder)
    image.write_bytes(original)
    assert torch.equal(embed(photos)[0], whole)


def test_an_interrupted_embedding_resumes(photos, home):
    whole, _ = embed(photos)
    shutil.rmtree(home)
    interrupted = Counting()
    interrupted.fail_at = 30
    with pytest.raises(KeyboardInterrupt):
        embed(photos, interrupted)
    resumed, computed = embed(photos)
    assert 0 < computed <= 64 - 30
    assert torch.equal(resumed, whole)


def test_a_truncated_shard_is_not_trusted(photos, home):
    whole = embed(photos)[0].clone()
    for shard in home.glob("cache/features/*/*"):
        shard.write_bytes(shard.read_bytes()[:-100])
    again, computed = embed(photos)
    assert computed == 64
    assert torch.equal(again, whole)


def test_unreadable_images_are_all_named_before_any_is_embedded(photos):
    for name in ("001.Class_a/3.png", "004.Class_d/7.png"):
        (photos / name).write_text(name)
    encoder = Counting()
    with pytest.raises(UsageError, match=r"2 of the images.*a/3\.png.*d/7\.png"):
        embed(photos, encoder)
    assert encoder.encoded == 0


def test_nan_features_are_refused_and_not_cached(photos, home):
    class Broken(Counting):
        def encode(self, pixels):
            return super().encode(pixels) * torch.nan

    with pytest.raises(UsageError, match=r"NaN or infinite features for .*0\.png"):
        embed(photos, Broken())
    assert not list(home.glob("cache/features/*/*"))


def test_a_short_disk_recomputes_the_stream_and_a_shorter_one_refuses(
    photos, quick, home, monkeypatch, capsys
):
    def run(free):
        shutil.rmtree(home, ignore_errors=True)
        for module in (files, inputs_module):
            monkeypatch.setattr(module, "free_bytes", lambda folder: free)
        return openbench.run("sync", photos, encoder="pixels", **quick)[0].metrics

    assert run(free=30_000) == run(free=10**9)
    assert "24 images will be embedded again" in capsys.readouterr().err
    with pytest.raises(UsageError, match="Too little disk"):
        run(free=10_000)


def test_what_embed_writes_is_a_benchmark(photos, cli, leader):
    cli("embed", photos, "--encoder", "pixels", "--out", "out/f.npz", "-o", "image_size=4")
    saved = np.load("out/f.npz")
    assert saved["features"].shape == (32, 16)
    assert saved["class_names"][saved["labels"][-1]] == "Class d"
    assert saved["paths"][0].endswith("001.Class_a/0.png")
    from_file = openbench.run(leader, "out/f.npz")[0]
    assert (
        from_file.metrics
        == openbench.run(leader, photos, encoder="pixels", image_size=4)[0].metrics
    )
    assert from_file.setting["encoder"] == "precomputed"


def test_embed_takes_an_unlabelled_folder(photos, cli):
    cli("embed", photos / "001.Class_a", "--encoder", "pixels", "--out", "f.npz")
    assert sorted(np.load("f.npz")) == ["features", "paths"]
