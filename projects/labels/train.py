"""Make the labellers that ship in the package. They learn from open treebanks' tuning files."""

import random
from collections.abc import Sequence
from pathlib import Path

import typer

from projects.labels.penn_trees import ENGLISH, HELD_OUT, penn_trees, rewritten
from projects.labels.ud_phrases import ud_trees
from projects.steps import run_script
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import LABELLER_LAYERS, LabellerDesign
from spacy_headsup.models.shipped import ANY_LANGUAGE, ship
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import Example, encoded_examples, hold_out_runs
from spacy_headsup.training.labellers import labeller_settings, started, with_labels_of
from spacy_headsup.training.losses import labeller_loss
from spacy_headsup.training.spans import calibrate, train_spans
from spacy_headsup.trees import GoldTree

ENGLISH_EPOCHS, UD_EPOCHS, UD_SENTENCES = 6, 12, 1000

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Maker:
    def __init__(self, language: str, store: Path) -> None:
        take_any_gpu()
        self.encoder = Encoder.load(default_encoder(language), device=default_device())
        self.layers, self.store = self.encoder.identity.layers_like(*LABELLER_LAYERS), store
        self.examples: list[Example] = []
        self.held_out: list[Example] = []

    def encoded(self, trees: Sequence[GoldTree]) -> list[Example]:
        return encoded_examples(self.encoder, trees, self.layers, self.store, progress=True)

    def add(self, trees: Sequence[GoldTree], times: int = 1, every: int = 20) -> list[GoldTree]:
        """Hold some of the trees out, and return the others."""
        kept, held_out = hold_out_runs(self.encoded(trees), every)
        self.held_out += held_out
        self.examples += times * kept
        return [own.gold for own in kept]

    def train(self, epochs: int, text: str, follows_scorer: bool) -> Labeller:
        made_from = {"script": "projects/labels/train.py", "trees": text}
        design = LabellerDesign(
            self.encoder.identity,
            self.layers,
            [],
            follows_scorer=follows_scorer,
            made_from=made_from,
        )
        labeller = started(with_labels_of(design, self.examples), None, seed=0)
        settings = labeller_settings(len(self.examples), is_new=True, seed=0, epochs=epochs)
        train_spans(
            labeller,
            self.examples,
            labeller_loss,
            settings,
            held_out=self.held_out,
            checkpoints=self.store,
            progress="Labels",
        )
        return labeller


def english_maker(data: Path, store: Path) -> Maker:
    maker, chance = Maker("en", store), random.Random(0)
    for file, times in ENGLISH.items():
        kept = maker.add(penn_trees(data / file), times, HELD_OUT[file])
        maker.examples += maker.encoded(rewritten(kept, chance))
    return maker


def ud_maker(data: Path, store: Path, without: str = "") -> Maker:
    maker = Maker(ANY_LANGUAGE, store)
    for language, trees in ud_trees(data / "ud", "dev").items():
        if language not in without.split(","):
            maker.add(trees[:UD_SENTENCES])
    return maker


@app.command()
def english(data: Path, store: Path, output: Path) -> None:
    text = "MASC dev, CRAFT train, and GUM's trees, which are another parser's output"
    maker = english_maker(data, store)
    labeller = maker.train(ENGLISH_EPOCHS, text, False)
    # CRAFT is all of one kind and GUM's trees are a parser's, so those two make it too sure.
    calibrate(labeller, [own for own in maker.held_out if "en_masc" in own.gold.place])
    ship(labeller.stored(), output)


@app.command()
def other(data: Path, store: Path, output: Path, without: str = "") -> None:
    """--without leaves languages out, as in de,hi,tr, to measure what an unseen one gets."""
    text = f"Phrases made from Universal Dependencies' tuning files. Left out: {without or 'none'}"
    ship(ud_maker(data, store, without).train(UD_EPOCHS, text, True).stored(), output)


if __name__ == "__main__":
    run_script(app)
