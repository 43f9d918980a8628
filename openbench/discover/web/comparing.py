"""The requests of the page that puts a stream method's questions."""

from pathlib import Path
from threading import Event
from typing import NamedTuple

from flask import Blueprint, Flask, Response, abort, current_app, jsonify

from openbench.discover.labels import class_name
from openbench.discover.project import ConflictError, Project
from openbench.discover.stream.clusters import cluster_of, item_path
from openbench.discover.web.server import ID, guarded_app, opened, picture, sent

routes = Blueprint("comparing", __name__)


class Ending(NamedTuple):
    reached: Event
    shown: Event


def comparing_app(folder: Path, ending: Ending) -> Flask:
    app = guarded_app(folder, "comparing.html")
    app.config["ENDING"] = ending
    app.register_blueprint(routes)
    return app


@routes.get("/api/question")
def question() -> Response:
    project, ending = opened(), current_app.config["ENDING"]
    state = {
        "project": project.folder.name,
        "done": ending.reached.is_set(),
        "images": project.value("SELECT max(id) + 1 - ? FROM items", project.setting("labelled")),
        "answers": project.value("SELECT count(answer) FROM questions"),
    }
    query = "SELECT id, path, key, other FROM questions WHERE answer IS NULL"
    for number, path, key, other in project.rows(query):
        image = {"path": path, "url": f"/questions/{number}/{key}", "tag": _tag(project, key)}
        state |= {"id": number, "image": image}
        if other is None:
            named = project.column("SELECT DISTINCT answer FROM questions WHERE other IS NULL")
            state["names"] = list(dict.fromkeys(filter(None, project.setting("classes") + named)))
        else:
            key = project.value("SELECT key FROM items WHERE id = ?", other)
            state["other"] = {
                "path": str(item_path(project, other)),
                "url": f"/items/{other}/{key}",
                "tag": _tag(project, key),
            }
    response = jsonify(state)
    if state["done"]:
        response.call_on_close(ending.shown.set)
    return response


@routes.post("/api/answer")
def answer() -> dict[str, str]:
    project, number, text = opened(), sent("id", int), sent("answer", str)
    with project.writing():
        query = "SELECT other IS NOT NULL FROM questions WHERE id = ? AND answer IS NULL"
        if (compares := project.value(query, number)) is None:
            raise ConflictError("Not saved: that question was answered in another tab.")
        if compares and text not in ("yes", "no"):
            abort(400, "The answer must be yes or no.")
        text = text if compares else class_name(text)
        project.db.execute("UPDATE questions SET answer = ? WHERE id = ?", (text, number))
    return {"answer": text}


@routes.get(f"/<any(questions, items):table>/<{ID}:row>/<key>/large")
def image_file(table: str, row: int, key: str) -> Response:
    path = opened().value(f"SELECT path FROM {table} WHERE id = ? AND key = ?", row, key)
    return picture(opened().folder / (path or abort(404)), "large")


def _tag(project: Project, key: str) -> str:
    """Only a labelled image's class is a fact. A method's guess would sway the answer."""
    rows = project.rows("SELECT id, cluster FROM items WHERE key = ? ORDER BY id LIMIT 1", key)
    if not rows:
        return "New image"
    item, cluster = rows[0]
    labelled = item < project.setting("labelled")
    return f"Labelled {cluster_of(project, cluster).name}" if labelled else "Earlier image"
