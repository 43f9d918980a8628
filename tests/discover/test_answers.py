"""Answers against a plain dictionary, and the page's requests."""

import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from openbench.discover.pool import answers
from openbench.discover.pool.picker import Picker
from openbench.discover.pool.status import Status
from openbench.discover.pool.upcoming import needs_refill
from openbench.discover.project import Project

NAMES = st.sampled_from(["fox", "Fox", "owl", "elk"])
ACTIONS = st.one_of(
    st.dictionaries(st.integers(0, 5), st.none() | NAMES, max_size=3),
    st.tuples(NAMES, NAMES),
    st.just("undo"),
)


@given(st.lists(ACTIONS, max_size=12))
def test_any_mix_of_answers_merges_and_undoing_equals_a_dictionarys(tmp_path_factory, actions):
    with Project(tmp_path_factory.mktemp("project"), "pool", create=True) as project:
        project.db.execute("PRAGMA synchronous = OFF")
        project.db.executemany("INSERT INTO images VALUES (?,'','','',1,1)", zip(range(6)))
        model, history = {}, []
        for action in actions:
            before, step = dict(model), None
            if isinstance(action, dict):
                step = answers.record(project, action)
                model |= {image: name and name.lower() for image, name in action.items()}
            elif action == "undo" and history:
                undone, model = history.pop()
                answers.undo(project, undone)
            elif action != "undo" and (old := action[0].lower()) in model.values():
                step = answers.rename(project, *action, merge=True)
                model = {i: action[1].lower() if c == old else c for i, c in model.items()}
            history += [(step, before)] if step else []
            status, labels = Status.of(project), list(model.values())
            assert dict(project.rows("SELECT image, class FROM answers WHERE standing")) == model
            sizes = {name.lower(): size for name, size in status.classes.items()}
            assert sizes == {name: labels.count(name) for name in labels if name}
            assert (status.unsure, status.unanswered) == (labels.count(None), 6 - len(model))


def answer(client, label, image=None, new=True, seen=None):
    image = client.get("/api/question").json["image"]["id"] if image is None else image
    body = {"image": image, "label": label, "new": new, "seen": seen}
    return client.post("/api/answer", json=body)


def test_the_curve_keeps_its_order_through_a_merge(pool, client):
    pool.add(zip(("0.png", "1.png", "2.png", "3.png", "4.png"), "abbac", strict=True))
    assert pool.status()["found_at"] == [1, 2, 5]
    assert (
        client.post("/api/rename", json={"old": "a", "new": "C", "merge": False}).status_code == 409
    )
    client.post("/api/rename", json={"old": "a", "new": "C", "merge": True})
    assert (pool.status()["classes"], pool.status()["found_at"]) == ({"c": 3, "b": 2}, [1, 2])


def test_a_stale_tab_overwrites_nothing(pool, client):
    step = answer(client, "fox", 3).json["step"]
    assert answer(client, "FOX", 3).json == {"step": None}
    assert "answered elsewhere" in answer(client, "owl", 3).json["error"]
    client.post("/api/rename", json={"old": "fox", "new": "lynx", "merge": False})
    assert "renamed or merged" in answer(client, "fox", 4, new=False).json["error"]
    assert client.post("/api/undo", json={"step": step}).status_code == 409
    assert list(pool.labels().values()) == ["lynx"]


def test_the_page_never_waits_for_the_strategy(pool, client):
    with Project(pool.folder) as project:
        Picker(None).refill(project, 2)
        assert not needs_refill(project)
        reasons = []
        for _ in range(3):
            reasons.append(client.get("/api/question").json["reason"])
            answer(client, "fox")
        assert (reasons, needs_refill(project)) == (["chosen", "chosen", "random"], True)


def test_an_image_that_was_loaded_ahead_keeps_its_turn_until_it_is_answered(pool, client):
    first, last = (client.get(f"/api/question{end}").json["image"] for end in ("", "/31"))
    assert first != last == client.get("/api/question/loaded/31").json["image"]
    answer(client, "fox", 31)
    assert client.get("/api/question/loaded/31").json["image"] == first


def test_the_likeliest_class_comes_first(pool, client):
    pool.add([(f"{n}.png", pool.truth[f"{n}.png"]) for n in range(0, 32, 4)])
    question = client.get("/api/question").json
    first = question["candidates"][0]
    shown = [question["image"], *first["examples"]]
    assert [pool.truth[Path(image["path"]).name] for image in shown] == [first["name"]] * 3
    assert Image.open(io.BytesIO(client.get(shown[0]["url"] + "/small").data)).size == (50, 40)


def test_the_page_skips_a_deleted_file_and_explains_a_moved_folder(pool, client):
    first = client.get("/api/question").json
    Path(first["image"]["path"]).unlink()
    assert client.get("/api/question").json["image"]["id"] == first["following"]["id"]
    pool.images.rename("moved")
    assert "--images DIR" in client.get("/api/question").json["error"]


def test_other_origins_and_bad_requests_are_refused(pool, client):
    body = {"image": 0, "label": "fox", "new": True, "seen": None}
    url = client.get("/api/question").json["image"]["url"] + "/large"
    for headers, status in [
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "elsewhere.invalid", "Origin": "http://elsewhere.invalid"}, 400),
    ]:
        assert client.post("/api/answer", json=body, headers=headers).status_code == status
        assert client.get(url, headers=headers).status_code == status
    assert client.post("/api/answer", data=body).status_code == 415
    for change in ({"image": 99}, {"image": 2**70}, {"image": "0"}, {"label": " "}, {"label": "?"}):
        assert client.post("/api/answer", json=body | change).status_code == 400
    assert client.post("/api/answer", json=[]).status_code == 400
    for path in ("/images/0/other/large", "/project.sqlite", "/static/../server.py"):
        assert client.get(path).status_code == 404
    assert pool.labels() == {}


@pytest.mark.parametrize("count", [1, 99])
def test_the_page_asks_for_an_audit_first(pool, client, count):
    drawn = client.post("/api/audit", json={"count": count}).json["images"]
    assert (drawn, client.get("/api/question").json["reason"]) == (min(count, 32), "audit")
