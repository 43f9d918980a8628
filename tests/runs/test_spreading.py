"""Grids that fail, are killed, or run in other processes."""

import json
import os
import signal
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from distributed.cli import dask_scheduler, dask_worker
from hypothesis import given
from hypothesis import strategies as st
from loky import cpu_count
from safetensors import safe_open

import openbench
from openbench.api import load_tensors
from openbench.runs.parallel.processes import device_of
from openbench.runs.request import Spread

# It notes each start, and then obeys any file that is named after its seed.
OBEDIENT = """
        with open("starts", "a") as file:
            print(support.seed, os.getpid(), file=file)
        while Path(f"wait{support.seed}").exists():
            time.sleep(0.05)
        if Path(f"die{support.seed}").exists():
            os._exit(9)
        if Path(f"raise{support.seed}").exists():
            1 / 0
"""


MOODY = """
import os
from openbench_plugins.encoders.pixels import Pixels

class Moody(Pixels):
    def load(self, device):
        return {"precision": os.environ["OPENBENCH_HOME"]}
"""


@pytest.fixture
def obedient(leader):
    source = Path("leader.py").read_text().replace('\n        print("fitting")\n', OBEDIENT)
    Path("leader.py").write_text("import os, time\nfrom pathlib import Path" + source)
    Path("starts").touch()
    return leader


def starts():
    return [tuple(map(int, line.split())) for line in Path("starts").read_text().splitlines()]


def seeds_started():
    return sorted(seed for seed, _ in starts())


def traces(home):
    files = home.glob("runs/*/*.npz")
    return {path.name: {k: v.tobytes() for k, v in np.load(path).items()} for path in files}


def test_a_failing_run_costs_no_other_and_is_the_only_one_repeated(obedient, blobs, capsys):
    Path("raise1").touch()
    with pytest.raises(ZeroDivisionError):
        openbench.run(obedient, blobs, seeds="0-2")
    assert "1 of 3 runs failed" in capsys.readouterr().err
    Path("raise1").unlink()
    assert [record.seed for record in openbench.run(obedient, blobs, seeds="0-2")] == [0, 1, 2]
    assert seeds_started() == [0, 1, 1, 2]


def test_a_run_that_exits_is_a_failure_and_every_error_is_shown(obedient, blobs, capsys):
    source = Path("leader.py").read_text().replace("1 / 0", "raise SystemExit(support.seed)")
    Path("leader.py").write_text(source)
    for seed in (0, 1):
        Path(f"raise{seed}").touch()
    with pytest.raises(RuntimeError, match=r"sys.exit\(0\)"):
        openbench.run(obedient, blobs, seeds="0-2")
    assert "RuntimeError: The run called sys.exit(1).\n\n2 of 3" in capsys.readouterr().err


def test_files_of_one_name_are_two_methods(leader, blobs):
    Path("other").mkdir()
    Path("other/leader.py").write_text(Path("leader.py").read_text().replace("distance <", "0 <"))
    records = openbench.run([leader, f"other/{leader}"], blobs)
    assert [record.metrics["clusters"] for record in records] == [6, 3]


def test_a_file_never_gets_the_helper_of_another_folder(leader, blobs):
    source = "from reach import REACH" + Path("leader.py").read_text().replace("3.0", "REACH")
    for folder, reach in (("near", 3), ("far", 1000)):
        Path(folder).mkdir()
        Path(folder, "leader.py").write_text(source)
        Path(folder, "reach.py").write_text(f"REACH = {reach}")
    methods = [f"near/{leader}", f"far/{leader}"]
    assert [openbench.run(method, blobs)[0].metrics["clusters"] for method in methods] == [6, 3]
    with pytest.raises(openbench.UsageError, match="both have a module reach"):
        openbench.run(methods, blobs)


def test_a_second_file_leaves_the_first_its_base_class(leader, blobs):
    Path("heir.py").write_text("from leader import Leader\nclass Heir(Leader): ...")
    assert len(openbench.run(["heir.py:Heir", leader], blobs)) == 2


def test_a_runs_mistake_leaves_the_others_printed(cli, flags, quick, blobs):
    result = cli("run", "sync", blobs, *flags(quick), "--sweep", "lr=1e30,0.01", "--json", status=2)
    assert "diverged" in result.stderr
    assert [r["options"]["method"]["lr"] for r in json.loads(result.stdout)] == [0.01]


@given(st.integers(0, 50), st.integers(1, 12), st.sampled_from([0, 1]))
def test_shards_divide_the_runs_evenly_counted_from_0_or_1(count, shards, first):
    spreads = [Spread(shard=f"{first + i}/{shards}") for i in range(shards)]
    parts = [range(count)[spread.share(count)] for spread in spreads]
    assert sorted(run for part in parts for run in part) == list(range(count))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_a_shard_keeps_its_runs_whatever_is_finished(cli, leader, blobs):
    grid = ["run", leader, blobs, "--seeds", "0-1", "--sweep", "radius=1,3", "--json"]
    shards = [cli.json(*grid, "--shard", shard) for shard in ("0/2", "1/2", "2/2")]
    assert [[r["seed"] for r in shard] for shard in shards] == [[0, 0], [1, 1], [0, 0]]
    assert cli.json("run", leader, blobs, "--shard", "0/9", "--json") == []


@pytest.mark.parametrize(
    "words", ["--shard 3/2", "--shard 1", "--shard 0/0", "--jobs 0", "--jobs 2 --scheduler x"]
)
def test_impossible_spreads_are_refused(cli, words):
    assert words.split()[0][2:] in cli.refusal("run", "slc", "digits", *words.split())


def test_a_dry_run_shows_what_is_cached(cli, leader, photos):
    command = ["run", leader, photos, "--encoder", "pixels"]
    assert "32 views missing" in cli(*command, "--dry-run").stdout
    cli(*command)
    plan = cli.json(*command, "--seeds", "0-1", "--dry-run", "--json")
    assert [(run["state"], run["uncached"]) for run in plan] == [("finished", None), ("to do", 0)]


def test_jobs_take_the_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [device_of(slot, None) for slot in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert [device_of(1, name) for name in ("cuda", "cuda:0", "cpu")] == ["cuda:1", "cuda:0", "cpu"]


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(min(2, cpu_count()))
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("two_threads")
def test_jobs_equal_serial_runs_and_share_their_work(photos, quick, home, tmp_path, monkeypatch):
    wide = quick | {"head_width": 2048}  # enough for products to be divided among threads

    def grid(**spread):
        return openbench.run("sync,sync-al", photos, encoder="pixels", **wide, **spread)

    parallel = grid(jobs=2)
    (trained,) = home.glob("cache/training/*")
    shards = home.glob("cache/features/*/*")
    keys = [key for path in shards for key in safe_open(path, "pt").metadata()["keys"].split()]
    assert len(keys) == len(set(keys)) == 32 + 2 * 8
    monkeypatch.setenv("OPENBENCH_HOME", str(tmp_path / "serial"))
    assert [(r.id, r.metrics) for r in grid()] == [(r.id, r.metrics) for r in parallel]
    assert traces(tmp_path / "serial") == traces(home)
    ours, theirs = (
        load_tensors(h / trained.relative_to(home)) for h in (home, tmp_path / "serial")
    )
    assert [name for name in ours if not torch.equal(ours[name], theirs[name])] == ["seconds"]


def test_a_worker_that_dies_or_raises_costs_only_its_run(obedient, blobs, home, capsys):
    Path("die0").touch()
    Path("raise1").touch()
    with pytest.raises(Exception, match=r"died|ZeroDivisionError") as caught:
        openbench.run(obedient, blobs, seeds="0-3", jobs=2)
    told = capsys.readouterr().err + str(caught.value)
    assert all(text in told for text in ("process died", "1 / 0", "2 of 4 runs failed"))
    assert len(traces(home)) == 2


def test_a_killed_grid_leaves_no_worker_and_repeats_no_finished_run(
    obedient, blobs, home, spawn, until
):
    for seed in (2, 3):
        Path(f"wait{seed}").touch()
    command = spawn("openbench", "run", obedient, blobs, "--seeds", "0-3", "--jobs", 2)
    until(lambda: len(starts()) == 4)
    workers = [psutil.Process(pid) for _, pid in starts()]
    command.kill()
    until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    for seed in (2, 3):
        Path(f"wait{seed}").unlink()
    assert len(openbench.run(obedient, blobs, seeds="0-3")) == 4
    assert seeds_started() == [0, 1, 2, 2, 3, 3]


def test_a_cluster_survives_a_killed_worker(
    obedient, blobs, home, tmp_path, fork, until, make_folders
):
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared = [*loopback, "--scheduler-file", file := tmp_path / "scheduler.json"]
    apart = {"OPENBENCH_HOME": str(tmp_path / "cluster"), "prepare": partial(os.chdir, "/")}
    scheduler = fork("--port", 0, *shared, program=dask_scheduler.main)
    for _ in range(2):
        fork("--nthreads", 1, "--no-nanny", *shared, program=dask_worker.main, **apart)
    address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]

    Path("wait1").touch()
    command = fork("run", obedient, blobs, "--seeds", "0-3", "--scheduler", address)
    os.kill(until(lambda: dict(starts()).get(1)), signal.SIGKILL)
    Path("wait1").unlink()
    assert command.wait() == 0
    assert seeds_started() == [0, 1, 1, 2, 3]

    on_cluster = traces(home)
    openbench.run(obedient, blobs, seeds="0-3", force=True)
    assert len(on_cluster) == 4
    assert traces(home) == on_cluster

    # An encoder that runs differently on the workers, as on a GPU, gives their runs other ids.
    Path("moody.py").write_text(MOODY)
    keywords = {"encoder": "moody.py:Moody", "pick": {"radius": [0.001, 8]}, "scheduler": address}
    photos = make_folders((8,) * 8)
    (picked,) = openbench.run(obedient, photos, **keywords)
    assert picked.options["method"]["radius"] == 8
    scheduler.terminate()
    assert [record.id for record in openbench.run(obedient, photos, **keywords)] == [picked.id]


def test_an_absent_scheduler_is_a_mistake(cli, leader, blobs):
    assert "No Dask scheduler" in cli.refusal("run", leader, blobs, "--scheduler", "nonsense://x")
