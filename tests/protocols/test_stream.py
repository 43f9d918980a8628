from dataclasses import dataclass, fields

import numpy as np
import pytest
import torch

import openbench
from openbench.api import Needs, StreamMethod
from openbench.protocols.oracles import Noisy, SameClass
from openbench.protocols.stream import Stream
from openbench.runs.records import record_path


def trace_of(record):
    path = record_path(vars(record))
    return dict(np.load(path.with_suffix(".npz")))


def test_permuting_the_hidden_labels_changes_no_prediction(blobs, quick, monkeypatch):
    from openbench.protocols import stream

    (first,) = openbench.run("sync", blobs, known=3, **quick)
    rows, make_split = trace_of(first)["rows"], stream.make_split

    def split_then_permute(benchmark, *choice):
        split, labels = make_split(benchmark, *choice), benchmark.dataset.labels
        labels[rows] = np.random.default_rng(0).permutation(labels[rows])
        return split

    monkeypatch.setattr(stream, "make_split", split_then_permute)
    (second,) = openbench.run("sync", blobs, known=3, **quick)
    assert (trace_of(first)["labels"] != trace_of(second)["labels"]).mean() > 0.5
    assert (trace_of(first)["predictions"] == trace_of(second)["predictions"]).all()
    assert second.metrics["all"] < first.metrics["all"]


def test_a_method_sees_known_classes_and_one_item_at_a_time(photos):
    seen = []

    class Spy(StreamMethod):
        def fit(self, support):
            seen.append(support)

        def assign(self, item):
            seen.append(item)
            return 0

    (record,) = openbench.run(Spy, photos, encoder="pixels", known=2)
    support, *items = seen
    assert support.class_names == ["Class a", "Class b"]
    assert support.labels.tolist() == [0] * 4 + [1] * 4
    assert [field.name for field in fields(items[0])] == ["id", "features"]
    assert [item.id for item in items] == list(range(8, 32))
    assert all(i.features.untyped_storage().nbytes() == i.features.nbytes for i in items)
    assert record.training == "frozen"
    with pytest.raises(IndexError):
        support.features(index=torch.tensor([8]))


def test_the_order_follows_the_seed_and_the_split_does_not(blobs, leader):
    shuffled = [trace_of(r)["rows"] for r in openbench.run(leader, blobs, seeds="0-1")]
    in_file = trace_of(openbench.run(leader, blobs, order="file")[0])["rows"]
    assert (shuffled[0] != shuffled[1]).any()
    assert sorted(shuffled[0]) == sorted(shuffled[1]) == in_file.tolist()


def test_known_classes_keep_their_ids_whichever_they_are(blobs, leader):
    metrics = openbench.run(leader, blobs)[0].metrics
    assert (metrics["all"], metrics["known_accuracy"], metrics["clusters"]) == (100, 100, 6)


def test_the_oracle_knows_nothing_of_items_to_come(blobs):
    @dataclass
    class Peek(StreamMethod):
        default_oracle = "same-class"

        def fit(self, support):
            pass

        def assign(self, item):
            return self.oracle.match(item.id, [item.id + 1]) or 0

    with pytest.raises(KeyError):
        openbench.run(Peek, blobs)


def test_a_label_says_nothing_of_the_classes_not_asked_about(blobs):
    answers = []

    class Ask(StreamMethod):
        default_oracle = "which-class"

        def needs(self):
            return Needs(labels=True)

        def fit(self, support):
            pass

        def assign(self, item):
            answers.append(self.oracle.label(item.id))
            return answers[-1]

        def gauges(self):
            return {"answers": len(answers), "all": 0}

    (record,) = openbench.run(Ask, blobs, known=2, budget=200)
    assert list(dict.fromkeys(answer for answer in answers if answer >= 2)) == [2, 3, 4, 5]
    assert record.metrics["all"] == record.metrics["known_accuracy"] == 100
    assert record.curves["answers"] == record.curves["queries"] == list(range(10, 201, 10))
    with pytest.raises(openbench.UsageError, match="--oracle which-class"):
        openbench.run(Ask, blobs, oracle="same-class")


def test_a_method_that_has_nothing_to_train_is_spared_the_views(photos, cli):
    def embedded(method):
        return cli("run", method, photos, "--encoder", "pixels", "--dry-run").output

    assert "32 views" in embedded("scout-stream")  # each image's plain one
    assert "48 views" in embedded("hash")  # and two more of the eight support images


def test_the_curves_score_the_stream_so_far():
    labels, predictions = np.array([0, 0, 1, 1]), np.array([5, 5, 5, 6])
    curves = Stream.curves({"labels": labels, "predictions": predictions, "known": labels == 0})
    assert curves == {
        "items": [1, 2, 3, 4],
        "all": [100, 100, 66.667, 75],
        "old": [100] * 4,
        "new": [None, None, 0, 50],
        "clusters": [1, 1, 1, 2],
        "classes": [1, 1, 2, 2],
    }


def test_the_oracle_counts_and_stops_at_its_budget():
    oracle = SameClass(budget=2)
    oracle.start([5, 6, 7, 6].__getitem__, known_classes=3, seed=0)
    assert oracle.match(3, [0, 1, 2]) == 1
    assert oracle.match(3, [0, 2]) is None
    assert (oracle.queries, oracle.comparisons, oracle.remaining) == (2, 4, 0)
    with pytest.raises(RuntimeError, match="budget is spent"):
        oracle.match(3, [1])
    assert SameClass().allowance(100) == 300


def test_the_noisy_oracle_errs_at_its_rate():
    oracle = Noisy(budget=2000, error_rate=0.25)
    oracle.start(lambda item: 0, known_classes=1, seed=0)
    assert 450 < sum(oracle.match(0, [1]) is None for _ in range(2000)) < 550
