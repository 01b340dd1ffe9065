"""Writing CoNLL-U that keeps the rules of Universal Dependencies for the format."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from ..errors import ConfigError
from ..trees import Tree, is_word
from ..trees.contractions import in_words
from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.relations import has_relations, rooted_arcs
from ..trees.tree import WORD_TAG
from .analysed import Analysed
from .tokens import FromOthers, Others, parts_of_speech

_NAME = re.compile(rb"^# sent_id = .*", re.MULTILINE)
NO_RELATIONS = (
    "CoNLL-U needs dependencies, and these trees have none. They come from the models with labels "
    "(--labels), but not from a pipeline that was saved before those had them."
)


def _field(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


def conllu_text(
    name: str,
    tree: Tree,
    spaces: Sequence[bool],
    others: Sequence[FromOthers] = (),
    language: str | None = None,
) -> str:
    """Return one sentence. With its language, a contraction has a row for each of its words."""
    forms, words = list(map(_field, tree.tokens)), in_words(tree, spaces, language)
    contractions = {start for start, _, _ in words.contractions}
    said = list(others or [FromOthers()] * len(tree))
    for start in sorted(contractions):  # A lemma for the whole token suits neither word.
        said[start : start + 1] = FromOthers(), FromOthers()
    unwritten = _word_rows(words.tree, said)
    text, rows, number = "", [], 0
    for at, form in enumerate(forms):
        # An accent that is a token must not join the letter before it.
        is_tight = not spaces[at] and unicodedata.is_normalized("NFC", "".join(forms[at : at + 2]))
        text += form + " " * (not is_tight)
        note = "SpaceAfter=No" if is_tight else "_"
        if number in contractions:
            rows.append([f"{number + 1}-{number + 2}", form, *7 * "_", note])
            rows += ([*cells, "_"] for cells in islice(unwritten, 2))
        else:
            rows.append([*next(unwritten), note])
        number += 1 + (number in contractions)
    name = re.sub(r"[ /]", "_", _field(name))
    notes = f"# sent_id = {name}", f"# text = {text.rstrip(' ')}"
    return "\n".join([*notes, *map("\t".join, rows), "", ""])


def _word_rows(tree: Tree, others: Sequence[FromOthers]) -> Iterator[list[str]]:
    """Yield all cells but the last. Where the arcs have no relations, a word's is `dep`."""
    arcs = rooted_arcs(tree)
    for at, part in enumerate(parts_of_speech(tree, others)):
        tag, head = tree.tags[at], arcs.heads[at]
        yield [
            str(at + 1),
            _field(tree.tokens[at]),
            _field(others[at].lemma),
            part,
            "_" if tag == WORD_TAG or tag in UNIVERSAL_TAGS else _field(tag).replace(" ", "_"),
            "_",
            str(0 if head is None else head + 1),
            arcs.relations[at],
            "_",
        ]


def conllu_lines(analysed: Analysed, others: Others) -> str:
    """A sentence is named by its record's id and, unless the record is one sentence, its number."""
    record, sentences, texts = analysed.record, analysed.sentences, []
    name = str(analysed.place.get("id", record.line))
    # Words that the input gave keep their rows.
    language = record.language if record.sentence is None else None
    every = [offsets for sentence in sentences for offsets in sentence.offsets]
    tight = {end for (_, end), (start, _) in pairwise(every) if end == start}
    for number, (tree, offsets) in enumerate(sentences, 1):
        if not has_relations(tree) and any(map(is_word, tree.tokens)):
            raise ConfigError(NO_RELATIONS)
        spaces = [end not in tight for _, end in offsets]
        said = [others.get(start, FromOthers()) for start, _ in offsets]
        is_whole = record.is_one_sentence and len(sentences) == 1
        its_name = name if is_whole else f"{name}-{number}"
        texts.append(conllu_text(its_name, tree, spaces, said, language))
    return "# newpar\n" * bool(texts and not record.is_one_sentence) + "".join(texts)


def with_distinct_names(dumps: Iterable[bytes]) -> Iterator[bytes]:
    """A user's ids may repeat, and those of a file's sentences may not."""
    counts: dict[bytes, int] = {}

    def distinct(found: re.Match[bytes]) -> bytes:
        name = found[0]
        while name in counts:
            counts[found[0]] += 1
            name = b"%s.%d" % (found[0], counts[found[0]])
        counts[name] = 1
        return name

    return (_NAME.sub(distinct, dump) for dump in dumps)
