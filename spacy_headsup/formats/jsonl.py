"""Parsed JSONL: each record's fields, and its trees under one more key."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any

from ..corpus.jsonl import record_of
from ..corpus.records import JSONL_KEY, Record, same_name
from ..errors import HeadsupError
from ..io.formats import typed
from ..languages.codes import stored_code
from ..trees import Arcs, Span, Tree, read_brackets, to_brackets
from ..trees.brackets import escape
from ..trees.heads import arcs_from_phrases, head_of, with_arcs
from ..trees.relations import has_relations
from .analysed import Analysed, Located
from .tokens import FromOthers, parts_of_speech

# Version 2 adds `tokens`. A record without them is still of version 1, which earlier releases read.
JSONL_VERSION = 2
# Each sentence's best trees, with their probabilities.
Best = Iterable[Sequence[tuple[Tree, float]]]

# JSON allows these in a string, but many readers take them for line ends.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_ENDS) + "\n"


def parsed_line(analysed: Analysed, text: str, best: Best) -> str:
    """`text` is the Doc's, which a tokenizer may have changed. Its sentences use up `best`."""
    record, functions = analysed.record, analysed.shows_functions
    sentences: list[dict[str, Any]] = [
        {
            **_offsets(sentence.characters()),
            "tree": to_brackets(sentence.tree, functions=functions),
            "constituents": list(_phrases(sentence)),
            **({"tokens": list(_tokens(sentence))} if has_relations(sentence.tree) else {}),
        }
        for sentence in analysed.sentences
    ]
    for sentence, ranked in zip(sentences, best, strict=False):
        sentence["best"] = [
            {"tree": to_brackets(tree, functions=functions), "probability": float(f"{chance:.4g}")}
            for tree, chance in ranked
        ]
    fields = record.fields or {}
    version = JSONL_VERSION if any("tokens" in sentence for sentence in sentences) else 1
    ours = {"version": version, "language": record.language, "sentences": sentences}
    if record.is_heading:
        ours["heading"] = True
    if record.is_guess:
        ours["heading_is_guess"] = True
    if text not in fields.values():  # The offsets need their text.
        ours["text"] = text
    return json_line({**fields, JSONL_KEY: ours})


def _offsets(characters: Span) -> dict[str, int]:
    return {"start": characters[0], "end": characters[1]}


def _phrases(sentence: Located) -> Iterator[dict[str, Any]]:
    tree = with_arcs(sentence.tree)
    for start, end, label, confidence, functions in tree.nodes:
        phrase: dict[str, Any] = _offsets(sentence.characters(start, end))
        phrase |= {"label": label, "confidence": confidence}
        if functions:
            phrase["functions"] = functions
        if tree.arcs:
            phrase["head"] = _offsets(sentence.offsets[head_of(tree, (start, end))])
        yield phrase


def _tokens(sentence: Located) -> Iterator[dict[str, Any]]:
    tree = sentence.tree
    assert tree.arcs is not None
    parts = parts_of_speech(tree, repeat(FromOthers()))
    for offsets, part, head, relation in zip(
        sentence.offsets, parts, tree.arcs.heads, tree.arcs.relations, strict=True
    ):
        yield {**_offsets(offsets), "pos": part, "head": head, "relation": relation}


def stored_record(file: str, line: int, fields: dict[str, Any], field: str) -> Record:
    """Our output says which text it parsed, and the language of that but of no other field."""
    texts = _parsed_texts(fields)
    is_unnamed = texts and not any(same_name(name, field) for name in fields)
    record = (
        Record(file, line, texts[0], fields) if is_unnamed else record_of(file, line, fields, field)
    )
    if isinstance(ours := fields.get(JSONL_KEY), dict) and (
        record.sentence or record.text in texts
    ):
        return replace(record, language=stored_code(ours.get("language")))
    return record


def _parsed_texts(fields: dict[str, Any]) -> list[str]:
    """Return the texts that our own output's trees may be of, whichever field was parsed."""
    try:
        ours = fields[JSONL_KEY]
        end = max((sentence["end"] for sentence in ours["sentences"]), default=0)
        texts = (text for text in (ours.get("text"), *fields.values()) if isinstance(text, str))
        return [text for text in texts if len(text.rstrip()) == end]
    except (KeyError, TypeError):
        return []


def of_jsonl(record: Record) -> Analysed | None:
    """Return the record with the trees that its fields hold, if they hold any."""
    if not isinstance(ours := (record.fields or {}).get(JSONL_KEY), dict):
        return None
    try:
        if typed(int, ours["version"]) > JSONL_VERSION:
            raise HeadsupError("a later release stored these trees. Upgrade spacy-headsup.")
        trees = [
            (tree, typed(int, sentence["start"]))
            for sentence in ours["sentences"]
            for _, tree in read_brackets([sentence["tree"]])
        ]
        named = typed(str, ours.get("text", record.text))
        text, written = _text_of(trees, [named, *_parsed_texts(record.fields or {})])
        phrases = (sentence.get("constituents", []) for sentence in ours["sentences"])
        tokens = (sentence.get("tokens", []) for sentence in ours["sentences"])
        sentences = list(map(_with_relations, map(_with_roles, written, phrases), tokens))
    except HeadsupError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        problem = f"its field {JSONL_KEY!r} is not as `headsup parse` wrote it. Parse it again."
        raise HeadsupError(problem) from error
    is_heading, is_guess = bool(ours.get("heading")), bool(ours.get("heading_is_guess"))
    language = stored_code(ours.get("language")) or record.language
    record = replace(record, text=text, is_heading=is_heading, is_guess=is_guess, language=language)
    pairs = zip(written, sentences, strict=True)
    shows_functions = any(_labels(before.tree) != _labels(after.tree) for before, after in pairs)
    return Analysed(record, sentences, shows_functions)


def _labels(tree: Tree) -> list[str]:
    return [node.label for node in tree.nodes]


def _with_roles(sentence: Located, phrases: Sequence[dict[str, Any]]) -> Located:
    """Take the labels, the functions and the heads from the list of its phrases."""
    tree, offsets = sentence.tree, sentence.offsets
    listed = [(phrase.get("start"), phrase.get("end")) for phrase in phrases]
    if listed != [sentence.characters(*node.span) for node in tree.nodes]:
        return sentence  # The tree was edited, and the list was not.
    functions = [tuple(typed(list[str], phrase.get("functions", []))) for phrase in phrases]
    nodes = tuple(
        node._replace(label=node.label.removesuffix("-".join(["", *roles])), functions=roles)
        for node, roles in zip(tree.nodes, functions, strict=True)
    )
    arcs = None
    if all("head" in phrase for phrase in phrases):
        leaves = {start: leaf for leaf, (start, _) in enumerate(offsets)}
        arcs = arcs_from_phrases(tree, lambda at, _: leaves[phrases[at]["head"]["start"]])
    return Located(replace(tree, nodes=nodes, arcs=arcs), offsets)


def _with_relations(sentence: Located, tokens: Sequence[dict[str, Any]]) -> Located:
    if [(token["start"], token["end"]) for token in tokens] != list(sentence.offsets):
        return sentence  # It has no relations, or its tree's words were edited.
    heads = tuple(None if token["head"] is None else typed(int, token["head"]) for token in tokens)
    arcs = Arcs(heads, tuple(typed(str, token["relation"]) for token in tokens))
    if len(arcs.top_down()) < len(tokens):
        raise ValueError("The heads make no tree.")
    return sentence._replace(tree=replace(sentence.tree, arcs=arcs))


def _text_of(trees: Sequence[tuple[Tree, int]], texts: Sequence[str]) -> tuple[str, list[Located]]:
    """Return the first of the texts that the trees fit. `--field` may have named any."""
    for text in texts[:-1]:
        with suppress(HeadsupError):
            return text, [_aligned(tree, text, start) for tree, start in trees]
    return texts[-1], [_aligned(tree, texts[-1], start) for tree, start in trees]


def _aligned(written: Tree, text: str, position: int) -> Located:
    """Find the escaped leaves in the text, and give the tree their own spelling."""
    offsets = []
    for leaf in written.tokens:
        while text[position : position + 1].isspace():
            position += 1
        start, spelling = position, ""
        while len(spelling) < len(leaf) and position < len(text):
            spelling, position = spelling + escape(text[position]), position + 1
        if spelling != leaf:
            raise HeadsupError("its trees are of other text. Name that text's field with --field.")
        offsets.append((start, position))
    return Located(replace(written, tokens=tuple(text[a:b] for a, b in offsets)), offsets)
