"""The raw text that the shipped English scorer is made from. Of a treebank, it has only words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from projects.data.english.penn_trees import MASC
from projects.data.english.raw_text import (
    DESCRIPTION,
    EVERYDAY,
    RAW_ENGLISH,
    everyday_sentences,
    raw_sentences,
)
from spacy_headsup.trees import Sentence, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

# How many sentences of each kind the first rounds read, and how many the later ones do.
SENTENCES = {
    "formal": (2500, 6000),
    "everyday": (1500, 7000),
    "science": (1000, 3000),
    "genres": (0, 3000),
}
TEXT = f"{DESCRIPTION}; everyday text; the words of CRAFT train, and of MASC's tuning files"
ENGLISH_FILES = *RAW_ENGLISH, EVERYDAY, "en_craft/train.mrg", "en_masc/dev.mrg", MASC.files


def degraded(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return copies as transcripts and headlines have them: unpunctuated, or in one case."""
    bare = [Sentence.from_tokens(sentence.words) for sentence in sentences[:1600]]
    return [
        *bare[:800],
        *(replace(s, tokens=tuple(map(str.lower, s.tokens))) for s in bare[800:]),
        *(replace(s, tokens=tuple(map(str.upper, s.tokens))) for s in sentences[1600:1900]),
    ]


def english_text(data: Path) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """Return the sentences of the first rounds, those that join later, and degraded copies."""

    def words_of(file: str) -> Iterator[Sentence]:
        return (tree.sentence for tree in read_treebank(data / file).scorable(max_words=100))

    sources = {
        "formal": raw_sentences(data),
        "everyday": everyday_sentences(data),
        "science": words_of("en_craft/train.mrg"),
        "genres": (MASC.gold(tree).sentence for tree in MASC.trees(data)[0]),
    }
    early, late = [], list(words_of("en_masc/dev.mrg"))
    for kind, (first, every) in SENTENCES.items():
        sample = sample_sentences(sources[kind], every)
        early += sample[:first]
        late += sample[first:]
    early = sample_sentences(early, len(early))
    return early, late, degraded(early)
