"""The models that ship in the package."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, cast

from ..errors import NotFittedError
from ..io.checksums import check_whole
from ..io.formats import Format
from .cues import Cues
from .identity import EncoderIdentity
from .learned import P
from .manifest import Manifest
from .networks import LabellerModel, ScorerModel, SmallModel
from .ranking import AttentionRanking
from .sentence_ends import SentenceModel
from .word_cuts import CutModel

SHIPPED = Path(__file__).parent.parent / "data"
ANY_LANGUAGE = "xx"

MANIFEST = Manifest("checksums.json", Format("headsup-checksums"))
# Where each kind lies in the package.
_PLACES: dict[type, str] = {
    AttentionRanking: "rankings/*.json",
    Cues: "{}/cues.json",
    ScorerModel: "{}/*.safetensors",
    LabellerModel: "labels/{}-*.safetensors",
    SmallModel: "small/{}.safetensors",
    SentenceModel: "sentences.safetensors",
    CutModel: "word-cuts.safetensors",
}


def shipped_checksums() -> dict[str, str]:
    return MANIFEST.read(SHIPPED)[1] or {}


@cache
def shipped(kind: type[P], language: str = "") -> list[P]:
    pattern = _PLACES[kind].format(language)
    files = {k: v for k, v in shipped_checksums().items() if PurePosixPath(k).match(pattern)}
    check_whole(SHIPPED, files, "Install spacy-headsup again.")
    return [kind.load(SHIPPED / name) for name in files]


def shipped_for(kind: type[P], encoder: EncoderIdentity, language: str = "") -> P | None:
    """Return the language's own if it suits the encoder, or else the one for any language."""
    parts: Iterable[Any] = (
        part for code in (language, ANY_LANGUAGE) for part in shipped(cast(Any, kind), code)
    )
    suited = (
        part for part in parts if encoder.descends_from(getattr(part, "design", part).encoder)
    )
    return next(suited, None)


def shipped_small(language: str, labels: bool) -> SmallModel | None:
    """Return the language's own, or else the multilingual one if that is good in it."""
    names = (code + "-labels" * labels for code in (language, ANY_LANGUAGE))
    models = (model for name in names for model in shipped(SmallModel, name))
    return next((model for model in models if serves(model, language)), None)


def serves(model: SmallModel, language: str) -> bool:
    """A pipeline for any language is told apart by its text, when it parses."""
    return language in (*model.design.languages, ANY_LANGUAGE) or not model.design.languages


def no_small_model(language: str) -> NotFittedError:
    """The multilingual model is supervised, so it serves only those who ask for labels."""
    problem = f"No small model ships for the language {language!r}. Use"
    if shipped_small(language, labels=True):
        problem = (
            f"No small model without labels ships for the language {language!r}. For the "
            'supervised one, set "labels": True or give --labels. For unsupervised trees, use'
        )
    return NotFittedError(
        f'{problem} the method "auto", which downloads an encoder. It can then teach a '
        "small model on raw text, with parser.distil(texts) or `headsup distil TEXT --output DIR`."
    )
