"""`openbench plot`."""

from pathlib import Path

import click

from openbench.cli import shared


@click.command("plot", short_help="Draw the leaderboards' curves.")
@click.argument("benchmarks", default="")
@click.option("--out", required=True, type=shared.OUTPUT, help="A .png, .svg or .pdf file.")
@click.option("--top", default=20, type=click.IntRange(1, 20), help="Draw only the best N rows.")
@click.option("--time", is_flag=True, help="Add a panel of scores against seconds.")
@shared.sources
def command(benchmarks: str, out: Path, top: int, time: bool, sources: tuple[str, ...]) -> None:
    """Draw the curves of all leaderboards, or those of comma-separated BENCHMARKS.

    A pool's show classes found against labels spent. A stream's show accuracy, clusters and
    questions against the images that have arrived.
    """
    from openbench.reports.plots import plot_boards
    from openbench.runs.sources import stored_records

    if out.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter(f"'{out}' must end in .png, .svg or .pdf.", param_hint="--out")
    plot_boards(stored_records(sources), shared.benchmark_names(benchmarks), out, top, time)
    click.echo(f"Wrote {out}.")
