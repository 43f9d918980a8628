"""From what a file calls its classes to ids and readable names."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def class_list(dataset: str) -> list[str]:
    """A line for each class id, for datasets whose files do not always tell the ids or names."""
    file = Path(__file__).parent / "class_lists" / f"{dataset}.txt"
    return file.read_text("utf-8").splitlines()


def readable(name: str) -> str:
    """`001.Black_footed_Albatross` is "Black footed Albatross"."""
    bare = re.sub(r"^\d+\.(?=\D)", "", unicodedata.normalize("NFC", name))
    return " ".join(bare.replace("_", " ").split()) or name


def name_order(name: str) -> tuple[list[str | int], str]:
    """Sorts names as a person would, and alike on every file system: `a2` before `A10`."""
    parts = re.split(r"([0-9]{1,18})", unicodedata.normalize("NFC", name).casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def number_classes(labels: Sequence[str]) -> tuple[NDArray[np.int64], list[str]]:
    """Each label's class id, and the classes' readable names, in order of name."""
    names = sorted(set(labels), key=name_order)
    ids = {name: number for number, name in enumerate(names)}
    return np.array([ids[label] for label in labels], dtype=np.int64), [readable(n) for n in names]
