"""A linear-chain conditional random field, trained by CRFsuite."""

from dataclasses import dataclass, field
from typing import Any

from sklearn_crfsuite import CRF

from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Document, Prediction, sentences_of
from nerlab.errors import InputError
from nerlab.features.kinds import Feature, featurize
from nerlab.models.crfsuite_training import open_crfsuite, seed_crfsuite, sgd, written_model


@dataclass
class CrfTagger:
    """A CRF over a list of features."""

    features: list[Feature]
    training: dict[str, Any] = field(default_factory=sgd)
    seed: int = 0
    scheme: str = "BIOES"
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Find the weights that make the true tags most likely, less the penalty."""
        sentences = sentences_of(train)
        if not sentences:  # CRFsuite would kill the process
            raise InputError("a CRF needs at least one training sentence")
        seed_crfsuite(self.seed)
        tags = [entities_to_tags(s.entities, len(s.words), self.scheme) for s in sentences]

        def train_into(file: str) -> None:
            """With all transitions, one that never occurs can get a negative weight."""
            crf = CRF(all_possible_transitions=True, model_filename=file, **self.training)
            crf.fit(featurize(sentences, self.features), tags)

        self.learned = {"model": written_model(train_into)}

    def predict(self, documents: list[Document]) -> Prediction:
        """Find each sentence's most probable tag sequence (Viterbi), and read its entities."""
        inputs = featurize(sentences_of(documents), self.features)
        crf = open_crfsuite(self.learned["model"])
        return [tags_to_entities(crf.tag(tokens)) for tokens in inputs]
