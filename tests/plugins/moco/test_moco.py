import shlex
from pathlib import Path

import pytest
import timm
import torch
from safetensors.torch import load_file

from openbench_plugins.moco import pretrainer, views
from openbench_plugins.moco.contrast import Contrast

SMALL = {"model": "test_resnet", "image_size": 32, "batch_size": 16, "key_momentum": 0.9}


def test_it_learns_to_tell_images_apart():
    torch.manual_seed(0)
    images = torch.randn(256, 3, 2, 2).repeat_interleave(16, 2).repeat_interleave(16, 3)
    model = Contrast(timm.create_model("test_resnet", num_classes=0), 128, 0.2, 0.9)
    optimiser, losses = torch.optim.SGD(model.query.parameters(), 0.05, 0.9), []
    for batch in images.split(32) * 8:
        losses.append(model(*(batch + 0.1 * torch.randn_like(batch) for _ in range(2))))
        optimiser.zero_grad()
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < 3  # chance among 129 keys is 4.9


def test_a_run_can_use_the_weights(cli, flags, photos):
    options = flags(SMALL | {"epochs": 1})
    said = cli("pretrain", "moco", photos, "--out", "my moco.safetensors", *options).stdout
    usage = shlex.split(said.splitlines()[-1])
    run = ("run", "committee", photos, *usage, "--batch", 8, "--rounds", 2, "--json")
    (default,) = cli.json(*run)
    (named,) = cli.json(*run, "-o", "members=rmd,klmatching,margin,react")
    assert default["setting"]["pretraining"] == "moco"
    assert default["digests"]["members"] == named["digests"]["members"]


def test_a_resumed_training_equals_an_unbroken_one(cli, flags, photos, monkeypatch):
    def train(out):
        cli("pretrain", "moco", photos, "--out", out, *flags(SMALL | {"epochs": 3, "queue": 20}))
        return load_file(out)

    unbroken, epoch, ran = train("a.safetensors"), pretrainer.MoCo._epoch, []
    cli("cache", "clear", "training")

    def killed_once(self, number, *rest):
        ran.append(number)
        return 1 / 0 if ran == [0, 1] else epoch(self, number, *rest)

    monkeypatch.setattr(pretrainer.MoCo, "_epoch", killed_once)
    monkeypatch.setattr(pretrainer, "CHECKPOINT_EVERY_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        train("b.safetensors")
    resumed = train("b.safetensors")
    assert ran == [0, 1, 1, 2]
    assert all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)


def test_worker_processes_make_the_same_views(cli, flags, photos, monkeypatch):
    options = flags(SMALL | {"epochs": 1})
    cli("pretrain", "moco", photos, "--out", "a.safetensors", *options)
    cli("cache", "clear", "training")
    monkeypatch.setattr(views, "workers", lambda device: 1)
    cli("pretrain", "moco", photos, "--out", "b.safetensors", *options)
    torch.testing.assert_close(load_file("a.safetensors"), load_file("b.safetensors"))


def test_mistakes_are_refused(cli, photos, blobs):
    Path("old.safetensors").write_text("weeks of work")
    assert "exists" in cli.refusal("pretrain", "moco", photos, "--out", "old.safetensors")
    out = ("--out", "new.safetensors")
    assert "needs images" in cli.refusal("pretrain", "moco", blobs, *out)
    assert "'resnet50'" in cli.refusal("pretrain", "moco", photos, *out, "-o", "model=resnet5o")
