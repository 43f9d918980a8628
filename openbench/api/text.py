"""How classes become text vectors."""

from dataclasses import dataclass

from openbench.api.options import option


@dataclass
class ClassText:
    """The options of a method that reads one text vector for each known class."""

    text_encoder: str = option(
        "all-MiniLM-L6-v2", "A registered name, or a sentence-transformers model or folder."
    )
    descriptions: str = option(
        "shipped", "'shipped' (names where there are none), 'names', or a file from `describe`."
    )
    prompts: int | None = option(None, "Use only each class's first N descriptions.", at_least=1)
