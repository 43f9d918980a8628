"""A method with the components that it runs under."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openbench.api.learner import Learner
from openbench.api.protocol import Method, Protocol
from openbench.data.definitions import DEFAULT_ENCODER, Definition
from openbench.errors import UsageError
from openbench.registry.lookup import Found, lookup
from openbench.runs.request import Request


@dataclass(frozen=True)
class Cast:
    method: Found
    protocol: Found
    oracle: Found | None
    learner: Found | None

    @classmethod
    def of(cls, request: Request, name: str | type) -> "Cast":
        method = lookup("method", name)
        if not issubclass(usual := method.cls, Method):
            raise UsageError(
                f"{method.name} is not a method. Subclass Detector, Strategy or StreamMethod from "
                "openbench.api."
            )
        oracle, learner = usual.default_oracle, usual.default_learner
        return cls(
            method,
            lookup("protocol", request.protocol or usual.default_protocol),
            lookup("oracle", request.oracle or oracle) if oracle else None,
            lookup("learner", learner) if learner else None,
        )

    @property
    def members(self) -> list[Found]:
        return [found for found in (self.method, self.protocol, self.oracle, self.learner) if found]

    def create_learner(self, options: Mapping[str, Any]) -> Learner | None:
        if self.learner is None:
            return None
        return self.learner.create({**self._protocol.learner_defaults, **options})

    def encoder(self, request: Request, source: Definition | Path) -> Found | None:
        if isinstance(source, Definition):
            return lookup("encoder", request.encoder or source.encoder)
        if source.suffix.lower() == ".npz":
            return None
        usual = self._protocol.default_encoder or DEFAULT_ENCODER
        return lookup("encoder", request.encoder or usual)

    @property
    def _protocol(self) -> type[Protocol]:
        if not issubclass(self.protocol.cls, Protocol):
            raise UsageError(f"{self.protocol.name} is not an openbench.api.Protocol.")
        return self.protocol.cls
