"""The support set, as a stream method is given it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from torch import Tensor

from openbench.api.protocol import Inputs, View
from openbench.api.stream import Needs, Support
from openbench.errors import UsageError
from openbench.storage.digests import digest

MOST_VIEWS = 200


def check_views(needs: Needs) -> None:
    if needs.views != "fresh" and needs.views > MOST_VIEWS:
        raise UsageError(f"At most {MOST_VIEWS} views are cached. Use -o views=fresh for more.")


def support_views(needs: Needs, inputs: Inputs, rows: Sequence[int]) -> list[View]:
    """Those to cache."""
    count = _views(needs, inputs)
    return [(row, view) for row in rows for view in range(0 if count == "fresh" else 1 + count)]


def make_support(
    needs: Needs,
    inputs: Inputs,
    rows: Sequence[int],
    labels: Tensor,
    *,
    names: Sequence[str],
    text: Tensor | None,
    seed: int,
    digests: tuple[str, Mapping[str, str]],  # of the dataset, and of the text
    spare: Callable[[float], None] = lambda _: None,
) -> Support:
    views = _views(needs, inputs)

    def read(wanted: Sequence[View]) -> Tensor:
        return inputs.read([(rows[position], view) for position, view in wanted])

    return Support(
        labels=labels,
        class_names=names,
        text=None if text is None else text.to(labels.device),
        views=views,
        seed=seed,
        digest=digest(digests[0], list(rows), inputs.digest, views, digests[1]),
        _tail=inputs.tail,
        _read=read,
        bfloat16=inputs.bfloat16,
        spare=spare,
    )


def _views(needs: Needs, inputs: Inputs) -> int | Literal["fresh"]:
    return needs.views if inputs.augments and (needs.head or inputs.tail is not None) else 0
