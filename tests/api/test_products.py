import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from openbench.api import linear

SIZE = st.integers(1, 40)


@settings(max_examples=200)
@given(SIZE, SIZE, SIZE, st.booleans(), st.booleans(), st.booleans())
def test_the_product_of_any_layout(items, width, outputs, turn_rows, turn_weight, strided):
    rows = torch.randn(width, items).T if turn_rows else torch.randn(items, width)
    weight = torch.randn(width, outputs).T if turn_weight else torch.randn(outputs, width)
    bias = torch.randn(outputs, 2)[:, 0]
    if strided:
        rows, weight = rows[:, ::2], weight[:, ::2]
    assert_close(linear(rows, weight, bias), rows @ weight.T + bias, atol=1e-4, rtol=1e-4)


def test_gradients_flow():
    rows, weight = torch.randn(3, 4, requires_grad=True), torch.randn(2, 4)
    linear(rows, weight).sum().backward()
    assert_close(rows.grad, weight.sum(0).expand(3, 4))
