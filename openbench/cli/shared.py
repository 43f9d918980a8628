"""Flags that several commands take."""

from pathlib import Path

import click


def key_values(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        key, equals, value = text.partition("=")
        key = key.strip().lower().replace("-", "_")
        if not (key and equals):
            raise click.BadParameter(f"write {flag.metavar}, not '{text}'.")
        if pairs.setdefault(key, value) != value:
            raise click.BadParameter(f"{key} is given twice. Use --sweep {key}=a,b to try both.")
    return pairs


def keys_or_values(
    context: click.Context, flag: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    return key_values(context, flag, tuple(text if "=" in text else f"{text}=" for text in given))


def benchmark_names(text: str) -> list[str]:
    """As records have them."""
    from openbench.data.path_names import path_name

    words = filter(None, map(str.strip, text.split(",")))
    return [word if Path(word).name == word else path_name(Path(word)) for word in words]


options = click.option(
    "-o",
    "--option",
    "options",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="Set an option of every component that has it; see `openbench show NAME`.",
)
data = click.option(
    "--data", type=click.Path(path_type=Path), help="A named benchmark's folder or archive."
)
encoder = click.option(
    "--encoder", metavar="NAME", help="A registered encoder or any timm model name."
)
device = click.option("--device", metavar="D", help="cpu, cuda, cuda:1...; CUDA if there is one.")
sources = click.option(
    "--from",
    "sources",
    multiple=True,
    metavar="PATH|URI",
    help="Read only the records in this file or folder, or on this MLflow server.",
)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
