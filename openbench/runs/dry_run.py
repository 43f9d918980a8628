"""What a request would do."""

from typing import Any

from openbench.runs.grid import first_runs, reusable
from openbench.runs.request import Request, Spread


def plan_entries(request: Request, spread: Spread, force: bool) -> list[dict[str, Any]]:
    """Each run's identity and state, and how many of its image views are not in the cache."""
    entries, uncached = [], {}
    for run in first_runs(request, spread):
        done = not force and reusable(run, spread)
        all_seeds = repr((run.job.benchmark, run.job.method, run.job.given))
        if not done and all_seeds not in uncached:
            uncached[all_seeds] = run.protocol.uncached(run.trial)
        state = {"state": "finished" if done else "to do"}
        entries.append(run.identity | state | {"uncached": None if done else uncached[all_seeds]})
    return entries
