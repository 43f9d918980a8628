"""Tables of text, for a terminal or as Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column, Table


@dataclass(frozen=True)
class TextTable:
    """Cells are plain text in every format, whatever they contain."""

    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    title: str = ""
    numbers_from: int | None = None  # the first of the right-aligned columns

    def print(self) -> None:
        console = Console(markup=False, highlight=False, emoji=False)
        if not console.is_terminal:
            console.width = 200  # a file or a pipe is better off without wrapped cells
        columns = [
            Column(name, justify="right" if self._numeric(i) else "left", overflow="fold")
            for i, name in enumerate(self.header)
        ]
        table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in self.rows:
            table.add_row(*row)
        if self.title:
            console.print(self.title, style="bold")
        console.print(table)

    def markdown(self) -> str:
        def line(cells: Iterable[str]) -> str:
            return f"| {' | '.join(map(_escaped, cells))} |\n"

        rule = "".join("|--:" if self._numeric(i) else "|---" for i in range(len(self.header)))
        title = f"### {_escaped(self.title)}\n\n" if self.title else ""
        return f"{title}{line(self.header)}{rule}|\n{''.join(map(line, self.rows))}"

    def _numeric(self, column: int) -> bool:
        return self.numbers_from is not None and column >= self.numbers_from


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))
