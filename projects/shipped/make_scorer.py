"""Make the English span scorer that ships in the package. It sees raw text and nothing else."""

from pathlib import Path

import typer
from raw_text import DESCRIPTION, raw_sentences

from spacy_headsup.attention.encoder import Encoder
from spacy_headsup.attention.store import observe_all_heads
from spacy_headsup.refine.learned import Learned
from spacy_headsup.refine.scorer import default_layers
from spacy_headsup.refine.self_training import THOROUGH, SelfTraining
from spacy_headsup.trees.sampling import sample_sentences


def main(raw_text: Path, output: Path, store: Path, sentences: int = 4000, seed: int = 0) -> None:
    encoder = Encoder.load("FacebookAI/roberta-base")
    ranking, counts, _ = Learned().with_shipped(encoder.identity, "en", "cued")
    sample = sample_sentences(raw_sentences(raw_text), sentences)
    layers = default_layers(encoder.identity)
    seen = observe_all_heads(encoder, sample, layers=layers, store=store, progress="Encoding")
    training = SelfTraining.on(seen, counts, ranking.best(), encoder.identity, progress=True)
    scorer = training.run(THOROUGH, seed)
    scorer.made_from |= {
        "script": "projects/shipped/make_scorer.py",
        "text": DESCRIPTION,
        "seed": seed,
    }
    scorer.save(output)


if __name__ == "__main__":
    typer.run(main)
