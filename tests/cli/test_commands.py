import os
import subprocess
import sys

import pytest

import openbench


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run snyc digits", "Did you mean 'sync'?"),
        ("run sync digit", "Did you mean 'digits'?"),
        ("run sync digits -o epoch=3", "Did you mean 'epochs'?"),
        ("run sync digits -o top_k=3", "Unknown option 'top_k'"),
        ("run sync digits -o epochs=0", "a whole number from 1"),
        ("run sync digits -o epochs", "write KEY=VALUE"),
        ("run sync digits -o g=1 --sweep g=2,3", "both set and swept"),
        ("run sync digits --encoder pixel", "Did you mean 'pixels'?"),
        ("run sync digits --encoder resnet50.a1_in1", "Did you mean 'resnet50.a1_in1k'?"),
        ("run sync digits --split firsthalf", "Did you mean 'first-half'?"),
        ("run sync digits --known 10", "nothing to discover"),
        ("run sync digits --order sorted", "shuffled or file"),
        ("run sync digits -o views=999999999", "At most 200 views"),
        ("run sync digits --seeds 3-1", "Cannot read the seeds"),
        ("run sync digits --seeds 0-99999999", "At most 1,000 seeds"),
        ("run sync digits --device abacus", "Cannot use the device"),
        ("run sync digits --oracle noisy", "None of these methods asks"),
        ("run sync digits --data here", "--data goes with"),
        ("run sync cub-crops -o g=high", "g must be a number"),
        ("run sync cub-crops --split sbb", "Did you mean 'ssb'?"),
        ("embed digits --encoder resnet18 -o model=x --out f.npz", "with --encoder"),
        ("run sync cub-crops", "--data PATH"),
        ("run absent.py:Mine digits", "no file absent.py"),
        ("embed digits --out features.csv", "must end in .npz"),
        ("leaderboard cubb", "Did you mean 'cub'?"),
        ("list method5", "Did you mean 'method'?"),
        ("show sync-all", "Did you mean 'sync-al'?"),
        ("cache clear ..", "Unknown cache area"),
        ("cache clear", "--all"),
    ],
)
def test_a_mistake_is_one_message_before_any_work(cli, home, arguments, message):
    assert message in cli.refusal(*arguments.split())
    assert not (home / "cache" / "features").exists()


@pytest.mark.parametrize("arguments", ["--help", "run --help", "list", "leaderboard"])
def test_quick_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "openbench", *arguments.split()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"torch", "mlflow", "pandas", "numpy"}


def test_a_table_prints_in_any_locale():
    command = [sys.executable, "-m", "openbench", "leaderboard", "plankton"]
    assert (
        "±"
        in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}).decode()
    )


def test_show_explains_every_component(cli):
    assert "Clusters shown in one question" in cli("show", "sync-al").stdout
    assert "100 known classes" in cli("show", "cub-crops").stdout
    for line in cli("list").stdout.strip().splitlines()[2:]:
        kind, name = line.split()[:2]
        assert f"{name} ({kind})" in cli("show", name).stdout


def test_digits_runs_with_its_shipped_descriptions(cli, text_model):
    result = cli("run", "sync-al", "digits", "-o", f"text_encoder={text_model}", "-o", "epochs=30")
    assert "does not describe" not in result.stderr
    (board,) = cli.json("leaderboard", "digits", "--from", "home", "--format", "json")
    assert board["rows"][0]["mean"]["known_accuracy"] > 40  # twice chance, on random text vectors
    assert 0 < board["rows"][0]["mean"]["queries"] <= board["setting"]["budget"] == 15


def test_clearing_the_cache_keeps_the_records(cli, photos, leader, home):
    openbench.run(leader, photos, encoder="pixels")
    assert "kB" in cli("cache", "list").stdout
    cli("cache", "clear", "--all")
    assert not list(home.glob("cache/*"))
    assert list(home.glob("runs/*/*.json"))
