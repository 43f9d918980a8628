"""`openbench verify`."""

from pathlib import Path

import click


@click.command("verify", short_help="Check that records follow from their traces.")
@click.argument("runs", nargs=-1, required=True)
def command(runs: tuple[str, ...]) -> None:
    """Score RUNS again, and check the pages of a folder that `submit` has written to.

    It exits with status 1 if anything is wrong.
    """
    from openbench.progress import notify
    from openbench.reports.submissions import audit
    from openbench.runs.sources import own_files

    files = own_files(runs)
    if faults := audit(files, [Path(word) for word in runs if Path(word).is_dir()]):
        notify("\n".join(faults))
        raise SystemExit(1)
    click.echo(f"Records that follow from their traces: all {len(files):,}.")
