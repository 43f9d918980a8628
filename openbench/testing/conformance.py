"""Running the checks that suit a component."""

import inspect
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from openbench import api
from openbench.api.hooks import Kind
from openbench.errors import UsageError
from openbench.registry.files import forget_files
from openbench.registry.lookup import Found, check_options, lookup
from openbench.registry.plugins import registry
from openbench.testing import (
    benchmarks,
    detectors,
    encoders,
    learners,
    oracles,
    protocols,
    strategies,
    stream_methods,
)
from openbench.testing.expectations import Check, Skipped, Subject, Unmet, expect

SUITES: dict[type, tuple[Kind, Sequence[Check]]] = {  # a subclass before its base
    api.Detector: ("method", detectors.CHECKS),
    api.Strategy: ("method", strategies.CHECKS),
    api.StreamMethod: ("method", stream_methods.CHECKS),
    api.Encoder: ("encoder", encoders.IMAGE_CHECKS),
    api.TextEncoder: ("text-encoder", encoders.TEXT_CHECKS),
    api.Oracle: ("oracle", oracles.CHECKS),
    api.Protocol: ("protocol", protocols.CHECKS),
    api.Learner: ("learner", learners.CHECKS),
    api.Pretrainer: ("pretrainer", ()),
}
# Later checks would only repeat a fault in one of these, under a misleading name.
FOUNDATIONS = ("declaration", "shape", "finiteness", "seeding")


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["passed", "failed", "skipped"]
    message: str = ""

    def __str__(self) -> str:
        return "\n    ".join([f"{self.state:<8}{self.check}", *self.message.splitlines()])


def check(component: str | type, **options: Any) -> None:
    """Raise an AssertionError that says how to mend each failure.

    The component is a registered name, `file.py:Class` or a class. Keywords are its options.
    """
    __tracebackhide__ = True
    if failed := [str(f) for f in examine(component, options) if f.state == "failed"]:
        raise AssertionError("\n".join([f"{component} does not conform.", *failed]))


def examine(component: str | type, options: Mapping[str, Any]) -> Iterator[Finding]:
    subject, checks = _suite(component, options)
    broken = False
    for each in checks:
        name = each.__name__.replace("_", " ").replace("one sample", "one-sample")
        if broken:
            yield Finding(name, "skipped")
            continue
        yield (finding := _outcome(name, each, subject))
        broken = finding.state == "failed" and name in FOUNDATIONS


def declaration(subject: Subject) -> None:
    """A component must be possible to make from its options' defaults."""
    cls = subject.found.cls
    missing = sorted(getattr(cls, "__abstractmethods__", ()))
    expect(not missing, f"Define {' and '.join(missing)}.")
    hints = inspect.get_annotations(cls).items()
    stray = [name for name, hint in hints if name in vars(cls) and "ClassVar" not in str(hint)]
    expect(
        "__dataclass_fields__" in vars(cls) or not stray,
        f"Put @dataclass on {cls.__name__}, or -o cannot set {' and '.join(stray)}.",
    )
    subject.new()


def _suite(component: str | type, options: Mapping[str, Any]) -> tuple[Any, Sequence[Check]]:
    kind: Kind = "method"
    if isinstance(component, str) and ".py" not in component:
        kind = registry().find(None, component).kind
        if kind == "benchmark":
            check_options(options, [])
            return component, benchmarks.CHECKS
    forget_files()
    found = lookup(kind, component)
    for base, (kind, checks) in SUITES.items():
        if issubclass(found.cls, base):
            found = Found(kind, found.name, found.cls)
            if options:
                check_options(options, [found])
            return Subject(found, options), [declaration, *checks]
    bases = ", ".join(base.__name__ for base in SUITES)
    raise UsageError(f"{found.name} is no component. Subclass one of openbench.api's {bases}.")


def _outcome(name: str, each: Check, subject: Any) -> Finding:
    try:
        each(subject)
    except Unmet as unmet:
        return Finding(name, "failed", str(unmet))
    except Skipped as reason:
        return Finding(name, "skipped", str(reason))
    except Exception:
        return Finding(name, "failed", f"{inspect.getdoc(each)}\n{traceback.format_exc(-4)}")
    return Finding(name, "passed")
