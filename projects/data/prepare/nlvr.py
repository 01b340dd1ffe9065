"""NLVR's true sentences as captions, each with the first of its picture's six renderings."""

import json
from pathlib import Path

from projects.data.repositories import checked_out
from spacy_headsup.io.reading import read_lines

_PARTS = "dev", "test", "hidden"


def captions(source: dict, host: str, data: Path) -> dict[str, str | bytes]:
    images, rows = {}, []
    with checked_out(host, source, [f"nlvr/{part}" for part in _PARTS]) as clone:
        for part in _PARTS:
            [file] = clone.files(f"nlvr/{part}/{part}.json")
            firsts = clone.files(f"nlvr/{part}/images/**/*-0.png")
            by_identifier = {"-".join(image.stem.split("-")[-3:-1]): image for image in firsts}
            for example in map(json.loads, filter(None, read_lines(file))):
                if example["label"] == "true":
                    image = by_identifier[example["identifier"]]
                    images[name := f"images/{image.name}"] = image.read_bytes()
                    rows.append({"text": example["sentence"], "image": name, "split": part})
    return {"captions.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows), **images}
