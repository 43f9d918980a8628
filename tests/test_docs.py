"""The manual's examples run, and what is derived from the code is current."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

from openbench.api.hooks import KINDS
from openbench.cli.main import main
from openbench.registry.lookup import lookup
from openbench.registry.plugins import registry

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/speed/README.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def first_block(page, language):
    return blocks(page, language)[0]


EXAMPLES = [
    *blocks("docs/pool.md", "sh"),
    first_block("docs/stream.md", "sh"),
    first_block("docs/baselines.md", "sh"),
    first_block("docs/scout.md", "sh"),
    first_block("docs/grids.md", "sh"),
    first_block("docs/leaderboards.md", "sh"),
]


@pytest.mark.parametrize("block", EXAMPLES)
def test_the_quick_examples_run(cli, block):
    for line in block.splitlines():
        if "--jobs" in line:  # starting the processes is slow, and has its own tests
            line += " --dry-run"
        assert re.search("digits|plankton|cub-crops|Wrote", cli(*shlex.split(line)[1:]).stdout)


@pytest.mark.parametrize("number", range(len(blocks("docs/python.md", "python"))))
def test_the_python_examples_run(number, capsys):
    Path("example.py").write_text(blocks("docs/python.md", "python")[number])
    runpy.run_path("example.py", run_name="example")
    assert "scout" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_shown_has_its_flags(page):
    """For those too that need a download or hours."""
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"^openbench (.*)", text, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags, line


def test_the_scoring_example_runs(cli):
    Path("predictions.csv").write_text(first_block("docs/stream.md", "csv"))
    assert cli.json(*shlex.split(blocks("docs/stream.md", "sh")[1])[1:])["all"] == 100


def test_the_shipped_records_follow_from_their_traces_and_their_pages_are_current(cli):
    assert (ROOT / "leaderboards/index.html").exists()
    assert "all" in cli("verify", ROOT / "leaderboards").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_options_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    components = (c for kind in KINDS if kind != "benchmark" for c in registry().of_kind(kind))
    options = {name for c in components for name in lookup(c.kind, c.name).options}
    assert set(re.findall(r"-o (\w+)=", text)) <= options
