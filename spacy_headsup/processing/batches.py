"""Cutting records into shards, and shards into the batches that are parsed at once.

The cuts depend on the input alone, so one process and a cluster give the same trees.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..corpus.records import Item, Record, Reject, characters, in_groups
from ..formats.shards import ShardId

SHARD_RECORDS, SHARD_CHARS = 500, 5_000_000
# Some 400 sentences: enough to fill the encoder's batches, and few enough to show progress.
BATCH_CHARS = 50_000


@dataclass(frozen=True)
class Batch:
    items: list[Item]
    # Set on the last batch of a shard.
    completes: ShardId | None = None


@dataclass(frozen=True)
class Parsed:
    """A batch's output, in the output's format."""

    data: bytes
    records: int
    sentences: int
    rejects: list[Reject]
    completes: ShardId | None


def cut_into_shards(items: Iterable[Item]) -> Iterator[tuple[ShardId, list[Item]]]:
    for number, group in enumerate(in_groups(items, characters, SHARD_RECORDS, SHARD_CHARS)):
        digest = hashlib.sha256()
        for item in group:
            if isinstance(item, Record):
                tokens = item.sentence and item.sentence.tokens
                digest.update(json.dumps([item.text, item.fields, tokens, item.language]).encode())
                digest.update(bytes([item.is_one_sentence]) + (item.doc_bytes or b""))
            else:
                digest.update(b"rejected")
        yield ShardId(number, digest.hexdigest()[:32]), group


def cut_into_batches(shard: ShardId, items: list[Item]) -> Iterator[Batch]:
    *earlier, last = in_groups(items, characters, SHARD_RECORDS, BATCH_CHARS)
    yield from map(Batch, earlier)
    yield Batch(last, shard)
