"""A name for the code behind a component, so that edited code never meets a stale result."""

import ast
import sys
import uuid
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from openbench.storage.digests import digest

Statement = ast.Import | ast.ImportFrom

OURS = ("openbench", "openbench_plugins")
# Plumbing and bare interfaces decide no result, and an upgrade to them should cost no cache.
INERT = (
    *("openbench.errors", "openbench.progress", "openbench.storage"),
    *(
        f"openbench.api.{name}"
        for name in ("benchmark", "encoder", "items", "options", "oracle", "protocol")
    ),
)


def is_built_in(module: str) -> bool:
    return module.partition(".")[0] in OURS


def source_digest(*things: object) -> str:
    """Name the code of classes or functions, with their bases and all that those import.

    Imports are followed through openbench, a thing's own package and the files beside it, but not
    into other libraries. Comments, docstrings and layout do not count.
    """
    return _digest(frozenset(things))


@cache
def _digest(things: frozenset[object]) -> str:
    defined = [base for thing in things for base in getattr(thing, "__mro__", [thing])]
    pending = [sys.modules[thing.__module__] for thing in defined]
    code: dict[str, str] = {}
    while pending:
        module = pending.pop()
        library = module.__name__.partition(".")[0] in {*sys.stdlib_module_names, "torch"}
        if not (module.__name__ in code or library or module.__name__.startswith(INERT)):
            code[module.__name__], imported = _read(module)
            pending += imported
    return digest(sorted(code.values()))


def _read(module: ModuleType) -> tuple[str, list[ModuleType]]:
    file = getattr(module, "__file__", None)
    if file is None:
        # Typed into a notebook: with no source to compare, results last as long as the definition.
        return uuid.uuid4().hex, []
    if not file.endswith(".py"):
        return Path(file).read_bytes().hex(), []
    code, statements = _parsed(Path(file).read_bytes())
    return code, list(_imports(module, statements, Path(file).parent))


@cache
def _parsed(source: bytes) -> tuple[str, list[Statement]]:
    """The code without its docstrings, and its import statements."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    for node in reversed(nodes):
        # Each version of Python prints other quotes around a string within an f-string.
        if isinstance(node, ast.FormattedValue):
            inner = ast.unparse(node.value)
            if "'" in inner or '"' in inner:
                node.value = ast.Name(inner.encode().hex())
        scope = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, scope) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree), [node for node in nodes if isinstance(node, Statement)]


def _imports(module: ModuleType, statements: list[Statement], folder: Path) -> Iterator[ModuleType]:
    def followed(name: str) -> bool:
        top = name.partition(".")[0]
        if top in (*OURS, module.__name__.partition(".")[0]):
            return True
        return not module.__package__ and PathFinder.find_spec(top, [str(folder)]) is not None

    for node in statements:
        if isinstance(node, ast.Import):
            yield from (import_module(alias.name) for alias in node.names if followed(alias.name))
        else:
            name = resolve_name("." * node.level + (node.module or ""), module.__package__)
            if followed(name):
                yield from (_definer(import_module(name), alias.name) for alias in node.names)


def _definer(module: ModuleType, name: str) -> ModuleType:
    """Look through a package's re-exports, so that its unrelated parts do not count."""
    value = getattr(module, name, None)
    if isinstance(value, ModuleType):
        return value
    origin = getattr(value, "__module__", None) or ""
    reexported = hasattr(module, "__path__") and origin.startswith((*OURS, module.__name__))
    return sys.modules[origin] if reexported else module
