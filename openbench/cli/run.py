"""`openbench run`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from openbench.cli import shared


@click.command("run", short_help="Run methods on benchmarks and record the results.")
@click.argument("methods")
@click.argument("benchmarks")
@click.option("--seeds", default="0", show_default=True, help="Ids and ranges: 0-4 or 0,2,5.")
@shared.data
@shared.encoder
@shared.device
@shared.options
@click.option(
    "--sweep",
    multiple=True,
    metavar="KEY=A,B",
    callback=shared.key_values,
    help="Run with each of an option's values.",
)
@click.option(
    "--pick",
    multiple=True,
    metavar="KEY[=A,B]",
    callback=shared.keys_or_values,
    help="Pick a stream method's option on the validation split first.",
)
@click.option("--protocol", metavar="NAME", help="By default the method's own.")
@click.option("--oracle", metavar="NAME", help="Who answers the methods that ask.")
@click.option("--split", metavar="NAME", help="One of the benchmark's splits, or validation.")
@click.option("--known", metavar="N", help="Take the first N classes as known.")
@click.option("--order", metavar="shuffled|file", help="The stream's order.  [default: shuffled]")
@click.option("--batch", metavar="N", help="Labels in each of a pool's rounds.")
@click.option("--rounds", metavar="N|all", help="A pool's rounds, counting the first draw.")
@click.option("--jobs", default=1, metavar="N", help="Runs at once, spread over the GPUs.")
@click.option("--shard", metavar="I/N", help="Only the Ith of N parts of the grid.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--json", "as_json", is_flag=True, help="Print the records as JSON.")
@click.option("--force", is_flag=True, help="Run again what is finished.")
@click.option("--dry-run", is_flag=True, help="Show what is cached and what is to do.")
def command(
    methods: str,
    benchmarks: str,
    seeds: str,
    options: dict[str, str],
    sweep: dict[str, str],
    pick: dict[str, str],
    as_json: bool,
    force: bool,
    dry_run: bool,
    **flags: Any,
) -> None:
    """Run each of METHODS on each of BENCHMARKS; both are comma-separated.

    A method is a name from `openbench list`, or file.py:Class. A benchmark is a name, a folder of
    class folders, a CSV of paths and labels, or an .npz of features and labels.
    """
    from openbench.reports.results import results_tables
    from openbench.runs.records import to_json
    from openbench.runs.request import Request, Spread, listed, parse_seeds
    from openbench.runs.runner import carry_out
    from openbench.storage.home import home

    named = {key: flags.pop(key) for key in ("split", "known", "order", "batch", "rounds")}
    spread = Spread(*(flags.pop(key) for key in ("jobs", "shard", "scheduler")))
    request = Request(
        methods=listed(methods),
        benchmarks=listed(benchmarks),
        seeds=parse_seeds(seeds),
        options=options | {key: value for key, value in named.items() if value is not None},
        sweep={key: listed(values) for key, values in sweep.items()},
        pick={key: listed(values) for key, values in pick.items()},
        **flags,
    )
    if dry_run:
        from openbench.reports.plans import plan_table
        from openbench.runs.dry_run import plan_entries

        with redirect_stdout(sys.stderr):  # whatever a plugin prints must not spoil the JSON
            entries = plan_entries(request, spread, force)
        if as_json:
            click.echo(to_json(entries))
        else:
            plan_table(entries).print()
        return
    with redirect_stdout(sys.stderr):
        report = carry_out(request, spread, force)
    if as_json and (report.results or not report.failed):
        click.echo(to_json(report.results))
    elif report.results:
        for table in results_tables(report.results):
            table.print()
        click.echo(f"Records are in {home('runs')}.", err=True)
    elif not report.failed:
        click.echo("This shard has no runs.", err=True)
    report.raise_failure()
