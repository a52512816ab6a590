import pytest

from nerlab import InputError
from nerlab.assignment.crf import LBFGS_TRAINING, SGD_TRAINING, CrfTagger
from nerlab.assignment.feature_list import assignment_features
from nerlab.evaluation.scores import entity_scores
from nerlab.gazetteer.matching import Gazetteer

FEATURES = assignment_features(Gazetteer(["Peru"]), {"the"})


@pytest.mark.parametrize("training", [SGD_TRAINING, LBFGS_TRAINING])
def test_it_learns(train, valid, training):
    tagger = CrfTagger(FEATURES, training)
    tagger.fit(train, valid)
    assert entity_scores(train, tagger.predict(train))["f1"] > 0.95
    assert entity_scores(valid, tagger.predict(valid))["f1"] > 0.6


def test_the_seed_decides_the_weights(train):
    def weights(seed):
        tagger = CrfTagger(FEATURES, seed=seed)
        tagger.fit(train, [])
        return tagger.crf_.state_features_

    assert weights(0) == weights(0) != weights(1)


def test_training_on_nothing_is_an_error_not_a_crash():
    with pytest.raises(InputError, match="at least one"):
        CrfTagger(FEATURES).fit([], [])
