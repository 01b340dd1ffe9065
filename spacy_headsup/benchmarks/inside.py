"""The inside algorithm's time and memory, beside torch-struct's CKY in the same run."""

import sys
import time
import warnings
import weakref
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from ..charts.inside import RuleScores, log_likelihood
from ..encoders.devices import default_device

NONTERMINALS, PRETERMINALS, SENTENCES = 30, 60, 16
LENGTHS = (10, 20, 40, 80)
# torch-struct's memory grows too fast to run it on the longer sentences.
COMPARED_LENGTH = 20

_Inside = Callable[[RuleScores], Tensor]


def measure(
    lengths: Sequence[int] = LENGTHS, compared_length: int = COMPARED_LENGTH, repeats: int = 3
) -> dict[str, Any]:
    """Time a forward and backward pass at each length. Each time is the best of `repeats`."""
    figures: dict[str, Any] = {
        "nonterminals": NONTERMINALS,
        "preterminals": PRETERMINALS,
        "sentences": SENTENCES,
        "device": str(default_device()),
        "threads": torch.get_num_threads(),
        "inside": [],
        "torch_struct": None,
    }
    for words in lengths:
        print(f"Timing {words} words", file=sys.stderr)
        scores = _random_scores(words)
        memory = _peak_megabytes(_ours, scores)  # which also warms up
        seconds = min(_timed(_ours, scores)[0] for _ in range(repeats))
        figures["inside"].append(_row(words, seconds, memory))
    if find_spec("torch_struct") is not None:
        print("Timing torch-struct", file=sys.stderr)
        scores = _random_scores(compared_length)
        memory = _peak_megabytes(_torch_struct, scores)
        # They take turns, so that a busy spell of the machine falls on both alike.
        turns = [(_timed(_ours, scores), _timed(_torch_struct, scores)) for _ in range(repeats)]
        ours, theirs = (min(seconds for seconds, _ in side) for side in zip(*turns, strict=True))
        (_, our_result), (_, their_result) = turns[0]
        figures["torch_struct"] = _row(compared_length, theirs, memory) | {
            "speedup": theirs / ours,
            "log_likelihood": our_result.mean().item(),
            "largest_difference": (our_result - their_result).abs().max().item(),
        }
    else:
        print("To time torch-struct too, run: pip install '.[benchmark]'", file=sys.stderr)
    return figures


def _random_scores(words: int) -> RuleScores:
    generator, symbols = torch.Generator().manual_seed(0), NONTERMINALS + PRETERMINALS
    root = torch.randn(1, NONTERMINALS, generator=generator).log_softmax(-1)
    binary = torch.randn(1, NONTERMINALS, symbols**2, generator=generator).log_softmax(-1)
    emissions = torch.randn(SENTENCES, words, PRETERMINALS, generator=generator) - 8
    tensors = root, binary.unflatten(-1, (symbols, symbols)), emissions
    return RuleScores(*(tensor.to(default_device()).requires_grad_() for tensor in tensors))


def _ours(scores: RuleScores) -> Tensor:
    batch, words, _ = scores.emissions.shape
    return log_likelihood(scores, torch.full((batch,), words, device=scores.emissions.device))


def _torch_struct(scores: RuleScores) -> Tensor:
    with warnings.catch_warnings(action="ignore"):
        from torch_struct import CKY

    batch = len(scores.emissions)
    rules, root = scores.binary.expand(batch, -1, -1, -1), scores.root.expand(batch, -1)
    return CKY().sum((scores.emissions, rules, root))


def _timed(inside: _Inside, scores: RuleScores) -> tuple[float, Tensor]:
    started = time.perf_counter()
    result = inside(scores)
    gradients = torch.autograd.grad(result.sum(), [scores.root, scores.binary, scores.emissions])
    gradients[-1].sum().item()  # waits for a GPU
    return time.perf_counter() - started, result.detach()


class _LiveTensors(TorchDispatchMode):
    """Counts the bytes of the tensors that are alive, the same way on any system and device."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[int, int] = {}
        self.peak = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        for output in result if isinstance(result, tuple | list) else [result]:
            if isinstance(output, Tensor):
                storage = output.untyped_storage()
                if id(storage) not in self._sizes:
                    self._sizes[id(storage)] = storage.nbytes()
                    weakref.finalize(storage, self._sizes.pop, id(storage))
        self.peak = max(self.peak, sum(self._sizes.values()))
        return result


def _peak_megabytes(inside: _Inside, scores: RuleScores) -> float:
    with _LiveTensors() as live:
        _timed(inside, scores)
    return live.peak / 1e6


def _row(words: int, seconds: float, megabytes: float) -> dict[str, Any]:
    return {
        "words": words,
        "seconds": seconds,
        "sentences_per_second": SENTENCES / seconds,
        "peak_mb": megabytes,
    }
