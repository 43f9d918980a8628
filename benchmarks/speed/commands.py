"""Every command, from start to exit. None has a peer, so the imports that they need stand first."""

import json
import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median

from synthetic import even_labels
from timing import Row, command, empty_home, process

from openbench.runs.records import run_id
from openbench.storage.home import shipped

HEADER = ["Command", "Input", "Small (s)", "Large (s)"]
QUICK = 2.0  # seconds, under which a command is timed three times
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY_MOCO = "-o model=resnet10t -o image_size=32 -o batch_size=32 -o epochs=1"
SIZES = {
    "photos": (64, 640),  # the model's own speed has its own stage
    "predictions": (450, 45_000),
    "records": (20, 2_000),
}
FIXED = [
    *("--help", "list", "show sync-al", "data list", "cache list", "leaderboard"),
    *("compare committee margin --on plankton", "check margin"),
]
SIZED = [
    ("data show {photos}", "photos"),
    ("embed {photos} --encoder pixels --out {out}.npz", "photos"),
    (f"pretrain moco {{photos}} --out {{out}}.safetensors {TINY_MOCO}", "photos"),
    ("score {predictions}", "predictions"),
    ("leaderboard --from {records}", "records"),
    ("verify {records}", "records"),
    ("submit {records} --to {out}", "records"),
]
ONCE = [
    "new detector mine",
    "plot plankton --out plot.png",
    f"describe digits --model {LANGUAGE_MODEL} --out descriptions.json",
    "run sync-al digits",
    "run committee digits-lt --encoder pixels",
]
REPEATED = {
    "run sync-al digits": ["-m", "openbench", "run", "sync-al", "digits"],
    "openbench.run(...)": ["-c", "import openbench; openbench.run('sync-al', 'digits')"],
}


def write_photos(folder: Path, count: int, images: list[Path]) -> None:
    for n in range(count):
        image = images[n * len(images) // count]
        (place := folder / f"class {n % 8}").mkdir(parents=True, exist_ok=True)
        shutil.copy(image, place / f"{n}{image.suffix}")


def write_predictions(file: Path, count: int) -> None:
    labels = even_labels(count, 200)
    lines = [
        f"{label},{n % 500 if n % 2 else label},{int(label < 100)}"
        for n, label in enumerate(labels)
    ]
    file.write_text("\n".join(["label,prediction,known", *lines]))


def write_records(folder: Path, count: int) -> None:
    """Copies of the shipped ones, under further seeds."""
    folder.mkdir()
    real = sorted(shipped("leaderboards").rglob("*.json"))
    for n in range(count):
        record = json.loads((source := real[n % len(real)]).read_bytes()) | {"seed": n}
        record["id"] = run_id(record)
        (folder / f"{n}.json").write_text(json.dumps(record, indent=2))
        shutil.copy(source.with_suffix(".npz"), folder / f"{n}.npz")


def typical(*arguments: str) -> str:
    times = [process(*arguments)[0]]
    times += [process(*arguments)[0] for _ in range(2 if times[0] < QUICK else 0)]
    return f"{median(times):.2f}"


def rows(images: list[Path], device: str) -> Iterator[Row]:
    for library in ("click", "torch"):
        yield [f"`import {library}` alone", "", typical("-c", f"import {library}"), ""]
    with empty_home() as folder, chdir(folder):
        for line in FIXED:
            yield [f"`{line}`", "", typical("-m", "openbench", *line.split()), ""]
        for line in ONCE:
            yield [f"`{line.split(' -')[0]}`", "first time", f"{command(*line.split())[0]:.2f}", ""]
        for name, arguments in REPEATED.items():
            process(*arguments)  # a plan holds only while the files that it read are untouched
            yield [f"`{name}`", "repeated", typical(*arguments), ""]
        for size in (0, 1):
            write_photos(Path(f"photos{size}"), SIZES["photos"][size], images)
            write_predictions(Path(f"predictions{size}"), SIZES["predictions"][size])
            write_records(Path(f"records{size}"), SIZES["records"][size])
        for line, kind in SIZED:
            paths = [{name: f"{name}{size}" for name in (kind, "out")} for size in (0, 1)]
            seconds = [f"{command(*line.format(**names).split())[0]:.2f}" for names in paths]
            name = line.split(" {")[0].removesuffix(" --from")
            yield [f"`{name}`", "{:,} and {:,} {}".format(*SIZES[kind], kind), *seconds]
