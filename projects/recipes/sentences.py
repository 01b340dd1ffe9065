"""Make `sentences.safetensors`, the model of where sentences end."""

import random
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from jaxtyping import Float, UInt32

from projects.data.files import files_in, lines_in
from projects.data.world.treebanks import TUNING_FILES, tuning_files
from projects.recipes.sentence_text import Writer, as_typed, ends_in_stop, read_pieces
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.io.reading import read_lines
from spacy_headsup.models.sentence_ends import SLOTS, STEPS, SentenceDesign, SentenceModel
from spacy_headsup.sentences.features import WORD, WordClass, features, hashed, word_key
from spacy_headsup.sentences.gaps import Gap, find_gaps
from spacy_headsup.trees import read_treebank
from spacy_headsup.trees.sentence import STOPS

_ENGLISH_UD, _MASC, _RAW_WORLD = "en_ud/*.conllu.gz", "en_masc_full/*.mrg", "raw_world/*.txt.gz"
_MORE_RAW = {"en": "raw_everyday/*.txt.gz", "de": "raw_other/de/0*.txt"}
# A word's class is counted on the other folds, so that training meets unknown words as users do.
_FOLDS = 4
_KEPT_WEIGHTS = 300_000
_UNKNOWN = WordClass(0, 0, 0)
# A line, a tweet or a verse may hold several sentences, so a plain end inside one teaches nothing.
_PLAIN_END = regex.compile(
    r"(?:[^\W\d\p{Armenian}]{5} ?\.|[?!։।۔؟]) \W?[^\W\p{Ll}]|\w{5}\.\W \W?\p{Lu}"
    r"|[。！？]\w|。[」”][^\W\p{Hiragana}]|(?:[።፧]|፡፡|::) ?\w|[?!.] \p{Pd} \p{Lu}"
)
_AFTER_ABBREVIATION = regex.compile(r"(?<=\d \p{Ll}+|\p{Ll}{3})\. (\p{Lu}\p{Ll}*)\b(?!\.)")
_INNER_STOP = regex.compile(rf"[{STOPS}]\W*\w")


@dataclass(frozen=True)
class Settings:
    """These were chosen on held-out sentences of the tuning files."""

    # For each language: lines of raw text, and sentences of each kind that `Writer` makes.
    raw_lines: int = 3000
    written: int = 90
    epochs: int = 8
    rate: float = 0.3
    # It slows the rare features, which would otherwise learn each hard example by heart.
    damping: float = 10.0
    # The share of features that is hidden in each step, and of examples whose language is.
    dropout: float = 0.15
    no_language: float = 0.25
    # The share of the labels that is taken to be wrong.
    noise: float = 0.001


@dataclass
class Text:
    """A language's sentences, as people cut them and as rules did."""

    gold: list[str] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)


class Run(NamedTuple):
    """Sentences that stay together."""

    sentences: list[str]
    # Whether `Writer` made them, so that none is more than one sentence.
    is_written: bool


class Examples(NamedTuple):
    hashes: UInt32[np.ndarray, "places features"]
    languages: UInt32[np.ndarray, " places"]
    is_start: Float[np.ndarray, " places"]


def read_texts(data: Path) -> dict[str, Text]:
    texts: dict[str, Text] = defaultdict(Text)
    for file in tuning_files(data):
        texts[file.language].gold += [tree.sentence.text for tree in file.trees]
    english = [tree for file in files_in(data, _ENGLISH_UD) for tree in read_conllu(file)]
    english += [tree for file in files_in(data, _MASC) for tree in read_treebank(file).trees]
    texts["en"].gold += [tree.sentence.text for tree in english]
    for file in files_in(data, _RAW_WORLD):
        texts[file.name.partition(".")[0]].raw += read_lines(file)
    for language, pattern in _MORE_RAW.items():
        texts[language].raw += lines_in(data, pattern)
    return texts


def _runs(language: str, text: Text, settings: Settings, chance: random.Random) -> list[Run]:
    pieces = read_pieces().get(language, {})
    # The rules that cut the raw text took some abbreviations for ends.
    no_ends = tuple(f" {p}" for kind in ("title", "number", "inner") for p in pieces.get(kind, ()))
    gold = [sentence.strip() for sentence in text.gold if ends_in_stop(sentence)]
    raw = [line.strip() for line in text.raw if ends_in_stop(line) and not line.endswith(no_ends)]
    raw = [line for line in raw if line[0].title() == line[0]]
    chance.shuffle(raw)
    # Lines with a stop inside teach the most.
    taken = [line for line in raw if _INNER_STOP.search(line)][: settings.raw_lines]
    taken += [line for line in raw if not _INNER_STOP.search(line)][: settings.raw_lines]
    writer = Writer(language, [*gold, *raw[:10_000]], pieces, chance)
    count = settings.written * (8 if language == "en" else 3 if language in ("zh", "ja") else 1)
    # People's cuts are worth more than a rule's, and each copy gets other neighbours.
    copies = 1 if language == "en" else 3
    runs = [Run([sentence], False) for sentence in (*gold * copies, *taken)]
    runs += [Run(sentences, True) for sentences in writer.written(count)]
    chance.shuffle(runs)
    return runs


def _fold_of(sentence: str) -> int:
    return word_key(sentence) % _FOLDS


class Usage:
    """How often each word is used in each way, in each fold."""

    def __init__(self) -> None:
        ways = "first", "stopped", "capital", "lower"
        self._counts = {way: [Counter[str]() for _ in range(_FOLDS)] for way in ways}

    def add(self, sentence: str) -> None:
        first, stopped, capital, lower = (c[_fold_of(sentence)] for c in self._counts.values())
        words = list(WORD.finditer(sentence))
        for at, match in enumerate(words):
            word, low = match[0], match[0].lower()
            if at + 1 < len(words) and sentence.startswith(". ", match.end()):
                stopped[low] += 1
            if at == 0:
                first[low] += 1
            elif at + 1 < len(words) and match.start() - words[at - 1].end() < 2:
                (lower if word == low else capital)[low] += 1

    def classes(self, without_fold: int | None = None) -> dict[str, WordClass]:
        first, stopped, capital, lower = totals = [Counter[str]() for _ in self._counts]
        for total, folds in zip(totals, self._counts.values(), strict=True):
            for counts in (c for fold, c in enumerate(folds) if fold != without_fold):
                total.update(counts)
        classes = {}
        for word in {*first, *capital, *lower}:
            inner = capital[word] + lower[word]
            if (seen := inner + first[word]) < (2 if len(word) < 6 else 6) or word[0].isdecimal():
                continue
            stop_share = stopped[word] / seen
            classes[word] = WordClass(
                stop=4 if stop_share > 0.6 else 3 if stop_share > 0.1 else 1 + (seen > 10),
                capital=_thirds(capital[word] / inner, 0.1, 0.8) if inner else 0,
                first=_thirds(first[word] / seen, 0.1, 0.4) if first[word] > 1 else 0,
            )
        return classes


def _thirds(share: float, low: float, high: float) -> int:
    return 1 + (share > low) + (share > high)


def _may_end(text: str, gap: Gap, classes: Mapping[str, WordClass]) -> bool:
    """Tell a plain end, and one where only a new sentence explains the next word's capital."""
    if _PLAIN_END.search(text, max(gap.start - 6, 0), gap.end + 1):
        return True
    match = _AFTER_ABBREVIATION.match(text, gap.start)
    return bool(match) and classes.get(match[1].lower(), _UNKNOWN).capital == 1


def _places(
    runs: Sequence[Run], language: str, classes: Mapping[str, WordClass], chance: random.Random
) -> Iterator[tuple[list[str], bool]]:
    """Yield the features of each place in these sentences, and whether one starts there."""
    done = 0
    while group := runs[done : done + chance.choice([2, 3, 6, 10])]:
        done += len(group)
        text, starts = as_typed([s for run in group for s in run.sentences], language, chance)
        are_written = [run.is_written for run in group for _ in run.sentences]
        for gap in find_gaps(text):
            is_written = are_written[sum(start <= gap.start for start in starts)]
            if not is_written and starts.isdisjoint(gap.places) and _may_end(text, gap, classes):
                continue
            seen = features(text, gap, lambda word: classes.get(word, _UNKNOWN))
            yield from zip(seen, (place in starts for place in gap.places), strict=True)


def _examples(runs: Mapping[str, list[Run]], usage: Usage, chance: random.Random) -> Examples:
    hashes, languages, is_start = array("I"), array("I"), array("f")
    for fold in range(_FOLDS):
        classes = usage.classes(without_fold=fold)
        for language, every in runs.items():
            in_fold = [run for run in every if _fold_of(run.sentences[0]) == fold]
            for seen, label in _places(in_fold, language, classes, chance):
                hashes.extend(hashed(seen))
                languages.append(word_key(language))
                is_start.append(label)
    return Examples(
        np.array(hashes).reshape(len(is_start), -1), *map(np.array, (languages, is_start))
    )


def fit(examples: Examples, settings: Settings) -> Float[np.ndarray, " weights"]:
    """Run Adagrad. A label that the model is sure is wrong pulls little, as it may well be."""
    chance = np.random.default_rng(0)
    weights, squares = np.zeros(SLOTS, np.float32), np.full(SLOTS, settings.damping, np.float32)
    for _ in range(settings.epochs):
        order = chance.permutation(len(examples.is_start))
        for batch in np.array_split(order, len(order) // 128 + 1):
            shared, language, is_start = (column[batch] for column in examples)
            slots = np.hstack([shared, shared ^ language[:, None]]) % SLOTS
            is_kept = chance.random(shared.shape, np.float32) >= settings.dropout
            has_language = chance.random((len(batch), 1)) >= settings.no_language
            values = np.hstack([is_kept, is_kept & has_language]) / np.float32(1 - settings.dropout)
            sign = 2 * is_start - 1
            right = (1 + np.tanh(sign * (weights[slots] * values).sum(1) / 2)) / 2
            pull = sign * right * (1 - right) / (right + settings.noise)
            slots, slopes = slots.ravel(), (values * pull[:, None]).ravel()
            np.add.at(squares, slots, slopes**2)
            np.add.at(weights, slots, settings.rate * slopes / np.sqrt(squares[slots]))
    return weights


def prepared(
    texts: Mapping[str, Text], settings: Settings
) -> tuple[Examples, dict[str, WordClass]]:
    chance, usage = random.Random(0), Usage()
    runs = {code: _runs(code, text, settings, chance) for code, text in sorted(texts.items())}
    for language, text in texts.items():
        taught = (sentence for run in runs[language] for sentence in run.sentences)
        for sentence in {*text.gold, *text.raw, *taught}:
            usage.add(sentence)
    return _examples(runs, usage, chance), usage.classes()


def kept_weights(weights: np.ndarray, most: int) -> dict[str, np.ndarray]:
    """Return the largest, with their slots. The format's arrays are of bytes."""
    slots = np.sort(np.argsort(-np.abs(weights), kind="stable")[:most])
    steps = (weights[slots] * STEPS).round().clip(-127, 127).astype(np.int8)
    return {
        "slots": slots[steps != 0].astype("<u4").view(np.uint8),
        "weights": steps[steps != 0].view(np.uint8),
    }


def stored(
    weights: np.ndarray, classes: Mapping[str, WordClass], languages: Sequence[str]
) -> SentenceModel:
    by_key = {word_key(word): classes[word].number for word in sorted(classes)}
    keys = sorted(by_key)
    arrays = kept_weights(weights, _KEPT_WEIGHTS) | {
        "keys": np.array(keys, "<u4").view(np.uint8),
        "classes": np.array([by_key[key] for key in keys], np.uint8),
    }
    return SentenceModel(SentenceDesign(sorted(languages)), arrays)


def main(data: Path, output: Path) -> None:
    reads = *TUNING_FILES, _ENGLISH_UD, _MASC, _RAW_WORLD, *_MORE_RAW.values()
    origin, settings = Origin.of(__file__, output, data, reads), Settings()
    examples, classes = prepared(texts := read_texts(data), settings)
    model = stored(fit(examples, settings), classes, list(texts))
    made_from = {"places": len(examples.is_start), "settings": asdict(settings)}
    ship(model.redesigned(made_from=made_from), output, origin)
    print(f"{len(examples.is_start):,} places in {len(texts)} languages; {len(classes):,} words")


if __name__ == "__main__":
    run_script(main)
