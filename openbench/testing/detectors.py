"""Checks of a detector. A docstring says what was being tried when an exception came."""

from typing import Any

import torch
from torch import Tensor

from openbench.api.detector import Batch, Labelled
from openbench.api.pool import Round
from openbench.protocols.seeding import seed_everything
from openbench.testing import samples
from openbench.testing.expectations import USE_SEEDS, Skipped, Subject, close, expect, watching
from openbench.testing.samples import LATER, LONE, SCARCE, USUAL, recruited, round_for

VIEWS = ("features", "latent", "logits", "probabilities")
CHANCE = 0.1  # an AUROC this near to a half shows no direction


def shape(subject: Subject) -> None:
    """It was fitted on four classes, and asked to score a batch.
    Both run without gradients: to train or differentiate, use `with torch.enable_grad():`.
    """
    _scores(subject.new())


def finiteness(subject: Subject) -> None:
    """It was fitted on four classes, and asked to score a batch."""
    expect(
        _scores(subject.new()).isfinite().all(),
        "A score is NaN or infinite. Clamp before log, sqrt or division, and use logsumexp for "
        "sums of exponentials. Covariances here are singular: add a ridge, or use pinv.",
    )


def score_direction(subject: Subject) -> None:
    """It was fitted on four classes, and asked to score four novel ones too."""
    scores = _scores(detector := subject.new())
    expect(scores.min() < scores.max(), "All scores are equal. Compute them from the batch.")
    novel = samples.LABELS[round_for(detector, USUAL).unlabelled] >= len(USUAL)
    auroc = (1 + float((scores[novel, None] - scores[~novel]).sign().mean())) / 2
    expect(
        auroc > 0.5 - CHANCE,
        f"Known classes score higher than novel ones (AUROC {auroc:.0%}). Higher must mean "
        "more novel: negate a confidence or a similarity.",
    )
    if auroc < 0.5 + CHANCE:
        raise Skipped(f"What it measures does not tell these classes apart (AUROC {auroc:.0%}).")


def seeding(subject: Subject) -> None:
    """Two instances were fitted on the same items."""
    expect(close(_scores(subject.new()), _scores(subject.new()), share=1e-6), USE_SEEDS)


def independence_of_batch_size(subject: Subject) -> None:
    """It was given batches of one item and of seven. Take care with squeeze() and std()."""
    whole = _scores(subject.new())
    for size in (1, 7):
        expect(
            close(whole, _scores(subject.new(), size=size)),
            f"Scores change in batches of {size}. Use no statistic of the batch (dim=0), and "
            "draw no random number in score: do both in fit.",
        )


@torch.no_grad()
def unchanged_inputs(subject: Subject) -> None:
    """It was fitted on four classes, and asked to score a batch."""
    detector: Any = recruited(subject.new())
    state = round_for(detector, USUAL)
    known, batch = Labelled(state), Batch(state, state.pool, state.unlabelled)
    views = VIEWS + ("pixels", "maps") * detector.reads_images
    tensors = {f"known.{view}": getattr(known, view) for view in views}
    tensors |= {f"batch.{view}": getattr(batch, view) for view in views}
    expect_unchanged = watching(tensors | samples.shared_tensors(state))
    detector.fit(known)
    detector.score(batch)
    expect_unchanged()


def one_sample_classes(subject: Subject) -> None:
    """It was fitted on classes of one item, and on a single item, as a first round can be.
    Cap k and ranks at what there is.
    """
    for labelled in (SCARCE, LONE):
        expect(
            _scores(subject.new(), labelled).isfinite().all(),
            f"A score is NaN or infinite when the classes have {list(labelled)} items. One item "
            "has no variance: use correction=0 and add a floor, or pool over the classes.",
        )


def refitting(subject: Subject) -> None:
    """It was fitted on four classes and then on six. Keep nothing that is sized by the first."""
    _scores(used := subject.new())
    expect(
        close(_scores(subject.new(), LATER), _scores(used, LATER)),
        "A second fit gives other scores than a new instance's. Each round fits on all that is "
        "labelled, so set every attribute afresh in fit, and append to none.",
    )


CHECKS = (
    *(shape, finiteness, score_direction, seeding, independence_of_batch_size),
    *(unchanged_inputs, one_sample_classes, refitting),
)


@torch.no_grad()
def _scores(detector: Any, labelled: tuple[int, ...] = USUAL, size: int = 1024) -> Tensor:
    state = round_for(recruited(detector), labelled)
    seed_everything(0)
    detector.fit(Labelled(state))
    return torch.cat([_batch_scores(detector, state, ids) for ids in state.unlabelled.split(size)])


def _batch_scores(detector: Any, state: Round, ids: Tensor) -> Tensor:
    scores = detector.score(Batch(state, state.pool, ids))
    expect(scores is not None, "score returns nothing. Return a tensor of len(batch) numbers.")
    expect(not hasattr(scores, "n_fields"), "score returns values and indices. Add .values.")
    scores = torch.as_tensor(scores)
    expect(
        scores.shape == ids.shape,
        f"It gives scores of shape {(*scores.shape,)} for {len(ids)} items. Return one number for "
        "each: reduce over dim=1, without keepdim, and name the dimension in any squeeze.",
    )
    return scores.double()
