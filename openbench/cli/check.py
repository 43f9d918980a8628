"""`openbench check`."""

import click

from openbench.cli import shared


@click.command("check", short_help="Test that a component keeps to its interface.")
@click.argument("component")
@shared.options
def command(component: str, options: dict[str, str]) -> None:
    """Try COMPONENT, a name or file.py:Class, on made-up data, and say how to mend each fault.

    It exits with status 1 if a check fails.
    """
    from openbench.testing.conformance import examine

    failed = False
    for finding in examine(component, options):
        click.echo(finding)
        failed |= finding.state == "failed"
    if failed:
        raise SystemExit(1)
