import json
import re
from pathlib import Path

import pytest

import openbench
from openbench.registry.plugins import registry
from openbench.reports.formats import Standings
from openbench.reports.leaderboard import leaderboards
from openbench.runs.records import to_json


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


def test_a_title_names_an_input_size_that_was_set(record):
    for size, end in ((None, "order, vit"), (96, "order, vit at 96 px")):
        setting = record().setting | {"encoder": "vit", "image_size": size}
        (table,) = Standings.of([record(setting=setting)]).tables()
        assert table.title.endswith(end)


def test_edited_code_gets_its_own_row_and_a_seed_counts_once(record):
    edited = record(90, seed=1, digests={"method": "edited"})
    (board,) = leaderboards([record(10), record(10), edited])
    assert [row.seeds for row in board.rows] == [[1], [0]]
    assert [row.method.endswith("(latest)") for row in board.rows] == [True, False]


def test_a_damaged_record_is_named_and_hides_no_other(record, cli, home):
    (home / "runs" / "cut.json").write_text(to_json(record())[:99])
    (home / "runs" / "later.json").write_text(to_json(record(format=99)))
    result = cli("leaderboard", "blobs.npz")
    assert "leader.py:Leader" in result.stdout
    assert "cut.json" in result.stderr
    assert "later.json is from a later openbench" in result.stderr


@pytest.mark.parametrize("wrong", [None, 1, "text", [[]], {"a": {}}, {"total": 10**400}])
def test_no_damage_to_a_field_stops_a_leaderboard(record, cli, wrong):
    values = json.loads(to_json(record(method="sound")))
    Path("sound.json").write_text(json.dumps(values))
    for name in values:
        Path(f"{name}.json").write_text(json.dumps(values | {"seed": 1, name: wrong}))
    sources = [word for path in Path().glob("*.json") for word in ("--from", path)]
    for form in ("table", "csv", "json", "latex"):
        result = cli("leaderboard", *sources, "--format", form)
        assert "sound" in result.stdout
    assert "seconds.json" in result.stderr


def test_seconds_count_a_shared_training_and_leave_out_embedding(record, photos, quick):
    (board,) = leaderboards([record(seconds={"total": 100, "embed": 90, "reused": 5})])
    assert board.rows[0].mean["seconds"] == 15
    first, second = openbench.run("sync,sync-al", photos, encoder="pixels", **quick)
    assert "reused" not in first.seconds
    assert 0 < second.seconds["reused"] <= first.seconds["fit"]


def test_a_protocols_own_metrics_are_shown_and_the_first_ranks(record):
    own = {"setting": {"protocol": "mine"}}
    records = [record(method=f"m{n}", metrics={"found": n, "coverage": -n}, **own) for n in (1, 2)]
    (table,) = Standings.of(records).tables()
    assert table.header[3:] == ["found", "coverage", "Seconds"]
    assert [row[0] for row in table.rows] == ["m2", "m1"]


def test_a_gauge_cannot_change_a_boards_layout(record):
    gauged = record(method="gauged", metrics={"all": 1, "coverage": 99, "novel_classes": 9})
    (table,) = Standings.of([record(), gauged]).tables()
    assert (table.header[3], table.rows[1][0]) == ("All", "gauged")


def test_an_edited_encoder_starts_a_new_board(cli, leader, photos):
    cli("new", "encoder", "own")
    source = Path("openbench-own/openbench_own/encoder.py")
    records = [*openbench.run(leader, photos, encoder=f"{source}:OwnEncoder")]
    source.write_text(source.read_text().replace("/ 255", "/ 25"))
    records += openbench.run(leader, photos, encoder=f"{source}:OwnEncoder", seeds=1)
    assert len(leaderboards(records)) == 2


def test_a_folder_with_a_benchmarks_name_is_found_by_its_path(cli, leader, make_folders):
    make_folders(name="pets")
    cli("run", leader, "./pets", "--encoder", "pixels")
    assert "pets-unofficial" in cli("leaderboard", "./pets").stdout


def test_a_narrow_terminal_splits_no_name_or_figure(cli, monkeypatch):
    wide = cli("leaderboard", "plankton").stdout
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "80")
    narrow = cli("leaderboard", "plankton").stdout
    assert max(map(len, narrow.splitlines())) <= 80
    assert all(cell in narrow for cell in re.findall(r"\S+ ± \S+|committee-t", wide))


def test_published_figures_stand_apart_with_source_and_setting(cli):
    ours, _, papers = cli("leaderboard", "cub-crops").stdout.partition("cub: as published")
    assert "Table 3" not in ours
    assert re.search(r"SynC +DINO.*first-half.* SynC paper, Table 3 +45.33 +54.27 +40.85", papers)
    for flags in (["--only", "runs"], ["--format", "csv"], ["--format", "json"]):
        assert "paper" not in cli("leaderboard", "cub-crops", *flags).stdout
    figures = cli.json("leaderboard", "--only", "published", "--format", "json")
    assert {f["benchmark"] for f in figures} <= {c.name for c in registry().of_kind("benchmark")}


def test_a_streams_plot_has_the_true_count_and_the_buffer(cli, flags, quick, blobs, tmp_path):
    cli("run", "sync-al,slc", blobs, *flags(quick))
    cli("plot", "blobs.npz", "--out", "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert [drawn.count(text) for text in ("True classes", "Confusion buffer")] == [2, 1]
