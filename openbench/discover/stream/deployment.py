"""A stream method in use, from Python."""

import hashlib
import io
from pathlib import Path
from typing import Any, Self

from PIL import ImageOps
from PIL.Image import Image

from openbench.data.images import decode
from openbench.discover.photos import printable, still_holds
from openbench.discover.project import Project
from openbench.discover.stream.clusters import Cluster, arrivals, cluster_of
from openbench.discover.stream.fitted import Fitted
from openbench.discover.stream.founding import establish
from openbench.discover.stream.history import History
from openbench.discover.stream.person import Same, Which
from openbench.errors import UsageError
from openbench.storage.digests import digest, file_digest
from openbench.storage.files import atomic
from openbench.storage.locks import exclusive

RECEIVED = "received"


class Deployment:
    """Gives images clusters, one at a time and for good. Each is saved before it is returned.

    `Deployment(folder)` resumes what `Deployment.fit` began. An active method needs someone to
    ask: `same(later, earlier)` says whether two files show one class, and `which(file, names)`
    names a file's class.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        same: Same | None = None,
        which: Which | None = None,
        device: str | None = None,
    ) -> None:
        self._project = Project(Path(folder), "stream")
        if not self._project.setting("choices"):
            raise UsageError(f"The start of {folder} was interrupted. Fit it again.")
        self._same, self._which, self._device = same, which, device
        self._history: History | None = None

    @classmethod
    def fit(
        cls,
        folder: str | Path,
        known: str | Path,
        method: str | None = None,
        *,
        encoder: str | None = None,
        seed: int | None = None,
        same: Same | None = None,
        which: Which | None = None,
        device: str | None = None,
        **options: Any,
    ) -> Self:
        """Start a project in `folder`, from class folders or a CSV manifest."""
        establish(Path(folder), Path(known).expanduser(), method, encoder, seed, options)
        deployment = cls(folder, same=same, which=which, device=device)
        deployment.prepare()
        return deployment

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._project.db.close()

    def prepare(self) -> None:
        """Fit and replay now, rather than when the next new image comes."""
        self._history = self._caught_up()

    def assign(self, image: str | Path | Image) -> Cluster:
        """A file that has been seen before, under any name, gets the same cluster again."""
        project = self._project
        path = (
            self._keep(image) if isinstance(image, Image) else Path(image).expanduser().absolute()
        )
        if printable(path) != str(path) or not (project.folder / path).is_file():
            raise UsageError(f"There is no image file with a UTF-8 name at {printable(path)}.")
        key = file_digest(project.folder / path)
        with exclusive(digest(project.folder), "streaming into the same project"):
            if (cluster := self._seen(path, key)) is None:
                decode(project.folder / path, resolution=1)  # a bad file must not cost a refit
                history = self._caught_up()
                cluster = history.extend(path, key)
                self._history = history
        return cluster_of(project, cluster)

    def clusters(self) -> list[tuple[Path, Cluster]]:
        """Every image so far, in order of arrival."""
        return arrivals(self._project)

    def _caught_up(self) -> History:
        """The caller puts it back. An exception may leave the method halfway through an image, and
        then it is fitted again.
        """
        history, self._history = self._history, None
        if history is None:
            fitted = Fitted(self._project, self._device, self._same, self._which)
            history = History(self._project, fitted)
        history.catch_up()
        return history

    def _seen(self, path: Path, key: str) -> int | None:
        """The cluster of an image with this content, which is noted under this path too."""
        project = self._project
        if not (rows := project.rows("SELECT id, path, cluster FROM items WHERE key = ?", key)):
            return None
        paths = {old: item for item, old, _ in rows if item >= project.setting("labelled")}
        if str(path) not in paths:
            gone = (i for old, i in paths.items() if not still_holds(project.folder / old, key))
            with project.writing():
                project.db.execute(
                    "INSERT INTO items (id, path, key, cluster) VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (id) DO UPDATE SET path = excluded.path",
                    (next(gone, None), str(path), key, rows[0][2]),
                )
        return rows[0][2]

    def _keep(self, image: Image) -> Path:
        """An image without a file gets one in the project, since a person may be shown it later."""
        data, upright = io.BytesIO(), ImageOps.exif_transpose(image)
        storable = upright.mode in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
        (upright if storable else upright.convert("RGB")).save(data, "PNG")
        path = Path(RECEIVED, f"{hashlib.sha256(data.getvalue()).hexdigest()[:32]}.png")
        with atomic(self._project.folder / path) as scratch:
            scratch.write_bytes(data.getvalue())
        return path
