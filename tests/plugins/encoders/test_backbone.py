import socket
from pathlib import Path
from random import Random

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from sklearn.datasets import load_sample_image
from torchvision import transforms

import openbench
from openbench import UsageError
from openbench_plugins.encoders import backbone
from openbench_plugins.encoders.backbone import TimmEncoder
from openbench_plugins.encoders.precision import has_onednn

VIT, RESNET = "vit_tiny_patch16_224", "resnet10t"
CPU = torch.device("cpu")


@pytest.mark.parametrize("name", [VIT, RESNET])
@pytest.mark.parametrize(
    ("precision", "least"), [("float32", 0.9999), ("bfloat16", 0.995), ("auto", 0.995)]
)
@torch.no_grad()
def test_features_are_timms_under_the_papers_transform(timm_weights, name, precision, least):
    weights, photo = timm_weights(name), Image.fromarray(load_sample_image("china.jpg"))
    encoder = TimmEncoder(name, weights, image_size=224, precision=precision)
    encoder.load(CPU)
    model = timm.create_model(name, checkpoint_path=weights).eval()
    model.reset_classifier(0)
    crop = transforms.CenterCrop(224)(transforms.Resize(256, Image.Resampling.BICUBIC)(photo))
    normalise = transforms.Normalize(model.pretrained_cfg["mean"], model.pretrained_cfg["std"])
    theirs = model(normalise(transforms.ToTensor()(crop))[None])
    pixels = encoder.prepare(photo, None)
    assert np.abs(pixels.permute(1, 2, 0).numpy() - np.array(crop, int)).max() <= 1
    assert torch.cosine_similarity(encoder.encode(pixels[None]), theirs) > least
    assert (encoder.tail() is not None) == (name == VIT)


@pytest.mark.skipif(not has_onednn(CPU), reason="needs an x86 processor")
def test_integers_can_be_asked_for(timm_weights):
    weights, features = timm_weights("test_vit"), []
    for precision in ("int8", "float32"):
        (encoder := TimmEncoder("test_vit", weights, 32, precision=precision)).load(CPU)
        features.append(encoder.encode(encoder._photos(seed=2)))
    assert torch.cosine_similarity(*features).min() > 0.995


@pytest.mark.parametrize("framing", ["crop", "whole"])
def test_any_shape_gives_seeded_views(timm_weights, framing):
    encoder = TimmEncoder(RESNET, timm_weights(RESNET), image_size=32, framing=framing)
    encoder.load(CPU)
    for size in [(1, 1), (3, 700), (701, 13)]:
        image = Image.effect_noise(size, 60).convert("RGB")
        views = [encoder.prepare(image, Random(seed)) for seed in (1, 1, 2)]
        assert views[0].shape == encoder.prepare(image, None).shape == (3, 32, 32)
        assert torch.equal(views[0], views[1])
    assert not torch.equal(views[0], views[2])


def test_a_precision_that_loses_the_features_is_not_used(timm_weights, monkeypatch):
    monkeypatch.setattr(backbone, "fastest", lambda device, transformer: "bfloat16")
    encoder = TimmEncoder(VIT, timm_weights(VIT), image_size=32)
    assert encoder.load(CPU)["precision"] == "bfloat16"
    monkeypatch.setattr(backbone, "LEAST_COSINE", 1)
    assert encoder.load(CPU)["precision"] == "float32"


def test_the_record_says_what_was_trained(timm_weights, photos, quick):
    def run(name, seed=0, **more):
        options = quick | {"weights": timm_weights(name, seed), "image_size": 32} | more
        return openbench.run("sync", photos, encoder=name, **options)[0]

    tuned = run(VIT)
    assert (tuned.training, tuned.setting["encoder"]) == ("last block", VIT)
    assert run(VIT, features="head").metrics != tuned.metrics
    assert run(VIT, views="fresh").training == "last block"
    assert run(VIT, tune="head").training == run(RESNET).training == "head only"
    assert run(VIT).id == tuned.id  # the same weights, in another file
    assert run(VIT, seed=1).setting != tuned.setting


def test_features_from_cached_tokens_equal_fresh_ones(timm_weights, photos, quick, cli, flags):
    options = {"weights": timm_weights(VIT), "image_size": 32, "precision": "float32"}
    cli("embed", photos, "--encoder", VIT, "--out", "fresh.npz", *flags(options))
    cli("cache", "clear", "features")
    openbench.run("sync", photos, encoder=VIT, **options, **quick)
    cli("embed", photos, "--encoder", VIT, "--out", "derived.npz", *flags(options))
    fresh, derived = (np.load(name)["features"] for name in ("fresh.npz", "derived.npz"))
    np.testing.assert_allclose(derived, fresh, atol=2e-3)


def test_local_weights_need_no_network(timm_weights, photos, cli, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("It looked a host up."))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))
    options = ("-o", f"weights={timm_weights('test_resnet')}", "-o", "image_size=32")
    cli("embed", photos, "--encoder", "test_resnet.r160_in1k", *options, "--out", "f.npz")
    assert len(np.load("f.npz")["features"]) == 32


class Payload:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_wrong_weights_are_refused_and_run_no_code(timm_weights):
    torch.save({"weight": Payload()}, "pickled.pth")
    for weights in (timm_weights(RESNET), Path("pickled.pth"), Path("absent.pth")):
        with pytest.raises(UsageError, match=weights.name):
            TimmEncoder(VIT, weights).load(CPU)
    assert not Path("ran").exists()
    with pytest.raises(UsageError, match="left over"):
        TimmEncoder("resnet18", timm_weights("resnet34")).load(CPU)
