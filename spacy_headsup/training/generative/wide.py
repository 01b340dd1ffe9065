"""A linear layer for the widest outputs, which take most of a step at the papers' sizes."""

from torch import Tensor, nn

from ...encoders.products import linear

# With fewer weights than this, the product is too small a part of a step for the choice to matter.
_WIDE = 2_000_000


def wide_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return (linear if weight.numel() >= _WIDE else nn.functional.linear)(inputs, weight, bias)


class WideLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return wide_linear(inputs, self.weight, self.bias)
