"""The method, the encoder and the options that a project runs with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from openbench.registry.lookup import Found, check_options, lookup
from openbench.registry.options import paths_of, values_of

POOL_METHOD = "scout"
STREAM_METHOD = "scout-stream"
ENCODER = "vit_small_patch14_dinov2.lvd142m"
ENCODER_OPTIONS = {"framing": "whole"}  # nobody has centred the subject of these photos


@dataclass(frozen=True)
class Choices:
    method: str
    encoder: str = ENCODER
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)

    def changed(self, method: str | None, encoder: str | None, seed: int | None) -> "Choices":
        return Choices(
            _anchored(method or self.method),
            _anchored(encoder or self.encoder),
            self.seed if seed is None else seed,
            self.options,
        )

    def with_options(self, given: Mapping[str, Any], components: Sequence[Found]) -> "Choices":
        """Checked, and in a form that means the same from any folder. Earlier options stay while
        a component has them.
        """
        names = {name for found in components for name in found.options}
        options = {k: v for k, v in self.options.items() if k in names} | dict(given)
        check_options(options, components)
        for found in components:
            component = found.create(options)
            paths = {name: str(path.absolute()) for name, path in paths_of(component).items()}
            options |= {k: v for k, v in (values_of(component) | paths).items() if k in options}
        return replace(self, options=options)

    def create_encoder(self) -> Any:
        return lookup("encoder", self.encoder).create({**ENCODER_OPTIONS, **self.options})


def _anchored(name: str) -> str:
    file, _, attribute = name.rpartition(":")
    return f"{Path(file).absolute()}:{attribute}" if file.endswith(".py") else name
