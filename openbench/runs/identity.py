"""All that a run's result depends on: the record's fields that are known beforehand."""

from typing import Any

from openbench.api.protocol import Protocol, Trial
from openbench.features.embedder import Embedder
from openbench.registry.options import paths_of, values_of
from openbench.runs.cast import Cast
from openbench.runs.records import run_id
from openbench.storage.digests import paths_digest
from openbench.storage.source import is_built_in, source_digest


def identify(
    cast: Cast, protocol: Protocol, trial: Trial, embedder: Embedder | None
) -> dict[str, Any]:
    """Has the protocol plan the trial, and so refuses one that cannot work."""
    conditions, digests = protocol.plan(trial)
    setting = {
        "protocol": cast.protocol.name,
        "version": protocol.version,
        "data": trial.benchmark.dataset.digest,
        **(embedder.setting if embedder else {"encoder": "precomputed"}),
        "oracle": cast.oracle.name if cast.oracle else None,
        **values_of(trial.oracle),
        **conditions,
    }
    digests |= _code_and_files(protocol, trial)
    digests |= {"encoder": embedder.digest} if embedder else {}
    parts = {"method": trial.method, "protocol": protocol, "oracle": trial.oracle}
    options = {name: values_of(part) for name, part in parts.items()}
    options |= {"learner": values_of(trial.learner)} if trial.learner else {}
    options["encoder"] = {**embedder.options, **embedder.facts} if embedder else {}
    identity: dict[str, Any] = {"method": cast.method.name, "benchmark": trial.benchmark.name}
    identity |= {"seed": trial.seed, "setting": setting, "digests": digests, "options": options}
    return identity | {"id": run_id(identity), "changed": _changed(cast, trial)}


def _code_and_files(protocol: Protocol, trial: Trial) -> dict[str, str]:
    """A built-in protocol counts by its version alone, so that its records outlast tidying."""
    own = None if is_built_in(type(protocol).__module__) else protocol
    roles = {"method": trial.method, "oracle": trial.oracle, "learner": trial.learner}
    parts = {role: part for role, part in (roles | {"protocol": own}).items() if part is not None}
    digests = {role: source_digest(type(part)) for role, part in parts.items()}
    paths = [path for part in parts.values() for path in paths_of(part).values()]
    return digests | ({"files": paths_digest(paths)} if paths else {})


def _changed(cast: Cast, trial: Trial) -> dict[str, Any]:
    """The method's and the learner's options that are not at the benchmark's defaults."""
    defaults = trial.benchmark.defaults(cast.method.name)
    usual = values_of(cast.create_learner(defaults)) | values_of(cast.method.create(defaults))
    chosen = values_of(trial.learner) | values_of(trial.method)
    return {name: value for name, value in chosen.items() if value != usual[name]}
