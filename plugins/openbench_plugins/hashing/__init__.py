"""Stream methods that give each image a short code, and take the code for its cluster."""

from openbench.api import Component, hookimpl

METHODS = {
    "hash": ("signs:Hash", "The signs of a short contrastive embedding"),
    "smile": ("smile:SMILE", "A hash whose signs and magnitudes are learned apart"),
    "mldg": ("mldg:MLDG", "A hash that is meta-trained to carry over to other classes"),
    "phe": ("phe:PHE", "Hamming balls around the codes of learned prototypes"),
    "rankstat": ("ranks:RankStat", "The set of an embedding's largest coordinates"),
    "wta": ("ranks:WTA", "The largest coordinate in each part of an embedding"),
}


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component("method", name, f"{__name__}.{target}", summary)
        for name, (target, summary) in METHODS.items()
    ]
