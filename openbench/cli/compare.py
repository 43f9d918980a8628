"""`openbench compare`."""

import json

import click

from openbench.cli import shared


@click.command("compare", short_help="Give two methods' paired differences, with intervals.")
@click.argument("first")
@click.argument("second")
@click.option("--on", required=True, metavar="BENCHMARK")
@shared.sources
@click.option("--json", "as_json", is_flag=True, help="Print every metric as JSON.")
def command(first: str, second: str, on: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Subtract SECOND's scores from FIRST's, seed by seed.

    Each is a method, or a row as the leaderboard names it: "sync g=2".
    """
    from openbench.reports.comparison import compare
    from openbench.runs.sources import stored_records

    records, names = stored_records(sources), shared.benchmark_names(on) or [on]
    comparisons = [found for name in names for found in compare(records, first, second, name)]
    if as_json:
        entries = [{k: v for k, v in vars(c).items() if k != "layout"} for c in comparisons]
        click.echo(json.dumps(entries, indent=2, default=vars))
    else:
        for comparison in comparisons:
            comparison.table().print()
