import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import openbench
from openbench.runs.records import read_record, to_json
from openbench.storage.source import _parsed


def test_a_grid_prints_only_json_and_matches_python(cli, leader, blobs, tmp_path):
    records = cli.json("run", leader, blobs, "--seeds", "0-1,5", "--sweep", "radius=1,3", "--json")
    grid = [(r["options"]["method"]["radius"], r["seed"]) for r in records]
    assert grid == [(radius, seed) for radius in (1, 3) for seed in (0, 1, 5)]
    assert str(tmp_path) not in json.dumps(records)
    results = openbench.run(leader, blobs, seeds=[0, 1, 5], sweep={"radius": [1, 3]}, force=True)
    frame = results.to_frame()
    assert frame["all"].tolist() == [record["metrics"]["all"] for record in records]
    assert frame["radius"].tolist() == [1, 1, 1, 3, 3, 3]


def test_a_finished_run_is_reused_unless_forced_or_damaged(cli, leader, blobs, home):
    def fits(*more):
        return "fitting" in cli("run", leader, blobs, *more).stderr

    assert "to do" in cli("run", leader, blobs, "--dry-run").stdout
    assert (fits(), fits(), fits("--force")) == (True, False, True)
    assert "finished" in cli("run", leader, blobs, "--dry-run").stdout
    (record,) = home.glob("runs/*/*.json")
    record.write_text(record.read_text()[:200])
    assert fits()


def test_edited_code_runs_again_but_a_comment_does_not(leader, blobs):
    def identity():
        return openbench.run(leader, blobs)[0].id

    source, helper = Path("leader.py"), Path("leader_settings.py")
    helper.write_text("SCALE = 1")
    source.write_text("from leader_settings import SCALE\n" + source.read_text())
    first = identity()
    source.write_text('"""A docstring."""\n' + source.read_text() + "# and a comment\n")
    assert identity() == first
    source.write_text(source.read_text().replace("distance <", "distance <="))
    second = identity()
    helper.write_text("SCALE = 2")
    assert len({first, second, identity()}) == 3


def test_a_string_within_an_f_string_counts_alike_in_every_python(leader, blobs):
    file = Path("leader.py")
    file.write_text(file.read_text() + "NAME = f\"{'one'.title()}\"\n")
    (first,) = openbench.run(leader, blobs)
    assert _parsed(b"f\"{d['a']}\"")[0] == "f'{645b2761275d}'"  # no quotes are left to choose
    file.write_text(file.read_text().replace("'one'", "'two'"))
    assert openbench.run(leader, blobs)[0].id != first.id


def test_changed_data_runs_again(leader, blobs):
    first, arrays = openbench.run(leader, blobs)[0], dict(np.load(blobs))
    arrays["features"][0, 0] += 1
    np.savez(blobs, **arrays)
    assert openbench.run(leader, blobs)[0].id != first.id


def test_one_seed_gives_one_result(photos, quick, home):
    def predictions(seed):
        shutil.rmtree(home, ignore_errors=True)
        openbench.run("sync-al", photos, encoder="pixels", seeds=seed, **quick)
        return np.load(next(home.glob("runs/*/*.npz")))["predictions"].tolist()

    assert predictions(0) == predictions(0) != predictions(1)


def test_a_record_of_format_1_opens_whole(leader, blobs):
    values = json.loads(to_json(openbench.run(leader, blobs)[0])) | {"format": 1}
    del values["curves"]
    Path("old.json").write_text(json.dumps(values))
    assert vars(read_record(Path("old.json"))) == values | {"curves": {}}


def test_a_methods_exception_keeps_its_traceback(cli, leader, blobs):
    Path("leader.py").write_text(Path("leader.py").read_text().replace('print("fitting")', "1 / 0"))
    with pytest.raises(ZeroDivisionError):
        cli("run", leader, blobs)


def test_an_edited_helper_is_the_one_that_runs(leader, blobs):
    source = Path("leader.py").read_text().replace("self.radius:", "REACH:")
    Path("leader.py").write_text("from leader_reach import REACH\n" + source)
    clusters = []
    for reach in ("3", "1000"):
        Path("leader_reach.py").write_text(f"REACH = {reach}")
        clusters.append(openbench.run(leader, blobs)[0].metrics["clusters"])
    assert clusters == [6, 3]


def test_a_file_option_counts_by_its_content(leader, blobs, tmp_path):
    source = Path("leader.py").read_text().replace("3.0\n", "3.0\n    notes: Path = Path()\n")
    Path("leader.py").write_text("from pathlib import Path\n" + source)
    records = []
    for content in ("one", "two"):
        Path("notes.txt").write_text(content)
        records += openbench.run(leader, blobs, notes=tmp_path / "notes.txt")
    assert records[0].id != records[1].id
    assert records[0].changed == {"notes": "notes.txt"}


OWN = {
    "protocol": "from openbench.protocols.stream import Stream as Base",
    "oracle": "from openbench.protocols.oracles import SameClass as Base",
    "encoder": "from openbench_plugins.encoders.pixels import Pixels as Base",
}
OWN_CLASS = """
from dataclasses import dataclass
from pathlib import Path

@dataclass
class Own(Base):
    notes: Path = Path("notes.txt")
    edition = 1
"""


@pytest.mark.parametrize("kind", OWN)
def test_any_edited_plugin_or_file_of_its_options_is_a_new_run(leader, photos, kind):
    def identity():
        keywords = {"encoder": "pixels", kind: "own.py:Own"}
        return openbench.run(leader, photos, **keywords)[0].id

    with Path("leader.py").open("a") as source:
        source.write("    default_oracle = 'same-class'")
    Path("own.py").write_text(OWN[kind] + OWN_CLASS)
    Path("notes.txt").write_text("one")
    ids = {identity(), identity()}
    Path("notes.txt").write_text("two")
    ids.add(identity())
    Path("own.py").write_text(OWN[kind] + OWN_CLASS.replace("1", "2"))
    assert len(ids | {identity()}) == 3


def test_a_sweep_over_the_protocols_option_tells_its_runs_apart(cli, leader, blobs):
    result = cli("run", leader, blobs, "--sweep", "known=2,4")
    assert all("Leader known=4" in text for text in (result.stdout, result.stderr))
    assert openbench.run(leader, blobs, sweep={"known": "2,4"}).to_frame()["known"].tolist() == [
        2,
        4,
    ]
