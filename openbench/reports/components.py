"""What `openbench show` says of a component."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from openbench.api.hooks import Component
from openbench.data.definitions import definition
from openbench.registry.lookup import Found, lookup
from openbench.registry.options import Option
from openbench.registry.plugins import registry
from openbench.reports.tables import TextTable


def explain(name: str) -> tuple[str, TextTable]:
    """A description, and a table of options or of a benchmark's conventions."""
    if ".py:" in name:
        return _explain_class(lookup("method", name))
    component = registry().find(None, name)
    if component.kind == "benchmark":
        return _explain_benchmark(component)
    return _explain_class(lookup(component.kind, name))


def _explain_class(found: Found) -> tuple[str, TextTable]:
    rows = [
        [name, _as_typed(option.default), option.accepts, _meaning(option)]
        for name, option in found.options.items()
    ]
    text = f"{found.name} ({found.kind})\n\n{inspect.getdoc(found.cls) or ''}"
    return text, TextTable(["Option", "Default", "Takes", "Meaning"], rows)


def _explain_benchmark(component: Component) -> tuple[str, TextTable]:
    found = definition(component.name)
    rows = [
        ["encoder", found.encoder],
        *([f"split {name}", f"{len(ids)} known classes"] for name, ids in found.splits.items()),
        *([f"option {name}", _as_typed(value)] for name, value in _flat(found.options)),
        *(["prompt", prompt] for prompt in found.prompts),
    ]
    text = f"{found.name} (benchmark)\n\n{found.summary}\n{found.credit}"
    return text, TextTable(["Setting", "Value"], rows)


def _flat(options: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from ((f"{key} of {name}", own) for key, own in value.items())
        else:
            yield name, value


def _meaning(option: Option) -> str:
    tries = ", ".join(map(_as_typed, option.tries))
    return f"{option.help} --pick tries {tries}." if tries else option.help


def _as_typed(value: object) -> str:
    return str(value).lower() if isinstance(value, bool | None) else str(value)
