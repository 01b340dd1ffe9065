"""Cheaper views of a Hugging Face model. They share its weights and leave it as it is."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import nn


def rebuilt(module: nn.Module, replace: Callable[[nn.Module], nn.Module | None]) -> Any:
    if (replacement := replace(module)) is not None:
        return replacement
    if not module._modules:
        return module
    twin = copy.copy(module)
    # transformers hooks a model when it first runs, and shared hooks would report all twice.
    twin._forward_hooks = module._forward_hooks.copy()
    twin._modules = {
        name: child if child is None else rebuilt(child, replace)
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
        short = rebuilt(model, shorten)
        try:
            found = short(**probe, output_hidden_states=True).hidden_states[depth]
        except (IndexError, RuntimeError):
            return model
    return short if torch.allclose(found, wanted, atol=1e-5) else model
