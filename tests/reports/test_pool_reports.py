from dataclasses import replace
from pathlib import Path

import openbench
from openbench.reports.leaderboard import leaderboards
from openbench.runs.records import to_json


def test_pool_runs_rank_by_saving_and_by_batch_size_apart(tail):
    records = [*openbench.run("random,k-center", tail, seeds="0-1", sweep={"batch": [10, 20]})]
    boards = leaderboards(records)
    assert [board.setting["batch"] for board in boards] == [10, 20]
    assert [row.method for row in boards[0].rows] == ["k-center", "random"]


def test_a_milestone_that_one_seed_missed_has_no_mean(tail):
    (reached,) = openbench.run("k-center", tail, batch=10)
    missed = replace(reached, seed=1, metrics=reached.metrics | {"labels_100": None})
    mean = leaderboards([reached, missed])[0].rows[0].mean
    assert "labels_100" not in mean
    assert mean["labels_90"] == reached.metrics["labels_90"]


def test_the_plot_shows_names_as_text(cli, tail):
    (record,) = openbench.run("k-center", tail, batch=10)
    Path("r.json").write_text(to_json(replace(record, method=r"_$\oops{$<b>")))
    cli("plot", "--from", "r.json", "--out", "plot.svg")
    assert r"_$\oops{$&lt;b&gt;" in Path("plot.svg").read_text()
    assert "no runs with curves" in cli.refusal("plot", "cub", "--out", "plot.png")
    assert "must end in" in cli.refusal("plot", "--out", "plot.json")
