import shutil

import pytest
import torch
from safetensors.torch import load_file

import openbench
from openbench import UsageError, api
from openbench.api import training


@pytest.fixture
def epochs(monkeypatch):
    """Lists the epochs that are trained, and is interrupted at a None placed in the list."""
    trained, real = [], training.Training._epoch

    def epoch(self, number, *rest):
        if trained[number : number + 1] == [None]:
            raise KeyboardInterrupt
        trained.append(number)
        real(self, number, *rest)

    monkeypatch.setattr(training.Training, "_epoch", epoch)
    return trained


@pytest.mark.parametrize("method", ["sync", "phe"])
def test_an_interrupted_training_resumes_to_the_same_weights(
    photos, quick, home, epochs, monkeypatch, method
):
    quick = quick if method == "sync" else {"epochs": 3, "head_width": 32}

    def run():
        epochs.clear()
        (record,) = openbench.run(method, photos, encoder="pixels", **quick)
        (file,) = home.glob("cache/training/*")
        return record.metrics, {
            name: w.clone() for name, w in load_file(file).items() if name != "seconds"
        }

    metrics, weights = run()
    shutil.rmtree(home)
    monkeypatch.setattr(training, "CHECKPOINT_EVERY_SECONDS", -1)
    epochs[:] = [0, 1, None]
    with pytest.raises(KeyboardInterrupt):
        openbench.run(method, photos, encoder="pixels", **quick)
    assert not list(home.glob("runs/*/*"))
    resumed_metrics, resumed_weights = run()
    assert epochs == [2]
    assert resumed_metrics == metrics
    torch.testing.assert_close(resumed_weights, weights, atol=0, rtol=0)


def test_training_is_shared_until_something_that_it_reads_changes(blobs, quick, epochs):
    openbench.run("sync,sync-al", blobs, sweep={"g": [2, 3]}, **quick)
    assert epochs == [0, 1, 2]
    for change in ({"lr": 0.1}, {"temperature": 1}, {"seeds": 1}, {"known": 2}):
        epochs.clear()
        openbench.run("sync", blobs, **quick, **change)
        assert epochs == [0, 1, 2]


def test_divergence_is_reported(blobs, quick):
    with pytest.raises(UsageError, match="diverged"):
        openbench.run("sync", blobs, lr=1e30, **quick)


def test_every_public_name_resolves():
    for name in (name for names in api._EXPORTS.values() for name in names):
        assert getattr(api, name) is not None
