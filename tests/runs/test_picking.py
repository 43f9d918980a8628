import shutil

import numpy as np
import pytest

import openbench
from openbench.api import Benchmark
from openbench.data.benchmarks import find_benchmark, load_benchmark
from openbench.data.definitions import definition
from openbench.data.splits import make_split
from openbench.runs.sources import stored_records


@pytest.mark.parametrize(
    ("name", "known", "parent"),
    [
        ("validation", None, None),
        ("first-half-validation", None, "first-half"),
        ("validation", 7, None),
    ],
)
def test_validation_divides_the_support_set_alone(name, known, parent):
    digits = load_benchmark(find_benchmark("digits"))
    split, scored = make_split(digits, name, known), make_split(digits, parent, known)
    labels = digits.dataset.labels
    assert sorted([*split.support, *split.query]) == scored.support.tolist()
    assert set(labels[split.support]) == set(split.known) < set(labels[split.query])
    assert len(split.known) == (len(scored.known) + 1) // 2
    assert split.name == f"{scored.name}-validation"


def test_the_best_value_in_validation_is_the_one_that_runs(leader, blobs, home):
    records = openbench.run([leader, "dp-boa"], blobs, seeds="0-1", pick={"radius": [0.1, 3, 99]})
    assert [r.changed for r in records] == [{}] * 4  # the leader's default radius is 3
    trials = [r for r in stored_records([home / "runs"]) if "validation" in r.setting["split"]]
    assert len(trials) == 6
    assert max(trials, key=lambda r: r.metrics["all"]).options["method"]["radius"] == 3


def test_scored_labels_do_not_move_the_pick(blobs):
    (before,) = openbench.run("slc", blobs, known=4, pick="radius")
    data = dict(np.load(blobs))
    data["features"][data["labels"] >= 4] = data["features"][0]
    np.savez(blobs, **data)
    (after,) = openbench.run("slc", blobs, known=4, pick="radius")
    assert after.options == before.options
    assert after.metrics["all"] < before.metrics["all"]


def test_each_point_of_a_sweep_is_picked_apart(cli, leader, blobs):
    words = ("run", leader, blobs, "--sweep", "known=3,4", "--pick", "radius=0.1,2", "--json")
    assert len(cli.json(*words, "--dry-run")) == 4
    picked = [(r["setting"]["split"], r["changed"]) for r in cli.json(*words)]
    assert picked == [("first-3", {"radius": 2}), ("first-4", {"radius": 2})]


def test_mistakes_are_refused(cli, blobs):
    pick = ("run", "slc", blobs, "--pick")
    assert "Did you mean 'radius'" in cli.refusal(*pick, "radios")
    assert "--pick epochs=A,B" in cli.refusal(*pick, "epochs")
    assert "given and picked" in cli.refusal(*pick, "radius", "-o", "radius=1")
    assert "must be a number" in cli.refusal(*pick, "radius=1,big")
    assert "--known 3" in cli.refusal(*pick, "radius", "--known", 2)
    assert "scored split" in cli.refusal(*pick, "radius", "--split", "validation")
    assert "stream methods" in cli.refusal("run", "knn", blobs, "--pick", "k=1,2")


def test_every_benchmark_and_budget_gets_one_pick(blobs, quick):
    twin = shutil.copy(blobs, "twin.npz")
    sweep = {"budget": [None, 6]}  # 6 is the default in validation, and not in the real run
    records = openbench.run("sync-al", [blobs, twin], sweep=sweep, pick={"g": [2, 3]}, **quick)
    cases = [(record.benchmark, record.setting["budget"]) for record in records]
    assert cases == [("blobs.npz", 9), ("blobs.npz", 6), ("twin.npz", 9), ("twin.npz", 6)]


def test_a_benchmark_may_have_defaults_for_one_method():
    benchmark = Benchmark("any", None, "pixels", options=definition("cifar100").options)
    epochs = [benchmark.defaults(method)["epochs"] for method in ("sync", "phe", "dp-boa")]
    assert epochs == [50, 200, 100]
