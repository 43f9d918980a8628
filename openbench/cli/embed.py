"""`openbench embed`."""

from pathlib import Path

import click

from openbench.cli import shared


@click.command("embed", short_help="Write images' features to an .npz file.")
@click.argument("images")
@shared.encoder
@click.option("--out", required=True, type=shared.OUTPUT, metavar="FILE.npz", help="The output.")
@shared.data
@shared.device
@shared.options
def command(
    images: str,
    encoder: str | None,
    out: Path,
    data: Path | None,
    device: str | None,
    options: dict[str, str],
) -> None:
    """Write the features of IMAGES: a folder, a CSV manifest or a benchmark's name.

    If the images have classes, the file is a benchmark that `openbench run` takes.
    """
    from openbench.data.benchmarks import find_benchmark, load_images

    if out.suffix.lower() != ".npz":
        raise click.BadParameter(f"'{out}' must end in .npz.", param_hint="--out")
    benchmark = load_images(find_benchmark(images), data)

    from openbench.features.device import open_device
    from openbench.features.export import export_features

    export_features(benchmark, encoder or benchmark.encoder, options, open_device(device), out)
    click.echo(f"Wrote the features of {len(benchmark.dataset.labels):,} images to {out}.")
