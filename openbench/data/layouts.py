"""Finding a published dataset's files in a copy, however it was unpacked."""

from collections.abc import Sequence
from pathlib import Path

from openbench.errors import UsageError, abridged
from openbench.progress import notify
from openbench.storage.watching import depends_on


def locate(folder: Path, pattern: str, depth: int = 3) -> Path | None:
    """The shallowest match, in the folder or up to `depth` levels below it."""
    for level in range(depth + 1):
        depends_on(folder.glob("*/" * level) if level else [folder])  # where it may yet appear
        if match := min(folder.glob("*/" * level + pattern), default=None):
            return match
    return None


def beside(folder: Path, name: str) -> Path:
    """The folder of that name next to this one. Mirrors double either, as in `images/images`."""
    outer = folder.parent if folder.parent.name == folder.name else folder
    sibling = outer.parent / name
    depends_on([sibling])
    return sibling / name if (sibling / name).is_dir() else sibling


def require_images(images: Sequence[Path], remedy: str) -> None:
    if absent := [image for image in images if not image.is_file()]:
        raise UsageError(f"Images are missing: {abridged(absent, 3)}. {remedy}")


def notify_other_order(folder: Path) -> None:
    notify(
        f"{folder} lacks the official file order, so the support set is not the papers' draw. "
        "Runs on it are ranked apart from runs on the official files."
    )
