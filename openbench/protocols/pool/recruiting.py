"""Detectors by name, for a committee or an analysis."""

import re
from typing import Any

from openbench.api.detector import Detector
from openbench.api.pool import Recruiter
from openbench.errors import UsageError
from openbench.registry.lookup import check_options, lookup
from openbench.registry.options import paths_of, values_of
from openbench.storage.digests import digest, paths_digest
from openbench.storage.source import source_digest

OPTION = re.compile(r"\s+([\w-]+)\s*=\s*(\S+)")


def recruit(names: str, **shared: Any) -> dict[str, Detector]:
    """From a list such as "margin, knn k=5, my.py:Mine". Each is keyed by its name and options."""
    detectors = {}
    for entry in filter(str.strip, re.split(r"[,;]|\+(?!\d)", names)):
        found = lookup("method", OPTION.sub("", entry).strip())
        if not issubclass(found.cls, Detector):
            raise UsageError(f"{found.name} is not a detector: it gives no score to each item.")
        options = {key.replace("-", "_"): value for key, value in OPTION.findall(entry)}
        check_options(options, [found])
        key = " ".join([found.name, *(f"{name}={value}" for name, value in options.items())])
        if key in detectors:
            raise UsageError(f"{key} is listed twice in '{names}'. Keep one.")
        detectors[key] = found.create(shared | options)
    if not detectors:
        raise UsageError(f"'{names}' names no detector. Write a list such as margin,rmd.")
    return detectors


class Staff:
    """All the detectors that a strategy recruits, and those that they recruit in turn."""

    def __init__(self, pretraining: str | None, setting: str) -> None:
        self.recruiter = Recruiter(pretraining, setting, self.hire)
        self._hired: list[tuple[str, Detector]] = []

    def hire(self, names: str, **shared: Any) -> dict[str, Detector]:
        hired = recruit(names, **shared)
        self._hired += hired.items()
        for detector in hired.values():
            detector.recruit(self.recruiter)
        return hired

    @property
    def detectors(self) -> dict[str, Detector]:
        return dict(self._hired)

    @property
    def digest(self) -> str:
        """Names their options, their files and their code."""
        return digest(
            [
                [name, values_of(d), paths_digest(paths_of(d).values()), source_digest(type(d))]
                for name, d in self._hired
            ]
        )
