import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

import openbench
from openbench.reports.leaderboard import leaderboards
from openbench.runs.records import to_json


@pytest.fixture
def record(leader, blobs):
    real = openbench.run(leader, blobs)[0]
    return lambda score=50, **changes: replace(real, metrics={"all": score}, **changes)


def test_seeds_are_averaged_and_methods_ranked(record):
    (board,) = leaderboards([record(10), record(20, seed=1), record(30, method="better")])
    assert [(row.method, row.mean["all"]) for row in board.rows] == [
        ("better", 30),
        ("leader.py:Leader", 15),
    ]
    assert board.rows[1].deviation["all"] == pytest.approx(50**0.5)


def test_only_comparable_runs_share_a_board(record):
    keys = ("data", "split", "order", "encoder", "oracle", "budget")
    others = [record(setting=record().setting | {key: "other"}) for key in keys]
    assert len(leaderboards([record(), *others])) == 7


def test_edited_code_gets_its_own_row_and_a_seed_counts_once(record):
    edited = record(90, seed=1, digests={"method": "edited"})
    (board,) = leaderboards([record(10), record(10), edited])
    assert [row.seeds for row in board.rows] == [[1], [0]]
    assert len({row.method for row in board.rows}) == 2


def test_a_damaged_record_is_named_and_hides_no_other(record, cli, home):
    (home / "runs" / "cut.json").write_text(to_json(record())[:99])
    (home / "runs" / "later.json").write_text(to_json(record(format=99)))
    result = cli("leaderboard", "blobs.npz")
    assert "leader.py:Leader" in result.stdout
    assert "cut.json" in result.stderr
    assert "later.json is from a later openbench" in result.stderr


def test_names_stay_text(record, cli):
    name = "=[red]a|<b>_"
    Path("r.json").write_text(to_json(record(method=name)))

    def show(form):
        return cli("leaderboard", "--from", "r.json", "--format", form).stdout

    assert name in show("table")
    assert name in show("json")
    assert r"| =\[red\]a\|\<b\>\_ |" in show("markdown")
    assert next(csv.DictReader(io.StringIO(show("csv"))))["method"] == f"'{name}"


def test_a_streams_plot_has_the_true_count_and_the_buffer(cli, flags, quick, blobs, tmp_path):
    cli("run", "sync-al,slc", blobs, *flags(quick))
    cli("plot", "blobs.npz", "--out", "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert [drawn.count(text) for text in ("True classes", "Confusion buffer")] == [2, 1]
