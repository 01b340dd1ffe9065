"""From what earlier releases stored to today's formats. Nothing else knows their layouts."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..cues.direction import Direction
from ..errors import InputError
from ..io.checksums import DAMAGE_ADVICE
from ..io.formats import typed

Record = dict[str, Any]

# The first version of each format of weights that holds a checksum of itself.
_WITH_CHECKSUM = {"headsup-scorer": 3, "headsup-labeller": 2, "headsup-small": 2}


def earlier_record(metadata: Record, arrays: dict[str, np.ndarray]) -> Record | None:
    """Return the record of a file of weights that has no checksum, and None for any other."""
    if "description" in arrays:  # Grammars and language models had theirs as a tensor.
        return json.loads(arrays.pop("description").tobytes())
    record = json.loads(metadata["headsup"])
    is_earlier = record["version"] in range(_WITH_CHECKSUM.get(record["format"], 0))
    return record if is_earlier else None


def is_earlier_checkpoint(metadata: Record) -> bool:
    """Such a run cannot go on, as today's recipes would not end it as it was begun."""
    return "history" in metadata


def check_nothing_lost(
    folder: Path,
    read_config: Callable[[Path], Record],
    settings: Record,
    lacking: Callable[[], list[str]],
) -> None:
    """Refuse a parser's folder that lists no files, if a shipped part would stand in for one.

    It was saved with a copy of each part that it used, unless its settings were others then.
    """
    if not (config := folder.parent / "config.cfg").is_file():
        return
    saved = read_config(config).get("components", {}).get(folder.name)
    is_same = saved and all(saved.get(k, False) == settings[k] for k in ("method", "labels", "k"))
    if is_same and (names := lacking()):
        raise InputError(folder / names[0], f"the file is missing. {DAMAGE_ADVICE}")


def migrate(record: Record, arrays: dict[str, np.ndarray]) -> None:
    """Change both in place, and leave only the model's own fields in the record."""
    name, version = record.pop("format"), record.pop("version")
    for (format_name, last), step in _STEPS.items():
        if format_name == name and version <= last:
            step(record, arrays)


def _direction_of_cues(record: Record, _: object) -> None:
    """It was told by whether frequent words follow a break more often than they precede one."""
    rows = (map(int, row.split()) for row in record["total_before_after"].values())
    sign = sum((after - before) * math.log(total) for total, before, after in rows)
    record["direction"] = Direction.final if sign < 0 else Direction.initial


def _dependencies_of_scorer(_: Record, arrays: dict[str, np.ndarray]) -> None:
    """It scored none. If all score 0, the trees' odds are the same."""
    shape = 128, arrays["sides.weight"].shape[1]
    # With zeros on both sides of their product, `learn` could never move them.
    noise = np.random.default_rng(0).uniform(-1, 1, shape) / math.sqrt(shape[1])
    arrays["as_dependent.weight"], arrays["as_head.weight"] = noise, np.zeros(shape)
    arrays["as_dependent.bias"], arrays["as_head.bias"] = np.zeros((2, shape[0]))
    arrays["distances"] = np.zeros(2 * len(arrays["widths"]) - 1)


def _scorer_without_labeller(record: Record, arrays: dict[str, np.ndarray]) -> None:
    typed(list[list[str]], record.pop("labels"))
    for name in [key for key in arrays if key.startswith("labeller.")]:
        del arrays[name]


def labeller_within(
    scorer: Record, arrays: dict[str, np.ndarray]
) -> tuple[Record, dict[str, np.ndarray]] | None:
    """Return the labeller that the first release's `learn` kept in a scorer's file, if any.

    It read the scorer's mix of layers, and had neither context nor the last two of seven roles.
    """
    if not scorer.get("labels"):
        return None
    weights = {
        name.partition(".")[2]: array
        for name, array in arrays.items()
        if name.startswith("labeller.")
    }
    size, mix = weights["output.weight"].shape[1], np.exp(arrays["layer_mix"])
    lacking = 0, 7 * size - len(weights["roles.bias"])
    roles = np.hstack([share * weights["roles.weight"] for share in mix / mix.sum()])
    weights["roles.weight"] = np.pad(roles, [lacking, (0, 0)])
    weights["roles.bias"] = np.pad(weights["roles.bias"], lacking)
    record = {"encoder": scorer["encoder"], "layers": scorer["layers"], "chains": scorer["labels"]}
    sizes = {"context_layers": 0, "span_size": size}
    return record | sizes | {"follows_scorer": True, "is_taught": True}, weights


def _with_settings(**left_out: object) -> Callable[[Record, object], None]:
    """Settings that had these values were left out."""
    return lambda record, _: record.update(architecture=left_out | record["architecture"])


def _plainer_grammar(record: Record, _: object) -> None:
    """None read punctuation, and a lexicalised one had no z."""
    record["architecture"]["reads_punctuation"] = False
    if record["architecture"]["kind"] == "lexicalised":
        record["architecture"]["z_rules"] = "none"


# Each step is for the files of its format up to this version.
_STEPS: dict[tuple[str, int], Callable[[Record, Any], None]] = {
    ("headsup-cues", 1): _direction_of_cues,
    ("headsup-scorer", 1): _dependencies_of_scorer,
    ("headsup-scorer", 2): _scorer_without_labeller,
    ("headsup-grammar", 2): _with_settings(
        temperature=1.0, rule_rank=64, image_encoder="", image_size=1
    ),
    ("headsup-grammar", 3): _plainer_grammar,
    ("headsup-lm", 2): _with_settings(as_published=False),
    ("headsup-lm", 3): _with_settings(suffixes=0),
}
