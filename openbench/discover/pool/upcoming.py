"""The stored queue of images to label, which lets a page go on while the strategy thinks."""

from collections.abc import Sequence
from typing import Literal

from openbench.discover.pool.images import UNANSWERED
from openbench.discover.project import Project

Reason = Literal["audit", "chosen", "random"]

DEPTH = 100
REFILL_AFTER = 10  # answers


def last_answer(project: Project) -> int:
    return project.value("SELECT coalesce(max(id), 0) FROM answers")


def store_queue(project: Project, images: Sequence[int], version: int) -> None:
    """`version` is the last answer that the picks take into account."""
    with project.writing():
        project.db.execute("DELETE FROM queue")
        project.db.executemany("INSERT INTO queue VALUES (?, ?)", enumerate(images))
        project.set(queue_version=version)


def waiting(project: Project, table: Literal["audit", "queue"], most: int = -1) -> list[int]:
    return project.column(
        f"SELECT image FROM {table} CROSS JOIN images ON id = image WHERE {UNANSWERED} "
        "ORDER BY position LIMIT ?",
        most,
    )


def needs_refill(project: Project) -> bool:
    with project.reading():
        since = last_answer(project) - project.setting("queue_version", 0)
        short = len(waiting(project, "queue", REFILL_AFTER)) < REFILL_AFTER
    return since >= (1 if short else REFILL_AFTER)


def upcoming(project: Project, most: int, loaded: int | None) -> dict[int, Reason]:
    """An audit comes first. Should the queue run dry, any image is better than a wait.

    A pick that the page has `loaded` ahead keeps its turn, even if the queue has been refilled.
    """
    images: dict[int, Reason] = dict.fromkeys(waiting(project, "audit", most), "audit")
    kept = project.column(f"SELECT id FROM images WHERE id = ? AND {UNANSWERED}", loaded)
    for image in kept + waiting(project, "queue", most):
        images.setdefault(image, "chosen")
    if len(images) < most:  # ids are places in a shuffle
        for image in project.column(f"SELECT id FROM images WHERE {UNANSWERED} LIMIT ?", most):
            images.setdefault(image, "random")
    return images
