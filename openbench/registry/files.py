"""A class in a user's file, which may import the modules beside it."""

import sys
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

from openbench.errors import UnknownNameError, UsageError
from openbench.storage.digests import digest

_searched: list[str] = []  # the folders that were added to sys.path
_imported: dict[str, str] = {}  # the modules beside the files, each with its folder


def class_in_file(path: Path, attribute: str) -> type:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    module = _load(path.resolve(), path.read_bytes())
    classes = {name: value for name, value in vars(module).items() if isinstance(value, type)}
    if attribute not in classes:
        raise UnknownNameError(f"class in {path}", attribute, classes)
    return classes[attribute]


def forget_files() -> None:
    """Call this as a command starts: what earlier ones imported may have been edited since."""
    for name in _imported:
        sys.modules.pop(name, None)
    sys.path[:] = [folder for folder in sys.path if folder not in _searched]
    _imported.clear()
    _searched.clear()


def _load(file: Path, source: bytes) -> ModuleType:
    folder = str(file.parent)
    beside = {module.name for module in iter_modules([folder])}
    if clash := [name for name in beside & _imported.keys() if _imported[name] != folder]:
        raise UsageError(
            f"{folder} and {_imported[clash[0]]} both have a module {clash[0]}, and Python holds "
            "only one of a name. Rename one, or run their files in separate commands."
        )
    if folder not in sys.path:  # after the libraries, but before the other files' folders
        sys.path.insert(len(sys.path) - len(_searched), folder)
        _searched.append(folder)
    module = ModuleType(f"_openbench_file_{digest(file)[:16]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    # No .pyc is left, since one can miss an edit made within the same second.
    before, usual, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        exec(compile(source, file, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = usual
        _imported.update({n: folder for n in {*sys.modules} - before if n.split(".")[0] in beside})
    return module
