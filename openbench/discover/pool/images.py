"""The images that a pool holds."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from openbench.discover.project import Project
from openbench.errors import UsageError

ANSWERED = "EXISTS (SELECT 1 FROM answers WHERE standing AND image = images.id)"
UNANSWERED = f"present AND NOT {ANSWERED}"


class Photo(NamedTuple):
    id: int
    path: str
    key: str
    pixels: str
    present: bool
    embedded: bool


def all_photos(project: Project) -> list[Photo]:
    return [Photo(*row) for row in project.rows("SELECT * FROM images ORDER BY id")]


def photo(project: Project, image: int) -> Photo:
    if not (rows := project.rows("SELECT * FROM images WHERE id = ?", image)):
        raise UsageError(f"The project has no image {image}.")
    return Photo(*rows[0])


def existing_paths(project: Project, images: Iterable[int]) -> list[str]:
    paths = [photo(project, image).path for image in images]
    if lost := [path for path in paths if not Path(path).is_file()]:
        raise moved(project, lost[0])
    return paths


def moved(project: Project, path: str) -> UsageError:
    return UsageError(
        f"{path} is gone. If the images have moved or changed, say where they are now, and every "
        f"label will follow: openbench discover init {project.folder} --images DIR"
    )
