"""The values that `--pick` chooses among."""

from collections.abc import Mapping, Sequence
from typing import Any

from openbench.api.stream import StreamMethod
from openbench.errors import UnknownNameError, UsageError
from openbench.registry.files import forget_files
from openbench.registry.lookup import lookup
from openbench.runs.request import Request


def candidate_values(request: Request) -> Mapping[str, Sequence[Any]]:
    """By option: those given, or else those that the methods say to try."""
    forget_files()
    methods = [lookup("method", name) for name in request.methods]
    if others := [found.name for found in methods if not issubclass(found.cls, StreamMethod)]:
        raise UsageError(f"--pick needs known classes, and so stream methods, unlike {others[0]}.")
    candidates = {}
    for name, given in request.pick.items():
        usual = {found.options[name].tries for found in methods if name in found.options}
        if not usual:
            raise UnknownNameError("method option", name, (k for m in methods for k in m.options))
        if not given and (len(usual) > 1 or usual == {()}):
            raise UsageError(f"{name} has no one list of usual values. Write --pick {name}=A,B.")
        candidates[name] = given or usual.pop()
    return candidates
