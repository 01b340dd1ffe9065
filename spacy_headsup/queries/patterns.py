"""tgrep patterns, which nltk's engine matches."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count, pairwise
from typing import Any, NamedTuple

from ..errors import HeadsupError, PatternError
from ..trees.tree import PHRASE_LABEL, WORD_TAG, Node, Tree

MAX_PATTERN_CHARS = 2000

_OPERATOR = re.compile(r"[$%,.<>]")
_QUOTING = 'A name with any of . , : ; $ % * goes in double quotes, as in "PRP$".'
_NO_RELATION = "a relation such as < or $. must stand between two nodes."
# By the character at which the pattern stops making sense.
_PROBLEMS = {
    "": "it needs a node, such as NP.",
    **dict.fromkeys(")]", "this bracket was never opened."),
    **dict.fromkeys("<>([!|&", "a node or a closing bracket is missing after this."),
    **dict.fromkeys("$%.,:;", f"a node is missing after this. {_QUOTING}"),
}
_PLACEHOLDERS = {PHRASE_LABEL, WORD_TAG, "I"}
_FUNCTION_TAG = re.compile(r"[A-Z]-(?![LR][RSC]B-)[A-Z\d]|-(SBJ|PRD|TMP|LOC|NONE)")


class Hit(NamedTuple):
    # A word has its tag for a label.
    node: Node
    # Its place among the tree's nodes. None for a tag or a word.
    number: int | None


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > MAX_PATTERN_CHARS:
            raise PatternError(f"A pattern may have at most {MAX_PATTERN_CHARS:,} characters.")
        # nltk calls pyparsing by its old names.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            tokens = self._tokens()
            self._check_names(tokens)
            self._matches = self._compiled(tokens)
        pairs = zip(["", *(token for _, token in tokens)], tokens, strict=False)
        self._names = [
            re.sub(r"\\[A-Za-z]", "", token)
            for before, (_, token) in pairs
            if before not in ("=", "@") and not token.startswith(("=", "@", "N("))
        ]

    @property
    def names_labels(self) -> bool:
        """Labels and tags are in capitals, as in NP and /^VB/."""
        names = (name.removeprefix("i@").strip('"/^$') for name in self._names)
        return any(name.isupper() and name not in _PLACEHOLDERS for name in names)

    @property
    def names_function_tags(self) -> bool:
        """Tell whether it names what cleaning takes from a treebank, as NP-SBJ and -NONE- do."""
        return any(
            _FUNCTION_TAG.search(name) or (name[0] == "*" and len(name) > 1)
            for name in (own.strip('"') for own in self._names if own.strip('"'))
        )

    def find(self, tree: Tree) -> Iterator[Hit]:
        """Yield the phrases, tags and words that match, in preorder."""
        try:
            yield from (hit for own, hit in _nltk_nodes(tree) if self._matches(own))
        except HeadsupError:
            raise
        except (RecursionError, ValueError, TimeoutError) as error:
            start = " ".join(tree.tokens[:5])[:80]
            raise HeadsupError(f"nltk cannot search the tree of {start!r}...: {error}") from error
        except _tgrep().TgrepException as error:
            raise self._error(0, f"{error}. Bind a name before it is used.") from None

    def _error(self, place: int, problem: str) -> PatternError:
        line = re.sub(r"\s", " ", self.text)
        return PatternError(f"The pattern cannot be read: {problem}\n  {line}\n  {' ' * place}^")

    def _tokens(self) -> list[tuple[int, str]]:
        """Return the tokens with their places, as far as the pattern can be read."""
        try:
            tokens, end = _tgrep().tgrep_tokenize(self.text), 0
        except Exception:  # Compiling gives the error again, with its place.
            return []
        placed = []
        for token in tokens:
            placed.append((start := max(self.text.find(token, end), end), token))
            end = start + len(token)
        return placed

    def _check_names(self, tokens: list[tuple[int, str]]) -> None:
        """nltk would object to an undefined name only when a tree gets that far."""
        texts = [token for _, token in tokens]
        defined = {sign + name for sign, name in pairwise(texts)}
        for place, token in tokens:
            if len(token) > 1 and token[0] in "@=" and token not in defined:
                raise self._error(place, f"{token} is not defined.")

    def _compiled(self, tokens: list[tuple[int, str]]) -> Callable[[Any], object]:
        from pyparsing import ParseBaseException

        try:
            _tgrep().tgrep_compile(self.text)  # An error's place must be in the user's own text.
            return _tgrep().tgrep_compile(_binding_macros(self.text, tokens))
        except ParseBaseException as error:
            problem = _PROBLEMS.get(self.text[error.loc :].strip()[:1], _NO_RELATION)
            raise self._error(error.loc, problem) from None
        except Exception as error:  # A regular expression's error, or an unknown relation.
            place = next((place for place, token in tokens if _is_bad(token)), 0)
            raise self._error(place, f"{error}.") from None


@lru_cache(maxsize=64)
def pattern_of(text: str) -> Pattern:
    return Pattern(text)


def _tgrep() -> Any:
    from nltk import tgrep  # nltk is slow to import.

    return tgrep


def _binding_macros(text: str, tokens: list[tuple[int, str]]) -> str:
    """nltk fails on NP=a, as it can bind a name only to a macro. So make NP one."""
    macros = []
    for (place, token), (_, following) in reversed(list(pairwise(tokens))):
        if following == "=" and token[0] not in "@=)":
            macros.append(f"@ bound~{place} {token}; ")
            text = f"{text[:place]}@bound~{place}{text[place + len(token) :]}"
    return "".join(macros) + text


def _is_bad(token: str) -> bool:
    if not (_OPERATOR.match(token) or token.startswith(("/", "i@/"))):
        return False
    try:
        _tgrep().tgrep_compile(f"__ {token} __" if _OPERATOR.match(token) else token)
    except Exception:
        return True
    return False


def _nltk_nodes(tree: Tree) -> list[tuple[Any, Hit]]:
    """Return each node and leaf of the nltk tree, with what it stands for."""
    from nltk import ParentedTree

    found: list[tuple[Any, Hit]] = []
    unclosed: list[Any] = [[]]  # A plain list holds the root, which must have no parent.
    numbers = count()
    for event in tree.walk():
        if event is None:
            unclosed.pop()
        elif isinstance(event, Node):
            unclosed[-1].append(phrase := ParentedTree(event.label, []))
            unclosed.append(phrase)
            found.append((phrase, Hit(event, next(numbers))))
        else:
            tag, word = tree.tags[event], tree.tokens[event]
            unclosed[-1].append(tagged := ParentedTree(tag, [word]))
            found += [(own, Hit(Node(event, event + 1, tag), None)) for own in (tagged, word)]
    return found
