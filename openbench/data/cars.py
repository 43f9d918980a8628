"""Stanford Cars' training partition, from any of its mirrors' layouts, with the devkit's ids."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io.matlab import MatReadError, loadmat

from openbench.api.benchmark import Dataset
from openbench.data.folders import read_folder
from openbench.data.layouts import locate, notify_other_order, require_images
from openbench.data.names import class_list
from openbench.errors import UsageError, abridged, one_line

REMEDY = (
    "Give cars_train with the devkit's cars_train_annos.mat, car_ims with cars_annos.mat, or "
    "train/CLASS/NAME.jpg. One of the mirrors is "
    "https://www.kaggle.com/datasets/rickyyyyyyy/torchvision-stanford-cars."
)
DEVKIT = "https://github.com/pytorch/vision/files/11644847/car_devkit.tgz"
NAMES = class_list("cars")
CLASS_FOLDER = "*[ _][12][09][0-9][0-9]"  # every name ends in a year
BOX = ["bbox_x1", "bbox_y1", "bbox_x2", "bbox_y2"]
DAMAGE = (LookupError, MatReadError, OSError, RuntimeError, TypeError, ValueError, zlib.error)

Car = tuple[str, int, tuple[int, ...]]  # file name, class id, bounding box


def read(folder: Path) -> Dataset:
    """In the devkit's order wherever the files tell it, and otherwise by file name."""
    devkit, merged = locate(folder, "cars_train_annos.mat"), locate(folder, "cars_annos.mat")
    training = locate(folder, "cars_train/*.jpg")
    if devkit and training:
        return _dataset(training.parent, _devkit(devkit))
    if merged and (image := locate(folder, "car_ims/*.jpg")):
        cars = _merged(merged)
        if not (ordered := devkit and _in_order_of(_devkit(devkit), cars)):
            notify_other_order(folder)
        return _dataset(image.parent, ordered or cars)
    if car := locate(folder, f"*train*/{CLASS_FOLDER}") or locate(folder, CLASS_FOLDER, depth=0):
        return _class_folders(car.parent)
    if training:
        raise UsageError(
            f"The labels of {training.parent} are missing: they are in cars_train_annos.mat, not "
            f"cars_annos.mat. Unpack {DEVKIT} beside the images, and give the folder with both."
        )
    lacks = "cars_annos.mat" if locate(folder, "car_ims/*.jpg") else "the cars' training images"
    raise UsageError(f"{folder} lacks {lacks}. {REMEDY}")


def _dataset(root: Path, cars: Sequence[Car]) -> Dataset:
    images = [root / name for name, _, _ in cars]
    require_images(images, REMEDY)
    return Dataset(np.array([label for _, label, _ in cars], dtype=np.int64), NAMES, images)


def _devkit(file: Path) -> list[Car]:
    with _opened(file) as content:
        return _cars(np.atleast_1d(content["annotations"]), "fname", range(len(NAMES)))


def _merged(file: Path) -> list[Car]:
    """Both partitions, under other file names than the devkit's."""
    with _opened(file) as content:
        rows, ids = np.atleast_1d(content["annotations"]), _ids(content["class_names"], file)
        return sorted(_cars(rows[rows["test"] == 0], "relative_im_path", ids))


@contextmanager
def _opened(file: Path) -> Iterator[dict[str, Any]]:
    try:
        yield loadmat(file, squeeze_me=True)
    except DAMAGE as error:
        raise UsageError(f"{file} is damaged ({one_line(error)}). {REMEDY}") from error


def _cars(rows: Any, path: str, ids: Sequence[int]) -> list[Car]:
    if not len(rows):
        raise ValueError("it lists no training images")
    id_of = dict(enumerate(ids, 1))
    return [
        (Path(row[path]).name, id_of[row["class"]], tuple(int(row[side]) for side in BOX))
        for row in rows
    ]


def _in_order_of(devkit: Sequence[Car], cars: Sequence[Car]) -> list[Car]:
    """The two lists share only classes and boxes. Empty unless those pair every image off."""
    by_box = {car[1:]: car for car in cars}
    if sorted(by_box) != sorted(car[1:] for car in devkit):
        return []
    return [by_box[car[1:]] for car in devkit]


def _class_folders(root: Path) -> Dataset:
    """The devkit's order is that of its file names, which have five digits. car_ims' have six."""
    files = [image for image in read_folder(root).images if isinstance(image, Path)]
    files.sort(key=lambda file: file.name)
    labels = _ids([str(file.parent.relative_to(root)) for file in files], root)
    if not all(re.fullmatch(r"\d{5}", file.stem) for file in files):
        notify_other_order(root)
    return Dataset(np.array(labels, dtype=np.int64), NAMES, files)


def _ids(names: Sequence[str], source: Path) -> list[int]:
    """By letters and digits alone, since a folder cannot be named "Ram C/V"."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).casefold()

    ids = {letters(name): label for label, name in enumerate(NAMES)}
    if strangers := sorted({name for name in names if letters(name) not in ids}):
        raise UsageError(
            f"{source} has classes that Stanford Cars lacks: {abridged(strangers, 3)}. {REMEDY}"
        )
    return [ids[letters(name)] for name in names]
