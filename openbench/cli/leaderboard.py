"""`openbench leaderboard`."""

import click

from openbench.cli import shared

FORMATS = ("table", "markdown", "csv", "json", "latex", "html")


@click.command("leaderboard", short_help="Rank the shipped runs and your own.")
@click.argument("benchmarks", default="")
@click.option("--format", "form", type=click.Choice(FORMATS, case_sensitive=False), default="table")
@click.option(
    "--only",
    type=click.Choice(["runs", "published"], case_sensitive=False),
    help="By default both, except that CSV and JSON hold the runs.",
)
@shared.sources
def command(benchmarks: str, form: str, only: str | None, sources: tuple[str, ...]) -> None:
    """Rank the shipped runs and your own, on all benchmarks or on comma-separated BENCHMARKS.

    Runs share a table only if their data, split, order, encoder, oracle, budget and pool batches
    are equal. Published figures are listed apart.
    """
    from openbench.progress import notify
    from openbench.reports.formats import Standings
    from openbench.runs.sources import stored_records

    standings = Standings.of(stored_records(sources), shared.benchmark_names(benchmarks), only)
    if not standings.boards and only != "published":
        notify("No runs yet. Start with `openbench run METHOD BENCHMARK`.")
    if form == "table":
        for table in standings.tables():
            table.print()
        return
    if form == "html":
        from openbench.reports.site import site

        text = site(standings)
    elif form in ("csv", "json"):
        text = standings.csv(only) if form == "csv" else standings.json(only)
    else:
        text = standings.latex() if form == "latex" else standings.markdown()
    click.echo(text, nl=False)
