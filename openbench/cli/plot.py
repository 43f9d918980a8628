"""`openbench plot`."""

from pathlib import Path

import click

from openbench.cli import shared


@click.command("plot", short_help="Draw the pool leaderboards' coverage curves.")
@click.argument("benchmarks", default="")
@click.option("--out", required=True, type=shared.OUTPUT, help="A .png, .svg or .pdf file.")
@click.option("--top", default=20, type=click.IntRange(1, 20), help="Draw only the best N rows.")
@shared.sources
def command(benchmarks: str, out: Path, top: int, sources: tuple[Path, ...]) -> None:
    """Draw classes found against labels spent, for all pools or for comma-separated BENCHMARKS."""
    from openbench.reports.plots import plot_coverage
    from openbench.runs.records import stored_records

    if out.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter(f"'{out}' must end in .png, .svg or .pdf.", param_hint="--out")
    plot_coverage(stored_records(sources), shared.benchmark_names(benchmarks), top, out)
    click.echo(f"Wrote {out}.")
