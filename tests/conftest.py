import functools
import gc
import os
import shutil
import warnings
from pathlib import Path

import catalogue
import pytest
import spacy
import transformers
from hypothesis import settings

from tests.clean_checkout import pytest_configure, pytest_sessionfinish  # noqa: F401
from tests.support import SAMPLE_TEXT, SHARED, save_tiny_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _exports_apart(tmp_path_factory):
    """Keep the tests' exported encoders out of the user's cache. The workers share them."""
    base = tmp_path_factory.getbasetemp()
    folder = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "assets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", folder)
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", folder)
        yield


@pytest.fixture(scope="session", autouse=True)
def _quicker():
    """XLM-R's tokenizer takes seconds to load, as do the searches for garbage and entry points."""
    find_entry_points = functools.cache(catalogue.Registry._get_entry_points)
    load = transformers.AutoTokenizer.from_pretrained
    kept = functools.cache(load)

    def from_pretrained(source, **options):
        return (load if Path(source).is_dir() else kept)(source, **options)

    gc.freeze()
    gc.set_threshold(50_000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transformers.AutoTokenizer, "from_pretrained", from_pretrained)
        patch.setattr(catalogue.Registry, "_get_entry_points", find_entry_points)
        yield


@pytest.fixture(scope="session")
def shared_data() -> Path:
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is not here")
    return SHARED / "data"


@pytest.fixture(scope="session")
def reported(shared_data) -> Path:
    """The folder of inputs that once went wrong."""
    return SHARED / "inputs" / "reported"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory) -> str:
    """The folder of a small RoBERTa with random weights."""
    return save_tiny_encoder(tmp_path_factory.mktemp("tiny-roberta"))


@pytest.fixture(scope="session")
def tiny_pipeline(tiny_encoder, tmp_path_factory) -> str:
    """The folder of a saved English pipeline on the tiny encoder. It serves every method."""
    nlp = spacy.blank("en")
    config = {"encoder": tiny_encoder, "method": "refined"}
    parser = nlp.add_pipe("headsup_parser", config=config)
    with warnings.catch_warnings(action="ignore"):  # The sample is small.
        parser.fit([SAMPLE_TEXT], effort="quick", progress=False)
    parser.configure(method="cued")
    folder = tmp_path_factory.mktemp("tiny-pipeline")
    nlp.to_disk(folder)
    return str(folder)


@pytest.fixture(scope="session")
def load_tiny(tiny_pipeline):
    """Return a function that loads the tiny pipeline with other settings."""

    def load(**config):
        changes = {"components": {"headsup_parser": config}}
        # The saved tokenizer equals the blank one, and reading it takes a third of the time.
        return spacy.load(tiny_pipeline, config=changes, exclude=["tokenizer"])

    return load


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a page. Afterwards there must have been no error, dialog or foreign request."""
    page, events = browser.new_page(), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def note(request):
        is_ours = request.url.startswith("http") and request.url.replace("state?", "?") == page.url
        if not (is_ours or request.is_navigation_request()):
            events.append(request.url)

    page.on("request", note)

    def visit(path):
        page.goto(path if isinstance(path, str) else path.as_uri())
        return page

    yield visit
    page.close()
    assert events == []
