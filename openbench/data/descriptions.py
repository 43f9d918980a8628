"""Files of class descriptions: JSON with `source` and, under `classes`, sentences by class name."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from openbench.data.names import readable
from openbench.errors import UsageError, abridged
from openbench.progress import notify
from openbench.storage.files import atomic


def write_descriptions(path: Path, source: str, classes: Mapping[str, Sequence[str]]) -> None:
    text = json.dumps({"source": source, "classes": classes}, indent=2, ensure_ascii=False)
    with atomic(path) as scratch:
        scratch.write_text(text + "\n", "utf-8")


def described_classes(path: Path) -> list[str]:
    return list(json.loads(path.read_bytes())["classes"])


def read_descriptions(path: Path, names: Sequence[str]) -> list[list[str]]:
    """Each named class's descriptions, or its bare name if the file has none."""
    try:
        classes = json.loads(path.read_bytes())["classes"]
        described = {
            readable(name).casefold(): [t.strip() for t in ([v] if isinstance(v, str) else v)]
            for name, v in classes.items()
        }
    except (OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read descriptions from {path}: {error}") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise UsageError(
            f'{path} must look like {{"classes": {{"NAME": ["A sentence.", ...], ...}}}}.'
        ) from error
    found = [list(filter(None, described.get(name.casefold(), []))) for name in names]
    bare = [name for name, texts in zip(names, found, strict=True) if not texts]
    if bare:
        notify(f"{path.name} does not describe {abridged(bare)}; the names stand in.")
    return [texts or [name] for name, texts in zip(names, found, strict=True)]
