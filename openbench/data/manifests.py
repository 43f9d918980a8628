"""A CSV file of image paths and labels."""

from pathlib import Path

from openbench.api.benchmark import Dataset
from openbench.data.names import number_classes
from openbench.data.tables import folded, read_table, tidied

COLUMNS = {
    "path": ["file", "filename", "filepath", "file_name", "image", "image_path"],
    "label": ["class", "category"],
}


def read_manifest(path: Path) -> Dataset:
    """Paths are relative to the file. Labels that differ only in case or spacing are one class."""
    table = read_table(path, COLUMNS)
    images = [path.parent / cell.replace("\\", "/") for cell in table.columns["path"]]
    first_row: dict[Path, int] = {}
    for row, image in enumerate(images):
        if not image.is_file():
            raise table.error(row, f"there is no file {image}. Paths start from the CSV's folder.")
        if (first := first_row.setdefault(image, row)) != row:
            raise table.error(row, f"{image} is on line {table.lines[first]} too. Keep one row.")
    spelling: dict[str, str] = {}
    labels = [spelling.setdefault(folded(cell), tidied(cell)) for cell in table.columns["label"]]
    return Dataset(*number_classes(labels), images)
