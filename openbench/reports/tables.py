"""Tables of text, for a terminal, or as Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len
from rich.console import Console

GAP = "  "
LEAST_WIDTH = 7  # of a column that is wrapped
FILE_WIDTH = 200  # a file or a pipe is better off without wrapped cells
LATEX = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {'"': r"\texttt{\char34}", "±": r"$\pm$", "−": "$-$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "(": "{(}"}  # a line's end or a rule would take these
)


@dataclass(frozen=True)
class TextTable:
    """Cells are plain text in every format, whatever they contain."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    numbers_from: int | None = None  # the first of the right-aligned columns
    footer: Sequence[Sequence[str]] = ()  # rows that take no part in the ranking
    note: str = ""

    def numeric(self, column: int) -> bool:
        return self.numbers_from is not None and column >= self.numbers_from

    def print(self) -> None:
        """Laid out here, since rich's tables take a second for a few hundred rows."""
        console = Console(markup=False, highlight=False, emoji=False)
        room = console.width if console.is_terminal else FILE_WIDTH
        header, *rows = (list(map(_plain, r)) for r in (self.header, *self.rows, *self.footer))
        widths = [max(map(cell_len, cells)) for cells in zip(header, *rows, strict=True)]
        if self.title:
            console.print(_plain(self.title), style="bold", soft_wrap=True)
        lines = []
        for block in self._blocks(widths, room):
            rule = "─" * (sum(block.values()) + len(GAP) * (len(block) - 1))
            lines += ["", *self._lines(header, block), rule]
            lines += [line for row in rows for line in self._lines(row, block)]
        console.file.write("\n".join([*lines, *wrap(_plain(self.note), room), "", ""]))

    def markdown(self) -> str:
        def line(cells: Iterable[str]) -> str:
            return f"| {' | '.join(map(_markdown, cells))} |\n"

        rule = "".join("|--:" if self.numeric(i) else "|---" for i in range(len(self.header)))
        title = f"### {_markdown(self.title)}\n\n" if self.title else ""
        body = "".join(map(line, [*self.rows, *self.footer]))
        note = f"\n{_markdown(self.note)}\n" if self.note else ""
        return f"{title}{line(self.header)}{rule}|\n{body}{note}"

    def latex(self) -> str:
        """A float for a document that loads booktabs. With graphicx, it shrinks to the line."""

        def lines(rows: Iterable[Sequence[str]]) -> list[str]:
            return [f"    {' & '.join(map(_latex, cells))} \\\\" for cells in rows]

        columns = "".join("r" if self.numeric(i) else "l" for i in range(len(self.header)))
        caption = _latex(". ".join(filter(None, (self.title, self.note))))
        parts = [
            r"\begin{table}[htbp]",
            r"  \centering\small",
            rf"  \caption{{{caption}}}",
            rf"  \sbox0{{\begin{{tabular}}{{{columns}}}",
            r"    \toprule",
            *lines([self.header]),
            r"    \midrule",
            *lines(self.rows),
            *([r"    \midrule", *lines(self.footer)] if self.footer else []),
            r"    \bottomrule",
            r"  \end{tabular}}",
            r"  \ifdim\wd0>\linewidth\ifdefined\resizebox",
            r"    \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
            r"  \medskip\usebox0",
            r"\end{table}",
        ]
        return "\n".join(parts) + "\n"

    def _blocks(self, widths: Sequence[int], room: int) -> list[dict[int, int]]:
        """Widths by column. Prose is wrapped, but figures that do not fit go in a block below."""
        fitted = [min(width, room) for width in widths]
        least = LEAST_WIDTH if self.numbers_from is None else max(room // 2 - 1, LEAST_WIDTH)
        while sum(fitted) + len(GAP) * (len(fitted) - 1) > room and max(fitted) > least:
            fitted[fitted.index(max(fitted))] -= 1
        blocks = [{0: fitted[0]}]
        for column, width in enumerate(fitted[1:], 1):
            if sum(blocks[-1].values()) + len(GAP) * len(blocks[-1]) + width > room:
                blocks.append({0: fitted[0]})
            blocks[-1][column] = width
        return blocks

    def _lines(self, row: Sequence[str], block: Mapping[int, int]) -> Iterator[str]:
        wrapped = ([row[c]] if len(row[c]) <= w else wrap(row[c], w) for c, w in block.items())
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = []
            for part, (column, width) in zip(parts, block.items(), strict=True):
                space = " " * (width - cell_len(part))
                padded.append(space + part if self.numeric(column) else part + space)
            yield GAP.join(padded).rstrip()


def _plain(text: str) -> str:
    """On one line, and without the control codes that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", _plain(text))


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _plain(text).translate(LATEX))
