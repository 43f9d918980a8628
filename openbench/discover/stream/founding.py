"""Starting a stream project: its choices, and its own copy of the labelled images."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.api.stream import StreamMethod
from openbench.data.paths import read_path
from openbench.discover.choices import STREAM_METHOD, Choices
from openbench.discover.photos import inspect_photos, report_faults
from openbench.discover.project import Project
from openbench.discover.stream.person import Person
from openbench.errors import UsageError
from openbench.progress import track
from openbench.protocols.support import check_views
from openbench.registry.files import forget_files
from openbench.registry.lookup import Found, lookup
from openbench.storage.digests import digest
from openbench.storage.files import atomic, require_space
from openbench.storage.locks import exclusive

KNOWN = "known"
PERSON = Found("oracle", "person", Person)


def cast(method: str) -> list[Found]:
    """A stream method, and its oracle if it asks questions."""
    found = lookup("method", method)
    if not issubclass(found.cls, StreamMethod):
        raise UsageError(f"{found.name} is not a stream method. Leave out --method, or name one.")
    return [found, PERSON] if found.cls.default_oracle else [found]


def establish(
    folder: Path,
    known: Path | None,
    method: str | None,
    encoder: str | None,
    seed: int | None,
    options: Mapping[str, Any],
) -> None:
    """Once an image has a cluster, only the budget of questions may change."""
    forget_files()
    with exclusive(digest(folder.resolve()), "streaming into the same project"):
        before, begun = Choices(STREAM_METHOD), False
        if Project.exists(folder) or not known:
            with Project(folder, "stream") as project:
                before = Choices(**project.setting("choices", asdict(before)))
                begun = project.value(
                    "SELECT EXISTS (SELECT 1 FROM items WHERE id >= ? UNION ALL "
                    "SELECT 1 FROM questions WHERE answer IS NOT NULL)",
                    project.setting("labelled"),
                )
                if not (known or project.setting("labelled")):
                    raise UsageError(f"{folder} has no labelled images yet. Give --known DIR.")
        choices = before.changed(method, encoder, seed)
        members = cast(choices.method)
        choices = choices.with_options(options, [*members, lookup("encoder", choices.encoder)])
        check_views(members[0].create(choices.options).needs())
        if begun and _fixed(choices) != _fixed(before):
            raise UsageError(
                f"{folder} has begun with {before.method} on {before.encoder}, and only its budget "
                "can change. Leave out the other choices, or start another project."
            )
        dataset = _labelled(known) if known else None
        with Project(folder, "stream", create=True) as project:
            if dataset and digest(dataset.digest, dataset.class_names) != project.setting("known"):
                if begun:
                    raise UsageError(
                        f"{known} is not what {folder} was fitted on. Leave out --known to go on, "
                        "or start another project."
                    )
                _keep(project, dataset)
            project.set(choices=asdict(choices))


def _fixed(choices: Choices) -> object:
    options = {name: value for name, value in choices.options.items() if name != "budget"}
    return choices.method, choices.encoder, choices.seed, options


def _labelled(known: Path) -> Dataset:
    if not known.exists():
        raise UsageError(f"There is no file or folder at {known}.")
    dataset = read_path(known)
    files = [image for image in dataset.images if isinstance(image, Path)]
    pictures, faults = inspect_photos(files)
    report_faults(faults)
    rows = [row for row, file in enumerate(files) if file in pictures]
    used, labels = np.unique(dataset.labels[rows], return_inverse=True)
    if len(used) < 2:
        raise UsageError(
            f"{known} has readable images of fewer than two classes. Give a folder for each class "
            "(CLASS/NAME.jpg), or a CSV of paths and labels."
        )
    return Dataset(labels, [dataset.class_names[c] for c in used], [files[row] for row in rows])


def _keep(project: Project, dataset: Dataset) -> None:
    """Resuming fits the method again, so the project must not depend on the user's folders."""
    files = [image for image in dataset.images if isinstance(image, Path)]
    names = [f"{KNOWN}/{key[:32]}{f.suffix}" for key, f in zip(dataset.keys, files, strict=True)]
    size = sum(file.stat().st_size for file in files)
    require_space(project.folder, size, "a copy of the labelled images")
    for name, file in zip(track(names, "Copying the labelled images"), files, strict=True):
        with atomic(project.folder / name) as scratch:
            shutil.copyfile(file, scratch)
    rows = zip(range(len(names)), names, dataset.keys, dataset.labels.tolist(), strict=True)
    with project.writing():
        project.db.execute("DELETE FROM questions")
        project.db.execute("DELETE FROM items")
        project.db.executemany("INSERT INTO items (id, path, key, cluster) VALUES (?,?,?,?)", rows)
        known = digest(dataset.digest, dataset.class_names)
        project.set(classes=dataset.class_names, labelled=len(names), known=known)
