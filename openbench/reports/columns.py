"""Which metrics a table shows, and which rank its rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Column:
    metric: str
    heading: str
    decimals: int = 1
    spread: bool = True


@dataclass(frozen=True)
class Layout:
    ranking: tuple[str, ...]  # higher is better; each settles the ties of those before
    columns: tuple[Column, ...]

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def cells(self, mean: Mapping[str, float | None], deviation: Mapping[str, float]) -> list[str]:
        cells = []
        for column in self.columns:
            value, spread = mean.get(column.metric), deviation.get(column.metric)
            cells.append("–" if value is None else f"{value:.{column.decimals}f}")
            if column.spread and spread is not None:
                cells[-1] += f" ± {spread:.{column.decimals}f}"
        return cells


SECONDS = Column("seconds", "Seconds", 0, spread=False)
STREAM = Layout(
    ("all",),
    (
        *(Column(name, name.capitalize()) for name in ("all", "old", "new")),
        *(Column(name, name.capitalize(), 0, spread=False) for name in ("clusters", "queries")),
        SECONDS,
    ),
)
POOL = Layout(
    ("saving_95", "saving_90", "coverage"),
    (
        *(Column(f"labels_{n}", f"To {n}%", 0) for n in (90, 95, 99, 100)),
        Column("saving_95", "Saving at 95%"),
        Column("coverage", "Coverage", spread=False),
        SECONDS,
    ),
)
SINGLE_STEP = Layout(
    ("novel_classes", "auroc"),
    (
        Column("auroc", "AUROC"),
        Column("aupr", "AUPR"),
        Column("novel_items", "x+"),
        Column("novel_classes", "N+"),
        Column("open_auroc", "Open AUROC"),
        Column("open_aupr", "Open AUPR"),
        Column("open_items", "Open x+"),
        Column("test_accuracy", "Test accuracy", spread=False),
        Column("epochs", "Epochs", 0, spread=False),
        SECONDS,
    ),
)


def layout_of(setting: Mapping[str, Any], metrics: Collection[str]) -> Layout:
    """A plugin's protocol shares a built-in's if it shares its scores. Else its first one ranks."""
    for protocol, mark, layout in (
        ("stream", "greedy_all", STREAM),
        ("pool", "random_labels_95", POOL),
        ("single-step", "novel_items", SINGLE_STEP),
    ):
        if setting.get("protocol") == protocol or mark in metrics:
            return layout
    own = [name for name in metrics if name != SECONDS.metric]
    return Layout(tuple(own[:1]), (*(Column(name, name, 2) for name in own), SECONDS))
