"""Reading, checking and listing the options that a component's dataclass declares."""

import math
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click

from openbench.errors import UsageError

TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    NoneType: "none",
}


@dataclass(frozen=True)
class Option:
    name: str
    types: tuple[Any, ...]  # the alternatives of a union
    default: Any
    help: str = ""
    bounds: tuple[float | None, float | None] = (None, None)
    tries: tuple[object, ...] = ()

    @property
    def accepts(self) -> str:
        """What may be given, in words."""
        return " or ".join(self._describe(kind) for kind in self.types)

    def parse(self, value: Any) -> Any:
        """Convert what was typed, or passed from Python, to the option's type."""
        text = (
            ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        ).strip()
        if NoneType in self.types and text.lower() == "none":
            return None
        for kind in self.types:
            with suppress(ValueError, click.BadParameter):
                if kind in TYPE_NAMES or get_origin(kind) is Literal:
                    return self._convert(text, kind)
                if isinstance(value, get_origin(kind) or kind):
                    return value
        raise UsageError(f"The option {self.name} must be {self.accepts}, not '{value}'.")

    def _convert(self, text: str, kind: Any) -> Any:
        if kind is NoneType or not text:
            raise ValueError(text)
        if choices := {str(choice).lower(): choice for choice in get_args(kind)}:
            return choices[click.Choice(list(choices))(text.lower())]
        if kind is bool:
            return click.BOOL(text)
        if kind in (int, float) and not math.isfinite(click.FloatRange(*self.bounds)(text)):
            raise ValueError(text)
        return Path(text).expanduser() if kind is Path else kind(text)

    def _describe(self, kind: Any) -> str:
        if get_origin(kind) is Literal:
            return " or ".join(map(str, get_args(kind)))
        limits = zip((" from", " up to"), self.bounds, strict=True)
        bounds = "".join(f"{word} {limit}" for word, limit in limits if limit is not None)
        return TYPE_NAMES.get(kind, str(kind)) + (bounds if kind in (int, float) else "")


def options_of(cls: type) -> dict[str, Option]:
    if not is_dataclass(cls):
        return {}
    hints, options = get_type_hints(cls), {}
    for field in fields(cls):
        if field.init:
            hint = hints[field.name]
            types = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
            default = None if field.default is MISSING else field.default
            about = {k: v for k, v in field.metadata.items() if k in ("help", "bounds", "tries")}
            options[field.name] = Option(field.name, types, default, **about)
    return options


def values_of(component: object) -> dict[str, Any]:
    """A component's options as a record holds them. A file is named without its folder."""
    return _values(component) | {name: path.name for name, path in paths_of(component).items()}


def paths_of(component: object) -> dict[str, Path]:
    """The options that are paths, or text that spells out a place on this machine."""
    return {
        name: Path(value).expanduser()
        for name, value in _values(component).items()
        if isinstance(value, Path)
        or (isinstance(value, str) and (value.startswith("~/") or Path(value).is_absolute()))
    }


def _values(component: object) -> dict[str, Any]:
    return {name: getattr(component, name) for name in options_of(type(component))}
