"""Small data and models that the tests make for themselves. No test leaves this machine."""

import json
import multiprocessing
import os
import signal
import string
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from openbench.garbage import collect_rarely

os.environ["HF_HUB_OFFLINE"] = "1"
collect_rarely()

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from hypothesis import settings
from PIL import Image

import openbench
from openbench.cli.main import main
from openbench.registry.plugins import registry

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENBENCH_TRACKING", "off")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


class Cli:
    def __call__(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments).stdout)

    def refusal(self, *arguments):
        return self(*arguments, status=2).stderr


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def quick():
    """Options under which SynC takes a moment and needs no text encoder."""
    return {"epochs": 3, "head_width": 32, "text_loss": False, "prototype_warmup": 1}


@pytest.fixture
def flags():
    return lambda options: [word for k, v in options.items() for word in ("-o", f"{k}={v}")]


@pytest.fixture
def make_folders(tmp_path):
    """Class folders of noisy copies of one pattern a class."""

    def make(sizes=(8, 8, 8, 8), name="photos", suffix=".png"):
        random = np.random.default_rng(0)
        for label, size in enumerate(sizes):
            folder = tmp_path / name / f"{label + 1:03}.Class_{string.ascii_lowercase[label]}"
            folder.mkdir(parents=True)
            pattern = np.kron(random.uniform(30, 225, (4, 5, 3)), np.ones((10, 10, 1)))
            for number in range(size):
                pixels = (pattern + random.normal(0, 12, pattern.shape)).clip(0, 255)
                Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}{suffix}")
        return tmp_path / name

    return make


@pytest.fixture
def photos(make_folders):
    return make_folders()


@pytest.fixture
def blobs(tmp_path):
    """An .npz of six well separated classes."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(6), 40)
    features = random.normal(size=(6, 32))[labels] + 0.15 * random.normal(size=(240, 32))
    np.savez(tmp_path / "blobs.npz", features=features, labels=labels)
    return tmp_path / "blobs.npz"


@pytest.fixture(scope="session")
def timm_weights(tmp_path_factory):
    """Writes a file of random weights for a timm architecture."""
    import timm
    from safetensors.torch import save_file

    def write(name, seed=0):
        torch.manual_seed(seed)
        path = tmp_path_factory.mktemp("weights") / f"{name}.safetensors"
        save_file(timm.create_model(name).state_dict(), path)
        return path

    return write


@pytest.fixture(scope="session")
def letters():
    """A tokenizer of single characters."""
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    vocabulary = {token: i for i, token in enumerate(["<pad>", "<unk>", *string.printable])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")


@pytest.fixture(scope="session")
def text_model(tmp_path_factory, letters):
    """The folder of a tiny random sentence encoder, 24 wide."""
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 24, "num_attention_heads": 2}
    folder = tmp_path_factory.mktemp("sentences")
    BertModel(BertConfig(vocab_size=128, num_hidden_layers=1, **sizes)).save_pretrained(folder)
    letters.save_pretrained(folder)
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a one-module plugin, entry point and all."""

    def install(name, source):
        info = tmp_path / "site" / f"{name}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[openbench]\n{name} = {name}\n")
        (info.parent / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)
        registry.cache_clear()

    yield install
    registry.cache_clear()


@pytest.fixture
def leader(tmp_path):
    """A method in a file: nearest class mean, with a new cluster beyond `radius`."""
    (tmp_path / "leader.py").write_text(
        """
from dataclasses import dataclass
import torch
from openbench.api import StreamMethod

@dataclass
class Leader(StreamMethod):
    radius: float = 3.0

    def fit(self, support):
        print("fitting")
        features = support.features()
        self.rows = [features[support.labels == c].mean(0) for c in range(len(support.class_names))]

    def assign(self, item):
        distance, nearest = (torch.stack(self.rows) - item.features).norm(dim=1).min(0)
        if distance < self.radius:
            return nearest
        self.rows.append(item.features)
        return len(self.rows) - 1
"""
    )
    return "leader.py:Leader"


@pytest.fixture
def tail(tmp_path):
    """An .npz of twelve well separated classes, sorted, from 120 items down to one."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(12), [120, 80, 50, 30, 20, 12, 8, 5, 3, 2, 1, 1])
    features = random.normal(size=(12, 32))[labels] + 0.2 * random.normal(size=(len(labels), 32))
    np.savez(tmp_path / "tail.npz", features=features, labels=labels)
    return tmp_path / "tail.npz"


@pytest.fixture
def tiny_resnet(timm_weights):
    """Keywords for a run on images through a small random network."""
    return {"encoder": "test_resnet", "weights": timm_weights("test_resnet"), "image_size": 32}


@pytest.fixture(scope="session")
def spawn():
    """Starts `python -m ...` in a process group of its own, which ends with the tests."""
    started = []

    def start(*words, **keywords):
        command = [sys.executable, "-m", *map(str, words)]
        started.append(subprocess.Popen(command, start_new_session=True, **keywords))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def fork():
    """Starts a command in a copy of this process, which spares it the seconds of importing."""
    if torch.cuda.is_available():
        pytest.skip(
            "CUDA does not survive a fork. Run it with CUDA_VISIBLE_DEVICES set to nothing."
        )
    started = []

    def command(program, words, prepare, environment):
        os.environ.update(environment)
        torch.set_num_threads(1)  # OpenMP's other threads are not copied
        sys.stdout = sys.stderr = Path(f"{os.getpid()}.log").open("w")  # noqa: SIM115
        prepare()
        program(words)

    def start(*words, program=main, prepare=lambda: None, **environment):
        arguments = (program, list(map(str, words)), prepare, environment)
        process = multiprocessing.get_context("fork").Process(target=command, args=arguments)
        process.start()
        started.append(process)
        process.wait = lambda: process.join(300) or process.exitcode
        process.said = Path(f"{process.pid}.log").read_text
        return process

    yield start
    for process in started:
        process.kill()
        process.join()


@pytest.fixture(scope="session")
def until():
    """Waits for something to come true, and returns it."""

    def wait(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture
def record(leader, blobs):
    """Copies of a real record, with other scores and fields."""
    real = openbench.run(leader, blobs)[0]
    return lambda score=50, **changes: replace(real, **{"metrics": {"all": score}, **changes})
