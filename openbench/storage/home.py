"""The folders that hold the user's state and the files that ship with the package."""

import os
from pathlib import Path

import platformdirs


def home(*parts: str) -> Path:
    """A place for what cannot be recomputed: records, datasets, tracking."""
    root = os.environ.get("OPENBENCH_HOME") or platformdirs.user_data_dir("openbench-discovery")
    return Path(root).expanduser().absolute().joinpath(*parts)


def cache(*parts: str) -> Path:
    """A place for what can be recomputed."""
    if os.environ.get("OPENBENCH_HOME"):
        return home("cache", *parts)
    return platformdirs.user_cache_path("openbench-discovery").joinpath(*parts)


def shipped(folder: str) -> Path:
    """`benchmarks` or `leaderboards`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
