"""What `openbench run` prints."""

from collections.abc import Mapping, Sequence

from openbench.api.record import Record
from openbench.reports.columns import SINGLE_STEP, layout_of
from openbench.reports.tables import TextTable
from openbench.runs.names import distinct_names, run_names

RIVAL = "new_classes by "


def results_tables(records: Sequence[Record]) -> list[TextTable]:
    """A table for each kind of result, and one for each analysis that was asked for."""
    runs = list(zip(distinct_names([vars(r) for r in records]), records, strict=True))
    tables = []
    for layout in dict.fromkeys(layout_of(record.setting, record.metrics) for record in records):
        rows = [
            [
                name,
                r.benchmark,
                str(r.seed),
                *layout.cells(r.metrics | {"seconds": r.seconds["total"]}, {}),
            ]
            for name, r in runs
            if layout_of(r.setting, r.metrics) == layout
        ]
        tables.append(
            TextTable(["Method", "Benchmark", "Seed", *layout.headings], rows, numbers_from=2)
        )
    for title, record in zip(run_names([vars(r) for r in records]), records, strict=True):
        if layout_of(record.setting, record.metrics) is SINGLE_STEP:
            tables.append(_by_share(record.curves, title))
        if any(curve.startswith(RIVAL) for curve in record.curves):
            tables.append(_rivals(record.curves, title))
    return tables


def _by_share(curves: Mapping[str, Sequence[float | None]], title: str) -> TextTable:
    layout = SINGLE_STEP
    rows = [
        [f"{share:g}%", *layout.cells({name: v[i] for name, v in curves.items()}, {})[:-1]]
        for i, share in enumerate(curves["share"])
    ]
    return TextTable(["Labelled", *layout.headings[:-1]], rows, title, numbers_from=0)


def _rivals(curves: Mapping[str, Sequence[float | None]], title: str) -> TextTable:
    """A rival may count one class in many rounds, since only the method's picks are labelled."""
    names = ["new_classes", *(name for name in curves if name.startswith(RIVAL))]
    columns = [[value or 0 for value in curves[name][1:]] for name in names]
    rows = [
        [str(n), *(f"{v:g}" for v in row)] for n, row in enumerate(zip(*columns, strict=True), 2)
    ]
    rows.append(["Sum", *(f"{sum(column):g}" for column in columns)])
    header = ["Round", "Found", *(name.removeprefix(RIVAL) for name in names[1:])]
    return TextTable(header, rows, f"{title}: new classes in each rival's batch", numbers_from=0)
