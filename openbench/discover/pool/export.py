"""A pool's labels, with a suggestion for every other image."""

from openbench.data.names import name_order
from openbench.data.tables import csv_text
from openbench.discover.pool.answers import found_classes
from openbench.discover.pool.images import all_photos
from openbench.discover.pool.likeness import Likeness
from openbench.discover.pool.vectors import stored_vectors
from openbench.discover.project import Project
from openbench.progress import notify

HEADER = ["path", "label", "suggestion", "similarity", "status"]


def export_pool(project: Project) -> str:
    """Suggestions have a column of their own, so that no import can take them for labels."""
    with project.reading():
        photos, names = all_photos(project), {c.key: c.name for c in found_classes(project)}
        answers = dict(project.rows("SELECT image, class FROM answers WHERE standing"))
        unreadable = project.unreadable()
        likeness = None if stored_vectors(project) is None else Likeness(project)
    if not likeness:
        notify("There are no suggestions until `init` has embedded the images.")
    others = [photo.id for photo in photos if photo.present and not answers.get(photo.id)]
    suggestions = likeness.suggestions(others) if likeness else {}
    rows = [[path, "", "", "", "unreadable"] for path in unreadable]
    for photo in photos:
        label = names.get(answers.get(photo.id, ""), "")
        if photo.id in suggestions:
            name, cosine = suggestions[photo.id]
            status = "unsure" if photo.id in answers else "suggested"
            rows.append([photo.path, "", name, f"{cosine:.3f}", status])
        elif photo.present:
            status = "labelled" if label else "unsure" if photo.id in answers else "unlabelled"
            rows.append([photo.path, label, "", "", status])
        elif photo.id in answers:
            rows.append([photo.path, label, "", "", "missing"])
    return csv_text([HEADER, *sorted(rows, key=lambda row: name_order(row[0]))])
