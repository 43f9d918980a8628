"""From a path in a sheet to the pool's image."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from openbench.discover.pool.images import Photo, all_photos
from openbench.discover.project import Project
from openbench.errors import UsageError


class Finder:
    """Takes whole paths, present or former; paths from an image folder or from the sheet's; and
    bare names that only one image has.
    """

    def __init__(
        self,
        photos: Sequence[Photo],
        folders: Sequence[str],
        former: Mapping[str, int],
        faults: Mapping[str, str],
    ) -> None:
        self._folders = folders
        self._faults = {_plain(path): reason for path, reason in faults.items()}
        self._by_path = {_plain(path): image for path, image in former.items()}
        self._by_name = defaultdict(set)
        for photo in sorted(photos, key=lambda photo: photo.present):
            self._by_path[path := _plain(photo.path)] = photo.id
            self._by_name[posixpath.basename(path)].add(path)

    @classmethod
    def of(cls, project: Project) -> "Finder":
        former = dict(project.rows("SELECT path, image FROM former_paths"))
        return cls(
            all_photos(project), project.setting("folders", []), former, project.unreadable()
        )

    def find(self, cell: str, sheet_folder: Path) -> int:
        cell = cell.replace("\\", "/")
        paths = {_plain(cell), *(_plain(f"{f}/{cell}") for f in (*self._folders, sheet_folder))}
        if not paths & self._by_path.keys():
            paths |= self._by_name.get(_plain(cell), set())
        if not paths & self._by_path.keys() and "\0" not in cell:  # it may lead through a link
            file = sheet_folder / cell
            paths.add(_plain(str(file.parent.resolve() / file.name)))
        images = {self._by_path[path] for path in paths if path in self._by_path}
        if len(images) > 1:
            raise UsageError(f"{len(images)} images go by '{cell}'. Give the whole path.")
        if images:
            return images.pop()
        if faults := [self._faults[path] for path in paths if path in self._faults]:
            raise UsageError(f"{cell} is unreadable ({faults[0]}). Clear its label.")
        raise UsageError(
            f"the project has no image '{cell}'. Mend the path, or run `init` again if it is new."
        )


def _plain(path: str) -> str:
    """The same whichever system wrote it."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))
