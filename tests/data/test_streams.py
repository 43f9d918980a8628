"""What the stream benchmarks' files declare, against the papers' tables."""

import json

import numpy as np
import pytest

from openbench.api import Benchmark, Dataset
from openbench.data import cars, digits, imagenet
from openbench.data.definitions import definition
from openbench.data.splits import make_split

# Known classes of the default split, then the SynC paper's g, epochs and number of prompts.
PAPER = {
    "cifar10": (5, 4, 50, 3),
    "cifar100": (80, 3.5, 50, 4),
    "imagenet100": (50, 3, 50, 5),
    "cars": (98, 3, None, 9),
    "food101": (51, 3, None, 4),
    "pets": (19, 4, None, 4),
}
LISTED = {"cars": cars.NAMES, "imagenet100": [*imagenet.NAMES.values()], "digits": digits.NAMES}


@pytest.mark.parametrize("name", PAPER)
def test_the_settings_are_the_papers(name, cli):
    found, (known, *settings) = definition(name), PAPER[name]
    assert [found.options["g"], found.options.get("epochs"), len(found.prompts)] == settings
    assert all(prompt.count("{}") == 1 for prompt in found.prompts)
    assert f"{known} known classes" in cli("show", name).stdout
    assert name in cli("list").stdout
    assert name in cli("data", "list").stdout


@pytest.mark.parametrize(
    ("name", "classes", "each", "sizes"),
    [
        ("cifar10", 10, 5000, (12_500, 37_500, 12_500)),
        ("cifar100", 100, 500, (20_000, 30_000, 20_000)),
        ("food101", 101, 750, (19_125, 56_625, 19_125)),
    ],
)
def test_the_balanced_splits_have_the_papers_sizes(name, classes, each, sizes):
    dataset = Dataset(np.tile(np.arange(classes), each), ["class"] * classes)
    split = make_split(Benchmark(name, dataset, "", definition(name).splits))
    old = np.isin(dataset.labels[split.query], split.known).sum()
    assert (len(split.support), len(split.query), old) == sizes


@pytest.mark.parametrize("name", [*PAPER, "cub", "digits"])
def test_every_known_class_ships_with_three_descriptions(name):
    found = definition(name)
    known = sorted({label for labels in found.splits.values() for label in labels})
    described = json.loads(found.descriptions.read_text("utf-8"))["classes"]
    assert {len(set(sentences)) for sentences in described.values()} == {3}
    assert len(described) == (10 if name == "digits" else len(known))
    if name in LISTED:
        assert {LISTED[name][label] for label in known} <= set(described)


@pytest.mark.parametrize(
    ("name", "source"), [("cars", "mirrors"), ("imagenet100", "image-net.org")]
)
def test_data_without_a_download_says_where_it_is(name, source, cli):
    assert source in cli.refusal("data", "show", name)
