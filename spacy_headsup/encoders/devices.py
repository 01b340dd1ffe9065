"""Where networks run, and random numbers that leave the caller's alone."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from thinc.api import get_torch_default_device

from . import any_gpu


def default_device() -> torch.device:
    """Return spaCy's device: the CPU, until `spacy.prefer_gpu()` or `spacy.require_gpu()`."""
    is_taken = any_gpu.is_allowed and torch.cuda.is_available()
    return torch.device("cuda") if is_taken else get_torch_default_device()


def seed_generators(seed: int, device: torch.device | None = None) -> None:
    torch.default_generator.manual_seed(seed)
    if device is not None and device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)


@contextmanager
def seeded(seed: int = 0, device: torch.device | None = None) -> Iterator[None]:
    """Seed the CPU and this device for a while. No other GPU is started."""
    with torch.random.fork_rng([device] if device is not None and device.type == "cuda" else []):
        seed_generators(seed, device)
        yield


def quick_arithmetic(device: torch.device) -> torch.autocast:
    """Multiply in 16 bits on a CPU that is built for it. Training does not mind the noise."""
    is_quicker = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() and device.type == "cpu"
    return torch.autocast("cpu", torch.bfloat16, enabled=is_quicker)
