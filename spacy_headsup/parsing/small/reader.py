"""Running a small model, with no torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, chain, count, pairwise

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

from ...encoders.pieces import Encoded
from ...encoders.runtime import Runner
from ...models.networks import SmallModel
from ...models.soundness import as_floats
from ...trees import Sentence, is_word
from ..decoding import Attachments, Labels, Scores, Spans, calibrated, cut_into
from ..labelling import Chains, distance_kinds, shape_of
from .graph import chains_graph, kinds_graph, relations_graph, spans_graph
from .words import Lexicon

# What the network makes of so many tokens, or phrases, stays in the processor's cache.
_AT_ONCE = 400


class SmallReader:
    def __init__(self, model: SmallModel) -> None:
        self.model, design = model, model.design
        self._lexicon = Lexicon(design)
        self._chains = Chains(design.chains, design.roles)
        self._tags = np.array(design.tags, object)
        self._is_word_tag = np.array([tag in design.word_tags for tag in design.tags])
        with model.FORMAT.expecting_fields(model.source):
            rows = {"word_vectors": len(design.words) + 1, "spelling": self._lexicon.size}
            rows |= {"output.bias": len(design.chains), "tagger.bias": len(design.tags)}
            rows |= {"functions.bias": len(design.roles), "heads.bias": design.has_heads}
            rows |= {"arcs.output.bias": len(design.relations)}
            if wrong := [name for name in rows if len(model.arrays.get(name, ())) != rows[name]]:
                raise ValueError(f"{wrong[0]} has the wrong size")
            spans, chains = spans_graph(model), chains_graph(model) if model.has_labels else b""
            relations = relations_graph(model) if design.relations else b""
            graphs = kinds_graph(model), spans, chains, relations
            self._spelling = as_floats(model.arrays["spelling"])
            self._widths = as_floats(model.arrays["widths"])
        self._run_kinds, self._run_spans, self._run_chains, self._run_relations = (
            Runner(partial(bytes, graph), threads=1) for graph in graphs
        )

    def scores(self, batch: Sequence[Encoded]) -> Scores:
        design, sentences = self.model.design, [item.piece.sentence for item in batch]
        lengths = np.array([len(sentence.tokens) for sentence in sentences])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        tokens, kinds, embedded = self._kinds(sentences, lengths)
        gaps, products, *per_token = self._read(embedded, _padded(kinds, lengths), is_token)
        attachments = None
        if design.relations:
            *per_token, pairs, reach, states = per_token
            attachments = self._attachments(pairs, reach, states[is_token])
        is_leaf, tags = np.array(list(map(is_word, tokens)))[kinds], None
        if design.tags:
            is_leaf |= self._is_word_tag[best := per_token[0].argmax(-1)[is_token]]
            tags = cut_into(self._tags[best], lengths)
        heads = cut_into(per_token[-1][is_token, 0], lengths) if design.has_heads else None
        pieces, places = (axis[is_leaf] for axis in np.nonzero(is_token))
        sizes = np.bincount(pieces, minlength=len(batch))
        leaves = _padded(places, sizes)

        def labeller(spans: Spans, is_phrase: Float[np.ndarray, " spans"]) -> Labels:
            pieces, starts, ends = spans
            chances_and_roles = _in_parts(
                self._run_chains,
                first_gaps=gaps[pieces, leaves[pieces, starts]],
                last_gaps=gaps[pieces, leaves[pieces, ends - 1] + 1],
                shape=shape_of(ends - starts, sizes[pieces]),
            )
            labels = self._chains.best(*chances_and_roles)
            sure = is_phrase[labels.spans] * labels.confidences
            return labels._replace(confidences=calibrated(sure, *design.calibration))

        scores = Scores(self._phrases(products, leaves), None, tags, cut_into(places, sizes))
        if not design.chains:
            return scores
        labelled = replace(scores, labeller=labeller, calibration=design.calibration)
        return replace(
            labelled, head_scores=heads, attachments=attachments, least_chance=design.least_chance
        )

    def _read(
        self,
        embedded: Float[np.ndarray, "kinds size"],
        kinds: Int[np.ndarray, "pieces tokens"],
        is_token: Bool[np.ndarray, "pieces tokens"],
    ) -> list[np.ndarray]:
        """Run the network on a few pieces at a time."""
        [projected], lengths = self._run_kinds(embedded=embedded), is_token.sum(1, np.int32)
        mask, step = is_token[..., None].astype(np.float32), -(-_AT_ONCE // lengths.max())
        return _joined(
            self._run_spans(
                projected=projected,
                kinds=kinds[rows, :most].T,
                lengths=lengths[rows],
                is_token=mask[rows, :most],
            )
            for rows in _slices(len(lengths), step)
            for most in [lengths[rows].max()]
        )

    def _attachments(
        self,
        products: Float[np.ndarray, "pieces tokens heads"],
        reach: Float[np.ndarray, "pieces tokens distances"],
        states: UInt8[np.ndarray, "all_tokens size"],
    ) -> Attachments:
        design, places = self.model.design, np.arange(products.shape[1])[:, None]

        def relate(offsets: Int[np.ndarray, " all_tokens"]) -> Int[np.ndarray, " all_tokens"]:
            heads, distances = states[np.arange(len(offsets)) + offsets], distance_kinds(offsets)
            return _in_parts(
                self._run_relations, dependents=states, heads=heads, distances=distances
            )[0]

        by_distance = reach[:, places, distance_kinds(places.T - places)]
        return Attachments(products + by_distance, relate, design)

    def _kinds(
        self, sentences: Sequence[Sentence], lengths: Int[np.ndarray, " sentences"]
    ) -> tuple[list[str], Int[np.ndarray, " tokens"], Float[np.ndarray, "kinds size"]]:
        """Return each kind's text, each token's kind, and the kinds' vectors. A space counts."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        every = chain.from_iterable(sentence.tokens for sentence in sentences)
        texts = np.fromiter(map(numbers.__getitem__, every), np.int64)
        spaces = np.fromiter(chain.from_iterable(sentence.spaces for sentence in sentences), bool)
        spaces[lengths.cumsum() - 1] = False  # What follows a sentence is not its own.
        distinct, kinds = np.unique(2 * texts + spaces, return_inverse=True)
        tokens = np.array(list(numbers), object)[distinct // 2].tolist()
        rows = chain.from_iterable(map(self._lexicon.__getitem__, tokens))
        table = np.fromiter(rows, np.intp).reshape(len(tokens), -1)
        words, spelt = np.hsplit(table, [self._lexicon.fixed])
        learned = self._spelling.take(self._lexicon.size - 2 + distinct % 2, axis=0)
        for column in spelt.T:
            learned += self._spelling.take(column, axis=0)
        fixed = as_floats(self.model.arrays["word_vectors"][words]).reshape(len(tokens), -1)
        return tokens, kinds, np.hstack([fixed, learned])

    def _phrases(
        self,
        products: Float[np.ndarray, "pieces gaps gaps"],
        leaves: Int[np.ndarray, "pieces most"],
    ) -> Float[np.ndarray, "pieces most+1 most+1"]:
        pieces, most = leaves.shape
        first, last = np.triu_indices(most)
        paired = products[np.arange(pieces)[:, None], leaves[:, first], leaves[:, last] + 1]
        by_width = self._widths[np.minimum(last - first, len(self._widths) - 1)]
        log_odds = paired + by_width
        phrases = np.zeros((pieces, most + 1, most + 1))
        phrases[:, first, last + 1] = 1 / (1 + np.exp(np.minimum(-log_odds, 80)))
        return phrases


def _slices(size: int, about: int) -> Iterator[slice]:
    parts = max(round(size / about), 1)
    return (slice(size * part // parts, size * (part + 1) // parts) for part in range(parts))


def _in_parts(run: Runner, **columns: np.ndarray) -> list[np.ndarray]:
    parts = _slices(max(map(len, columns.values())), _AT_ONCE)
    return _joined(run(**{name: each[rows] for name, each in columns.items()}) for rows in parts)


def _joined(runs: Iterable[list[np.ndarray]]) -> list[np.ndarray]:
    """Join each output's rows from several runs. The other axes are padded with zeros."""
    first, *others = runs
    if not others:
        return first
    outputs = []
    for parts in zip(first, *others, strict=True):
        rows, *sizes = zip(*(part.shape for part in parts), strict=True)
        outputs.append(whole := np.zeros((sum(rows), *map(max, sizes)), parts[0].dtype))
        for part, (start, end) in zip(parts, pairwise([0, *accumulate(rows)]), strict=True):
            whole[start:end, *map(slice, part.shape[1:])] = part
    return outputs


def _padded(values: Int[np.ndarray, " all"], sizes: np.ndarray) -> Int[np.ndarray, "rows most"]:
    rows = np.zeros((len(sizes), sizes.max()), np.int64)
    rows[np.arange(sizes.max()) < sizes[:, None]] = values
    return rows


reader_of = lru_cache(maxsize=4)(SmallReader)
