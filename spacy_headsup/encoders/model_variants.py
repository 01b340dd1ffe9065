"""Cheaper views of a Hugging Face model. They share its weights and leave it as it is."""

import copy
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from ..errors import ConfigError


def _rebuilt(module: nn.Module, replace: Callable[[nn.Module], nn.Module | None]) -> Any:
    if (replacement := replace(module)) is not None:
        return replacement
    if not module._modules:
        return module
    twin = copy.copy(module)
    twin._modules = {
        name: child if child is None else _rebuilt(child, replace)
        for name, child in module._modules.items()
    }
    return twin


def first_layers(model: Any, depth: int) -> Any:
    """Return a model that stops after `depth` layers, or the whole one if that cannot be done."""
    total = model.config.num_hidden_layers
    if depth >= total:
        return model

    def shorten(module: nn.Module) -> nn.Module | None:
        is_stack = isinstance(module, nn.ModuleList) and len(module) == total
        return nn.ModuleList(list(module.children())[:depth]) if is_stack else None

    # Architectures differ (shared layers, a final norm), so the short model has to prove itself.
    probe = {"input_ids": torch.arange(4, 9, device=model.device)[None]}
    with torch.no_grad():
        wanted = model(**probe, output_hidden_states=True).hidden_states[depth]
        short = _rebuilt(model, shorten)
        try:
            found = short(**probe, output_hidden_states=True).hidden_states[depth]
        except (IndexError, RuntimeError):
            return model
    return short if torch.allclose(found, wanted, atol=1e-5) else model


def with_int8(model: Any) -> Any:
    """Return a model whose linear layers multiply in 8 bits, on the CPU."""
    if model.device.type != "cpu":
        raise ConfigError("int8 is for CPUs. Turn it off to run on a GPU.")
    quantization: Any = torch.ao.quantization
    settings = {nn.Linear: quantization.per_channel_dynamic_qconfig}

    def quantise(module: nn.Module) -> nn.Module | None:
        if type(module) is not nn.Linear:
            return None
        return quantization.quantize_dynamic(nn.Sequential(module), settings)[0]

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch announces a move of this API to another package.
        return _rebuilt(model, quantise)
