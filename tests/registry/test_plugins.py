import pytest

from openbench import UsageError
from openbench.registry.lookup import lookup

DECLARES = """
from openbench.api import Component, hookimpl

@hookimpl
def openbench_components():
    return [Component("method", "{}", "openbench_plugins.sync.method:SynC", "Of a third party")]
"""


def test_a_third_party_method_is_listed_and_runs(install, cli, blobs, quick, flags):
    install("theirs", DECLARES.format("their-method"))
    assert "Of a third party" in cli("list", "methods").stdout
    (record,) = cli.json("run", "their-method", blobs, "--json", *flags(quick))
    assert record["method"] == "their-method"


def test_broken_plugins_are_listed_and_harm_no_other(install, cli, leader, blobs):
    install("fails_to_import", "import absent_library")
    install("fails_to_declare", DECLARES.replace("return", "return 1 / 0,"))
    listing = cli("list").stdout
    for expected in ("absent_library", "fails_to_declare", "ZeroDivisionError", "sync-al"):
        assert expected in listing
    assert cli.json("run", leader, blobs, "--json")[0]["metrics"]["all"] == 100


def test_a_failing_event_hook_stops_neither_the_run_nor_another_hook(install, cli, leader, blobs):
    hook = "from openbench.api import hookimpl\n@hookimpl\ndef openbench_run_finished(path):\n    "
    install("hears", hook + "print('heard of', path.exists())")
    install("raises", hook + "raise OSError('no luck')")
    errors = cli("run", leader, blobs).stderr
    assert "heard of True" in errors
    assert "raises failed, and the run is unharmed. OSError: no luck" in errors


def test_a_clash_names_both_plugins(install):
    install("clashing", DECLARES.format("sync"))
    with pytest.raises(UsageError) as caught:
        lookup("method", "sync")
    assert "clashing" in str(caught.value)
    assert "openbench_plugins.sync" in str(caught.value)
    assert lookup("method", "sync-al").name == "sync-al"
