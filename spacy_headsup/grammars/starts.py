"""A run's first grammar, and the choice among several seeds' by a brief trial of each."""

import sys

import torch

from ..encoders.devices import seeded
from ..training.generative.rules import NeuralRules
from ..training.loop import train
from ..training.plan import plan_epochs
from .agreement import agreement_measure
from .errors import GrammarError
from .grammar import Grammar
from .lexicalised import LexicalisedRules
from .material import Material
from .objective import Objective
from .vectors import start_from_vectors

# Before this, the seeds still change places. Chosen on MCTB's dev trees.
TRIAL_UPDATES, _MOST_TRIAL_SHARE = 1500, 0.4
_USUAL_RESTARTS, _COMPARED_SENTENCES = 4, 200
# So far apart that runs with nearby seeds share no start.
_SEED_STEP = 1000


def first_objective(material: Material, seed: int) -> Objective:
    """Return the loss of a new grammar, which is its `grammar`."""
    recipe, known = material.recipe.changed(seed=seed), material.vocabulary
    with seeded(seed):
        grammar = Grammar(recipe.architecture, known)
        if isinstance(network := grammar.network, NeuralRules | LexicalisedRules):
            # Word classes are a great help where nothing else guides the start, and none otherwise.
            if grammar.is_lexicalised or (material.is_unguided and recipe.architecture.quick_start):
                words = (lesson.example.words for lesson in material.lessons)
                start_from_vectors(network, map(known.encode, words))
            if recipe.sampled_words:
                network.emissions.sampled_share = recipe.sampled_words / len(known)
    if material.images is not None:
        grammar.matcher.centre_on(torch.from_numpy(material.images))
    return Objective(grammar, recipe, material.guiding_cues)


def seeds_to_try(material: Material) -> list[int]:
    recipe = material.recipe
    if (recipe.restarts or 1) > 1 and not material.is_text:
        raise GrammarError("Restarts choose among trees, and these are given. Leave restarts out.")
    # The papers' networks have learnt nothing by the end of a trial.
    pays = material.is_unguided and recipe.architecture.quick_start
    count = recipe.restarts or (_USUAL_RESTARTS if pays else 1)
    return [recipe.training.seed + _SEED_STEP * number for number in range(count)]


def after_trial(material: Material, seed: int, verbose: bool = False) -> Grammar:
    """Return the grammar that this seed's whole run has after its first updates."""
    objective = first_objective(material, seed)
    settings = objective.recipe.training
    steps = sum(map(len, plan_epochs(material.lengths, settings, material.fragments)))
    train(
        objective.grammar.network,
        material.lessons,
        material.lengths,
        objective,
        settings,
        held_back=material.fragments,
        progress=objective.progress,
        stop_at=min(TRIAL_UPDATES, round(_MOST_TRIAL_SHARE * steps)),
        description=f"Trial of seed {seed}",
        verbose=verbose,
    )
    return objective.grammar


def promise(grammar: Grammar, material: Material) -> float:
    """Return its F1 against the guide's trees, which foretells its last F1 against gold ones."""
    longest = material.recipe.max_words
    measure = agreement_measure(grammar, material.cues, material.held, longest, _COMPARED_SENTENCES)
    return measure() if measure else 0.0


def best_seed(material: Material, seeds: list[int], verbose: bool) -> int:
    found = {}
    for seed in seeds:
        found[seed] = promise(after_trial(material, seed, verbose), material)
        if verbose:
            print(f"Trial of seed {seed}: agreement {found[seed]:.1f}", file=sys.stderr)
    return max(found, key=found.__getitem__)
