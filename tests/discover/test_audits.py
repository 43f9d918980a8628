"""The estimate of the unseen share."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import binom

from openbench.discover.pool.unseen import estimate_unseen

ROOT = Path(__file__).parents[2]


def test_a_case_worked_by_hand():
    unseen = estimate_unseen([*"aaaaabbc", "d", None], {"a"}, unanswered=0.5)
    assert (unseen.new, unseen.unsure, unseen.share) == (3, 1, 0.1)
    assert binom.cdf(4, 10, unseen.at_most / 0.5) == pytest.approx(0.05)
    assert estimate_unseen("a" * 100, {"a"}, 1).at_most == pytest.approx(1 - 0.05**0.01)


@given(st.lists(st.none() | st.integers(0, 9), min_size=1), st.sets(st.integers(0, 9)))
def test_the_bound_is_above_the_estimate_and_never_zero(sample, known):
    unseen = estimate_unseen(sample, known, 0.9)
    assert 0 <= unseen.share <= unseen.at_most <= 0.9
    assert 0 < unseen.at_most <= estimate_unseen([None, *sample[1:]], known, 0.9).at_most


def test_the_bound_holds_on_plankton_as_often_as_it_says():
    main = runpy.run_path(str(ROOT / "benchmarks/calibration.py"))["main"]
    words = [str(ROOT / "leaderboards/plankton"), "--audits", "40", "--sample", "100"]
    rows = CliRunner().invoke(main, words, catch_exceptions=False).stdout.strip().splitlines()[2:]
    assert np.mean([float(row.split("|")[-2].strip(" %")) for row in rows]) >= 95


def test_an_audit_counts_only_once_it_is_complete(pool):
    pool.add([("0.png", "a"), ("8.png", "b")])
    paths = [row["path"] for row in pool.rows("next", "--audit", "--count", 10)]
    classes = [pool.truth[Path(path).name] for path in paths]
    pool.add(zip(paths[:6], classes[:6], strict=True))
    assert "has 6 of its 10 answers" in pool("status").stdout
    assert pool.answer(99, "--audit") == classes[6:]
    expected = estimate_unseen(classes, {"a", "b"}, 30 / 32)
    assert pool.status()["audit"]["unseen"] == vars(expected)
    assert expected.new
    assert "Rare classes may remain" in pool("status").stdout


def test_audits_in_a_row_add_up_and_new_photos_void_them(pool):
    pool.answer(3, "--audit")
    pool.answer(4, "--audit")
    pool.answer(2)
    assert pool.status()["audit"]["unseen"]["sample"] == 7
    pool.answer(5, "--audit")
    assert pool.status()["audit"]["unseen"]["sample"] == 5
    Image.new("RGB", (9, 9)).save(pool.images / "new.png")
    pool("init")
    assert (pool.status()["audit"], pool.status()["labelled"]) == (None, 14)
