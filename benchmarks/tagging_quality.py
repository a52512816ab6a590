"""Score the bundled model on CoNLL-2003's test set, as it is and as users might bring it.

usage: python benchmarks/tagging_quality.py [MODEL...]
"""

import sys

import numpy as np

import nerlab
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.counts import novelty_scores, span_scores
from nerlab.features.casing import lower_cased
from nerlab.resources.folder import download_folder


def raw_text(document: nerlab.Document) -> tuple[str, set[tuple[int, int, str]]]:
    """A document with its punctuation attached again, a line a sentence; and its entities."""
    text, entities = "", set()
    for sentence in document:
        starts, ends, quoting = [], [], False
        for before, word in zip(("(", *sentence.words), sentence.words, strict=False):
            closes = word in ",.;:?!)%" or word.lower() in ("'s", "n't") or word == '"' and quoting
            text += "" if closes or before in "($" or before == '"' and quoting else " "
            starts.append(len(text))
            text += word
            ends.append(len(text))
            quoting ^= word == '"'
        entities |= {(starts[e.start], ends[e.end - 1], e.label) for e in sentence.entities}
        text += "\n\n"
    return text, entities


def quality(tagger: nerlab.TextTagger) -> dict[str, float]:
    test, mended = (
        nerlab.read_conll(download_folder() / f"conll2003/{name}.txt")
        for name in ("test", "test_corrected")
    )
    upper = [[s._replace(words=tuple(map(str.upper, s.words))) for s in d] for d in test]
    variants = {
        "test": test,
        "corrected test": mended,
        "each sentence alone": [[sentence] for sentence in sentences_of(test)],
        "lower case": lower_cased(test),
        "all capitals": upper,
    }
    figures = {n: span_scores(d, tagger.predict(d))["f1"] for n, d in variants.items()}
    known = tagger.known_names
    figures["unseen names"] = novelty_scores(test, tagger.predict(test), known)["unseen"]["f1"]

    texts, truths = zip(*map(raw_text, test), strict=True)
    answers = zip(tagger.pipe(texts), truths, strict=True)
    sure, right = np.array(
        [(e.confidence, (e.start, e.end, e.label) in truth) for es, truth in answers for e in es]
    ).T
    figures["raw text"] = 2 * right.sum() / (len(right) + sum(map(len, truths)))
    bins = np.minimum((sure * 10).astype(int), 9)
    figures["calibration error, 10 bins"] = np.abs(np.bincount(bins, sure - right)).sum() / len(
        sure
    )
    return figures


if __name__ == "__main__":
    runs = [quality(nerlab.load(path)) for path in sys.argv[1:] or [None]]
    for name in runs[0]:
        values = 100 * np.array([run[name] for run in runs])
        spread = f" mean {values.mean():.2f} ± {values.std(ddof=1):.2f}" if runs[1:] else ""
        print(f"{name:28}{' '.join(f'{value:6.2f}' for value in values)}{spread}")
