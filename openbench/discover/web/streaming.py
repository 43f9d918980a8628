"""Streaming a folder of images, with an active method's questions on a page."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from openbench.discover.photos import inspect_photos, list_photos, report_faults
from openbench.discover.project import Project
from openbench.discover.stream.clusters import clusters_csv, export_stream
from openbench.discover.stream.deployment import RECEIVED, Deployment
from openbench.discover.stream.founding import KNOWN
from openbench.discover.web.comparing import Ending, comparing_app
from openbench.discover.web.server import serving
from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.digests import file_digests

POLL_SECONDS = 0.02
FAREWELL_SECONDS = 2


class Page(ExitStack):
    """Opens at the first question. Questions and answers pass through the project's file."""

    def __init__(self, project: Project, port: int, browser: bool) -> None:
        super().__init__()
        self._project, self._port, self._browser = project, port, browser
        self._ending: Ending | None = None

    def same(self, later: Path, earlier: Path) -> bool:
        return self._answer() == "yes"

    def which(self, image: Path, names: Sequence[str]) -> str:
        return self._answer()

    def finish(self) -> None:
        if self._ending:
            self._ending.reached.set()
            self._ending.shown.wait(FAREWELL_SECONDS)

    def _answer(self) -> str:
        if not self._ending:
            self._ending = Ending(threading.Event(), threading.Event())
            app = comparing_app(self._project.folder, self._ending)
            self.enter_context(serving(app, self._port, self._browser))
        while not (
            answer := self._project.value("SELECT answer FROM questions ORDER BY id DESC LIMIT 1")
        ):
            time.sleep(POLL_SECONDS)
        return answer


def stream_folder(
    folder: Path, images: Path | None, device: str | None, port: int, browser: bool
) -> str:
    """A CSV of the clusters of the folder's images. Without a folder it only fits the method."""
    with (
        Project(folder, "stream") as project,
        Page(project, port, browser) as page,
        Deployment(folder, same=page.same, which=page.which, device=device) as deployment,
    ):
        if images is None:
            deployment.prepare()
            return export_stream(project)
        seen, new = _readable(project, images.resolve())
        # Those seen before come first, since they may have moved and a question may show them.
        clusters = {file: deployment.assign(file) for file in seen}
        if new:
            deployment.prepare()
        clusters |= {file: deployment.assign(file) for file in track(new, "Streaming")}
        page.finish()
    return clusters_csv(list(clusters.items()))


def _readable(project: Project, images: Path) -> tuple[list[Path], list[Path]]:
    """The files that the project has seen, and the others, each in order of name."""
    files, faults = list_photos(images)
    own = project.folder / KNOWN, project.folder / RECEIVED
    files = [file for file in files if file.parent not in own]
    keys = set(project.column("SELECT key FROM items"))
    seen = {file: None for file, key in zip(files, file_digests(files), strict=True) if key in keys}
    new, damaged = inspect_photos([file for file in files if file not in seen])
    report_faults(faults | damaged)
    project.note_unreadable(faults | damaged, [images])
    if not (seen or new):
        raise UsageError(f"{images} holds no readable images. Name another with --images.")
    return list(seen), list(new)
