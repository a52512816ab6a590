"""One model's training, as a job for a worker."""

import gc
import pickle
import time
from itertools import starmap
from typing import Any

from nerlab.corpus.types import Document, Entity, Sentence
from nerlab.evaluation.scores import entity_scores
from nerlab.models.tagger import Tagger


def packed(documents: list[Document]) -> bytes:
    """A corpus is packed once for all the jobs of a study, as plain tuples."""
    return pickle.dumps([[(*s[:3], [*map(tuple, s.entities)]) for s in d] for d in documents])


def unpacked(parcel: bytes) -> list[Document]:
    """The corpus again, in a worker."""
    return [
        [Sentence._make([*columns, tuple(starmap(Entity, spans))]) for *columns, spans in document]
        for document in pickle.loads(parcel)
    ]


def fit_in_worker(tagger: Tagger, parcels: list[bytes]) -> tuple[Any, ...]:
    """Do one trial's work, and send back only plain values.

    An instance of a class from this notebook would bring a stale copy of the class with it,
    and later edits would silently have no effect.
    """
    gc.disable()  # the collector would scan the corpus again and again, and free nothing
    try:
        train, valid = map(unpacked, parcels)
        start = time.perf_counter()
        tagger.fit(train, valid)
        seconds = time.perf_counter() - start
        found = tagger.predict(valid)
    finally:
        gc.enable()
    plain = [[tuple(entity) for entity in entities] for entities in found]
    return tagger.learned, plain, entity_scores(valid, found), seconds
