"""A person's answers: giving, changing and undoing them."""

from collections.abc import Mapping
from typing import NamedTuple

from openbench.data.tables import folded
from openbench.discover.labels import class_name
from openbench.discover.project import ConflictError, Project
from openbench.errors import UsageError

MOST_CLASSES = 20_000


class Answer(NamedTuple):
    id: int
    label: str | None  # None for "unsure"
    turn: int

    def says(self, label: str | None) -> bool:
        return class_of(label) == class_of(self.label)


class FoundClass(NamedTuple):
    key: str
    name: str
    size: int
    image: int  # its first
    turn: int


def class_of(label: str | None) -> str | None:
    return None if label is None else folded(label)


def found_classes(project: Project) -> list[FoundClass]:
    """In order of discovery."""
    rows = project.rows(
        "SELECT class, label, count(*), image, min(turn) FROM answers "
        "WHERE standing AND class IS NOT NULL GROUP BY class ORDER BY 5"
    )
    return [FoundClass(*row) for row in rows]


def members(project: Project, key: str | None, most: int = -1, start: int = 0) -> list[int]:
    """A class's images, or those that the person was unsure of, in the order of their answers."""
    query = "SELECT image FROM answers WHERE standing AND class IS ? ORDER BY turn LIMIT ? OFFSET ?"
    return project.column(query, key, most, start)


def spelling(project: Project, label: str) -> str | None:
    """The name of the class that a label stands for, if it has been found."""
    query = "SELECT label FROM answers WHERE standing AND class = ? ORDER BY turn LIMIT 1"
    return project.value(query, folded(label))


def standing(project: Project, image: int) -> Answer | None:
    rows = project.rows("SELECT id, label, turn FROM answers WHERE standing AND image = ?", image)
    return Answer(*rows[0]) if rows else None


def record(project: Project, labels: Mapping[int, str | None]) -> int | None:
    """Give images labels in one step. Returns the step, unless they all had them already."""
    with project.writing():
        names = {found.key: found.name for found in found_classes(project)}
        changes = {
            image: label and names.setdefault(folded(label), label)
            for image, label in labels.items()
            if not ((old := standing(project, image)) and old.says(label))
        }
        if len(names) > MOST_CLASSES:
            raise UsageError(
                f"That would make {len(names):,} classes, over the limit of {MOST_CLASSES:,}. "
                "Check that the labels are classes and not ids."
            )
        return _step(project, changes)


def answer(
    project: Project, image: int, label: str | None, *, new: bool, seen: int | None
) -> int | None:
    """One answer from a page that showed the image with the answer `seen`, or with none.

    Unless `new`, the class must exist: another tab may have renamed it.
    """
    label = None if label is None else class_name(label)
    with project.writing():
        if (old := standing(project, image)) and old.id != seen and not old.says(label):
            raise ConflictError(
                f"Not saved: this image was answered elsewhere, with '{old.label or 'unsure'}'. "
                "Answer again to change that."
            )
        if label and not new and not spelling(project, label):
            raise ConflictError(f"Not saved: '{label}' has been renamed or merged. Answer again.")
        return record(project, {image: label})


def rename(project: Project, old: str, new: str, *, merge: bool) -> int | None:
    """Give a class another name, which with `merge` may be another class's."""
    new = class_name(new)
    with project.writing():
        if not (images := members(project, folded(old))):
            raise ConflictError(f"There is no longer a class '{old}'.")
        taken = spelling(project, new) if folded(new) != folded(old) else None
        if taken and not merge:
            raise ConflictError(f"There is a class '{taken}' already. Merge them instead.")
        return _step(project, dict.fromkeys(images, taken or new))


def undo(project: Project, step: int) -> list[int]:
    """Take back a step's answers, and restore those that they replaced. Returns their images."""
    with project.writing():
        rows = project.rows("SELECT image, replaces, standing FROM answers WHERE step = ?", step)
        if not (rows and all(stands for _, _, stands in rows)):
            raise ConflictError("That has been changed since, and cannot be undone.")
        project.db.execute("UPDATE answers SET standing = 0 WHERE step = ?", (step,))
        replaced = [(old,) for _, old, _ in rows]
        project.db.executemany("UPDATE answers SET standing = 1 WHERE id = ?", replaced)
    return [image for image, _, _ in rows]


def _step(project: Project, labels: Mapping[int, str | None]) -> int | None:
    step = project.value("SELECT coalesce(max(id), 0) + 1 FROM answers")
    for number, (image, label) in enumerate(labels.items(), step):
        if old := standing(project, image):
            project.db.execute("UPDATE answers SET standing = 0 WHERE id = ?", (old.id,))
        turn = old.turn if old and old.label else number
        project.db.execute(
            "INSERT INTO answers (id, image, label, class, turn, step, replaces) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (number, image, label, class_of(label), turn, step, old and old.id),
        )
    return step if labels else None
