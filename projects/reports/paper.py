"""Write the paper's Tables 1, 2, 3 and 5 and its Figure 1, as JSON, Markdown and a picture."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from projects.data.corpora import Corpus, licensed_corpora, open_corpora
from projects.reports.curves import plot_ranking_curves
from projects.reports.dev_baselines import choose_on_trees, heads_by_tree_cost
from projects.reports.markdown_tables import titled_tables
from projects.reports.observed import Observed, score, sentences_of
from projects.steps import run_script
from spacy_headsup.evaluation import CONVENTIONS, Scores, baseline_scores
from spacy_headsup.evaluation.report import PAPER_LABELS
from spacy_headsup.io.outputs import write_output
from spacy_headsup.models.ranking import AttentionRanking
from spacy_headsup.parsing.attention.merging import merge_trees
from spacy_headsup.training.ranking import PAPER_FIXED_K, rank_heads

DYNAMIC = "ranked, dynamic K"
Table = dict[str, dict[str, float]]


class Run:
    """One encoder on one corpus."""

    def __init__(self, observed: Observed, sample: int, tuning_sample: int) -> None:
        self.identity = observed.encoder.identity
        self.tuning, self.test = observed.corpus.tuning(tuning_sample), observed.corpus.test(sample)
        self.seen_tuning = observed.all_heads(sentences_of(self.tuning), rank=True)
        self.seen_test = observed.all_heads(sentences_of(self.test))
        self.ranking = rank_heads(self.seen_tuning, self.identity)
        self.fixed_k = min(PAPER_FIXED_K, self.identity.heads)

    def ensemble(self, heads: Sequence[int]) -> Scores:
        return score(self.test, self.seen_test, lambda s: merge_trees(s.attention(heads).trees))

    def ranked(self, ranking: AttentionRanking, name: str) -> dict[str, Scores]:
        return {
            f"{name}, top {PAPER_FIXED_K}": self.ensemble(ranking.best(self.fixed_k)),
            f"{name}, dynamic K": self.ensemble(ranking.best()),
        }

    def with_dev_trees(self) -> dict[str, Scores]:
        choices = choose_on_trees(self.seen_tuning, self.tuning, self.identity.heads_per_layer)
        return {
            f"{name} (dev trees)": score(self.test, self.seen_test, choice.decode)
            for name, choice in choices.items()
        }

    def table_1(self) -> dict[str, Scores]:
        ablation = self.ensemble(heads_by_tree_cost(self.seen_tuning, self.fixed_k))
        return {
            **self.with_dev_trees(),
            f"ranked by Eq. 1 and 2, top {PAPER_FIXED_K}": ablation,
            **self.ranked(self.ranking, "ranked"),
            "all heads": self.ensemble(self.ranking.best("all")),
        }

    def figure_1(self) -> dict[str, Any]:
        sizes = sorted(
            {1, self.ranking.k, self.identity.heads, *range(10, self.identity.heads, 10)}
        )
        f1 = [round(self.ensemble(self.ranking.best(k)).sentence_f1, 2) for k in sizes]
        return {"scores": self.ranking.scores, "dynamic_k": self.ranking.k, "k": sizes, "f1": f1}


def recall_row(scores: Scores) -> dict[str, float]:
    recall = scores.label_recall()
    return {"F1": scores.sentence_f1, **{key: recall[key] for key in PAPER_LABELS if key in recall}}


def baselines(corpus: Corpus, sample: int) -> dict[str, Scores]:
    return {k.replace("_", " "): v for k, v in baseline_scores(corpus.test(sample)).items()}


def main(
    data: Path,
    store: Path,
    output: Path,
    encoders: str = "",
    multilingual_encoders: str = "",
    sample: int = 1000,
    tuning_sample: int = 300,
    ptb: str = "",
    spmrl: str = "",
) -> None:
    """Encoders are separated by commas. A sample of 0 means whole files."""
    corpora = [*licensed_corpora(ptb, spmrl), *open_corpora(data)]
    english = next(corpus for corpus in corpora if corpus.language == "en")
    languages = [english, *(corpus for corpus in corpora if corpus.language != "en")]
    tables: dict[str, Table] = {f"table_{n}": defaultdict(dict) for n in (1, 2, 3, 5)}
    curves = {}
    for corpus in languages:
        for name, scores in baselines(corpus, sample).items():
            tables["table_3"][name][corpus.name] = scores.sentence_f1
            if corpus is english:
                tables["table_2"][name] = recall_row(scores)

    for encoder in filter(None, encoders.split(",")):
        run, short = (
            Run(Observed(english, store, encoder), sample, tuning_sample),
            Path(encoder).name,
        )
        systems = run.table_1()
        for name, scores in systems.items():
            tables["table_1"][name][short] = scores.sentence_f1
        tables["table_2"][short], curves[short] = recall_row(systems[DYNAMIC]), run.figure_1()

    for encoder in filter(None, multilingual_encoders.split(",")):
        for corpus in languages:
            run = Run(Observed(corpus, store, encoder), sample, tuning_sample)
            if corpus is english:
                english_ranking = run.ranking
            rows = {
                "table_3": run.with_dev_trees() | run.ranked(english_ranking, "ranked on English"),
                "table_5": run.ranked(run.ranking, "ranked on the language"),
            }
            for table, systems in rows.items():
                for name, scores in systems.items():
                    tables[table][f"{Path(encoder).name}: {name}"][corpus.name] = scores.sentence_f1

    method = (
        f"Sentence F1 on {sample or 'all'} sentences of each test file (seed 0, 2 to 100 words). "
        f"Heads are ranked on the words, or chosen on the trees, of {tuning_sample or 'all'} "
        f"sentences of its tuning file. The parser reads punctuation. {CONVENTIONS}"
    )
    titles = {
        "table_1": f"Table 1: systems by encoder, on {english.name}",
        "table_2": f"Table 2: recall by label on {english.name}, with dynamic K",
        "table_3": "Table 3: other languages",
        "table_5": "Table 5: heads ranked on each language's own words",
    }
    sections = titled_tables({titles[key]: table for key, table in tables.items()})
    figure = "## Figure 1: ranking score and F1 against K\n\n![Figure 1](figure_1.svg)\n"
    write_output(
        output / "tables.md", "\n".join([f"# The paper's tables\n\n{method}\n", sections, figure])
    )
    write_output(
        output / "tables.json", json.dumps({"method": method, **tables, "figure_1": curves})
    )
    plot_ranking_curves(curves, output / "figure_1.svg")


if __name__ == "__main__":
    run_script(main)
