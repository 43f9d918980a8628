from dataclasses import dataclass
from typing import Literal

import pytest

from openbench import UsageError
from openbench.api import option
from openbench.registry.options import options_of


@dataclass
class Example:
    rate: float = option(0.5, "A share.", at_least=0, at_most=1)
    views: int | Literal["fresh"] = option(2, "How many.", at_least=1)
    limit: int | None = None
    switch: bool = True


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("rate", "1e-1", 0.1),
        ("rate", 1, 1.0),
        ("views", " 3", 3),
        ("views", "Fresh", "fresh"),
        ("limit", "None", None),
        ("switch", "off", False),
    ],
)
def test_values_take_the_options_type(name, given, value):
    parsed = options_of(Example)[name].parse(given)
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given", "accepts"),
    [
        ("rate", "2", "a number from 0 up to 1"),
        ("rate", "nan", "a number"),
        ("views", "0", "a whole number from 1 or fresh"),
        ("limit", 2.5, "a whole number or none"),
        ("switch", "", "true or false"),
    ],
)
def test_a_wrong_value_is_told_what_would_do(name, given, accepts):
    with pytest.raises(UsageError, match=f"{name} must be {accepts}"):
        options_of(Example)[name].parse(given)
