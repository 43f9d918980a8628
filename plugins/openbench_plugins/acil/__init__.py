"""Active class-incremental learning (Lievense and Kamminga, 2024)."""

from openbench.api import Component, hookimpl

METHODS = {
    "random": ("baselines:Random", "Labels in random order"),
    "k-center": ("baselines:KCenter", "The item farthest from all that are labelled or picked"),
    "committee": ("committee:Committee", "ACIL's vote of several detectors"),
    "committee-t": ("committee:ScaledCommittee", "ACIL's Committee*: votes weighted by round"),
    "uncertainty": ("detectors.confidence:Uncertainty", "A low top probability"),
    "energy": ("detectors.confidence:Energy", "The logits' free energy"),
    "entropy": ("detectors.confidence:Entropy", "The entropy of the probabilities"),
    "margin": ("detectors.margin:Margin", "A small gap between the two likeliest classes"),
    "klmatching": ("detectors.klmatching:KLMatching", "Probabilities unlike any class's usual"),
    "knn": ("detectors.knn:KNN", "Distance to the nearest labelled items in the latent layer"),
    "vim": ("detectors.vim:ViM", "Energy, plus the feature's residual as a virtual logit"),
    "react": ("detectors.react:ReAct", "Energy of clipped features"),
    "ash-p": ("detectors.ash:Pruned", "Energy with the weakest activations pruned"),
    "ash-b": ("detectors.ash:Binarised", "Energy with activations pruned and levelled"),
    "ash-s": ("detectors.ash:Scaled", "Energy with activations pruned and scaled"),
    "dice": ("detectors.dice:DICE", "Energy under the weights that contribute most"),
    "she": ("detectors.she:SHE", "Little overlap with the predicted class's pattern"),
    "rmd": ("detectors.rmd:RMD", "Mahalanobis distance, relative to the background's"),
    "odin": ("detectors.odin:ODIN", "A low tempered probability after a step that raises it"),
    "maxlogit": ("detectors.library:MaxLogit", "A low top logit (pytorch-ood)"),
    "gen": ("detectors.library:GEN", "Generalised entropy (pytorch-ood)"),
    "nci": ("detectors.library:NCI", "Far from the predicted class's weights (pytorch-ood)"),
    "nnguide": ("detectors.nnguide:NNGuide", "Energy, guided by the most confident neighbours"),
    "lts": ("detectors.library:LTS", "Energy of logits scaled by sparsity (pytorch-ood)"),
    "scale": ("detectors.library:SCALE", "Energy of features scaled by sparsity (pytorch-ood)"),
    "vra": ("detectors.library:VRA", "Energy of features clipped one by one (pytorch-ood)"),
}


@hookimpl
def openbench_components() -> list[Component]:
    learner = f"{__name__}.learner.incremental:Incremental"
    return [
        Component("learner", "acil", learner, "The classifier that pool methods read"),
        *(
            Component("method", name, f"{__name__}.{target}", f"Pool: {summary}")
            for name, (target, summary) in METHODS.items()
        ),
    ]
