"""After a kill, a full disk or a rival, the same command gives the undisturbed records."""

import errno
import json
import os
import signal
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from openbench.api import training
from openbench.storage import digests
from openbench.storage.digests import file_digest, file_digests

# Each attempt fails at so many files into an area of the home, and takes up from the one before.
MOMENTS = [("tokens", 1), ("tokens", 7), ("training", 2), ("runs", 1), ("runs", 2), ("features", 5)]


@pytest.fixture
def command(photos, quick, flags, timm_weights):
    options = quick | {"weights": timm_weights("test_vit"), "image_size": 32}
    return [
        "run",
        "sync-al,k-center",
        photos,
        "--encoder",
        "test_vit",
        "--device",
        "cpu",
        *flags(options),
    ]


def results(home):
    """All of the records and their traces, but for when and how long they ran."""
    found = {}
    for path in home.glob("runs/*/*.json"):
        trace = {name: array.tobytes() for name, array in np.load(path.with_suffix(".npz")).items()}
        found[path.name] = json.loads(path.read_text()) | {"seconds": 0, "provenance": 0}, trace
    return found


@pytest.fixture
def undisturbed(command, fork, tmp_path):
    assert fork(*command, OPENBENCH_HOME=str(tmp_path / "calm")).wait() == 0
    found = results(tmp_path / "calm")
    assert len(found) == 2
    return found


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    os.fsync = refuse
    refuse(None)


def fail_at(area, count, fault):
    """In the middle of writing a file."""
    training.CHECKPOINT_EVERY_SECONDS = -1
    written, replace = [], Path.replace

    def failing(scratch, target):
        written.extend([target] * (area in target.parts))
        if len(written) == count:
            os.truncate(scratch, scratch.stat().st_size // 2)
            fault()
        return replace(scratch, target)

    Path.replace = failing


@pytest.mark.parametrize(("fault", "status"), [(kill, -signal.SIGKILL), (fill_disk, 2)])
def test_faults_in_every_stage_change_no_record(command, undisturbed, fork, home, fault, status):
    for moment in MOMENTS:
        attempt = fork(*command, prepare=partial(fail_at, *moment, fault))
        assert attempt.wait() == status, attempt.said()
        assert fault is kill or "The disk is full" in attempt.said()
        assert results(home).items() <= undisturbed.items()
    assert fork(*command).wait() == 0
    assert results(home) == undisturbed


def test_two_copies_at_once_do_the_work_once(command, undisturbed, fork, home):
    copies = [fork(*command, "--json") for _ in range(2)]
    assert [copy.wait() for copy in copies] == [0, 0]
    assert results(home) == undisturbed
    first, second = (copy.said().partition("[\n")[2] for copy in copies)
    assert json.loads(f"[{first}") == json.loads(f"[{second}")  # even in their seconds


def test_a_damaged_or_full_index_of_digests_stops_nothing(photos, home, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_NS", -1)
    images, connect = sorted(photos.glob("*/*")), sqlite3.connect
    expected = list(map(file_digest, images))
    assert file_digests(images[:1]) == expected[:1]

    def full(*arguments, **keywords):
        (database := connect(*arguments, **keywords)).execute("PRAGMA max_page_count = 1")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", full)
        assert file_digests(images) == expected
    (home / "cache/digests/files.db").write_text("no database" * 99)
    assert file_digests(images) == file_digests(images) == expected
    monkeypatch.setattr(digests, "file_digest", None)  # it has been built again
    assert file_digests(images) == expected
