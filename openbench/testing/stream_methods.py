"""Checks of a stream method. A docstring says what was being tried when an exception came."""

from typing import Any

from openbench.api.benchmark import Dataset
from openbench.api.protocol import Trace
from openbench.api.stream import Item, Support
from openbench.registry.lookup import lookup
from openbench.testing.expectations import USE_SEEDS, Subject, expect, watching
from openbench.testing.trials import dataset, same, trace_of

QUICK = {"epochs": 2}


def shape(subject: Subject) -> None:
    """It had four known classes and a stream of eight. assign must return one whole number."""
    _stream(subject.new(**QUICK))


def finiteness(subject: Subject) -> None:
    """It had four known classes and a stream of eight."""
    method = subject.new(**QUICK)
    assign = method.assign

    def checked(item: Item) -> int:
        remedy = "The network that fit returns gives NaN or infinity. Clamp before log or division."
        expect(item.features.isfinite().all(), remedy)
        return assign(item)

    method.assign = checked
    _stream(method)


def seeding(subject: Subject) -> None:
    """Two instances had the same stream."""
    expect(same(_stream(subject.new(**QUICK)), _stream(subject.new(**QUICK))), USE_SEEDS)


def unchanged_inputs(subject: Subject) -> None:
    """It had four known classes and a stream of eight."""
    method, watches = subject.new(**QUICK), []
    fit = method.fit

    def watched(support: Support) -> Any:
        text = {} if support.text is None else {"support.text": support.text}
        watches.append(watching({"support.labels": support.labels, **text}))
        return fit(support)

    method.fit = watched
    _stream(method)
    watches[0]()


def one_sample_classes(subject: Subject) -> None:
    """A known class had one support image, and so no variance. Pool over the classes."""
    _stream(subject.new(**QUICK), dataset((30, 30, 30, 2, 10, 10, 10, 1)))


def refitting(subject: Subject) -> None:
    """One instance had two streams, with different numbers of known classes."""
    _stream(used := subject.new(**QUICK), dataset((20,) * 6))
    expect(
        same(_stream(used), _stream(subject.new(**QUICK))),
        "After a second fit it answers unlike a new instance. Set every attribute afresh in fit.",
    )


CHECKS = (shape, finiteness, seeding, unchanged_inputs, one_sample_classes, refitting)


def _stream(method: Any, data: Dataset | None = None) -> Trace:
    data = data or dataset()
    protocol = lookup("protocol", method.default_protocol)
    return trace_of(method, protocol.create({"known": len(data.class_names) // 2}), data)
