"""Checks of a learner. A docstring says what was being tried when an exception came."""

from torch import Tensor

from openbench.api.items import Examples
from openbench.api.learner import Learner
from openbench.testing.expectations import USE_SEEDS, Subject, close, expect, watching
from openbench.testing.samples import LATER, LONE, SCARCE, USUAL, examples


def shape(subject: Subject) -> None:
    """It was fitted on four classes."""
    _logits(subject.new(), examples(USUAL))


def seeding(subject: Subject) -> None:
    """Two instances were fitted on the same items."""
    first, second = (_logits(subject.new(), examples(USUAL)) for _ in range(2))
    expect(close(first, second, share=1e-6), USE_SEEDS)


def unchanged_inputs(subject: Subject) -> None:
    """It was fitted on four classes."""
    known = examples(USUAL)
    expect_unchanged = watching({"the features": known.items.features, "the labels": known.labels})
    _logits(subject.new(), known)
    expect_unchanged()


def one_sample_classes(subject: Subject) -> None:
    """It was fitted on classes of one item, and on a single item. Hold out nothing of those."""
    for labelled in (SCARCE, LONE):
        _logits(subject.new(), examples(labelled))


def refitting(subject: Subject) -> None:
    """It was fitted on four classes and then on six. Let the output layer grow."""
    learner = subject.new()
    for labelled in (USUAL, LATER):
        _logits(learner, examples(labelled))


CHECKS = (shape, seeding, unchanged_inputs, one_sample_classes, refitting)


def _logits(learner: Learner, known: Examples) -> Tensor:
    logits = learner.fit(known, None)(known.items.features).detach()
    expect(logits.shape[1] == known.labels.max() + 1, "Give the classifier one output a class.")
    expect(logits.isfinite().all(), "A logit is NaN or infinite. Lower the rate, or clamp.")
    return logits
