from pathlib import Path

import pytest

CLEAN = "label,prediction,known\ncat,cat,1\ncat,7,1\ndog,dog,1\nowl,8,0\nowl,8,0\n"


def score(cli, text):
    Path("p.csv").write_text(text, newline="")
    return cli.json("score", "p.csv", "--json")


def test_scores_a_file(cli):
    metrics = score(cli, CLEAN)
    assert (metrics["all"], metrics["new"], metrics["clusters"]) == (80, 100, 4)
    assert metrics["old"] == metrics["known_accuracy"] == pytest.approx(200 / 3)
    assert "greedy_all" in cli("score", "p.csv").stdout


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").upper(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Run 3, final\n\n" + CLEAN.replace("\nowl", "\n,,\n\nowl"),
        CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",no\n").replace(",", " , "),
        CLEAN.replace("cat,7", "Cat ,7").replace("owl,8,0\n", "owl,8.0,0.0\n", 1),
        CLEAN.replace("owl,8,0\n", "owl.,8.000000e+00,0.000000e+00\n", 1),
        CLEAN.replace("owl", "h\u00e9ron", 1).replace("owl", "he\u0301ron"),
        CLEAN.replace("cat,7", "cat\0,7").replace("owl", "\u200bowl", 1),
        CLEAN.replace("dog,dog", "label,prediction,known\nNA,NA"),
    ],
)
def test_a_file_as_people_save_it_scores_the_same(cli, text):
    assert score(cli, text) == score(cli, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "columns label, prediction, known"),
        ("label,prediction,known\n", "no rows"),
        (CLEAN + "owl,,0\n", "line 7: prediction is empty"),
        (CLEAN + "#N/A,8,0\n", "line 7: label is #N/A, a spreadsheet"),
        (CLEAN + "owl,8,maybe\n", "line 7: known is 'maybe'"),
        (CLEAN + "owl,8,1\n", "line 7: known differs from line 5"),
        (CLEAN + "owl, barn,8,0\n", "more cells than headings"),
        (CLEAN + "owl,ab,0\nowl,AB,0\n", "one cluster or two"),
        (CLEAN.replace("known", "known,label"), "two columns named 'label'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, text, message):
    Path("p.csv").write_text(text)
    assert message in cli.refusal("score", "p.csv")


def test_another_encoding_is_named(cli):
    Path("p.csv").write_text(CLEAN, "utf-16")
    assert "not UTF-8" in cli.refusal("score", "p.csv")
