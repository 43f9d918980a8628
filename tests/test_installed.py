"""With pip, in a new environment that borrows this one's libraries, outside the checkout."""

import os
import re
import shlex
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def shell(tmp_path):
    """Returns the shell's runner, and the environment's folder of packages."""
    venv.create(folder := tmp_path / "environment", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    for name in ("pip", "pytest", "openbench"):
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec python -m {name} "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    environment["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # those of the borrowed libraries
    environment |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # 0 does turn it off

    def run(script):
        done = subprocess.run(
            ["sh", "-ec", script], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run, packages


def test_the_tutorial_runs(shell, cli):
    run, packages = shell
    (packages / "checkout.pth").write_text(f"{ROOT}\n{ROOT / 'plugins'}")
    page = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    tutorial = page.partition("## A detector in five minutes")[2].partition("\n## ")[0]
    (source,) = re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)
    Path("my.py").write_text(source)
    in_a_file, packaged = re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL)
    said = "".join(cli(*shlex.split(line)[1:]).stdout for line in in_a_file.splitlines())
    said += run(packaged)
    assert "failed" not in said
    assert "1 passed" in said
    assert all(re.search(f"^{row} ", said, re.M) for row in ("my.py:Mine", "committee", "mine"))


def test_a_wheel_runs_digits_and_prints_the_shipped_leaderboards(shell):
    run, packages = shell
    run(f"pip wheel --no-deps '{ROOT}' && pip install --no-deps --ignore-installed *.whl")
    assert run("python -c 'import openbench; print(openbench.__file__)'").startswith(str(packages))
    said = run("openbench run slc digits && openbench leaderboard && openbench new benchmark mine")
    assert all(text in said for text in ("digits: ", "plankton: ", "cub: as published"))
    assert "<svg" in run("openbench leaderboard digits --format html")
