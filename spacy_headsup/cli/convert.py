"""`headsup convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..io.files import write_bytes
from ..pipeline.gold import gold_doc
from ..trees import read_treebank
from . import options


def convert(
    gold: Annotated[Path, typer.Argument(help="A treebank: a file, a folder or a .gz.")],
    output: Annotated[Path, typer.Option(help="The .spacy file to write.")],
    dialect: options.DialectOption = None,
    encoding: options.EncodingOption = None,
) -> None:
    """Turn a treebank into a DocBin, which is what `spacy evaluate` reads."""
    treebank, vocab = read_treebank(gold, dialect, encoding), Vocab()
    docs = DocBin(docs=(gold_doc(vocab, tree) for tree in treebank.trees if tree.tree.tokens))
    write_bytes(output, docs.to_bytes())
    print(f"Wrote {len(docs)} trees (dialect: {treebank.dialect.name}).", file=sys.stderr)
