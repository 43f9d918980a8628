"""Checks of an oracle. A docstring says what was being tried when an exception came."""

from numbers import Integral

from openbench.api.oracle import Oracle
from openbench.testing.expectations import USE_SEEDS, Subject, expect

QUESTIONS, CLASSES = 60, 5


def shape(subject: Subject) -> None:
    """It was asked about items of five classes."""
    oracle = subject.new(budget=2 * QUESTIONS)
    expect(oracle.compares or oracle.names_classes, "Define _same, _label or both.")
    labels, _ = _answers(oracle)
    expect(all(isinstance(label, Integral) for label in labels), "_label must return an int.")


def direction(subject: Subject) -> None:
    """It was asked about items of five classes."""
    labels, matches = _answers(subject.new(budget=2 * QUESTIONS))
    right = sum(label == item % CLASSES for item, label in enumerate(labels))
    expect(
        (not labels or right > len(labels) / CLASSES)
        and (not matches or matches.count(1) > matches.count(0)),
        "It is no better than chance. Return answers that come from self._truth(item).",
    )


def counting(subject: Subject) -> None:
    """It was asked about items of five classes."""
    oracle = subject.new(budget=2 * QUESTIONS)
    labels, matches = _answers(oracle)
    expect(
        oracle.queries
        == len(labels) + len(matches)
        == oracle.allowance(CLASSES) - oracle.remaining,
        "It miscounts the questions. Override _same and _label, not match and label, and call "
        "super().start(...).",
    )


def seeding(subject: Subject) -> None:
    """Two instances had the same questions."""
    first, second = (_answers(subject.new(budget=2 * QUESTIONS)) for _ in range(2))
    expect(first == second, f"{USE_SEEDS} An oracle has self._random too.")


CHECKS = (shape, direction, counting, seeding)


def _answers(oracle: Oracle) -> tuple[list[int], list[int | None]]:
    """Of each item's two candidates, the second is of its class."""
    oracle.start(lambda item: item % CLASSES, CLASSES, seed=0)
    items = range(oracle.remaining // 2)
    labels = [oracle.label(item) for item in items if oracle.names_classes]
    return labels, [oracle.match(i, [i + 1, i + CLASSES]) for i in items if oracle.compares]
