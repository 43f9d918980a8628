"""The manual's examples run, and what is derived from the code is current."""

import re
import shlex
from pathlib import Path

import pytest

from openbench.registry.lookup import lookup

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/speed/README.md"]


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


def test_the_plugin_example_runs(cli):
    Path("nearest.py").write_text(first_block("docs/plugins.md", "python"))
    (record,) = cli.json(*shlex.split(first_block("docs/plugins.md", "sh"))[1:], "--json")
    assert record["metrics"]["all"] > 30  # one cluster for everything scores 14


def test_the_scoring_example_runs(cli):
    Path("predictions.csv").write_text(first_block("docs/protocol.md", "csv"))
    assert cli.json(*shlex.split(first_block("docs/protocol.md", "sh"))[1:])["all"] == 100


def test_the_shipped_leaderboard_is_current(cli):
    derived = cli("leaderboard", "--from", ROOT / "leaderboards", "--format", "markdown").stdout
    assert derived == (ROOT / "leaderboards/README.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_options_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    components = [("method", "sync-al"), ("oracle", "noisy"), ("encoder", "timm")]
    options = {name for component in components for name in lookup(*component).options}
    assert set(re.findall(r"-o (\w+)=", text)) <= options | {"least"}
