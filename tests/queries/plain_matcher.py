"""A slow matcher, straight from the definitions, and random patterns that it can check.

A pattern is drawn as its text together with a function. For a node and the names so far, that
yields each way in which it matches.
"""

import re
from dataclasses import dataclass, field

from hypothesis import strategies as st

from spacy_headsup.trees import Node
from spacy_headsup.trees.heads.collins import head_child


@dataclass(eq=False)
class Plain:
    label: str
    start: int
    end: int
    parent: "Plain | None" = None
    children: list = field(default_factory=list)

    def add(self, label, start, end):
        self.children.append(Plain(label, start, end, self))
        return self.children[-1]

    def below(self):
        return [node for child in self.children for node in (child, *child.below())]

    def everything(self):
        return self.parent.everything() if self.parent else [self, *self.below()]

    def sisters(self):
        return [node for node in self.parent.children if node is not self] if self.parent else []

    def words(self):
        return [node for node in self.below() if not node.children]

    def head(self):
        labels = [child.label for child in self.children]
        return self.children[head_child(self.label, labels) :][:1]


def plain(tree):
    unclosed = [Plain("ROOT", 0, len(tree))]
    for event in tree.walk():
        if isinstance(event, Node):
            unclosed.append(unclosed[-1].add(event.label, *event.span))
        elif event is None:
            unclosed.pop()
        else:
            span = event, event + 1
            unclosed[-1].add(tree.tags[event], *span).add(tree.tokens[event], *span)
    return unclosed[0]


def chained(step, through=lambda _: True):
    def reached(a):
        return [c for b in step(a) for c in (b, *(reached(b) if through(b) else ()))]

    return reached


def inverse(step):
    return lambda a: [b for b in a.everything() if a in step(b)]


def where(holds):
    return lambda a: [b for b in a.everything() if holds(a, b)]


def widest_before(a):
    before = [b for b in a.everything() if b.end == a.start][:1]
    return [*before, *(own for b in before for own in chained(DOWN[","])(b))]


DOWN = {
    "": lambda a: a.children,
    ",": lambda a: a.children[:1],
    "-": lambda a: a.children[-1:],
    ":": lambda a: a.children * (len(a.children) == 1),
    "#": Plain.head,
}
RELATIONS = {
    **{f"<{sign}": step for sign, step in DOWN.items()},
    **{f">{sign}": inverse(step) for sign, step in DOWN.items()},
    **{f"<<{sign}": chained(step) for sign, step in DOWN.items()},
    **{f">>{sign}": inverse(chained(step)) for sign, step in DOWN.items()},
    "<2": lambda a: a.children[1:2],
    ">-2": inverse(lambda a: a.children[-2:-1]),
    "<<<": Plain.words,
    "<<<2": lambda a: a.words()[1:2],
    "<<<-1": lambda a: a.words()[-1:],
    "$": Plain.sisters,
    "$+": lambda a: [b for b in a.sisters() if b.start == a.end],
    "$,": lambda a: [b for b in a.sisters() if b.end == a.start],
    "$..": lambda a: [b for b in a.sisters() if b.start >= a.end],
    "$--": lambda a: [b for b in a.sisters() if b.end <= a.start],
    ".": where(lambda a, b: a.end == b.start),
    ",": where(lambda a, b: a.start == b.end),
    "..": where(lambda a, b: a.end <= b.start),
    ",,": where(lambda a, b: a.start >= b.end),
    "==": lambda a: [a],
    "<=": lambda a: [a, *a.children],
    ":": Plain.everything,
}
STEPS = {"<": RELATIONS["<"], ">": RELATIONS[">"], ".": RELATIONS["."], ",": widest_before}
for sign, step in STEPS.items():
    RELATIONS[f"{sign}+(NP|DT)"] = chained(step, lambda node: node.label in ("NP", "DT"))
    RELATIONS[f"{sign}+(!/P$/)"] = chained(step, lambda node: not node.label.endswith("P"))

LABELS = {
    **{name: name.__eq__ for name in ("NP", "VP", "DT", "NN", "a", "ROOT")},
    "__": lambda _: True,
    "NP|VP": ("NP", "VP").__contains__,
    "!NP": "NP".__ne__,
    "/^N/": lambda label: label.startswith("N"),
}


def both(first, second):
    return lambda node, names: (b for a in first(node, names) for b in second(node, a))


@st.composite
def descriptions(draw, defined):
    kind = draw(st.sampled_from(["label"] * 4 + ["naming"] * 2 + ["=", "~", "group"]))
    if kind in "=~" and defined:
        name = draw(st.sampled_from(sorted(defined)))
        key = (lambda node: node) if kind == "=" else (lambda node: node.label)
        return (
            kind + name,
            lambda n, names: [names] * (name in names and key(names[name]) == key(n)),
        )
    if kind == "group":

        def same_letter(node, names):
            found = re.match("([NV])", node.label)
            return (
                [names | {"%": found[1]}] if found and names.get("%", found[1]) == found[1] else []
            )

        return "/^([NV])/#1%x", same_letter
    text = draw(st.sampled_from([*LABELS, "__", "__", "!NP"]))
    if kind != "naming":
        return text, lambda node, names: [names] * LABELS[text](node.label)
    defined.add(name := draw(st.sampled_from("pq")))

    def naming(node, names):
        return [names | {name: node}] * (LABELS[text](node.label) and names.get(name, node) is node)

    return f"{text}={name}", naming


@st.composite
def relations(draw, defined, depth):
    kind = draw(st.sampled_from(["one"] * 4 + ["!", "?", "&", "|"] * (depth > 0)))
    if kind == "one":
        sign = draw(st.sampled_from(list(RELATIONS)))
        text, other = draw(patterns(defined, depth - 1))
        return f"{sign} ({text})", lambda a, names: (
            s for b in RELATIONS[sign](a) for s in other(b, names)
        )
    text, first = draw(relations(defined, depth - 1))
    if kind == "!":
        return f"![{text}]", lambda node, names: [] if list(first(node, names)) else [names]
    if kind == "?":
        return f"?[{text}]", lambda node, names: list(first(node, names)) or [names]
    more, second = draw(relations(defined, depth - 1))
    if kind == "&":
        return f"{text} {draw(st.sampled_from(['&', '']))} {more}", both(first, second)
    return f"[{text} | {more}]", lambda node, names: [*first(node, names), *second(node, names)]


@st.composite
def patterns(draw, defined=None, depth=3):
    is_top, defined = defined is None, set() if defined is None else defined
    text, node = draw(descriptions(defined))
    if depth < 1 or not (is_top or draw(st.booleans())):
        return text, node
    more, related = draw(relations(defined, depth))
    return f"{text} {more}", both(node, related)
