"""The raw English text that the shipped models and the experiments learn from."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import spacy

from projects.data.files import lines_in
from spacy_headsup.pipeline.sentences import place_sentence, placed_sentences
from spacy_headsup.training.distilling import can_teach
from spacy_headsup.trees import Sentence

INAUGURAL, STATE_UNION = "raw_en/inaugural/*.txt", "raw_en/state_union/*.txt"
# Its third level, int.txt, has lost its apostrophes and dashes.
ONESTOP = "raw_en/onestopenglish/[ae]*.txt"
FEATURED_WIKIPEDIA, SIMPLE_WIKIPEDIA = "raw_wiki/en_featured/0*.txt", "raw_wiki/en_simple/0*.txt"
RAW_ENGLISH = INAUGURAL, ONESTOP, STATE_UNION
EVERYDAY = "raw_everyday/*.txt.gz"
# Each kind of written text that a small model learns from, and the share of it that is taken.
WRITTEN = {
    ONESTOP: 1.0,
    STATE_UNION: 0.6,
    INAUGURAL: 0.3,
    FEATURED_WIKIPEDIA: 0.55,
    SIMPLE_WIKIPEDIA: 0.4,
}
_WITH_COMPOUNDS = re.compile(r"\w+(?:-\w+)+")
DESCRIPTION = "State of the Union 1900-2021, US inaugural addresses, OneStopEnglish (adv, ele)"


def english_sentences(lines: Iterable[str]) -> Iterator[Sentence]:
    docs = spacy.blank("en").pipe(lines)
    return (placed.sentence for doc in docs for placed in placed_sentences(doc))


def whole_lines(lines: Iterable[str]) -> Iterator[Sentence]:
    """Take each line for one sentence."""
    return (place_sentence(doc[:]).sentence for doc in spacy.blank("en").pipe(lines))


def raw_sentences(data: Path) -> Iterator[Sentence]:
    return english_sentences(lines_in(data, *RAW_ENGLISH))


def written_text(data: Path, most: int | None = None, step: int = 1) -> list[Sentence]:
    """Read one paragraph in every `step`."""
    chance, sentences = random.Random(0), []
    for pattern, share in WRITTEN.items():
        # As downloaded, each of Wikipedia's articles is in a <doc> element.
        lines = (
            line for line in lines_in(data, pattern) if not line.startswith(("<doc ", "</doc>"))
        )
        found = english_sentences(islice(filter(str.strip, lines), 0, None, step))
        sentences += [s for s in found if chance.random() < share]
    return _shuffled_and_varied(sentences, chance)[:most]


def everyday_sentences(data: Path) -> Iterator[Sentence]:
    return whole_lines(filter(None, map(str.strip, lines_in(data, EVERYDAY))))


def everyday_text(data: Path) -> list[Sentence]:
    return _shuffled_and_varied(everyday_sentences(data), random.Random(0))


def _shuffled_and_varied(sentences: Iterable[Sentence], chance: random.Random) -> list[Sentence]:
    distinct = list(filter(can_teach, dict.fromkeys(sentences)))
    chance.shuffle(distinct)
    return [_varied(sentence, chance.random()) for sentence in distinct]


def _varied(sentence: Sentence, draw: float) -> Sentence:
    """Write some sentences as in speech and chat, and some with "well-known" as one token."""
    if draw < 0.03:
        return Sentence.from_tokens([word.lower() for word in sentence.words])
    if draw < 0.035:
        return replace(sentence, tokens=tuple(token.upper() for token in sentence.tokens))
    if draw < 0.6:
        return sentence
    inner = [match.span() for match in _WITH_COMPOUNDS.finditer(sentence.text)]
    tokens, spaces = [], []
    for at, (start, _) in enumerate(sentence.character_spans()):
        if any(first < start < after for first, after in inner):
            tokens[-1], spaces[-1] = tokens[-1] + sentence.tokens[at], sentence.spaces[at]
        else:
            tokens.append(sentence.tokens[at])
            spaces.append(sentence.spaces[at])
    return Sentence(tuple(tokens), tuple(spaces))
