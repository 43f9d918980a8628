"""`openbench leaderboard` on many records, against the least that it could cost: parsing them."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from commands import process
from timing import Row, measure, row

from openbench.storage.home import shipped

PARSE = """
import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    json.loads(file.read_bytes())
"""


def rows(images: list[Path], device: str) -> Iterator[Row]:
    """Copies of the shipped records, each a row of its own, which is the slowest case."""
    real = [json.loads(path.read_bytes()) for path in shipped("leaderboards").rglob("*.json")]
    for count in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            for n in range(count):
                record = real[n % len(real)] | {"method": f"method-{n}"}
                Path(folder, f"{n}.json").write_text(json.dumps(record, indent=2))
            theirs, _ = measure(process, ["-c", PARSE, folder], False)
            ours, _ = measure(process, ["-m", "openbench", "leaderboard", "--from", folder], False)
            yield row("`openbench leaderboard`", f"{count:,} records", "parsing them", theirs, ours)
