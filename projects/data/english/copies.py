"""Copies of the trees, written as people write and cut as spaCy cuts. Treebanks have few such."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice, pairwise

import nltk
import spacy

from projects.data.english.branches import is_leaf, kind, kinds, leaf, phrases, text
from projects.data.english.penn_trees import JOINED, Source
from spacy_headsup.trees import GoldTree, Tree, is_word
from spacy_headsup.trees.parts_of_speech import BE

_LONGEST, _LONGEST_PART, _PASSES = 30, 8, 3
_SHORT_SUBJECTS = [[first, noun] for first in ("DT", "PRP$") for noun in ("NN", "NNS")]
_EMOJI = "😀😂😊😍😭😅🙂🙄😡😉❤☺✌☀✨🎉👍🙏🔥💯🤔👏"
_PREFIXES = "co", "co", "re", "pre", "de", "mis", "self", "double"
_SLURRED = {"going": ("gon", "na"), "got": ("got", "ta")}
_REPORTING = [
    "said",
    "said",
    "asked",
    "replied",
    "cried",
    "answered",
    "added",
    "muttered",
    "whispered",
    "exclaimed",
    "inquired",
]


@dataclass
class Copier:
    source: Source
    trees: Sequence[nltk.Tree]
    chance: random.Random

    def copies(self) -> list[GoldTree]:
        rewrites = {
            self.hasty: 500,
            self.slurred: 250,
            self.cut_by_spacy: 500,
            self.prefixed: 200,
            self.fronted_question: 700,
            self.short_question: 500,
            self.order: 3500,
            self.no_order: 1200,
            self.either: 200,
            self.inverted: 250,
            self.subjectless: 350,
            self.with_emoji: 250,
        }
        changes: dict[Callable[[GoldTree], GoldTree | None], int] = {
            with_whole_compounds: 700,
            GoldTree.without_punctuation: 200,
            lambda gold: recased(gold.without_punctuation(), str.lower): 400,
            lambda gold: recased(gold, str.upper): 60,
        }
        made: list[GoldTree] = []
        for rewrite, count in rewrites.items():
            # A rewrite that suits few trees meets each of them several times.
            trees = (tree for _ in range(_PASSES) for tree in self._shuffled())
            rewritten = filter(rewrite, (tree.copy(deep=True) for tree in trees))
            made += map(self.source.gold, islice(rewritten, count))
        for change, count in changes.items():
            changed = map(change, map(self.source.gold, self._shuffled()))
            made += islice(filter(None, changed), count)
        return [gold for gold in made if gold.sentence.words]

    def _shuffled(self) -> Iterable[nltk.Tree]:
        every = self.chance.sample(self.trees, len(self.trees))
        return (tree for tree in every if 2 < len(tree.leaves()) <= _LONGEST)

    # Each of these changes a tree in place, and tells whether it could.

    def hasty(self, tree: nltk.Tree) -> bool:
        """Write "Im" and "dont", and half of the time no capitals."""
        pairs = pairwise(tree.subtrees(is_leaf))
        clitics = [(a, b) for a, b in pairs if text(b) in ("n't", "'m", "'re", "'ve", "'ll", "'s")]
        clitics = [(a, b) for a, b in clitics if len(self._tokenizer(_run_on(a, b))) == 2]
        for before, clitic in clitics:
            before.set_label(kind(before) + JOINED)
            clitic[0] = clitic[0].replace("'", "")
        for node in tree.subtrees(is_leaf) if self.chance.random() < 0.5 else ():
            node[0] = node[0].lower()
        return bool(clitics)

    def slurred(self, tree: nltk.Tree) -> bool:
        """Write "cannot", "gonna", "gotta" and "wanna"."""
        before = tree.pos()
        for node in (phrase for phrase in phrases(tree) if len(phrase) > 1 and is_leaf(phrase[0])):
            verb, following = node[:2]
            is_infinitive = kinds(node)[1] == "S" and kinds(following) == ["VP"]
            is_infinitive = is_infinitive and kinds(following[0]) == ["TO", "VP"]
            if text(verb) in ("ca", "can") and text(following) in ("n't", "not"):
                node[:2] = leaf(f"MD{JOINED}", f"{verb[0][:2]}n"), leaf("RB", "not")
            elif is_infinitive and text(verb) in _SLURRED:
                verb[0], following[0][0][0] = _SLURRED[text(verb)]
                verb.set_label(kind(verb) + JOINED)
            elif is_infinitive and text(verb) == "want":
                verb[0], following[0] = "wanna", following[0][1]
        return tree.pos() != before

    def cut_by_spacy(self, tree: nltk.Tree) -> bool:
        before = tree.leaves()
        for node in phrases(tree):
            for at, child in reversed(list(enumerate(node))):
                if is_leaf(child) and child[0][0].isalnum() and kind(child) != "ADD":
                    node[at : at + 1] = _parts(child, [t.text for t in self._tokenizer(child[0])])
        return tree.leaves() != before

    def prefixed(self, tree: nltk.Tree) -> bool:
        """Write "co-founded" for "founded"."""
        with_objects = [
            phrase for phrase in phrases(tree) if kinds(phrase)[1:2] in (["NP"], ["PP"])
        ]
        verbs = [
            phrase
            for phrase in with_objects
            if kinds(phrase)[0][:2] == "VB" and len(phrase[0][0]) > 5
        ]
        for node in self.chance.sample(verbs, min(len(verbs), 1)):
            node[:1] = _parts(node[0], [self.chance.choice(_PREFIXES), "-", text(node[0])])
        return bool(verbs)

    def fronted_question(self, tree: nltk.Tree) -> bool:
        if kind(tree) not in ("SQ", "SBARQ") or not tree[0].label().startswith(("VB", "MD", "WH")):
            return False
        for _ in range(self.chance.choice([1, 1, 2])):
            _uncapitalise(tree)
            tree[:0] = self.chance.choice(self._openings).copy(deep=True), leaf(",", ",")
        if self.chance.random() < 0.3:
            _uncapitalise(tree)
        return True

    def short_question(self, tree: nltk.Tree) -> bool:
        """Write "Did the plan work?" with the tree's subject, and a verb that is also a noun."""
        subject = tree[0]
        if subject.label() != "NP-SBJ" or kinds(subject) not in _SHORT_SUBJECTS:
            return False
        _uncapitalise(subject)
        present = ("VBP", "Do") if kinds(subject)[-1] == "NNS" else ("VBZ", "Does")
        helper = self.chance.choice(
            [present, present, ("VBD", "Did"), ("MD", "Can"), ("MD", "Will")]
        )
        verb = nltk.Tree("VP", [leaf("VB", self.chance.choice(self._nouny_verbs))])
        tree[:] = leaf(*helper), subject, verb, leaf(".", "?")
        tree.set_label("SQ")
        return True

    def order(self, tree: nltk.Tree) -> bool:
        """Write "Check prices before noon", from a phrase with an object and what follows it."""
        for node in (phrase for phrase in phrases(tree) if kind(phrase) == "VP"):
            is_fit = kinds(node)[1:3] == ["NP", "PP"] and node[1].label() == "NP-OBJ"
            if is_fit and len(node[2].leaves()) < _LONGEST_PART:
                verb, things = self._two_readings("VB")
                order = nltk.Tree("VP", [verb, nltk.Tree("NP-OBJ", [things]), node[2]])
                tree[:] = order, leaf(".", ".")
                tree.set_label("S")
                return True
        return False

    def no_order(self, tree: nltk.Tree) -> bool:
        """Write "Ticket prices rose", which begins as an order does."""
        if kinds(tree) != ["NP", "VP", "."] or kinds(tree[1])[0] not in ("VBD", "VBP", "MD"):
            return False
        tree[0] = nltk.Tree("NP-SBJ", self._two_readings("NN"))
        is_plural = text(tree[1][0]) not in ("was", "am", "'m")
        return is_plural and tree[1][0][0].isalpha() and len(tree[1].leaves()) < _LONGEST_PART

    def either(self, tree: nltk.Tree) -> bool:
        """Write "Neither the cook nor the guests" for "The guests"."""
        subject = tree[0]
        if subject.label() != "NP-SBJ" or kinds(subject) not in _SHORT_SUBJECTS:
            return False
        first, second = self.chance.choice([("Neither", "nor"), ("Either", "or")])
        joined = [self.chance.choice(self._subjects).copy(deep=True), subject]
        for part in joined:
            part.set_label("NP")
            _uncapitalise(part)
        tree[0] = nltk.Tree("NP-SBJ", [leaf("CC", first), joined[0], leaf("CC", second), joined[1]])
        return kinds(tree)[1:2] == ["VP"]

    def inverted(self, tree: nltk.Tree) -> bool:
        """Write "said the captain" for "the captain said", and at times nothing before it."""
        for at, (subject, said) in enumerate(pairwise(tree)):
            is_reported = at > 1 and kind(said) == "VP" and text(said[0]) in _REPORTING
            if is_reported and subject.label() == "NP-SBJ" and "SBAR" not in kinds(said):
                if kinds(subject) == ["PRP"]:
                    subject = self.chance.choice(self._names).copy(deep=True)
                verb = nltk.Tree("VP", [leaf("VBD", self.chance.choice(_REPORTING))])
                tree[at : at + 2] = verb, subject, *said[1:]
                del tree[: at * (self.chance.random() < 0.3)]
                tree.set_label("SINV")
                return True
        return False

    def subjectless(self, tree: nltk.Tree) -> bool:
        """Write "Love it" and "Works well", as reviews do."""
        if kinds(tree)[:2] != ["NP", "VP"] or text(tree[0]) not in ("i", "it", "we", "they"):
            return False
        del tree[0]
        first = next(tree.subtrees(is_leaf))
        first[0] = first[0].capitalize()
        return first[0].isalpha() and text(first) not in BE

    def with_emoji(self, tree: nltk.Tree) -> bool:
        if kinds(tree)[-1] == "." and self.chance.random() < 0.5:
            tree.pop()
        commas = [at for at, label in enumerate(kinds(tree)) if label in (",", "CC")]
        place = self.chance.choice([0, *commas, *4 * [len(tree)]])
        emoji = self.chance.choices(_EMOJI, k=self.chance.choice([1, 1, 1, 2]))
        tree[place:place] = [leaf("NFP", face) for face in emoji]
        return kind(tree).startswith("S")

    def _two_readings(self, tag: str) -> list[nltk.Tree]:
        """Return a word that may be a verb or a noun, and a plural."""
        first = leaf(tag, self.chance.choice(self._nouny_verbs).capitalize())
        return [first, self.chance.choice(self._plurals).copy()]

    @cached_property
    def _tokenizer(self) -> Callable[[str], spacy.tokens.Doc]:
        return spacy.blank("en").tokenizer

    @cached_property
    def _tagged(self) -> Counter[tuple[str, str]]:
        return Counter(pair for tree in self.trees for pair in tree.pos() if pair[0].islower())

    @cached_property
    def _nouny_verbs(self) -> list[str]:
        """A noun such as "seal" is a verb too if the trees have "sealed"."""
        past = {word for word, tag in self._tagged if tag in ("VBD", "VBN")}
        verbs = (
            word
            for word, tag in self._tagged
            if tag == "NN" and (self._tagged[word, "VB"] or {f"{word}ed", f"{word}d"} & past)
        )
        return [verb for verb in verbs if verb.isalpha() and len(verb) > 2]

    @cached_property
    def _plurals(self) -> list[nltk.Tree]:
        return [leaf(tag, word) for word, tag in self._tagged.elements() if tag == "NNS"]

    @cached_property
    def _subjects(self) -> list[nltk.Tree]:
        subjects = (tree[0] for tree in self.trees if tree[0].label() == "NP-SBJ")
        return [subject for subject in subjects if kinds(subject) in _SHORT_SUBJECTS]

    @cached_property
    def _openings(self) -> list[nltk.Tree]:
        starts = [[name, ","] for name in ("PP", "ADVP", "SBAR")]
        firsts = (tree[0] for tree in self.trees if kind(tree) == "S" and kinds(tree)[:2] in starts)
        return [phrase for phrase in firsts if len(phrase.leaves()) < 9]

    @cached_property
    def _names(self) -> list[nltk.Tree]:
        subjects = (
            subject for tree in self.trees for subject in tree if subject.label() == "NP-SBJ"
        )
        return [subject for subject in subjects if kinds(subject) in (["NNP"], ["NNP", "NNP"])]


def _run_on(word: nltk.Tree, clitic: nltk.Tree) -> str:
    return word[0] + clitic[0].replace("'", "")


def _parts(word: nltk.Tree, parts: Sequence[str]) -> list[nltk.Tree]:
    tags = ["HYPH" if part == "-" else kind(word) for part in parts]
    joined = [leaf(tag + JOINED, part) for tag, part in zip(tags, parts, strict=True)]
    return [*joined[:-1], leaf(tags[-1], parts[-1])]


def _uncapitalise(tree: nltk.Tree) -> None:
    first = next(tree.subtrees(is_leaf))
    first[0] = first[0] if kind(first) == "NNP" else first[0].lower()


def with_whole_compounds(gold: GoldTree) -> GoldTree | None:
    """Make "well - known" one token, as many tokenisers do. None if nothing can be joined."""
    tree = gold.tree
    starts = [True] * len(tree)
    for at in range(1, len(tree) - 1):
        if (tree.tokens[at], tree.tags[at]) == ("-", "HYPH") and is_word(tree.tokens[at - 1]):
            starts[at] = starts[at + 1] = False
    edges = [at for at, is_start in enumerate([*starts, True]) if is_start]
    number = [count - 1 for count in accumulate([*starts, True])]
    tags = [tree.tags[end - 1] for end in edges[1:]]
    nodes = []
    for node in tree.nodes:
        first, last = number[node.start], number[node.end - 1]
        if first == last and edges[first + 1] - edges[first] > 1:
            if node.span != (edges[first], edges[first + 1]):
                continue
            is_in_noun = bool(nodes) and nodes[-1].label.startswith(("NP", "NML"))
            if node.label in ("ADJP", "NML", "QP") and is_in_noun:
                tags[first] = tags[first] if tags[first] in ("NNP", "CD") else "JJ"
                continue
        if node.start not in edges or node.end not in edges:
            return None
        nodes.append(node._replace(start=first, end=last + 1))
    if all(starts):
        return None
    spans = list(pairwise(edges))
    tokens = tuple("".join(tree.tokens[start:end]) for start, end in spans)
    spaces = tuple(gold.spaces[end - 1] for _, end in spans)
    is_scored = tuple(any(gold.is_scored[start:end]) for start, end in spans)
    return GoldTree(Tree(tokens, tuple(nodes), tuple(tags)), spaces, is_scored, gold.place)


def recased(gold: GoldTree, change: Callable[[str], str]) -> GoldTree:
    return replace(gold, tree=replace(gold.tree, tokens=tuple(map(change, gold.tree.tokens))))
