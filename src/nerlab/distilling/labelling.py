"""Letting the teacher label text, a part at a time, with each part kept on disk."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
from tqdm import tqdm

from nerlab.corpus.flat import FlatText
from nerlab.corpus.segmenting import segment
from nerlab.corpus.types import Array, Document, Sentence
from nerlab.models.chain import ChainTagger
from nerlab.models.decoding import Decoding, as_prediction
from nerlab.models.marginals import tag_probabilities
from nerlab.tagging.model_file import read_model, write_model

PART = 500  # passages; a minute or so of work


class Lesson(NamedTuple):
    """A document, and the probability of each tag at each of its tokens."""

    document: Document
    targets: Array


def as_lessons(text: FlatText, scores: Array, teacher: ChainTagger) -> list[Lesson]:
    """The documents' entities are the teacher's best answers; the targets keep its doubts too."""
    bounds, words = text.bounds, np.array(text.words, object)[text.word].tolist()
    targets, _ = tag_probabilities(scores, teacher.learned["transitions"], bounds)
    spans = Decoding(teacher.learned, scores, bounds).spans()
    entities = as_prediction([(spans, text)], len(bounds) - 1)
    sentences = [
        Sentence(tuple(words[start:end]), entities=tuple(found))
        for (start, end), found in zip(pairwise(bounds), entities, strict=True)
    ]
    edges = np.flatnonzero(np.diff(text.document[bounds[:-1]], prepend=-1, append=-1))
    return [
        Lesson(sentences[first:last], targets[bounds[first] : bounds[last]].astype(np.float32))
        for first, last in pairwise(edges)
    ]


def label(passages: list[str], teacher: ChainTagger, folder: Path) -> list[Lesson]:
    """A part's file is named after the teacher and the text, so a stale one is never used."""
    lessons, teacher_name = [], joblib.hash(teacher.learned["weights"])
    for start in tqdm(range(0, len(passages), PART), "Labelling", unit=" parts"):
        text = segment(passages[start : start + PART]).flat
        path = folder / f"{joblib.hash((teacher_name, text))}.labels"
        if not path.exists():
            write_model({"scores": teacher.scores(text).astype(np.float16)}, path)
        lessons += as_lessons(text, read_model(path)["scores"].astype(np.float32), teacher)
    return lessons
