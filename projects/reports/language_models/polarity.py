"""Where a model wins and loses the pairs of negative polarity, word by word."""

from collections.abc import Mapping
from statistics import mean

from spacy_headsup.language_models import LanguageModel
from spacy_headsup.language_models.pairs import Chosen
from spacy_headsup.trees import Sentence

ITEM = "ever"


def polarity_figures(model: LanguageModel, chosen: Mapping[str, Chosen]) -> dict[str, float]:
    """Return the grammatical sentences' mean lead in nats, by part, and the accuracy at the item.

    "No pilots have ever won" and "most pilots have ever won" differ in their first word, so their
    probabilities differ for other reasons than the item's licence.
    """
    rows = []
    for pair in (
        pair for name, selection in chosen.items() if "npi" in name for pair in selection.pairs
    ):
        if ITEM not in pair.grammatical or pair.grammatical[1:] != pair.ungrammatical[1:]:
            continue
        good, bad = (model.surprisals(Sentence.from_tokens(words)) for words in pair[1:])
        leads = [theirs - ours for ours, theirs in zip(good, bad, strict=True)]
        item = pair.grammatical.index(ITEM)
        rows.append(
            {
                "Lead at the first word": leads[0],
                f'Up to "{ITEM}"': sum(leads[1:item]),
                f'At "{ITEM}"': leads[item],
                "After it": sum(leads[item + 1 :]),
                f'Right at "{ITEM}", %': 100.0 * (leads[item] > 0),
            }
        )
    return {name: mean(row[name] for row in rows) for name in rows[0]} if rows else {}
