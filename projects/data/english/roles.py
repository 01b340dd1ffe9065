"""The five roles, from a tree that has the Penn Treebank's function tags and traces.

They say who does what, so they follow Universal Dependencies where the two differ.
"""

import re

from nltk import Tree

from projects.data.english.branches import is_leaf, kind, kinds, phrases, text
from spacy_headsup.trees.parts_of_speech import BE

ROLES = "SBJ", "OBJ", "PRD", "TMP", "LOC"
_NO_BAR_TO_OBJECT = {"CLR", "TTL", "HLN", "NOM"}
_FINITE = {"VBD", "VBP", "VBZ", "MD"}
_INDEX = re.compile(r"-(\d+)")


def mark_roles(tree: Tree) -> None:
    """Leave on each phrase its category and its roles alone."""
    nodes = phrases(tree)
    for node in (phrase for phrase in nodes if kind(phrase) == "VP"):
        _mark_object(node)
    for node in nodes:
        _pass_over_there(node)
    _follow_traces(nodes)
    for node in nodes:
        node.set_label("-".join([kind(node), *(role for role in ROLES if role in _tags(node))]))


def _tags(node: Tree) -> set[str]:
    return set(re.findall(r"-([A-Z]+)", node.label()))


def _swap(node: Tree, old: str, new: str) -> None:
    node.set_label(f"{node.label().replace(f'-{old}', '')}-{new}")


def _mark_object(phrase: Tree) -> None:
    """Of two bare noun phrases, the first only receives. "Him" in "let him go" is an object."""
    verbs = [at for at, part in enumerate(phrase) if part.label().startswith("VB")]
    if not verbs:
        return
    bare: list[Tree] = []
    for child in phrase[verbs[0] + 1 :]:
        if bare and kind(child) in (",", ":"):
            break
        if kind(child) == "NP" and _tags(child) <= _NO_BAR_TO_OBJECT:
            bare.append(child)
        elif kind(child) == "S" and _tags(child) <= {"CLR"} and not _is_finite(child):
            bare += [part for part in child if kind(part) == "NP" and "SBJ" in _tags(part)]
    # The unspoken subject in "promise him to go" is nobody's object.
    bare = [
        part for part in bare if "SBJ" not in _tags(part) or _is_spoken(part) or _is_trace(part)
    ]
    if text(phrase[verbs[0]]) not in BE:
        for node in bare[-1:]:
            _swap(node, "SBJ", "OBJ")
    elif bare and not any("PRD" in _tags(part) for part in phrase if not is_leaf(part)):
        _swap(bare[0], "SBJ", "PRD")


def _is_finite(clause: Tree) -> bool:
    below = (child for child in clause if kind(child) in ("VP", "S"))
    return not _FINITE.isdisjoint(kinds(clause)) or any(map(_is_finite, below))


def _is_spoken(node: Tree) -> bool:
    return any(tag != "-NONE-" for _, tag in node.pos())


def _is_trace(node: Tree) -> bool:
    return not _is_spoken(node) and node.leaves()[0].startswith("*T*")


def _pass_over_there(clause: Tree) -> None:
    """In "there is a ferry", the ferry is the subject."""
    for there in (child for child in clause if not is_leaf(child) and kinds(child) == ["EX"]):
        there.set_label(kind(there))
        named = (node for node in clause.subtrees() if kind(node) == "NP" and "PRD" in _tags(node))
        if (subject := next(named, None)) is not None:
            _swap(subject, "PRD", "SBJ")


def _follow_traces(nodes: list[Tree]) -> None:
    """A phrase that has moved, as "who" does, has the roles of the place that it left."""
    moved = {
        n: phrase for phrase in nodes if _is_spoken(phrase) for n in _INDEX.findall(phrase.label())
    }
    for trace in filter(_is_trace, nodes):
        # CRAFT has the index on the label, and MASC on the leaf.
        for number in (_INDEX.findall(trace.leaves()[0]) or _INDEX.findall(trace.label()))[:1]:
            if number in moved:
                moved[number].set_label("-".join([moved[number].label(), *_tags(trace)]))
