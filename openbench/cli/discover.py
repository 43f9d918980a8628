"""`openbench discover`."""

import json
import sys
import time
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path

import click

from openbench.cli import shared
from openbench.storage.files import atomic

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MOST_ROWS = 100_000

project = click.argument(
    "folder", metavar="PROJECT", type=click.Path(file_okay=False, path_type=Path)
)
method = click.option("--method", metavar="NAME", help="A registered method, or file.py:Class.")
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="For every random choice.")
port = click.option(
    "--port", default=0, type=click.IntRange(0, 65535), help="By default a free one."
)
browser = click.option("--browser/--no-browser", default=True, help="Open the page at once.")
out = click.option("--out", type=shared.OUTPUT, metavar="FILE.csv", help="Write it to a file.")


@click.group("discover")
def command() -> None:
    """Find the classes in your own unlabelled images."""


@command.command("init")
@project
@click.option("--images", type=FOLDER, help="A folder of images, at any depth.")
@click.option("--labels", type=FILE, metavar="FILE.csv", help="Labels that you have already.")
@method
@shared.encoder
@seed
@shared.device
@shared.options
def init(
    folder: Path,
    images: Path | None,
    labels: Path | None,
    method: str | None,
    encoder: str | None,
    seed: int | None,
    device: str | None,
    options: dict[str, str],
) -> None:
    """Start a project, or take in new and moved images.

    Run it again to resume. The project remembers its folders and choices.
    """
    from openbench.discover.pool.intake import Intake

    Intake(folder, images, labels, method, encoder, seed, device).run(options)
    click.echo(f"Ready. To label: openbench discover label {folder}")


@command.command("label")
@project
@port
@browser
@shared.device
def label(folder: Path, port: int, browser: bool, device: str | None) -> None:
    """Label images on a local page."""
    from openbench.discover.pool.background import refilling
    from openbench.discover.pool.vectors import vectors
    from openbench.discover.project import Project
    from openbench.discover.web.labelling import labelling_app
    from openbench.discover.web.server import serving

    with Project(folder, "pool") as opened:
        vectors(opened)
    with (
        suppress(KeyboardInterrupt),
        refilling(opened.folder, device) as works,
        serving(labelling_app(opened.folder, works), port, browser),
    ):
        while True:
            time.sleep(3600)


@command.command("next")
@project
@click.option("--count", default=100, type=click.IntRange(1, MOST_ROWS), help="By default 100.")
@click.option("--audit", is_flag=True, help="Draw at random, to estimate the unseen share.")
@shared.device
def next_sheet(folder: Path, count: int, audit: bool, device: str | None) -> None:
    """Print a CSV of the images to label next."""
    from openbench.discover.pool.sheets import next_sheet
    from openbench.discover.project import Project

    with Project(folder, "pool") as opened, redirect_stdout(sys.stderr):  # a plugin may print
        text = next_sheet(opened, count, audit, device)
    _write(text, None)


@command.command("add")
@project
@click.argument("sheet", metavar="FILE.csv", type=FILE)
@click.option("--replace", is_flag=True, help="Let the sheet change earlier labels.")
def add(folder: Path, sheet: Path, replace: bool) -> None:
    """Read a CSV of paths and labels: all of it, or nothing.

    A blank label is no answer, and ? means unsure.
    """
    from openbench.discover.pool.sheets import Sheet
    from openbench.discover.project import Project

    with Project(folder, "pool") as opened:
        click.echo(Sheet.read(sheet).add(opened, replace))


@command.command("status")
@project
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def status(folder: Path, as_json: bool) -> None:
    """Show the progress, and help with when to stop."""
    from openbench.discover.pool.status import Status
    from openbench.discover.project import Project
    from openbench.discover.stream.clusters import StreamStatus

    with Project(folder) as opened:
        state = Status.of(opened) if opened.kind == "pool" else StreamStatus.of(opened)
    lines = state.lines() + [
        f"Unreadable: {path} ({why})" for path, why in state.unreadable.items()
    ]
    click.echo(json.dumps(asdict(state), indent=2) if as_json else "\n".join(lines))


@command.command("export")
@project
@out
def export(folder: Path, out: Path | None) -> None:
    """Print a CSV of the labels and suggestions, or of a stream's clusters."""
    from openbench.discover.pool.export import export_pool
    from openbench.discover.project import Project
    from openbench.discover.stream.clusters import export_stream

    with Project(folder) as opened:
        _write(export_pool(opened) if opened.kind == "pool" else export_stream(opened), out)


@command.command("stream")
@project
@click.option(
    "--known",
    type=click.Path(exists=True, path_type=Path),
    help="Class folders or a CSV manifest to fit on, the first time.",
)
@click.option("--images", type=FOLDER, help="A folder of new images.")
@method
@shared.encoder
@seed
@out
@port
@browser
@shared.device
@shared.options
def stream(
    folder: Path,
    known: Path | None,
    images: Path | None,
    method: str | None,
    encoder: str | None,
    seed: int | None,
    out: Path | None,
    port: int,
    browser: bool,
    device: str | None,
    options: dict[str, str],
) -> None:
    """Give each new image a known class or a new cluster, and print them as a CSV.

    An active method asks its questions on a local page. Run it again to resume, or for more images.
    """
    from openbench.discover.stream.founding import establish
    from openbench.discover.web.streaming import stream_folder

    with redirect_stdout(sys.stderr):
        establish(folder, known, method, encoder, seed, options)
        text = stream_folder(folder, images, device, port, browser)
    _write(text, out)


def _write(text: str, out: Path | None) -> None:
    """As UTF-8, whatever the terminal's encoding."""
    if out is None:
        click.echo(text.encode(), nl=False)
        return
    with atomic(out) as scratch:
        scratch.write_bytes(text.encode())
