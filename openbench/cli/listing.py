"""`openbench list`."""

import click


@click.command("list", short_help="List the methods, benchmarks and other components.")
@click.argument("kind", required=False)
def command(kind: str | None) -> None:
    """List all components, or one KIND: methods, benchmarks, encoders, text-encoders, oracles or
    protocols.
    """
    from openbench.api.hooks import KINDS
    from openbench.errors import UnknownNameError
    from openbench.registry.plugins import registry
    from openbench.reports.tables import TextTable

    kinds = [each for each in KINDS if kind is None or kind.lower() in (each, f"{each}s")]
    if kind and not kinds:
        raise UnknownNameError("kind", kind, KINDS)
    rows = [
        [each, component.name, component.summary]
        for each in kinds
        for component in sorted(registry().of_kind(each), key=lambda component: component.name)
    ]
    rows += [["broken", plugin, error] for plugin, error in registry().broken.items()]
    TextTable(["Kind", "Name", "Summary"], rows).print()
