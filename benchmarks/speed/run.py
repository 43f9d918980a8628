"""The timing suite: `python benchmarks/speed/run.py --help`. It prints Markdown tables."""

from importlib import import_module
from pathlib import Path

import click
import timing

from openbench.data.folders import read_folder

ON_NOTHING = ("training", "alignment", "assigning", "strategies", "scoring", "methods")
ON_IMAGES = ("embedding", "commands", "discover")
ON_PLACES = ("detectors", "pool_sizes")


@click.command()
@click.argument(
    "images", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--places",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"Places_LT_train.txt, for: {', '.join(ON_PLACES)}.",
)
@click.option("--only", multiple=True, type=click.Choice(ON_NOTHING + ON_IMAGES + ON_PLACES))
@click.option("--device", default="cpu")
def main(images: Path | None, places: Path | None, only: tuple[str, ...], device: str) -> None:
    """Time the stages whose input is given, each beside its alternative.

    IMAGES is a folder of at least 192 photographs.
    """
    inputs: dict[str, object] = dict.fromkeys(ON_NOTHING)
    inputs |= dict.fromkeys(ON_IMAGES, read_folder(images.absolute()).images) if images else {}
    inputs |= dict.fromkeys(ON_PLACES, places) if places else {}
    if not inputs.keys() >= set(only):
        raise click.UsageError("Give IMAGES or --places, as the stages need.")
    last = None
    with timing.empty_home():
        for name in only or inputs:
            stage = import_module(name)
            if (header := getattr(stage, "HEADER", timing.HEADER)) != last:
                click.echo(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
                last = header
            for cells in stage.rows(inputs[name], device):
                click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
