"""The leaderboards as one web page that needs no other file."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from openbench.errors import one_line
from openbench.progress import notify, track
from openbench.reports.board_tables import board_tables
from openbench.reports.formats import Standings
from openbench.reports.published import published_tables
from openbench.storage.digests import digest

MOST_PLOTS = 40


def site(standings: Standings, draw: bool = True) -> str:
    boards, sections = standings.boards, defaultdict(list)
    plots = _plots(standings) if draw else {}
    for number, (board, table) in enumerate(zip(boards, board_tables(boards), strict=True)):
        entry = {"table": table, "plot": plots.get(number, ""), "runs": digest(board.rows)[:16]}
        sections[board.benchmark].append(entry)
    template = Path(__file__).with_name("site.html").read_text("utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    values: dict[str, Any] = {"sections": sections, "papers": published_tables(standings.figures)}
    return environment.from_string(template).render(values) + "\n"


def undrawn(page: str) -> str:
    """A page without its plots, whose bytes vary with matplotlib's version."""
    return re.sub("<svg.*?</svg>", "", page, flags=re.DOTALL)


def _plots(standings: Standings) -> dict[int, str]:
    from openbench.reports.plots import board_svg

    by_id, plots = {record.id: record for record in standings.records}, {}
    if len(standings.boards) > MOST_PLOTS:
        notify(f"Only the first {MOST_PLOTS} tables get plots. Name fewer benchmarks for others.")
    for number, board in enumerate(track(standings.boards[:MOST_PLOTS], "Plotting")):
        try:
            plots[number] = board_svg(board, by_id)
        except (LookupError, ValueError) as error:  # a damaged curve must not cost the page
            notify(
                f"A table of {board.benchmark} has no plot ({one_line(error)}). "
                "`openbench verify` names damaged records."
            )
    return plots
