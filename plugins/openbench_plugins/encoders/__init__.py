"""Image and text encoders."""

from openbench.api import Component, hookimpl


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component(
            "encoder",
            "timm",
            f"{__name__}.backbone:TimmEncoder",
            "Any timm model, by its own name; DINO ViT-B/16 by default",
            catch_all=True,
        ),
        Component("encoder", "pixels", f"{__name__}.pixels:Pixels", "A thumbnail's pixel values"),
        Component(
            "text-encoder",
            "sentence-transformers",
            f"{__name__}.sentences:Sentences",
            "Any sentence-transformers model, by its own name or folder; CLIP included",
            catch_all=True,
        ),
    ]
