"""Label sheets: CSV files with a path and a label for each image."""

from dataclasses import dataclass
from pathlib import Path

from openbench.data.manifests import COLUMNS
from openbench.data.tables import Table, csv_text, read_table
from openbench.discover.labels import is_blank, label_or_unsure
from openbench.discover.pool.answers import class_of, found_classes, record, standing
from openbench.discover.pool.audits import draw_audit
from openbench.discover.pool.finder import Finder
from openbench.discover.pool.images import existing_paths
from openbench.discover.project import Project
from openbench.errors import UsageError, abridged
from openbench.progress import notify


def next_sheet(project: Project, count: int, audit: bool, device: str | None) -> str:
    """The same images until some are answered."""
    if audit:
        images = draw_audit(project, count)
    else:
        from openbench.discover.pool.picker import Picker  # only this needs torch

        images = Picker(device).refill(project, count)
    if not images:
        notify("Every image has an answer.")
    return csv_text([COLUMNS, *([path, ""] for path in existing_paths(project, images))])


@dataclass(frozen=True)
class Sheet:
    """A sheet that a person has filled in. A row without a label is no answer."""

    table: Table

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        table = read_table(path, COLUMNS, may_be_empty=["label"])
        if all(map(is_blank, table.columns["label"])):
            raise UsageError(f"{path} has no labels yet. Fill in its label column, and save it.")
        return cls(table)

    def labels(self, finder: Finder) -> dict[int, tuple[int, str | None]]:
        """Each answered image's row and label."""
        table, folder = self.table, self.table.path.absolute().parent
        labels: dict[int, tuple[int, str | None]] = {}
        for row, (path, cell) in enumerate(zip(*table.columns.values(), strict=True)):
            if is_blank(cell):
                continue
            try:
                image, label = finder.find(path, folder), label_or_unsure(cell)
            except UsageError as error:
                raise table.error(row, str(error)) from error
            first, other = labels.setdefault(image, (row, label))
            if class_of(other) != class_of(label):
                line = table.lines[first]
                raise table.error(row, f"{path} has another label on line {line}. Keep one row.")
        return labels

    def add(self, project: Project, replace: bool) -> str:
        """Record all of its answers or none, and say what changed."""
        labels = self.labels(Finder.of(project))
        with project.writing():
            repeated = 0
            for image, (row, label) in labels.items():
                if (old := standing(project, image)) and old.says(label):
                    repeated += 1
                elif old and old.label and not replace:
                    raise self.table.error(
                        row,
                        f"this image is labelled '{old.label}' already. Mend the row, or use "
                        "`add --replace` to let the sheet win.",
                    )
            known = {found.key for found in found_classes(project)}
            record(project, {image: label for image, (_, label) in labels.items()})
            new = [found.name for found in found_classes(project) if found.key not in known]
        blank = sum(map(is_blank, self.table.columns["label"]))
        counts = {"known already": repeated, "blank": blank}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        classes = abridged(new, 20) or "none"
        return f"Answers: {len(labels) - repeated:,} saved{rest}. New classes: {classes}."
