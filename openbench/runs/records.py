"""Records on disk: one JSON file a run, with its trace beside it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.names import distinct_options
from openbench.storage.files import atomic
from openbench.storage.home import home, shipped

if TYPE_CHECKING:
    import pandas as pd

    from openbench.api.protocol import Trace


class Results(list[Record]):
    """The records of some runs."""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each run: its method, benchmark, seed, changed options, metrics and seconds."""
        import pandas as pd

        named = ("method", "benchmark", "seed", "training")
        varied = [name for options in distinct_options([vars(r) for r in self]) for name in options]
        return pd.DataFrame(
            {name: getattr(record, name) for name in named}
            | {k: v for part in record.options.values() for k, v in part.items() if k in varied}
            | record.metrics
            | {"seconds": record.seconds["total"]}
            for record in self
        )


def record_path(method: str, benchmark: str, seed: int, run_id: str) -> Path:
    folder, stem = (re.sub(r"[^\w-]+", "_", name)[:60] for name in (benchmark, method))
    return home("runs", folder, f"{stem}-seed{seed}-{run_id[:12]}.json")


def to_json(value: Any) -> str:
    """JSON for records, or anything that holds them."""
    return json.dumps(value, indent=2, default=lambda v: asdict(v) if type(v) is Record else str(v))


def save_record(path: Path, record: Record, trace: "Trace") -> None:
    """The trace goes first, so that no record is ever without one."""
    import numpy as np

    with atomic(path.with_suffix(".npz")) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **trace)
    with atomic(path) as scratch:
        scratch.write_text(to_json(record) + "\n", "utf-8")


def read_record(path: Path) -> Record:
    try:
        values = json.loads(path.read_bytes())
        if values["format"] > Record.format:
            raise UsageError(f"{path} is from a later openbench. Upgrade to read it.")
        record = Record(**values)
        numbers = [*record.metrics.values(), record.seconds["total"], record.seed]
        if not all(isinstance(number, int | float | None) for number in numbers):
            raise ValueError("a metric is not a number")
        parts = (
            record.setting,
            record.changed,
            record.digests,
            record.options["method"],
            record.curves,
        )
        if not all(isinstance(part, dict) for part in parts) or not record.provenance["finished"]:
            raise ValueError("a part is missing")
    except (OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a whole run record ({error}).") from error
    return record


def read_records(places: Iterable[Path]) -> list[Record]:
    """All records in some files or folders. A damaged one is reported and hides no other."""
    records = []
    for place in places:
        for path in [place] if place.is_file() else sorted(place.rglob("*.json")):
            try:
                records.append(read_record(path))
            except UsageError as error:
                notify(f"Skipped: {error}")
    return records


def stored_records(places: Sequence[Path]) -> list[Record]:
    """Those in the places given, or else the shipped ones and the user's own."""
    return read_records(places or [shipped("leaderboards"), home("runs")])
