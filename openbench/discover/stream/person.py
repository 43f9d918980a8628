"""A person as a stream method's oracle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from openbench.api.oracle import Oracle
from openbench.data.tables import folded
from openbench.discover.labels import class_name
from openbench.discover.photos import still_holds
from openbench.discover.project import Project
from openbench.discover.stream.clusters import cluster_of
from openbench.errors import UsageError

Same = Callable[[Path, Path], bool]  # from two images, the later one first
Which = Callable[[Path, Sequence[str]], str]  # from an image and the names so far


@dataclass(frozen=True)
class Arrival:
    """An image of the stream, or a labelled one."""

    id: int
    path: Path
    key: str
    cluster: int | None = None  # None until it is placed

    def file(self) -> Path:
        """To show to a person."""
        if not still_holds(self.path, self.key):
            raise UsageError(
                f"A question needs {self.path}, which is gone or changed. If it has moved, stream "
                "its new folder once. Or go on without questions: -o budget=0"
            )
        return self.path


@dataclass
class Person(Oracle):
    """Each answer is saved before the method hears it, and no question is put twice."""

    def seat(self, project: Project, same: Same | None, which: Which | None) -> None:
        self._project, self._ask_same, self._ask_which = project, same, which
        self._names: list[str] = project.setting("classes")
        self._placing: Arrival | None = None

    def look_at(self, arrival: Arrival) -> None:
        """The image that the method is placing. It may ask about any earlier one too."""
        self._placing = arrival

    def _same(self, first: int, second: int) -> bool:
        earlier, later = map(self._image, sorted((first, second)))

        def ask() -> str:
            assert self._ask_same
            return "yes" if self._ask_same(later.file(), earlier.file()) else "no"

        def implied(cluster: int) -> str:
            return "yes" if cluster == earlier.cluster else "no"

        return self._answer(later, earlier.id, ask, implied) == "yes"

    def _label(self, item: int) -> int:
        image = self._image(item)

        def ask() -> str:
            assert self._ask_which
            return class_name(self._ask_which(image.file(), tuple(self._names)))

        name = self._answer(image, None, ask, lambda number: cluster_of(self._project, number).name)
        known = [folded(name) for name in self._names]
        if folded(name) not in known:
            self._names.append(name)
        return [*known, folded(name)].index(folded(name))

    def _image(self, item: int) -> Arrival:
        if self._placing and item == self._placing.id:
            return self._placing
        rows = self._project.rows("SELECT path, key, cluster FROM items WHERE id = ?", item)
        if not rows:
            raise ValueError(f"The method asked about item {item}, which has not arrived.")
        path, key, cluster = rows[0]
        return Arrival(item, self._project.folder / path, key, cluster)

    def _answer(
        self,
        image: Arrival,
        other: int | None,
        ask: Callable[[], str],
        implied: Callable[[int], str],
    ) -> str:
        """`implied` gives the answer that follows from the image's cluster."""
        project = self._project
        query = "SELECT answer FROM questions WHERE key = ? AND other IS ? AND answer IS NOT NULL"
        if answer := project.value(query, image.key, other):
            return answer
        # A method that was trained again may ask anew in its replay, when nobody is waiting.
        replaying = self._placing and self._placing.cluster is not None
        if image.cluster is not None and (replaying or image.id < project.setting("labelled")):
            return implied(image.cluster)
        with project.writing():
            project.db.execute("DELETE FROM questions WHERE answer IS NULL")
            question = project.db.execute(
                "INSERT INTO questions (path, key, other) VALUES (?, ?, ?)",
                (str(image.path), image.key, other),
            ).lastrowid
        answer = ask()
        with project.writing():
            project.db.execute("UPDATE questions SET answer = ? WHERE id = ?", (answer, question))
        return answer
