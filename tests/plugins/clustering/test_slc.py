import numpy as np

import openbench


def test_a_worked_case(tmp_path, home):
    # Each known class lies 10 degrees either side of its mean, so a radius of 2 reaches 20.
    known = [-10, 10, -10, 10, 80, 80, 100, 100]
    angles = np.radians([*known, 19, 22, 41, 44, 200])
    features = 7 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    np.savez(tmp_path / "circle.npz", features=features, labels=[0] * 4 + [1] * 4 + [2] * 5)
    openbench.run("slc", tmp_path / "circle.npz", known=2, order="file", radius=2)
    trace = np.load(next(home.glob("runs/*/*.npz")))
    support = np.setdiff1d(range(8), trace["rows"])
    assert [known[row] for row in support] == [-10, 10, 80, 100]
    assert trace["predictions"].tolist() == [0, 0, 1, 1, 0, 2, 2, 3, 4]


def test_one_support_image_a_class_is_enough(make_folders):
    (record,) = openbench.run("slc", make_folders((2, 2, 2, 8)), encoder="pixels", known=3)
    assert record.metrics["all"] == 100
