"""The losses against their formulas, written out term by term, and the rules on worked cases."""

from copy import deepcopy
from math import exp, log, tanh
from statistics import fmean

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import cross_entropy, normalize

import openbench
from openbench.api import Item, Network, supervised_contrastive
from openbench_plugins.hashing import prototypes
from openbench_plugins.hashing.embedding import Contrast, code_head
from openbench_plugins.hashing.mldg import MetaContrast
from openbench_plugins.hashing.phe import PHE
from openbench_plugins.hashing.ranks import WTA, RankStat
from openbench_plugins.hashing.smile import SMILE, SignAndMagnitude

METHODS = ["hash", "smile", "mldg", "phe", "rankstat", "wta", "slc", "dp-boa"]


def test_the_head_has_the_published_layers():
    kinds = [type(layer).__name__ for layer in code_head(8, 16, 12)]
    assert kinds == ["Linear", "GELU", "Linear", "GELU", "Linear", "BatchNorm1d", "GELU", "Linear"]
    assert code_head(8, 16, 12)[-1].bias is None


@given(seed=st.integers(0, 10**6))
def test_smiles_loss_is_its_formula_even_at_zero(seed):
    torch.manual_seed(seed)
    outputs, labels = torch.randn(8, 6), torch.tensor([0, 1, 1, 2])
    outputs[0, 3] = 0
    rows = [
        [tanh(a) * (v / tanh(v) if v else 1) for a, v in zip(row[:3], row[3:], strict=True)]
        for row in outputs.tolist()
    ]
    expected = supervised_contrastive(normalize(torch.tensor(rows)), labels.repeat(2), 0.07)
    expected += 3 * fmean(1 - abs(tanh(a)) for a in outputs[:, :3].flatten().tolist())
    value = SignAndMagnitude(0.07)(outputs.requires_grad_(), labels)
    value.backward()
    assert value.item() == pytest.approx(expected.item(), rel=1e-4)
    assert outputs.grad.isfinite().all()


def test_codes():
    assert SMILE(code_length=2).code(torch.tensor([0.1, -3, -1, 1])) == (True, False)
    assert RankStat(largest=2).code(torch.tensor([5.0, -9, 7, 1])) == {0, 2}
    assert WTA(groups=2).code(torch.tensor([1.0, 3, 2, -1, -5, -4])) == (1, 0)


def test_mldg_adds_the_gradient_after_a_trial_step(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(torch, "randperm", torch.arange)
    network, inputs = Network(None, nn.Linear(5, 3)), torch.randn(16, 5)
    labels, first = torch.arange(8) // 2, torch.arange(16) % 8 < 4
    before, after = deepcopy(network), deepcopy(network)
    Contrast(0.5)(before(inputs[first]), labels[:4]).backward()
    for weight, start in zip(after.parameters(), before.parameters(), strict=True):
        weight.data -= 0.3 * start.grad
    Contrast(0.5)(after(inputs[~first]), labels[4:]).backward()
    MetaContrast(0.5, alpha=0.3, beta=2).backward(network, inputs, labels)
    expected = before.head.weight.grad + 2 * after.head.weight.grad
    torch.testing.assert_close(network.head.weight.grad, expected)


def test_phes_loss_is_its_formula(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(prototypes, "MASKED", 0)
    hasher = code_head(5, 8, 6)  # in training mode, so each call normalises its own batch
    joint = prototypes.Hasher(hasher, bfloat16=False)
    loss = prototypes.PrototypeLoss((3, 2, 5), joint, distance=3).requires_grad_(False)
    features, labels = torch.rand(4, 5), [0, 2, 1, 2]

    def similarity(f, p):
        apart = float((f / f.norm() - p / p.norm()).norm())
        return log((apart + 1) / (apart + 1e-4))

    def logit(f, c):
        weighted = ((1 if k == c else -0.5, own) for k, own in enumerate(loss.prototypes))
        return sum(weight * similarity(f, p) for weight, own in weighted for p in own)

    by_prototypes = fmean(
        log(sum(exp(logit(f, c)) for c in range(3))) - logit(f, label)
        for f, label in zip(features, labels, strict=True)
    )
    centres = hasher(loss.prototypes.mean(dim=1))
    a = (3 * centres).tanh()
    apart = fmean(
        sum(max(0, 3 - (0.95 * 6 - a[k] @ a[j]) / 2) for j in range(3) if j != k) for k in range(3)
    )
    cosines = torch.cosine_similarity(hasher(features)[:, None], centres, dim=2)
    expected = by_prototypes + 0.1 * (apart + (1 - a.abs()).mean())
    expected += 3 * cross_entropy(cosines, torch.tensor(labels))
    assert loss(features, torch.tensor(labels)).item() == pytest.approx(expected.item(), rel=1e-4)


def test_twice_the_known_classes_give_the_published_separations():
    known = {"cub": 100, "cars": 98, "cifar100": 80, "food101": 51, "imagenet100": 50, "pets": 19}
    assert [prototypes.separation(12, 2 * count) for count in known.values()] == [3] * 5 + [4]
    assert prototypes.separation(12, 4) == 0


def test_phe_joins_the_earliest_centre_within_its_radius():
    method = PHE()
    method.start(torch.tensor([[1.0, -1, -1, -1], [-1, 1, -1, -1]]), radius=1)
    codes = [[1, -1, -1, -1], [-2, 3, -1, 1], [1, 1, -1, -1], [1, 1, 1, 1], [-1, 1, 1, 1]]
    assert [method.assign(Item(0, torch.tensor(code))) for code in codes] == [0, 1, 0, 2, 2]


@pytest.mark.parametrize("method", ["hash", "smile", "mldg", "phe", "slc"])
def test_known_classes_are_learned_and_keep_their_ids(method, blobs):
    options = {"epochs": 150, "head_width": 32, "known": 4}
    assert openbench.run(method, blobs, **options)[0].metrics["known_accuracy"] > 70  # chance: 25


@pytest.mark.parametrize("sizes", [(1, 8, 8, 1), (1, 1, 1, 1)])
def test_classes_of_one_image_are_handled(make_folders, sizes):
    options = {"encoder": "pixels", "known": 2, "epochs": 2, "head_width": 8}
    records = openbench.run(METHODS, make_folders(sizes), **options)
    assert min(record.metrics["all"] for record in records) >= 25


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_all_tune_the_last_block_and_slc_shares_hashs(photos, timm_weights, home, precision):
    encoder = {"encoder": "test_vit", "weights": timm_weights("test_vit"), "image_size": 32}
    records = openbench.run(METHODS, photos, epochs=2, head_width=8, precision=precision, **encoder)
    assert {record.training for record in records} == {"last block"}
    assert len(list(home.glob("cache/training/*"))) == len(METHODS) - 1


def test_phes_known_classes_reach_their_centres_on_unit_features(tmp_path):
    torch.manual_seed(0)
    labels = torch.arange(400) // 20
    features = normalize(torch.randn(20, 128)[labels] + 0.3 * torch.randn(400, 128))
    np.savez(tmp_path / "unit.npz", features=features, labels=labels)
    (record,) = openbench.run("phe", tmp_path / "unit.npz", head_width=512)
    assert record.metrics["known_accuracy"] > 90
