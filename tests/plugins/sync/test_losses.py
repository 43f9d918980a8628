"""Against the paper's formulas, written out term by term."""

from math import exp, log
from statistics import fmean

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize

from openbench_plugins.sync.losses import SynCLoss

ALPHA = 0.07


def equation_1(z, y):
    terms = []
    for i in range(len(z)):
        others = [n for n in range(len(z)) if n != i]
        total = sum(exp(z[i] @ z[n] / ALPHA) for n in others)
        terms.append(fmean(-log(exp(z[i] @ z[q] / ALPHA) / total) for q in others if y[q] == y[i]))
    return fmean(terms)


def equation_2(z, y, t):
    terms = []
    for i in range(len(z)):
        total = sum(exp(z[i] @ t[y[n]] / ALPHA) for n in range(len(z)) if n != i)
        terms.append(-log(exp(z[i] @ t[y[i]] / ALPHA) / total))
    return fmean(terms)


@given(st.lists(st.integers(0, 2), min_size=2, max_size=5), st.integers(0, 99))
def test_each_loss_is_its_equation(labels, seed):
    torch.manual_seed(seed)
    z, text, prototypes = (normalize(torch.randn(n, 6).double()) for n in (2 * len(labels), 3, 3))

    def ours(images=False, text=None, prototypes_from=None, joint=False):
        loss = SynCLoss(
            (3, 6),
            images=images,
            text=text,
            prototypes_from=prototypes_from,
            joint=joint,
            temperature=ALPHA,
        ).double()
        # An epoch in which each class's two views straddle its prototype.
        loss.start_epoch(4)
        loss(torch.cat([prototypes + 1, prototypes - 1]), torch.arange(3))
        loss.start_epoch(5)
        return pytest.approx(loss(z, torch.tensor(labels)).item(), abs=1e-9)

    y = labels * 2
    terms = equation_1(z, y), equation_2(z, y, text), equation_2(z, y, prototypes)
    assert terms == (ours(images=True), ours(text=text), ours(prototypes_from=0))
    assert sum(terms) == ours(True, text, 5)
    assert sum(terms[:2]) == ours(True, text, 6)
    together = torch.cat([z, text[labels], prototypes[labels]])
    assert equation_1(together, labels * 4) == ours(True, text, 0, joint=True)
