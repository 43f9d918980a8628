"""`openbench cache`."""

import click


@click.group("cache")
def command() -> None:
    """See and clear what can be computed again."""


@command.command("list")
def list_areas() -> None:
    """Show where the cache is, and the size of each area."""
    from rich.filesize import decimal

    from openbench.reports.tables import TextTable
    from openbench.storage.caches import AREAS, area_bytes
    from openbench.storage.home import cache

    rows = [[area, holds, decimal(area_bytes(area))] for area, holds in AREAS.items()]
    TextTable(["Area", "Holds", "Size"], rows, str(cache()), numbers_from=2).print()


@command.command("clear")
@click.argument("areas", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Clear every area.")
def clear_areas(areas: tuple[str, ...], everything: bool) -> None:
    """Empty some AREAS of the cache. Records and downloads stay."""
    from rich.filesize import decimal

    from openbench.storage.caches import AREAS, clear

    if not (areas or everything):
        raise click.UsageError(f"Name areas ({', '.join(AREAS)}), or give --all.")
    click.echo(f"Freed {decimal(clear(areas or list(AREAS)))}.")
