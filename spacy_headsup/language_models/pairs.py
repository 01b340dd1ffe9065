"""Minimal pairs: reading them, and how often a model prefers the grammatical sentence."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.jsonl import parse_object
from ..corpus.records import Lookahead, Record, same_name
from ..corpus.tables import read_table
from ..errors import InputError, MissingFieldError
from ..io.reading import PathLike, list_files, read_lines, suffix_of
from ..training.generative.recipe import MAX_WORDS
from ..training.generative.vocabulary import Vocabulary
from ..trees import Sentence, is_word
from .model import LanguageModel
from .settings import Sampling

COLUMNS = ("grammatical", "ungrammatical")

_BLIMP_FIELDS = ("sentence_good", "sentence_bad")
_SUFFIXES = (".tsv", ".csv", ".jsonl")
# Marvin and Linzen report a construction's animate and inanimate files as one.
_ANIMACY = re.compile(r"_(in)?anim$")
_Z_95 = 1.96


class Pair(NamedTuple):
    """Two sentences' words, without punctuation."""

    construction: str
    grammatical: tuple[str, ...]
    ungrammatical: tuple[str, ...]


@dataclass(frozen=True)
class Chosen:
    """One construction's pairs to score, of `total`. `unknown` had a word that the model lacks."""

    pairs: Sequence[Pair]
    total: int
    unknown: int


def read_pairs(
    path: PathLike,
    tokenise: Callable[[str], Iterable[str]] = str.split,
    encoding: str | None = None,
) -> list[Pair]:
    """Read a table, or a folder's tables, with the columns `grammatical` and `ungrammatical`.

    Without a column `construction`, the file's name is the construction. BLiMP's JSONL is read
    too. `tokenise` splits a stretch of text that has no white space.
    """
    files = list_files(path)
    if Path(path).is_dir():
        files = [file for file in files if suffix_of(file) in _SUFFIXES]

    @cache
    def words_in(chunk: str) -> list[str]:
        return [token for token in tokenise(chunk) if is_word(token)]

    pairs = []
    for file in files:
        rows = _blimp_rows if suffix_of(file) == ".jsonl" else _rows
        for line, construction, *texts in rows(file, encoding):
            good, bad = (tuple(w for c in text.split() for w in words_in(c)) for text in texts)
            for column, words in zip(COLUMNS, (good, bad), strict=True):
                if not 1 <= len(words) <= MAX_WORDS:
                    problem = f"the {column} sentence has {len(words)} words."
                    raise InputError(file, f"{problem} It needs 1 to {MAX_WORDS}.", line)
            name = construction.strip() or file.name.split(".")[0]
            pairs.append(Pair(_ANIMACY.sub("", name), good, bad))
    if not pairs:
        raise InputError(path, f"there are no pairs here ({', '.join(_SUFFIXES)}).")
    return pairs


def _blimp_rows(file: Path, encoding: str | None) -> Iterator[tuple[int, str, str, str]]:
    for number, line in enumerate(read_lines(file, encoding), 1):
        if not line.strip():
            continue
        try:
            fields = {name.strip().lower(): cell for name, cell in parse_object(line).items()}
        except ValueError as error:
            raise InputError(file, str(error), number) from error
        good, bad = (
            fields.get(a, fields.get(b)) for a, b in zip(_BLIMP_FIELDS, COLUMNS, strict=True)
        )
        if not (isinstance(good, str) and isinstance(bad, str)):
            problem = f"a pair needs text in the fields {' and '.join(_BLIMP_FIELDS)}."
            raise InputError(file, problem, number)
        yield number, str(fields.get("uid") or fields.get("construction") or ""), good, bad


def _rows(file: Path, encoding: str | None) -> Iterator[tuple[int, str, str, str]]:
    no_header = f"the header must name the columns {' and '.join(COLUMNS)}, once each."
    lines = Lookahead(read_lines(file, encoding), len)
    names: list[list[str]] = []
    try:
        for row in read_table(str(file), lines, COLUMNS[0], "\t"):
            if not isinstance(row, Record):
                raise InputError(file, row.reason, row.line)
            cells = row.fields or {}
            names = names or [
                [name for name in cells if same_name(name, wanted)]
                for wanted in ("construction", COLUMNS[1])
            ]
            if len(names[1]) != 1:
                raise InputError(file, no_header)
            construction = cells[names[0][0]] if names[0] else ""
            yield row.line, construction, row.text, cells[names[1][0]]
    except MissingFieldError as error:  # Its advice is about another command's option.
        raise InputError(file, no_header) from error


def choose_pairs(
    pairs: Iterable[Pair], vocabulary: Vocabulary, most: int | None = 100, seed: int = 0
) -> dict[str, Chosen]:
    """Return for each construction a seeded sample of the pairs whose words are all known."""
    is_known = cache(vocabulary.knows)
    grouped: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        grouped[pair.construction].append(pair)
    chosen = {}
    for name, group in sorted(grouped.items()):
        known = sorted(
            pair for pair in group if all(map(is_known, pair.grammatical + pair.ungrammatical))
        )
        sample = random.Random(f"{seed}/{name}").sample(known, min(most or len(known), len(known)))
        chosen[name] = Chosen(sample, len(group), len(group) - len(known))
    return chosen


def score_pairs(
    model: LanguageModel, chosen: dict[str, Chosen], sampling: Sampling, *, verbose: bool = False
) -> dict[str, Any]:
    """Return the accuracy over all pairs, that of each of the "constructions", and their mean.

    A pair is right if its grammatical sentence is the likelier. A tie is wrong.
    """
    texts = list({words for group in chosen.values() for _, *both in group.pairs for words in both})
    sentences = [Sentence.from_tokens(words) for words in texts]
    log_probs = model.log_probs(sentences, sampling, same_noise=True, verbose=verbose)
    scores = dict(zip(texts, log_probs, strict=True))

    def figures(groups: Sequence[Chosen]) -> dict[str, Any]:
        right = [scores[good] > scores[bad] for group in groups for _, good, bad in group.pairs]
        return {
            "accuracy": 100 * sum(right) / len(right) if right else None,
            "interval": wilson_interval(sum(right), len(right)) if right else None,
            "scored": len(right),
            "unknown": sum(group.unknown for group in groups),
            "total": sum(group.total for group in groups),
        }

    constructions = {name: figures([group]) for name, group in chosen.items()}
    scored = [found["accuracy"] for found in constructions.values() if found["scored"]]
    mean = sum(scored) / len(scored) if scored else None
    return {**figures(list(chosen.values())), "mean_accuracy": mean, "constructions": constructions}


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """Return the 95% interval of an accuracy, from 0 to 100."""
    centre, widened = right + _Z_95**2 / 2, total + _Z_95**2
    reach = _Z_95 * math.sqrt(right * (total - right) / total + _Z_95**2 / 4)
    return max(100 * (centre - reach) / widened, 0.0), min(100 * (centre + reach) / widened, 100.0)


def accuracy_text(figures: dict[str, Any]) -> str:
    if figures["accuracy"] is None:
        return "none scored"
    return "{:.1f} ({:.1f}–{:.1f})".format(figures["accuracy"], *figures["interval"])
