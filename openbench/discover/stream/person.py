"""A person as a stream method's oracle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from openbench.api.oracle import Oracle
from openbench.data.tables import folded
from openbench.discover.labels import class_name
from openbench.discover.project import Project
from openbench.discover.stream.clusters import cluster_of, item_path
from openbench.errors import UsageError

Same = Callable[[Path, Path], bool]  # from the new image and an earlier one
Which = Callable[[Path, Sequence[str]], str]  # from the new image and the names so far


@dataclass(frozen=True)
class Arrival:
    """The image that the method is placing."""

    id: int
    path: Path
    key: str
    cluster: int | None = None  # if it is being replayed


@dataclass
class Person(Oracle):
    """Each answer is saved before the method hears it, and no question is put twice."""

    def seat(self, project: Project, same: Same | None, which: Which | None) -> None:
        self._project, self._ask_same, self._ask_which = project, same, which
        self._names: list[str] = project.setting("classes")
        self._arrival: Arrival | None = None

    def look_at(self, arrival: Arrival) -> None:
        self._arrival = arrival

    def _same(self, first: int, second: int) -> bool:
        other, later = sorted((first, second))
        arrival = self._arrived(later)
        theirs = self._project.value("SELECT cluster FROM items WHERE id = ?", other)

        def ask() -> str:
            assert self._ask_same
            same = self._ask_same(arrival.path, item_path(self._project, other))
            return "yes" if same else "no"

        implied = "yes" if theirs == arrival.cluster else "no"
        return self._answer(arrival, other, ask, lambda _: implied) == "yes"

    def _label(self, item: int) -> int:
        arrival = self._arrived(item)

        def ask() -> str:
            assert self._ask_which
            return class_name(self._ask_which(arrival.path, tuple(self._names)))

        name = self._answer(
            arrival, None, ask, lambda number: cluster_of(self._project, number).name
        )
        known = [folded(name) for name in self._names]
        if folded(name) not in known:
            self._names.append(name)
        return [*known, folded(name)].index(folded(name))

    def _arrived(self, item: int) -> Arrival:
        if self._arrival is None or item != self._arrival.id:
            raise UsageError(
                "This method asks about other images than the one that has just arrived, which a "
                "project cannot put to a person. Choose another with --method."
            )
        return self._arrival

    def _answer(
        self,
        arrival: Arrival,
        other: int | None,
        ask: Callable[[], str],
        implied: Callable[[int], str],
    ) -> str:
        project = self._project
        query = "SELECT answer FROM questions WHERE key = ? AND other IS ? AND answer IS NOT NULL"
        if answer := project.value(query, arrival.key, other):
            return answer
        if arrival.cluster is not None:  # a method that was trained again may ask anew
            return implied(arrival.cluster)
        with project.writing():
            project.db.execute("DELETE FROM questions WHERE answer IS NULL")
            question = project.db.execute(
                "INSERT INTO questions (path, key, other) VALUES (?, ?, ?)",
                (str(arrival.path), arrival.key, other),
            ).lastrowid
        answer = ask()
        with project.writing():
            project.db.execute("UPDATE questions SET answer = ? WHERE id = ?", (answer, question))
        return answer
