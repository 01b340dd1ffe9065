"""Observations kept on disk, so that the encoder reads no sentence twice."""

import hashlib
import json
import math
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from ..charts.heads import HeadCharts
from ..io.writing import write_file
from ..progress import progress_bar
from ..trees import Sentence
from .encoder import Encoder
from .observations import Observation, observe
from .pieces import Piece, compact

_VERSION = 2
_SHARD_SENTENCES = 500
_CHART_FIELDS = [field.name for field in fields(HeadCharts)]


def _key(sentence: Sentence) -> str:
    return hashlib.sha256(json.dumps([sentence.tokens, sentence.spaces]).encode()).hexdigest()[:24]


def observe_all_heads(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    *,
    layers: Sequence[int] = (),
    rank: bool = False,
    store: Path | None = None,
    progress: str = "",
) -> list[Observation]:
    """Return every head's charts, the links, and 16-bit hidden states, in the sentences' order.

    With a `store` folder, the work is saved there shard by shard, and what is there is not redone.
    """
    keys = [_key(sentence) for sentence in sentences]
    wanted = dict(zip(keys, sentences, strict=True))
    folder = store and store / f"v{_VERSION}-{encoder.identity.fingerprint}{'-int8' * encoder.int8}"
    found: dict[str, list[Observation]] = {}
    for shard in sorted(folder.glob("*.safetensors")) if folder else ():
        missing = {key: sentence for key, sentence in wanted.items() if key not in found}
        for key, observation in _read_shard(shard, missing, layers, rank):
            found.setdefault(key, []).append(observation)

    todo = sorted((key for key in wanted if key not in found), key=lambda key: len(wanted[key]))
    with progress_bar(description=progress, total=len(todo), show=bool(progress)) as bar:
        for first in range(0, len(todo), _SHARD_SENTENCES):
            batch = todo[first : first + _SHARD_SENTENCES]
            made = []
            chosen = [wanted[key] for key in batch]
            for seen in observe(encoder, chosen, layers=layers, rank=rank):
                made.append((batch[seen.piece.index], replace(seen, states=compact(seen.states))))
                found.setdefault(made[-1][0], []).append(made[-1][1])
                bar.update(seen.piece.start == 0)
            if folder and made:
                _write_shard(folder / f"{uuid.uuid4().hex}.safetensors", made, layers, rank)
    return [
        replace(seen, piece=replace(seen.piece, index=index))
        for index, key in enumerate(keys)
        for seen in sorted(found.get(key, []), key=lambda seen: seen.piece.start)
    ]


def _write_shard(
    path: Path, made: Sequence[tuple[str, Observation]], layers: Sequence[int], rank: bool
) -> None:
    tensors = {
        name: torch.cat([torch.from_numpy(getattr(seen.charts, name)).ravel() for _, seen in made])
        for name in _CHART_FIELDS
    }
    tensors["links"] = torch.cat([torch.as_tensor(seen.links).ravel() for _, seen in made])
    for position, layer in enumerate(layers):
        tensors[f"layer {layer}"] = torch.cat([seen.states[:, position] for _, seen in made])
    index = {
        "layers": list(layers),
        "rank": rank,
        "heads": len(made[0][1].charts.heights),
        "pieces": [
            (key, seen.piece.start, len(seen.sentence), len(seen.sentence.words))
            for key, seen in made
        ],
    }
    write_file(path, safetensors.torch.save(tensors, {"index": json.dumps(index)}))


def _read_shard(
    path: Path, wanted: dict[str, Sentence], layers: Sequence[int], rank: bool
) -> Iterator[tuple[str, Observation]]:
    with safetensors.safe_open(path, framework="pt") as shard:
        index = json.loads(shard.metadata()["index"])
        has_enough = set(layers) <= set(index["layers"]) and index["rank"] >= rank
        if not has_enough or not any(key in wanted for key, *_ in index["pieces"]):
            return
        arrays = {name: shard.get_tensor(name).numpy() for name in (*_CHART_FIELDS, "links")}
        states = [shard.get_tensor(f"layer {layer}") for layer in layers]
        for key, start, tokens, words in index["pieces"]:
            empty = vars(HeadCharts.zeros(index["heads"], words))
            shapes = {name: array.shape for name, array in empty.items()} | {
                "links": (words, words)
            }
            parts = {}
            for name, shape in shapes.items():
                parts[name] = arrays[name][: math.prod(shape)].reshape(shape).copy()
                arrays[name] = arrays[name][math.prod(shape) :]
            own, states = [layer[:tokens] for layer in states], [layer[tokens:] for layer in states]
            if key in wanted:
                piece = Piece(0, start, wanted[key].slice(start, start + tokens))
                stacked = torch.stack(own, dim=1) if own else torch.empty(0, 0, 0)
                links = parts.pop("links")
                yield key, Observation(piece, HeadCharts(**parts), links, stacked)
