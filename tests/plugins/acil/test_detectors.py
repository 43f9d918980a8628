from functools import cache

import pytest
import torch
from pytorch_ood import detector as ood
from sklearn.metrics import roc_auc_score
from torch.testing import assert_close

import openbench
from openbench.api import Items, Labelled, Round, novelty
from openbench.protocols.pool.recruiting import recruit
from openbench_plugins.acil import METHODS

DETECTORS = [name for name, (target, _) in METHODS.items() if target.startswith("detectors")]
REGIMES = {
    "ordinary": {},
    "one-item classes": {"sizes": (30, 10, 1, 1, 1)},
    "only one-item classes": {"sizes": (1,) * 8, "width": 64},
    "fewer items than dimensions": {"sizes": (6,) * 5, "width": 200},
    "transformer": {"kind": "layer norm", "width": 64},
    "more classes than latent units": {"sizes": (8,) * 20, "width": 64},
}


@pytest.fixture(scope="module")
def scenes(scene):
    return cache(lambda regime: scene(**REGIMES[regime]))


def close(ours, theirs, tolerance=1e-3):
    assert_close(ours, theirs.double(), rtol=tolerance, atol=tolerance)


def maps(features):
    return features[:, :, None, None].clone()


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize("name", DETECTORS)
def test_novel_classes_rank_higher(scenes, name, regime):
    s = scenes(regime)
    assert roc_auc_score(s.novel, s.scores(name)) > 0.7


@pytest.mark.parametrize("name", DETECTORS)
def test_a_class_that_is_never_predicted_does_no_harm(scene, name):
    s = scene()
    s.head.output.weight[4], s.head.output.bias[4] = 0, -200  # its probability underflows to 0
    others = torch.arange(200) // 20 != 4
    assert roc_auc_score(s.novel[others], s.scores(name)[others]) > 0.7


@pytest.mark.parametrize("name", DETECTORS)
def test_one_class_and_blank_features_give_finite_scores(scene, name):
    for s in (scene(sizes=(1,)), scene(sizes=(3, 2))):
        s.queries[0] = 0
        before = s.state.pool.features.clone()
        assert s.scores(name).isfinite().all()
        assert torch.equal(s.state.pool.features, before)


@pytest.mark.parametrize("regime", ["ordinary", "more classes than latent units"])
def test_agreement_with_pytorch_ood(scenes, regime):
    s = scenes(regime)
    head, w, b, x = s.head, s.head.weight, s.head.bias, s.queries
    logits = head.output(head.latent(x))
    close(head(x).double(), logits)
    assert torch.equal(head(s.known).argmax(1), s.labels)  # so templates by class are by prediction

    def flat(values):
        return head(values.flatten(1))

    def fitted(detector):
        return detector.fit_features(s.known, s.labels).predict_features(x)

    klmatching = ood.KLMatching(None).fit_logits(head(s.known), s.labels)
    close(s.scores("klmatching"), klmatching.predict_logits(logits))
    close(s.scores("react"), ood.ReAct(None, flat, threshold=1).predict_feature_maps(maps(x)))
    close(s.scores("dice"), fitted(ood.DICE(None, w, b, 0.7)))
    close(s.scores("she"), fitted(ood.SHE(None, head)))
    close(s.scores("nnguide"), fitted(ood.NNGuide(None, head, k=10)))
    for d in (0, 5):
        close(s.scores(f"vim dimensions={d}"), fitted(ood.ViM(None, d, w, b)), 1e-2)
    dense = (x > 0).float().mean(1) > 0.4  # elsewhere its ASH-b fills zeros that topk happens on
    for name in ("ash-p", "ash-b", "ash-s"):
        theirs = ood.ASH(None, flat, name).predict_feature_maps(maps(x))
        close(s.scores(name)[dense], theirs[dense])
    distances = [
        ood.KNN(None, k, normalize=False)
        .fit_features(head.latent(s.known), s.labels)
        .predict_features(head.latent(x))
        for k in (1, 2, 3)
    ]
    close(s.scores("knn"), sum(distances) / 3, 1e-2)


def test_rmd_agrees_with_pytorch_ood_given_enough_items(scene):
    s = scene(sizes=(80, 60, 40), width=8, spread=1)
    theirs = ood.RMD(None).fit_features(s.known, s.labels).predict_features(s.queries)
    close(s.scores("rmd ridge=1e-9 shrinkage=0"), theirs * 180, 1e-2)  # its scatter is a sum


@pytest.mark.parametrize("regime", REGIMES)
def test_rmd_is_the_literal_formula(scenes, regime, monkeypatch):
    monkeypatch.setattr("openbench_plugins.acil.detectors.rmd.BLOCK", 10)
    s = scenes(regime)
    known, x = s.known.double(), s.queries.double()
    means = torch.stack([known[s.labels == c].mean(0) for c in s.labels.unique()])
    total, within = known.T.cov(correction=0), (known - means[s.labels]).T.cov(correction=0)
    eye, width, freedom = torch.eye(len(total)), len(total), len(known) - len(means)
    squares, trace = (within @ within).trace(), within.trace()
    share = ((squares + trace**2) / (freedom + 1) / (squares - trace**2 / width)).nan_to_num(1)
    ridge = share.clamp(max=1) * (trace / width * eye - within) + 1e-3 * total.trace() / width * eye

    def distance(mean, covariance):
        return ((x - mean) @ (covariance + ridge).inverse() * (x - mean)).sum(1)

    nearest = torch.stack([distance(mean, within) for mean in means]).amin(0)
    literal = nearest - distance(known.mean(0), total)
    assert (s.scores("rmd") - literal).abs().max() < 1e-4 * literal.abs().max()


def test_rmd_holds_with_as_many_items_as_dimensions(scene):
    s = scene(sizes=(21,) * 10, width=200, spread=1)
    assert roc_auc_score(s.novel, s.scores("rmd shrinkage=0")) < 0.8
    assert roc_auc_score(s.novel, s.scores("rmd")) > 0.95


def test_knn_counts_one_neighbour_beside_a_class_of_one(scenes):
    s = scenes("only one-item classes")
    distances = torch.cdist(s.head.latent(s.queries), s.head.latent(s.known)).sort().values
    close(s.scores("knn"), distances[:, 0], 1e-2)
    close(s.scores("knn capped=false"), distances[:, :3].mean(1), 1e-2)


def test_margin_and_the_released_codes_readings_by_hand(scenes):
    s = scenes("ordinary")
    logits = s.head(s.queries)
    p, ranked = logits.softmax(1), logits.sort(descending=True).values
    close(s.scores("margin"), ranked.softmax(1)[:, 1] - ranked.softmax(1)[:, 0])
    close(s.scores("margin gap=logits"), ranked[:, 1] - ranked[:, 0])
    templates = torch.stack([s.head(s.known).softmax(1)[s.labels == c].mean(0) for c in range(5)])
    close(
        s.scores("klmatching template=predicted"), (p * (p / templates[p.argmax(1)]).log()).sum(1)
    )
    close(s.scores("react clip=1000 measure=entropy"), s.scores("entropy"))


def test_odin_on_features_is_pytorch_oods_on_standardised_ones(scenes):
    s = scenes("ordinary")
    spread = s.known.double().std(0, correction=0)

    def model(standard):
        return (standard * spread) @ s.head.weight.double().T + s.head.bias

    theirs = ood.ODIN(model, eps=0.05).predict(s.queries.double() / spread)
    close(1000 * s.scores("odin"), -1000 * (-5 * theirs).log())
    assert len(s.scores("odin").unique()) == len(s.queries)


def test_scores_do_not_depend_on_the_batch(scenes, monkeypatch):
    s, detectors = scenes("ordinary"), list(recruit(",".join(DETECTORS)).values())
    whole = novelty(detectors, s.state)
    monkeypatch.setattr("openbench.api.detector.BATCH", 7)
    close(novelty(detectors, s.state), whole)


def test_only_what_is_read_is_computed(scenes):
    s = scenes("ordinary")
    state = Round(2, s.state.known, s.state.unlabelled, False, lambda: 1 / 0)
    close(novelty(list(recruit("rmd").values()), state)[0], s.scores("rmd"))
    with pytest.raises(RuntimeError, match="features only"):
        _ = Items.of(s.known).pictures


def test_image_variants_against_pytorch_ood_and_autograd(photos, tiny_resnet):
    checked = []

    class Spy(openbench.api.Strategy):
        reads_images = True

        def select(self, state, count):
            backbone, head = state.backbone, state.classifier
            x = backbone.inputs(state.pool.pictures.pixels(state.unlabelled.tolist()))
            close(backbone(x).double(), state.pool.features[state.unlabelled], 1e-2)

            def ours(name):
                detector = recruit(name, variant="images").popitem()[1]
                return novelty([detector], state)[0], detector

            for name in ("ash-p", "ash-s"):
                theirs = ood.ASH(backbone.maps, lambda m: head(backbone.pool(m)), name).predict(x)
                close(ours(name)[0], theirs)
            theirs = ood.ODIN(lambda x: head(backbone(x)), eps=0.05, temperature=2).predict(x)
            close(ours("odin temperature=2")[0], -(-theirs * len(head.bias)).log(), 1e-2)

            scores, rmd = ours("rmd")
            known = Labelled(state)
            means = openbench.api.class_means(known.features, known.labels)
            apart = backbone(x.requires_grad_())[:, None] - means
            (apart @ rmd.precision * apart).sum(2).amin(1).sum().backward()
            moved = Items.of(backbone(x - 0.002 * x.grad.sign()).detach())
            rmd.variant = "features"
            close(scores, novelty([rmd], state, moved)[0, len(x) :], 2e-2)
            assert not torch.allclose(scores, novelty([rmd], state)[0], rtol=2e-2)
            checked.append(True)
            return state.unlabelled[:count]

    openbench.run(Spy, photos, batch=12, rounds=2, **tiny_resnet)
    assert checked
