"""What `headsup lm evaluate` and `headsup lm surprisal` print."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..io.tables import table_row
from ..language_models import LanguageModel, LanguageModelError, Sampling
from ..language_models.model import is_scorable
from ..language_models.pairs import accuracy_text
from ..progress import progress_bar
from ..trees import Sentence

END = "</s>"


def perplexity_figures(
    model: LanguageModel, sentences: Sequence[Sentence], sampling: Sampling
) -> dict[str, Any]:
    perplexity = model.perplexity(sentences, sampling, verbose=True)
    words = (sentence.words for sentence in filter(is_scorable, sentences))
    is_exact = model.architecture.kind == "lstm"
    return {
        "kind": model.architecture.kind,
        "perplexity": perplexity.value,
        "tokens": perplexity.tokens,
        "sentences": len(sentences) - perplexity.skipped,
        "skipped": perplexity.skipped,
        "unknown_words": model.vocabulary.percent_unknown(words),
        "samples": None if is_exact else sampling.samples,
        "temperature": None if is_exact else sampling.temperature,
    }


def report_text(figures: dict[str, Any]) -> str:
    how = "{samples} samples at temperature {temperature:g}" if figures["samples"] else "exact"
    summary = (
        "Perplexity {perplexity:.1f} (" + how + ")\n{tokens:,} tokens in {sentences:,} sentences, "
        "{skipped:,} sentences skipped, {unknown_words:.1f}% of the words unknown"
    )
    lines = [summary.format(**figures)]
    if pairs := figures.get("pairs"):
        rows = [*pairs["constructions"].items(), ("All pairs", pairs)]
        width = max(len("Construction"), *(len(name) for name, _ in rows))
        layout = "{:<" + str(width) + "} {:>24} {:>8} {:>8} {:>8}"
        header = "Construction", "Accuracy (95% interval)", "Scored", "Unknown", "Total"
        lines += ["", layout.format(*header)]
        lines += [
            layout.format(
                name, accuracy_text(result), result["scored"], result["unknown"], result["total"]
            )
            for name, result in rows
        ]
        if pairs["mean_accuracy"] is not None:
            lines += ["", f"Mean of the constructions' accuracies: {pairs['mean_accuracy']:.1f}"]
    return "\n".join(lines)


def surprisal_rows(model: LanguageModel, sentences: Sequence[Sentence], beam: int) -> Iterator[str]:
    """Yield a row for each word, and one for each sentence's end."""
    if not any(sentence.words for sentence in sentences):
        raise LanguageModelError("The text has no word to score.")
    yield table_row(["sentence", "position", "word", "known", "surprisal"])
    for number, sentence in enumerate(progress_bar(sentences, description="Scoring"), 1):
        if words := sentence.words:
            known = [int(model.vocabulary.knows(word)) for word in words]
            values = (f"{value:.3f}" for value in model.surprisals(sentence, beam=beam))
            rows = zip([*words, END], [*known, 1], values, strict=True)
            yield from (table_row((number, position, *row)) for position, row in enumerate(rows, 1))
