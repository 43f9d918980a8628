"""What a person waits for in `openbench discover`, in Chromium and at the command line."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from timing import Row, command

from openbench.data.images import decode
from openbench.data.tables import csv_text

HEADER = ["Project", "Wait", "Median (s)", "Longest (s)"]
DISCOVER = [sys.executable, "-m", "openbench", "discover"]
ENCODER = ["--encoder", "pixels", "-o", "image_size=20"]  # 400 wide, where DINOv2-S has 384
# Images and their size; labels given beforehand, and their classes; answers to time.
PROJECTS = [(100_000, (48, 48), 3000, 300, 100), (90, (4000, 3000), 30, 10, 50)]
THINKING_SECONDS = 0.5
READY = "body[aria-busy=false]"
# Seconds from a key until the next image is painted, and until its classes are and keys work again.
PRESS = """() => {
  const started = performance.now(), photo = document.getElementById("photo");
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
  const after = async (element, attribute) => {
    await new Promise((changed) =>
      new MutationObserver(changed).observe(element, { attributeFilter: [attribute] }));
    await photo.decode().catch(() => photo.decode());
    await new Promise(requestAnimationFrame);
    return (performance.now() - started) / 1000;
  };
  return Promise.all([after(photo, "src"), after(document.body, "aria-busy")]);
}"""


def write_crops(images: list[Path], folder: Path, count: int, size: tuple[int, int]) -> None:
    """Random parts of the photographs, as JPEG files."""
    random, sources = Random(0), [decode(i, 128).resize((256, 256)) for i in images[:192]]
    folder.mkdir()
    for number in range(count):
        left, top = random.randrange(128), random.randrange(128)
        part = random.choice(sources).crop((left, top, left + 128, top + 128))
        part.resize(size, Image.Resampling.BILINEAR).save(folder / f"{number}.jpg", quality=90)


def page_waits(project: Path, answers: int, device: str) -> tuple[float, list[list[float]]]:
    """From the command's start to its first image, and from each answer to the next image."""
    serve = [*DISCOVER, "label", str(project), "--no-browser", "--device", device]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                page.goto(re.findall(r"http://\S+", server.stderr.readline())[0])
                page.wait_for_selector(READY)
                opening, waits = time.perf_counter() - started, []
                for _ in range(answers):
                    time.sleep(THINKING_SECONDS)
                    waits.append(page.evaluate(PRESS))
                    assert page.inner_text("#notice").startswith("Saved")
            finally:
                server.terminate()
    return opening, waits


def command_wait(*words: object) -> list[float]:
    return [command("discover", *words)[0]]


def waits(folder: Path, answers: int, device: str) -> Iterator[tuple[str, list[float]]]:
    project = folder / "project"
    start = ["--images", folder / "images", "--labels", folder / "labels.csv", *ENCODER]
    yield "`init`, without a model", command_wait("init", project, *start, "--device", device)
    yield "`init` again", command_wait("init", project, "--device", device)
    opening, between = page_waits(project, answers, device)
    yield "From `label` to the first image", [opening]
    yield f"From a key to the next image, {answers} times", [image for image, _ in between]
    yield "And to its likeliest classes", [classes for _, classes in between]
    yield "`status`", command_wait("status", project)
    yield "`next`", command_wait("next", project, "--device", device)
    yield "`export`", command_wait("export", project)


def rows(images: list[Path], device: str) -> Iterator[Row]:
    for count, size, labels, classes, answers in PROJECTS:
        name = f"{count:,} JPEGs of {size[0]} × {size[1]}, {labels:,} labels, {classes} classes"
        with tempfile.TemporaryDirectory() as folder:
            write_crops(images, Path(folder, "images"), count, size)
            sheet = [(f"{number}.jpg", f"class {number % classes}") for number in range(labels)]
            Path(folder, "labels.csv").write_text(csv_text([("path", "label"), *sheet]))
            for wait, seconds in waits(Path(folder), answers, device):
                longest = f"{max(seconds):.3g}" if len(seconds) > 1 else ""
                yield [name, wait, f"{np.median(seconds):.3g}", longest]
                name = ""
