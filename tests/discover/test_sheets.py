"""Label sheets, as spreadsheets save them."""

from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from openbench.data.tables import csv_text, read_table
from openbench.discover.labels import class_name
from openbench.errors import UsageError


def test_next_prints_the_same_sheet_until_it_is_answered(pool):
    rows = pool.rows("next", "--count", 4)
    assert rows == pool.rows("next", "--count", 4)
    assert [list(row.items())[1:] for row in rows] == [[("label", "")]] * 4
    said = pool.add([(rows[0]["path"], "a"), (rows[1]["path"], "?"), (rows[2]["path"], "")])
    assert "2 saved, 1 blank" in said
    left = {row["path"] for row in pool.rows("next", "--count", 99)}
    assert [row["path"] in left for row in rows] == [False, False, True, True]
    pool.answer(99)
    assert pool.rows("next") == pool.rows("next", "--audit") == []
    assert "Every image has an answer" in pool("status").stdout


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffpath,label\r\n0.png,Red fox\r\n1.png,red  FOX \r\n2.png,\r\n,\r\n",
        "sep=;\nPath;Label;Notes\nflat\\0.png;Red fox;a, b\n./flat/1.png;red\xa0fox\n2.png\n",
        '"","path","label"\n"1","0.png","Red fox"\n"2","1.png","Red fox"\n"3","2.png",NA\n',
        'Survey 3\n\nclass\tfilename\n"Red fox"\t0.png\nRED FOX\t1.png\nred fox\t1.png\n',
    ],
)
def test_spellings_and_layouts_give_one_class(pool, text):
    Path("sheet.csv").write_bytes(text.encode())
    assert "New classes: Red fox." in pool("add", "sheet.csv").stdout
    assert pool.labels() == {"0.png": "Red fox", "1.png": "Red fox"}


def test_a_bad_import_changes_nothing(pool):
    pool.add([("0.png", "a")])
    before = (pool.folder / "project.sqlite").read_bytes()
    for row, message in [
        (("absent.png", "b"), "no image 'absent.png'"),
        (("1\0.png", "b"), "no image"),
        (("8.png", "c"), "another label on line 2"),
        (("0.png", "b"), "labelled 'a' already"),
        (("0.png", "?"), "labelled 'a' already"),
        (("9.png", "#NAME?"), "spreadsheet's error"),
        (("9.png", "x" * 201), "up to 200"),
        (("9.png", "b", "c"), "more cells"),
        (("", "b"), "path is empty"),
    ]:
        said = pool.add([("8.png", "b"), row], status=2)
        assert "line 3: " in said
        assert message in said
    assert "no labels yet" in pool.add([("8.png", "")], status=2)
    assert (pool.folder / "project.sqlite").read_bytes() == before
    pool.add([("0.png", "b")], "--replace")
    assert pool.labels() == {"0.png": "b"}


def test_a_name_that_two_folders_have_needs_its_path(cli, photos):
    Path("old.csv").write_text("path,label\n001.Class_a/0.png,a\nphotos/002.Class_b/0.png,b\n")
    cli("discover", "init", "p", "--images", photos, "--encoder", "pixels", "--labels", "old.csv")
    assert cli.json("discover", "status", "p", "--json")["classes"] == {"a": 1, "b": 1}
    Path("new.csv").write_text("path,label\n1.png,a\n")
    assert "4 images go by '1.png'" in cli.refusal("discover", "add", "p", "new.csv")


def test_export_suggests_the_rest_and_reads_back_without_the_suggestions(pool):
    names = {"a": "=1+1", "b": 'é, "b"', "c": "-c", "d": "d"}
    pool.add([*((f"{8 * n}.png", name) for n, name in enumerate(names.values())), ("1.png", "?")])
    rows = pool.rows("export")
    assert [row["status"] for row in rows[:3]] == ["labelled", "unsure", "suggested"]
    guarded = names | {"a": "'=1+1", "c": "'-c"}
    for row in rows:
        column = "label" if row["status"] == "labelled" else "suggestion"
        assert row["label"] + row["suggestion"] == row[column]
        assert row[column] == guarded[pool.truth[Path(row["path"]).name]]
    pool("export", "--out", "all.csv")
    assert "0 saved, 4 known already, 28 blank" in pool("add", "all.csv").stdout


@given(st.text(st.sampled_from("=+-@'\",; aA1.0eß\xa0") | st.characters(), max_size=8))
def test_any_class_name_survives_a_sheet(tmp_path_factory, text):
    try:
        name = class_name(text)
    except UsageError:
        assume(False)
    file = tmp_path_factory.getbasetemp() / "names.csv"
    file.write_bytes(csv_text([("path", "label"), ("a.png", name)]).encode())
    (cell,) = read_table(file, {"path": [], "label": []}).columns["label"]
    assert cell[0] not in "=+-@"
    assert class_name(cell) == name
