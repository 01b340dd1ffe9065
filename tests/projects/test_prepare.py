"""The sets that are prepared, from stand-ins that have the layout and format of their sources."""

import io
import json
import re
import tarfile
import zipfile
from contextlib import contextmanager
from itertools import count

import pytest

from projects.data import get_data
from projects.data.prepare import raw_text
from projects.data.prepare.passages import passages
from projects.data.repositories import Clone
from spacy_headsup.errors import HeadsupError, HeadsupWarning
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.io.reading import read_lines
from spacy_headsup.trees import read_treebank
from tests.projects.support import commit, write_files

REPORTED = "We crossed the wide grey harbour before the dawn came"


def entry(file, name):
    return json.loads(get_data.SOURCES.with_name(f"{file}.json").read_text("utf-8"))[name]


@pytest.fixture
def prepare(tmp_path):
    """Return a function that prepares a set beside one reported tree, and returns its files."""
    leaves = " ".join(f"(NN {word})" for word in REPORTED.split())
    assets = write_files(tmp_path / "assets", {"reported/test.mrg": f"(S {leaves})"})

    def run(source):
        sources = {"set": source | {"without": ["reported/*.mrg"], "into": "set"}}
        (file := tmp_path / "sources.json").write_text(json.dumps(sources))
        get_data.main(assets, host=(tmp_path / "host").as_uri(), sources=file)
        return assets / "set"

    return run


@pytest.fixture
def pinned(tmp_path):
    """Return a function that puts files in a local repository, and pins an entry to them."""

    def pin(source, contents):
        return source | {"commit": commit(tmp_path / "host" / source["repository"], contents)}

    return pin


MASC = f"""( (CODE <begin_a>))

( (S (NP-SBJ (NNP CafÃ©) (CODE -LRB-) (NN and$$or) (CODE -RRB-))
     (VP (VBZ RSQUOs) (NP (CODE {{COM:name_omitted}})) (NP (-NONE- *-1))
\t (CODE <bracket>) (SYM \\) (CODE <$$bracket>))))
A tool's log line

( (SYM (-NONE- ****)))

( (S (NP (NN Unclosed))

( (S {" ".join(f"(NN {word})" for word in REPORTED.upper().split())} (. !)))

( (INTJ (UH Thanks)))
"""


def test_masc_gets_its_brackets_back_and_loses_its_markup_and_what_is_reported(prepare, pinned):
    source = entry("english", "en_masc_full") | {"documents": {"blog": "b a"}}
    files = {"a": MASC, "b": "( (NP (NN Title)))\r\n", "wsj_0001": "( (NP (NN Licensed)))"}
    source = pinned(source, {source["files"].format(name): text for name, text in files.items()})
    with pytest.warns(HeadsupWarning, match="a.mrg has a malformed tree"):
        folder = prepare(source)
    assert (folder / "blog.mrg").read_text("utf-8").splitlines() == [
        "(ROOT (NP (NN Title)))",
        "(ROOT (S (NP-SBJ (NNP Café) (-LRB- -LRB-) (NN and/or) (-RRB- -RRB-)) (VP (VBZ 's) "
        "(NP (-NONE- *-1)) (-LRB- -LSB-) (SYM \\) (-RRB- -RSB-))))",
        "(ROOT (INTJ (UH Thanks)))",
    ]
    assert len(read_treebank(folder).trees) == 3
    rows = (folder / "documents.tsv").read_text().splitlines()
    assert rows[1:] == ["blog.mrg\tb\t1\t1", "blog.mrg\ta\t2\t2"]


def test_the_table_of_mascs_files_follows_their_names(prepare, pinned):
    source, tree = entry("sentences", "en_masc/split.tsv"), "( (NP\n\u00a0(NN a)))\n"
    files = {"written/c.mrg": tree, "spoken/B.mrg": 2 * tree, "written/a.mrg.txt": 3 * tree}
    files["written/wsj_0001.mrg"] = tree
    top = source["files"].removesuffix("*/*.mrg*")
    folder = prepare(pinned(source, {top + name: text for name, text in files.items()}))
    rows = (folder / "split.tsv").read_text().replace("\t", " ").splitlines()
    assert rows[1:] == ["B.mrg test spoken 2", "a.mrg dev written 3", "c.mrg test written 1"]
    assert rows[0] == "file split mode trees"


def conllu(*texts):
    """Each sentence hangs on its first word, and is its own name."""
    blocks = []
    for text in texts:
        rows = [
            f"{at}\t{word}\tlemma\tNOUN\tNN\tCase=Nom\t{int(at > 1)}\tdep\t0:dep\tGloss=a"
            for at, word in enumerate(text.split(), 1)
        ]
        blocks.append("\n".join([f"# sent_id = {text}", "# text = stale", "# note = a", *rows]))
    return "\n\n".join(blocks) + "\n\n"


CONTRACTED = """# sent_id = 1
1-2 du _ _ _ _ _ _ _ _
1 de de ADP _ _ 3 case _ _
2 le le DET _ _ 3 det _ _
3 port port NOUN _ _ 0 root _ Gloss=harbour|SpaceAfter=No
3.1 est être AUX _ _ _ _ 3:cop _
4 . . PUNCT _ _ 3 punct _ CorrectSpaceAfter=No

# sent_id = cycle
1 a a X _ _ 0 root _ _
2 b b X _ _ 3 dep _ _
3 c c X _ _ 2 dep _ _

"""


def as_conllu(spaced):
    return re.sub(r"(?m)^\d.*", lambda row: row[0].replace(" ", "\t"), spaced)


def texts(file):
    return [tree.sentence.text for tree in read_conllu(file)]


def test_treebanks_are_sampled_and_no_test_sentence_is_trained_on(prepare, pinned):
    whole = {"language": "fr", "repository": "x/UD_French-A", "train": 3, "test": 2}
    whole["files"] = ["*-ud-train.conllu"]
    halved = whole | {"repository": "x/UD_French-B", "files": [], "trains_on_half_of_test": True}
    train = conllu("a1", "a2", "T3 !", "a1", REPORTED, "b4", "a3", "a4", "a5", "a6")
    test = as_conllu(CONTRACTED) + conllu("t2", "t3", "t4")
    treebanks = [
        pinned(whole, {"fr_a-ud-train.conllu": train, "fr_a-ud-test.conllu": test}),
        pinned(halved | {"test": 1}, {"fr_b-ud-test.conllu": conllu("a3", "b2", "b3", "b4")}),
    ]
    folder = prepare(entry("world", "ud_more") | {"treebanks": treebanks})
    assert texts(folder / "fr-train.conllu.gz") == ["a1", "a3", "a5", "b2"]
    assert texts(folder / "fr-test.conllu.gz")[1:] == ["t3", "b3"]
    assert list(read_lines(folder / "fr-test.conllu.gz"))[:8] == as_conllu(
        "# sent_id = French-A-1\n# text = du port.\n"
        "1-2 du _ _ _ _ _ _ _ _\n1 de _ ADP _ _ 3 case _ _\n"
        "2 le _ DET _ _ 3 det _ _\n3 port _ NOUN _ _ 0 root _ SpaceAfter=No\n"
        "4 . _ PUNCT _ _ 3 punct _ _\n"
    ).split("\n")


def test_english_keeps_its_documents_but_not_those_of_dev_and_test(prepare, pinned):
    source, name = entry("sentences", "en_ud"), "ewt-train.conllu.gz"
    files = {
        "not-to-release/sources/email/a.conllu": "# newdoc id = a\n" + conllu("one", "two"),
        "not-to-release/sources/email/b.conllu": conllu("dev", "test"),
        **{f"en_ewt-ud-{part}.conllu": conllu(part) for part in ("dev", "test")},
    }
    folder = prepare(source | {"outputs": {name: pinned(source["outputs"][name], files)}})
    assert texts(folder / name) == ["one", "two"]
    assert list(read_lines(folder / name))[:4] == [
        *("# newdoc id = a", "# sent_id = one", "# text = stale"),
        "1\tone\tlemma\tNOUN\tNN\tCase=Nom\t0\tdep\t_\t_",
    ]


def test_captions_are_the_true_sentences_with_their_first_pictures(prepare, pinned):
    examples = [("A box.", "1-0", "true"), ("No box.", "1-1", "false")]
    rows = [dict(zip(("sentence", "identifier", "label"), row, strict=True)) for row in examples]
    files = {}
    for part in ("dev", "test", "hidden"):
        files[f"nlvr/{part}/{part}.json"] = "\n".join(map(json.dumps, rows))
        for picture in ("1-0-0", "1-0-1", "1-1-0"):
            files[f"nlvr/{part}/images/7/{part}-{picture}.png"] = f"{part} {picture}"
    folder = prepare(pinned(entry("nlvr", "nlvr"), files))
    assert [
        (row["text"], row["split"], (folder / row["image"]).read_text())
        for row in map(json.loads, read_lines(folder / "captions.jsonl"))
    ] == [("A box.", part, f"{part} 1-0-0") for part in ("dev", "test", "hidden")]


def test_raw_text_is_cleaned_and_sampled_and_has_nothing_that_is_reported(prepare, pinned):
    unwanted = [
        *("one  TWO three", "Short", "See <b>this</b> now", "Mail ada@example.org now"),
        *(REPORTED.upper(), "Then we crossed the wide grey harbour before lunch"),
    ]
    text = "\r\n".join(["\ufeffOne two, three.", *unwanted, " Cafe\u0301\u00a0open ", ""])
    part = {"credit": "Ours", "repository": "x/a", "files": ["{}.txt"], "reader": "lines"}
    files = {"deu.txt": text.encode() + b"Bad \xff byte", "zh.txt": "他说：“船来了！”我们走。"}
    lines = "\n".join(["One two three", *(f"Line {number}" for number in range(6))])
    parts = [
        pinned(part | {"lines": {"de": 9, "zh": 9}, "codes": {"de": "deu"}, "split": True}, files),
        pinned(part | {"lines": {"de": 2}, "repository": "x/b"}, {"de.txt": lines}),
    ]
    folder = prepare(entry("world", "raw_world") | {"parts": parts})
    german, chinese = (list(read_lines(folder / f"{code}.txt.gz")) for code in ("de", "zh"))
    assert german == ["One two, three.", "Café open", "Line 0", "Line 3"]
    assert chinese == ["他说：“船来了！”", "我们走。"]
    for change, message in (
        ({"files": ["gone"]}, "has no gone at"),
        ({"words": [9, 9]}, "no usable"),
    ):
        with pytest.raises(HeadsupError, match=message):
            prepare(entry("world", "raw_world") | {"parts": [parts[1] | change]})
    assert list(read_lines(folder / "de.txt.gz")) == german


# A file in each source's format, by a word of its credit. TEXT is to be found, and nothing else.
NO = "This must not be in the set."
SQUAD = json.dumps([{"context": "TEXT[1]", "qas": [{"question": NO, "answers": [{"text": NO}]}]}])
FORMATS = {
    "XQuAD|ARCD|TyDiQA": SQUAD,
    "TICO": '<?xml version="1.0" encoding="utf-8"?><tmx><body><tu>'
    f'<prop>{NO}</prop><tuv xml:lang="en"><seg>{NO}</seg></tuv>'
    '<tuv xml:lang="pt-BR"><seg>TEXT</seg></tuv></tu></body></tmx>',
    "EXAMS": 2 * f"{json.dumps({'question': {'stem': NO, 'choices': [{'para': 'TEXT'}]}})}\n",
    "ParlaMint": f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><u><seg>TEXT<note>{NO}</note></seg></u></TEI>',
    "Wikinews|Webbnyheter": "TOKENS",
    "Self-dialogue": f'Title,Answer.sentence1,Answer.sentence2,Reject\n{NO},"TEXT",{{}},\n'
    f",{NO},,x\n",
    "Schema": json.dumps(
        [
            {
                "turns": [
                    {"speaker": "USER", "utterance": "TEXT"},
                    {"speaker": "SYSTEM", "utterance": NO},
                ]
            }
        ]
    ),
    "CaSiNo": json.dumps([{"chat_logs": [{"text": "🙂TEXT"}], "reasons": {"High": NO}}]),
    "Stack Exchange": '\ufeff<?xml version="1.0" encoding="utf-8"?><posts>'
    '<row Body="&lt;p>TEXT&lt;/p>'
    f'&lt;blockquote>&lt;p>{NO}&lt;/p>&lt;/blockquote>"/><row Text="TEXT"/></posts>',
    "Titles": "__label__bread __label__food-safety TEXT\n",
    "LitBank": f"{NO}\r\n*** START OF THIS BOOK ***\r\n\r\nTHE FIRST CHAPTER\r\n\r\n"
    "WRAPPED\r\n\r\n"
    f"*** END OF THIS BOOK ***\r\n{NO}",
    "Opinions": json.dumps({"1": {"author": NO, "text": "TEXT"}}),
    "Site policies": f"---\ntitle: {NO}\n---\n# {NO}\n\n- **TEXT**\n\n```\n{NO}\n```\n",
    "DSTC11": json.dumps({"1": {"reviews": {"0": {"sentences": {"0": "TEXT"}}}, "faqs": [NO]}}),
    "F1000RD": json.dumps({"nodes": [{"content": "TEXT", "meta": {"title": NO}}]}),
    "Polis": f'author-id,comment-body\n{NO},"TEXT"\n',
    "ArgKP": f'argument,topic\n"TEXT",{NO}\n',
    "Persuasion": f',Unit,Turn\n{NO},"TEXT",0\n',
    "Topical": json.dumps({"1": {"content": [{"message": "TEXT", "sentiment": NO}]}}),
    "Japanese": "# S-ID:wiki1-00 KNP:5.0\nTEXT\n",
}


def stand_in(part, name, sentence):
    forms = (form for credit, form in FORMATS.items() if re.match(credit, part["credit"]))
    tokens = "".join(f"{token}\tO\n" for token in re.findall(r"\w+|\S", sentence))
    text = next(forms, "TEXT\n").replace("TEXT", sentence).replace("TOKENS", tokens)
    content = text.replace("WRAPPED", f"_{sentence.replace(' ', chr(10))}_").encode()
    member, packed = part.get("members", "*").replace("*", "a"), io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(member, content)
            archive.writestr("a-case.json", json.dumps({"text": NO}))
            archive.writestr(f"__MACOSX/._{member}", b"\0\5")
    elif name.endswith(".tar.gz"):
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            (header := tarfile.TarInfo(member)).size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return packed.getvalue() or content


@pytest.mark.parametrize(
    ("file", "name", "outputs"),
    [("world", "raw_world", 60), ("sentences", "raw_everyday", 17), ("sentences", "raw_other", 2)],
)
def test_each_source_of_raw_text_gives_its_text_alone(tmp_path, monkeypatch, file, name, outputs):
    numbers, source = count(), entry(file, name) | {"without": []}

    @contextmanager
    def checked_out(host, part, paths):
        sentence = f"Ferry {(number := next(numbers))} left, and we waited (again) there!"
        names = {path.replace("**", "a").replace("*", "a") for path in paths}
        files = {name: stand_in(part, name, sentence) for name in names}
        yield Clone(write_files(tmp_path / str(number), files), host, part["commit"])

    monkeypatch.setattr(raw_text, "checked_out", checked_out)
    wanted = {}
    for number, part in enumerate(source["parts"]):
        for output in map(source["name"].format, part["lines"]):
            line = f"Ferry {number} left, and we waited (again) there!\n"
            wanted[output] = wanted.get(output, "") + line
    assert raw_text.sampled_lines(source, "", tmp_path) == wanted and len(wanted) == outputs


def test_tokens_are_rejoined_as_they_were_written(tmp_path):
    tokens = ["L'", "acqua", ",", "disse", ":", "«", "no", "»", "."]
    (file := tmp_path / "a.tsv").write_text("\tO\n".join(tokens) + "\n\nFine O\n", "utf-8")
    assert list(passages(file, {"reader": "tokens"})) == ["L'acqua, disse: «no».", "Fine"]


def test_every_source_is_pinned_to_a_whole_commit():
    for file in get_data.SOURCES.parent.glob("*.json"):
        text = file.read_text("utf-8")
        pins = re.findall(r'"repository": "[\w.-]+/[\w.-]+",\s+"commit": "[0-9a-f]{40}"', text)
        assert 0 < len(pins) == text.count('"repository"'), file.name
