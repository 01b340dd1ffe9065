"""Make the multilingual labeller that ships in the package, from the tuning files of `ud`."""

from pathlib import Path

from projects.labels.ud_phrases import ud_trees
from projects.steps import run_script
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import LABELLER_LAYERS, LabellerDesign
from spacy_headsup.models.shipped import ANY_LANGUAGE, ship
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import encoded_examples, hold_out_runs
from spacy_headsup.training.labellers import labeller_settings, started, with_labels_of
from spacy_headsup.training.losses import labeller_loss
from spacy_headsup.training.spans import train_spans

EPOCHS, SENTENCES = 12, 1000


def main(data: Path, store: Path, output: Path, without: str = "") -> None:
    """--without leaves languages out, as in de,hi,tr, to measure what an unseen one gets."""
    take_any_gpu()
    encoder = Encoder.load(default_encoder(ANY_LANGUAGE), device=default_device())
    layers, examples, held_out = encoder.identity.layers_like(*LABELLER_LAYERS), [], []
    for language, trees in ud_trees(data / "ud", "dev").items():
        if language not in without.split(","):
            own = encoded_examples(encoder, trees[:SENTENCES], layers, store, progress=True)
            kept, others = hold_out_runs(own)
            examples += kept
            held_out += others
    text = f"Phrases made from Universal Dependencies' tuning files. Left out: {without or 'none'}"
    made_from = {"script": "projects/labels/multilingual.py", "trees": text}
    design = LabellerDesign(encoder.identity, layers, [], follows_scorer=True, made_from=made_from)
    labeller = started(with_labels_of(design, examples), None, seed=0)
    settings = labeller_settings(len(examples), is_new=True, seed=0, epochs=EPOCHS)
    options = {"held_out": held_out, "checkpoints": store, "progress": "Labels"}
    train_spans(labeller, examples, labeller_loss, settings, **options)
    ship(labeller.stored(), output)


if __name__ == "__main__":
    run_script(main)
