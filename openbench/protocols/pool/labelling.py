"""The pool loop as ask and tell. It knows no ground truth, so anybody may be the oracle."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

import torch

from openbench.api.items import Examples, Items
from openbench.api.learner import Classifier, Learner
from openbench.api.pool import Round, Strategy
from openbench.protocols.seeding import seeded
from openbench.storage.digests import digest


@dataclass
class Labelling:
    """A pool being labelled. Classes are numbered as they are found."""

    strategy: Strategy
    learner: Learner
    pool: Items
    seed: int
    validation: tuple[Items, Sequence[Hashable]] | None = None  # with each item's class
    stage: Callable[[str], AbstractContextManager[None]] = lambda _: nullcontext()
    classes: dict[Hashable, int] = field(default_factory=dict, init=False)
    labels: dict[int, int] = field(default_factory=dict, init=False)  # by id, in order of telling
    rounds: int = field(default=0, init=False)

    def ask(self, count: int) -> list[int]:
        """The items to label next, most promising first."""
        count = min(count, len(self.pool) - len(self.labels))
        if not (self.labels or self.strategy.picks_first_batch):
            return self.draw(count)
        with self.seeded("select", self.rounds):
            ids = torch.as_tensor(self.strategy.select(self.state, count)).tolist()
        fresh = {i for i in ids if type(i) is int and 0 <= i < len(self.pool)} - self.labels.keys()
        if not len(ids) == len(fresh) == count:
            raise ValueError(
                f"{type(self.strategy).__name__} was asked for {count} unlabelled items, and gave "
                f"{len(ids)} ids of which {len(fresh)} are distinct and unlabelled."
            )
        return ids

    def draw(self, count: int) -> list[int]:
        """A random first batch, which is the same for every strategy."""
        with self.seeded("select", 0):
            return torch.randperm(len(self.pool))[:count].tolist()

    def tell(self, ids: Sequence[int], classes: Sequence[Hashable]) -> None:
        """End a round with its answers. A class is anything that can be a dictionary's key."""
        for item, name in zip(ids, classes, strict=True):
            self.labels[item] = self.classes.setdefault(name, len(self.classes))
        self.rounds += 1
        vars(self).pop("state", None)

    @cached_property
    def state(self) -> Round:
        known, told = self._examples(self.pool, self.labels), self.rounds
        validation = None
        if self.validation:  # its items of undiscovered classes stay hidden
            items, names = self.validation
            seen = {i: self.classes[name] for i, name in enumerate(names) if name in self.classes}
            validation = self._examples(items, seen) if seen else None

        def learn() -> Classifier:
            with self.seeded("train", told), torch.enable_grad():
                return self.learner.fit(known, validation)

        unlabelled = self.pool.ids[~torch.isin(self.pool.ids, known.ids)]
        return Round(told + 1, known, unlabelled, self.learner.tunes_backbone, learn)

    def _examples(self, items: Items, labels: dict[int, int]) -> Examples:
        rows = torch.tensor([[*labels], [*labels.values()]], dtype=torch.long, device=items.device)
        return Examples(items, *rows)

    @contextmanager
    def seeded(self, stage: str, told: int) -> Iterator[None]:
        """Each stage of each round has its own seed, so that an analysis changes no result."""
        seed = int(digest(self.seed, stage, told)[:8], 16)
        with self.stage(stage), seeded(seed, self.pool.device):
            yield
