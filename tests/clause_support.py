"""Dependency trees written in the order of their words."""

import re

from spacy_headsup.queries.clauses import Passage, find_clauses
from spacy_headsup.trees import Arcs, Node, Tree, is_word
from spacy_headsup.trees.sentence import natural_spacing

TAGS = {"det": "DT", "case": "IN", "mark": "IN", "cc": "CC", "advmod": "RB", "amod": "JJ"}
TAGS |= {"compound:prt": "RP", "cc:preconj": "CC", "expl": "EX", "nmod:poss": "PRP$"}
PRONOUNS = dict.fromkeys(["i", "he", "she", "it", "we", "you", "they", "him", "me"], "PRP")
PRONOUNS |= {"who": "WP", "which": "WDT", "whose": "WP$", "when": "WRB", "where": "WRB"}


def written(text):
    """As in `(nsubj det=The dog) barked/VBD .`, where a bracket's head has no relation.

    A tag that is left out is guessed from the word or the relation, and is otherwise NN.
    """
    rows, groups = [], [["root", None, []]]

    def close():
        relation, head, dependents = groups.pop()
        rows[head][2] = relation
        for dependent in dependents:
            rows[dependent][3] = head
        return head

    for piece in re.findall(r"\(\S+|\)|[^\s()]+", text):
        if piece[0] == "(":
            groups.append([piece[1:], None, []])
        elif piece == ")":
            groups[-2][2].append(close())
        else:
            relation, _, rest = piece.rpartition("=")
            word, _, tag = rest.partition("/")
            if not is_word(word):
                relation, tag = "punct", ","
            if relation:
                groups[-1][2].append(len(rows))
            else:
                groups[-1][1] = len(rows)
            tag = tag or PRONOUNS.get(word.lower()) or TAGS.get(relation, "NN")
            rows.append([word, tag, relation, None])
    close()
    tokens, tags, relations, heads = zip(*rows, strict=True)
    return Tree(tokens, (Node(0, len(tokens), "S"),), tags, Arcs(heads, relations))


def passage(text, gap=""):
    tree = written(text)
    return Passage(tree, natural_spacing(tree.tokens), gap)


def clauses_of(text, language="en"):
    return next(find_clauses([passage(text)], language))


def shown(clause):
    """Return its text after + if it is asserted or else ?, and - if it is negated."""
    return f"{'+' if clause.is_asserted else '?'}{'-' * clause.is_negated} {clause.text}"
