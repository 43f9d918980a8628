"""`openbench new`."""

import click

from openbench.scaffold.kinds import KINDS


@click.command("new", short_help="Start an installable plugin.")
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False))
@click.argument("name")
def command(kind: str, name: str) -> None:
    """Write a plugin that works, with its entry point and a test, to ./openbench-NAME."""
    from openbench.scaffold.project import create

    source, steps = create(kind, name)
    click.echo(f"Wrote a plugin, with its code in {source}. Try it:\n\n{steps}")
