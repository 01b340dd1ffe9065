"""A linear layer for the widest outputs, which take most of a step at the papers' sizes."""

import torch
from torch import Tensor, nn

# With fewer weights than this, the product is too small a part of a step for the choice to matter.
_WIDE = 2_000_000


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Leave a wide product on a CPU to oneDNN. torch's default is half as fast on AMD's."""
    is_plain = inputs.is_cpu and inputs.dtype == torch.float32
    if weight.numel() >= _WIDE and is_plain and torch.backends.mkldnn.is_available():
        return nn.functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return nn.functional.linear(inputs, weight, bias)


class WideLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)
