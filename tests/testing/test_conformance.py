from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch

from openbench.api import Detector, Encoder, Oracle, Strategy, StreamMethod, class_means
from openbench.registry.lookup import lookup
from openbench.registry.plugins import registry
from openbench.testing import check
from openbench.testing.conformance import examine


@pytest.mark.parametrize(
    "name", sorted(c.name for c in registry().of_kind(None) if not c.catch_all)
)
def test_every_built_in_passes(name):
    wide = (
        registry().find(None, name).kind == "method"
        and "head_width" in lookup("method", name).options
    )
    check(name, **({"head_width": 32} if wide else {}))


def test_the_built_ins_that_load_models_pass(timm_weights, text_model):
    check("sentence-transformers", model=text_model)
    for model in ("test_resnet", "test_vit"):
        check("timm", model=model, weights=timm_weights(model), image_size=32)


@pytest.mark.parametrize("name", ["odin", "rmd", "ash-p", "ash-b", "ash-s"])
def test_the_variants_on_images_pass(name):
    check(name, variant="images")


def failures(cls):
    return {f.check: f.message for f in examine(cls, {}) if f.state == "failed"}


def distances(self, batch):
    return (batch.features[:, None] - self.means).norm(dim=2).amin(dim=1)


def means(self, known):
    self.means = class_means(known.features, known.labels)


def stale(self, known):
    if not hasattr(self, "means"):
        means(self, known)


def unseeded(self, known):
    means(self, known)
    self.means += np.random.default_rng().uniform(0, 0.1)


def variances(self, known):
    means(self, known)
    self.means[-1] += 0 * known.features[known.labels == known.labels.max()].var(dim=0)


@pytest.mark.filterwarnings("ignore:var()")
@pytest.mark.parametrize(
    ("fit", "score", "failed", "remedy"),
    [
        (means, lambda s, b: distances(s, b)[:, None], "shape", "keepdim"),
        (means, lambda s, b: b.nothing, "shape", "AttributeError"),
        (means, lambda s, b: b.logits.min(dim=1), "shape", ".values"),
        (means, lambda s, b: b.maps.sum((1, 2, 3)), "shape", "reads_images"),
        (means, lambda s, b: (-distances(s, b)).log(), "finiteness", "Clamp"),
        (means, lambda s, b: -distances(s, b), "score direction", "negate"),
        (means, lambda s, b: torch.ones(len(b)), "score direction", "equal"),
        (unseeded, distances, "seeding", "global generator"),
        (means, lambda s, b: distances(s, b).softmax(0), "independence of batch size", "dim=0"),
        (
            means,
            lambda s, b: distances(s, b) + 0 * b.logits.neg_()[:, 0],
            "unchanged inputs",
            "batch.logits",
        ),
        (variances, distances, "one-sample classes", "no variance"),
        (stale, distances, "refitting", "afresh"),
    ],
)
def test_each_fault_of_a_detector_fails_its_own_check(fit, score, failed, remedy):
    found = failures(type("Faulty", (Detector,), {"fit": fit, "score": score}))
    assert list(found) == [failed]
    assert remedy in found[failed]


class Undeclared(Detector):
    k: int = 3
    fit, score = means, distances


class Positions(Strategy):
    def select(self, state, count):
        return torch.arange(count)


class Counting(StreamMethod):
    seen = 0

    def fit(self, support):
        pass

    def assign(self, item):
        self.seen += 1
        return self.seen


class Spreading(Counting):
    def fit(self, support):
        self.seen = 1 // (int(support.labels.bincount().min()) - 1)


class Centring(Encoder):
    def load(self, device):
        return {}

    def prepare(self, image, augment):
        return torch.tensor(np.array(image.resize((2, 2)))).float()

    def encode(self, pixels):
        return (pixels - pixels.mean(dim=0)).flatten(1)


@dataclass
class Contrary(Oracle):
    def _same(self, first, second):
        return self._truth(first) != self._truth(second)


@pytest.mark.parametrize(
    ("cls", "failed"),
    [
        (Undeclared, "declaration"),
        (Detector, "declaration"),
        (Positions, "shape"),
        (Counting, "refitting"),
        (Spreading, "one-sample classes"),
        (Centring, "independence of batch size"),
        (Contrary, "direction"),
    ],
)
def test_faults_of_other_kinds(cls, failed):
    assert list(failures(cls)) == [failed]
    with pytest.raises(AssertionError, match=failed):
        check(cls)


def test_the_command_tells_failures_from_mistakes(cli, leader, home):
    assert "failed" not in cli("check", leader, "-o", "radius=2").stdout
    assert not home.exists()
    Path("leader.py").write_text(
        Path("leader.py").read_text().replace("return nearest", "return 0.5")
    )
    assert "failed  shape" in cli("check", leader, status=1).stdout
    assert "Did you mean 'margin'" in cli.refusal("check", "margn")
    assert "Unknown option" in cli.refusal("check", "margin", "-o", "nothing=1")
    Path("other.py").write_text("class Other: ...")
    assert "no component" in cli.refusal("check", "other.py:Other")
