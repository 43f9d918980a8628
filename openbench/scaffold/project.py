"""The files of a new plugin."""

import re
from pathlib import Path

from openbench.errors import UsageError
from openbench.registry.plugins import registry
from openbench.scaffold.kinds import KINDS

EXAMPLES = Path(__file__).with_name("examples")
OURS = ("discovery", "plugins")  # openbench-discovery installs openbench_plugins

PYPROJECT = """[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "openbench-{name}"
version = "0.1.0"
requires-python = ">=3.11"
dependencies = ["openbench-discovery"]

[project.optional-dependencies]
test = ["pytest"]

[project.entry-points.openbench]
{name} = "{package}"
"""
DECLARATION = '''"""Every openbench command imports this file, so it imports nothing heavy."""

{imports}from openbench.api import Component, hookimpl


@hookimpl
def openbench_components() -> list[Component]:
    target = {target}
    return [Component("{registered_as}", "{name}", target, "Say here what it does")]
'''
TEST = """from openbench.testing import check


def test_it_conforms():
    check("{name}")
"""
BENCHMARK = """summary = "Stripes at six angles"
reader = "{package}.benchmark:read"
bundled = true  # without this, the reader is given the folder that `openbench data get` names
encoder = "pixels"

[options]
batch = 10

[splits]
first-half = 3
"""


def create(kind: str, name: str) -> tuple[Path, str]:
    """Returns the file to edit, and the commands that try it."""
    if not re.fullmatch("[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 60:
        raise UsageError(
            f"'{name}' cannot name a plugin. Use up to 60 small letters, digits and hyphens, "
            "starting with a letter."
        )
    if name in (*OURS, *(component.name for component in registry().of_kind(None))):
        raise UsageError(f"The name {name} is taken. Choose another.")
    if (folder := Path(f"openbench-{name}")).exists():
        raise UsageError(f"{folder} exists. Move it, or choose another name.")

    package, module = (text.replace("-", "_") for text in (f"openbench_{name}", kind))
    cls = "".join(map(str.capitalize, re.split("[-_]", f"{name}-{kind}")))
    values = {"name": name, "package": package, "registered_as": KINDS[kind].registered_as}
    values |= {"imports": "", "target": f'"{package}.{module}:{cls}"'}
    source = (EXAMPLES / f"{module}.py").read_text("utf-8").replace("class Example", f"class {cls}")
    files = {f"{package}/{module}.py": source}
    if kind == "benchmark":
        values["imports"] = "from pathlib import Path\n\n"
        values["target"] = 'str(Path(__file__).with_name("benchmark.toml"))'
        files[f"{package}/benchmark.toml"] = BENCHMARK.format(**values)
    steps = (
        f"    pip install -e './{folder}[test]'\n"
        f"    pytest {folder}\n"
        f"    openbench run {KINDS[kind].command.format(name)}\n"
    )
    files |= {
        "pyproject.toml": PYPROJECT.format(**values),
        "README.md": f"# {folder}\n\nAn openbench plugin, in `{package}/{module}.py`. "
        f"From the folder above:\n\n{steps}",
        f"{package}/__init__.py": DECLARATION.format(**values),
        f"tests/test_{package}.py": TEST.format(**values),
    }
    for place, text in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_text(text, "utf-8")
    return folder / package / f"{module}.py", steps
