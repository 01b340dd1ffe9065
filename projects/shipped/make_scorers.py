"""Make the span scorers that ship in the package. They see raw English text and nothing else.

Beside them go the scorers that projects/paper/ablation.py compares: earlier stages, other seeds,
and the recipe with a part left out.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from raw_text import DESCRIPTION, raw_sentences

from spacy_headsup.encoders.cache import observe_all_heads
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.observations import Observation
from spacy_headsup.parsing.cued.method import Cued
from spacy_headsup.parsing.learned import ANY_LANGUAGE, Learned
from spacy_headsup.parsing.method import Setup
from spacy_headsup.parsing.options import EFFORTS
from spacy_headsup.parsing.refined.scorer import Features, SpanScorer, default_layers
from spacy_headsup.parsing.refined.self_training import SelfTraining
from spacy_headsup.pipeline.settings import default_encoder
from spacy_headsup.trees import Sentence, Span, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

FIRST_SENTENCES, ALL_SENTENCES, SEEDS = 4000, 12_000, 3
# Scientific prose, half in the first rounds and half later. Only the treebank's tokens are read.
SCIENCE_SENTENCES = 2000
THOROUGH = EFFORTS["thorough"]
TEXT = f"{DESCRIPTION}; the words of CRAFT train"

Trees = dict[tuple[str, ...], Sequence[Span]]


def degraded(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return copies as transcripts and headlines have them: unpunctuated, or in one case."""
    bare = [Sentence.from_tokens(sentence.words) for sentence in sentences[:1600]]
    return [
        *bare[:800],
        *(replace(s, tokens=tuple(map(str.lower, s.tokens))) for s in bare[800:]),
        *(replace(s, tokens=tuple(map(str.upper, s.tokens))) for s in sentences[1600:1900]),
    ]


def one_way(seen: Observation) -> Observation:
    """Hide the mutual links, so that the cues have only the heads' trees."""
    return replace(seen, links=np.tril(seen.links))


def key(seen: Observation) -> tuple[str, ...]:
    return tuple(word.lower() for word in seen.sentence.words)


class Student:
    """An encoder, and the scorers that are trained on it."""

    def __init__(self, language: str, store: Path) -> None:
        self.encoder, self.store = Encoder.load(default_encoder(language)), store
        self.identity = self.encoder.identity

    def observe(self, sentences: Sequence[Sentence]) -> list[Observation]:
        layers = default_layers(self.identity)
        seen = observe_all_heads(
            self.encoder, sentences, layers=layers, store=self.store, progress="Encoding"
        )
        return [observation for observation in seen if len(observation.sentence.words) > 1]

    def self_training(self, seen: Sequence[Observation], attention: bool = True) -> SelfTraining:
        cued = Cued(Setup("en", "dynamic", Learned(), lambda: self.encoder))
        heads = cued.heads.ranking.best() if attention else ()
        return SelfTraining.on(seen, cued.control.counts, heads, self.identity, progress=True)

    def distil(self, seen: Sequence[Observation], trees: Trees, seed: int) -> SpanScorer:
        known = [observation for observation in seen if key(observation) in trees]
        training = SelfTraining(list(map(Features.of, known)), (), self.identity, progress=True)
        scorer = training.distil([trees[key(observation)] for observation in known], seed, "Last")
        script = "projects/shipped/make_scorers.py"
        scorer.made_from |= {"script": script, "text": TEXT, "seed": seed}
        return scorer


def main(raw_text: Path, store: Path, package_data: Path, stages: Path) -> None:
    sample = sample_sentences(raw_sentences(raw_text), ALL_SENTENCES)
    articles = read_treebank(raw_text.with_name("en_craft") / "train.mrg").scorable(max_words=100)
    science = sample_sentences((tree.sentence for tree in articles), SCIENCE_SENTENCES)
    early = sample_sentences(sample[:FIRST_SENTENCES] + science[::2], ALL_SENTENCES)
    late = sample[FIRST_SENTENCES:] + science[1::2]
    english = Student("en", store)
    first = english.observe(early)
    for number, (teacher, _) in enumerate(english.self_training(first).rounds(THOROUGH, 0), 1):
        teacher.save(stages / f"round-{number}.safetensors")

    every = first + english.observe(late)
    rounds = english.self_training(every).rounds(THOROUGH[-1:], seed=1, teacher=teacher)
    [(scorer, spans)] = deque(rounds, maxlen=1)
    scorer.save(stages / "more-text.safetensors")
    trees = dict(zip(map(key, every), spans, strict=True))

    every += english.observe(degraded(sample))
    for seed in range(SEEDS):
        scorer = english.distil(every, trees, seed)
        scorer.save(stages / f"seed-{seed}.safetensors")
        if seed == 0:
            scorer.save(package_data / "en" / "roberta-base.safetensors")
            other = Student(ANY_LANGUAGE, store)
            scorer = other.distil(other.observe(early + late), trees, seed)
            scorer.save(package_data / ANY_LANGUAGE / "xlm-roberta-base.safetensors")

    without_grammars = english.self_training(first).run([0] * len(THOROUGH), seed=0)
    without_grammars.save(stages / "no-grammars.safetensors")
    without_leaks = english.self_training(list(map(one_way, first))).run(THOROUGH, seed=0)
    without_leaks.save(stages / "no-leaks.safetensors")
    without_attention = english.self_training(first, attention=False).run(THOROUGH, seed=0)
    without_attention.save(stages / "no-attention.safetensors")


if __name__ == "__main__":
    typer.run(main)
