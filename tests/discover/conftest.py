import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from openbench.discover.web.labelling import labelling_app

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


class Pool:
    """A project of a flat folder, used through the commands. Only the tests know the classes."""

    def __init__(self, cli, classes, *flags):
        self.cli, self.folder, self.images = (
            cli,
            Path("project").absolute(),
            Path("flat").absolute(),
        )
        self.images.mkdir()
        files = sorted(classes.glob("*/*"), key=lambda file: (file.parent, int(file.stem)))
        self.truth = {}
        for number, file in enumerate(files):
            self.truth[name := f"{number}{file.suffix}"] = file.parent.name[-1]
            shutil.copy(file, self.images / name)
        self.said = self("init", "--images", self.images, "--encoder", "pixels", *flags).stderr

    def __call__(self, command, *words, status=0):
        return self.cli("discover", command, self.folder, *words, status=status)

    def rows(self, *words):
        return list(csv.DictReader(io.StringIO(self(*words).stdout)))

    def status(self):
        return self.cli.json("discover", "status", self.folder, "--json")

    def labels(self):
        return {Path(row["path"]).name: row["label"] for row in self.rows("export") if row["label"]}

    def add(self, rows, *flags, status=0):
        with Path("sheet.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label"), *rows])
        return self("add", "sheet.csv", *flags, status=status).output

    def answer(self, count, *flags):
        """Fill in the next sheet truly. Returns its classes."""
        paths = [row["path"] for row in self.rows("next", "--count", count, *flags)]
        self.add(rows := [(path, self.truth[Path(path).name]) for path in paths])
        return [label for _, label in rows]


@pytest.fixture
def make_pool(cli):
    return lambda classes, *flags: Pool(cli, classes, *flags)


@pytest.fixture
def pool(make_pool, photos):
    """32 images: 0.png to 7.png are of class a, the next eight of b, and so on."""
    return make_pool(photos)


@pytest.fixture
def client(pool):
    return labelling_app(pool.folder, lambda: True).test_client()


@pytest.fixture
def start_page(spawn, until):
    """Runs a command that serves a page. Returns its process and the page's address."""

    def start(*words):
        with Path("log").open("w") as log:
            process = spawn("openbench", "discover", *words, "--no-browser", stderr=log)
        started.append(process)
        until(lambda: "http:" in Path("log").read_text() or process.poll() is not None)
        assert process.poll() is None, Path("log").read_text()
        return process, re.search(r"http://\S+", Path("log").read_text())[0]

    started = []
    yield start
    for process in started:
        process.kill()


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def arriving(make_folders):
    """Leaves classes a and b in `photos`. Returns files of a to d in `new`, named as 07-c.png."""
    folders = sorted(make_folders((12, 12, 4, 4)).iterdir())
    files = [folder / f"{number}.png" for number in range(4) for folder in folders]
    (new := Path("new").absolute()).mkdir()
    paths = [f.rename(new / f"{n:02}-{f.parent.name[-1]}.png") for n, f in enumerate(files)]
    for folder in folders[2:]:
        folder.rmdir()
    return paths
