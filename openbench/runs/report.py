"""How a request's runs ended."""

import traceback
from dataclasses import dataclass, field

from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.results import Results


class WorkerError(Exception):
    """A run failed in another process. The message holds the traceback, if there was one."""


@dataclass
class Report:
    results: Results = field(default_factory=Results)
    failed: list[str] = field(default_factory=list)  # the runs' names
    errors: dict[str, Exception] = field(default_factory=dict)  # one for each message

    def raise_failure(self) -> None:
        """Raise the first exception, or else the first mistake, after showing any others."""
        if not self.failed:
            return
        first, *others = sorted(self.errors.values(), key=lambda e: isinstance(e, UsageError))
        for error in others:
            mistake = isinstance(error, UsageError)
            notify(f"Error: {error}" if mistake else "".join(traceback.format_exception(error)))
        if self.results:
            notify(
                f"{len(self.failed)} of {len(self.failed) + len(self.results)} runs failed: "
                f"{'; '.join(self.failed)}. The others are saved, and will not be run again."
            )
        raise first
