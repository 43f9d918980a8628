from statistics import fmean, stdev

import numpy as np
import pytest
import torch

import openbench
from openbench.api import Item
from openbench.protocols.oracles import SameClass, WhichClass
from openbench_plugins.sync.active import SynCAL
from openbench_plugins.sync.agreement import neighbour_agreement
from openbench_plugins.sync.alignment import Aligner
from openbench_plugins.sync.baselines import Margin, Uncertainty
from openbench_plugins.sync.method import SynC
from openbench_plugins.sync.thresholds import adaptive_thresholds

# Two known classes on the unit circle. With g = 1 they reach about 6 and 12 degrees.
ANGLES, LABELS = [-5, 0, 5, 80, 90, 100], [0, 0, 0, 1, 1, 1]


def at(degrees):
    radians = torch.tensor(degrees, dtype=torch.float).deg2rad()
    return torch.stack([radians.cos(), radians.sin()], dim=-1)


def stream(method, angles, truth=None, budget=None):
    if truth:
        method.oracle = (WhichClass if method.needs().labels else SameClass)(budget)
        method.oracle.start((LABELS + truth).__getitem__, known_classes=2, seed=0)
    method.start(at(ANGLES), torch.tensor(LABELS), torch.arange(6), seed=0)
    return [method.assign(Item(6 + t, at(angle))) for t, angle in enumerate(angles)]


def test_thresholds_are_equation_5_and_small_classes_borrow():
    rows, features = at([0, 90, 180]), at([*ANGLES, 180])
    cosines = [np.cos(np.radians([spread, 0, spread])) for spread in (5, 10)]
    expected = [fmean(some) - 2 * stdev(some) for some in cosines]
    ours = adaptive_thresholds(rows, features, torch.tensor([*LABELS, 2]), g=2)
    assert ours.tolist() == pytest.approx([*expected, fmean(expected)])
    assert adaptive_thresholds(rows, rows, torch.arange(3), g=2).tolist() == pytest.approx(
        [0.5] * 3
    )


def test_a_founder_shares_its_id_and_takes_the_nearest_known_threshold():
    method = SynC(g=1, align=False, similarity="cosine")
    assert stream(method, [3, 99, 150, 159, 30, 39, 33]) == [0, 1, 2, 2, 3, 4, 3]
    thresholds = method.clusters.thresholds
    assert torch.equal(thresholds[2:], thresholds[[1, 0, 0]])


def test_the_most_similar_cluster_decides_unless_ranking_is_by_excess():
    # Only the looser class 1 accepts 40 degrees, although class 0 is nearer.
    assert stream(SynC(g=60, align=False), [40]) == [2]
    assert stream(SynC(g=60, align=False, ranking="excess"), [40]) == [1]


def test_alignment_comes_first_and_after_every_few_new_clusters(monkeypatch):
    calls = []
    monkeypatch.setattr(Aligner, "align", lambda _, w, m, s, epochs: calls.append((len(w), epochs)))
    stream(SynC(g=1, align_every=2), [130, 130, 160, 190, 220, 250])
    assert calls == [(2, 10), (4, 5), (6, 5)]


def test_the_oracle_places_an_outlier_and_the_buffer_places_its_like_for_free():
    angles, truth = [20, 22, 180, 205, 250, 21], [0, 0, 7, 7, 7, 0]
    method = SynCAL(g=1, align=False)
    assert stream(method, angles, truth, budget=3) == [0, 0, 2, 2, 3, 0]
    assert (method.oracle.queries, method.oracle.comparisons) == (3, 4)
    assert stream(SynCAL(g=1, align=False, buffer=False), angles, truth, 3) == [0, 0, 2, 3, 4, 5]


def test_only_the_top_k_are_shown():
    assert stream(SynCAL(g=1, align=False, top_k=1), [20], [1]) == [2]
    assert stream(SynCAL(g=1, align=False, top_k=2), [20], [1]) == [1]


def test_the_baselines_ask_for_the_class_and_found_only_new_ones_while_they_can():
    options = {"align": False, "similarity": "cosine"}
    method = Uncertainty(confidence=0.9, **options)  # within 26 degrees
    assert stream(method, [20, 40, 180, 230, 190, 300], [0, 1, 7, 7, 7, 7], 3) == [0, 1, 2, 2, 2, 3]
    assert (method.oracle.queries, method.oracle.comparisons) == (3, 0)
    assert stream(Margin(margin=0.05, **options), [40, 44, 46, 200], [1, 1, 7, 7]) == [0, 1, 2, 1]


def test_the_agreement_on_a_worked_case():
    # Five classes vary along one line by 1, 2, 3, 4 and 20, so none is near the last in covariance.
    features = torch.tensor([[s * sign] for s in (1.0, 2, 3, 4, 20) for sign in (1, -1)])
    text = at([0, 10, 50, 100, 105])  # the fourth alone is nearest to the last
    assert neighbour_agreement(text, features, torch.arange(10) // 2) == 80


def test_a_record_has_the_buffers_growth(blobs, quick):
    (record,) = openbench.run("sync-al", blobs, known=4, g=0.5, **quick)
    buffer = record.curves["buffer"]
    assert buffer == sorted(buffer)
    assert 0 < buffer[-1] == record.metrics["buffer"] <= record.metrics["queries"]


def test_a_record_has_the_agreement(blobs, quick, text_model):
    options = quick | {"text_loss": True, "text_encoder": text_model, "agreement": True}
    (record,) = openbench.run("sync", blobs, known=4, **options)
    assert record.metrics["agreement"] == 100  # each known class has just three others


def test_without_a_budget_sync_al_is_sync(blobs, quick):
    plain, active = openbench.run("sync,sync-al", blobs, budget=0, **quick)
    assert plain.metrics | {"buffer": 0} == active.metrics


def test_well_separated_classes_never_share_a_cluster(blobs, quick, home):
    (record,) = openbench.run("sync-al", blobs, **quick | {"head_width": 256})
    assert record.training == "head only"
    assert record.metrics["old"] > 90
    trace = np.load(next(home.glob("runs/*/*.npz")))
    pairs = set(zip(trace["predictions"], trace["labels"], strict=True))
    assert len(pairs) == record.metrics["clusters"] < len(trace["labels"]) / 3


def test_every_row_of_the_ablation_table_is_reachable(photos, quick, text_model, home):
    common = quick | {"text_loss": True, "text_encoder": text_model, "encoder": "pixels"}
    rows = [
        ("sync", {"text_loss": False, "prototype_loss": False, "align": False}),
        ("sync", {"prototype_loss": False, "align": False}),
        ("sync", {"text_loss": False, "align": False}),
        ("sync", {"align": False}),
        ("sync", {}),
        ("sync-al", {"buffer": False}),
        ("sync-al", {}),
    ]
    assert len({openbench.run(name, photos, **common | row)[0].id for name, row in rows}) == 7
    assert len(list(home.glob("cache/training/*"))) == 4  # the last four share one network


@pytest.mark.parametrize("sizes", [(1, 8, 8, 1), (1, 1, 1, 1), (2, 2, 2, 2)])
def test_classes_of_one_image_are_handled(make_folders, quick, sizes):
    (record,) = openbench.run("sync-al", make_folders(sizes), encoder="pixels", known=2, **quick)
    assert record.metrics["all"] >= 50
