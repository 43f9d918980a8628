"""A deployed stream method gives the same clusters however often it is stopped."""

import csv
import io
import shutil
from pathlib import Path
from random import Random

import pytest
from PIL import Image
from sklearn.datasets import load_digits

from openbench import UsageError
from openbench.discover import Deployment

RANDOM_NETWORK = """
import itertools, pathlib, torch
from leader import Leader

class Shifted(Leader):
    '''Its network differs at every fit, as training on another machine may.'''

    def fit(self, support):
        with open("fits", "a") as fits:
            fits.write(".")
        head = torch.nn.Linear(support.width, support.width)
        torch.nn.init.eye_(head.weight)
        torch.nn.init.constant_(head.bias, len(pathlib.Path("fits").read_text()))
        network = support.network(head)
        features = support.features(network)
        self.rows = [features[support.labels == c].mean(0) for c in range(2)]
        return network
"""

REVIEWING = """
from leader import Leader

class Reviewing(Leader):
    # At every fourth image it compares those before it, in several questions.
    default_oracle = "same-class"

    def fit(self, support):
        super().fit(support)
        self.ids, self.heard = [], 0

    def assign(self, item):
        self.ids.append(item.id)
        if len(self.ids) % 4 == 0:
            for earlier in self.ids[-3:-1][: self.oracle.remaining]:
                self.heard += self.oracle.match(earlier, [0, self.ids[0]]) is not None
        return 100 * self.heard + int(super().assign(item))
"""


class Answerer:
    def __init__(self, arriving, stop_at=None):
        self.truth = {path.read_bytes(): path.stem[-1] for path in arriving}
        self.truth |= {
            path.read_bytes(): path.parent.name[-1] for path in Path().glob("photos/*/*")
        }
        self.asked, self.stop_at = [], stop_at

    def same(self, new, earlier):
        if len(self.asked) == self.stop_at:
            self.stop_at = None
            raise KeyboardInterrupt
        self.asked.append((new.name, earlier.name))
        return self.truth[new.read_bytes()] == self.truth[earlier.read_bytes()]

    def which(self, new, names):
        self.asked.append(new.name)
        return f"CLASS {self.truth[new.read_bytes()]}"


def test_it_resumes_without_the_cache_or_the_labelled_folder(arriving, quick, home):
    options = {"encoder": "pixels", "budget": 4, "align_every": 1, "g": 0, **quick}
    unbroken, broken = Answerer(arriving), Answerer(arriving, stop_at=3)
    with Deployment.fit("whole", "photos", "sync-al", same=unbroken.same, **options) as deployment:
        expected = [deployment.assign(path) for path in arriving]

    with Deployment.fit("parts", "photos", "sync-al", same=broken.same, **options) as deployment:
        with pytest.raises(KeyboardInterrupt):
            [deployment.assign(path) for path in arriving]
        [deployment.assign(path) for path in arriving[:8]]
    shutil.rmtree(home)
    shutil.rmtree("photos")
    with Deployment(Path("parts").rename("moved"), same=broken.same) as deployment:
        assert [deployment.assign(path) for path in arriving] == expected
        assert deployment.clusters() == list(zip(arriving, expected, strict=True))
    assert broken.asked == unbroken.asked
    assert len({new for new, _ in broken.asked}) == 4


@pytest.mark.parametrize("method", [None, "scout-stream-al"])
def test_scout_resumes_across_its_reviews(method):
    digits, files, asked = load_digits(), [], []
    for number, (pixels, digit) in enumerate(zip(digits.images[:360], digits.target, strict=False)):
        known = number < 100 and digit < 5
        file = Path(f"known/{digit}" if known else "new", f"{number}-{digit}.png").absolute()
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((15 * pixels).astype("uint8")).save(file)
        files += [file] * (number >= 100)
    truth = {file.read_bytes(): file.stem[-1] for file in Path().rglob("*.png")}

    def same(later, earlier):
        asked.append((later.name, earlier.name))
        return truth[later.read_bytes()] == truth[earlier.read_bytes()]

    options = {"encoder": "pixels", "image_size": 8, "same": same}
    whole = Deployment.fit("whole", "known", method, **options)
    expected, questions = [whole.assign(file) for file in files], asked.copy()
    assert bool(questions) == bool(method)
    old = [c.name == f.stem[-1] for f, c in zip(files, expected, strict=True) if f.stem[-1] < "5"]
    assert sum(old) > 0.6 * len(old)

    asked.clear()
    Deployment.fit("parts", "known", method, **options)
    for part in (slice(70), slice(70, 210), slice(210, None)):
        with Deployment("parts", same=same) as deployment:
            assert [deployment.assign(file) for file in files[part]] == expected[part]
    assert asked == questions


def test_several_questions_about_earlier_images_outlast_a_stop_between_them(arriving, leader):
    Path("reviewing.py").write_text(REVIEWING)
    start, options = ("photos", "reviewing.py:Reviewing"), {"encoder": "pixels", "budget": 7}
    order = arriving[1:]
    unbroken, broken = Answerer(arriving), Answerer(arriving, stop_at=5)
    whole = Deployment.fit("whole", *start, same=unbroken.same, **options)
    expected = [whole.assign(path) for path in order]
    assert unbroken.asked[1] == ("02-c.png", "01-b.png")

    parts = Deployment.fit("parts", *start, same=broken.same, **options)
    with pytest.raises(KeyboardInterrupt):
        [parts.assign(path) for path in order]
    parts = Deployment("parts", same=broken.same)
    assert [parts.assign(path) for path in order] == expected
    assert broken.asked == unbroken.asked


def test_a_question_never_shows_another_photo_under_an_old_name(arriving, leader):
    Path("reviewing.py").write_text(REVIEWING)
    person, method = Answerer(arriving), "reviewing.py:Reviewing"
    deployment = Deployment.fit("p", "photos", method, encoder="pixels", same=person.same)
    [deployment.assign(path) for path in arriving[:3]]
    away = arriving[1].rename("away.png")
    shutil.copy(arriving[-1], arriving[1])
    with pytest.raises(UsageError, match=r"01-b\.png, which is gone or changed"):
        deployment.assign(arriving[3])
    deployment.assign(away)
    deployment.assign(arriving[3])
    assert person.asked[1] == ("away.png", "00-a.png")


def test_two_users_of_one_project_share_its_clusters(arriving, leader):
    first = Deployment.fit("p", "photos", leader, encoder="pixels")
    second, state = Deployment("p"), Random(0)
    names = [state.choice([first, second]).assign(Image.open(path)).name for path in arriving]
    assert_true_classes(arriving, names)


def test_a_network_that_trains_differently_reads_the_images_again(arriving, leader, capsys):
    Path("shifted.py").write_text(RANDOM_NETWORK)
    deployment = Deployment.fit("p", "photos", "shifted.py:Shifted", encoder="pixels")
    names = [deployment.assign(path).name for path in arriving[:10]]
    arriving[9].unlink()
    deployment = Deployment("p")
    assert_true_classes(arriving, names + [deployment.assign(p).name for p in arriving[10:]])
    assert "does not repeat the clusters of 1 of 10" in capsys.readouterr().err


def test_a_person_can_name_classes(arriving, quick):
    person, options = Answerer(arriving), {"encoder": "pixels", "confidence": 99, **quick}
    with pytest.raises(UsageError, match="Pass which="):
        Deployment.fit("p", "photos", "oacd-uncertainty", **options)
    deployment = Deployment.fit("p", "photos", which=person.which, budget=99)
    names = [deployment.assign(path).name for path in arriving]
    assert [name.lower() for name in names] == [f"class {path.stem[-1]}" for path in arriving]


def test_the_command_writes_clusters_and_goes_on_with_more_images(cli, arriving, leader):
    Path("new/00.jpg").write_text("not an image")
    later = arriving[-1].rename("later.png")
    start = ["--known", "photos", "--method", leader, "--encoder", "pixels", "--images", "new"]
    assert "Skipped 1 unreadable" in cli("discover", "stream", "p", *start).stderr
    later.rename(arriving[-1])
    rows = list(csv.DictReader(io.StringIO(cli("discover", "stream", "p", *start).stdout)))
    assert_true_classes(arriving, [row["name"] for row in rows])
    assert [row["known"] for row in rows] == [str(int(p.stem[-1] in "ab")) for p in arriving]

    cli("discover", "stream", "p", "--images", Path("new").rename("moved"), "--out", "out.csv")
    assert Path("out.csv").read_text() == cli("discover", "export", "p").stdout
    status = cli.json("discover", "status", "p", "--json")
    assert (status["images"], status["new_clusters"], len(status["unreadable"])) == (16, 2, 1)
    assert "only its budget" in cli.refusal("discover", "stream", "p", "-o", "radius=1")
    next(Path("photos").glob("*/*")).unlink()
    assert "Leave out --known" in cli.refusal("discover", "stream", "p", "--known", "photos")
    assert "is a stream project" in cli.refusal("discover", "next", "p")


def assert_true_classes(paths, names):
    pairs = {(path.stem[-1], name) for path, name in zip(paths, names, strict=True)}
    assert len(pairs) == len(set(names)) == 4
    assert {("a", "Class a"), ("b", "Class b")} < pairs
