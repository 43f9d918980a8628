"""What `openbench.run` returns."""

from typing import TYPE_CHECKING

from openbench.api.record import Record
from openbench.runs.names import distinct_options

if TYPE_CHECKING:
    import pandas as pd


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
