"""What a person may call a class."""

import unicodedata

from openbench.data.tables import SPREADSHEET_ERRORS, folded, tidied, unguarded
from openbench.errors import UsageError

MOST_CHARACTERS = 200
UNSURE = ("?", "unsure")
BLANK = ("", "na", "n/a", "nan", "null")  # as R, pandas and databases write an empty cell


def class_name(text: str) -> str:
    """As it is kept."""
    name = unguarded(tidied(text))
    if not folded(name):
        raise UsageError("A class needs a name.")
    if len(name) > MOST_CHARACTERS:
        raise UsageError(f"A class's name may have up to {MOST_CHARACTERS} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"{name!a} holds a control character. Type the name again.")
    if folded(name) in UNSURE:
        raise UsageError(f"'{name}' stands for an unsure answer. Give the class another name.")
    if is_blank(name):
        raise UsageError(f"'{name}' stands for an empty cell. Give the class another name.")
    if name.upper() in SPREADSHEET_ERRORS:
        raise UsageError(f"'{name}' is a spreadsheet's error. Format the cell as text, and retype.")
    return name


def is_blank(text: str) -> bool:
    return folded(text) in BLANK


def label_or_unsure(text: str) -> str | None:
    return None if folded(text) in UNSURE else class_name(text)
