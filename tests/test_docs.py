"""The manual's examples run, and what is derived from the code is current."""

import re
import shlex
from pathlib import Path

import pytest

from openbench.api.hooks import KINDS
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
    first_block("docs/grids.md", "sh"),
    first_block("docs/leaderboards.md", "sh"),
]


@pytest.mark.parametrize("block", EXAMPLES)
def test_the_quick_examples_run(cli, block):
    for line in block.splitlines():
        if "--jobs" in line:  # starting the processes is slow, and has its own tests
            line += " --dry-run"
        assert re.search("digits|plankton|cub-crops|Wrote", cli(*shlex.split(line)[1:]).stdout)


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
