"""Products of large matrices. On AMD's processors, oneDNN's are twice as fast as torch's own."""

import copy
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from .model_variants import rebuilt


@cache
def prefers_onednn() -> bool:
    """torch's default is Intel's MKL. An older torch does not name the processor."""
    if not hasattr(torch.cpu, "get_capabilities") or not torch.backends.mkldnn.is_available():
        return False
    return "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    # Autocast cannot convert a tensor in oneDNN's layout.
    is_32_bits = inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if inputs.is_cpu and is_32_bits and prefers_onednn():
        return nn.functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return nn.functional.linear(inputs, weight, bias)


class _QuickLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


def with_quick_products(model: Any) -> Any:
    """Return a view of the model that shares its weights."""

    def quick(module: nn.Module) -> nn.Module | None:
        if type(module) is not nn.Linear:
            return None
        twin = copy.copy(module)
        twin.__class__ = _QuickLinear
        return twin

    return rebuilt(model, quick) if prefers_onednn() else model
