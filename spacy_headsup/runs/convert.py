"""`headsup convert`: a treebank into a DocBin, or parsed output into CoNLL-U or a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import InputError
from ..formats.analysed import Analysed
from ..formats.conllu import DEPENDENCIES, read_gold
from ..formats.kinds import DOCBIN, OutputFormat
from ..formats.parsed import TOKEN_WRITERS, joined
from ..formats.tokens import Others, from_others
from ..io.outputs import replacing_output, write_output
from ..pipeline.gold import dependency_doc, gold_doc
from ..processing.corpus_trees import placed, stored_trees
from ..processing.inputs import Corpus
from ..processing.reading import Reading


def convert(source: Path, output: Path, dialect: str | None, encoding: str | None) -> str:
    """Write what the output's suffix names, and return a summary."""
    if (form := OutputFormat.for_name(output)) not in TOKEN_WRITERS:
        return _convert_treebank(source, output, dialect, encoding)
    form.kind.check_output(output, source)
    corpus, trees = Corpus(source, Reading(dialect=dialect, encoding=encoding)), 0

    def dumps() -> Iterator[bytes]:
        nonlocal trees
        for analysed in _stored(corpus):
            trees += len(analysed.sentences)
            yield TOKEN_WRITERS[form](analysed, _others(analysed)).encode()

    with replacing_output(output) as file:
        file.writelines(joined(form, dumps(), output.name))
    return f"Wrote {trees:,} trees."


def _stored(corpus: Corpus) -> Iterator[Analysed]:
    for item in placed(corpus, corpus):
        found = stored_trees(item, uncleaned=False)
        if not isinstance(found, Analysed):
            problem = found.reason if found else "it has no trees. For text, use `headsup parse`."
            raise InputError(item.file, problem, item.line)
        yield replace(found, place=found.record.place)


def _others(analysed: Analysed) -> Others:
    data = analysed.record.doc_bytes
    return from_others(Doc(Vocab()).from_bytes(data)) if data else {}


def _convert_treebank(gold: Path, output: Path, dialect: str | None, encoding: str | None) -> str:
    """The DocBin is what `spacy evaluate` reads."""
    DOCBIN.check_output(output, gold)
    treebank, vocab = read_gold(gold, dialect, encoding), Vocab()
    to_doc = dependency_doc if treebank.dialect.name == DEPENDENCIES else gold_doc
    docs = DocBin(docs=(to_doc(vocab, tree) for tree in treebank.trees if tree.tree.tokens))
    if not len(docs):
        raise InputError(gold, "it has no text.")
    write_output(output, docs.to_bytes())
    left_out = f"Leaves that are not text, and are left out: {sum(treebank.left_out.values()):,}."
    return f"Wrote {len(docs)} trees (dialect: {treebank.dialect.name}). {left_out}"
