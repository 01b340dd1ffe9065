"""Captions with their images: records with the fields `text` and `image`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..corpus.records import Record, same_name
from ..encoders.devices import default_device
from ..encoders.images import encode_images
from ..errors import InputError
from ..pipeline.sentences import placed_sentences
from ..trees import Sentence
from .inputs import Corpus, make_doc
from .options import ParserOptions

IMAGE_FIELD = "image"


@dataclass(frozen=True)
class Captions:
    """A record of several sentences gives each of them its image."""

    sentences: list[Sentence]
    images: list[Path]

    @classmethod
    def read(cls, corpus: Corpus, options: ParserOptions) -> "Captions":
        nlp, sentences, images = corpus.tokeniser(options), list[Sentence](), list[Path]()
        for item in corpus:
            found = placed_sentences(make_doc(nlp, item))
            assert isinstance(item, Record)
            sentences += (placed.sentence for placed in found)
            images += [_image_of(item)] * len(found)
        if not sentences:
            raise InputError(corpus.source, "there is no caption here.")
        return cls(sentences, images)

    def vectors(self, encoder: str) -> np.ndarray:
        return encode_images(self.images, encoder, default_device(), verbose=True)


def _image_of(record: Record) -> Path:
    """A relative path starts at the record's file."""
    fields = (record.fields or {}).items()
    name = next((value for key, value in fields if same_name(key, IMAGE_FIELD)), None)
    if not isinstance(name, str) or not name.strip():
        example = '{"text": "A dog runs.", "image": "images/1.jpg"}'
        problem = f"the record names no image. A grounded PCFG reads JSONL such as {example}."
        raise InputError(record.file, problem, record.line)
    path = Path(record.file).parent / name.strip().replace("\\", "/")
    if not path.is_file():
        problem = f"there is no image {path}. Give a path from this file's folder, and not a URL."
        raise InputError(record.file, problem, record.line)
    return path
