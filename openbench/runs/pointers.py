"""Which record a cluster gave for a planned run. Its hardware may have led to another id."""

from pathlib import Path

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.runs.planning import Run
from openbench.runs.records import read_record
from openbench.storage.digests import digest
from openbench.storage.files import atomic
from openbench.storage.home import cache, home


def point(planned: Run, record: Path) -> None:
    with atomic(_pointer(planned)) as scratch:
        scratch.write_text(str(record.relative_to(home())), "utf-8")


def finished_on_cluster(planned: Run) -> Record | None:
    try:
        return read_record(home(_pointer(planned).read_text("utf-8")))
    except (FileNotFoundError, UsageError):
        return None


def _pointer(planned: Run) -> Path:
    return cache("cluster", digest(planned.identity["id"], planned.job.given))
