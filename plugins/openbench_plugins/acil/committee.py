"""Committees: detectors that vote by rank."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from openbench.api import Recruiter, Round, Strategy, highest, novelty, option

# The paper's Table II, by the encoder's pretraining and the learner's setting.
SUPERVISED = {
    "frozen": "rmd, margin, uncertainty",
    "reload": "rmd, klmatching, margin, uncertainty",
    "continuous": "rmd, klmatching, margin, uncertainty, knn, entropy",
}
MOCO = {
    "frozen": "rmd, klmatching, margin, react",
    "reload": "rmd, klmatching, margin, react",
    "continuous": "klmatching, uncertainty, react, knn, entropy",
}


@dataclass
class Committee(Strategy):
    """Each member gives its favourite item as many points as the batch has places, its second
    favourite one fewer, and so on. The items with the most points are labelled.
    """

    members: str | None = option(
        None, "Any detectors, as in 'rmd,knn k=5,my.py:Mine'; by default the paper's Table II."
    )
    variant: Literal["features", "images"] = option(
        "features", "Passed on to the members that can read images, such as RMD."
    )

    def recruit(self, recruiter: Recruiter) -> None:
        table = MOCO if recruiter.pretraining == "moco" else SUPERVISED
        names = self.members or table[recruiter.setting]
        self.detectors = recruiter.detectors(names, variant=self.variant)

    def select(self, state: Round, count: int) -> Tensor:
        scores = novelty(list(self.detectors.values()), state)
        points = torch.arange(count, 0, -1).to(scores)
        totals = torch.zeros_like(scores[0])
        for name, row in zip(self.detectors, scores, strict=True):
            totals[highest(row, count)] += points * self.weight(name.split()[0], state.number)
        # Rounded, so that equal totals tie whatever the order of the members.
        return state.unlabelled[highest(totals.round(decimals=6), count)]

    def weight(self, member: str, x: int) -> float:
        return 1


@dataclass
class ScaledCommittee(Committee):
    """The paper's Committee*: a committee whose members' points are scaled by the round's number.

    RMD gains weight as labels accrue, and the probability detectors lose some. A member that the
    paper gives no schedule has the weight 1.
    """

    def weight(self, member: str, x: int) -> float:
        return {
            "rmd": min(0.1 * x, 1.1),
            "klmatching": max(1.5 - 0.1 * x, 1.1),
            "uncertainty": max(1.5 - 0.1 * x, 1.1),
            "margin": max(1.2 - 0.1 * x, 1),
            "react": max(1.1 - 0.05 * x, 1),
            "knn": min(0.8 + 0.05 * x, 1),
            "entropy": 0.8,
        }.get(member, 1)
