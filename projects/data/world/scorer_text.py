"""The raw text, in many languages, that the shipped XLM-R scorer is made from.

Of a treebank, only the tuning part's words are read.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from projects.data.corpora import open_corpora
from projects.data.ud import dependency_trees
from projects.data.world.raw_text import raw_sentences
from spacy_headsup.training.options import MAX_SAMPLED_SENTENCES
from spacy_headsup.trees import Sentence
from spacy_headsup.trees.sampling import sample_sentences

TREEBANK_SENTENCES = 1000
# How many sentences of raw_world are trained on, in the languages that the others help least.
RAW_SENTENCES = {"de": 700, "ga": 500, "hi": 1500, "ja": 1500, "ko": 1000, "tr": 1000, "zh": 2000}
_FEWEST_WORDS, _MOST_WORDS = 5, 45
_SHARED_CHARACTERS = {"ja": 12, "ko": 15, "zh": 12}


def _stretches(sentence: Sentence, language: str) -> set[str]:
    text, size = "".join(sentence.words), _SHARED_CHARACTERS.get(language, 40)
    return {text[at : at + size] for at in range(max(len(text) - size, 0) + 1)}


def _raw(data: Path, language: str, scored: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield the sentences that share no long stretch with a scored one."""
    taken = {stretch for sentence in scored for stretch in _stretches(sentence, language)}
    return (s for s in raw_sentences(data, language) if taken.isdisjoint(_stretches(s, language)))


def _treebank_words(data: Path, part: str) -> dict[str, list[list[Sentence]]]:
    found = {
        language: [[tree.sentence for tree in trees]]
        for language, trees in dependency_trees(data / "ud", part).items()
    }
    for corpus in open_corpora(data):
        if corpus.language != "en":
            trees = corpus.tuning() if part == "dev" else corpus.test()
            found.setdefault(corpus.language, []).append([tree.sentence for tree in trees])
    return found


def world_text(data: Path) -> dict[str, tuple[Sequence[Sentence], Sequence[Sentence]]]:
    """Return for each language the sentences to train on, and all that there are, for counting."""
    found, scored = {}, _treebank_words(data, "test")
    for language, files in _treebank_words(data, "dev").items():
        reported = {sentence for file in scored[language] for sentence in file}
        chosen = [s for file in files for s in file[:TREEBANK_SENTENCES]]
        every = [s for file in files for s in file]
        if language in RAW_SENTENCES:
            raw = sample_sentences(_raw(data, language, reported), MAX_SAMPLED_SENTENCES)
            usable = [s for s in raw if _FEWEST_WORDS <= len(s.words) <= _MOST_WORDS]
            chosen, every = chosen + usable[: RAW_SENTENCES[language]], every + raw
        found[language] = tuple(
            sample_sentences((s for s in part if s not in reported), MAX_SAMPLED_SENTENCES)
            for part in (chosen, every)
        )
    return found
