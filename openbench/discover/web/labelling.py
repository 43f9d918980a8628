"""The requests of the labelling page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, request

from openbench.discover.pool import answers
from openbench.discover.pool.audits import SIZE, draw_audit
from openbench.discover.pool.images import Photo, moved, photo
from openbench.discover.pool.likeness import Likeness
from openbench.discover.pool.status import Status
from openbench.discover.pool.upcoming import DEPTH, upcoming
from openbench.discover.web.server import ID, guarded_app, opened, picture, sent

CANDIDATES, EXAMPLES, PAGE = 6, 3, 60

routes = Blueprint("labelling", __name__)
Json = dict[str, Any]


def labelling_app(folder: Path, strategy_works: Callable[[], bool]) -> Flask:
    app = guarded_app(folder, "labelling.html")
    app.config["STRATEGY_WORKS"] = strategy_works
    app.register_blueprint(routes)
    return app


@routes.get("/api/question")
@routes.get(f"/api/question/loaded/<{ID}:loaded>")
def next_question(loaded: int | None = None) -> Json:
    with (project := opened()).reading():
        reasons = upcoming(project, DEPTH, loaded)
    photos = (photo(project, image) for image in reasons)
    there = (shown for shown in photos if Path(shown.path).is_file())
    if not (first := next(there, None)):
        if reasons:
            raise moved(project, photo(project, next(iter(reasons))).path)
        return {"image": None}
    following = next(there, None)
    ahead = following and _shown(following) | {"reason": reasons[following.id]}
    return _question(first, reasons[first.id]) | {"following": ahead}


@routes.get(f"/api/question/<{ID}:image>")
def question_again(image: int) -> Json:
    return _question(photo(opened(), image), "review")


@routes.post("/api/answer")
def answer() -> Json:
    image, label = photo(opened(), sent("image", int)).id, sent("label", str | None)
    new, seen = sent("new", bool), sent("seen", int | None)
    return {"step": answers.answer(opened(), image, label, new=new, seen=seen)}


@routes.post("/api/undo")
def undo() -> Json:
    return {"images": answers.undo(opened(), sent("step", int))[:PAGE]}


@routes.post("/api/rename")
def rename() -> Json:
    old, new, merge = sent("old", str), sent("new", str), sent("merge", bool)
    return {"step": answers.rename(opened(), old, new, merge=merge)}


@routes.post("/api/audit")
def audit() -> Json:
    return {"images": len(draw_audit(opened(), sent("count", int)))}


@routes.get("/api/progress")
def progress() -> Json:
    project = opened()
    with project.reading():
        status = Status.of(project)
        classes = [
            {"name": found.name, "size": found.size, "first": _shown(photo(project, found.image))}
            for found in answers.found_classes(project)
        ]
    return vars(status) | {
        "project": project.folder.name,
        "folder": str(project.folder),
        "classes": classes,
        "unreadable": len(status.unreadable),
        "rate": status.rate,
        "outlook": status.outlook,
        "audit_size": min(SIZE, status.unanswered),
        "strategy_works": current_app.config["STRATEGY_WORKS"](),
    }


@routes.get(f"/api/members/<{ID}:start>")
def members(start: int) -> Json:
    """Of the class `label`. Without one, the images that the person was unsure of."""
    key = answers.class_of(request.args.get("label"))
    images = answers.members(opened(), key, PAGE + 1, start)
    shown = [_shown(photo(opened(), image)) for image in images[:PAGE]]
    return {"images": shown, "more": len(images) > PAGE}


@routes.get(f"/images/<{ID}:image>/<key>/<any(small, large):size>")
def image_file(image: int, key: str, size: str) -> Response:
    query = "SELECT path FROM images WHERE id = ? AND key = ? AND present"
    return picture(Path(opened().value(query, image, key) or abort(404)), size)


def _question(asked: Photo, reason: str) -> Json:
    project = opened()
    standing = answers.standing(project, asked.id)
    candidates = [
        {"name": c.name, "size": c.size, "examples": [_shown(photo(project, i)) for i in images]}
        for c, images in Likeness(project).likeliest(asked.id, CANDIDATES, EXAMPLES)
    ]
    return {
        "image": _shown(asked),
        "reason": reason,
        "standing": standing and standing._asdict(),
        "candidates": candidates,
    }


def _shown(image: Photo) -> Json:
    return {"id": image.id, "path": image.path, "url": f"/images/{image.id}/{image.key}"}
