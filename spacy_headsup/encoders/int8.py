"""An encoder in 8 bits, on ONNX Runtime. It is exported once, and kept in Hugging Face's cache."""

import hashlib
import logging
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from filelock import FileLock
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from ..errors import ConfigError, HeadsupWarning
from ..io.writing import write_file
from .model_variants import rebuilt
from .runtime import Runner

# Raise it when the exported graph changes.
_VERSION = 2
_CHECKSUM_BYTES = 32


def with_int8(model: Any, name: str, attention: bool) -> Any:
    """Return a model that multiplies in 8 bits or, if it cannot be exported, the one given."""
    if model.device.type != "cpu":
        raise ConfigError("int8 is for CPUs. Turn it off to run on a GPU.")
    try:
        quick = _Int8Model(model, name, attention)
        quick(**_probe(model, 1, 4))
    except Exception as error:  # The exporter and the runtime share no class of error.
        cause = " ".join(str(error).split())[:200]
        message = f"{name} cannot run in 8 bits, so it runs in 32. The cause: {cause}"
        warnings.warn(message, HeadsupWarning, stacklevel=2)
        return model
    return quick


class _Int8Model:
    """It is called as the Hugging Face model is. The embeddings, which are large, stay in torch."""

    def __init__(self, model: Any, name: str, attention: bool) -> None:
        self.model, self.name, self.attention = model, name, attention
        # A graph that the cache would not take. A forked child needs it again.
        self._unsaved: bytes | None = None
        self._run = Runner(self._graph)

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> SimpleNamespace:
        embedded = self.model.get_input_embeddings()(input_ids).detach()
        arrays = self._run(embedded=embedded.numpy(), mask=attention_mask.numpy())
        outputs = list(map(torch.from_numpy, arrays))
        return SimpleNamespace(
            hidden_states=[output for output in outputs if output.ndim == 3],
            attentions=[output for output in outputs if output.ndim == 4],
        )

    def _graph(self) -> bytes:
        folder = Path(huggingface_hub.constants.HF_ASSETS_CACHE, "spacy-headsup", "int8")
        file = folder / f"{self._digest()}.v{_VERSION}"
        with ExitStack() as stack:
            with suppress(OSError):  # Of several workers, one exports and the others wait for it.
                stack.enter_context(FileLock(folder.with_suffix(".lock")))
            return self._unsaved or _read_cached(file) or self._export_to(file)

    def _export_to(self, file: Path) -> bytes:
        print(f"Exporting {self.name} in 8 bits, once, to {file.parent}.", file=sys.stderr)
        graph = _exported(self.model, self.attention)
        try:
            write_file(file, hashlib.sha256(graph).digest() + graph)
        except OSError as error:
            self._unsaved = graph
            message = f"{error} The next run must export again. Set HF_HOME to another folder."
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        return graph

    def _digest(self) -> str:
        versions = onnxruntime.__version__, transformers.__version__
        config = {k: v for k, v in self.model.config.to_dict().items() if not k.startswith("_")}
        digest = hashlib.sha256(repr((versions, sorted(config.items()), self.attention)).encode())
        embeddings = self.model.get_input_embeddings().weight
        for key, weights in self.model.named_parameters():
            # Checkpoints often lack the pooler, so it is random at each load.
            if weights is not embeddings and "pooler" not in key:
                digest.update(weights.detach().contiguous().numpy())
        return digest.hexdigest()[:32]


def _read_cached(file: Path) -> bytes | None:
    """The file starts with its graph's checksum, so a damaged one is made again."""
    with suppress(OSError), file.open("rb") as stored:
        checksum, graph = stored.read(_CHECKSUM_BYTES), stored.read()
        return graph if hashlib.sha256(graph).digest() == checksum else None
    return None


class _ScaledRows(nn.Module):
    """Bring each token's activations to the range from -1 to 1, whatever its neighbours' are."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear

    @property
    def weight(self) -> Tensor:
        return self.linear.weight  # T5 asks for its type.

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.abs().amax(-1, keepdim=True).clamp(min=1e-6)
        matrix = self.weight if isinstance(self.linear, Conv1D) else self.weight.T
        outputs = (inputs * scales.reciprocal()) @ matrix * scales
        return outputs if self.linear.bias is None else outputs + self.linear.bias


class _Graph(nn.Module):
    def __init__(self, model: Any, attention: bool) -> None:
        super().__init__()

        def scaled(module: nn.Module) -> nn.Module | None:
            return _ScaledRows(module) if type(module) in (nn.Linear, Conv1D) else None

        self.model, self.attention = rebuilt(model, scaled), attention

    def forward(self, embedded: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        output = self.model(
            inputs_embeds=embedded,
            attention_mask=mask,
            output_attentions=self.attention,
            output_hidden_states=True,
        )
        return *output.hidden_states, *(output.attentions if self.attention else ())


def _probe(model: Any, rows: int, length: int) -> dict[str, Tensor]:
    ids = torch.arange(4, 4 + length, device=model.device).repeat(rows, 1)
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}


def _exported(model: Any, attention: bool) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    ids, mask = _probe(model, 3, 7).values()
    sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    with _without_chatter(), tempfile.TemporaryDirectory(prefix="headsup-") as folder:
        program: Any = torch.onnx.export(
            _Graph(model, attention).eval(),
            (model.get_input_embeddings()(ids).detach(), mask),
            dynamic_shapes=(sizes, sizes),
            dynamo=True,
            verbose=False,
        )
        graph = program.model_proto
        del graph.graph.value_info[:]  # The quantiser transposes weights, and leaves these shapes.
        # Weights get 7 bits, as sums of 8 overflow on processors without VNNI.
        file = Path(folder, "int8.onnx")
        options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": _scaled(graph)}
        quantize_dynamic(graph, file, ["MatMul"], **options)
        return _with_fixed_steps(onnx.load(file)).SerializeToString()


def _scaled(model: onnx.ModelProto) -> list[str]:
    """Name the products that `_ScaledRows` made. Any other would overflow the fixed steps."""
    nodes = model.graph.node
    factors = {node.output[0] for node in nodes if node.op_type == "Reciprocal"}
    rows = {node.output[0] for node in nodes if node.op_type == "Mul" and factors & set(node.input)}
    if names := [node.name for node in nodes if node.op_type == "MatMul" and node.input[0] in rows]:
        return names
    raise ValueError("it has no linear layer")


def _with_fixed_steps(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime would fit its 256 steps to each batch, so one sentence would sway another."""
    for node in (node for node in model.graph.node if node.op_type == "DynamicQuantizeLinear"):
        _, step, zero = node.output
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(1 / 127, "f4"), step))
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(128, "u1"), zero))
        node.op_type = "QuantizeLinear"
        node.input.extend([step, zero])
        del node.output[1:]
    return model


@contextmanager
def _without_chatter() -> Iterator[None]:
    """The exporter's notes are about its own workings, and no user can act on them."""
    level, handlers = logging.root.manager.disable, logging.root.handlers[:]
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
        logging.root.handlers[:] = handlers  # The quantiser's first message adds one.
