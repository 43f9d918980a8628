"""Starting a pool, and bringing it up to date with its folders."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from openbench.discover.choices import POOL_METHOD, Choices
from openbench.discover.photos import printable, report_faults
from openbench.discover.pool.embedding import Surveyed, embed
from openbench.discover.pool.finder import Finder
from openbench.discover.pool.images import Photo, all_photos, moved
from openbench.discover.pool.picker import Picker, cast, create_strategy
from openbench.discover.pool.sheets import Sheet
from openbench.discover.pool.survey import Survey, survey
from openbench.discover.pool.vectors import remove_stale_vectors, stored_vectors, write_vectors
from openbench.discover.project import Project
from openbench.errors import UsageError
from openbench.features.device import open_device
from openbench.progress import notify
from openbench.registry.files import forget_files
from openbench.registry.lookup import lookup
from openbench.registry.options import values_of
from openbench.storage.digests import digest
from openbench.storage.locks import exclusive


@dataclass(frozen=True)
class Intake:
    """What `init` was asked for. What is left out stays as the project has it."""

    folder: Path
    images: Path | None = None
    labels: Path | None = None
    method: str | None = None
    encoder: str | None = None
    seed: int | None = None
    device: str | None = None

    def run(self, options: Mapping[str, Any]) -> None:
        forget_files()
        with exclusive(digest(self.folder.resolve()), "taking in the same project's images"):
            self._run(options)

    def _run(self, options: Mapping[str, Any]) -> None:
        sheet = Sheet.read(self.labels) if self.labels else None
        choices, before, folders = Choices(POOL_METHOD), [], []
        if Project.exists(self.folder) or not self.images:
            with Project(self.folder, "pool") as project:
                choices = Choices(**project.setting("choices", asdict(choices)))
                before, folders = all_photos(project), project.setting("folders", [])
                if not (self.images or any(Path(folder).is_dir() for folder in folders)):
                    raise moved(project, folders[0] if folders else "The image folder")
        choices = choices.changed(self.method, self.encoder, self.seed)
        components = [*cast(choices.method), lookup("encoder", choices.encoder)]
        choices = choices.with_options(options, components)
        create_strategy(choices, None)
        device = open_device(self.device)

        scanned = (
            [self.images.resolve()] if self.images else [*filter(Path.is_dir, map(Path, folders))]
        )
        found = survey(before, scanned, choices.seed)
        report_faults(found.faults)
        folders = _in_use([*folders, *map(printable, scanned)], found.photos)
        if not {str(folder) for folder in scanned} & set(folders):
            raise UsageError(f"{scanned[0]} holds no readable images. Name another with --images.")
        if sheet:  # a mistake in it should not wait for the embedding
            sheet.labels(Finder(found.photos, folders, {}, found.faults))

        with Project(self.folder, "pool", create=True) as project:
            if not before:  # so that a bare `init` resumes
                project.set(choices=asdict(choices), folders=folders)
            photos, settings = _embedded(project, found.photos, choices, device)
            with project.writing():
                project.set(choices=asdict(choices), folders=folders, **settings)
                _store(project, before, Survey(photos, found.faults), scanned)
            remove_stale_vectors(project)
            _report(before, photos)
            if sheet:
                notify(sheet.add(project, replace=False))
            Picker(self.device).refill(project)


def _in_use(folders: Sequence[str], photos: Sequence[Photo]) -> list[str]:
    parents = {Path(photo.path).parent for photo in photos if photo.present}
    return [f for f in dict.fromkeys(folders) if any(p.is_relative_to(f) for p in parents)]


def _embedded(
    project: Project, photos: list[Photo], choices: Choices, device: torch.device
) -> tuple[list[Photo], dict[str, Any]]:
    """The images once they all have features, and the settings that say where those are."""
    encoder, old = choices.create_encoder(), stored_vectors(project)
    asked = digest(choices.encoder, values_of(encoder))
    complete = old is not None and all(photo.embedded for photo in photos if photo.present)
    if complete and asked == project.setting("encoder_options"):
        return photos, {}
    embedder = Surveyed(choices.encoder, encoder, device)
    # Another machine's features may differ by rounding, but those of other weights cannot be mixed.
    if old is None or digest(embedder.setting) != digest(project.setting("encoder")):
        old, photos = None, [photo._replace(embedded=False) for photo in photos]
    settings: dict[str, Any] = {"encoder": embedder.setting, "encoder_options": asked}
    if new := [photo for photo in photos if photo.present and not photo.embedded]:
        settings["features"] = write_vectors(project.folder, len(photos), old, embed(new, embedder))
    return [photo._replace(embedded=photo.embedded or photo.present) for photo in photos], settings


def _store(project: Project, before: list[Photo], found: Survey, scanned: list[Path]) -> None:
    db, pairs = project.db, list(zip(before, found.photos, strict=False))
    db.executemany("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?)", found.photos[len(before) :])
    db.executemany(
        "UPDATE images SET (path, key, pixels, present, embedded) = (?, ?, ?, ?, ?) WHERE id = ?",
        [(*new[1:], new.id) for old, new in pairs if new != old],
    )
    db.executemany(
        "INSERT OR REPLACE INTO former_paths VALUES (?, ?)",
        [(old.path, old.id) for old, new in pairs if new.path != old.path],
    )
    project.note_unreadable(found.faults, scanned)
    if len(found.photos) > len(before) or any(new.present != old.present for old, new in pairs):
        db.execute("DELETE FROM audit")  # it is a sample of another pool; its answers stay


def _report(before: list[Photo], after: list[Photo]) -> None:
    pairs = list(zip(before, after, strict=False))
    counts = {
        "added": len(after) - len(before),
        "found at a new path": sum(new.path != old.path for old, new in pairs),
        "gone, whose labels are kept": sum(old.present and not new.present for old, new in pairs),
    }
    changes = "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    notify(f"Images: {changes or 'no change'}.")
