"""CSV files as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from openbench.errors import UsageError

MOST_BYTES = 256_000_000
HEADER_WITHIN = 50  # rows
SEPARATORS = ",;\t|"
FORMULA_MARKS = ("=", "+", "-", "@")
SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}
INVISIBLE = re.compile("[\0\u200b\ufeff]")
FLAGS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "known", "old"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n", "novel", "new"], False),
}


@dataclass(frozen=True)
class Table:
    """The wanted columns of a file. No cell is empty, unless its column may be."""

    path: Path
    lines: list[int]
    columns: dict[str, list[str]]

    def error(self, row: int, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.lines[row]}: {message}")

    def flags(self, column: str) -> list[bool]:
        for row, cell in enumerate(self.columns[column]):
            if folded(cell) not in FLAGS:
                raise self.error(row, f"{column} is '{cell}'. Write 1 or 0, or true or false.")
        return [FLAGS[folded(cell)] for cell in self.columns[column]]


def tidied(cell: str) -> str:
    """A name without stray spaces, or a whole number without the decimals that a program added."""
    text = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", cell)).split())
    if re.fullmatch(r"-?\d(\.\d+)?[eE]\+\d\d", text):  # as numpy.savetxt writes numbers
        text = format(Decimal(text).normalize(), "f")
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def folded(cell: str) -> str:
    """The same for all spellings of a name."""
    return tidied(cell).casefold().removesuffix(".")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if _is_formula(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def unguarded(cell: str) -> str:
    """Without the apostrophe that `csv_text` adds."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(FORMULA_MARKS)


def read_table(
    path: Path, wanted: Mapping[str, Sequence[str]], may_be_empty: Collection[str] = ()
) -> Table:
    """Read columns, each given with its other names. Titles and empty rows are passed over."""
    if path.stat().st_size > MOST_BYTES:
        raise UsageError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB for a table.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _parse(path, text, wanted, may_be_empty)
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise UsageError(f"{path} is not valid CSV ({error}). Check its quotes.") from error


def _parse(
    path: Path, text: str, wanted: Mapping[str, Sequence[str]], may_be_empty: Collection[str]
) -> Table:
    for separator in SEPARATORS:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for row in islice(rows, HEADER_WITHIN):
            header = [folded(cell) for cell in row]
            names = [next((n for n in (c, *wanted[c]) if n in header), None) for c in wanted]
            if all(names):
                break
        else:
            continue
        if twice := [name for name in names if name and header.count(name) > 1]:
            raise UsageError(f"{path} has two columns named '{twice[0]}'. Rename one.")
        places = {c: header.index(name) for c, name in zip(wanted, names, strict=True) if name}
        table = Table(path, [], {column: [] for column in wanted})
        for row in rows:
            if not "".join(row).strip() or _is_header(row, header):
                continue
            table.lines.append(rows.line_num)
            if "".join(row[len(header) :]).strip():
                raise table.error(-1, f"more cells than headings. Quote any with '{separator}'.")
            for column, place in places.items():
                cell = row[place].strip() if place < len(row) else ""
                if not cell and column not in may_be_empty:
                    raise table.error(-1, f"{column} is empty. Fill it in or delete the row.")
                if cell in SPREADSHEET_ERRORS:
                    raise table.error(-1, f"{column} is {cell}, a spreadsheet's error. Retype it.")
                if "\n" in cell:
                    raise table.error(-1, f"{column} runs over several lines. Check its quotes.")
                table.columns[column].append(cell)
        if not table.lines:
            raise UsageError(f"{path} has no rows below its header.")
        return table
    raise UsageError(
        f"{path} needs a header row with the columns {', '.join(wanted)}, "
        "separated by commas, semicolons, tabs or bars."
    )


def _is_header(row: list[str], header: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return row[0].strip().casefold() == header[0] and [folded(cell) for cell in row] == header
