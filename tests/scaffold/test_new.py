import shlex
from pathlib import Path

import pytest

from openbench.scaffold.kinds import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_conforms_and_runs_as_it_says(cli, install, monkeypatch, kind):
    """Registered without pip, which the tutorial's test uses."""
    name = f"my-{kind}"
    steps = cli("new", kind, name).stdout.splitlines()
    monkeypatch.syspath_prepend(Path(f"openbench-{name}").absolute())
    package = f"openbench_{name}".replace("-", "_")
    install(f"use_{package}", f"from {package} import openbench_components")
    assert "skipped" not in cli("check", name).stdout
    command = shlex.split(next(line for line in steps if "openbench run" in line))[1:]
    records = cli.json(*command, "--json")
    assert name in str(records[0])
    assert records[0]["benchmark"] in cli("leaderboard", records[0]["benchmark"]).stdout


@pytest.mark.parametrize("name", ["margin", "plugins", "../up", "My Name", "9lives", "a" * 99])
def test_unusable_names_are_refused(cli, name):
    assert "name" in cli.refusal("new", "detector", name)
    assert not list(Path().glob("openbench*"))


def test_an_existing_folder_is_left_alone(cli):
    Path("openbench-mine").mkdir()
    assert "exists" in cli.refusal("new", "detector", "mine")
