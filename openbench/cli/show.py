"""`openbench show`."""

import click


@click.command("show")
@click.argument("name")
def command(name: str) -> None:
    """Explain a component and its options."""
    from openbench.reports.components import explain

    text, table = explain(name)
    click.echo(text)
    table.print()
