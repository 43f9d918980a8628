"""Self-supervised pretraining on an unlabelled pool."""

from openbench.api import Component, hookimpl


@hookimpl
def openbench_components() -> list[Component]:
    target = f"{__name__}.pretrainer:MoCo"
    return [Component("pretrainer", "moco", target, "MoCo v2, for `openbench pretrain`")]
