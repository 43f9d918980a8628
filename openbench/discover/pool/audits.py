"""Audits: random samples of the images that have no answer yet."""

from dataclasses import dataclass
from random import Random

from openbench.discover.pool.answers import found_classes
from openbench.discover.pool.images import UNANSWERED
from openbench.discover.pool.unseen import Unseen, estimate_unseen
from openbench.discover.pool.upcoming import last_answer, waiting
from openbench.discover.project import Project
from openbench.storage.digests import digest

SIZE = 100


@dataclass(frozen=True)
class Audit:
    size: int
    answered: int
    unseen: Unseen | None  # only once all are answered: people leave the strange ones for last


def draw_audit(project: Project, count: int = SIZE) -> list[int]:
    """The images of an unfinished audit, or else a new sample.

    One that follows another with no answer between them enlarges it.
    """
    with project.writing():
        if left := waiting(project, "audit"):
            return left
        images = project.column(f"SELECT id FROM images WHERE {UNANSWERED} ORDER BY id")
        if not images:
            return []
        size = project.value("SELECT count(*) FROM audit")
        if not size or project.setting("audited") != len(images) + size:
            project.db.execute("DELETE FROM audit")
            project.set(audited=len(images))
        random = Random(digest(project.setting("choices")["seed"], last_answer(project)))
        sample = random.sample(images, min(count, len(images)))
        project.db.executemany("INSERT INTO audit (image) VALUES (?)", [(i,) for i in sample])
    return sample


def latest_audit(project: Project, pool: int) -> Audit | None:
    """`pool` is the number of images."""
    if not (size := project.value("SELECT count(*) FROM audit")):
        return None
    rows = project.rows("SELECT image, class FROM audit JOIN answers USING (image) WHERE standing")
    if len(sample := dict(rows)) < size:
        return Audit(size, len(sample), None)
    known = {found.key for found in found_classes(project) if found.image not in sample}
    unanswered = project.setting("audited") / pool
    return Audit(size, size, estimate_unseen(list(sample.values()), known, unanswered))
