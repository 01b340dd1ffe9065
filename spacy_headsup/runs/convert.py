"""`headsup convert`: turning a treebank into a DocBin."""

from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import InputError
from ..formats.kinds import DOCBIN
from ..io.outputs import write_output
from ..pipeline.gold import gold_doc
from ..trees import read_treebank


def convert_treebank(gold: Path, output: Path, dialect: str | None, encoding: str | None) -> str:
    """Write the DocBin that `spacy evaluate` reads, and return a summary."""
    DOCBIN.check_output(output, gold)
    treebank, vocab = read_treebank(gold, dialect, encoding), Vocab()
    docs = DocBin(docs=(gold_doc(vocab, tree) for tree in treebank.trees if tree.tree.tokens))
    if not len(docs):
        raise InputError(gold, "it has no text.")
    write_output(output, docs.to_bytes())
    left_out = f"Leaves that are not text, and are left out: {sum(treebank.left_out.values()):,}."
    return f"Wrote {len(docs)} trees (dialect: {treebank.dialect.name}). {left_out}"
