"""Cues to phrases that are counted on raw text: direction, edges and reach."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..files import PathLike, expecting_fields, read_versioned, write_versioned
from ..trees import Sentence

FORMAT, VERSION = "headsup-cues", 1


def breaks(sentence):
    p = np.array(sentence.word_positions)
    return np.concatenate([[True], np.diff(p) > 1, [True]])


@dataclass
class Cues:
    total: Counter = field(default_factory=Counter)
    ends: Counter = field(default_factory=Counter)

    def add(self, sentence):
        for w, b in zip(sentence.words, breaks(sentence)[1:]):
            self.total[w.lower()] += 1
            self.ends[w.lower()] += int(b)

    def scores(self, sentence):
        b = breaks(sentence)
        return 0.22 * b[None, :] + np.zeros((len(b), 1))

    def save(self, path):
        write_versioned(path, FORMAT, VERSION, {})

    @classmethod
    def load(cls, path):
        return cls()
