from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from openbench import UsageError
from openbench.data import cars

LABELS = [13, 2, 173, 195, 2, 0, 13, 173]  # 173 is "Ram C/V Cargo Van Minivan 2012"
BY_CLASS = np.argsort(LABELS, kind="stable").tolist()
BOX = ["bbox_x1", "bbox_y1", "bbox_x2", "bbox_y2"]
HERE = Path()


def save(path, fields, rows, **more):
    """A struct array of one row, as MATLAB wrote the official files."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"annotations": np.array([rows], [(name, "O") for name in fields]), **more})


def devkit(folder="devkit"):
    rows = [(row, 9, 300, 200, label + 1, f"{row + 1:05}.jpg") for row, label in enumerate(LABELS)]
    save(f"{folder}/cars_train_annos.mat", [*BOX, "class", "fname"], rows)


def cars_annos(paint, names=cars.NAMES):
    """Sorted by class, with a test image after each training image."""
    rows = []
    for place, row in enumerate(BY_CLASS):
        for test in (0, 1):
            paint(path := f"car_ims/{2 * place + test + 1:06}.jpg", -1 if test else row)
            rows.append((path, row, 9, 300, 200, names.index(cars.NAMES[LABELS[row]]) + 1, test))
    fields = ["relative_im_path", *BOX, "class", "test"]
    save("cars_annos.mat", fields, rows, class_names=np.array(names, "O"))


@pytest.fixture
def official(paint, tmp_path_factory):
    """Says whether a dataset has the devkit's images, ids and order."""
    root = tmp_path_factory.mktemp("stanford_cars")
    devkit(root / "devkit")
    for row in range(len(LABELS)):
        paint(root / f"cars_train/{row + 1:05}.jpg", row)
    expected = cars.read(root)
    assert (expected.labels.tolist(), expected.class_names[13]) == (LABELS, "Audi TTS Coupe 2012")
    return lambda dataset: dataset.digest == expected.digest


@pytest.mark.parametrize(
    ("lists", "images"),
    [
        ("stanford_cars/devkit", "stanford_cars/cars_train"),
        ("car_devkit/devkit", "cars_train/cars_train"),
        ("stanford-cars", "stanford-cars/cars_train"),
    ],
)
def test_the_devkit_wherever_it_lies(lists, images, paint, official):
    devkit(lists)
    Path("cars_annos.mat").touch()  # mirrors add it, though it names other files
    for row in range(len(LABELS)):
        paint(f"{images}/{row + 1:05}.jpg", row)
    assert official(cars.read(HERE))


@pytest.mark.parametrize("root", ["car_data/car_data/train", "cars_train", "."])
@pytest.mark.parametrize("spelling", [{"/": "-"}, {"/": "", " ": "_"}, {}])
def test_class_folders_get_the_official_ids_and_order(root, spelling, paint, official, capsys):
    for row, label in enumerate(LABELS):
        name = cars.NAMES[label].translate(str.maketrans(spelling))
        paint(f"data/{root}/{name}/{row + 1:05}.jpg", row)
        if root != ".":
            paint(f"data/{root.replace('train', 'test')}/{name}/{row + 1:05}.jpg", -1)
    assert official(cars.read(Path("data")))
    assert "official file order" not in capsys.readouterr().err


@pytest.mark.parametrize("names", [cars.NAMES, sorted(cars.NAMES)])
def test_car_ims_needs_the_devkit_for_the_official_order(names, paint, official, capsys):
    cars_annos(paint, names)
    assert cars.read(HERE).labels.tolist() == sorted(LABELS)
    assert "official file order" in capsys.readouterr().err
    devkit()
    assert official(cars.read(HERE))
    assert "official file order" not in capsys.readouterr().err


def test_a_devkit_that_does_not_pair_off_is_passed_over(paint, capsys):
    cars_annos(paint)
    save("cars_train_annos.mat", [*BOX, "class", "fname"], [(1, 1, 2, 2, 1, "00001.jpg")])
    assert cars.read(HERE).labels.tolist() == sorted(LABELS)
    assert "official file order" in capsys.readouterr().err


def test_class_folders_cut_from_car_ims_are_car_ims(paint, capsys):
    for place, row in enumerate(BY_CLASS):
        paint(f"sorted/train/{cars.NAMES[LABELS[row]]}/{2 * place + 1:06}.jpg", row)
    folders = cars.read(Path("sorted"))
    assert "official file order" in capsys.readouterr().err
    cars_annos(paint)
    assert folders.digest == cars.read(HERE).digest


def test_what_is_missing_is_named_with_its_source(paint, cli):
    def refusal():
        return cli.refusal("data", "show", "cars", "--data", "data")

    paint("data/car_ims/000001.jpg", 0)
    assert all(words in refusal() for words in ("lacks cars_annos.mat", "mirrors"))
    paint("data/cars_train/cars_train/00001.jpg", 0)
    assert all(words in refusal() for words in ("cars_train_annos.mat", "car_devkit.tgz"))
    devkit("data")
    assert all(words in refusal() for words in ("00002.jpg", "mirrors"))
    for row in range(len(LABELS)):
        paint(f"data/cars_train/cars_train/{row + 1:05}.jpg", row)
    shown = cli("data", "show", "cars", "--data", "data").stdout
    assert shown.index("cars-unofficial") < shown.index("ssb") < shown.index("first-half")


def test_a_damaged_list_is_refused(paint):
    paint("cars_train/00001.jpg", 0)
    devkit(".")
    file = Path("cars_train_annos.mat")
    whole = file.read_bytes()
    damages = [
        lambda: file.write_bytes(b""),
        lambda: file.write_bytes(whole[:400]),
        lambda: file.write_text("<html>Not found</html>" * 20),
        lambda: savemat(file, {"annotations": 1}),
        lambda: save(file, [*BOX, "fname"], [(1, 1, 2, 2, "00001.jpg")]),
        lambda: save(file, [*BOX, "class", "fname"], [(1, 1, 2, 2, 0, "00001.jpg")]),
    ]
    for damage in damages:
        damage()
        with pytest.raises(UsageError, match=r"cars_train_annos\.mat is damaged"):
            cars.read(HERE)


def test_a_folder_of_another_class_is_refused(paint):
    paint("train/Audi TTS Coupe 2012/00001.jpg", 0)
    paint("train/Trabant 601 1975/00002.jpg", 1)
    with pytest.raises(UsageError, match="lacks: Trabant 601 1975"):
        cars.read(HERE)
