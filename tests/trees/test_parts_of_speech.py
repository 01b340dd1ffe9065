import pytest

from spacy_headsup.trees.parts_of_speech import universal_tags
from tests.relation_support import related


@pytest.mark.parametrize(
    "sentence",
    [
        "I/PRP/2:nsubj/PRON like/VBP/0:root/VERB that/DT/2:obj/PRON",
        "Take/VB/0:root/VERB that/DT/3:det/DET one/NN/1:obj/NOUN",
        "It/PRP/3:nsubj:pass/PRON got/VBD/3:aux:pass/AUX sold/VBN/0:root/VERB",
        "There/EX/2:expl/PRON is/VBZ/0:root/VERB nothing/NN/2:nsubj/PRON",
        "She/PRP/2:nsubj/PRON is/VBZ/0:root/AUX n't/RB/2:advmod/PART",
        "Have/VB/0:root/VERB tea/NN/1:obj/NOUN after/IN/4:case/ADP six/CD/1:obl/NUM",
        "Eat/VB/0:root/VERB after/IN/3:mark/SCONJ running/VBG/1:advcl/VERB",
        "Aim/VB/0:root/VERB to/TO/3:mark/PART go/VB/1:xcomp/VERB to/TO/5:case/ADP X/NN/3:obl/NOUN",
    ],
)
def test_the_relation_decides_where_a_penn_tag_has_two_readings(sentence):
    words, tags, arcs, wanted = zip(*(word.split("/") for word in sentence.split()), strict=True)
    leaves = " ".join(f"({tag} {word})" for word, tag in zip(words, tags, strict=True))
    assert universal_tags(related(f"(S {leaves})", " ".join(arcs))) == list(wanted)
