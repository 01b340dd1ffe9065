"""The `headsup_parser` component."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...errors import HeadsupError, NotParsedError
from ...trees import Tree
from ...trees.relations import has_relations, rooted_arcs
from ..codec import TREES, PlacedTree, as_stored, read_group, read_tree, store_trees
from ..hashes import Hashes
from ..sentences import (
    give_boundaries,
    place_sentence,
    placed_sentences,
    tokenise,
    warn_of_characters,
    whole_spans,
)
from ..tokens import mend_tokens
from .language import check_served, warn_of_language
from .saving import Saving
from .tags import Tagging
from .teaching import Teaching

if TYPE_CHECKING:
    import nltk


class HeadsupParser(Teaching, Saving):
    """Give every sentence a constituency tree."""

    # Whether to warn, once, of text in another language than the pipeline's.
    doubts_language = True
    # Whether a pipeline for any language refuses text in one that its model lacks.
    checks_served = True

    def _annotate(self, docs: Sequence[Doc]) -> list[Any]:
        nlp = self._pipelines_up_to(docs)[-1]
        for doc in docs:
            mend_tokens(nlp, doc)
        return super()._annotate(docs)

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        pipelines, placed = self._pipelines_up_to(docs), [placed_sentences(doc) for doc in docs]
        parser, source = self.core(pipelines), None
        if output := self._upstream(pipelines):
            from .upstream import UpstreamOutput

            source = UpstreamOutput(docs, placed, output, parser.encoder)
        sentences, whole = [place.sentence for each in placed for place in each], []
        for doc, each in zip(docs, placed, strict=True):
            whole += whole_spans(doc, each, self.settings.keep_whole)
        warn_of_characters(pipelines[-1], sentences)
        if self.checks_served:
            check_served(parser, sentences)
        if self.doubts_language and warn_of_language(pipelines[-1], sentences):
            self.doubts_language = False
        found = iter(parser.analyse(sentences, whole, self.settings.min_confidence, source))
        placed_tree = partial(
            PlacedTree,
            shows_functions=self.settings.function_tags,
            is_taught=self.learned.is_taught,
        )
        return [
            [
                placed_tree(tree, place.positions, chances=chances)
                for place, (tree, chances) in zip(each, found, strict=False)
            ]
            for each in placed
        ]

    def best_trees(
        self, sentence: Span | Doc | str, k: int = 10
    ) -> list[tuple["nltk.Tree", float]]:
        """Return up to k trees of one sentence with their probabilities, the parse first."""
        from ...render.notebook import drawable

        doc = tokenise(self.nlp, sentence) if isinstance(sentence, str) else sentence
        span = doc[:] if isinstance(doc, Doc) else doc
        if isinstance(doc, Doc) and len(placed_sentences(doc)) > 1:
            raise HeadsupError("best_trees takes one sentence. Call it on each of doc.sents.")
        [ranked], functions = self.ranked([span], k), self.settings.function_tags
        return [(drawable(tree, functions=functions), chance) for tree, chance in ranked]

    def ranked(self, sentences: Sequence[Span], k: int) -> list[list[tuple[Tree, float]]]:
        """Where a sentence has a stored tree, all of its trees have the tags of that one."""
        settings, placed = self.settings, list(map(place_sentence, sentences))
        if not all(place.positions for place in placed):
            raise HeadsupError("A sentence of only white space has no tree.")
        pairs = list(zip((span.doc for span in sentences), placed, strict=True))
        whole = [whole_spans(doc, [place], settings.keep_whole)[0] for doc, place in pairs]
        parser = self.core(self._pipelines_up_to([doc for doc, _ in pairs]))
        leaves = [place.sentence for place in placed]
        if self.checks_served:
            check_served(parser, leaves)
        found = parser.best_trees(leaves, k, whole, settings.min_confidence)
        for (doc, place), each in zip(pairs, found, strict=True):
            with suppress(NotParsedError):
                stored = read_tree(TREES.sentence_at(doc, settings.prefix, place.positions[0]))
                if stored.positions == place.positions:
                    each[:] = [(replace(tree, tags=stored.tree.tags), p) for tree, p in each]
        return found

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[Any]) -> list[Any]:
        pipelines = self._pipelines_up_to(docs)
        if not self.settings.keep_attention and self._upstream(pipelines):
            from .upstream import drop_attention

            for doc in docs:
                drop_attention(doc)
        tagging = Tagging.in_pipeline(pipelines[-1], self, self.settings.keep_tags)
        settings, stored = self.settings, []
        # spaCy's parser would take some of our arcs for its own.
        fills_arcs = settings.dependencies and "token.dep" not in tagging.assigned_later
        gives_relations, by_vocab = self.core(pipelines).gives_relations, cache(Hashes)
        for doc, trees in zip(docs, predictions, strict=True):
            hashes = by_vocab(doc.vocab)
            if is_related := gives_relations or any(has_relations(placed.tree) for placed in trees):
                trees = list(map(_rooted, trees))
            stored.append(trees := tagging(doc, trees, hashes))
            store_trees(
                doc,
                trees,
                settings.spans_key,
                settings.prefix,
                dependencies=fills_arcs and is_related,
                hashes=hashes,
            )
            # Arcs on the tokens have given them already.
            give_boundaries(doc, [placed.positions[0] for placed in trees])
        return stored

    def parsed(self, nlp: Language, docs: Iterable[Doc]) -> list[tuple[Doc, list[PlacedTree]]]:
        """Run Docs through a pipeline that it is in, and return each with its trees."""
        name, last = nlp.pipeline[-1]
        if last is not self:  # A later component may change the tags, or the trees.
            return [(doc, read_group(doc.spans[self.settings.spans_key])) for doc in nlp.pipe(docs)]
        return list(self._annotated(nlp.pipe(docs, disable=[name]), nlp.batch_size, _with_trees))

    def trees(self, doc: Doc) -> list[Tree]:
        return [placed.tree for placed in read_group(doc.spans[self.settings.spans_key])]


def _with_trees(doc: Doc, trees: Iterable[PlacedTree]) -> tuple[Doc, list[PlacedTree]]:
    return doc, [as_stored(doc, placed) for placed in trees]


def _rooted(placed: PlacedTree) -> PlacedTree:
    if (arcs := rooted_arcs(placed.tree)) is placed.tree.arcs:
        return placed
    return replace(placed, tree=replace(placed.tree, arcs=arcs))
