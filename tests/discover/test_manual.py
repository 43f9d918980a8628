"""The examples of docs/discover.md run, with an encoder that needs no download."""

import csv
import io
import re
import shlex
import shutil
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/discover.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples_run(cli, arriving, make_folders, capsys):
    Path("photos").rename("labelled")
    make_folders((40, 30, 2))
    for week, files in (("week1", arriving[:8]), ("week2", arriving[8:])):
        Path(week).mkdir()
        for file in files:
            shutil.copy(file, week)

    for line in "".join(blocks("sh")).splitlines():
        command, _, sheet = line.partition("#")[0].partition(">")
        words = shlex.split(command)[1:]
        words += {"init": ["--encoder", "pixels"], "label": ["--help"]}.get(words[1], [])
        printed = cli(*words, *["--encoder", "pixels"] * ("--known" in words)).stdout
        if sheet:
            paths = [row["path"] for row in csv.DictReader(io.StringIO(printed))]
            rows = [f"{path},{Path(path).parent.name}" for path in paths]
            Path(sheet.strip()).write_text("\n".join(["path,label", *rows]))
    status = cli.json("discover", "status", "survey", "--json")
    assert (len(status["classes"]), status["audit"]["answered"]) == (3, 22)
    assert Path("labels.csv").read_text().count(",suggested") == 22

    exec(blocks("python")[0].replace('"labelled"', '"labelled", encoder="pixels"'), {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[:8] == [row["name"] for row in rows_of("week1.csv")]
    assert printed[8:] == [
        f"{row['cluster']} {row['name']} {row['known'] == '1'}" for row in rows_of("week2.csv")
    ]


def rows_of(file):
    return csv.DictReader(Path(file).read_text().splitlines())
