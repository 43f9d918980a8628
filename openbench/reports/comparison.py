"""Two methods, seed by seed: a seed gives both the same stream order or the same first batch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, stdev

from openbench.api.record import Record
from openbench.errors import UnknownNameError, UsageError
from openbench.reports.board_tables import board_titles
from openbench.reports.columns import Layout
from openbench.reports.leaderboard import Board, Row, figures, leaderboards
from openbench.reports.tables import TextTable

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Difference:
    """Means over the shared seeds, and Student's interval."""

    first: float
    second: float
    difference: float
    interval: tuple[float, float] | None  # None for one seed


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    settings: list[str]  # one, or each method's if their oracles differ
    seeds: list[int]
    metrics: dict[str, Difference]  # not those that a seed missed: the others would flatter
    layout: Layout

    def table(self) -> TextTable:
        rows = []
        for column in self.layout.columns:
            if found := self.metrics.get(column.metric):
                plain, signed = f"{{:.{column.decimals}f}}", f"{{:+.{column.decimals}f}}"
                span = " to ".join(map(signed.format, found.interval)) if found.interval else "–"
                means = map(plain.format, (found.first, found.second))
                change = signed.format(found.difference)
                rows.append([column.heading, *means, change, span])
            else:
                rows.append([column.heading, *"––––"])
        names = [self.first, self.second, "Difference", f"{CONFIDENCE:.0%} interval"]
        note = f"Shared seeds: {len(self.seeds)}."
        note += " An interval takes two or more." * (len(self.seeds) < 2)
        note += " A metric that a seed lacks has no mean." * any(row[1] == "–" for row in rows)
        note += " Their oracles differ." * (len(self.settings) > 1)
        title = " against ".join(self.settings)
        return TextTable(["Metric", *names], rows, title, numbers_from=1, note=note)


def compare(records: Sequence[Record], first: str, second: str, on: str) -> list[Comparison]:
    """One for each setting that both have run in. Failing that, the oracle may differ."""
    if not (boards := leaderboards(records, [on])):
        raise UsageError(f"Nothing has run on {on}. Start with `openbench run METHODS {on}`.")
    by_id, titles = {record.id: record for record in records}, board_titles(boards)
    pairs = [
        (i, j, a, b)
        for (i, a), (j, b) in product(*(_named(boards, name, by_id) for name in (first, second)))
        if a is not b and set(a.seeds) & set(b.seeds) and _alike(boards[i], boards[j])
    ]
    if not pairs:
        raise UsageError(
            f"{first} and {second} share no setting and seed on {on}. Name two rows of "
            f"`openbench leaderboard {on}`, or run both with the same flags and --seeds."
        )
    comparisons = []
    for i, j, a, b in [pair for pair in pairs if pair[0] == pair[1]] or pairs:
        ours, theirs = ({by_id[k].seed: figures(by_id[k]) for k in row.ids} for row in (a, b))
        seeds = sorted(ours.keys() & theirs.keys())
        both = [(ours[seed], theirs[seed]) for seed in seeds]
        metrics = {
            name: difference([(x[name], y[name]) for x, y in both])
            for name in both[0][0]
            if all(name in x and name in y for x, y in both)
        }
        settings = list(dict.fromkeys((titles[i], titles[j])))
        comparisons.append(
            Comparison(a.method, b.method, settings, seeds, metrics, boards[i].layout)
        )
    return comparisons


def difference(pairs: Sequence[tuple[float, float]]) -> Difference:
    from scipy.special import stdtrit

    gaps, interval = [a - b for a, b in pairs], None
    if (count := len(gaps)) > 1:
        reach = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * stdev(gaps) / count**0.5
        interval = fmean(gaps) - reach, fmean(gaps) + reach
    first, second = map(fmean, zip(*pairs, strict=True))
    return Difference(first, second, fmean(gaps), interval)


def _named(boards: Sequence[Board], name: str, by_id: dict[str, Record]) -> list[tuple[int, Row]]:
    """The rows of this name in any version of the code, or else the method's with any options."""
    rows = [(number, row) for number, board in enumerate(boards) for row in board.rows]
    short = re.sub(r"^.*/(?=[^/]*\.py:)", "", name)  # records name a file without its folder
    exact = [
        (number, row)
        for number, row in rows
        if _words(short) in (_words(row.method), _words(row.method.partition(" @")[0]))
    ]
    if found := exact or [(n, row) for n, row in rows if by_id[row.ids[0]].method == short]:
        return found
    raise UnknownNameError(f"row of {boards[0].benchmark}", name, (row.method for _, row in rows))


def _words(name: str) -> set[str]:
    """Options may come in any order, and 2 is 2.0."""
    return {word.removesuffix(".0") for word in name.split()} - {"(latest)"}


def _alike(first: Board, second: Board) -> bool:
    if first.setting.get("oracle") == second.setting.get("oracle"):
        return first is second
    shared = first.setting.keys() & second.setting.keys() - {"oracle", "budget"}
    return all(first.setting[key] == second.setting[key] for key in shared)
