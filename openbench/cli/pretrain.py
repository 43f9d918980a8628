"""`openbench pretrain`."""

import shlex
from pathlib import Path

import click

from openbench.cli import shared


@click.command("pretrain", short_help="Learn an encoder's weights from unlabelled images.")
@click.argument("method")
@click.argument("images")
@click.option("--out", required=True, type=shared.OUTPUT, metavar="FILE.safetensors")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
@shared.data
@shared.device
@shared.options
def command(
    method: str,
    images: str,
    out: Path,
    seed: int,
    force: bool,
    data: Path | None,
    device: str | None,
    options: dict[str, str],
) -> None:
    """Train with METHOD, such as moco, on IMAGES: a folder, a CSV manifest or a benchmark's pool.

    No label is read. If it is interrupted, the same command resumes it.
    """
    from openbench.data.benchmarks import find_benchmark, load_images
    from openbench.features.device import open_device
    from openbench.features.pretraining import pretrain
    from openbench.registry.lookup import check_options, lookup

    if out.suffix != ".safetensors":
        raise click.BadParameter(f"'{out}' must end in .safetensors.", param_hint="--out")
    if out.exists() and not force:
        raise click.BadParameter(f"'{out}' exists. Name another, or --force.", param_hint="--out")
    found = lookup("pretrainer", method)
    check_options(options, [found])
    benchmark = load_images(find_benchmark(images), data)
    result = pretrain(found, benchmark, options, seed, open_device(device), out)
    flags = [
        word for k, v in {"weights": out, **result.options}.items() for word in ("-o", f"{k}={v}")
    ]
    click.echo(f"The loss went from {result.losses[0]:.3f} to {result.losses[-1]:.3f}. Run with:")
    click.echo(shlex.join(["--encoder", result.encoder, *flags]))
