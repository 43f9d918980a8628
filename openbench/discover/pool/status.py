"""How far a pool's labelling has come, and help with when to stop."""

import math
from dataclasses import dataclass

import numpy as np

from openbench.discover.pool.answers import found_classes
from openbench.discover.pool.audits import Audit, latest_audit
from openbench.discover.pool.images import ANSWERED
from openbench.discover.pool.unseen import CONFIDENCE
from openbench.discover.project import Project

RECENT = 100  # labels


@dataclass(frozen=True)
class Status:
    images: int
    labelled: int
    unsure: int
    unanswered: int
    missing: int
    classes: dict[str, int]  # their sizes, in order of discovery
    found_at: list[int]  # the position of each one's first label, from 1
    recent_labels: int
    recent_classes: int
    audit: Audit | None
    unreadable: dict[str, str]

    @classmethod
    def of(cls, project: Project) -> "Status":
        with project.reading():
            classes = found_classes(project)
            turns = project.column("SELECT turn FROM answers WHERE standing AND class IS NOT NULL")
            missing = project.value("SELECT count(*) FROM images WHERE NOT present")
            images = project.value("SELECT coalesce(max(id) + 1, 0) FROM images") - missing
            answered = project.value("SELECT count(*) FROM answers WHERE standing")
            gone_unanswered = project.value(
                f"SELECT count(*) FROM images WHERE NOT present AND NOT {ANSWERED}"
            )
            audit = latest_audit(project, images)
            unreadable = project.unreadable()
        found_at = (np.sort(turns).searchsorted([found.turn for found in classes]) + 1).tolist()
        return cls(
            images=images,
            labelled=len(turns),
            unsure=answered - len(turns),
            unanswered=images + missing - answered - gone_unanswered,
            missing=missing,
            classes={found.name: found.size for found in classes},
            found_at=found_at,
            recent_labels=min(RECENT, len(turns)),
            recent_classes=sum(position > len(turns) - RECENT for position in found_at),
            audit=audit,
            unreadable=unreadable,
        )

    @property
    def rate(self) -> str:
        if not self.labelled:
            return "Nothing is labelled yet."
        return (
            f"New classes in the last {self.recent_labels:,} labels: {self.recent_classes:,}. "
            f"The latest came at label {self.found_at[-1]:,} of {self.labelled:,}."
        )

    @property
    def outlook(self) -> str:
        if self.images and not self.unanswered:
            return "Every image has an answer."
        if not self.audit:
            return "An audit of random images will estimate how much is still unseen."
        if not (unseen := self.audit.unseen):
            return f"The audit has {self.audit.answered:,} of its {self.audit.size:,} answers."
        unsure = f", and {unseen.unsure:,} unsure" if unseen.unsure else ""
        about = f" The audit's estimate was {100 * unseen.share:.2g}%." if unseen.share else ""
        return (
            f"New classes in an audit of {unseen.sample:,} random images: {unseen.new:,}{unsure}. "
            f"With {CONFIDENCE:.0%} confidence, at most {math.ceil(1000 * unseen.at_most) / 10}% "
            f"of the images ({math.ceil(unseen.at_most * self.images):,}) are of unseen classes."
            f"{about} Rare classes may remain."
        )

    def lines(self) -> list[str]:
        counts = {
            "Images": self.images,
            "Labelled": self.labelled,
            "Unsure": self.unsure,
            "Classes found": len(self.classes),
            **({"Missing files": self.missing} if self.missing else {}),
        }
        lines = [*(f"{name}: {count:,}" for name, count in counts.items()), self.rate, self.outlook]
        if self.unanswered and not (self.audit and self.audit.unseen):
            lines.append("For the audit's sheet: openbench discover next PROJECT --audit")
        return lines
