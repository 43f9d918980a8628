"""Names stay text in every format, as the programs that read each format see it."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import openbench
from openbench.runs.records import to_json

NAME = r"=[red]<b>&amp;_50%$x^2\input{a}|~#--*"
SCRIPT = "</td><script>window.ran = 1</script>"
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def show(record, cli):
    scores = {NAME: 9, "[b]": 100, SCRIPT: 20, "*plain": None}
    for n, (name, score) in enumerate(scores.items()):
        metrics = {"all": 50 - n, "old": score}
        copy = record(id=str(n), method=name, benchmark=NAME, metrics=metrics)
        Path("shown").mkdir(exist_ok=True)
        Path(f"shown/{n}.json").write_text(to_json(copy))
    return lambda form, *more: cli("leaderboard", "--from", "shown", "--format", form, *more).stdout


def test_names_stay_text(show, cli):
    assert show("table").count(NAME) == 2
    assert cli.json("leaderboard", "--from", "shown", "--format", "json")[0]["benchmark"] == NAME
    assert next(csv.DictReader(io.StringIO(show("csv"))))["method"] == f"'{NAME}"
    tokens = MarkdownIt().enable("table").parse(show("markdown"))
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text"}
    assert {NAME, SCRIPT} <= {part.content for part in parts}


def test_a_terminal_gets_no_control_code(record, cli):
    Path("r.json").write_text(to_json(record(method="a\x1b[2Jb\nc")))
    assert "a?[2Jb c" in cli("leaderboard", "--from", "r.json").stdout


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no LaTeX")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(show, cli, packages):
    shipped = cli("leaderboard", "cub-crops,plankton,imagenet-lt", "--format", "latex").stdout
    Path("tables.tex").write_text(show("latex") + shipped, "utf-8")
    start = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    Path("paper.tex").write_text(start + r"\input{tables}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"], check=True)
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], text=True)
    assert all(part in text for part in ("=[red]<b>&amp;", "50%$x", r"\input{a}|", "[b]", "*plain"))


@pytest.mark.skipif(not BROWSER, reason="no Chromium")
def test_the_site_sorts_and_plots_in_a_browser_and_asks_for_nothing(show, tail, home):
    openbench.run("k-center", tail, batch=10)
    page_file = Path("site.html").absolute()
    page_file.write_text(show("html", "--from", next(home.glob("runs/tail*"))), "utf-8")
    requests, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(page_file.as_uri())
        table = page.locator("table").first

        def after_click(heading):
            table.get_by_role("button", name=heading).click()
            return table.locator("tbody td:first-child").all_text_contents()

        assert after_click("Old") == ["[b]", SCRIPT, NAME, "*plain"]
        assert after_click("Old") == [NAME, SCRIPT, "[b]", "*plain"]
        assert after_click("All") == [NAME, "[b]", SCRIPT, "*plain"]
        assert page.locator("h2").first.text_content() == NAME
        assert page.evaluate("window.ran") is None
        drawn = page.locator("svg text").all_text_contents()
        assert page.locator("svg").first.bounding_box()["height"] > 100
    assert {"All, so far (%)", "Classes found (%)", "Seconds, on cached embeddings"} <= set(drawn)
    assert f" {NAME}" in drawn
    assert (requests, errors) == ([page_file.as_uri()], [])
