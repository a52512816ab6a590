"""Score taggers on CoNLL-2003's test set and on the validation sets of the other domains.

usage: python benchmarks/domains.py [SYSTEM...]
A system is a model file, a Hugging Face name, `bundled`, or a spaCy model such as `en_core_web_sm`.
All are given the files' own tokens. Several model files also get their mean and spread.
"""

import sys
from collections.abc import Callable

import numpy as np

import nerlab
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Document, Entity, Prediction
from nerlab.decoding.spans import are_right, true_spans
from nerlab.evaluation.comparing import answers, retyped, with_answers
from nerlab.evaluation.counts import span_scores
from nerlab.resources.domain_source import domain_file, ewt, worldwide
from nerlab.resources.folder import download_folder

NAMES = ("PER", "ORG", "LOC", "MISC")
SPACY_TYPES = {"person": "PER", "gpe": "LOC", "fac": "LOC"} | dict.fromkeys(
    ["norp", "product", "event", "work_of_art", "law", "language"], "MISC"
)


def test_sets() -> dict[str, tuple[list[Document], tuple[str, ...]]]:
    folder = download_folder()
    world = worldwide(folder).valid
    return {
        "CoNLL-2003 test": (nerlab.read(folder / "conll2003/test.txt"), NAMES),
        "Worldwide": (world, NAMES),
        "EWT": (ewt(folder).valid, NAMES[:3]),
        "Tweebank": (nerlab.read(domain_file("tweebank/dev.bio", folder)), NAMES),
        "DATE": (world, ("DATE",)),
        "MONEY": (world, ("MONEY",)),
    }


def spacy_predictor(name: str) -> Callable[[list[Document]], Prediction]:
    import spacy

    nlp = spacy.load(name, enable=["ner"])

    def predict(documents: list[Document]) -> Prediction:
        docs = (spacy.tokens.Doc(nlp.vocab, list(s.words)) for d in documents for s in d)
        found = [[Entity(e.start, e.end, e.label_) for e in doc.ents] for doc in nlp.pipe(docs)]
        return retyped(found, SPACY_TYPES)

    return predict


def calibration_error(tagger: nerlab.TextTagger, gold: list[Document], types: tuple) -> float:
    """The expected calibration error, in ten bins."""
    found = tagger.model.spans(flatten(gold), raw=True).of_types(types)
    gaps = found.confidence - are_right(*found[:3], true_spans(gold))
    bins = np.minimum((found.confidence * 10).astype(int), 9)
    return np.abs(np.bincount(bins, gaps)).sum() / len(gaps)


def figures(system: str) -> dict[str, float]:
    if system.startswith("en_core"):
        tagger, predict, labels = None, spacy_predictor(system), [*NAMES, "DATE", "MONEY"]
    else:
        tagger = nerlab.load(None if system == "bundled" else system)
        predict, labels = tagger.with_types(tagger.model.labels).predict, tagger.model.labels
    row, last = {}, (None, [])
    for name, (gold, types) in test_sets().items():
        if types[0] in labels:
            last = gold, last[1] if last[0] is gold else predict(gold)
            true, found = (
                [[e for e in es if e.label in types] for es in side]
                for side in (answers(gold), last[1])
            )
            row[name] = 100 * span_scores(with_answers(gold, true), found)["f1"]
            if tagger and tagger.model.optional_labels:
                row[f"{name}, calibration error"] = calibration_error(tagger, gold, types)
    return row


if __name__ == "__main__":
    rows = []
    for system in sys.argv[1:] or ["bundled"]:
        rows.append(figures(system))
        print(system, *(f"  {name:40}{value:7.3f}" for name, value in rows[-1].items()), sep="\n")
    if rows[1:] and all(system.endswith(".model") for system in sys.argv[1:]):
        for name in rows[0]:
            values = np.array([row[name] for row in rows])
            print(f"{name:42}{values.mean():7.3f} ± {values.std(ddof=1):.3f}")
