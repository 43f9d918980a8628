from collections import Counter
from copy import deepcopy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

import openbench
from openbench.api import Examples, Items, Strategy
from openbench_plugins.acil.learner.head import Head
from openbench_plugins.acil.learner.incremental import Incremental
from openbench_plugins.acil.learner.sampling import in_batches, oversample
from openbench_plugins.acil.learner.schedules import backbone_share, head_share
from openbench_plugins.acil.learner.stopping import Stopping


def examples(classes, each=10):
    labels = torch.arange(classes).repeat_interleave(each)
    pool = Items.of(torch.eye(8)[labels] + 0.1 * torch.randn(len(labels), 8))
    return Examples(pool, pool.ids, labels)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=80), st.integers(1, 25))
def test_every_class_fills_its_slots_evenly(labels, slots):
    drawn = oversample(torch.tensor(labels), slots).tolist()
    assert Counter(labels[i] for i in drawn) == dict.fromkeys(labels, slots)
    for i, label in enumerate(labels):
        assert abs(drawn.count(i) - slots / labels.count(label)) < 1
    assert len({labels[i] for i in drawn[: len(set(labels))]}) == len(set(labels))


def test_no_batch_is_of_one():
    assert [len(batch) for batch in in_batches(torch.arange(9), 4)] == [4, 4]
    assert [len(batch) for batch in in_batches(torch.arange(10), 4)] == [4, 4, 2]


def test_the_schedules_are_torchs():
    optimisers = [torch.optim.SGD([torch.zeros(1)], 1.0) for _ in range(2)]
    step = torch.optim.lr_scheduler.StepLR(optimisers[0], 5, 0.9)
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimisers[1], 1.0, total_steps=300)
    assert backbone_share(0, 300) == 0
    for epoch in range(299):
        assert head_share(epoch) == pytest.approx(step.get_last_lr()[0])
        assert backbone_share(epoch + 1, 300) == pytest.approx(cycle.get_last_lr()[0])
        for stepper in (*optimisers, step, cycle):
            stepper.step()
    assert backbone_share(90, 300) == 1


@given(st.integers(1, 40))
def test_the_backbones_rate_stays_in_range_for_short_schedules(epochs):
    assert all(0 <= backbone_share(epoch, epochs) <= 1 for epoch in range(epochs))


def test_the_heads_gradients_are_autograds():
    head, features, labels = Head(8, 4, 3), torch.randn(6, 8), torch.tensor([0, 1, 2, 2, 1, 0])
    twin, inputs = deepcopy(head).requires_grad_(), features.clone().requires_grad_()
    cross_entropy(twin(inputs), labels).backward()
    head.backward(torch.randn(6, 8), labels)  # nothing of an earlier step may remain
    assert_close(head.backward(features, labels) @ head.latent.weight, inputs.grad)
    for ours, theirs in zip(head.parameters(), twin.parameters(), strict=True):
        assert_close(ours.grad, theirs.grad)


@pytest.mark.parametrize(("watch", "last"), [("loss", 4), ("accuracy", 3)])
def test_stopping_returns_to_the_most_accurate_epoch(watch, last):
    model = torch.nn.Linear(1, 1).requires_grad_(False)
    stopping = Stopping(model, watch, patience=2)
    for epoch, measures in enumerate([(3, 0.5), (2, 0.8), (1, 0.7), (1, 0.8), (2, 0.6), (0, 0.9)]):
        model.bias.fill_(epoch)
        if stopping.over(*measures):
            break
    stopping.restore()
    assert (epoch, model.bias.item()) == (last, 1)
    assert Stopping(model, watch, 99).over(1, 1.0)


@pytest.mark.parametrize("folds", [2, 5])
def test_each_epoch_holds_out_the_next_fold(folds, monkeypatch):
    known, seen = examples(3), []
    monkeypatch.setattr(Incremental, "_epoch", lambda s, h, o, e: seen.append(set(e.ids.tolist())))
    Incremental(folds=folds, epochs=2 * folds, warmup=99).fit(known, None)
    held = [set(range(30)) - ids for ids in seen]
    assert held[:folds] == held[folds:]
    assert sorted(i for fold in held[:folds] for i in fold) == list(range(30))
    Incremental(epochs=1).fit(known, validation=examples(3))
    assert seen[-1] == set(range(30))


@pytest.mark.parametrize("scales", [(1e-4, 1), (1e3, 1e6)])
def test_features_of_any_scale_train_alike(scales):
    known, logits = examples(3), []
    for scale in scales:
        torch.manual_seed(0)
        pool = Items.of(scale * known.items.features)
        head = Incremental(epochs=5).fit(Examples(pool, known.ids, known.labels), None)
        logits.append(head(pool.features))
    assert_close(*logits, atol=1e-2, rtol=1e-2)
    assert torch.equal(logits[0].argmax(1), known.labels)


def test_a_frozen_head_starts_anew_only_for_new_classes():
    learner = Incremental(lr=0, epochs=1)
    first, same, grown = (learner.fit(examples(n), None).latent.weight.clone() for n in (3, 3, 4))
    assert torch.equal(first, same)
    assert not torch.equal(first, grown)


@pytest.mark.parametrize("setting", ["continuous", "reload"])
def test_tuned_settings_learn_and_carry_over_as_the_paper_says(setting, photos, tiny_resnet):
    seen = {}

    def flat(module):
        return torch.cat([weights.flatten() for weights in module.parameters()])

    class Spy(Strategy):
        def select(self, state, count):
            learner = Incremental(setting, slots=16, epochs=8, warmup=8, backbone_lr=3e-3)
            known, first = state.known, state.known.labels < 2
            tuned = learner.fit(Examples(state.pool, known.ids[first], known.labels[first]), None)
            pretrained, weights = flat(state.pool.pictures.backbone()), flat(tuned.backbone)
            assert not torch.equal(weights, pretrained)
            learner.lr = learner.backbone_lr = 0
            learner.epochs = 1
            grown = learner.fit(known, None)
            kept = setting == "continuous"
            assert torch.equal(flat(grown.backbone), weights if kept else pretrained)
            assert torch.equal(grown.output.weight[:2], tuned.output.weight) == kept
            assert not torch.allclose(state.features(state.pool), state.pool.features)
            seen["checked"] = True
            return state.unlabelled[:count]

    options = {"epochs": 20, "warmup": 20, "backbone_lr": 3e-3, "lr": 0.01, **tiny_resnet}
    (record,) = openbench.run(Spy, photos, setting=setting, batch=24, rounds=2, **options)
    assert seen
    assert record.training == "whole"
    assert record.curves["train_accuracy"][0] > 50  # of four classes
