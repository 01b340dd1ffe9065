"""The raw text that the shipped English scorer is made from. Of a treebank, it has only words."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from projects.data.english.raw_text import DESCRIPTION, RAW_ENGLISH, raw_sentences
from spacy_headsup.trees import Sentence, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

FIRST_SENTENCES, ALL_SENTENCES = 4000, 12_000
# Scientific prose, half of the first 2,000 in the first rounds.
SCIENCE_SENTENCES = 3000
TEXT = f"{DESCRIPTION}; the words of CRAFT train and MASC dev"
ENGLISH_FILES = *RAW_ENGLISH, "en_craft/train.mrg", "en_masc/dev.mrg"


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

    def words_of(file: str) -> list[Sentence]:
        trees = read_treebank(data / file).scorable(max_words=100)
        return sample_sentences((tree.sentence for tree in trees), SCIENCE_SENTENCES)

    sample = sample_sentences(raw_sentences(data), ALL_SENTENCES)
    science = words_of("en_craft/train.mrg")
    early = sample_sentences(sample[:FIRST_SENTENCES] + science[:2000:2], ALL_SENTENCES)
    late = sample[FIRST_SENTENCES:] + science[1:2000:2] + science[2000:]
    return early, late + words_of("en_masc/dev.mrg"), degraded(sample)
