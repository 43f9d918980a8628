from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import openbench
from openbench.api import Detector, Examples, Items, Recruiter, Round
from openbench.protocols.pool.recruiting import recruit
from openbench_plugins.acil import baselines
from openbench_plugins.acil.committee import Committee, ScaledCommittee


class Column(Detector):
    def __init__(self, column):
        self.column = column

    def score(self, batch):
        return batch.features[:, self.column]


def state_of(pool, labelled, number=2):
    ids = torch.tensor(labelled)
    unlabelled = pool.ids[~torch.isin(pool.ids, ids)]
    return Round(number, Examples(pool, ids, 0 * ids), unlabelled, False, None)


def test_a_vote_by_hand():
    # Of 3, 2 and 1 points, rmd gives its to items 1, 2, 3 and uncertainty its to 4, 3, 5.
    pool = Items.of(torch.tensor([[99, 9, 8, 7, 0, 1], [99, 0, 1, 8, 9, 7]]).T.float())

    def vote(committee, number):
        committee.detectors = {"rmd ridge=1": Column(0), "uncertainty": Column(1)}
        return committee.select(state_of(pool, [0], number), 3).tolist()

    assert vote(Committee(), 2) == [1, 3, 4]  # 3 points each, in order of id
    assert vote(ScaledCommittee(), 2) == [4, 3, 5]  # weights 0.2 and 1.3: 3.9, 2.8, 1.3
    assert vote(ScaledCommittee(), 9) == [4, 3, 1]  # weights 0.9 and 1.1: 3.3, 3.1, 2.7


@pytest.mark.parametrize(
    ("pretraining", "setting", "members"),
    [
        (None, "frozen", "rmd margin uncertainty"),
        (None, "reload", "rmd klmatching margin uncertainty"),
        (None, "continuous", "rmd klmatching margin uncertainty knn entropy"),
        ("moco", "frozen", "rmd klmatching margin react"),
        ("moco", "reload", "rmd klmatching margin react"),
        ("moco", "continuous", "klmatching uncertainty react knn entropy"),
    ],
)
def test_the_papers_memberships(pretraining, setting, members):
    committee = Committee()
    committee.recruit(Recruiter(pretraining, setting, recruit))
    assert list(committee.detectors) == members.split()


def test_a_committee_of_one_is_that_detector(tail):
    alone, voted = openbench.run("knn,committee", tail, batch=8, k=1, members="knn k=1")
    assert alone.metrics == voted.metrics


def test_a_members_code_is_part_of_the_run(tail):
    def run(sign):
        Path("my.py").write_text(
            "from openbench.api import Detector\nclass Mine(Detector):\n"
            f"    def score(self, batch): return {sign}batch.features[:, 0]\n"
        )
        return openbench.run("committee", tail, members=["my.py:Mine", "rmd"], rounds=2)[0].id

    assert run("+") == run("+") != run("-")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("margn", "Did you mean 'margin'"),
        ("rmd,random", "random is not a detector"),
        ("knn q=1", "Unknown option 'q'"),
        ("rmd,rmd", "listed twice"),
        (",", "names no detector"),
        ("odin variant=images", "needs images"),
    ],
)
def test_bad_members_are_refused(cli, tail, members, message):
    assert message in cli.refusal("run", "committee", tail, "-o", f"members={members}")


@given(st.integers(0, 999), st.integers(2, 60))
def test_k_center_is_the_literal_greedy_order(seed, block):
    features = torch.randn(50, 3, generator=torch.Generator().manual_seed(seed)).double()
    literal = [0, 1]
    while len(literal) < 32:
        literal.append(int(torch.cdist(features, features[literal]).amin(1).argmax()))
    pool, strategy, picked = Items.of(features), baselines.KCenter(), [0, 1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baselines, "BLOCK", block)
        for _ in range(3):
            picked += strategy.select(state_of(pool, picked), 10).tolist()
    assert picked == literal


def test_k_center_ignores_an_offset_and_picks_that_were_not_labelled():
    features, strategy = torch.randint(64, (200, 8)).float(), baselines.KCenter()
    features += torch.rand(200, 8).mul(64).round() / 64
    plain = baselines.KCenter().select(state_of(Items.of(features), [0]), 10)
    state = state_of(Items.of(features + 1e5), [0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baselines, "BLOCK", 4)
        assert all(torch.equal(strategy.select(state, 10), plain) for _ in range(2))


def test_members_recruit_their_own(tail):
    Path("my.py").write_text(
        "from openbench.api import Detector\nclass Mine(Detector):\n"
        "    def recruit(self, recruiter): self.inner = recruiter.detectors('margin')['margin']\n"
        "    def score(self, batch): return self.inner.score(batch)\n"
    )
    alone, voted = openbench.run("margin,committee", tail, batch=8, members="my.py:Mine")
    assert alone.metrics == voted.metrics


def test_k_center_gets_through_duplicates():
    picked = baselines.KCenter().select(state_of(Items.of(torch.ones(9, 2)), [4]), 8)
    assert sorted(picked.tolist()) == [0, 1, 2, 3, 5, 6, 7, 8]
