"""The manual's examples run, page by page and in order, on the real encoders."""

import re
import shlex
import shutil
from itertools import takewhile

import pytest
import srsly

from tests.support import DEMO_TREES, ROOT, SAMPLE_TEXT, headsup, slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These take long or need the open data. Other tests run the same commands on small inputs.
NOT_RUN = re.compile(r"--workers|annotate|headsup app|benchmark|assets/|captions")
TEXT = "\n".join(SAMPLE_TEXT.split("\n\n")[:2])


def examples(page):
    """Return the page's blocks of Python and of its output, and the commands that are quick."""
    found = []
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        lines = [line for line in code.splitlines() if line.startswith("headsup ")]
        found += [(language, code)] if language in ("python", "text") else []
        found += [("command", line) for line in lines if not NOT_RUN.search(line)]
    return found


SLOW_PAGES = "new-language", "labels"
FILES = {
    **dict.fromkeys(["novel.txt", "story.txt", "corpus.txt", "crawl/page.txt"], TEXT),
    **dict.fromkeys(["held_out.txt", "stimuli.txt"], "The ferry left the harbour.\n"),
    "essays/anna.txt": "My Town\n\nI live in a town that has two bridges. It is quiet.\n",
    "essays/ben.md": "# Rain\n\nIt rained all day, and we stayed at home because we were cold.\n",
    "gold.conllu": "".join(
        f"{at}\t{word}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n"
        for at, (word, head) in enumerate([("The", 2), ("ferry", 3), ("left", 0)], 1)
    ),
    "few.mrg": "(S (NP (DT The) (NN ferry)) (VP (VBD left) (NP (DT the) (NN harbour))) (. .))\n",
    "reviews.csv": "id,body\n1,The soup was cold.\n",
    "pairs.tsv": "grammatical\tungrammatical\nthe the that\tthat the the\n",
}


@pytest.mark.filterwarnings("ignore::spacy_headsup.HeadsupWarning")
@pytest.mark.downloads
@pytest.mark.parametrize(
    "page",
    [slow(page) if page.stem in SLOW_PAGES else page for page in filter(examples, PAGES)],
    ids=lambda page: page.name,
)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    for name in ["gold.mrg", "dev.mrg", "trees.mrg", "predicted.mrg"]:
        shutil.copy(DEMO_TREES, name)
    names, printed = {}, ""
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
        elif language == "text":
            assert code.split() == printed.split()
        else:
            _, *words = shlex.split(code, comments=True)
            result = headsup(*takewhile(lambda word: word != ">", words))
            assert result.status == 0, f"{code}\n{result.err}"
            printed = result.out
    shutil.rmtree(tmp_path / "my_parser", ignore_errors=True)  # It holds a whole encoder.


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_workflows_and_files_that_the_pages_name_exist():
    project = srsly.read_yaml(ROOT / "project.yml")
    steps = {*project["workflows"], *(command["name"] for command in project["commands"])}
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert steps >= set(re.findall(r"spacy project run ([\w-]+)", text)) >= {"all", "methods"}
    assert set(project["vars"]) >= set(re.findall(r"--vars\.(\w+)", text)) >= {"ptb"}
    files = re.findall(r"\b((?:projects|tests|spacy_headsup)/[\w/]+\.\w+)", text)
    assert files and [file for file in files if not (ROOT / file).exists()] == []
