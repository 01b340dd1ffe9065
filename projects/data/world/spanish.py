"""Short Spanish sentences without a subject, made from the treebanks' verbs and their objects.

People often write so, and news and Wikipedia hardly do.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from projects.data.ud import arcs_of
from spacy_headsup.formats.conllu import gold_of_arcs
from spacy_headsup.trees import Arcs, GoldTree, Sentence, is_word
from spacy_headsup.trees.relations import ROOT, without_subtype

_LONGEST_PHRASE = 6
_DETERMINERS = {
    "lo": "el este ese aquel",
    "la": "la esta esa aquella",
    "los": "los estos esos aquellos",
    "las": "las estas esas aquellas",
}
# The pronoun that repeats an object, by the object's first word.
_CLITICS = {word: clitic for clitic, words in _DETERMINERS.items() for word in words.split()}
_NOT_FINITE = "r", "ndo", "ado", "ido", "cho", "sto", "rto"


class _Word(NamedTuple):
    text: str
    tag: str
    relation: str
    # These two tell the words of one new sentence apart.
    name: object
    head: object


class _Clause(NamedTuple):
    verb: _Word
    object: list[_Word]
    # What says where or when, if anything does.
    rest: list[_Word]


def without_subjects(trees: Iterable[GoldTree]) -> list[GoldTree]:
    """Write "La carta la firmó en mayo" and "Firmó la carta y cerró la puerta"."""
    clauses = [clause for number, tree in enumerate(trees) for clause in _clauses(number, tree)]
    made = []
    for (verb, things, rest), (second, others, _) in pairwise(clauses):
        if clitic := _CLITICS.get(things[0].text.lower()):
            pronoun = _Word(clitic, "PRON", "expl", "clitic", verb.name)
            made.append(_sentence([*things, pronoun, verb, *rest], verb))
        elif verb.name != second.name:
            joined = second._replace(relation="conj", head=verb.name)
            joining = _Word("y", "CCONJ", "cc", "and", second.name)
            made.append(_sentence([verb, *things, joining, joined, *others], verb))
    return made


def _clauses(number: int, gold: GoldTree) -> Iterator[_Clause]:
    tree, arcs = gold.tree, arcs_of(gold)
    below = [[at] for at in range(len(tree))]
    for at in reversed(arcs.top_down()):
        if (head := arcs.heads[at]) is not None:
            below[head] += below[at]

    def word(at: int) -> _Word:
        names = (number, at), (number, arcs.heads[at])
        return _Word(tree.tokens[at], tree.tags[at], arcs.relations[at], *names)

    def phrase(verb: int, relation: str) -> list[_Word]:
        """Return the first short phrase of a noun that follows the verb with this relation."""
        for noun in range(verb + 1, len(tree)):
            arc = arcs.heads[noun], without_subtype(arcs.relations[noun])
            if arc == (verb, relation) and tree.tags[noun] == "NOUN":
                places = sorted(below[noun])
                is_plain = all(is_word(tree.tokens[at]) for at in places) and places[0] > verb
                if is_plain and len(places) <= _LONGEST_PHRASE:
                    return list(map(word, places))
        return []

    for at, (token, tag) in enumerate(zip(tree.tokens, tree.tags, strict=True)):
        if tag == "VERB" and not token.endswith(_NOT_FINITE) and (things := phrase(at, "obj")):
            verb = _Word(token.lower(), tag, ROOT, (number, at), None)
            yield _Clause(verb, things, phrase(at, "obl"))


def _sentence(words: Sequence[_Word], root: _Word) -> GoldTree:
    words = [*words, _Word(".", "PUNCT", "punct", "stop", root.name)]
    texts, tags, relations, names, heads = zip(*words, strict=True)
    arcs = Arcs(tuple(head and names.index(head) for head in heads), relations)
    sentence = Sentence.from_tokens([texts[0].capitalize(), *texts[1:]])
    return gold_of_arcs(sentence, tags, arcs)
