"""A linear-chain conditional random field, from sklearn-crfsuite."""

from dataclasses import dataclass, field
from typing import Any

from sklearn_crfsuite import CRF

from nerlab.assignment.attributes import Feature, featurize
from nerlab.assignment.crfsuite_support import check_saved, seed_crfsuite
from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Document, Prediction, sentences_of
from nerlab.errors import InputError

# One trial at one learning rate turns off CRFsuite's own search, so all models take equal steps.
FIXED_RATE = {"calibration_eta": 0.07, "calibration_candidates": 1, "calibration_max_trials": 1}
SGD_TRAINING = {"algorithm": "l2sgd", "c2": 0.1, "max_iterations": 8, **FIXED_RATE}
LBFGS_TRAINING = {"algorithm": "lbfgs", "c1": 0.03, "c2": 0.02, "max_iterations": 50}


@dataclass
class CrfTagger:
    """A CRF over a list of features; `training` has the arguments of sklearn-crfsuite's CRF."""

    features: list[Feature]
    training: dict[str, Any] = field(default_factory=SGD_TRAINING.copy)
    seed: int = 0
    scheme: str = "BIOES"

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Find the weights that make the true tags most likely, less the penalty."""
        if not (sentences := sentences_of(train)):  # CRFsuite would kill the process
            raise InputError("a CRF needs at least one training sentence")
        tags = [entities_to_tags(s.entities, len(s.words), self.scheme) for s in sentences]
        seed_crfsuite(self.seed)
        # With all transitions possible, one that never occurs can get a negative weight.
        self.crf_ = CRF(all_possible_transitions=True, **self.training)
        self.crf_.fit(featurize(sentences, self.features), tags)
        check_saved(self.crf_.modelfile.name)

    def predict(self, documents: list[Document]) -> Prediction:
        """Find each sentence's most probable tag sequence (Viterbi), and read its entities."""
        tags = self.crf_.predict(featurize(sentences_of(documents), self.features))
        return [tags_to_entities(sentence_tags) for sentence_tags in tags]
