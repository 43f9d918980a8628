"""Checks of a strategy. A docstring says what was being tried when an exception came."""

import torch

from openbench.api.pool import Round, Strategy
from openbench.testing.expectations import USE_SEEDS, Subject, expect, watching
from openbench.testing.samples import (
    LATER,
    LONE,
    SCARCE,
    USUAL,
    recruited,
    round_for,
    shared_tensors,
)


def shape(subject: Subject) -> None:
    """It was asked for one item, for ten, and for all that are left."""
    for count in (1, 10, None):
        state = round_for(strategy := recruited(subject.new()), USUAL)
        _picks(strategy, state, count or len(state.unlabelled))


def seeding(subject: Subject) -> None:
    """Two instances were asked for ten items."""
    first, second = (_picks(s := recruited(subject.new()), round_for(s, USUAL)) for _ in range(2))
    expect(first == second, USE_SEEDS)


def unchanged_inputs(subject: Subject) -> None:
    """It was asked for ten items."""
    state = round_for(strategy := recruited(subject.new()), USUAL)
    expect_unchanged = watching(shared_tensors(state))
    _picks(strategy, state)
    expect_unchanged()


def one_sample_classes(subject: Subject) -> None:
    """Classes had one item, and then a single item was labelled. Cap k at what there is."""
    for labelled in (SCARCE, LONE):
        _picks(strategy := recruited(subject.new()), round_for(strategy, labelled))


def refitting(subject: Subject) -> None:
    """It had a second round, with more classes. Read what is labelled from each round's state."""
    strategy = recruited(subject.new())
    for number, labelled in enumerate((USUAL, LATER), 2):
        _picks(strategy, round_for(strategy, labelled, number))


CHECKS = (shape, seeding, unchanged_inputs, one_sample_classes, refitting)


def _picks(strategy: Strategy, state: Round, count: int = 10) -> list[int]:
    free = set(state.unlabelled.tolist())
    ids = torch.as_tensor(strategy.select(state, count))
    expect(
        ids.shape == (count,) and not ids.is_floating_point(),
        f"Asked for {count} ids, it gives {ids.dtype} of shape {(*ids.shape,)}. Return a flat "
        "tensor of `count` whole numbers.",
    )
    expect(len(set(ids.tolist())) == count, "It picks an item twice. Draw without replacement.")
    expect(
        free.issuperset(ids.tolist()),
        "It picks an item that is not unlabelled. Turn positions into ids: state.unlabelled[...].",
    )
    return ids.tolist()
