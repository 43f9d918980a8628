"""`openbench describe`."""

from pathlib import Path

import click

from openbench.cli import shared


@click.command("describe", short_help="Write class descriptions with a language model.")
@click.argument("benchmark")
@click.option("--model", required=True, metavar="NAME", help="A Hugging Face chat model or folder.")
@click.option("--out", type=shared.OUTPUT, help="[default: BENCHMARK-descriptions.json]")
@click.option("--prompt", "prompts", multiple=True, help="A question, with {} for the class.")
@click.option("--tokens", type=click.IntRange(1, 4096), default=60, help="The longest answer.")
@click.option("--force", is_flag=True, help="Replace the output file if there is one.")
@shared.data
@shared.device
def command(
    benchmark: str,
    model: str,
    out: Path | None,
    prompts: tuple[str, ...],
    tokens: int,
    force: bool,
    data: Path | None,
    device: str | None,
) -> None:
    """Ask a chat model about each class of BENCHMARK, with the benchmark's prompts or your own.

    Use the file with `openbench run ... -o descriptions=FILE`. A method gets the descriptions of
    the known classes alone.
    """
    from openbench.data.benchmarks import class_prompts, find_benchmark
    from openbench.data.descriptions import write_descriptions
    from openbench.errors import UsageError
    from openbench.storage.files import require_space

    if not all("{}" in prompt for prompt in prompts):
        raise click.BadParameter("write {} where the class's name goes.", param_hint="--prompt")
    out = out or Path(f"{Path(benchmark).resolve().stem}-descriptions.json")
    if out.exists() and not force:
        raise UsageError(f"{out} exists. Choose another --out, or replace it with --force.")
    require_space(out.parent, 1, out.name)
    names, usual = class_prompts(find_benchmark(benchmark), data)

    from openbench.features.chat import describe_classes
    from openbench.features.device import open_device

    classes = describe_classes(names, prompts or usual, model, open_device(device), tokens)
    write_descriptions(out, f"Model-written by {Path(model).name}.", classes)
    click.echo(f"Described {len(classes):,} classes. Run with -o descriptions={out}")
