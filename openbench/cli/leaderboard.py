"""`openbench leaderboard`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from openbench.cli import shared


@click.command("leaderboard", short_help="Rank the shipped runs and your own.")
@click.argument("benchmarks", default="")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "csv", "json"], case_sensitive=False),
    default="table",
)
@shared.sources
def command(benchmarks: str, form: str, sources: tuple[Path, ...]) -> None:
    """Rank the shipped runs and your own, on all benchmarks or on comma-separated BENCHMARKS.

    Runs share a table only if their data, split, order, encoder, oracle, budget and pool batches
    are equal.
    """
    from openbench.progress import notify
    from openbench.reports.formats import board_tables, boards_csv
    from openbench.reports.leaderboard import leaderboards
    from openbench.runs.records import stored_records

    records = stored_records(sources)
    boards = leaderboards(records, shared.benchmark_names(benchmarks))
    if not boards:
        notify("No runs yet. Start with `openbench run METHOD BENCHMARK`.")
    if form == "json":
        click.echo(json.dumps([asdict(board) for board in boards], indent=2))
    elif form == "csv":
        click.echo(boards_csv(boards), nl=False)
    elif form == "markdown":
        click.echo("\n".join(table.markdown() for table in board_tables(boards)), nl=False)
    else:
        for table in board_tables(boards):
            table.print()
