"""A CRF over templates, trained by CRFsuite."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pycrfsuite

from nerlab.corpus.flat import flatten
from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Array, Document, Prediction, sentences_of
from nerlab.features.strong import strong_templates
from nerlab.features.templates import ABSENT, Evidence, Lexicon
from nerlab.models.crfsuite_training import open_crfsuite, seed_crfsuite, sgd, written_model


def choose_attributes(keys: Array, in_entity: Array) -> dict[str, Any]:
    """The attributes worth a weight, and the value with which each is shown to CRFsuite.

    A frequent attribute gets many updates, and would never settle. A smaller value makes each of
    them smaller, while a rare attribute can still learn from its few.
    """
    numbers, distinct = pd.factorize(keys.ravel())
    # Tokens outside entities are mostly easy, and cause few updates.
    use = np.bincount(numbers, np.repeat(np.where(in_entity, 1, 0.05), keys.shape[1]))
    kept = (use > 0.05) & (distinct != ABSENT)
    return {"keys": distinct[kept], "values": (1 + use[kept] / 60) ** -0.35}


@dataclass
class StrongCrf:
    """It needs only the words, so it can tag raw text."""

    lexicon: Lexicon
    templates: list[str] = field(default_factory=strong_templates)
    epochs: int = 8
    seed: int = 0
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def keys(self, documents: list[Document]) -> tuple[Array, Array]:
        """The keys of (tokens, templates), and the sentences' bounds."""
        evidence = Evidence(flatten(documents), self.lexicon)
        return np.stack([evidence.keys(t) for t in self.templates], axis=1), evidence.text.bounds

    def items(self, keys: Array, bounds: Array) -> Iterator[list[dict[bytes, float]]]:
        """CRFsuite's input, a sentence at a time. An attribute's name is its number."""
        named = ((b"%d" % row, value) for row, value in enumerate(self.learned["values"].tolist()))
        pairs = np.fromiter([*named, None], object)
        rows = pd.Index(self.learned["keys"]).get_indexer(keys.ravel()).reshape(keys.shape)
        for start, end in pairwise(bounds):
            yield [dict(filter(None, token)) for token in pairs[rows[start:end]].tolist()]

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Choose the attributes, and find their weights by SGD."""
        tags = [entities_to_tags(s.entities, len(s.words), "BIOES") for s in sentences_of(train)]
        keys, bounds = self.keys(train)
        self.learned = choose_attributes(keys, np.concatenate(tags) != "O")
        settings = sgd(epochs=self.epochs, rate=0.15) | {"feature.possible_transitions": True}
        trainer = pycrfsuite.Trainer(settings.pop("algorithm"), verbose=False)
        trainer.set_params(
            {k.replace("calibration_", "calibration."): v for k, v in settings.items()}
        )
        for tokens, truth in zip(self.items(keys, bounds), tags, strict=True):
            trainer.append(tokens, truth)
        seed_crfsuite(self.seed)
        self.learned["model"] = written_model(trainer.train)

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        tagger = open_crfsuite(self.learned["model"])
        return [tags_to_entities(tagger.tag(items)) for items in self.items(*self.keys(documents))]
