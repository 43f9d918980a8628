"""The digests of the files that have been read, by their place, size and times."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from openbench.storage.home import cache

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DigestIndex:
    """It only saves time, so neither a full disk nor damage to it stops anything."""

    def __init__(self) -> None:
        self._file = cache("digests", "files.db")
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if not self._file.exists():
            self._file.touch()  # a fault here has an errno, and SQLite's would have none
        self._database = sqlite3.connect(self._file, timeout=60)

    def get(self, stamp: str) -> str | None:
        with suppress(sqlite3.DatabaseError):
            for (known,) in self._database.execute(
                "SELECT digest FROM files WHERE stamp = ?", (stamp,)
            ):
                return known
        return None

    def add(self, entries: Sequence[tuple[str, str]]) -> None:
        if not entries:
            return
        try:
            with self._database as database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS files (stamp TEXT PRIMARY KEY, digest TEXT)"
                )
                database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", entries)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in DAMAGED:
                self.close()
                self._file.unlink(missing_ok=True)

    def close(self) -> None:
        self._database.close()
