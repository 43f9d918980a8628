"""A leaderboard as a table with a title."""

from collections import defaultdict
from collections.abc import Sequence

from openbench.reports.leaderboard import Board
from openbench.reports.tables import TextTable
from openbench.runs.names import shown


def board_tables(boards: Sequence[Board]) -> list[TextTable]:
    tables = []
    for board, title in zip(boards, board_titles(boards), strict=True):
        layout, mean, footer = board.layout, board.rows[0].mean, []
        rows = [
            [row.method, row.training, str(len(row.seeds)), *layout.cells(row.mean, row.deviation)]
            for row in board.rows
        ]
        if "random_labels_90" in mean:
            chance = {k.removeprefix("random_"): v for k, v in mean.items() if "random_" in k}
            truthful = board.setting.get("oracle") == "which-class"
            name = "(chance, computed)" if truthful else "(chance, with true answers)"
            footer.append([name, "", "", *layout.cells(chance, {})])
        header = ["Method", "Trained", "Seeds", *layout.headings]
        tables.append(TextTable(header, rows, title, numbers_from=2, footer=footer))
    return tables


def board_titles(boards: Sequence[Board]) -> list[str]:
    """Boards that would share a title are told apart by the rest of their settings."""
    titles, twins = list(map(_title, boards)), defaultdict(list)
    for title, board in zip(titles, boards, strict=True):
        twins[title].append(board.setting)
    differing = {
        title: {k for s in same for k in s | same[0] if s.get(k) != same[0].get(k)}
        for title, same in twins.items()
    }
    return [
        title + "".join(f", {k} {shown(v)}" for k, v in b.setting.items() if k in differing[title])
        for title, b in zip(titles, boards, strict=True)
    ]


def _title(board: Board) -> str:
    setting = board.setting
    parts = [f"{setting[key]} {key}" for key in ("split", "order") if key in setting]
    if isinstance(shares := setting.get("shares"), list):
        parts.append(f"single step at {', '.join(str(s).removesuffix('.0') for s in shares)}%")
    if "batch" in setting:
        parts.append(f"batches of {setting['batch']}")
    if setting.get("rounds", "all") != "all":
        parts.append(f"{setting['rounds']} rounds")
    size = f" at {setting['image_size']} px" if setting.get("image_size") else ""
    parts.append(f"{setting.get('encoder')}{size}")
    if setting.get("pretraining"):
        parts.append(f"{setting['pretraining']} weights")
    if setting.get("oracle") and setting.get("budget") is not None:
        parts.append(f"{setting['oracle']} oracle with {setting['budget']} questions")
    elif setting.get("oracle") not in (None, "which-class"):
        parts.append(f"{setting['oracle']} oracle")
    return f"{board.benchmark}: {', '.join(parts)}"
