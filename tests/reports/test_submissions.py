import json
from pathlib import Path

import numpy as np
import pytest

import openbench
from openbench.runs.records import record_path, run_id


@pytest.fixture
def files(leader, blobs):
    return [record_path(vars(r)) for r in openbench.run(leader, blobs, seeds="0-1", radius=1.2)]


def edit(path, change):
    values = json.loads(path.read_text())
    change(values)
    path.write_text(json.dumps(values))


def test_runs_are_submitted_by_file_or_id_and_only_once(cli, files):
    run_id = json.loads(files[1].read_text())["id"]
    assert "Added 2" in cli("submit", files[0], run_id[:8], "--to", "board").stdout
    assert "Added 0" in cli("submit", files[0].parent, "--to", "board").stdout
    assert cli.json("leaderboard", "--from", "board", "--format", "json")[0]["rows"][0][
        "seeds"
    ] == [0, 1]
    assert "all 2" in cli("verify", "board").stdout
    assert "names no record" in cli.refusal("submit", "abcdef", "--to", "board")


def name_code(values):
    Path("trap.py").write_text("raise SystemExit(7)")
    values["setting"]["protocol"] = "trap.py:Trap"
    values["id"] = run_id(values)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda r: r["metrics"].update(all=r["metrics"]["all"] + 0.01), "by its trace, all is"),
        (lambda r: r["metrics"].pop("new"), "by its trace, new is"),
        (lambda r: r["curves"]["all"].reverse(), "other curves for all"),
        (lambda r: r["setting"].update(order="file"), "its id does not follow"),
        (lambda r: r.update(seed=9), "its id does not follow"),
        (lambda r: r["changed"].update(radius=2), "changed options"),
        (name_code, "not installed"),
    ],
)
def test_one_edited_record_stops_a_submission(cli, files, change, fault):
    edit(files[1], change)
    assert fault in cli.refusal("submit", *files, "--to", "board")
    assert not Path("board").exists()
    assert files[1].name in cli("verify", *files, status=1).stderr


def test_a_trace_that_is_missing_cut_or_pickled_is_refused(cli, files):
    trace = files[0].with_suffix(".npz")
    for damage in (
        lambda: trace.write_bytes(trace.read_bytes()[:200]),
        lambda: np.savez(trace, labels=np.array([{}], dtype=object)),
        lambda: np.savez(trace, labels=[1]),
        trace.unlink,
    ):
        damage()
        assert "trace" in cli.refusal("submit", files[0], "--to", "board")


def test_stale_pages_are_found_and_written_again(cli, tail):
    files = [record_path(vars(r)) for r in openbench.run("k-center", tail, seeds="0-1", batch=10)]
    cli("submit", *files, "--to", "board")
    next(Path("board").glob("*/*seed1*.json")).unlink()
    told = cli("verify", "board", status=1).stderr
    assert all(f"{page} is out of" in told for page in ("README.md", "index.html", "coverage.png"))
    cli("submit", "--to", "board")
    cli("verify", "board")


def test_somebodys_own_readme_is_not_overwritten(cli, files):
    Path("README.md").write_text("Mine")
    assert "would be overwritten" in cli.refusal("submit", *files, "--to", ".")
    assert Path("README.md").read_text() == "Mine"
