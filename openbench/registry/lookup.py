"""From a name that a user typed to a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from openbench.api.hooks import Kind
from openbench.errors import UnknownNameError, UsageError
from openbench.registry.files import class_in_file
from openbench.registry.options import Option, options_of
from openbench.registry.plugins import registry
from openbench.storage.source import is_built_in
from openbench.storage.watching import depends_on_import_of, depends_on_unknown


@dataclass(frozen=True)
class Found:
    """A component's class, under the name that records will give it."""

    kind: Kind
    name: str
    cls: type
    preset: Mapping[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Option]:
        return options_of(self.cls)

    def create(self, values: Mapping[str, Any]) -> Any:
        """An instance with those of the values that it has an option for."""
        values = {**values, **self.preset}
        parsed = {k: option.parse(values[k]) for k, option in self.options.items() if k in values}
        try:
            return self.cls(**parsed)
        except UnknownNameError as error:
            if not self.preset:
                raise
            registered = [component.name for component in registry().of_kind(self.kind)]
            raise UnknownNameError(self.kind, self.name, [*error.choices, *registered]) from None


def lookup(kind: Kind, name: str | type) -> Found:
    """Resolve a registered name, `file.py:Class`, a class, or a name for a catch-all component."""
    found = _lookup(kind, name)
    if not is_built_in(found.cls.__module__):
        # These count by their code and options. Any other kind reports what it likes of itself.
        if kind in ("method", "oracle", "learner"):
            depends_on_import_of(found.cls.__module__)
        else:
            depends_on_unknown()
    return found


def _lookup(kind: Kind, name: str | type) -> Found:
    if isinstance(name, type):
        return Found(kind, f"{name.__module__}:{name.__qualname__}", name)
    if not isinstance(name, str):
        raise UsageError(f"Give the {kind}'s name or class, and its options as keywords.")
    file, _, attribute = name.rpartition(":")
    if file.endswith(".py"):
        return Found(kind, f"{Path(file).name}:{attribute}", class_in_file(Path(file), attribute))
    if name.endswith(".py"):
        raise UsageError(f"Name the class in the file as well: {name}:ClassName")
    try:
        return Found(kind, name, resolve_name(registry().find(kind, name).target))
    except UnknownNameError:
        for component in registry().of_kind(kind):
            if component.catch_all:
                return Found(kind, name, resolve_name(component.target), {"model": name})
        raise


def check_options(options: Mapping[str, Any], components: Sequence[Found]) -> None:
    """Refuse an option that none of the components has, or a value that one cannot take."""
    names = {name for found in components for name in found.options if name not in found.preset}
    for name in options.keys() - names:
        if kinds := [found.kind for found in components if name in found.preset]:
            raise UsageError(f"Choose the {name} with --{kinds[0]}, not as an option.")
        raise UnknownNameError("option", name, names)
    for found in components:
        found.create(options)
