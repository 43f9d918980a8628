"""The benchmark's ask-and-tell engine, driven by a project's answers."""

import numpy as np
import torch

from openbench.api.items import Items
from openbench.api.learner import Learner
from openbench.api.pool import Strategy
from openbench.discover.choices import Choices
from openbench.discover.pool.upcoming import DEPTH, last_answer, store_queue
from openbench.discover.pool.vectors import vectors
from openbench.discover.project import Project
from openbench.errors import UsageError
from openbench.features.device import open_device
from openbench.protocols.pool.labelling import Labelling
from openbench.protocols.pool.recruiting import Staff
from openbench.registry.lookup import Found, lookup


def cast(method: str) -> list[Found]:
    """A strategy and its learner."""
    found = lookup("method", method)
    if not (issubclass(found.cls, Strategy) and found.cls.default_learner):
        raise UsageError(f"{found.name} is not a pool method. Leave out --method, or name one.")
    return [found, lookup("learner", found.cls.default_learner)]


def create_strategy(choices: Choices, pretraining: str | None) -> tuple[Strategy, Learner]:
    strategy, learner = (found.create(choices.options) for found in cast(choices.method))
    staff = Staff(pretraining, learner.setting)
    strategy.recruit(staff.recruiter)
    if learner.tunes_backbone or any(s.reads_images for s in (strategy, *staff.detectors.values())):
        raise UsageError(
            f"With these options {choices.method} reads the images in every round, and a project "
            "offers only their features. Keep to -o variant=features and -o setting=frozen."
        )
    return strategy, learner


class Picker:
    """Keeps its strategy from one batch to the next, with any work that the strategy has kept."""

    def __init__(self, device: str | None) -> None:
        self._device = open_device(device)
        self._source: object = None

    def refill(self, project: Project, count: int = DEPTH) -> list[int]:
        """Store and return the images to label next, the most promising first."""
        with project.reading():
            features, version = vectors(project), last_answer(project)
            choices, encoder = Choices(**project.setting("choices")), project.setting("encoder")
            answers = project.rows("SELECT image, class FROM answers WHERE standing ORDER BY turn")
            rounds = project.value("SELECT count(DISTINCT step) FROM answers WHERE standing")
            absent = project.rows("SELECT id, embedded FROM images WHERE NOT present")
            file = project.setting("features")
        # A labelled image teaches the strategy even when its file is gone.
        answered = dict(answers)
        dropped = [image for image, embedded in absent if not (embedded and image in answered)]
        images = np.delete(np.arange(len(features)), dropped)
        if (source := (file, choices, dropped)) != self._source:
            self._source = source
            self._pool = Items.of(torch.from_numpy(features[images]).to(self._device))
            self._strategy, self._learner = create_strategy(choices, encoder.get("pretraining"))
            if self._strategy.picks_first_batch and answers:
                # What a strategy sets up in its first round then has that round's seed, as in a
                # benchmark, however often the project is reopened.
                Labelling(self._strategy, self._learner, self._pool, choices.seed).ask(1)

        for image in dropped:
            answered.pop(image, None)
        labelling = Labelling(self._strategy, self._learner, self._pool, choices.seed)
        # "Unsure" is told as one more class, or the strategy would go on offering such images.
        labelling.tell(images.searchsorted(list(answered)).tolist(), list(answered.values()))
        labelling.rounds = rounds
        picks = images[labelling.ask(count)].tolist() if len(answered) < len(images) else []
        store_queue(project, picks, version)
        return picks
