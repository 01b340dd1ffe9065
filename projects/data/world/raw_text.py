"""The raw text on which the multilingual labeller teaches the small model."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from projects.data.corpora import open_corpora
from projects.data.prepare.overlap import letters_of
from projects.data.ud import dependency_trees
from projects.data.world.tokens import bare_sentence, by_spacy, pipeline
from projects.data.world.treebanks import more_trees
from spacy_headsup.evaluation.aligned import written_text
from spacy_headsup.io.reading import read_lines
from spacy_headsup.pipeline.sentences import placed_sentences, tokenise
from spacy_headsup.training.distilling import can_teach
from spacy_headsup.trees import Sentence, read_treebank

_LONGEST, _UNPUNCTUATED, _CAPITALS_KEPT = 60, 0.05, 0.25
RAW_FILES = "raw_world/*.txt.gz", "raw_other/*/0*.txt", "raw_everyday/*.gz", "raw_wiki/*/0*.txt"
# Two sentences overlap if they share so many letters in a row.
_STRETCH, _STRETCHES = 40, {"ja": 12, "ko": 15, "zh": 12}


def _shuffled(data: Path, language: str, *patterns: str) -> list[str]:
    files = [file for pattern in patterns for file in sorted(data.glob(pattern))]
    lines = [line.strip() for file in files for line in read_lines(file)]
    random.Random(language).shuffle(lines)
    return lines


def raw_lines(data: Path, language: str) -> list[str]:
    """Return those of `raw_world`, shuffled. English has none."""
    return _shuffled(data, language, f"raw_world/{language}.txt.gz")


def raw_sentences(data: Path, language: str) -> Iterator[Sentence]:
    return (by_spacy(line, language) for line in raw_lines(data, language) if line)


def _paragraphs(data: Path, language: str) -> Iterator[str]:
    """`raw_world` comes first, as its text is the most varied."""
    yield from raw_lines(data, language)
    if language == "en":
        yield from _shuffled(data, language, *RAW_FILES[2:])
    for line in _shuffled(data, language, f"raw_other/{language}*/0*.txt"):
        # The Turkish has spaces around its punctuation.
        yield Sentence.from_tokens(line.split()).text if language == "tr" else line


def _stretches(text: str, language: str) -> Iterator[str]:
    letters, size = letters_of(text), _STRETCHES.get(language, _STRETCH)
    return (letters[at : at + size] for at in range(max(len(letters) - size, 0) + 1))


def _reported_texts(data: Path, language: str) -> Iterator[str]:
    """`raw_everyday` was made without the sentences of the bracketed English treebanks."""
    trees = dependency_trees(data / "ud", "test", language).get(language, [])
    trees += more_trees(data, "test", language).get(language, [])
    for corpus in open_corpora(data):
        if corpus.language == language != "en":
            trees += read_treebank(corpus.test_files).trees
    return map(written_text, trees)


def unreported(texts: Iterable[str], reported: Iterable[str], language: str) -> Iterator[Sentence]:
    """Yield the texts' distinct sentences, but for those that overlap a reported one."""
    taken = {stretch for text in reported for stretch in _stretches(text, language)}
    seen, nlp = set[str](), pipeline(language)
    for paragraph in filter(None, texts):
        for placed in placed_sentences(tokenise(nlp, paragraph)):
            text = placed.sentence.text
            if text not in seen and taken.isdisjoint(_stretches(text, language)):
                seen.add(text)
                yield placed.sentence


def text_to_teach(data: Path, language: str, tokens: int) -> list[Sentence]:
    """Return up to so many tokens. A few sentences lose their marks, and mostly their capitals."""
    chance, chosen = random.Random(0), []
    every = unreported(_paragraphs(data, language), _reported_texts(data, language), language)
    for sentence in filter(can_teach, every):
        if len(sentence) <= _LONGEST:
            is_bare, capitals = chance.random() < _UNPUNCTUATED, chance.random() < _CAPITALS_KEPT
            taught = bare_sentence(sentence, capitals=capitals) if is_bare else sentence
            if (tokens := tokens - len(taught)) < 0:
                break
            chosen.append(taught)
    return chosen
