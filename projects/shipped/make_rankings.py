"""Make the head rankings that ship in the package."""

from dataclasses import replace
from pathlib import Path

import typer

from projects.shipped.raw_text import DESCRIPTION, raw_sentences
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.shipped import ship
from spacy_headsup.training.observations import observe
from spacy_headsup.training.ranking import rank_heads
from spacy_headsup.trees.sampling import sample_sentences

ENCODERS = [
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
]


def main(
    raw_text: Path,
    output: Path,
    encoder: list[str] = ENCODERS,
    sentences: int = 1000,
    seed: int = 0,
) -> None:
    sample = sample_sentences(raw_sentences(raw_text), sentences, seed)
    made_from = {
        "script": "projects/shipped/make_rankings.py",
        "text": DESCRIPTION,
        "language": "en",
        "sentences": len(sample),
        "seed": seed,
    }
    for name in encoder:
        model = Encoder.load(name)
        seen = observe(model, sample, rank=True, progress=name)
        ranking = replace(rank_heads(seen, model.identity), made_from=made_from)
        ship(ranking, output / f"{name.split('/')[-1]}.json")
        print(ranking)


if __name__ == "__main__":
    typer.run(main)
