"""Tiny models, a toy corpus, and every tree of a short sentence."""

import numpy as np
import torch

from spacy_headsup import grammars
from spacy_headsup.language_models import LanguageModel, preset
from spacy_headsup.language_models.derivations import closings_of
from spacy_headsup.training.generative.vocabulary import Vocabulary
from tests.grammar_support import known_grammar
from tests.support import all_trees

VOCABULARY = Vocabulary(["the", "dog", "dogs", "barks", "bark"])


def tiny_recipe(kind, **changes):
    sizes = {"size": 16, "inference_size": 8, "epochs": 1, "learning_rate": 0.03}
    sizes |= {"inference_rate": 0.03} if kind == "rnng" else {}
    return preset("cpu", kind).changed(**{**sizes, **changes})


def untrained(kind="rnng", **changes):
    """Return a model whose weights are large, so that its trees differ in probability."""
    torch.manual_seed(0)
    model = LanguageModel(tiny_recipe(kind, **changes).architecture, VOCABULARY)
    for weights in model.network.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    model.network.cpu()
    return model


def toy_trees(count, seed=0):
    return list(grammars.sample(known_grammar(), count, max_words=8, seed=seed))


def every_tree(words):
    """Return the spans of all binary trees, as [trees, words - 1, 2]."""
    trees = all_trees(0, words)
    return np.array(trees, np.int64).reshape(len(trees), words - 1, 2)


def every_joint(rnng, words):
    return rnng([(words, tree) for tree in closings_of(every_tree(len(words))).tolist()])
