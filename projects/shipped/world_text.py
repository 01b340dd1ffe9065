"""The raw text, in many languages, that the shipped XLM-R scorer is made from.

Of a treebank, only the tuning part's words are read.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from projects.paper.corpora import open_corpora
from projects.paper.ud import dependency_trees
from spacy_headsup.io.reading import read_lines
from spacy_headsup.pipeline.sentences import placed_sentences, tokenise
from spacy_headsup.runs.loading import blank_pipeline
from spacy_headsup.training.options import MAX_SAMPLED_SENTENCES
from spacy_headsup.trees import Sentence
from spacy_headsup.trees.sampling import sample_sentences

TREEBANK_SENTENCES = 1000
# For each language with text from Wikipedia: its folder, and how many sentences are trained on.
WIKIPEDIA = {
    "de": ("de", 700),
    "hi": ("hi", 1500),
    "ja": ("ja", 1500),
    "ko": ("ko", 1000),
    "tr": ("tr", 1000),
    "zh": ("zh_hans", 2000),
}
_FEWEST_WORDS, _MOST_WORDS = 5, 45
_SHARED_CHARACTERS = {"ja": 12, "ko": 15, "zh": 12}


def _stretches(sentence: Sentence, language: str) -> set[str]:
    text, size = "".join(sentence.words), _SHARED_CHARACTERS.get(language, 40)
    return {text[at : at + size] for at in range(max(len(text) - size, 0) + 1)}


def _wikipedia(data: Path, language: str, scored: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield the sentences that share no long stretch with a scored one."""
    taken = {stretch for sentence in scored for stretch in _stretches(sentence, language)}
    # MeCab would cut Korean words into morphemes.
    nlp = blank_pipeline("xx" if language == "ko" else language)
    for line in read_lines(data / "raw_other" / WIKIPEDIA[language][0] / "00.txt"):
        if language == "tr":  # This text comes as tokens.
            own = [Sentence.from_tokens(line.split())]
        else:
            own = [placed.sentence for placed in placed_sentences(tokenise(nlp, line))]
        yield from (s for s in own if taken.isdisjoint(_stretches(s, language)))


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
        if language in WIKIPEDIA:
            raw = sample_sentences(_wikipedia(data, language, reported), MAX_SAMPLED_SENTENCES)
            usable = [s for s in raw if _FEWEST_WORDS <= len(s.words) <= _MOST_WORDS]
            chosen, every = chosen + usable[: WIKIPEDIA[language][1]], every + raw
        found[language] = tuple(
            sample_sentences((s for s in own if s not in reported), MAX_SAMPLED_SENTENCES)
            for own in (chosen, every)
        )
    return found
