"""From a pattern's text to its conditions."""

import math
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from ...errors import PatternError
from ...trees.relations import UNIVERSAL_RELATIONS, without_subtype
from .relations import CHAINS, NUMBERED, RELATIONS, numbered
from .syntax import (
    AllOf,
    AnyOf,
    Condition,
    DependsAs,
    IsRoot,
    IsWord,
    Name,
    Named,
    Not,
    Related,
    SameLabel,
)

T = TypeVar("T")

MAX_PATTERN_CHARS, MAX_PATTERN_DEPTH, MAX_REPEATS = 2000, 40, 10_000

_SIGNS = sorted([*RELATIONS, "<<<", "<...", "<=", "$"], key=len, reverse=True)
_RELATION = re.compile(rf"[<>.,]\+(?=\s*\()|{NUMBERED.pattern}|{'|'.join(map(re.escape, _SIGNS))}")
_RELATION_AHEAD = re.compile(rf"[\s!?(\[]*(?:{_RELATION.pattern})")
_PLAIN = re.compile(r"""[^\s()\[\]{}/|@!#%&=?<>~.,$:;"]+""")
_NAME = re.compile(
    rf"""(i@)?(?:"((?:\\.|[^"\\])*)"|/((?:\\.|[^/\\])*)/|({_PLAIN.pattern}))""", re.S
)
_OTHER_NAME = re.compile(rf"\|\s*@?(?={_NAME.pattern})", re.S)
_GROUP, _VARIABLE = re.compile(r"#(\d{1,3})(%\w+)"), re.compile(r"\w+")
_DEPENDENCY = re.compile(r'"([^"]+)"|\w+(?::\w+)*')
_NAMING, _SPACE = re.compile(r"=(?!=)"), re.compile(r"\s*")
_CLOSERS = {"(": ")", "[": "]"}
_QUOTING = 'A name with any of . , : ; $ % # goes in double quotes, as in "PRP$".'


def pattern_error(text: str, place: int, problem: str) -> PatternError:
    line = re.sub(r"\s", " ", text)
    return PatternError(f"The pattern cannot be read: {problem}\n  {line}\n  {' ' * place}^")


def read_pattern(text: str) -> Condition:
    if len(text) > MAX_PATTERN_CHARS:
        raise PatternError(f"A pattern may have at most {MAX_PATTERN_CHARS:,} characters.")
    reader = _Reader(text)
    condition = reader.patterns()
    reader.check_end("")
    return condition


class _Reader:
    """Recursive descent. `at` never rests on white space."""

    def __init__(self, text: str) -> None:
        self.text, self.at, self.depth, self.names = text, 0, 0, set[str]()
        self._take(_SPACE)
        # Where the last relation stands, which is to blame if no node follows.
        self._last_relation: int | None = None

    def _take(self, wanted: str | re.Pattern[str]) -> re.Match[str] | None:
        regex = re.compile(re.escape(wanted)) if isinstance(wanted, str) else wanted
        if found := regex.match(self.text, self.at):
            self.at = len(self.text) - len(self.text[found.end() :].lstrip())
        return found

    def _error(self, problem: str, place: int | None = None) -> PatternError:
        return pattern_error(self.text, self.at if place is None else place, problem)

    def _is_at_relation(self, skipping: int = 0) -> bool:
        return _RELATION_AHEAD.match(self.text, self.at + skipping) is not None

    def check_end(self, closer: str, opened: int = 0) -> None:
        following = self.text[self.at : self.at + 1]
        if following == closer:
            self._take(closer)
        elif not following:
            raise self._error(f"this bracket is never closed. Add {closer}.", opened)
        elif following in ")]}":
            raise self._error("this bracket was never opened.")
        elif following in "!?&|":
            raise self._error("a relation such as < or $+ is missing after this.")
        else:
            raise self._error(
                f"a relation such as < or $+ must stand between two nodes. {_QUOTING}"
            )

    def _deeper(self, read: Callable[[], T], closer: str | None = None) -> T:
        """Read what follows the character at hand, up to its closing bracket if it has one."""
        opened, self.depth = self.at, self.depth + 1
        if self.depth > MAX_PATTERN_DEPTH:
            raise self._error(f"it may be nested at most {MAX_PATTERN_DEPTH} deep.")
        self._take(self.text[self.at])
        found = read()
        if closer:
            self.check_end(closer, opened)
        self.depth -= 1
        return found

    def _opens(self, signs: str) -> str:
        character = self.text[self.at : self.at + 1]
        return character if character and character in signs else ""

    def patterns(self) -> Condition:
        each = [self._pattern()]
        while bar := self._take("||") or self._take("|"):
            self._last_relation = bar.start()
            each.append(self._pattern())
        return AnyOf(*each) if each[1:] else each[0]

    def _pattern(self) -> Condition:
        node = self._node()
        return AllOf(node, self._relations()) if self._has_relation() else node

    def _has_relation(self) -> bool:
        return self._is_at_relation() or bool(self._opens("&") and self._is_at_relation(1))

    def _relations(self) -> Condition:
        """& binds more tightly than |, and may be left out."""
        each: list[Condition] = []
        while not each or (self._opens("|") and self._is_at_relation(1) and self._take("|")):
            together = []
            while self._has_relation():
                self._take("&")
                together.append(self._relation())
            each.append(AllOf(*together))
        return AnyOf(*each)

    def _relation(self) -> Condition:
        if self._opens("!"):
            return Not(self._deeper(self._relation))
        if self._opens("?"):
            optional = self._deeper(self._relation)
            return AnyOf(optional, Not(optional))
        if bracket := self._opens("(["):
            return self._deeper(self._relations, _CLOSERS[bracket])
        self._last_relation, found = self.at, self._take(_RELATION)
        assert found
        return self._related(found)

    def _related(self, found: re.Match[str]) -> Condition:
        sign = found[0]
        if sign == "<...":
            return self._children()
        if sign.endswith("+") and sign[0] != "$":
            through = self._deeper(self.patterns, ")")
            if through.variables:
                raise self._error("the nodes along a chain can have no names.", found.start())
            self._last_relation = found.start()
            return Related(CHAINS[sign[0]], self._node(), through)
        if found[2] and not 0 < abs(int(found[2])) < 10**6:
            raise self._error("children and words are counted from 1, or from -1.", found.start())
        other = self._node()
        if found[2]:
            return Related(numbered(found[1], int(found[2])), other)
        if sign == "<<<":
            return Related(RELATIONS["<<"], AllOf(IsWord(), other))
        signs = {"<=": ["==", "<"], "$": ["$++", "$--"]}.get(sign, [sign])
        return AnyOf(*(Related(RELATIONS[simple], other) for simple in signs))

    def _children(self) -> Condition:
        def listed() -> list[Condition]:
            each = [self.patterns()]
            while self._take(";"):
                each.append(self.patterns())
            return each

        if not self._opens("{"):
            raise self._error("<... needs its children in braces, as in { DT ; NN }.")
        each = self._deeper(listed, "}")
        places = (Related(numbered("<", at), child) for at, child in enumerate(each, 1))
        return AllOf(*places, Not(Related(numbered("<", len(each) + 1), AllOf())))

    def _node(self) -> Condition:
        if bracket := self._opens("(["):
            return self._with_name(self._deeper(self.patterns, _CLOSERS[bracket]))
        return self._with_name(self._description())

    def _with_name(self, node: Condition) -> Condition:
        if not self._take(_NAMING):
            return node
        self.names.add(name := self._variable())
        return AllOf(node, Named(name))

    def _variable(self, is_known: bool = False) -> str:
        if not (found := self._take(_VARIABLE)):
            raise self._error("a name is missing here, as in NP=subject.")
        if is_known and found[0] not in self.names:
            problem = (
                f"{found[0]} is not defined. Give a node that name first, as in NP={found[0]}."
            )
            raise self._error(problem, self.text.rfind(found[0], 0, found.end()) - 1)
        return found[0]

    def _description(self) -> Condition:
        if self._opens("!"):
            is_group = self.text[self.at + 1 :].lstrip()[:1] in ("(", "[")
            return Not(self._deeper(self._node if is_group else self._description))
        node = AllOf() if self._opens("{") else self._names()
        if not self._opens("{"):
            return node
        # Of the nodes that fit and share a head word, only the widest counts.
        widest = Not(Related(RELATIONS[">>#"], node))
        return AllOf(node, DependsAs(frozenset(self._dependencies())), widest)

    def _dependencies(self) -> Iterator[str]:
        sign = "{"
        while self._take(sign):
            if not (found := self._take(_DEPENDENCY)):
                raise self._error("a dependency relation is missing here, as in NP{nsubj}.")
            if not found[1] and without_subtype(found[0].lower()) not in UNIVERSAL_RELATIONS:
                problem = f"{found[0]} is no relation of Universal Dependencies, which has "
                problem += f"{', '.join(sorted(UNIVERSAL_RELATIONS))}. Put your own in quotes."
                raise self._error(problem, found.start())
            yield found[1] or found[0].lower()
            sign = "|"
        if not self._take("}"):
            raise self._error("} is missing here. Join relations with |, as in NP{obj|iobj}.")

    def _names(self) -> Condition:
        is_bare = bool(self._take("@"))
        if self._take("~"):
            return SameLabel(self._variable(is_known=True), is_bare)
        if self._take(_NAMING):
            return Named(self._variable(is_known=True), only_refers=True)
        each = [self._name(is_bare)]
        while found := self._take(_OTHER_NAME):
            each.append(self._name(is_bare or "@" in found[0]))
        return AnyOf(*each) if each[1:] else each[0]

    def _name(self, is_bare: bool) -> Condition:
        if not (found := self._take(_NAME)):
            raise self._no_node()
        ignores_case, (quoted, regex, plain) = bool(found[1]), found.group(2, 3, 4)
        if plain in ("__", "_ROOT_"):
            return AllOf() if plain == "__" else IsRoot()
        if regex is None:
            return Name(plain or re.sub(r"\\(.)", r"\1", quoted), None, is_bare, ignores_case)
        compiled, groups = self._compiled(regex, ignores_case, found.start(3) - 1), []
        while group := self._take(_GROUP):
            if int(group[1]) > compiled.groups:
                raise self._error(f"the expression has no group {group[1]}.", group.start())
            groups.append((int(group[1]), group[2]))
        return Name(f"/{regex}/", compiled, is_bare, ignores_case, tuple(groups))

    def _compiled(self, text: str, ignores_case: bool, place: int) -> re.Pattern[str]:
        import regex  # Unlike re, it has Java's \p{L} and a time limit.

        # It writes a counted repeat out in full.
        counts = (int(count[:9]) for count in re.findall(r"(?<!\\[pPxN])\{\s*(\d+)", text))
        if math.prod(count or 1 for count in counts) > MAX_REPEATS:
            raise self._error(
                f"its counted repeats may multiply to {MAX_REPEATS:,} at most.", place
            )
        try:
            return regex.compile(text, regex.IGNORECASE * ignores_case)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            cause = getattr(error, "msg", "it is too intricate")
            raise self._error(f"this regular expression is wrong ({cause}).", place) from None

    def _no_node(self) -> PatternError:
        if sign := self._opens('/"'):
            return self._error(f"this {sign} is never closed.")
        if self._last_relation is None:
            return self._error("it needs a node here, such as NP.")
        return self._error(f"a node is missing after this. {_QUOTING}", self._last_relation)
