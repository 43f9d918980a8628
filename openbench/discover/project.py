"""A project's folder, and the SQLite file in it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from openbench.errors import UsageError

Kind = Literal["pool", "stream"]

FILE = "project.sqlite"
VERSION = 1
APPLICATION = 0x6F626463  # "obdc", to tell our files from other programs'
WAIT_SECONDS = 60
STARTS = {"pool": "init PROJECT --images DIR", "stream": "stream PROJECT --known DIR"}


class ConflictError(UsageError):
    """The project is no longer as the person saw it."""


class Project:
    """A connection to a project, for one thread."""

    def __init__(self, folder: Path, kind: Kind | None = None, create: bool = False) -> None:
        self.folder = folder.expanduser().resolve()
        self.file = self.folder / FILE
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not self.exists(folder):
            raise UsageError(
                f"There is no project in {folder}. Start one: "
                f"openbench discover {STARTS[kind or 'pool']}"
            )
        try:
            self.db = sqlite3.connect(
                self.file, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            # The default journal keeps all in one file, and unlike WAL works on a network drive.
            # EXTRA also syncs the journal's removal, so a commit outlasts a power cut.
            self.db.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            if create and not self.value("SELECT count(*) FROM sqlite_master"):
                self._create(kind)
            self._check(kind)
        except sqlite3.DatabaseError as error:
            raise UsageError(f"Cannot open {self.file} ({error}). Restore a copy.") from error

    @staticmethod
    def exists(folder: Path) -> bool:
        """A kill during its creation leaves an empty file."""
        file = folder.expanduser() / FILE
        return file.is_file() and file.stat().st_size > 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        """The first cell, or None without a row."""
        return next(iter(self.column(query, *values)), None)

    def setting(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, **settings: object) -> None:
        pairs = [(name, json.dumps(value)) for name, value in settings.items()]
        with self.writing():
            self.db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", pairs)

    def unreadable(self) -> dict[str, str]:
        """The files that were skipped, each with its fault."""
        return dict(self.rows("SELECT path, reason FROM unreadable ORDER BY path"))

    def note_unreadable(self, faults: Mapping[str, str], scanned: Sequence[Path]) -> None:
        """Faults replace those that were known for the same folders."""
        with self.writing():
            for path in map(Path, self.unreadable()):
                if any(map(path.is_relative_to, scanned)) or not path.exists():
                    self.db.execute("DELETE FROM unreadable WHERE path = ?", (str(path),))
            self.db.executemany("INSERT OR REPLACE INTO unreadable VALUES (?, ?)", faults.items())

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several queries of one state. Keep it short, since writers wait."""
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Changes that are all on the disk when it ends, or none of them."""
        try:
            with self._transaction("BEGIN IMMEDIATE"):
                yield
        except sqlite3.OperationalError as error:
            raise UsageError(
                f"Cannot write to {self.file} ({error}), so nothing was changed. Check the disk "
                "and the folder's permissions, and try again."
            ) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        self.db.execute(begin)
        with self.db:
            yield

    def _create(self, kind: Kind | None) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        marks = f"PRAGMA user_version = {VERSION}; PRAGMA application_id = {APPLICATION};"
        with self.db:
            self.db.executescript(f"BEGIN IMMEDIATE; {marks} {schema}")
            self.set(kind=kind)

    def _check(self, kind: Kind | None) -> None:
        if self.value("PRAGMA application_id") != APPLICATION:
            raise UsageError(f"{self.file} is not an openbench project. Choose another folder.")
        if (version := self.value("PRAGMA user_version")) > VERSION:
            raise UsageError(
                f"{self.file} has format {version}, and this openbench reads up to {VERSION}. "
                "Upgrade openbench-discovery."
            )
        self.kind: Kind = self.setting("kind")
        if kind and kind != self.kind:
            raise UsageError(
                f"{self.folder} is a {self.kind} project, and this needs a {kind}. Start one in "
                f"another folder: openbench discover {STARTS[kind]}"
            )
