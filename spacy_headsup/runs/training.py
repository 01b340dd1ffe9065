"""From the records of an input to what a grammar trains on."""

from typing import TYPE_CHECKING

from spacy.language import Language

from ..cli import options
from ..corpus.records import Record
from ..errors import InputError
from ..pipeline.sentences import placed_sentences
from ..progress import progress_bar
from ..trees import Sentence, Tree
from .inputs import Corpus
from .preparing import prepare

if TYPE_CHECKING:
    from ..pipeline.parser import HeadsupParser


def read_sentences(corpus: Corpus, pipeline: str | None, lang: str | None) -> list[Sentence]:
    """Return the sentences. Of a treebank, only the tokens are kept."""
    # The parser that comes with the pipeline is never run, so it loads no encoder.
    nlp, _ = options.load_pipeline(pipeline, lang, tokenised=corpus.is_tokenised)
    return [placed.sentence for doc in corpus.docs(nlp) for placed in placed_sentences(doc)]


def read_shapes(corpus: Corpus) -> list[Tree]:
    """Return a treebank's own trees."""
    trees = []
    for item in corpus:
        if not isinstance(item, Record):
            raise InputError(item.file, item.reason, item.line)
        if item.written is None:
            raise InputError(item.file, "this is text among trees. Give only one kind.", item.line)
        trees.append(item.written.tree)
    return trees


def parse_shapes(corpus: Corpus, nlp: Language, parser: "HeadsupParser") -> list[Tree]:
    """Return the parser's trees."""
    prepare(nlp, parser, corpus)
    trees = (tree for doc in nlp.pipe(corpus.docs(nlp)) for tree in parser.trees(doc))
    return list(progress_bar(trees, description="Parsing"))
