import random

import numpy as np
import pytest
from scipy.stats import bootstrap

from nerlab import Entity, Sentence
from nerlab.assignment.error_analysis import FAMILIARITY, entity_outcomes, mistake_examples
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores, print_report
from nerlab.evaluation.significance import document_counts, paired_bootstrap


def damaged(documents, share, seed):
    """The true entities, some of them lost and some given another type."""
    rng = random.Random(seed)
    kept = [[e for e in s.entities if rng.random() > share] for s in sentences_of(documents)]
    return [[e._replace(label="LOC") if rng.random() < share else e for e in es] for es in kept]


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_set_operations_on_spans(train, seed):
    found = damaged(train, 0.3, seed)
    true = {(i, e) for i, s in enumerate(sentences_of(train)) for e in s.entities}
    said = {(i, e) for i, entities in enumerate(found) for e in entities}
    right = len(true & said)
    f1 = 2 * right / (len(true) + len(said))
    expected = {"precision": right / len(said), "recall": right / len(true), "f1": f1}
    assert entity_scores(train, found) == pytest.approx(expected)
    assert {row["type"]: row["f1"] for row in print_report(train, found)}[
        "micro avg"
    ] == pytest.approx(f1)


def test_bootstrap_agrees_with_seqeval_and_scipy(train):
    documents = train * 10
    before, after = damaged(documents, 0.3, 0), damaged(documents, 0.1, 1)
    outcome = paired_bootstrap(documents, before, after, seed=0)
    f1_before, f1_after = (entity_scores(documents, found)["f1"] for found in (before, after))
    assert outcome["gain"] == pytest.approx(f1_after - f1_before)
    reference = bootstrap(
        [*document_counts(documents, before).T, *document_counts(documents, after).T],
        lambda a, b, c, d: c.sum() / d.sum() - a.sum() / b.sum(),
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    interval = outcome["low"], outcome["high"]
    assert interval == pytest.approx(tuple(reference.confidence_interval), abs=0.005)
    assert outcome["verdict"] == "better"
    assert paired_bootstrap(documents, after, before, 0)["verdict"] == "worse"
    assert paired_bootstrap(documents, after, after, 0)["verdict"] == "within noise"


def test_a_file_without_documents_still_has_an_interval(train):
    one = [sentences_of(train)]
    outcome = paired_bootstrap(one, damaged(one, 0.3, 0), damaged(one, 0.3, 1), seed=0)
    assert outcome["low"] < outcome["gain"] < outcome["high"]


def test_mistakes_and_familiarity():
    train = [[Sentence(("Peru", "and", "bank"), entities=(Entity(0, 1, "LOC"),))]]
    true = (Entity(0, 1, "LOC"), Entity(1, 2, "ORG"), Entity(2, 4, "PER"), Entity(4, 5, "PER"))
    test = [[Sentence(("PERU", "Bank", "Ana", "Ito", "Bo"), entities=true)]]
    models = {"m": [[true[0], Entity(1, 2, "LOC"), Entity(3, 4, "PER")]]}
    rows = entity_outcomes(train, test, models)
    assert rows.m.tolist() == ["right", "wrong type", "wrong boundary", "missed"]
    assert rows.familiarity.tolist() == [*FAMILIARITY, FAMILIARITY[2]]
    assert mistake_examples(rows[2:], test, models).to_numpy().tolist() == [
        ["[PERU]LOC [Bank]ORG [Ana Ito]PER [Bo]PER", "Ana Ito", "[Ito]PER"],
        ["[PERU]LOC [Bank]ORG [Ana Ito]PER [Bo]PER", "Bo", "nothing"],
    ]
