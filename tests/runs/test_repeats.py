"""A finished request is answered without a plan, until anything that the plan read is touched."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import constants

import openbench
from openbench.runs import grid, repeats

IMAGE = Path("photos/001.Class_a/0.png")


@pytest.fixture(autouse=True)
def plans(monkeypatch):
    """The requests that were planned. Files count as settled at once, and the process as new."""
    monkeypatch.setattr(repeats, "SETTLED_NS", 0)
    monkeypatch.setattr(repeats, "_process_start", time.time_ns)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(Path("hub").absolute()))
    planned, plan = [], grid.plan
    monkeypatch.setattr(grid, "plan", lambda request: planned.append(request) or plan(request))
    return planned


@pytest.fixture
def method(leader):
    """It imports a module beside it, and takes a default from a file and from the environment."""
    Path("leader_slack.py").write_text("SLACK = 0")
    Path("radius.txt").write_text("3")
    default = 'float(os.environ.get("RADIUS") or open("radius.txt").read())'
    source = Path("leader.py").read_text().replace("3.0", default)
    Path("leader.py").write_text("import os\nfrom leader_slack import SLACK" + source)
    return leader


def rewrite(path, old, new):
    """As stealthily as a program can: in place, with the size and the time put back."""
    before = Path(path).stat()
    Path(path).write_bytes(Path(path).read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "edited image": lambda: IMAGE.write_bytes(IMAGE.with_name("1.png").read_bytes()),
    "added image": lambda: shutil.copy(IMAGE, IMAGE.with_name("new.png")),
    "removed image": IMAGE.unlink,
    "filled folder": lambda: shutil.copy(IMAGE, "photos/empty/deep"),
    "moved image": lambda: IMAGE.rename("photos/002.Class_b/moved.png"),
    "method": lambda: rewrite("leader.py", b"distance < ", b"distance > "),
    "imported module": lambda: rewrite("leader_slack.py", b"0", b"1"),
    "file that the method reads": lambda: rewrite("radius.txt", b"3", b"4"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_a_new_run(method, photos, plans, change):
    (photos / "empty/deep").mkdir(parents=True)
    first, again = (openbench.run(method, photos, encoder="pixels") for _ in range(2))
    assert (len(plans), again) == (1, first)
    CHANGES[change]()
    assert openbench.run(method, photos, encoder="pixels")[0].id != first[0].id


def test_options_the_environment_force_and_a_lost_record_are_noticed(
    method, blobs, plans, home, monkeypatch, capsys
):
    def fits(**keywords):
        return openbench.run(method, blobs, **keywords) and "fitting" in capsys.readouterr().out

    assert [fits(), fits(), len(plans)] == [True, False, 1]
    assert [fits(force=True), fits(), len(plans)] == [True, False, 2]
    next(home.glob("runs/*/*.json")).unlink()
    assert [fits(), fits(radius=2), fits(seeds=1)] == [True] * 3
    monkeypatch.setenv("RADIUS", "5")
    assert fits()


def test_weights_descriptions_and_a_text_model_are_watched(
    photos, plans, quick, tiny_resnet, timm_weights, text_model
):
    Path("birds.json").write_text('{"classes": {"Class a": "Red", "Class b": "Tan"}}')
    options = quick | tiny_resnet | {"text_loss": True, "descriptions": "birds.json", "known": 2}
    options["text_encoder"] = shutil.copytree(text_model, "words")

    def identity():
        return openbench.run("sync", photos, **options)[0].id

    ids = {identity(), identity()}
    assert len(plans) == 1
    for change in (
        lambda: shutil.copy(timm_weights("test_resnet", seed=1), options["weights"]),
        lambda: rewrite("birds.json", b"Red", b"Big"),
        lambda: Path("words/notes.txt").write_text("new"),
    ):
        change()
        ids.add(identity())
    assert len(ids) == 4


def test_a_new_model_or_plugin_or_place_of_data_is_planned_for(leader, blobs, plans, home):
    openbench.run(leader, blobs)
    for count, file in enumerate(
        ["hub/models--a/refs/main", "a.dist-info/entry_points.txt", home / "data/cub.location"], 2
    ):
        Path(file).parent.mkdir(parents=True)
        Path(file).touch()
        assert openbench.run(leader, blobs) == openbench.run(leader, blobs)
        assert len(plans) == count


def test_a_repeat_says_again_what_was_left_out(cli, leader, photos, plans):
    (photos / "001.Class_a/bird.heic").touch()
    first, again = (cli("run", leader, photos, "--encoder", "pixels") for _ in range(2))
    assert (len(plans), again.stdout) == (1, first.stdout)
    assert all(text in again.stderr for text in ("bird.heic", "seed 0: finished already"))


@pytest.mark.parametrize("doubt", ["own encoder", "young files", "old process", "damaged note"])
def test_in_doubt_a_repeat_is_planned(leader, photos, plans, home, monkeypatch, doubt):
    Path("own.py").write_text(
        "from openbench_plugins.encoders.pixels import Pixels\nclass Own(Pixels): ..."
    )
    if doubt == "young files":
        monkeypatch.setattr(repeats, "SETTLED_NS", 3600 * 10**9)
    if doubt == "old process":
        monkeypatch.setattr(repeats, "_process_start", lambda: 0)
    for _ in range(2):
        openbench.run(leader, photos, encoder="own.py:Own" if doubt == "own encoder" else "pixels")
        if doubt == "damaged note":
            next(home.glob("cache/repeats/*")).write_text("{")
    assert len(plans) == 2


def test_a_new_process_repeats_without_torch():
    script = """
import sys, openbench
from openbench.cli.main import main
openbench.run("random", "digits-lt", encoder="pixels", test_set="none")
main("run random digits-lt --encoder pixels -o test_set=none --json".split(), standalone_mode=False)
print({"torch", "numpy"} & sys.modules.keys())
"""
    first, again = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert "torch" in first.stdout.splitlines()[-1]
    assert again.stdout.splitlines() == [*first.stdout.splitlines()[:-1], "set()"]
