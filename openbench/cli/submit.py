"""`openbench submit`."""

from pathlib import Path

import click


@click.command("submit", short_help="Score runs again, and add them to a leaderboard's folder.")
@click.argument("runs", nargs=-1)
@click.option("--to", required=True, type=click.Path(file_okay=False, path_type=Path))
def command(runs: tuple[str, ...], to: Path) -> None:
    """Score RUNS again from their traces, copy them to a folder, and write its pages again.

    A run is a record's file, a folder of records, or the start of an id.
    """
    from openbench.reports.submissions import submit
    from openbench.runs.sources import own_files

    files = own_files(runs)
    added = submit(files, to)
    click.echo(
        f"Added {added:,}; {len(files) - added:,} were there. The pages in {to} are current."
    )
