"""`openbench send`."""

import click


@click.command("send", short_help="Send runs to the tracking server, unless it has them.")
@click.argument("runs", nargs=-1)
def command(runs: tuple[str, ...]) -> None:
    """Send RUNS, or else all of your own, to the server in MLFLOW_TRACKING_URI.

    A run is a record's file, a folder of records, or the start of an id. None is sent twice.
    """
    from openbench.registry.plugins import registry
    from openbench.runs.records import read_records, record_files
    from openbench.runs.sources import own_files
    from openbench.storage.home import home

    files = own_files(runs) if runs else record_files([home("runs")])
    records = read_records((file, None) for file in files)
    sent = max(registry().gather("openbench_send_records", records=records), default=0)
    click.echo(f"Sent {sent:,}; {len(records) - sent:,} were there.")
