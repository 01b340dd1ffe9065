"""A corpus's trees: those that it holds already, and for the rest, a parser's."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpus.jsonl import parsed_texts
from ..corpus.left_out import LeftOut
from ..corpus.records import (
    JSONL_KEY,
    Item,
    Record,
    Reject,
    characters,
    in_groups,
    same_name,
)
from ..errors import HeadsupError, HeadsupWarning, InputError, NotParsedError
from ..formats.docbin import GUESS_KEY, HEADING_KEY, LANGUAGE_KEY
from ..formats.outputs import JSONL_VERSION, OutputFormat
from ..io.formats import typed
from ..io.reading import display_name
from ..languages.codes import stored_code
from ..pipeline.extensions.heads import stored_heads
from ..pipeline.extensions.stored import TREES, PlacedTree, stored_trees
from ..progress import progress_bar
from ..queries.forest import ROOT
from ..queries.head_words import dependencies
from ..queries.heads import TokenHeads
from ..trees import GoldTree, Span, Tree, read_brackets
from ..trees.brackets import escape, unescape
from ..trees.sentence import natural_spacing
from ..trees.tree import with_function_tags
from ..trees.treebank import is_wrapped
from .batch_parser import BatchParser
from .batches import BATCH_CHARS, SHARD_RECORDS
from .inputs import Corpus
from .options import ParserOptions
from .pipelines import Pipelines
from .reading import input_files, name_within

# CRAFT's labels.
_HEADING_LABELS = "TITLE", "HEADING"
_OUR_FIELDS = [("id", int), ("file", str), ("line", int), ("text", str)]


class Located(NamedTuple):
    tree: Tree
    # Where each token lies in the record's text.
    offsets: Sequence[Span]
    # From a treebank, the same tree with its function tags. From some models, their heads.
    with_functions: Tree | None = None
    heads: TokenHeads | None = None
    is_parsed: bool = True

    @property
    def in_full(self) -> Tree:
        return self.with_functions or with_function_tags(self.tree)

    def characters(self, start: int, end: int) -> Span:
        return self.offsets[start][0], self.offsets[end - 1][1]


@dataclass(frozen=True)
class Analysed:
    record: Record
    sentences: list[Located]
    # Its file, id, line and language.
    place: dict[str, Any] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, Any]:
        """What its table or its JSONL says of it, besides its text and its place."""
        fields = self.record.fields or {}
        is_ours = [
            (key, type(value)) for key, value in fields.items() if key != JSONL_KEY
        ] == _OUR_FIELDS
        return {
            key: value
            for key, value in fields.items()
            if not (is_ours or key == JSONL_KEY or same_name(key, "id") or self._is_text(value))
        }

    def _is_text(self, value: object) -> bool:
        sentence = self.record.sentence
        return value == self.record.text or bool(sentence and value == list(sentence.tokens))


@dataclass
class CorpusTrees:
    """A stream. A parser is loaded only if some record needs it."""

    corpus: Corpus
    options: ParserOptions
    # Whether a treebank's trees keep their empty elements and their spelling.
    uncleaned: bool = False
    rejected: int = 0
    _files: set[str] = field(default_factory=set)

    def __iter__(self) -> Iterator[Analysed]:
        for number, item in enumerate(self._in_order(), 1):
            if isinstance(item, Reject):
                self._files.add(item.file)
                self.rejected += 1
                warnings.warn(f"Skipped {item}", HeadsupWarning, stacklevel=2)
            else:
                self._files.add(item.record.file)
                place = self._place(item.record, number) | {"language": item.record.language}
                yield replace(item, place=place)

    def empty_files(self) -> list[str]:
        """Once the stream has ended, name the files that held no text."""
        source = self.corpus.source
        every = input_files(source, LeftOut()) if Path(source).is_dir() else []
        return [name_within(f, source) for f in every if display_name(f) not in self._files]

    def _place(self, record: Record, number: int) -> dict[str, Any]:
        """What we have parsed before still names the file that it came from."""
        fields = record.fields or {}
        ours = [(key, type(value)) for key, value in fields.items() if key != JSONL_KEY]
        if ours == _OUR_FIELDS and (JSONL_KEY in fields or record.doc_bytes):
            return {key: fields[key] for key in ("file", "id", "line")}
        record_id = next((value for key, value in fields.items() if same_name(key, "id")), number)
        return {
            "file": name_within(record.file, self.corpus.source),
            "id": record_id,
            "line": record.line,
        }

    def _in_order(self) -> Iterator[Analysed | Reject]:
        pipelines = Pipelines(self.options)
        parser = BatchParser(pipelines, OutputFormat.brackets)
        stream = pipelines.served(self._stored(i) or i for i in pipelines.records(self.corpus))
        with progress_bar(description="Reading") as bar:
            for items in in_groups(stream, _characters, SHARD_RECORDS, BATCH_CHARS):
                with parser.parsed([i for i in items if isinstance(i, Record)]) as (done, rejects):
                    parsed = {id(triple[0]): _of_doc(*triple) for triple in done}
                yield from rejects
                for item in items:
                    if result := parsed.get(id(item)) if isinstance(item, Record) else item:
                        bar.update(len(result.sentences) if isinstance(result, Analysed) else 0)
                        yield result

    def _stored(self, item: Item) -> Analysed | Reject | None:
        if isinstance(item, Reject):
            return item
        if item.written and item.uncleaned:
            gold = _as_written(item.uncleaned) if self.uncleaned else item.written
            tree, sentence = gold.tree, gold.sentence
            is_heading = tree.nodes[0].label in _HEADING_LABELS
            record = replace(item, text=sentence.text, is_heading=is_heading)
            return Analysed(
                record,
                [Located(tree, sentence.character_spans(), gold.with_functions, None, False)],
            )
        try:
            if item.doc_bytes is not None:
                return _of_docbin(item, Doc(Vocab()).from_bytes(item.doc_bytes))
            ours = (item.fields or {}).get(JSONL_KEY)
            return _of_jsonl(item, ours) if isinstance(ours, dict) else None
        except HeadsupError as error:
            problem = error.problem if isinstance(error, InputError) else str(error)
            return Reject(item.file, item.line, problem)


def _characters(item: Item | Analysed) -> int:
    return characters(item.record if isinstance(item, Analysed) else item)


def _as_written(tree: Tree) -> GoldTree:
    tokens = tuple(map(unescape, tree.tokens))
    nodes = (
        (tree.nodes[0]._replace(label=ROOT), *tree.nodes[1:]) if is_wrapped(tree) else tree.nodes
    )
    return GoldTree(Tree(tokens, nodes, tree.tags), natural_spacing(tokens), (True,) * len(tokens))


def _of_doc(record: Record, doc: Doc, trees: Iterable[PlacedTree]) -> Analysed:
    def offsets(placed: PlacedTree) -> list[Span]:
        return [(doc[at].idx, doc[at].idx + len(doc[at])) for at in placed.positions]

    return Analysed(
        record,
        [Located(p.tree, offsets(p), None, stored_heads(doc, "", p.positions)) for p in trees],
    )


def _of_docbin(record: Record, doc: Doc) -> Analysed | None:
    try:
        group = TREES.find(doc, "")
    except NotParsedError:
        return None
    is_heading, is_guess = (bool(doc.user_data.get(key)) for key in (HEADING_KEY, GUESS_KEY))
    language = stored_code(doc.user_data.get(LANGUAGE_KEY)) or record.language
    record = replace(record, is_heading=is_heading, is_guess=is_guess, language=language)
    return _of_doc(record, doc, stored_trees(group))


def _of_jsonl(record: Record, ours: dict[str, Any]) -> Analysed:
    try:
        if typed(int, ours["version"]) > JSONL_VERSION:
            raise HeadsupError("a later release stored these trees. Upgrade spacy-headsup.")
        trees = [
            (tree, typed(int, sentence["start"]))
            for sentence in ours["sentences"]
            for _, tree in read_brackets([sentence["tree"]])
        ]
        named = typed(str, ours.get("text", record.text))
        text, sentences = _text_of(trees, [named, *parsed_texts(record.fields or {})])
        phrases = (sentence.get("constituents", []) for sentence in ours["sentences"])
        sentences = list(map(_with_roles, sentences, phrases))
    except HeadsupError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        problem = f"its field {JSONL_KEY!r} is not as `headsup parse` wrote it. Parse it again."
        raise HeadsupError(problem) from error
    is_heading, is_guess = bool(ours.get("heading")), bool(ours.get("heading_is_guess"))
    language = stored_code(ours.get("language")) or record.language
    record = replace(record, text=text, is_heading=is_heading, is_guess=is_guess, language=language)
    return Analysed(record, sentences)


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
    is_shown = any(a.label != b.label for a, b in zip(nodes, tree.nodes, strict=True))
    tree, heads = replace(tree, nodes=nodes, shows_functions=is_shown), None
    if all("head" in phrase for phrase in phrases):
        leaves = {start: leaf for leaf, (start, _) in enumerate(offsets)}
        heads = dependencies(tree, lambda at, _: leaves[phrases[at]["head"]["start"]])
    return sentence._replace(tree=tree, heads=heads)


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
