"""What a check is, and how it fails."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from openbench.protocols.seeding import seed_everything
from openbench.registry.lookup import Found

ROUNDING = 1e-3  # as a share of the values' size
USE_SEEDS = (
    "Two runs with one seed differ. Draw from torch's, NumPy's or Python's global generator, which "
    "openbench seeds, and not from a new generator, the clock or a set's order."
)


class Unmet(Exception):
    """Says what is wrong, and how to mend it."""


class Skipped(Exception):
    """Says why a check cannot be made."""


@dataclass(frozen=True)
class Subject:
    found: Found
    options: Mapping[str, Any]

    def new(self, seed: int = 0, /, **defaults: Any) -> Any:
        """A new instance, made with the random generators freshly seeded."""
        seed_everything(seed)
        return self.found.create({**defaults, **self.options})


Check = Callable[[Any], None]


def expect(holds: object, remedy: str) -> None:
    if not holds:
        raise Unmet(remedy)


def close(first: Tensor, second: Tensor, share: float = ROUNDING) -> bool:
    reach = share * float(first.double().abs().mean())
    same_shape = first.shape == second.shape
    return same_shape and torch.allclose(first.double(), second.double(), share, reach)


def watching(tensors: Mapping[str, Tensor]) -> Callable[[], None]:
    """Returns the function that expects them to be as they are now."""
    before = {name: tensor.clone() for name, tensor in tensors.items()}

    def expect_unchanged() -> None:
        changed = [
            name for name, tensor in tensors.items() if not torch.equal(tensor, before[name])
        ]
        expect(
            not changed,
            f"It changes {' and '.join(changed)} in place, which others read too. Write x = x / n "
            "for x /= n, avoid methods that end in _, or work on a .clone().",
        )

    return expect_unchanged
