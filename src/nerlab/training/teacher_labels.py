"""Letting the teacher label text, a part at a time, with each part kept on disk."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from nerlab.corpus.flat import FlatText
from nerlab.corpus.segmenting import segment
from nerlab.corpus.types import Array, Sentence
from nerlab.decoding.decoding import Decoding
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.decoding.spans import as_prediction
from nerlab.models.chain import ChainModel
from nerlab.models.distilled.model import Example
from nerlab.models.model_file import read_model, write_model

PART = 500  # passages; a minute or so of work


def as_examples(text: FlatText, scores: Array, teacher: ChainModel[Any]) -> list[Example]:
    """Make examples whose entities are the teacher's best answers, and targets its marginals."""
    bounds, words = text.bounds, np.array(text.words, object)[text.word].tolist()
    targets, _ = tag_probabilities(scores, teacher.state_.transitions, bounds)
    spans = Decoding(teacher.state_, scores, bounds).spans()
    entities = as_prediction([(spans, text)], len(bounds) - 1)
    sentences = [
        Sentence(tuple(words[start:end]), entities=tuple(found))
        for (start, end), found in zip(pairwise(bounds), entities, strict=True)
    ]
    edges = np.flatnonzero(np.diff(text.document[bounds[:-1]], prepend=-1, append=-1))
    return [
        Example(sentences[first:last], targets[bounds[first] : bounds[last]].astype(np.float32))
        for first, last in pairwise(edges)
    ]


def label(passages: list[str], teacher: ChainModel[Any], folder: Path) -> list[Example]:
    """Label the passages. A part's file is named after teacher and text, so none is stale."""
    examples, teacher_name = [], joblib.hash(teacher.state_.weights)
    for start in tqdm(range(0, len(passages), PART), "Labelling", unit=" parts"):
        text = segment(passages[start : start + PART]).flat
        path = folder / f"{joblib.hash((teacher_name, text))}.labels"
        if not path.exists():
            write_model({"scores": teacher.scores(text).astype(np.float16)}, path)
        examples += as_examples(text, read_model(path)["scores"].astype(np.float32), teacher)
    return examples
