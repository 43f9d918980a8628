"""`openbench data`."""

from collections import Counter
from pathlib import Path

import click

from openbench.cli import shared


@click.group("data")
def command() -> None:
    """Get, find and check the benchmarks' data."""


@command.command("list")
def list_data() -> None:
    """Say where each benchmark's data is."""
    from openbench.data.definitions import definitions
    from openbench.data.locations import whereabouts
    from openbench.reports.tables import TextTable

    TextTable(["Benchmark", "Data"], [[d.name, whereabouts(d)] for d in definitions()]).print()


@command.command("get")
@click.argument("name")
@shared.data
def get(name: str, data: Path | None) -> None:
    """Download a benchmark, or check the copy at --data and remember where it is."""
    from openbench.data.benchmarks import get_data
    from openbench.data.definitions import definition

    benchmark = get_data(definition(name), data)
    click.echo(f"{benchmark.name} is ready: {len(benchmark.dataset.labels):,} images.")


@command.command("show")
@click.argument("benchmark")
@shared.data
def show(benchmark: str, data: Path | None) -> None:
    """Count the classes and images of a named benchmark or a path, split by split."""
    from openbench.data.benchmarks import find_benchmark, load_benchmark
    from openbench.data.splits import make_split
    from openbench.reports.tables import TextTable

    loaded = load_benchmark(find_benchmark(benchmark), data)
    dataset = loaded.dataset
    title = f"{loaded.name}: {len(dataset.labels):,} items, {len(dataset.class_names):,} classes"
    sizes = sorted(Counter(dataset.labels.tolist()).values())
    title += f" of {sizes[0]:,} to {sizes[-1]:,}"
    splits = [make_split(loaded, name) for name in loaded.splits] or [make_split(loaded)]
    rows = [[s.name, *(f"{len(part):,}" for part in (s.known, s.support, s.query))] for s in splits]
    header = ["Split", "Known classes", "Support", "Stream"]
    TextTable(header, rows, f"{title}, digest {dataset.digest[:12]}", numbers_from=1).print()
