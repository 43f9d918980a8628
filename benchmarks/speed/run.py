"""The timing suite: `python benchmarks/speed/run.py IMAGES`. It prints a Markdown table."""

import os
import tempfile
from importlib import import_module
from pathlib import Path

import click
from timing import HEADER

from openbench.data.folders import read_folder

STAGES = ("embedding", "training", "alignment", "scoring", "commands")


@click.command()
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(STAGES), help="Time only these stages.")
@click.option("--device", default="cpu")
def main(images: Path, only: tuple[str, ...], device: str) -> None:
    """Time each stage beside its alternative. IMAGES is a folder of at least 192 photographs."""
    files = read_folder(images).images
    click.echo(f"| {' | '.join(HEADER)} |\n|---|---|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as os.environ["OPENBENCH_HOME"]:
        for stage in only or STAGES:
            for cells in import_module(stage).rows(files, device):
                click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
