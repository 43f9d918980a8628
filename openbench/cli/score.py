"""`openbench score`."""

import json
from pathlib import Path

import click


@click.command("score", short_help="Score stream predictions that were made elsewhere.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")
def command(file: Path, as_json: bool) -> None:
    """Score a CSV FILE with a row for each image of a stream.

    \b
    label       the true class
    prediction  the cluster that the method gave it
    known       whether the true class was in the support set: 1 or 0, true or false
    """
    from openbench.protocols.predictions import score_file
    from openbench.reports.tables import TextTable

    metrics = score_file(file)
    if as_json:
        click.echo(json.dumps(metrics, indent=2))
    else:
        rows = [[name, "–" if v is None else str(round(v, 2))] for name, v in metrics.items()]
        TextTable(["Metric", "Value"], rows, numbers_from=1).print()
