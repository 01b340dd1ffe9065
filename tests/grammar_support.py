"""A small known grammar, and small recipes to learn it with."""

import torch

from spacy_headsup.grammars import Grammar, preset
from spacy_headsup.grammars.settings import Architecture
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.trees import Sentence

S, NP, VP, PP, DET, NOUN, VERB, PREP, NAME = range(9)
RULES = {
    S: {(NP, VP): 0.7, (NAME, VP): 0.3},
    NP: {(DET, NOUN): 0.85, (NP, PP): 0.15},
    VP: {(VERB, NP): 0.6, (VERB, NAME): 0.3, (VP, PP): 0.1},
    PP: {(PREP, NP): 0.7, (PREP, NAME): 0.3},
}
WORDS = {
    DET: {"the": 0.7, "a": 0.3},
    NOUN: {"dog": 0.4, "cat": 0.3, "boat": 0.2, "hill": 0.1},
    VERB: {"saw": 0.5, "liked": 0.3, "found": 0.2},
    PREP: {"on": 0.6, "near": 0.4},
    NAME: {"ada": 0.5, "bo": 0.5},
}


def known_grammar():
    vocabulary = Vocabulary(word for words in WORDS.values() for word in words)
    grammar = Grammar(Architecture("scalar", len(RULES), len(WORDS)), vocabulary)
    network = grammar.network.requires_grad_(False)
    for table in network.parameters():
        table.fill_(-30)
    network.root[0, S] = 0
    for parent, rules in RULES.items():
        for (left, right), probability in rules.items():
            network.binary[0, parent, 9 * left + right] = torch.tensor(probability).log()
    for tag, words in WORDS.items():
        terminals = vocabulary.encode(words)
        network.emissions[0, tag - DET, terminals] = (
            torch.tensor([*words.values()]).log().to(network.emissions)
        )
    return grammar


def small_recipe(kind="neural", **changes):
    sizes = {"nonterminals": 8, "preterminals": 12, "embedding_size": 32, "encoder_size": 8}
    return preset("cpu", kind).changed(**{**sizes, "z_size": 4, "epochs": 1, **changes})


def untrained(kind="neural", **changes):
    torch.manual_seed(0)
    return Grammar(small_recipe(kind, **changes).architecture, known_grammar().vocabulary)


def sentence(text):
    return Sentence.from_tokens(text.split())


def sentences_of(trees):
    return [Sentence.from_tokens(tree.tokens) for tree in trees]
