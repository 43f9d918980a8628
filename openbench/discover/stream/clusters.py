"""The clusters that a stream's images were given."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from openbench.data.tables import csv_text
from openbench.discover.project import Project

HEADER = ["path", "cluster", "name", "known"]


class Cluster(NamedTuple):
    id: int  # the known classes come first, then new clusters in order of arrival
    name: str
    known: bool


def cluster_of(project: Project, number: int) -> Cluster:
    """A new cluster goes by a number, unless a person has named its first image."""
    classes = project.setting("classes")
    if number < len(classes):
        return Cluster(number, classes[number], True)
    named = project.value(
        "SELECT answer FROM questions WHERE other IS NULL AND key = "
        "(SELECT key FROM items WHERE cluster = ? ORDER BY id LIMIT 1)",
        number,
    )
    return Cluster(number, named or f"new {number - len(classes) + 1}", False)


def item_path(project: Project, item: int) -> Path:
    return project.folder / project.value("SELECT path FROM items WHERE id = ?", item)


def arrivals(project: Project) -> list[tuple[Path, Cluster]]:
    query = "SELECT path, cluster FROM items WHERE id >= ? ORDER BY id"
    rows = project.rows(query, project.setting("labelled"))
    clusters = {number: cluster_of(project, number) for number in {row[1] for row in rows}}
    return [(project.folder / path, clusters[number]) for path, number in rows]


def clusters_csv(rows: list[tuple[Path, Cluster]]) -> str:
    return csv_text([HEADER, *([str(path), c.id, c.name, int(c.known)] for path, c in rows)])


def export_stream(project: Project) -> str:
    return clusters_csv(arrivals(project))


@dataclass(frozen=True)
class StreamStatus:
    images: int
    in_known_classes: int
    new_clusters: int
    answers: int
    unreadable: dict[str, str]

    @classmethod
    def of(cls, project: Project) -> "StreamStatus":
        clusters = [cluster for _, cluster in arrivals(project)]
        return cls(
            images=len(clusters),
            in_known_classes=sum(cluster.known for cluster in clusters),
            new_clusters=len({cluster for cluster in clusters if not cluster.known}),
            answers=project.value("SELECT count(answer) FROM questions"),
            unreadable=project.unreadable(),
        )

    def lines(self) -> list[str]:
        return [
            f"Images: {self.images:,}",
            f"In known classes: {self.in_known_classes:,}",
            f"New clusters: {self.new_clusters:,}",
            f"Answers: {self.answers:,}",
        ]
