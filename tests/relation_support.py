"""Trees with relations, written out, and a pipeline that gives them in place of its model's."""

from dataclasses import replace

import spacy

from spacy_headsup.parsing.parser import Analysis, Parser
from spacy_headsup.trees import Arcs, read_brackets


def related(brackets, arcs):
    """The arcs are written "2:nsubj 0:root", with heads counted from 1."""
    heads, relations = zip(*(arc.split(":", 1) for arc in arcs.split()), strict=True)
    found = Arcs(tuple(int(head) - 1 if int(head) else None for head in heads), relations)
    [(_, tree)] = read_brackets([brackets])
    return replace(tree, arcs=found)


DENIED = related(
    "(S (NP (DT The) (NN mayor)) (VP (VBD denied) (SBAR (IN that) (S (NP (PRP she)) (VP (VBD had) "
    "(VP (VBN turned) (PRT (RP down)) (NP (DT the) (NN offer)) (PP (IN on) (NP (NNP Monday)))))))) "
    "(. .))",
    "2:det 3:nsubj 0:root 7:mark 7:nsubj 7:aux 3:ccomp 7:compound:prt 10:det 7:obj 12:case 7:obl "
    "3:punct",
)
COSTS = related(
    "(S (NP (NP (NP (NNP Ann) (POS 's)) (NN map)) (PP (IN of) (NP (NNP Rome)))) "
    "(VP (VBZ costs) (NP ($ $) (CD 5))) (. .))",
    "3:nmod:poss 1:case 6:nsubj 5:case 3:nmod 0:root 6:obj 7:nummod 6:punct",
)
TEXT = "The mayor denied that she had turned down the offer on Monday. Ann's map of Rome costs $5."


def give_trees(monkeypatch, *trees):
    """Every parser gives these trees to their words, and its model's to any others."""
    known, analyse = {tree.tokens: tree for tree in trees or (DENIED, COSTS)}, Parser.analyse

    def given(parser, sentences, *arguments):
        found = zip(sentences, analyse(parser, sentences, *arguments), strict=True)
        return [
            Analysis(known[sentence.tokens], ())
            if parser.labels and sentence.tokens in known
            else analysis
            for sentence, analysis in found
        ]

    monkeypatch.setattr(Parser, "analyse", given)


def small(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True, **config})
    return nlp
