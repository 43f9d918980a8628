"""The installed plugins. One that fails is set aside and harms no other."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from openbench.api import hooks
from openbench.api.hooks import KINDS, Component, Kind
from openbench.errors import UnknownNameError, UsageError


class Registry:
    """What the plugins declare, and the way to send them events."""

    def __init__(self) -> None:
        self.components: list[tuple[Component, str]] = []  # each with its plugin's name
        self.broken: dict[str, str] = {}
        self._manager = pluggy.PluginManager("openbench")
        self._manager.add_hookspecs(hooks)
        for entry in entry_points(group="openbench"):
            plugin = entry.module
            try:
                self._manager.register(entry.load(), plugin)
                declared = [c for some in self._call(plugin, "openbench_components") for c in some]
                if unknown := {component.kind for component in declared} - set(KINDS):
                    raise ValueError(f"unknown kind of component: {', '.join(unknown)}")
            except Exception as error:
                self.broken[plugin] = f"{type(error).__name__}: {error}"
            else:
                self.components += [(component, plugin) for component in declared]

    def of_kind(self, kind: Kind | None) -> list[Component]:
        return [component for component, _ in self.components if kind in (None, component.kind)]

    def find(self, kind: Kind | None, name: str) -> Component:
        """The one component of this name, and of this kind if one is given."""
        named = [(c, p) for c, p in self.components if c.name == name and kind in (None, c.kind)]
        if len(named) > 1:
            plugins = " and ".join(plugin for _, plugin in named)
            raise UsageError(f"'{name}' is declared by {plugins}. Uninstall or rename one.")
        if not named:
            raise UnknownNameError(kind or "name", name, [c.name for c in self.of_kind(kind)])
        return named[0][0]

    def announce(self, event: str, **arguments: Any) -> dict[str, Exception]:
        """Call an event's hook in every plugin, and return what went wrong in which."""
        failures = {}
        for plugin in self._working():
            try:
                self._call(plugin, event, **arguments)
            except Exception as error:
                failures[plugin] = error
        return failures

    def gather(self, hook: str, **arguments: Any) -> list[Any]:
        """The plugins' answers, other than None."""
        return [a for plugin in self._working() for a in self._call(plugin, hook, **arguments)]

    def _working(self) -> list[str]:
        return [name for name, _ in self._manager.list_name_plugin() if name not in self.broken]

    def _call(self, plugin: str, hook: str, **arguments: Any) -> list[Any]:
        others = [module for name, module in self._manager.list_name_plugin() if name != plugin]
        return self._manager.subset_hook_caller(hook, others)(**arguments)


@cache
def registry() -> Registry:
    return Registry()
