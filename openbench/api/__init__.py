"""All that a plugin may import. Names load on first use: declaring a component needs no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openbench.api.benchmark import Benchmark as Benchmark
    from openbench.api.benchmark import Dataset as Dataset
    from openbench.api.contrastive import UnitLength as UnitLength
    from openbench.api.contrastive import perceptron as perceptron
    from openbench.api.contrastive import supervised_contrastive as supervised_contrastive
    from openbench.api.detector import Batch as Batch
    from openbench.api.detector import Detector as Detector
    from openbench.api.detector import Labelled as Labelled
    from openbench.api.detector import class_means as class_means
    from openbench.api.detector import highest as highest
    from openbench.api.detector import novelty as novelty
    from openbench.api.encoder import Backbone as Backbone
    from openbench.api.encoder import Encoder as Encoder
    from openbench.api.encoder import TextEncoder as TextEncoder
    from openbench.api.exemplars import Exemplars as Exemplars
    from openbench.api.hooks import Component as Component
    from openbench.api.hooks import hookimpl as hookimpl
    from openbench.api.items import Examples as Examples
    from openbench.api.items import Items as Items
    from openbench.api.learner import Classifier as Classifier
    from openbench.api.learner import Learner as Learner
    from openbench.api.matching import best_partners as best_partners
    from openbench.api.options import option as option
    from openbench.api.oracle import Oracle as Oracle
    from openbench.api.pool import Recruiter as Recruiter
    from openbench.api.pool import Round as Round
    from openbench.api.pool import Strategy as Strategy
    from openbench.api.pretraining import Pretrained as Pretrained
    from openbench.api.pretraining import Pretrainer as Pretrainer
    from openbench.api.pretraining import Unlabelled as Unlabelled
    from openbench.api.products import linear as linear
    from openbench.api.protocol import Inputs as Inputs
    from openbench.api.protocol import Method as Method
    from openbench.api.protocol import Outcome as Outcome
    from openbench.api.protocol import Protocol as Protocol
    from openbench.api.protocol import Trial as Trial
    from openbench.api.record import Record as Record
    from openbench.api.stream import Item as Item
    from openbench.api.stream import Needs as Needs
    from openbench.api.stream import Network as Network
    from openbench.api.stream import StreamMethod as StreamMethod
    from openbench.api.stream import Support as Support
    from openbench.api.text import ClassText as ClassText
    from openbench.api.training import Objective as Objective
    from openbench.api.training import Training as Training
    from openbench.errors import UnknownNameError as UnknownNameError
    from openbench.errors import UsageError as UsageError
    from openbench.errors import one_line as one_line
    from openbench.progress import notify as notify
    from openbench.progress import track as track
    from openbench.storage.digests import digest as digest
    from openbench.storage.digests import file_digests as file_digests
    from openbench.storage.files import atomic as atomic
    from openbench.storage.home import cache as cache
    from openbench.storage.home import home as home
    from openbench.storage.locks import exclusive as exclusive
    from openbench.storage.source import source_digest as source_digest
    from openbench.storage.tensors import load_tensors as load_tensors
    from openbench.storage.tensors import remembered as remembered
    from openbench.storage.tensors import save_tensors as save_tensors
    from openbench.storage.tensors import tensors_digest as tensors_digest

_EXPORTS = {
    "api.benchmark": ["Benchmark", "Dataset"],
    "api.contrastive": ["UnitLength", "perceptron", "supervised_contrastive"],
    "api.detector": ["Batch", "Detector", "Labelled", "class_means", "highest", "novelty"],
    "api.encoder": ["Backbone", "Encoder", "TextEncoder"],
    "api.exemplars": ["Exemplars"],
    "api.hooks": ["Component", "hookimpl"],
    "api.items": ["Examples", "Items"],
    "api.learner": ["Classifier", "Learner"],
    "api.matching": ["best_partners"],
    "api.options": ["option"],
    "api.oracle": ["Oracle"],
    "api.pool": ["Recruiter", "Round", "Strategy"],
    "api.pretraining": ["Pretrained", "Pretrainer", "Unlabelled"],
    "api.products": ["linear"],
    "api.protocol": ["Inputs", "Method", "Outcome", "Protocol", "Trial"],
    "api.record": ["Record"],
    "api.stream": ["Item", "Needs", "Network", "StreamMethod", "Support"],
    "api.text": ["ClassText"],
    "api.training": ["Objective", "Training"],
    "errors": ["UnknownNameError", "UsageError", "one_line"],
    "progress": ["notify", "track"],
    "storage.digests": ["digest", "file_digests"],
    "storage.files": ["atomic"],
    "storage.home": ["cache", "home"],
    "storage.locks": ["exclusive"],
    "storage.source": ["source_digest"],
    "storage.tensors": ["load_tensors", "remembered", "save_tensors", "tensors_digest"],
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"openbench.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
