"""Training a grammar, from raw sentences or from given tree shapes."""

import hashlib
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ..io.locks import claimed
from ..training.checkpoints import run_to_resume
from ..training.generative.model import Trained
from ..training.loop import fingerprint, train
from ..trees import Sentence, Tree
from .agreement import agreement_measure, warn_if_low
from .grammar import Grammar
from .material import Material
from .settings import Recipe
from .starts import best_seed, first_objective, seeds_to_try


class Induction(Trained[Grammar]):
    @property
    def grammar(self) -> Grammar:
        return self.model

    def __str__(self) -> str:
        if (agreement := self.record["guide_agreement"]) is None:
            return super().__str__()
        return f"{super().__str__()}, {agreement:.0f} F1 against the guide's trees"


def induce(
    corpus: Sequence[Sentence] | Sequence[Tree],
    recipe: Recipe,
    *,
    dev: Sequence[Sentence] | None = None,
    guide: Sequence[Tree] | None = None,
    direction: str | None = None,
    images: Float[np.ndarray, "sentences features"] | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    verbose: bool = False,
) -> Induction:
    """Train on sentences, summing over all trees, or on trees, summing over labels only.

    Of the epochs that have not left their guide, the one with the lowest perplexity on `dev` is
    kept. Without `dev`, a seeded 5% of the corpus is held out for that. `guide` has a tree for
    each sentence, for the start "parser".
    `direction` overrules the cues' test. A grounded PCFG needs a row of `images` a sentence.
    """
    material = Material.of(corpus, recipe, dev=dev, guide=guide, direction=direction, images=images)
    identity, cues = _digest(material), material.guiding_cues
    if verbose:
        print(material, file=sys.stderr)
    with claimed(checkpoint_dir):
        objective = first_objective(material, _seed(material, identity, checkpoint_dir, verbose))
        grammar, recipe = objective.grammar, objective.recipe
        measure = None
        if cues and material.is_text:
            measure = agreement_measure(grammar, cues, material.held, recipe.max_words)
        history = train(
            grammar.network,
            material.lessons,
            material.lengths,
            objective,
            recipe.training,
            dev_measure=lambda: grammar.perplexity(material.dev).value,
            agreement=measure,
            held_back=material.fragments,
            progress=objective.progress,
            checkpoint_dir=checkpoint_dir,
            checkpoint_seconds=checkpoint_seconds,
            identity=identity,
            description=f"{recipe.architecture.kind.capitalize()} PCFG",
            verbose=verbose,
        )
    warn_if_low(agreement := history.epochs[history.best_epoch].agreement)
    facts: dict[str, object] = {
        "from": "text" if material.is_text else "trees",
        "train_sentences": len(material.lessons),
        "dev_sentences": len(material.dev),
        "skipped_too_short": material.too_short,
        "skipped_too_long": material.too_long,
        "terminals": len(material.vocabulary),
        "seconds": sum(epoch.seconds for epoch in history.epochs),
        "start": recipe.start,
        "seeds_tried": seeds_to_try(material),
        "updates": objective.progress.steps,
        "direction": cues.counts.direction if cues else None,
        "guide_agreement": agreement,
    }
    return Induction.of(grammar, recipe, history, facts)


def _seed(material: Material, identity: str, folder: Path | None, verbose: bool) -> int:
    """A run in the folder has had its trials, and goes on with the seed that won them."""
    if len(seeds := seeds_to_try(material)) == 1:
        return seeds[0]
    settings, lengths = material.recipe.training, material.lengths
    runs = {fingerprint(replace(settings, seed=seed), lengths, identity): seed for seed in seeds}
    begun = run_to_resume(folder, runs)
    return runs[begun] if begun else best_seed(material, seeds, verbose)


def _digest(material: Material) -> str:
    cues = material.guiding_cues
    settings = asdict(material.recipe) | {"training": cues and cues.counts.direction}
    if settings["restarts"] in (None, 1):  # So a stored checkpoint without this field resumes.
        del settings["restarts"]
    words = material.vocabulary.terminals, [sentence.words for sentence in material.dev]
    digest = hashlib.sha256(json.dumps([settings, words]).encode())
    for lesson in material.lessons:
        spans = lesson.parsed and [node.span for node in lesson.parsed.nodes]
        digest.update(json.dumps([lesson.sentence.tokens, lesson.example.shape, spans]).encode())
        digest.update(b"" if lesson.image is None else lesson.image.numpy().tobytes())
    return digest.hexdigest()
